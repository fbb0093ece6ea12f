package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"antlion/capture"
	"antlion/internal/text/inert"
)

// A listing prints numbered source lines, with carets under the evidence.
type listing struct {
	*Screen
	digits   int
	evidence []capture.Evidence // not yet marked, by start
}

func (s *Screen) source(text string, evidence []capture.Evidence) {
	s.numberedSource(text, evidence, 1, false)
}

// numberedSource prints text. With evidenceOnly it leaves out the lines that have none.
func (s *Screen) numberedSource(text string, evidence []capture.Evidence, firstLine int, evidenceOnly bool) {
	l := listing{s, len(strconv.Itoa(strings.Count(strings.TrimSuffix(text, "\n"), "\n") + firstLine)), slices.Clone(evidence)}
	slices.SortStableFunc(l.evidence, func(a, b capture.Evidence) int { return cmp.Compare(a.Start, b.Start) })
	number, at := firstLine-1, 0
	for line := range strings.Lines(text) {
		number++
		label := strconv.Itoa(number)
		for line != "" {
			row := line[:l.rowLen(line)]
			if !evidenceOnly || l.startsBefore(at+len(row)) {
				l.printRow(label, row, at)
				label = ""
			}
			line, at = line[len(row):], at+len(row)
		}
	}
}

func (l *listing) startsBefore(end int) bool {
	return len(l.evidence) > 0 && l.evidence[0].Start < end
}

// rowLen is how much of a line fits on the screen. The terminal's own wrapping
// would part the carets from what they mark.
func (l *listing) rowLen(line string) int {
	if l.Width == 0 {
		return len(line)
	}
	room := l.Width - l.digits - len("   | ")
	for at := 0; at < len(line); {
		_, size := utf8.DecodeRuneInString(line[at:])
		if room -= uniseg.StringWidth(displayed(line[at : at+size])); room < 0 && at > 0 {
			return at
		}
		at += size
	}
	return len(line)
}

// printRow prints the part of the text that starts at offset at.
func (l *listing) printRow(label, row string, at int) {
	fmt.Fprintf(l, "  %*s | %s\n", l.digits, label, displayed(row))
	for ; l.startsBefore(at + len(row)); l.evidence = l.evidence[1:] {
		e := l.evidence[0]
		start := max(e.Start-at, 0)
		end := max(start, min(e.End-at, len(row)))
		indent := strings.Repeat(" ", uniseg.StringWidth(displayed(row[:start])))
		carets := strings.Repeat("^", max(1, uniseg.StringWidth(displayed(row[start:end]))))
		note := inert.Line(e.Technique)
		if e.Layer > 0 {
			note += fmt.Sprintf(" (in layer %d)", e.Layer)
		}
		fmt.Fprintf(l, "  %*s : %s%s %s\n", l.digits, "", indent, carets, note)
	}
}

func displayed(row string) string {
	return inert.Line(strings.ReplaceAll(strings.TrimSuffix(row, "\n"), "\t", "    "))
}
