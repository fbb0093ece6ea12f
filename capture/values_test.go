package capture

import (
	"slices"
	"testing"
)

func TestAFormKeepsAShellsAmpersands(t *testing.T) {
	for form, want := range map[string][]string{
		"a=1&b=2&&c=3&&":         {"a=1", "b=2", "c=3"},
		"a=x&&wget+u&&./m&b=2":   {"a=x&&wget u&&./m", "b=2"},
		"a=sh+m+2>&1;id&b=>&c=3": {"a=sh m 2>&1;id", "b=>", "c=3"},
		"cd+/tmp;wget+u?v=1":     {"=cd /tmp;wget u?v=1"},
	} {
		var got []string
		s := splitter{yield: func(v value) bool {
			got = append(got, v.name+"="+v.text)
			return true
		}}
		if s.form("query", form); !slices.Equal(got, want) {
			t.Errorf("%q has %q, want %q", form, got, want)
		}
	}
}
