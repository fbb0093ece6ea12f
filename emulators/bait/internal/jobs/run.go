package jobs

import (
	"antlion/internal/sim"
	"antlion/internal/sim/pysyntax"
	"antlion/internal/sim/python"
	"antlion/internal/sim/python/stdlib"
	"antlion/internal/text/pyjson"
)

const (
	filename = "<string>"
	// timedOut is the error of code that a limit stopped, and timedOutStatus that of timeout(1).
	timedOut       = "Execution timed out"
	timedOutStatus = 124
)

// An Outcome is what code did on the make-believe machine.
type Outcome struct {
	Output, Result       string
	ResultJSON           pyjson.Raw // empty unless the result is a Python value that JSON can hold
	Errors, ImportErrors []string
	Status               int // zero for success
	// Touched says that the code had an effect on the machine.
	Touched bool
}

// TimedOut is the outcome of code that a limit stopped.
func TimedOut() Outcome { return Outcome{Errors: []string{timedOut}, Status: timedOutStatus} }

func runShell(m *sim.Machine, command string) Outcome {
	result, finished := m.Shell(command)
	if !finished {
		return TimedOut()
	}
	o := Outcome{Output: string(result.Stdout), Result: string(result.Stdout), Status: result.Status}
	if len(result.Stderr) > 0 {
		o.Errors = []string{string(result.Stderr)}
	}
	return o
}

// An evaluation is one run of Python. Its methods must be called within in.Do.
type evaluation struct {
	Outcome
	in *python.Interp
}

func inPython(run func(*evaluation, string)) func(*sim.Machine, string) Outcome {
	return func(m *sim.Machine, code string) Outcome {
		e := &evaluation{in: m.Python(nil)}
		_, finished := e.in.Do(func() { e.attempt(&e.Errors, func() { run(e, code) }) })
		if !finished && e.in.Exceeded != "" {
			e.Errors, e.Status = append(e.Errors, timedOut), timedOutStatus
		}
		e.Output = e.in.Stdout.String()
		return e.Outcome
	}
}

// attempt is "try: step() except BaseException as e: errors.append(str(e))".
func (e *evaluation) attempt(errors *[]string, step func()) {
	if raised := e.in.Try(step); raised != nil {
		e.Status = 1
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
	e.Result = e.in.Str(result)
	e.in.Try(func() {
		encoded, err := pyjson.Compact(stdlib.ToJSON(e.in, result))
		if err == nil && len(encoded) <= MaxValue {
			e.ResultJSON = pyjson.Raw(encoded)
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
				e.attempt(&e.ImportErrors, func() { e.in.Import(e.in.NewStr(module.Name), "importlib.import_module") })
			}
		case *pysyntax.FunctionDef:
			if !statement.Async {
				functions = append(functions, statement)
			}
		}
	}
	for _, function := range functions {
		e.attempt(&e.Errors, func() { e.run(&pysyntax.Module{Body: []pysyntax.Stmt{function}}, code) })
	}
}

func (e *evaluation) template(text string) {
	e.Result = e.in.Str(stdlib.RenderTemplate(e.in, text))
}
