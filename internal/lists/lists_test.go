package lists

import (
	"slices"
	"strconv"
	"testing"
)

func TestMap(t *testing.T) {
	if got := Map([]int{3, 1}, strconv.Itoa); !slices.Equal(got, []string{"3", "1"}) {
		t.Errorf("got %q", got)
	}
	// JSON encoders tell an empty list from none.
	if Map(nil, strconv.Itoa) == nil {
		t.Error("no items gave nil")
	}
}

func TestMapSeqConvertsEachItemAsItComes(t *testing.T) {
	var seen []int
	counts := func(yield func(int) bool) {
		for range 3 {
			yield(len(seen))
		}
	}
	got := MapSeq(counts, func(n int) string {
		seen = append(seen, n)
		return strconv.Itoa(n)
	})
	if !slices.Equal(got, []string{"0", "1", "2"}) {
		t.Errorf("got %q", got)
	}
}
