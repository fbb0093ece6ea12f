package classify

import (
	"slices"

	"antlion/capture"
)

// guardrailCVE is a fault of the route's whole sandbox, not of one technique.
const guardrailCVE = "CVE-2026-40217"

// Agenta's sandbox is RestrictedPython, whose own faults therefore count there.
var evaluatorCVEs = map[string][]string{
	modulePivot:     {"CVE-2026-27952"},
	loaderImport:    {"CVE-2026-27952"},
	frameWalk:       {"CVE-2023-37271"},
	formatTraversal: {"CVE-2023-41039", "CVE-2024-47532"},
}

var agentChatCVEs = map[string][]string{
	classWalk:       {"CVE-2025-9959"},
	functionGlobals: {"CVE-2025-9959"},
	builtinsAccess:  {"CVE-2025-9959"},
	promptInjection: {"CVE-2025-9959"},
	modulePivot:     {"CVE-2025-5120"},
	bytecodeRewrite: {"CVE-2026-4963"},
	indirectAccess:  {"CVE-2026-4963"},
	deserialization: {"CVE-2025-14931"},
}

// Attribute returns the CVEs that a payload tries to exploit at an endpoint,
// sorted. At a route that runs no code, a payload keeps its own CVEs only if
// they single out the guardrail or the evaluator.
func Attribute(a capture.Analysis, e capture.Endpoint) []string {
	if e != "" {
		return cvesOf(a, e)
	}
	for _, meant := range []capture.Endpoint{capture.EndpointGuardrail, capture.EndpointEvaluator} {
		if cves := cvesOf(a, meant); slices.Equal(cves, a.CVEs) {
			return cves
		}
	}
	return []string{}
}

// cvesOf gives a novel exploit none, unless it tries a known escape as well: a known fault's number would hide that it is new.
func cvesOf(a capture.Analysis, e capture.Endpoint) []string {
	escapes := slices.ContainsFunc(a.Techniques, func(t string) bool { return t != directImport && !disguises[t] })
	if a.Verdict != capture.Exploit || a.Novel && !escapes {
		return []string{}
	}
	return cvesAt(e, a.Techniques)
}

// cvesAt gives every related CVE if the endpoint is empty.
func cvesAt(e capture.Endpoint, techniques []string) []string {
	var cves []string
	for _, t := range catalogue {
		if !slices.Contains(techniques, t.ID) {
			continue
		}
		switch e {
		case capture.EndpointGuardrail:
			if t.ID != promptInjection && t.ID != templateInject {
				cves = append(cves, guardrailCVE)
			}
		case capture.EndpointEvaluator:
			cves = append(cves, evaluatorCVEs[t.ID]...)
		case capture.EndpointAgentChat:
			cves = append(cves, agentChatCVEs[t.ID]...)
		case "":
			cves = append(cves, t.CVEs...)
		}
	}
	return sorted(cves)
}
