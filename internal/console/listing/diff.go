package listing

import (
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"
)

// A Diff is a unified diff without its header.
type Diff struct {
	Lines []DiffLine `json:"lines"`
	// Partial says that only the start of a text was compared.
	Partial bool `json:"partial"`
}

// A DiffLine is one line of a [Diff].
type DiffLine struct {
	// Kind is same, removed, added or note.
	Kind string `json:"kind"`
	Text string `json:"text"`
	// Text[from:to] is what sets it apart from its counterpart.
	from, to int
}

// Parts returns the text before, within and after the change.
func (l DiffLine) Parts() [3]string {
	return [3]string{l.Text[:l.from], l.Text[l.from:l.to], l.Text[l.to:]}
}

var diffKinds = map[byte]string{' ': "same", '-': "removed", '+': "added"}

// Compare says what turns before into after, as far as a listing would show them.
func Compare(before, after string) Diff {
	const headerLines = 3
	a, b := start(before, maxBytes, maxLines), start(after, maxBytes, maxLines)
	d := Diff{Lines: []DiffLine{}, Partial: len(a) < len(before) || len(b) < len(after)}
	rows := slices.Collect(strings.Lines(string(diff.Diff("", []byte(a), "", []byte(b)))))
	for _, row := range rows[min(headerLines, len(rows)):] {
		// A carriage return stays, since it may be the whole difference.
		row = strings.TrimSuffix(row, "\n")
		if kind := diffKinds[row[0]]; kind != "" {
			d.Lines = append(d.Lines, DiffLine{Kind: kind, Text: row[1:]})
		} else {
			d.Lines = append(d.Lines, DiffLine{Kind: "note", Text: row})
		}
	}
	narrowChanges(d.Lines)
	return d
}

// narrowChanges pairs each added line with the one that it replaces. Many payloads
// are a single long line, of which the diff alone would say nothing.
func narrowChanges(lines []DiffLine) {
	var removed []*DiffLine
	for i := range lines {
		switch line := &lines[i]; {
		case line.Kind == "same":
			removed = nil
		case line.Kind == "removed":
			removed = append(removed, line)
		case line.Kind == "added" && len(removed) > 0:
			narrow(removed[0], line)
			removed = removed[1:]
		}
	}
}

func narrow(a, b *DiffLine) {
	x, y := characters(a.Text), characters(b.Text)
	head, tail := 0, 0
	for len(x) > 0 && len(y) > 0 && x[0] == y[0] {
		head, x, y = head+len(x[0]), x[1:], y[1:]
	}
	for len(x) > 0 && len(y) > 0 && x[len(x)-1] == y[len(y)-1] {
		tail, x, y = tail+len(x[len(x)-1]), x[:len(x)-1], y[:len(y)-1]
	}
	a.from, a.to, b.from, b.to = head, len(a.Text)-tail, head, len(b.Text)-tail
}

func characters(s string) []string { return strings.Split(s, "") }
