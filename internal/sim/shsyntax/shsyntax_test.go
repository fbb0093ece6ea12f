package shsyntax

import (
	"errors"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/syntax"
)

func nest(open, closing string, n int) string {
	return strings.Repeat(open, n) + "a" + strings.Repeat(closing, n)
}

var constructs = [][2]string{
	{"( ", " )"}, {`a "$(`, `)"`}, {"${a:-", "}"}, {"{ ", "; }"}, {"if ", "; then a; fi"}, {`( a ")"; `, " )"}, {"$(( 1+", " ))"},
}

func TestNestingLimit(t *testing.T) {
	for _, c := range constructs {
		if _, err := Parse(nest(c[0], c[1], MaxDepth)); err != nil {
			t.Errorf("%q at the limit: %v", c[0], err)
		}
		for _, n := range []int{MaxDepth + 1, 1500, 100_000} {
			if _, err := Parse(nest(c[0], c[1], n)); !errors.Is(err, ErrLimit) {
				t.Errorf("%q %d deep: %v", c[0], n, err)
			}
		}
	}
}

func TestFlatTextIsNotNesting(t *testing.T) {
	for _, source := range []string{"echo '" + strings.Repeat("(", 5000) + "'", strings.Repeat("a && ", 500) + "a"} {
		if _, err := Parse(source); err != nil {
			t.Errorf("%.20q: %v", source, err)
		}
	}
}

func TestSyntaxErrorKeepsItsPosition(t *testing.T) {
	var parseError syntax.ParseError
	if _, err := Parse("a\necho 'b"); !errors.As(err, &parseError) || parseError.Pos.Line() != 2 {
		t.Errorf("got %v", err)
	}
}

func TestBraces(t *testing.T) {
	for source, want := range map[string]string{
		"a{b,c}{1..2}": "ab1 ab2 ac1 ac2", "{}": "{}", "{1..999999999}": "", strings.Repeat("{a,b}", 30): "",
	} {
		word := &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: source}}}
		words, err := Braces(word)
		var got []string
		for _, w := range words {
			got = append(got, w.Lit())
		}
		if want == "" && !errors.Is(err, ErrLimit) || want != "" && strings.Join(got, " ") != want || word.Lit() != source {
			t.Errorf("%s: got %q, %v", source, got, err)
		}
	}
}

func BenchmarkUnclosed(b *testing.B) {
	for _, open := range []string{"(", "$(", "$((", "((", "a|", "f() ", "<<a ", "[[ ! "} {
		b.Run(open, func(b *testing.B) {
			b.ReportAllocs()
			source := strings.Repeat(open, MaxTokens/Tokens(open))
			for b.Loop() {
				_, _ = Parse(source)
			}
		})
	}
}

func FuzzParse(f *testing.F) {
	for _, c := range constructs {
		f.Add(nest(c[0], c[1], 3))
	}
	f.Fuzz(func(t *testing.T, source string) {
		if file, err := Parse(source); (file == nil) == (err == nil) {
			t.Errorf("%q: got %v, %v", source, file, err)
		}
	})
}

func TestChainLimit(t *testing.T) {
	for _, source := range []string{
		nest("a&&", "", MaxHeight), nest("a|", "", MaxHeight), "((" + nest("1+", "", MaxHeight) + "))",
	} {
		if _, err := Parse(source); !errors.Is(err, ErrLimit) {
			t.Errorf("%.20q: %v", source, err)
		}
	}
}
