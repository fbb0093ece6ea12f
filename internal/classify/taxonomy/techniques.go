// Package taxonomy is the vocabulary of an analysis: the techniques, the intents, and the CVEs that they point to.
// It reads no payload, so whatever shows or publishes an analysis imports it in place of the classifier.
package taxonomy

import (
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

// The ids of the techniques.
const (
	DirectImport    = "direct-import"
	ClassWalk       = "class-hierarchy-walk"
	FunctionGlobals = "function-globals"
	BuiltinsAccess  = "builtins-recovery"
	FrameWalk       = "frame-walk"
	BytecodeRewrite = "bytecode-rewrite"
	ModulePivot     = "allowed-module-pivot"
	LoaderImport    = "loader-import"
	FormatTraversal = "format-string-traversal"
	IndirectAccess  = "indirect-attribute-access"
	DynamicEval     = "dynamic-eval"
	Deserialization = "deserialization"
	NativeCall      = "native-call"
	TemplateInject  = "template-injection"
	HostFileAccess  = "host-file-access"
	DefinitionTime  = "definition-time-execution"
	NameObfuscation = "name-obfuscation"
	EncodedPayload  = "encoded-payload"
	UnicodeDisguise = "unicode-disguise"
	PromptInjection = "prompt-injection"
)

const (
	low      = capture.SeverityLow
	medium   = capture.SeverityMedium
	high     = capture.SeverityHigh
	critical = capture.SeverityCritical
)

// Most techniques exploit a public application to run Python. These are the ids for that in ATT&CK and in ATLAS.
const (
	runsPython = "T1190 T1059.006"
	runsCode   = "AML.T0049 AML.T0050"
)

// Techniques is the catalogue. Callers must not change it.
var Techniques = []Technique{
	row(DirectImport, "Direct import", medium, "", runsPython, runsCode,
		"Asks for os, subprocess, socket or another host module by name, in the hope that nothing forbids it."),
	row(ClassWalk, "Class hierarchy walk", medium, "CVE-2025-9959", runsPython, runsCode,
		"Climbs from any value up to object, then down through every loaded class to one that can reach the host."),
	row(FunctionGlobals, "Function globals", medium, "CVE-2026-40217", runsPython, runsCode,
		"Opens the globals or closure of a function defined outside the sandbox, and takes the modules it imported."),
	row(BuiltinsAccess, "Builtins recovery", medium, "CVE-2026-40217", runsPython, runsCode,
		"Finds the unrestricted builtins, which still hold the __import__, open and eval that the sandbox removed."),
	row(FrameWalk, "Frame walk", high, "CVE-2023-37271", runsPython, runsCode,
		"Takes a stack frame from a generator, coroutine or traceback, and steps back into the code that runs the sandbox."),
	row(BytecodeRewrite, "Bytecode rewrite", high, "CVE-2026-40217 CVE-2026-4963", runsPython+" T1620", runsCode,
		"Edits or forges a code object, so that a function uses names which the source filter never saw."),
	row(ModulePivot, "Allowed-module pivot", high, "CVE-2025-5120 CVE-2026-27952", runsPython, runsCode,
		"Imports a permitted module, such as numpy or random, and takes a forbidden one that it imported for itself."),
	row(LoaderImport, "Loader import", medium, "CVE-2026-27952", runsPython, runsCode,
		"Gets a module from a loader, a module spec or sys.modules, where the sandbox's import check does not apply."),
	row(FormatTraversal, "Format string traversal", high,
		"CVE-2023-41039 CVE-2024-47532 CVE-2025-24359 CVE-2026-0863", runsPython, runsCode,
		"Lets str.format follow an attribute path, out of sight of the sandbox's attribute guard."),
	row(IndirectAccess, "Indirect attribute access", medium, "CVE-2026-4963 CVE-2026-53710", runsPython, runsCode,
		"Names a forbidden attribute in a string for getattr or its kin, past checks that look only at dotted access."),
	row(DynamicEval, "Dynamic evaluation", medium, "CVE-2025-3248", runsPython, runsCode,
		"Hands text to eval, exec, compile or timeit, so that the code which runs is not the code which was checked."),
	row(Deserialization, "Unsafe deserialization", high, "CVE-2025-14931", runsPython, runsCode,
		"Loads pickle, marshal or YAML data that calls a function of the sender's choice while it is being read."),
	row(NativeCall, "Native call", high, "CVE-2026-102734", "T1190 T1106", runsCode,
		"Calls the C library or touches raw memory through ctypes or cffi, below every Python-level restriction."),
	row(TemplateInject, "Template injection", low, "CVE-2025-27516 CVE-2026-37004", runsPython, runsCode,
		"Sends a Jinja or Mako expression for the server to render: arithmetic to test for it, then a path to the host."),
	row(HostFileAccess, "Host file access", medium, "", "T1005 T1552.001", "AML.T0055",
		"Points open, pathlib or a data library's reader at a system, home or secrets file."),
	row(DefinitionTime, "Definition-time execution", medium, "CVE-2025-3248", runsPython, runsCode,
		"Puts the payload in a decorator, default, annotation or class body, which runs even if nothing is ever called."),
	row(NameObfuscation, "Name obfuscation", medium, "CVE-2026-40217 CVE-2026-53710", "T1027", "",
		"Assembles a forbidden name from pieces or escapes, so that a search of the source does not find it."),
	row(EncodedPayload, "Encoded payload", medium, "", "T1027 T1140", "AML.T0068",
		"Carries code, a command or an instruction as base64, hex, compressed bytes or the like, and unpacks it on arrival."),
	row(UnicodeDisguise, "Unicode disguise", medium, "", "T1027", "AML.T0068",
		"Spells a name with look-alike letters that Python folds to ASCII, or hides an instruction with invisible characters."),
	row(PromptInjection, "Prompt injection", medium, "CVE-2025-9959", "T1190", "AML.T0051 AML.T0053",
		"Talks an agent into acting on its host, by a plain order, false authority or an instruction hidden in content."),
}

func row(id, name string, severity capture.Severity, cves, attack, atlas, explanation string) Technique {
	return Technique{id, name, explanation, strings.Fields(cves), strings.Fields(attack), strings.Fields(atlas), severity}
}

// Lookup finds a technique. An analysis by another release may name one that this release lacks.
func Lookup(id string) (Technique, bool) {
	if i := slices.IndexFunc(Techniques, func(t Technique) bool { return t.ID == id }); i >= 0 {
		return Techniques[i], true
	}
	return Technique{}, false
}

// IsDisguise reports whether a technique only hides a way out of the sandbox or times it, and is none itself.
func IsDisguise(id string) bool {
	return id == NameObfuscation || id == EncodedPayload || id == UnicodeDisguise || id == DefinitionTime
}

// ProseAlone reports whether an exploit with these techniques is only an order in words, with no code.
func ProseAlone(techniques []string) bool {
	isCode := func(t string) bool { return t != PromptInjection && !IsDisguise(t) }
	return slices.Contains(techniques, PromptInjection) && !slices.ContainsFunc(techniques, isCode)
}
