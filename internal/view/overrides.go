package view

import (
	"antlion/capture"
	"antlion/internal/store/triage"
)

// eventOverride decides as alerts do: the source comes first, and a harmless payload
// does not excuse anything else in its request.
func eventOverride(e *capture.Event, rulings triage.Rulings) string {
	if ruling := rulings.Sources[e.Source.Addr()]; ruling != "" {
		return ruling
	}
	excused, accused := false, len(e.Findings) > 0 || len(e.TokensUsed) > 0
	for _, s := range e.Submissions {
		switch ruling := rulings.Payloads[s.Payload.Hash]; {
		case ruling == triage.RuledExploit:
			return ruling
		case ruling == triage.RuledHarmless:
			excused = true
		case s.Payload.Analysis.Verdict == capture.Exploit:
			accused = true
		}
	}
	if excused && !accused {
		return triage.RuledHarmless
	}
	return ""
}

// overridden puts an override beside a verdict.
func overridden(verdict, override string) string {
	if override == "" {
		return verdict
	}
	return verdict + " (ruled " + override + ")"
}
