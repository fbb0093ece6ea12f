package triage

import (
	"slices"

	"antlion/capture"
)

// Apply returns e as the rulings on its source and payloads leave it, and the override to show beside its verdict.
// It does not change e. As in alerts and feeds, the source's ruling comes first, and a harmless payload excuses the
// run and the signatures, but no finding and no other payload.
func Apply(e *capture.Event, source string, payloads map[capture.Hash]string) (_ *capture.Event, override string) {
	has := func(ruling string) bool {
		return slices.ContainsFunc(e.Submissions, func(s capture.Submission) bool {
			return payloads[s.Payload.Hash] == ruling
		})
	}
	excused, accused := has(RuledHarmless), has(RuledExploit)
	if source == "" && !excused && !accused {
		return e, ""
	}
	ruled, hostile := *e, false
	ruled.Submissions = slices.Clone(e.Submissions)
	for i, s := range ruled.Submissions {
		p, ruling := *s.Payload, payloads[s.Payload.Hash]
		if source == RuledHarmless {
			ruling = source
		}
		p.Analysis = Overrule(p.Analysis, ruling)
		ruled.Submissions[i].Payload, hostile = &p, hostile || p.Analysis.Verdict == capture.Exploit
	}
	if source == RuledHarmless {
		ruled.Findings = nil
	}
	if source == RuledHarmless || excused && !hostile {
		ruled.Run, ruled.TokensIssued, ruled.Signatures = capture.Run{}, nil, nil
	}
	ruled.Conclude(nil)
	if source == RuledExploit {
		ruled.Verdict, ruled.Severity = capture.Exploit, max(ruled.Severity, capture.SeverityLow)
	}
	if ruled.Verdict == capture.Exploit {
		ruled.CVEs = e.CVEs // only the classifier knows those of the payloads
	}
	switch {
	case source != "":
		override = source
	case accused:
		override = RuledExploit
	case ruled.Verdict != capture.Exploit:
		override = RuledHarmless
	}
	return &ruled, override
}

// Overrule returns an analysis as a researcher's ruling, if there is one, leaves it.
func Overrule(a capture.Analysis, ruling string) capture.Analysis {
	switch ruling {
	case RuledHarmless:
		a.Verdict, a.Severity, a.CVEs, a.Indicators = capture.Benign, capture.SeverityNone, nil, nil
	case RuledExploit:
		a.Verdict, a.Severity, a.Everyday = capture.Exploit, max(a.Severity, capture.SeverityLow), false
	}
	return a
}
