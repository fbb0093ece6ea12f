package capture

import (
	"slices"
	"testing"
)

func TestConcludeNamesTheFirstActivityThatFits(t *testing.T) {
	carrying := func(verdict Verdict, techniques ...string) []Submission {
		a := Analysis{Verdict: verdict, Techniques: techniques}
		if verdict == Exploit {
			a.Severity = SeverityLow
		}
		return []Submission{{Payload: &Payload{Analysis: a}}}
	}
	var (
		touched = Run{Severity: SeverityHigh, Intents: []string{"host-recon"}}
		flaw    = []Finding{{Name: "flaw", Severity: SeverityMedium}}
		probe   = []Signature{{Name: "env-file"}}
		router  = []Signature{{Name: "router", CVE: "CVE-2099-0001", Severity: SeverityHigh}}
	)
	everyday := carrying(Exploit, "direct-import")
	everyday[0].Payload.Analysis.Everyday = true
	for name, c := range map[string]struct {
		Event
		activity Activity
		verdict  Verdict
		severity Severity
	}{
		"a run behind a mention": {Event{Run: touched, Submissions: carrying(Mention), KeyAbuse: true},
			ActivityCodeExecution, Exploit, SeverityHigh},
		"a harmless run": {Event{Run: Run{Effects: []Effect{{Kind: "sleep"}}}}, ActivityUse, Benign, SeverityNone},
		"refused code": {Event{Endpoint: EndpointGuardrail, Submissions: carrying(Exploit), Findings: flaw},
			ActivityCodeExecution, Exploit, SeverityMedium},
		"a stray escape": {Event{Unrouted: true, Submissions: carrying(Exploit, "frame-walk"), Signatures: probe},
			ActivityCodeExecution, Exploit, SeverityLow},
		"an escape for another product": {Event{Submissions: carrying(Exploit, "frame-walk"), Signatures: router},
			ActivityWebExploit, Exploit, SeverityHigh},
		"stray arithmetic": {Event{Submissions: carrying(Exploit, "template-injection")},
			ActivityWebExploit, Exploit, SeverityLow},
		"stray shell":      {Event{Submissions: carrying(Exploit)}, ActivityWebExploit, Exploit, SeverityLow},
		"a flaw":           {Event{Findings: flaw, KeyAbuse: true}, ActivityProductFlaw, Exploit, SeverityMedium},
		"a stolen key":     {Event{Findings: []Finding{stolenKey}}, ActivityKeyAbuse, Exploit, SeverityCritical},
		"a secret shown":   {Event{TokensIssued: []string{"sk-x"}}, ActivityProductFlaw, Exploit, SeverityCritical},
		"a default key":    {Event{KeyAbuse: true, Signatures: probe}, ActivityKeyAbuse, Benign, SeverityNone},
		"code for a model": {Event{KeyAbuse: true, Submissions: everyday}, ActivityKeyAbuse, Mention, SeverityNone},
		"that code to run": {Event{KeyAbuse: true, Submissions: everyday, Endpoint: EndpointGuardrail},
			ActivityCodeExecution, Exploit, SeverityLow},
		"a wrong method": {Event{Status: 405}, ActivityUnknown, Benign, SeverityNone},
		"a probe":        {Event{Unrouted: true, Signatures: probe}, ActivityProbe, Benign, SeverityNone},
		"a mention":      {Event{Submissions: carrying(Mention)}, ActivityUse, Mention, SeverityNone},
		"no route":       {Event{Unrouted: true}, ActivityUnknown, Benign, SeverityNone},
		"not HTTP":       {Event{Fault: FaultMalformed}, ActivityUnknown, Benign, SeverityNone},
	} {
		c.Conclude(nil)
		if c.Activity != c.activity || c.Verdict != c.verdict || c.Severity != c.severity {
			t.Errorf("%s: got %s, %s and %s", name, c.Activity, c.Verdict, c.Severity)
		}
		if slices.Equal(c.Signatures, router) != slices.Contains(c.CVEs, router[0].CVE) {
			t.Errorf("%s: the CVEs are %q", name, c.CVEs)
		}
	}
}
