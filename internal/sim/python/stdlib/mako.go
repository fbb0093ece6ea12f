package stdlib

import (
	"regexp"
	"strconv"
	"strings"

	"antlion/internal/sim/python"
)

var (
	makoTemplateType = python.NewType("mako.template.Template", python.ObjectType)
	// makoTag matches an expression, a block of code or a control line.
	makoTag = regexp.MustCompile(`(?s)\$\{((?:[^{}]|\{[^{}]*\})*)\}|<%!?(\s.*?|import.*?)%>|(?m:^)[ \t]*%[ \t]*(\w[^\n]*)\n?`)
)

func fillMako(in *python.Interp, m *python.Module) {
	m.Set("template", in.FindModule("mako.template"))
}

func fillMakoTemplate(_ *python.Interp, m *python.Module) { m.Set("Template", makoTemplateType) }

// renderMako translates the template to Python, as Mako does, and runs that.
func renderMako(in *python.Interp, text string, variables *python.Dict) python.Value {
	const via = "mako.Template.render"
	in.AddLayer("template", via, text)
	output := in.NewList()
	variables.SetName("__M_writer", in.Attr(output, "append"))
	variables.Missing = func(name string) python.Value {
		if name == "self" || name == "context" || name == "local" {
			return in.NewOpaque(name)
		}
		return nil
	}
	in.Run(in.CompileLayer(makoToPython(in, text), "<template>", via, false), variables, nil)
	return in.CallMethod(python.Const(""), "join", output)
}

func makoToPython(in *python.Interp, text string) string {
	var source strings.Builder
	depth := 0
	emit := func(line string) {
		in.Budget.Alloc(2 * (depth + len(line) + 1))
		source.WriteString(strings.Repeat(" ", depth) + line + "\n")
	}
	for text != "" {
		in.Budget.Step(2 * len(text))
		found := makoTag.FindStringSubmatchIndex(text)
		if found == nil {
			emit("__M_writer(" + strconv.Quote(text) + ")")
			break
		}
		emit("__M_writer(" + strconv.Quote(text[:found[0]]) + ")")
		switch {
		case found[2] >= 0:
			emit("__M_writer(str(" + text[found[2]:found[3]] + "))")
		case found[4] >= 0:
			for _, line := range dedentedLines(text[found[4]:found[5]]) {
				emit(line)
			}
		case strings.HasPrefix(text[found[6]:], "end"):
			depth = max(0, depth-1)
		default:
			line := text[found[6]:found[7]]
			if strings.HasPrefix(line, "el") || strings.HasPrefix(line, "except") {
				depth = max(0, depth-1)
			}
			emit(line)
			depth++
		}
		text = text[found[1]:]
	}
	return source.String()
}

// dedentedLines takes the first line's indentation off each line.
func dedentedLines(code string) (lines []string) {
	indent := ""
	for line := range strings.SplitSeq(code, "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		if lines == nil {
			indent = line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		}
		lines = append(lines, strings.TrimPrefix(line, indent))
	}
	return lines
}
