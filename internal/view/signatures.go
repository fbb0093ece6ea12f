package view

import (
	"cmp"
	"fmt"

	"antlion/capture"
	"antlion/internal/classify/signature"
)

// A Signature is the JSON shape of one.
type Signature struct {
	Name     string           `json:"name"`
	About    string           `json:"about"`
	Activity capture.Activity `json:"activity"`
	Severity capture.Severity `json:"severity"`
	CVE      string           `json:"cve"`
	File     string           `json:"file"`
	Requests []string         `json:"requests"`
}

// NewSignature returns the JSON shape of s.
func NewSignature(s signature.Signature) Signature {
	return Signature{s.Name, s.About, activityOf(s), s.Severity, s.CVE, s.File, s.Requests()}
}

func activityOf(s signature.Signature) capture.Activity {
	if s.Severity == capture.SeverityNone {
		return capture.ActivityProbe
	}
	return capture.ActivityWebExploit
}

// NewSignatureTable returns a table with a row for each signature.
func NewSignatureTable(s *Screen) *Table[signature.Signature] {
	type row = signature.Signature
	return &Table[row]{screen: s, columns: []column[row]{
		{title: "NAME", cell: func(r row) string { return r.Name }},
		{title: "ACTIVITY", cell: func(r row) string { return string(activityOf(r)) }},
		{title: "CVE", cell: func(r row) string { return r.CVE }, spare: 1},
		{title: "ABOUT", cell: func(r row) string { return r.About }, elastic: true},
	}}
}

// Signatures prints in full those that have one name.
func (s *Screen) Signatures(named []signature.Signature) {
	for _, one := range named {
		s.field("Signature", one.Name)
		s.field("About", one.About)
		s.field("Activity", string(activityOf(one)))
		s.field("Severity", one.Severity.String())
		s.field("CVE", one.CVE)
		s.field("From", cmp.Or(one.File, "the shipped catalogue"))
		for _, request := range one.Requests() {
			s.field("Matches", request)
		}
		fmt.Fprintln(s)
	}
	fmt.Fprintf(s, "To list what was caught: antlion events signature:%s\n", named[0].Name)
}
