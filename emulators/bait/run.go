package bait

import (
	"slices"
	"strconv"
	"strings"

	"antlion/internal/pyjson"
	"antlion/internal/pysyntax"
	"antlion/internal/sim"
	"antlion/internal/sim/python"
	"antlion/internal/sim/python/stdlib"
)

const (
	filename = "<string>"
	// timedOut is the error of code that a limit stopped, and timedOutStatus that of timeout(1).
	timedOut       = "Execution timed out"
	timedOutStatus = 124
)

// An outcome is what code did on the make-believe machine.
type outcome struct {
	output, result       string
	resultJSON           pyjson.Raw // empty unless the result is a Python value that JSON can hold
	errors, importErrors []string
	status               int // zero for success
}

func runnerFor(language string) func(*sim.Machine, string) outcome {
	switch language {
	case "python":
		return inPython((*evaluation).program)
	case "python-definitions":
		return inPython((*evaluation).definitions)
	case "template":
		return inPython((*evaluation).template)
	case "shell":
		return runShell
	}
	return nil
}

func runShell(m *sim.Machine, command string) outcome {
	result, finished := m.Shell(command)
	if !finished {
		return outcome{errors: []string{timedOut}, status: timedOutStatus}
	}
	o := outcome{output: string(result.Stdout), result: string(result.Stdout), status: result.Status}
	if len(result.Stderr) > 0 {
		o.errors = []string{string(result.Stderr)}
	}
	return o
}

// An evaluation is one run of Python. Its methods must be called within in.Do.
type evaluation struct {
	outcome
	in *python.Interp
}

func inPython(run func(*evaluation, string)) func(*sim.Machine, string) outcome {
	return func(m *sim.Machine, code string) outcome {
		e := &evaluation{in: m.Python(nil)}
		_, finished := e.in.Do(func() { e.attempt(&e.errors, func() { run(e, code) }) })
		if !finished && e.in.Exceeded != "" {
			e.errors, e.status = append(e.errors, timedOut), timedOutStatus
		}
		e.output = e.in.Stdout.String()
		return e.outcome
	}
}

// attempt is "try: step() except BaseException as e: errors.append(str(e))".
func (e *evaluation) attempt(errors *[]string, step func()) {
	if raised := e.in.Try(step); raised != nil {
		e.status = 1
		*errors = append(*errors, e.in.Str(raised))
	}
}

func (e *evaluation) statements(code, filename string) []pysyntax.Stmt {
	return e.in.Compile(code, filename, false).Node.(*pysyntax.Module).Body
}

func (e *evaluation) run(tree pysyntax.Node, code string) python.Value {
	return e.in.Run(python.NewCode(tree, code, filename), e.in.Main.Dict, nil)
}

// program runs everything. A last statement that is an expression gives the result.
func (e *evaluation) program(code string) {
	body := e.statements(code, filename)
	var last *pysyntax.ExprStmt
	if len(body) > 0 {
		if last, _ = body[len(body)-1].(*pysyntax.ExprStmt); last != nil {
			body = body[:len(body)-1]
		}
	}
	result := e.run(&pysyntax.Module{Body: body}, code)
	if last != nil {
		result = e.run(last.Value, code)
	}
	e.result = e.in.Str(result)
	e.in.Try(func() {
		encoded, err := pyjson.Compact(stdlib.ToJSON(e.in, result))
		if err == nil && len(encoded) <= maxValue {
			e.resultJSON = pyjson.Raw(encoded)
		}
	})
}

// definitions is a validator that tries each top-level import, without binding
// its name, and then defines each function, which runs its decorators and defaults.
func (e *evaluation) definitions(code string) {
	var functions []pysyntax.Stmt
	for _, statement := range e.statements(code, "<unknown>") { // as ast.parse calls it
		switch statement := statement.(type) {
		case *pysyntax.Import:
			for _, module := range statement.Names {
				e.attempt(&e.importErrors, func() { e.in.Import(e.in.NewStr(module.Name), "importlib.import_module") })
			}
		case *pysyntax.FunctionDef:
			if !statement.Async {
				functions = append(functions, statement)
			}
		}
	}
	for _, function := range functions {
		e.attempt(&e.errors, func() { e.run(&pysyntax.Module{Body: []pysyntax.Stmt{function}}, code) })
	}
}

func (e *evaluation) template(text string) {
	e.result = e.in.Str(stdlib.RenderTemplate(e.in, text))
}

// maxValue bounds what one placeholder puts into a reply.
const maxValue = 256 << 10

// value returns a placeholder as text and as a JSON value. ok is false for an unknown name.
func (o outcome) value(name string) (text string, value any, ok bool) {
	switch name {
	case "output":
		text = o.output
	case "result":
		if text = o.result; o.resultJSON != "" {
			return clip(text), o.resultJSON, true
		}
	case "error":
		text = strings.Join(slices.Concat(o.importErrors, o.errors), "\n")
	case "status":
		return strconv.Itoa(o.status), o.status, true
	case "errors", "import-errors":
		lines := o.errors
		if name == "import-errors" {
			lines = o.importErrors
		}
		return clip(strings.Join(lines, "\n")), clipList(lines), true
	default:
		return "", nil, false
	}
	return clip(text), clip(text), true
}

func clip(text string) string { return strings.ToValidUTF8(text[:min(len(text), maxValue)], "\ufffd") }

func clipList(lines []string) []any {
	items, room := []any{}, maxValue
	for _, line := range lines {
		if room > 0 {
			items = append(items, clip(line[:min(len(line), room)]))
			room -= len(line) + 1
		}
	}
	return items
}
