// Package classify says what a payload is: its verdict, techniques, intents and family.
//
// [Analyze] reads a text as Python source or as a message with code in it. The
// code is evaluated over made-up values, and its syntax tree is read. One set of
// rules judges both, and reports to one findings value, which becomes the analysis.
//
// [LooksLikeCode] picks the strings worth keeping as payloads. The names of
// techniques and intents are in package taxonomy. Nothing here runs what it reads.
package classify

import (
	"slices"
	"strings"

	"antlion/capture"
	"antlion/internal/classify/prose"
	py "antlion/internal/sim/pysyntax"
)

// Version rises whenever the same text could get a different analysis.
const Version = 7

// maxParsedBytes is the largest text that is parsed. Anything longer is squeezed or scanned.
const maxParsedBytes = 256 << 10

// Analyze classifies text. The result depends on nothing else.
func Analyze(text string) (a capture.Analysis) {
	defer func() {
		// A fault in a rule must cost one analysis its detail, not the worker its life.
		if recover() != nil {
			a = Scan(text)
		}
	}()
	return examine(text).analysis(text)
}

// Scan judges text by neighbouring words alone, in time linear in its length.
// It parses and evaluates nothing, and its analysis is always partial.
func Scan(text string) capture.Analysis {
	f := scanWords(text)
	f.scanShell(text)
	return f.analysis(text)
}

func examine(text string) *findings {
	if len(text) > maxParsedBytes {
		return examineLarge(text)
	}
	tree, faults := py.Parse(text)
	tooDeep := slices.ContainsFunc(faults, isTooDeep)
	e := newExamination(newFindings())
	defer e.close()
	e.payload = text
	if e.readInjection(text, len(faults) == 0) {
		e.finish()
		return e.findings
	}
	isPython := isSource(text, tree, faults)
	if isPython {
		e.evaluateAndRead(piece{source{text: text}, tree})
		e.shape = appendShape(nil, tree)
	}
	// A shebang is a comment to Python, so it does not make hostile Python a script.
	if e.alarms == 0 && !e.readShell(text) && !isPython {
		e.readMessage(text)
	}
	e.finish()
	if e.partial = e.partial || tooDeep; e.alarms == 0 && (tooDeep || e.skipped) {
		return scan(text)
	}
	return e.findings
}

// isTooDeep reports whether the parser gave up on code for its nesting.
func isTooDeep(fault *py.Error) bool {
	return fault.Kind == py.RecursionError || strings.HasPrefix(fault.Msg, "too many nested") || strings.HasPrefix(fault.Msg, "too many levels")
}

func isSource(text string, tree *py.Module, faults []*py.Error) bool {
	source := prose.IsSource(text, tree, faults) || slices.ContainsFunc(faults, isTooDeep) && prose.OpensWithCode(text)
	return source && (len(faults) == 0 || !isWholeScript(text))
}

// readShell reports whether text is a script or a hostile line of shell, which is not read as prose.
func (e *examination) readShell(text string) bool {
	if e.readScript(text) {
		return true
	}
	return e.raises(func() { e.readOneLiner(text) })
}
