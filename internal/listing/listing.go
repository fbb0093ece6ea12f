// Package listing cuts hostile source text into numbered, coloured lines, and
// compares two texts. It returns data and no markup: the caller escapes it.
package listing

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"antlion/capture"
)

const (
	// maxBytes and maxLines are how much of one text is listed.
	maxBytes = 64 << 10
	maxLines = 1000
	// The rest bound all the listings of one Budget together.
	budgetBytes  = 2 * maxBytes
	budgetLines  = 2 * maxLines
	budgetTokens = 10_000
	budgetTime   = 100 * time.Millisecond
)

// A Budget bounds the listings of one page.
type Budget struct {
	bytes, lines, tokens int
	deadline             time.Time
}

// NewBudget returns a budget whose time starts now.
func NewBudget() *Budget {
	return &Budget{budgetBytes, budgetLines, budgetTokens, time.Now().Add(budgetTime)}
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

// List lists text with its evidence marked. It colours the languages "python" and "shell".
func (b *Budget) List(text, language string, evidence []capture.Evidence) Listing {
	shown := start(text, min(b.bytes, maxBytes), min(b.lines, maxLines))
	colours, marked := b.colour(shown, language), make([]bool, len(shown))
	for _, e := range evidence {
		for i := max(e.Start, 0); i < min(e.End, len(shown)); i++ {
			marked[i] = true
		}
	}
	l := Listing{Omitted: len(text) - len(shown)}
	at := 0
	for row := range strings.Lines(shown) {
		l.Lines = append(l.Lines, Line{
			Number:     len(l.Lines) + 1,
			Spans:      spans(withoutEnd(row), colours[at:], marked[at:]),
			Techniques: startingIn(evidence, at, at+len(row)),
		})
		at += len(row)
	}
	b.bytes -= len(shown)
	b.lines -= len(l.Lines)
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

func spans(row string, colours []style, marked []bool) (all []Span) {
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
