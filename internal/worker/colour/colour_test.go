package colour

import (
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"antlion/capture"
	"antlion/internal/console/listing"
)

func list(tb testing.TB, text, language string, evidence []capture.Evidence) listing.Listing {
	source := listing.Source{Text: text, Language: language, Evidence: evidence}
	return listing.List(tb.Context(), For("test"), source)[0]
}

func TestColoursAndEvidenceKeepTheirPlace(t *testing.T) {
	text := "# \xff é\r\nimport os; f('a#\\'', 12)"
	at := strings.Index(text, "import")
	got := list(t, text, "python", []capture.Evidence{{Technique: "t", Start: at, End: at + len("import os")}})
	want := []listing.Line{
		{Number: 1, Spans: []listing.Span{{Text: "# \xff é", Class: "comment"}}},
		{Number: 2, Spans: []listing.Span{{Text: "import", Class: "keyword", Evidence: true}, {Text: " os", Evidence: true}, {Text: "; "},
			{Text: "f", Class: "name"}, {Text: "("},
			{Text: `'a#\''`, Class: "string"}, {Text: ", "},
			{Text: "12", Class: "number"}, {Text: ")"}},
			Techniques: []string{"t"}},
	}
	if !reflect.DeepEqual(got.Lines, want) {
		t.Errorf("got %+v", got.Lines)
	}
	shell := list(t, `echo "a"|$X # b`, "shell", nil).Lines[0].Spans
	if want := []listing.Span{{Text: "echo "}, {Text: `"a"`, Class: "string"}, {Text: "|", Class: "keyword"},
		{Text: "$X", Class: "name"},
		{Text: " "}, {Text: "# b", Class: "comment"}}; !reflect.DeepEqual(shell, want) {
		t.Errorf("got %+v", shell)
	}
}

func TestAListingLosesNothing(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"'", `"`, `"""`, `\`, "\n", "#", "$", "if", " ", "é", "\xff", "\x00", "1", "f("})
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), "") + "\n"
		evidence := []capture.Evidence{{Start: rapid.IntRange(-1, 30).Draw(t, "start"), End: rapid.IntRange(-1, 30).Draw(t, "end")}}
		var got strings.Builder
		language := rapid.SampledFrom([]string{"python", "shell", listing.Guess, ""}).Draw(t, "language")
		source := listing.Source{Text: text, Language: language, Evidence: evidence}
		for _, line := range listing.List(ctx, For("test"), source)[0].Lines {
			for _, span := range line.Spans {
				got.WriteString(span.Text)
			}
			got.WriteString("\n")
		}
		if got.String() != text {
			t.Fatalf("got %q, want %q", got.String(), text)
		}
	})
}

func TestOnlyWhatLooksLikeCodeIsGuessedToBe(t *testing.T) {
	for text, want := range map[string]string{"import os": "keyword", "if it rains": ""} {
		if got := list(t, text, listing.Guess, nil).Lines[0].Spans[0]; got.Class != want {
			t.Errorf("%q starts with %+v", text, got)
		}
	}
}

func TestColoursEndWithThePagesTokens(t *testing.T) {
	source := listing.Source{Text: strings.Repeat("1 ", budgetTokens), Language: "python"}
	got := listing.List(t.Context(), For("test"), source, source)
	if first, second := len(got[0].Lines[0].Spans), len(got[1].Lines[0].Spans); first != budgetTokens || second != 1 {
		t.Errorf("%d and %d spans", first, second)
	}
}

func TestRunsThatNoLexerGivesAreRefused(t *testing.T) {
	for name, runs := range map[string][][]listing.Run{
		"no text":       {},
		"past the end":  {{{Style: 1, Length: 2}, {Style: 1, Length: 2}}},
		"backwards":     {{{Style: 1, Length: -1}, {Style: 1, Length: 4}}},
		"unknown style": {{{Style: listing.Name + 1, Length: 1}}},
		"too many":      {make([]listing.Run, budgetTokens+1)},
	} {
		if checkRuns([]listing.Excerpt{{Text: "abc"}}, &runs) == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}

func BenchmarkList(b *testing.B) {
	for name, piece := range map[string]string{"code": "x = f('a', 1)\n", "quotes": `'''\`, "word": "a", "tokens": "1 ", "open": `"\"`} {
		text := strings.Repeat(piece, 1<<20)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				list(b, text, "python", nil)
			}
		})
	}
}

func TestACarriageReturnHidesNoCodeInAComment(t *testing.T) {
	got := list(t, "# a\rimport os", "python", nil).Lines[0].Spans
	if want := []listing.Span{{Text: "# a", Class: "comment"}, {Text: "\r"},
		{Text: "import", Class: "keyword"}, {Text: " os"}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}
