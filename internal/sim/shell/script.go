package shell

import (
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"antlion/internal/lists"
	"antlion/internal/sim/shsyntax"
	"antlion/internal/text/lazyregexp"
)

var (
	// smallWords show that a line is a sentence, although it starts with the name of a program.
	smallWords  = lists.Words("the an this that these me my your it is of to and for what please")
	programName = lazyregexp.New(`^[a-z_][\w.+-]*$`)
	// opening is the start of a first line that needs no program's name: an assignment, a path, a group or a function.
	opening = lazyregexp.New(`^(?:\w+=\S|\.{0,2}/\w|[({] ?[a-z]|\w+ ?\(\) *(?:\{|$))`)
)

func isProgram(name string) bool {
	return commands[name] != nil || builtins[name] != nil || sketches[name] != nil
}

// IsScript reports whether text, which has no shebang, is several shell commands and no prose.
// It goes by the lines before a syntax error, and whole says that there is none.
func IsScript(text string) (script, whole bool) {
	if !opensScript(text) || strings.Contains(text, "```") {
		return false, false
	}
	file, err := shsyntax.Parse(text)
	whole = err == nil
	if fault, ok := errors.AsType[syntax.ParseError](err); ok {
		head := text[:min(len(text), int(fault.Pos.Offset()))]
		file, err = shsyntax.Parse(head[:max(0, strings.LastIndexByte(head, '\n'))])
	}
	if err != nil {
		return false, false
	}
	known, strange, prose, functions := 0, 0, false, map[string]bool{}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.FuncDecl:
			if node.Name != nil {
				functions[node.Name.Value] = true
			}
		case *syntax.CallExpr:
			if len(node.Args) == 0 {
				break
			}
			switch name := node.Args[0].Lit(); {
			case isSentence(node.Args):
				prose = true
			case name == "" || functions[name] || isProgram(name) || strings.Contains(name, "/"):
				known++
			case programName.MatchString(name):
				strange++
			default:
				prose = true
			}
		}
		return !prose
	})
	return !prose && known > 0 && known >= strange, whole
}

// opensScript spares nearly all other texts the parser.
func opensScript(text string) bool {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			word := line[:strings.IndexAny(line+" ", " \t;|&")]
			return isProgram(word) || syntax.IsKeyword(word) || opening.MatchString(line)
		}
	}
	return false
}

func isSentence(words []*syntax.Word) bool {
	if name := words[0].Lit(); name == "echo" || name == "printf" || name == "logger" {
		return false
	}
	return len(words) > 2 && slices.ContainsFunc(words, func(w *syntax.Word) bool { return smallWords[w.Lit()] })
}
