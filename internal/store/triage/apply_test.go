package triage_test

import (
	"testing"

	"antlion/capture"
	"antlion/internal/store/triage"
)

func TestApplyWeighsAllThatMakesAnExploit(t *testing.T) {
	const harmless, exploit = triage.RuledHarmless, triage.RuledExploit
	const none, low, high = capture.SeverityNone, capture.SeverityLow, capture.SeverityHigh
	known := []capture.Finding{{Name: "flaw", Severity: high}}
	ran := func(e *capture.Event) { e.Run = capture.Run{Severity: high, Intents: []string{"host-recon"}} }
	signed := func(e *capture.Event) { e.Signatures = []capture.Signature{{Name: "a", Severity: known[0].Severity}} }
	found := func(e *capture.Event) { e.Findings = known }
	leaked := func(e *capture.Event) { e.TokensIssued = []string{"token"} }
	ranBesideAnother := func(e *capture.Event) {
		ran(e)
		other := capture.Payload{Analysis: capture.Analysis{Verdict: capture.Exploit, Severity: low}}
		e.Submissions = append(e.Submissions, capture.Submission{Payload: &other})
	}
	for name, c := range map[string]struct {
		edit                      func(*capture.Event)
		source, payload, override string
		severity                  capture.Severity
	}{
		"a run":                         {ran, "", "", "", high},
		"a run of a harmless payload":   {ran, "", harmless, harmless, none},
		"a leak to a harmless payload":  {leaked, "", harmless, harmless, none},
		"a run beside another exploit":  {ranBesideAnother, "", harmless, "", high},
		"a run of an accused payload":   {ran, "", exploit, exploit, high},
		"a signature of a harmless one": {signed, "", harmless, harmless, none},
		"a finding beside it":           {found, "", harmless, "", high},
		"a harmless source":             {found, harmless, exploit, harmless, none},
		"an accused source":             {ran, exploit, harmless, exploit, low},
	} {
		p := &capture.Payload{Hash: capture.HashOf("text"), Analysis: capture.Analysis{Verdict: capture.Mention}}
		e := &capture.Event{Submissions: []capture.Submission{{Payload: p}}}
		c.edit(e)
		e.Conclude(nil)
		ruled, override := triage.Apply(e, c.source, map[capture.Hash]string{p.Hash: c.payload})
		if ruled.Severity != c.severity || (ruled.Verdict == capture.Exploit) != (c.severity > none) ||
			override != c.override {
			t.Errorf("%s: got %s, %s and the override %q", name, ruled.Verdict, ruled.Severity, override)
		}
		if e.Verdict != capture.Exploit || e.Submissions[0].Payload.Analysis.Verdict != capture.Mention {
			t.Errorf("%s: the event was changed", name)
		}
	}
}
