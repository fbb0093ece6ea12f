package aliases

import (
	"maps"
	"testing"
)

func TestExpand(t *testing.T) {
	got, want := Expand(map[string]int{"a b": 1, "c": 2}), map[string]int{"a": 1, "b": 1, "c": 2}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestExpandRefusesANameInTwoRows(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("one row replaced the other")
		}
	}()
	Expand(map[string]int{"a b": 1, "b c": 2})
}
