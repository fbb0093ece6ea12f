package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"antlion/capture"
	"antlion/capture/geo"
	"antlion/internal/store/search"
	"antlion/internal/text/inert"
)

const (
	// The start of a version 7 UUID is its time, so it takes this much to be unique.
	shortID   = len("01234567-89ab-cdef")
	shortHash = 12
)

// NewEventTable returns a table with a row for each event.
func NewEventTable(s *Screen) *Table[*Event] {
	type event = *Event
	return (&Table[event]{screen: s, columns: []column[event]{
		{title: "ID", cell: func(e event) string { return e.ID.String()[:shortID] }},
		{title: "TIME (UTC)", cell: func(e event) string { return timestamp(e.Time) }, yields: true},
		{title: "PERSONA", cell: func(e event) string { return e.Persona }, reserve: len("smolagents"), spare: 1},
		{title: "SOURCE", cell: func(e event) string { return e.SourceIP.String() }, reserve: len("255.255.255.255")},
		{title: "CC", cell: func(e event) string { return e.Geo.Country }, spare: 3},
		{title: "STATUS", cell: func(e event) string { return nonZero(e.Status) }, spare: 4},
		{title: "VERDICT", cell: func(e event) string { return overridden(e.standing(), e.Override) },
			reserve: len(capture.ActivityKeyAbuse)},
		{title: "CVE", cell: func(e event) string { return firstOf(e.CVEs) }, reserve: len("CVE-2026-12345"), spare: 2},
		{title: "DETAIL", cell: event.detail, reserve: len(capture.ActivityCodeExecution), elastic: true, spare: 2},
		{title: "REQUEST", cell: func(e event) string { return requestLine(e.Fault, e.Method, e.Target) }, elastic: true},
	}}).withSensors("SENSOR", func(e event) []string { return []string{e.Sensor} })
}

// NewPayloadTable returns a table with a row for each payload.
func NewPayloadTable(s *Screen) *Table[*Payload] {
	type payload = *Payload
	return (&Table[payload]{screen: s, columns: []column[payload]{
		{title: "SHA-256", cell: func(p payload) string { return p.SHA256.String()[:shortHash] }},
		{title: "LAST SEEN (UTC)", cell: func(p payload) string { return timestamp(p.LastSeen) }, spare: 1},
		{title: "COUNT", cell: func(p payload) string { return fmt.Sprintf("%5d", p.Count) }},
		{title: "VERDICT", cell: func(p payload) string { return overridden(cmp.Or(string(p.Verdict), "pending"), p.Override) }},
		{title: "SEVERITY", cell: func(p payload) string { return p.Severity.String() }, spare: 2},
		{title: "TECHNIQUES", cell: func(p payload) string { return techniqueList(p.Analysis) }, elastic: true},
		{title: "TEXT", cell: func(p payload) string { return excerpt(p.Text) }, elastic: true},
	}}).withSensors("SENSORS", func(p payload) []string { return p.Sensors })
}

func newSenderTable(s *Screen) *Table[search.Sender] {
	type sender = search.Sender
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

// firstOf names the first of a list and counts the rest.
func firstOf(names []string) string {
	if len(names) > 1 {
		return fmt.Sprintf("%s +%d", names[0], len(names)-1)
	}
	return strings.Join(names, "")
}

func requestLine(fault capture.Fault, method, target string) string {
	if fault != "" {
		fault = "[" + fault + "]"
	}
	return joinFilled(" ", string(fault), method, target)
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
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
