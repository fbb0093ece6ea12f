package main

import (
	"regexp"
	"testing"

	"antlion/internal/text/lazyregexp"
)

func TestEveryLazyPatternCompiles(t *testing.T) {
	patterns := lazyregexp.Patterns()
	if len(patterns) == 0 {
		t.Fatal("the program has none")
	}
	for _, pattern := range patterns {
		if _, err := regexp.Compile(pattern); err != nil {
			t.Error(err)
		}
	}
}
