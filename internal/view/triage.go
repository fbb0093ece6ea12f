package view

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"antlion/internal/store/triage"
	"antlion/internal/text/inert"
)

// TriagedPayload is a payload with what people have said of it, in JSON.
type TriagedPayload struct {
	PayloadDetail
	Triage triage.Triage `json:"triage"`
}

// Triage writes a subject's override, tags and notes in full, if it has any.
func (s *Screen) Triage(t triage.Triage) {
	var entries []triage.TriageEntry
	if t.Override != nil {
		entries = append(entries, *t.Override)
	}
	if entries = append(append(entries, t.Tags...), t.Notes...); len(entries) > 0 {
		fmt.Fprintln(s, "\nTriage")
	}
	for _, e := range entries {
		said := e.Value
		if e.Reason != "" {
			said += ": " + e.Reason
		}
		fmt.Fprintf(s, "  %-8s  %s\n            entry %d, for this %s, by %s, %s\n", e.Action,
			strings.ReplaceAll(inert.Text(said), "\n", "\n            "), e.ID, e.Kind, inert.Line(e.Author), e.Time.Format(time.DateTime))
	}
}

// NewTriageTable returns a table with a row for each entry.
func NewTriageTable(s *Screen) *Table[triage.TriageEntry] {
	type entry = triage.TriageEntry
	return &Table[entry]{screen: s, columns: []column[entry]{
		{title: "ID", cell: func(e entry) string { return strconv.FormatInt(e.ID, 10) }},
		{title: "TIME", cell: func(e entry) string { return e.Time.Format(time.DateTime) }, spare: 2},
		{title: "AUTHOR", cell: func(e entry) string { return e.Author }, spare: 1},
		{title: "STATE", cell: triageState},
		{title: "ACTION", cell: func(e entry) string { return e.Action }},
		{title: "ABOUT", cell: triageSubject},
		{title: "VALUE", cell: func(e entry) string { return e.Value }, elastic: true},
		{title: "REASON", cell: func(e entry) string { return e.Reason }, elastic: true},
	}}
}

func triageState(e triage.TriageEntry) string {
	switch {
	case e.InForce:
		return "in force"
	case e.UndoneBy != "":
		return "undone by " + e.UndoneBy
	}
	return "replaced"
}

func triageSubject(e triage.TriageEntry) string {
	if e.Kind == triage.AboutPayload {
		return fmt.Sprintf("%s %.12s", e.Kind, e.Subject)
	}
	return strings.TrimSpace(e.Kind + " " + e.Subject)
}
