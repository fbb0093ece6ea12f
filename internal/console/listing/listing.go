// Package listing cuts hostile source text into numbered, coloured lines, and
// compares two texts. It returns data and no markup: the caller escapes it.
package listing

import (
	"context"
	"slices"
	"strings"
	"unicode/utf8"

	"antlion/capture"
)

const (
	// maxBytes and maxLines are how much of one text is listed.
	maxBytes = 64 << 10
	maxLines = 1000
	// The rest bound all the listings of one page together.
	budgetBytes = 2 * maxBytes
	budgetLines = 2 * maxLines
)

// Guess is the language of a text that is coloured as Python if it looks like code.
const Guess = "guess"

// A Source is a text to list. The languages "python", "shell" and [Guess] are coloured.
type Source struct {
	Text, Language string
	Evidence       []capture.Evidence
}

// A Listing is the start of a text, and how many bytes were left out after it.
type Listing struct {
	Lines   []Line
	Omitted int
}

// A Line lacks its line end.
type Line struct {
	Number int
	Spans  []Span
	// Techniques are those whose evidence starts on it.
	Techniques []string
}

// A Span is a run of text that looks the same throughout.
type Span struct {
	Text string
	// Class is comment, string, keyword, number, name or empty.
	Class    string
	Evidence bool
}

// List lists the texts of one page, with their evidence marked. If colour fails, they are plain.
func List(ctx context.Context, colour Colourer, sources ...Source) []Listing {
	shown, bytes, lines := make([]Excerpt, len(sources)), budgetBytes, budgetLines
	for i, s := range sources {
		text := start(s.Text, min(bytes, maxBytes), min(lines, maxLines))
		shown[i], bytes = Excerpt{text, s.Language}, bytes-len(text)
		for range strings.Lines(text) {
			lines--
		}
	}
	runs, err := colour(ctx, shown)
	if err != nil {
		runs = make([][]Run, len(sources))
	}
	listings := make([]Listing, len(sources))
	for i, s := range sources {
		listings[i] = s.list(shown[i].Text, runs[i])
	}
	return listings
}

func (s Source) list(shown string, runs []Run) Listing {
	colours, marked := make([]Style, 0, len(shown)), make([]bool, len(shown))
	for _, r := range runs {
		for range r.Length {
			colours = append(colours, r.Style)
		}
	}
	colours = colours[:len(shown)] // what the runs do not reach is plain
	for _, e := range s.Evidence {
		for i := max(e.Start, 0); i < min(e.End, len(shown)); i++ {
			marked[i] = true
		}
	}
	l := Listing{Omitted: len(s.Text) - len(shown)}
	at := 0
	for row := range strings.Lines(shown) {
		l.Lines = append(l.Lines, Line{
			Number:     len(l.Lines) + 1,
			Spans:      spans(withoutEnd(row), colours[at:], marked[at:]),
			Techniques: startingIn(s.Evidence, at, at+len(row)),
		})
		at += len(row)
	}
	return l
}

// start returns as much of text as fits, without splitting a character.
func start(text string, bytes, lines int) string {
	if len(text) > bytes {
		for back := 1; back < utf8.UTFMax && bytes > 0 && !utf8.RuneStart(text[bytes]); back++ {
			bytes--
		}
		text = text[:bytes]
	}
	end := 0
	for row := range strings.Lines(text) {
		if lines--; lines < 0 {
			break
		}
		end += len(row)
	}
	return text[:end]
}

func withoutEnd(row string) string {
	if rest, ok := strings.CutSuffix(row, "\r\n"); ok {
		return rest
	}
	return strings.TrimSuffix(row, "\n")
}

func spans(row string, colours []Style, marked []bool) (all []Span) {
	from := 0
	for i := range row {
		if colours[i] != colours[from] || marked[i] != marked[from] {
			all = append(all, Span{row[from:i], classes[colours[from]], marked[from]})
			from = i
		}
	}
	if row != "" {
		all = append(all, Span{row[from:], classes[colours[from]], marked[from]})
	}
	return all
}

func startingIn(evidence []capture.Evidence, from, to int) (techniques []string) {
	for _, e := range evidence {
		if from <= e.Start && e.Start < to && !slices.Contains(techniques, e.Technique) {
			techniques = append(techniques, e.Technique)
		}
	}
	return techniques
}
