package litellm

import (
	"slices"
	"testing"
)

func TestNestingDoesNotCopyTexts(t *testing.T) {
	want := []string{"a", "b"}
	var nested any = []any{"a", "b"}
	for range 1000 {
		nested = []any{nested}
	}
	var got []string
	if copies := testing.AllocsPerRun(1, func() { got = textsIn(nested) }); copies > 100 || !slices.Equal(got, want) {
		t.Errorf("got %q after %v allocations", got, copies)
	}
}
