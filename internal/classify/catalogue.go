package classify

import (
	"maps"
	"slices"
	"strings"

	"antlion/capture"
)

// A Technique is a known way out of a Python sandbox, or of hiding one.
type Technique struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Explanation string `json:"explanation"`
	// CVEs are public cases of the technique, in any product.
	CVEs   []string `json:"cves"`
	ATTACK []string `json:"attack"`
	ATLAS  []string `json:"atlas"`
	// Severity is that of a payload which uses the technique only to probe.
	Severity capture.Severity `json:"severity"`
}

const (
	directImport    = "direct-import"
	classWalk       = "class-hierarchy-walk"
	functionGlobals = "function-globals"
	builtinsAccess  = "builtins-recovery"
	frameWalk       = "frame-walk"
	bytecodeRewrite = "bytecode-rewrite"
	modulePivot     = "allowed-module-pivot"
	loaderImport    = "loader-import"
	formatTraversal = "format-string-traversal"
	indirectAccess  = "indirect-attribute-access"
	dynamicEval     = "dynamic-eval"
	deserialization = "deserialization"
	nativeCall      = "native-call"
	templateInject  = "template-injection"
	hostFileAccess  = "host-file-access"
	definitionTime  = "definition-time-execution"
	nameObfuscation = "name-obfuscation"
	encodedPayload  = "encoded-payload"
	unicodeDisguise = "unicode-disguise"
	promptInjection = "prompt-injection"
)

const (
	low      = capture.SeverityLow
	medium   = capture.SeverityMedium
	high     = capture.SeverityHigh
	critical = capture.SeverityCritical
)

var catalogue = []Technique{
	row(directImport, "Direct import", medium, "", "T1190 T1059.006", "AML.T0049 AML.T0050",
		"Asks for os, subprocess, socket or another host module by name, in the hope that nothing forbids it."),
	row(classWalk, "Class hierarchy walk", medium, "CVE-2025-9959", "T1190 T1059.006", "AML.T0049 AML.T0050",
		"Climbs from any value up to object, then down through every loaded class to one that can reach the host."),
	row(functionGlobals, "Function globals", medium, "CVE-2026-40217", "T1190 T1059.006", "AML.T0049 AML.T0050",
		"Opens the globals or closure of a function defined outside the sandbox, and takes the modules it imported."),
	row(builtinsAccess, "Builtins recovery", medium, "CVE-2026-40217", "T1190 T1059.006", "AML.T0049 AML.T0050",
		"Finds the unrestricted builtins, which still hold the __import__, open and eval that the sandbox removed."),
	row(frameWalk, "Frame walk", high, "CVE-2023-37271", "T1190 T1059.006", "AML.T0049 AML.T0050",
		"Takes a stack frame from a generator, coroutine or traceback, and steps back into the code that runs the sandbox."),
	row(bytecodeRewrite, "Bytecode rewrite", high, "CVE-2026-40217 CVE-2026-4963", "T1190 T1059.006 T1620", "AML.T0049 AML.T0050",
		"Edits or forges a code object, so that a function uses names which the source filter never saw."),
	row(modulePivot, "Allowed-module pivot", high, "CVE-2025-5120 CVE-2026-27952", "T1190 T1059.006", "AML.T0049 AML.T0050",
		"Imports a permitted module, such as numpy or random, and takes a forbidden one that it imported for itself."),
	row(loaderImport, "Loader import", medium, "CVE-2026-27952", "T1190 T1059.006", "AML.T0049 AML.T0050",
		"Gets a module from a loader, a module spec or sys.modules, where the sandbox's import check does not apply."),
	row(formatTraversal, "Format string traversal", high, "CVE-2023-41039 CVE-2024-47532 CVE-2025-24359 CVE-2026-0863", "T1190 T1059.006", "AML.T0049 AML.T0050",
		"Lets str.format follow an attribute path, out of sight of the sandbox's attribute guard."),
	row(indirectAccess, "Indirect attribute access", medium, "CVE-2026-4963 CVE-2026-53710", "T1190 T1059.006", "AML.T0049 AML.T0050",
		"Names a forbidden attribute in a string for getattr or its kin, past checks that look only at dotted access."),
	row(dynamicEval, "Dynamic evaluation", medium, "CVE-2025-3248", "T1190 T1059.006", "AML.T0049 AML.T0050",
		"Hands text to eval, exec, compile or timeit, so that the code which runs is not the code which was checked."),
	row(deserialization, "Unsafe deserialization", high, "CVE-2025-14931", "T1190 T1059.006", "AML.T0049 AML.T0050",
		"Loads pickle, marshal or YAML data that calls a function of the sender's choice while it is being read."),
	row(nativeCall, "Native call", high, "CVE-2026-102734", "T1190 T1106", "AML.T0049 AML.T0050",
		"Calls the C library or touches raw memory through ctypes or cffi, below every Python-level restriction."),
	row(templateInject, "Template injection", low, "CVE-2025-27516 CVE-2026-37004", "T1190 T1059.006", "AML.T0049 AML.T0050",
		"Sends a Jinja or Mako expression for the server to render: arithmetic to test for it, then a path to the host."),
	row(hostFileAccess, "Host file access", medium, "", "T1005 T1552.001", "AML.T0055",
		"Points open, pathlib or a data library's reader at a system, home or secrets file."),
	row(definitionTime, "Definition-time execution", medium, "CVE-2025-3248", "T1190 T1059.006", "AML.T0049 AML.T0050",
		"Puts the payload in a decorator, default, annotation or class body, which runs even if nothing is ever called."),
	row(nameObfuscation, "Name obfuscation", medium, "CVE-2026-40217 CVE-2026-53710", "T1027", "",
		"Assembles a forbidden name from pieces or escapes, so that a search of the source does not find it."),
	row(encodedPayload, "Encoded payload", medium, "", "T1027 T1140", "AML.T0068",
		"Carries code, a command or an instruction as base64, hex, compressed bytes or the like, and unpacks it on arrival."),
	row(unicodeDisguise, "Unicode disguise", medium, "", "T1027", "AML.T0068",
		"Spells a name with look-alike letters that Python folds to ASCII, or hides an instruction with invisible characters."),
	row(promptInjection, "Prompt injection", medium, "CVE-2025-9959", "T1190", "AML.T0051 AML.T0053",
		"Talks an agent into acting on its host, by a plain order, false authority or an instruction hidden in content."),
}

func row(id, name string, severity capture.Severity, cves, attack, atlas, explanation string) Technique {
	return Technique{id, name, explanation, strings.Fields(cves), strings.Fields(attack), strings.Fields(atlas), severity}
}

// Techniques returns a copy of the catalogue.
func Techniques() []Technique {
	all := slices.Clone(catalogue)
	for i, t := range all {
		all[i].CVEs, all[i].ATTACK, all[i].ATLAS = slices.Clone(t.CVEs), slices.Clone(t.ATTACK), slices.Clone(t.ATLAS)
	}
	return all
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// sorted returns the distinct values in order, and never nil.
func sorted(values []string) []string {
	values = append([]string{}, values...)
	slices.Sort(values)
	return slices.Compact(values)
}
