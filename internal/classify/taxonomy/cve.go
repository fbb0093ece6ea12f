package taxonomy

import (
	"slices"

	"antlion/capture"
)

// guardrailCVE is a fault of the route's whole sandbox, not of one technique.
const guardrailCVE = "CVE-2026-40217"

// Agenta's sandbox is RestrictedPython, whose own faults therefore count there.
var evaluatorCVEs = map[string][]string{
	ModulePivot:     {"CVE-2026-27952"},
	LoaderImport:    {"CVE-2026-27952"},
	FrameWalk:       {"CVE-2023-37271"},
	FormatTraversal: {"CVE-2023-41039", "CVE-2024-47532"},
}

var agentChatCVEs = map[string][]string{
	ClassWalk:       {"CVE-2025-9959"},
	FunctionGlobals: {"CVE-2025-9959"},
	BuiltinsAccess:  {"CVE-2025-9959"},
	PromptInjection: {"CVE-2025-9959"},
	ModulePivot:     {"CVE-2025-5120"},
	BytecodeRewrite: {"CVE-2026-4963"},
	IndirectAccess:  {"CVE-2026-4963"},
	Deserialization: {"CVE-2025-14931"},
}

// Attribute returns the CVEs that a payload tries to exploit at an endpoint,
// sorted. At a route that runs no code, a payload keeps its own CVEs only if
// they single out the guardrail or the evaluator.
func Attribute(a capture.Analysis, e capture.Endpoint) []string {
	if e != "" {
		return CVEs(a, e)
	}
	for _, meant := range []capture.Endpoint{capture.EndpointGuardrail, capture.EndpointEvaluator} {
		if cves := CVEs(a, meant); slices.Equal(cves, a.CVEs) {
			return cves
		}
	}
	return []string{}
}

// CVEs returns those that an analysis points to at an endpoint, or every related one if the endpoint is empty.
// A novel exploit gets none unless it tries a known escape as well: a known fault's number would hide that it is new.
func CVEs(a capture.Analysis, e capture.Endpoint) []string {
	escapes := slices.ContainsFunc(a.Techniques, func(t string) bool { return t != DirectImport && !IsDisguise(t) })
	if a.Verdict != capture.Exploit || a.Novel && !escapes {
		return []string{}
	}
	cves := []string{}
	for _, t := range Techniques {
		if !slices.Contains(a.Techniques, t.ID) {
			continue
		}
		switch e {
		case capture.EndpointGuardrail:
			if t.ID != PromptInjection && t.ID != TemplateInject {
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
	slices.Sort(cves)
	return slices.Compact(cves)
}
