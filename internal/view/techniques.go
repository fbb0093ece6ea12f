package view

import (
	"fmt"
	"strings"

	"antlion/internal/classify/taxonomy"
)

// NewTechniqueTable returns a table with a row for each technique.
func NewTechniqueTable(s *Screen) *Table[taxonomy.Technique] {
	type technique = taxonomy.Technique
	return &Table[technique]{screen: s, columns: []column[technique]{
		{title: "ID", cell: func(t technique) string { return t.ID }},
		{title: "SEVERITY", cell: func(t technique) string { return t.Severity.String() }},
		{title: "NAME", cell: func(t technique) string { return t.Name }, spare: 1},
		{title: "CVES", cell: func(t technique) string { return strings.Join(t.CVEs, ",") }, elastic: true},
	}}
}

// NewTechnique returns the JSON shape of t.
func NewTechnique(t taxonomy.Technique) taxonomy.Technique {
	t.CVEs, t.ATTACK, t.ATLAS = list(t.CVEs), list(t.ATTACK), list(t.ATLAS)
	return t
}

// Technique prints a catalogue entry in full.
func (s *Screen) Technique(t taxonomy.Technique) {
	s.field("Technique", t.ID)
	s.field("Name", t.Name)
	s.field("Severity", t.Severity.String()+" when used only to probe")
	s.field("CVEs", strings.Join(t.CVEs, ", "))
	s.field("ATT&CK", strings.Join(t.ATTACK, ", "))
	s.field("ATLAS", strings.Join(t.ATLAS, ", "))
	fmt.Fprintf(s, "\n%s\n\nTo list what was caught: antlion payloads technique:%s\n", t.Explanation, t.ID)
}
