package shsyntax

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Lines splits a script into its command lines, without comments. A construct or a here-document
// that spans several lines is one. So is a script that does not parse.
func Lines(script string) (lines []string) {
	if !strings.Contains(script, "\n") {
		return []string{script}
	}
	file, err := Parse(script)
	if err != nil {
		return []string{script}
	}
	var start, end syntax.Pos
	for _, stmt := range file.Stmts {
		if !start.IsValid() || stmt.Pos().Line() > end.Line() {
			start, lines = stmt.Pos(), append(lines, "")
		}
		// A statement ends before the here-documents of its parts do.
		syntax.Walk(stmt, func(node syntax.Node) bool {
			if node != nil && node.End().After(end) {
				end = node.End()
			}
			return true
		})
		lines[len(lines)-1] = script[start.Offset():min(int(end.Offset()), len(script))]
	}
	return lines
}
