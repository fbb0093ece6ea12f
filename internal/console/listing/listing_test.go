package listing

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func noColour(context.Context, []Excerpt) ([][]Run, error) { return nil, errors.New("no worker") }

func TestLongTextsAreCut(t *testing.T) {
	text := strings.Repeat("x\n", 3*maxLines)
	listings := List(t.Context(), noColour, slices.Repeat([]Source{{Text: text, Language: "python"}}, 3)...)
	for i, want := range []int{maxLines, maxLines, 0} {
		if l := listings[i]; len(l.Lines) != want || l.Omitted != len(text)-2*want {
			t.Errorf("%d lines and %d bytes omitted, want %d lines", len(l.Lines), l.Omitted, want)
		}
	}
	if l := List(t.Context(), noColour, Source{Text: "a" + strings.Repeat("é", maxBytes)})[0]; l.Omitted != maxBytes+2 {
		t.Errorf("%d bytes omitted", l.Omitted)
	}
	if d := Compare(text+"a", text+"b"); !d.Partial || len(d.Lines) != 0 {
		t.Errorf("got %+v", d)
	}
}

func TestCompareNarrowsAChangedLine(t *testing.T) {
	var got []string
	for _, line := range Compare("a\nf('é')\n", "a\nf('è1')\n").Lines {
		parts := line.Parts()
		got = append(got, line.Kind+" "+strings.Join(parts[:], "|"))
	}
	if want := []string{"note ||@@ -1,2 +1,2 @@", "same ||a", "removed f('|é|')", "added f('|è1|')"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
}
