package view

import (
	"fmt"
	"strings"
	"time"

	"antlion/capture"
	"antlion/internal/lists"
	"antlion/internal/store/search"
	"antlion/internal/text/inert"
	"antlion/storage"
)

// maxQuoted is how much of a head or body a report shows, in bytes.
const maxQuoted = 16 << 10

// maxListedLines is the longest text that Classified prints whole.
const maxListedLines = 60

// Event prints a report on an event: who sent it, what ran, its payloads, the request and the reply.
// uses are those of the honeytokens that it gave away.
func (s *Screen) Event(e *capture.Event, override string, uses ...search.TokenUse) {
	s.field("Event", e.ID.String())
	s.field("Time", e.Time.UTC().Format(time.RFC3339Nano))
	s.origin(e)
	s.field("Visit", e.Visit.String())
	s.field("Decoy", fmt.Sprintf("%s at %s on sensor %s", e.Persona, e.Local, e.Sensor))
	s.field("Verdict", overridden(verdict(e.Verdict, e.Severity), override))
	s.field("Activity", string(e.Activity))
	s.field("Signature", lists.Map(lists.Map(e.Signatures, capture.Signature.Finding), findingLine)...)
	s.field("Model", e.Model)
	s.field("CVEs", strings.Join(e.CVEs, ", "))
	s.field("Finding", lists.Map(e.Findings, findingLine)...)
	s.field("Fault", string(e.Fault))
	if e.Truncated {
		s.field("Truncated", "yes: this is only what arrived")
	}
	s.field("Credential", lists.Map(e.Credentials, credentialLine)...)
	s.honeytokens(e, uses)
	s.field("File", lists.Map(e.Files, fileLine)...)
	s.field("Gap", lists.Map(e.Gaps, func(g capture.Gap) string { return g.Kind + " " + g.Name })...)
	s.run(e)
	for _, submission := range e.Submissions {
		fmt.Fprintln(s)
		s.field("Payload", submission.Payload.Hash.String())
		s.field("Found in", submission.Field)
		s.analysed(submission.Payload)
	}
	s.message("Request", e.Head, capture.Content(e.Head, e.Body))
	s.message("Reply", e.ReplyHead, e.ReplyBody)
}

func findingLine(f capture.Finding) string {
	if f.Severity == capture.SeverityNone {
		return joinFilled(", ", f.Name, f.CVE)
	}
	return joinFilled(", ", f.Name, f.CVE, f.Severity.String())
}

func credentialLine(c capture.Credential) string {
	return c.Kind + " " + joinFilled(":", c.Username, c.Secret)
}

func seen(times int, first, last time.Time) string {
	return fmt.Sprintf("%s, from %s to %s UTC", Count(times, "time"), timestamp(first), timestamp(last))
}

func (s *Screen) origin(e *capture.Event) {
	if e.Peer == e.Source {
		s.field("Source", e.Source.String())
	} else {
		s.field("Source", fmt.Sprintf("%s through the proxy %s", e.Source.Addr(), e.Peer))
	}
	if e.Claimed.IsValid() && e.Claimed != e.Source.Addr() {
		s.field("Claimed", e.Claimed.String()+" in X-Forwarded-For, not believed")
	}
	s.field("Location", place(e.Geo))
	s.field("JA4", e.JA4)
	if e.HeaderOrder != "" {
		s.field("Headers", "in order "+e.HeaderOrder)
	}
}

// Payload prints a report on a payload, given some of its total senders.
func (s *Screen) Payload(p *storage.PayloadRecord, senders []search.Sender, total int) error {
	s.field("Payload", p.Hash.String())
	s.field("Size", Count(len(p.Text), "byte"))
	s.field("Seen", seen(int(p.Count), p.FirstSeen, p.LastSeen))
	s.sensorsField(p.Sensors)
	s.analysed(&p.Payload)
	fmt.Fprintf(s, "\nSent by %s\n", Count(total, "source"))
	if err := WriteAll(newSenderTable(s), senders); err != nil {
		return err
	}
	if total > len(senders) {
		fmt.Fprintf(s, "and %d more: antlion events hash:%s\n", total-len(senders), p.Hash.String()[:shortHash])
	}
	return nil
}

// Classified prints the verdict on a named text and, unless there is nothing to
// see, what led to it. The text's lines are numbered from firstLine.
func (s *Screen) Classified(name string, p *capture.Payload, firstLine int) {
	a := p.Analysis
	fmt.Fprintf(s, "%s: %s\n", inert.Line(name), qualifiedVerdict(a))
	if a.Verdict != capture.Exploit && len(a.Layers) == 0 {
		return
	}
	s.labels(a)
	fmt.Fprintln(s)
	s.numberedSource(p.Text, a.Evidence, firstLine, strings.Count(p.Text, "\n") > maxListedLines)
	s.behaviour(a, firstLine)
	fmt.Fprintln(s)
}

func (s *Screen) analysed(p *capture.Payload) {
	a := p.Analysis
	s.field("Verdict", qualifiedVerdict(a))
	s.labels(a)
	s.field("Family", a.Family)
	fmt.Fprintln(s)
	s.source(p.Text, a.Evidence)
	s.behaviour(a, 1)
}

func qualifiedVerdict(a capture.Analysis) string {
	text := verdict(a.Verdict, a.Severity)
	if a.Novel {
		text += ", NOVEL"
	}
	if a.Partial {
		text += ", partial"
	}
	return text
}

func (s *Screen) labels(a capture.Analysis) {
	if a.Novel {
		s.field("Novel", "it reaches a command, file or socket by no catalogued technique")
	}
	if a.Partial {
		s.field("Partial", "a limit cut the analysis short, so there may be more to find")
	}
	s.field("Techniques", strings.Join(a.Techniques, ", "))
	s.field("Intents", strings.Join(a.Intents, ", "))
	s.field("CVEs", strings.Join(a.CVEs, ", "))
	s.field("Command", a.Commands...)
	for _, indicator := range a.Indicators {
		s.field("Indicator", inert.Defang(indicator))
	}
}

func verdict(v capture.Verdict, severity capture.Severity) string {
	switch v {
	case "":
		return "not analysed yet"
	case capture.Exploit:
		return fmt.Sprintf("%s (%s)", v, severity)
	}
	return string(v)
}

// field prints a line for each value that is not empty.
func (s *Screen) field(name string, values ...string) {
	for _, value := range values {
		if value != "" {
			fmt.Fprintf(s, "%-12s %s\n", name, inert.Line(value))
		}
	}
}

func (s *Screen) message(title string, head, body []byte) {
	if len(head)+len(body) == 0 {
		fmt.Fprintf(s, "\n%s: none\n", title)
		return
	}
	fmt.Fprintf(s, "\n%s\n", title)
	s.quote(head)
	s.quote(body)
}

// quote sets visitors' lines behind a bar, so that they cannot pass for the report's own.
func (s *Screen) quote(data []byte) {
	shown := data[:min(len(data), maxQuoted)]
	for line := range strings.Lines(strings.ReplaceAll(string(shown), "\r\n", "\n")) {
		fmt.Fprintln(s, strings.TrimRight("  | "+displayed(line), " "))
	}
	if left := len(data) - len(shown); left > 0 {
		fmt.Fprintf(s, "  and %s more, which --json shows\n", Count(left, "byte"))
	}
}

// Count writes a number and its regular noun: "1 event", "2 events".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
