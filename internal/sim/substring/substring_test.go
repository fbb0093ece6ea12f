package substring

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestResultsAreThoseOfPackageStrings(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", "\xff", "\x00", strings.Repeat("a", maxShort),
		strings.Repeat("ab", maxShort)})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOfN(pieces, 0, 30).Draw(t, "text"), "")
		sub := strings.Join(rapid.SliceOfN(pieces, 0, 3).Draw(t, "sub"), "")
		limit := rapid.IntRange(-1, 2).Draw(t, "limit")
		got := [...]any{Index(text, sub), LastIndex(text, sub), Count(text, sub), Replace(text, sub, "-", limit)}
		want := [...]any{
			strings.Index(text, sub), strings.LastIndex(text, sub), strings.Count(text, sub),
			strings.Replace(text, sub, "-", limit),
		}
		if got != want {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func BenchmarkNearMatches(b *testing.B) {
	unit := "b" + strings.Repeat("a", 31)
	text, sub := strings.Repeat(unit, 1<<17), strings.Repeat(unit, 1<<16)+"c"
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		Index(text, sub)
	}
}
