package view

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"antlion/capture"
	"antlion/internal/lists"
	"antlion/internal/text/inert"
)

// maxListedModel is how many characters of a model's name a row has room for.
const maxListedModel = 40

// Run is what a request did on its visitor's host, in JSON. Its effects are the event's.
type Run struct {
	Severity   capture.Severity `json:"severity"`
	Intents    []string         `json:"intents"`
	Commands   []string         `json:"commands"`
	Indicators []string         `json:"indicators"`
	// Decisive says that the request carried payloads, and that none is an exploit but for what it did here.
	Decisive bool `json:"decisive"`
}

func newRun(e *capture.Event) Run {
	r := e.Run
	hostile := slices.ContainsFunc(e.Submissions, func(s capture.Submission) bool {
		return s.Payload.Analysis.Verdict == capture.Exploit
	})
	decisive := r.Severity > capture.SeverityNone && len(e.Submissions) > 0 && !hostile
	return Run{r.Severity, list(r.Intents), list(r.Commands), list(r.Indicators), decisive}
}

// Note says in a sentence what the lists of a run leave unsaid, if anything.
func (r Run) Note() string {
	switch {
	case r.Severity == capture.SeverityNone:
		return ""
	case len(r.Intents) == 0:
		return "Nothing ran, but the reply gave up a secret, which makes this an exploit."
	case r.Decisive:
		return "The payload alone is not an exploit. What the decoy ran for it makes this event one."
	}
	return ""
}

// run prints what really ran.
func (s *Screen) run(e *capture.Event) {
	r := newRun(e)
	if r.Severity == capture.SeverityNone {
		return
	}
	fmt.Fprintln(s, "\nWhat really ran, on the simulated host")
	s.field("Note", r.Note())
	s.field("Severity", r.Severity.String())
	s.field("Intents", strings.Join(r.Intents, ", "))
	s.field("Command", r.Commands...)
	s.field("Indicator", lists.Map(r.Indicators, inert.Defang)...)
	s.effects(e.Run.Effects, 1)
}

// Names returns the names of findings or signatures.
func Names(findings []capture.Finding) []string {
	return lists.Map(findings, func(f capture.Finding) string { return f.Name })
}

// Doing is an event's activity, with the signatures and the model that tell more. It is not yet inert.
func Doing(activity capture.Activity, signatures []string, model string) string {
	if model != "" {
		model = "model " + inert.Clip(model, maxListedModel)
	}
	return joinFilled(" ", string(activity), strings.Join(signatures, ","), model)
}

// standing is an event's verdict, or its activity where the verdict would say only "benign".
func (e *Event) standing() string {
	if e.Verdict == capture.Benign {
		return cmp.Or(string(e.Activity), string(e.Verdict))
	}
	return string(e.Verdict)
}

// detail is what standing leaves out.
func (e *Event) detail() string {
	if e.Verdict == capture.Benign {
		return Doing("", e.Signatures, e.Model)
	}
	return Doing(e.Activity, e.Signatures, e.Model)
}

// SignatureNames returns those of an event. The result is never nil.
func SignatureNames(e *capture.Event) []string {
	return lists.Map(e.Signatures, func(s capture.Signature) string { return s.Name })
}
