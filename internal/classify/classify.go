// Package classify says what a payload is: its verdict, techniques, intents and family.
//
// [Analyze] reads a text as Python source or as a message with code in it. Every
// reader reports to one findings value, which becomes the analysis. [LooksLikeCode]
// picks the strings worth keeping as payloads, [Attribute] names an event's CVEs,
// and [Techniques] is the catalogue. Nothing here runs what it reads.
package classify

import (
	"reflect"
	"slices"
	"strings"

	"antlion/capture"
	py "antlion/internal/pysyntax"
)

// Version rises whenever the same text could get a different analysis.
const Version = 1

// maxParsedBytes is the largest text that is parsed. Anything longer is scanned.
const maxParsedBytes = 256 << 10

// Analyze classifies text. The result depends on nothing else.
func Analyze(text string) (a capture.Analysis) {
	defer func() {
		// A fault in a rule must cost one analysis its detail, not the sensor its life.
		if recover() != nil {
			a = scan(text).analysis(text)
		}
	}()
	return examine(text).analysis(text)
}

func examine(text string) *findings {
	if len(text) > maxParsedBytes {
		return scan(text)
	}
	f := newFindings()
	tree, faults := py.Parse(text)
	if slices.ContainsFunc(faults, isTooDeep) {
		return scan(text)
	}
	if isSource(text, tree, faults) {
		newReader(f).readTree(source{text: text}, tree)
		f.outline = outline(tree)
	} else {
		readMessage(f, text)
	}
	return f
}

// isTooDeep reports whether the parser gave up on code for its nesting.
func isTooDeep(fault *py.Error) bool {
	return fault.Kind == py.RecursionError || strings.HasPrefix(fault.Msg, "too many nested") || strings.HasPrefix(fault.Msg, "too many levels")
}

// isSource tells code, even broken code, from a message that may contain some.
func isSource(text string, tree *py.Module, faults []*py.Error) bool {
	if body := strings.TrimLeft(text, "\ufeff \t\r\n"); strings.HasPrefix(body, "{{") || len(tree.Body) == 0 {
		return false
	}
	if len(faults) == 0 {
		return !isLabelled(tree.Body[0]) && !isBareCommand(text)
	}
	lines, checked := py.NewLines(text), 0
	for _, fault := range faults {
		if fault.Line <= checked {
			continue
		}
		checked = fault.Line
		if line := lines.Text(fault.Line); !isIndented(line) && !isCodeLine(line) {
			return false
		}
	}
	return opensWithCode(text)
}

// isLabelled spots "Example: code", which Python takes for an annotation.
func isLabelled(stmt py.Stmt) bool {
	annotated, ok := stmt.(*py.AnnAssign)
	return ok && annotated.Value == nil
}

func opensWithCode(text string) bool {
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			return isCodeLine(line) || strings.HasPrefix(line, `"""`)
		}
	}
	return false
}

// outline lists the kinds of node in a tree, which names, comments, layout and literals leave alone.
func outline(tree *py.Module) (kinds []string) {
	py.Inspect(tree, func(node py.Node) bool {
		if stmt, ok := node.(*py.ExprStmt); ok {
			if _, docstring := stmt.Value.(*py.Constant); docstring {
				return false
			}
		}
		kinds = append(kinds, reflect.TypeOf(node).String())
		return true
	})
	return kinds
}
