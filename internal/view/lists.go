package view

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"antlion/capture"
	"antlion/capture/geo"
	"antlion/internal/inert"
	"antlion/storage"
)

const (
	// The start of a version 7 UUID is its time, so it takes this much to be unique.
	shortID   = len("01234567-89ab-cdef")
	shortHash = 12
)

// NewEventTable returns a table with a row for each event.
func NewEventTable(s *Screen) *Table[*capture.Event] {
	type event = *capture.Event
	return &Table[event]{screen: s, columns: []column[event]{
		{title: "ID", cell: func(e event) string { return e.ID.String()[:shortID] }},
		{title: "TIME (UTC)", cell: func(e event) string { return timestamp(e.Time) }},
		{title: "PERSONA", cell: func(e event) string { return e.Persona }, reserve: len("smolagents"), spare: 1},
		{title: "SOURCE", cell: func(e event) string { return e.Source.Addr().String() }, reserve: len("255.255.255.255")},
		{title: "CC", cell: func(e event) string { return e.Geo.Country }, spare: 2},
		{title: "STATUS", cell: func(e event) string { return nonZero(e.Status) }, spare: 3},
		{title: "VERDICT", cell: func(e event) string { return string(e.Verdict) }},
		{title: "REQUEST", cell: requestLine, elastic: true},
	}}
}

// NewPayloadTable returns a table with a row for each payload.
func NewPayloadTable(s *Screen) *Table[*storage.PayloadRecord] {
	type payload = *storage.PayloadRecord
	return &Table[payload]{screen: s, columns: []column[payload]{
		{title: "SHA-256", cell: func(p payload) string { return p.Hash.String()[:shortHash] }},
		{title: "LAST SEEN (UTC)", cell: func(p payload) string { return timestamp(p.LastSeen) }, spare: 1},
		{title: "COUNT", cell: func(p payload) string { return fmt.Sprintf("%5d", p.Count) }},
		{title: "VERDICT", cell: func(p payload) string { return cmp.Or(string(p.Analysis.Verdict), "pending") }},
		{title: "SEVERITY", cell: func(p payload) string { return p.Analysis.Severity.String() }, spare: 2},
		{title: "TECHNIQUES", cell: func(p payload) string { return techniqueList(p.Analysis) }, elastic: true},
		{title: "TEXT", cell: func(p payload) string { return excerpt(p.Text) }, elastic: true},
	}}
}

func newSenderTable(s *Screen) *Table[storage.Sender] {
	type sender = storage.Sender
	return &Table[sender]{screen: s, columns: []column[sender]{
		{title: "SOURCE", cell: func(s sender) string { return s.IP.String() }},
		{title: "COUNT", cell: func(s sender) string { return fmt.Sprintf("%5d", s.Count) }},
		{title: "LAST SEEN (UTC)", cell: func(s sender) string { return timestamp(s.LastSeen) }, spare: 1},
		{title: "LAST EVENT", cell: func(s sender) string { return s.LastEvent[:shortID] }},
		{title: "PERSONAS", cell: func(s sender) string { return strings.Join(s.Personas, ",") }, spare: 2},
		{title: "LOCATION", cell: func(s sender) string { return place(s.Geo) }, elastic: true},
	}}
}

// techniqueList puts the mark of novel code first, where no narrow screen cuts it off.
func techniqueList(a capture.Analysis) string {
	names := strings.Join(a.Techniques, ",")
	if a.Novel {
		return joinFilled(",", "NOVEL", names)
	}
	return names
}

func timestamp(t time.Time) string { return t.UTC().Format(time.DateTime) }

func nonZero(n int) string {
	if n == 0 {
		return ""
	}
	return strconv.Itoa(n)
}

func requestLine(e *capture.Event) string {
	fault := ""
	if e.Fault != "" {
		fault = "[" + string(e.Fault) + "]"
	}
	return joinFilled(" ", fault, e.Method, e.Target)
}

// excerpt is the start of text with its layout collapsed.
func excerpt(text string) string {
	isLayout := func(r rune) bool { return r == ' ' || r == '\t' || r == '\n' }
	start := inert.Clip(strings.TrimLeftFunc(text, isLayout), 10*widestText)
	return strings.Join(strings.FieldsFunc(strings.ReplaceAll(start, "\r\n", "\n"), isLayout), " ")
}

func place(at geo.Location) string {
	network := at.Org
	if at.ASN != 0 {
		network = joinFilled(" ", fmt.Sprintf("AS%d", at.ASN), at.Org)
	}
	return joinFilled(", ", at.Country, at.City, network)
}

func joinFilled(separator string, parts ...string) string {
	var filled []string
	for _, part := range parts {
		if part != "" {
			filled = append(filled, part)
		}
	}
	return strings.Join(filled, separator)
}
