package shsyntax

import (
	"slices"
	"strings"
	"testing"
)

func TestLines(t *testing.T) {
	want := []string{
		"cd /tmp; id &", "a &&\n  b \\\n  c", "if a; then\n b\nfi", "cat <<E | sh\nid\nE",
		"echo 'a\nb'", "cat <<E; id\nx\nE",
	}
	if got := Lines("# first\n" + strings.Join(want, "\n\n") + "\n# last\n"); !slices.Equal(got, want) {
		t.Errorf("%q", got)
	}
	if got := Lines("a\n(b"); !slices.Equal(got, []string{"a\n(b"}) {
		t.Errorf("%q", got)
	}
}
