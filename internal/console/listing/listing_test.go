package listing

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"antlion/capture"
	"antlion/internal/worker"
)

func list(tb testing.TB, text, language string, evidence []capture.Evidence) Listing {
	return List(worker.For(tb.Context(), "test"), Source{text, language, evidence})[0]
}

func TestColoursAndEvidenceKeepTheirPlace(t *testing.T) {
	text := "# \xff é\r\nimport os; f('a#\\'', 12)"
	at := strings.Index(text, "import")
	got := list(t, text, "python", []capture.Evidence{{Technique: "t", Start: at, End: at + len("import os")}})
	want := []Line{
		{1, []Span{{"# \xff é", "comment", false}}, nil},
		{2, []Span{{"import", "keyword", true}, {" os", "", true}, {"; ", "", false}, {"f", "name", false}, {"(", "", false},
			{`'a#\''`, "string", false}, {", ", "", false}, {"12", "number", false}, {")", "", false}}, []string{"t"}},
	}
	if !reflect.DeepEqual(got.Lines, want) {
		t.Errorf("got %+v", got.Lines)
	}
	shell := list(t, `echo "a"|$X # b`, "shell", nil).Lines[0].Spans
	if want := []Span{{"echo ", "", false}, {`"a"`, "string", false}, {"|", "keyword", false}, {"$X", "name", false},
		{" ", "", false}, {"# b", "comment", false}}; !reflect.DeepEqual(shell, want) {
		t.Errorf("got %+v", shell)
	}
}

func TestAListingLosesNothing(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"'", `"`, `"""`, `\`, "\n", "#", "$", "if", " ", "é", "\xff", "\x00", "1", "f("})
	client := worker.For(t.Context(), "test")
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), "") + "\n"
		evidence := []capture.Evidence{{Start: rapid.IntRange(-1, 30).Draw(t, "start"), End: rapid.IntRange(-1, 30).Draw(t, "end")}}
		var got strings.Builder
		language := rapid.SampledFrom([]string{"python", "shell", Guess, ""}).Draw(t, "language")
		for _, line := range List(client, Source{text, language, evidence})[0].Lines {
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

func TestLongTextsAreCut(t *testing.T) {
	text := strings.Repeat("x\n", 3*maxLines)
	listings := List(worker.For(t.Context(), "test"), slices.Repeat([]Source{{Text: text, Language: "python"}}, 3)...)
	for i, want := range []int{maxLines, maxLines, 0} {
		if l := listings[i]; len(l.Lines) != want || l.Omitted != len(text)-2*want {
			t.Errorf("%d lines and %d bytes omitted, want %d lines", len(l.Lines), l.Omitted, want)
		}
	}
	if l := list(t, "a"+strings.Repeat("é", maxBytes), "", nil); l.Omitted != maxBytes+2 {
		t.Errorf("%d bytes omitted", l.Omitted)
	}
	if d := Compare(text+"a", text+"b"); !d.Partial || len(d.Lines) != 0 {
		t.Errorf("got %+v", d)
	}
}

func TestOnlyWhatLooksLikeCodeIsGuessedToBe(t *testing.T) {
	for text, want := range map[string]string{"import os": "keyword", "if it rains": ""} {
		if got := list(t, text, Guess, nil).Lines[0].Spans[0]; got.Class != want {
			t.Errorf("%q starts with %+v", text, got)
		}
	}
}

func TestColoursEndWithThePagesTokens(t *testing.T) {
	source := Source{Text: strings.Repeat("1 ", budgetTokens), Language: "python"}
	got := List(worker.For(t.Context(), "test"), source, source)
	if first, second := len(got[0].Lines[0].Spans), len(got[1].Lines[0].Spans); first != budgetTokens || second != 1 {
		t.Errorf("%d and %d spans", first, second)
	}
}

func TestRunsThatNoLexerGivesAreRefused(t *testing.T) {
	for name, runs := range map[string][][]run{
		"no text":       {},
		"past the end":  {{{1, 2}, {1, 2}}},
		"backwards":     {{{1, -1}, {1, 4}}},
		"unknown style": {{{style(len(classes)), 1}}},
		"too many":      {make([]run, budgetTokens+1)},
	} {
		if checkRuns([]excerpt{{Text: "abc"}}, &runs) == nil {
			t.Errorf("%s: accepted", name)
		}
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
	if want := []Span{{"# a", "comment", false}, {"\r", "", false}, {"import", "keyword", false}, {" os", "", false}}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}
