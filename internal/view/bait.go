package view

import (
	"fmt"
	"strings"
	"time"

	"antlion/internal/text/inert"
)

// maxBaitText bounds, in characters, the field and the reply that are printed for a match.
const maxBaitText = 2000

// BaitMatch is a stored request that a bait would answer, in JSON.
type BaitMatch struct {
	ID       string    `json:"id"`
	Time     time.Time `json:"time"`
	Persona  string    `json:"persona"`
	SourceIP string    `json:"source_ip"`
	Method   string    `json:"method"`
	Target   string    `json:"target"`
	Field    string    `json:"field"`
	Text     string    `json:"text"`
	Flagged  bool      `json:"flagged"`
	Status   int       `json:"status"`
	Headers  []string  `json:"headers"`
	Reply    string    `json:"reply"`
}

// BaitMatch prints the field that a bait found in a request, and the reply that it would give.
func (s *Screen) BaitMatch(m BaitMatch) {
	heading := []string{m.ID, m.Time.Format(time.RFC3339), m.Persona, m.SourceIP, m.Method, m.Target}
	fmt.Fprintln(s, inert.Line(strings.Join(heading, "  ")))
	if m.Field == "" {
		s.block("field    none", "")
	} else {
		s.block("field    "+m.Field, m.Text)
	}
	s.block(fmt.Sprintf("flagged  %t", m.Flagged), "")
	if m.Status == 0 {
		s.block("reply    the persona's own", "")
	} else {
		s.block(fmt.Sprintf("reply    %d, %s", m.Status, strings.Join(m.Headers, ", ")), m.Reply)
	}
	fmt.Fprintln(s)
}

// block indents text behind a bar, so that it cannot pass for the command's own lines.
func (s *Screen) block(title, text string) {
	fmt.Fprintf(s, "  %s\n", inert.Line(title))
	for line := range strings.Lines(inert.Text(inert.Clip(text, maxBaitText))) {
		fmt.Fprintf(s, "    | %s\n", strings.TrimSuffix(line, "\n"))
	}
}
