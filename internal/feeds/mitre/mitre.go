// Package mitre says what a feed's topics are in MITRE's ATT&CK and ATLAS.
package mitre

import (
	"slices"
	"strings"

	"antlion/capture"
	"antlion/internal/classify/taxonomy"
	"antlion/internal/feeds"
)

// A Technique is an entry of ATT&CK, such as T1059.006, or of ATLAS, such as AML.T0051.
type Technique struct {
	ID, Name string
	ATLAS    bool
}

// For returns what a topic is an instance of, ATT&CK's first. It may be nothing.
func For(topic feeds.Topic) []Technique {
	switch {
	case topic.Kind == feeds.Technique:
		t, _ := taxonomy.Lookup(topic.Name)
		return techniques(slices.Concat(t.ATTACK, t.ATLAS)...)
	case topic.Kind == feeds.Intent:
		return techniques(intents[topic.Name]...)
	case topic.Kind != feeds.Finding:
		return nil
	case topic.Name == capture.FindingStolenKey:
		return techniques("T1078", "AML.T0012")
	}
	// Any other finding, an operator's bait included, is a request that aims at a flaw.
	return techniques("T1190", "AML.T0049")
}

// An intent has only the techniques that every payload with it shows. Persistence
// has none: it is a tactic, and the intent does not say whether by cron, key or profile.
var intents = map[string][]string{
	taxonomy.Probe:           {"T1595.002", "AML.T0006"},
	taxonomy.HostRecon:       {"T1082"},
	taxonomy.CredentialTheft: {"T1552", "AML.T0055"},
	taxonomy.Download:        {"T1105"},
	taxonomy.Callback:        {"T1071"},
	taxonomy.ReverseShell:    {"T1059.004", "T1095", "AML.T0072"},
	taxonomy.Mining:          {"T1496.001"},
	taxonomy.DenialOfService: {"T1499"},
}

func techniques(ids ...string) (all []Technique) {
	for _, id := range ids {
		all = append(all, Technique{ID: id, Name: names[id], ATLAS: strings.HasPrefix(id, "AML.")})
	}
	return all
}

var names = map[string]string{
	"T1005":     "Data from Local System",
	"T1027":     "Obfuscated Files or Information",
	"T1059.004": "Unix Shell",
	"T1059.006": "Python",
	"T1071":     "Application Layer Protocol",
	"T1078":     "Valid Accounts",
	"T1082":     "System Information Discovery",
	"T1095":     "Non-Application Layer Protocol",
	"T1105":     "Ingress Tool Transfer",
	"T1106":     "Native API",
	"T1140":     "Deobfuscate/Decode Files or Information",
	"T1190":     "Exploit Public-Facing Application",
	"T1496.001": "Compute Hijacking",
	"T1499":     "Endpoint Denial of Service",
	"T1552":     "Unsecured Credentials",
	"T1552.001": "Credentials In Files",
	"T1595.002": "Vulnerability Scanning",
	"T1620":     "Reflective Code Loading",
	"AML.T0006": "Active Scanning",
	"AML.T0012": "Valid Accounts",
	"AML.T0049": "Exploit Public-Facing Application",
	"AML.T0050": "Command and Scripting Interpreter",
	"AML.T0051": "LLM Prompt Injection",
	"AML.T0053": "AI Agent Tool Invocation",
	"AML.T0055": "Unsecured Credentials",
	"AML.T0068": "LLM Prompt Obfuscation",
	"AML.T0072": "Reverse Shell",
}
