package capture

import (
	"net/http"
	"slices"
)

// An Activity says what a visitor was doing with a request.
type Activity string

// The activities. An event has the first that fits.
const (
	ActivityCodeExecution Activity = "code-execution" // it touched the host, or sent code that tries to
	ActivityProductFlaw   Activity = "product-flaw"   // it used another flaw of the product that the decoy imitates
	ActivityKeyAbuse      Activity = "key-abuse"      // it called a model or managed the service with a key
	ActivityWebExploit    Activity = "web-exploit"    // an exploit that is aimed at some other product
	ActivityProbe         Activity = "probe"          // a known look for a file, a panel or a product
	ActivityUse           Activity = "use"            // an ordinary call to a route that the decoy serves
	ActivityUnknown       Activity = "unknown"
)

// A Signature names a known probe, which has no severity, or an exploit that is aimed at another product.
type Signature struct {
	Name     string   `json:"name"`
	CVE      string   `json:"cve,omitempty"`
	Severity Severity `json:"severity"`
	// ByPath says that the request's path alone matched it, and Own that it is from the operator's files.
	ByPath bool `json:"by_path,omitempty"`
	Own    bool `json:"own,omitempty"`
}

// IsExploit reports whether it is more than a probe.
func (s Signature) IsExploit() bool { return s.Severity > SeverityNone }

// Finding returns its name, CVE and severity.
func (s Signature) Finding() Finding { return Finding{s.Name, s.CVE, s.Severity} }

// Conclude sets the verdict, severity, CVEs and activity from the run, the findings,
// the signatures and the payloads' analyses. attribute may be nil.
func (e *Event) Conclude(attribute func(Analysis, Endpoint) []string) {
	if len(e.TokensIssued) > 0 {
		e.Run.Severity = SeverityCritical
	}
	e.Verdict, e.Severity, e.CVEs = Benign, e.Run.Severity, nil
	for _, s := range e.Submissions {
		a := s.Payload.Analysis
		if e.onlyShows(&a) {
			a = Analysis{Verdict: Mention}
		}
		if a.Verdict == Exploit || a.Verdict == Mention && e.Verdict == Benign {
			e.Verdict = a.Verdict
		}
		e.Severity = max(e.Severity, a.Severity)
		if a.Verdict == Exploit && attribute != nil {
			e.CVEs = append(e.CVEs, attribute(a, e.Endpoint)...)
		}
	}
	exploits := slices.Clip(e.Findings)
	for _, s := range e.Signatures {
		if s.IsExploit() {
			exploits = append(exploits, s.Finding())
		}
	}
	for _, f := range exploits {
		if e.Severity = max(e.Severity, f.Severity); f.CVE != "" {
			e.CVEs = append(e.CVEs, f.CVE)
		}
	}
	if len(exploits) > 0 || e.Run.Severity > SeverityNone {
		e.Verdict = Exploit
	}
	slices.Sort(e.CVEs)
	e.CVEs = slices.Compact(e.CVEs)
	e.Activity = e.activity()
}

// onlyShows reports whether a payload is everyday code in a call to a model.
func (e *Event) onlyShows(a *Analysis) bool { return a.Everyday && e.KeyAbuse && e.Endpoint == "" }

func (e *Event) activity() Activity {
	switch {
	case e.Run.Severity > SeverityNone && len(e.Run.Intents) > 0, slices.ContainsFunc(e.Submissions, e.triesToEscape):
		return ActivityCodeExecution
	case slices.ContainsFunc(e.Findings, func(f Finding) bool { return !slices.Contains(noFlaws, f.Name) }):
		return ActivityProductFlaw
	case e.KeyAbuse, len(e.Findings) > 0:
		return ActivityKeyAbuse
	case e.Run.Severity > SeverityNone: // a secret was there for the asking
		return ActivityProductFlaw
	case e.Verdict == Exploit:
		return ActivityWebExploit
	case len(e.Signatures) > 0:
		return ActivityProbe
	case e.Routed():
		return ActivityUse
	}
	return ActivityUnknown
}

// triesToEscape reports whether a payload is an exploit that is not plainly meant for another product.
func (e *Event) triesToEscape(s Submission) bool {
	switch a := &s.Payload.Analysis; {
	case a.Verdict != Exploit, e.onlyShows(a):
		return false
	case e.Endpoint != "" || a.Novel:
		return true
	case slices.ContainsFunc(e.Signatures, Signature.IsExploit):
		return false
	default:
		// A line of shell or a template's arithmetic is sprayed at any web server, and escapes no sandbox.
		return slices.ContainsFunc(a.Techniques, func(t string) bool { return !slices.Contains(sprayed, t) })
	}
}

// noFlaws are the findings that take a key, and no flaw of the product.
var noFlaws = []string{FindingStolenKey, "admin-creation"}

var sprayed = []string{"template-injection", "encoded-payload"}

// Routed reports whether the request reached a route of the decoy.
func (e *Event) Routed() bool {
	switch e.Fault {
	case "", FaultInternal, FaultWorkerCrash, FaultWorkerTimeout:
		return !e.Unrouted && e.Status != http.StatusMethodNotAllowed
	}
	return false
}
