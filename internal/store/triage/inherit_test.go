package triage

import (
	"slices"
	"testing"
)

const given, inherited = false, true

func TestKeptByPayload(t *testing.T) {
	former := entries{1: given, 2: inherited}
	for moved, want := range map[bool][]int64{false: {2}, true: {1, 2}} {
		if got := slices.Sorted(slices.Values(keptByPayload(former, moved))); !slices.Equal(got, want) {
			t.Errorf("moved %t: kept %v, want %v", moved, got, want)
		}
	}
}

func TestInheritedByFamily(t *testing.T) {
	for name, c := range map[string]struct {
		own entries
		// The first is the one that this payload came from.
		formers []entries
		want    []int64
	}{
		"renamed":                    {entries{}, []entries{{1: given, 2: inherited}}, []int64{1, 2}},
		"merged":                     {entries{}, []entries{{1: given, 2: given}, {2: inherited}}, []int64{2}},
		"joined by a family without": {entries{1: inherited}, []entries{{}, {1: given}}, nil},
		"joined by a family with":    {entries{1: inherited}, []entries{{1: given}, {1: given}}, []int64{1}},
		"its own stay its own":       {entries{1: given}, []entries{{1: given, 2: given}}, []int64{2}},
	} {
		got := inheritedByFamily(c.own, c.formers[0], c.formers)
		if slices.Sort(got); !slices.Equal(got, c.want) {
			t.Errorf("%s: inherits %v, want %v", name, got, c.want)
		}
	}
}
