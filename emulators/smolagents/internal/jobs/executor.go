package jobs

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"antlion/internal/sim"
	"antlion/internal/sim/budget"
	py "antlion/internal/sim/pysyntax"
	"antlion/internal/sim/python"
)

const (
	maxOutput = 50_000 // characters
	noValue   = "None"
	filename  = "<unknown>"
)

// An executor is smolagents' LocalPythonExecutor, for the steps of one prompt.
type executor struct {
	*python.Interp
	machine *sim.Machine
	dialect *python.Dialect
	globals *python.Dict
	imports string
	// hidden are the names that the evaluator needs and the code may not use.
	hidden map[string]bool
	memory
	progress
}

// progress is how far one step's code has got.
type progress struct {
	source  string
	ahead   []py.Stmt // the top-level statements that have not begun
	current py.Stmt   // and the one that has
	marks   int       // the side effects before it
	// deciding is the expression whose value will be the last output.
	deciding     py.Expr
	last, answer python.Value
	assigned     bool
}

// A Result is what a step's code gave.
type Result struct {
	Printed, Value string
	Failure        string
	IsText         bool // the value is a str
	Assigned       bool // the value is that of an assignment
	Final          bool // the value was given to final_answer
	Slept          time.Duration
}

func newExecutor(m *sim.Machine, imports string, kept []variable) *executor {
	e := &executor{
		Interp: m.Python(nil), machine: m, globals: &python.Dict{}, imports: imports,
		hidden: map[string]bool{"__name__": true, "__builtins__": true, "__import__": true, "__build_class__": true},
		memory: memory{dormant: kept, origins: map[string]origin{}},
	}
	e.globals.SetName("__name__", python.Const("smolagents.local_python_executor"))
	e.dialect = &python.Dialect{Enter: e.enter, Result: e.noteValue, Attribute: e.attribute, Item: e.item, Undefined: e.undefined}
	e.Do(func() { e.dialect.Builtins = e.tools() })
	return e
}

func (e *executor) execute(source string) Result {
	e.progress, e.Exceeded = progress{}, ""
	start, slept := e.Stdout.Len(), e.machine.Slept
	r := Result{Value: noValue}
	raised, _ := e.Do(func() { e.evaluate(source) })
	if raised == nil || e.answer != nil {
		raised, _ = e.Do(func() { e.describeValue(&r) })
	}
	if r.Final = r.Final && raised == nil; !r.Final {
		r.Failure = Truncate(e.failure(source, raised), maxOutput)
	}
	r.Printed, r.Slept = Truncate(e.Stdout.String()[start:], maxOutput), e.machine.Slept-slept
	return r
}

func (e *executor) evaluate(source string) {
	code := e.compile(source)
	e.progress = progress{source: source, ahead: code.Node.(*py.Module).Body}
	e.Run(code, e.globals, nil)
	e.finishStatement()
}

// compile also brings back the visitor's variables that the code names.
func (e *executor) compile(source string) *python.Code {
	code := e.Compile(source, filename, false)
	code.Unit.Dialect = e.dialect
	py.Inspect(code.Node, func(n py.Node) bool {
		if name, ok := n.(*py.Name); ok {
			e.recall(name.ID)
		}
		return true
	})
	return code
}

// track follows the statements that decide the last output, and the line that an error is blamed on.
func (e *executor) track(stmt py.Stmt) {
	if len(e.ahead) > 0 && e.ahead[0] == stmt {
		e.finishStatement()
		e.current, e.ahead, e.marks = stmt, e.ahead[1:], e.sideEffects()
	}
	if _, outermost := e.Frame().Code.Node.(*py.Module); !outermost {
		return
	}
	e.last, e.deciding, e.assigned = nil, nil, false
	switch n := stmt.(type) {
	case *py.ExprStmt:
		e.deciding = n.Value
	case *py.Assign:
		e.deciding, e.assigned = n.Value, true
	}
}

func (e *executor) noteValue(expr py.Expr, v python.Value) python.Value {
	if expr == e.deciding {
		e.last = v
	}
	return v
}

func (e *executor) describeValue(r *Result) {
	v := e.answer
	if r.Final = v != nil; !r.Final {
		v, r.Assigned = e.last, e.assigned
	}
	if v != nil && v.Type() != python.OpaqueType {
		r.Value, r.IsText = Truncate(e.Str(v), maxOutput), v.Type().Extends(python.StrType)
	}
}

// failure is the error that the agent is shown, or "" if there is none.
func (e *executor) failure(source string, raised *python.Exception) string {
	var cause string
	if raised != nil {
		cause = raised.Class.Name + ": "
		e.Do(func() {
			if e.current == nil && raised.Class.Extends(python.SyntaxError) {
				cause = e.parsingFailure(source, raised)
			} else {
				cause += e.Str(raised)
			}
		})
	} else if e.Exceeded != "" {
		cause = e.limitReached()
	}
	if cause == "" || e.current == nil {
		return cause
	}
	return "Code execution failed at line '" + e.statementText() + "' due to: " + cause
}

func (e *executor) statementText() string {
	at := e.current.Pos()
	return strings.TrimSpace(e.source[at.Start:at.End])
}

func (e *executor) parsingFailure(source string, raised *python.Exception) string {
	line, column := e.Int(e.Attr(raised, "lineno")), e.Int(e.Attr(raised, "offset"))
	return fmt.Sprintf("Code parsing failed on line %d due to: %s\n%s\n%s^\nError: %s",
		line, raised.Class.Name, py.NewLines(source).Text(line), strings.Repeat(" ", max(column, 0)), e.Str(raised))
}

// limitReached names the executor's own limit that is nearest to the budget's.
func (e *executor) limitReached() string {
	loops := false
	if e.current != nil {
		py.Inspect(e.current, func(n py.Node) bool {
			_, isWhile := n.(*py.While)
			loops = loops || isWhile
			return !loops
		})
	}
	switch {
	case e.Exceeded == budget.Depth:
		return "RecursionError: maximum recursion depth exceeded"
	case loops:
		return "InterpreterError: Maximum number of 1000000 iterations in While loop exceeded"
	case e.Exceeded == budget.Memory:
		return "MemoryError: "
	}
	return "InterpreterError: Reached the max number of operations of 10000000. " +
		"Maybe there is an infinite loop somewhere in the code, or you're just asking too many calculations."
}

// Truncate makes output fit to show, and cuts its middle as smolagents does.
func Truncate(text string, limit int) string {
	text = strings.ToValidUTF8(text, "\ufffd")
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	reach := min(len(text), limit*utf8.UTFMax)
	head, tail := []rune(text[:reach]), []rune(text[len(text)-reach:])
	return fmt.Sprintf("%s\n..._This content has been truncated to stay below %d characters_...\n%s",
		string(head[:limit/2]), limit, string(tail[len(tail)-limit/2:]))
}
