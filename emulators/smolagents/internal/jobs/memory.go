package jobs

import (
	"cmp"
	"math"
	"slices"
	"strings"

	py "antlion/internal/sim/pysyntax"
	"antlion/internal/sim/python"
)

// Limits on the variables that a visitor keeps between prompts. The oldest go first.
const (
	maxVariables     = 64
	maxVariableBytes = 64 << 10
	maxLiteralItems  = 4096
	maxLiteralDepth  = 16
)

// A variable outlives its interpreter as text: a module's name, or else a statement that binds it again.
type variable struct{ Name, Module, Statement string }

func (v variable) size() int { return len(v.Name) + len(v.Module) + len(v.Statement) }

// memory carries variables from one prompt to the next.
type memory struct {
	// dormant are those from earlier prompts that no code has named yet.
	dormant []variable
	origins map[string]origin
}

// An origin is a statement that gave a variable its value and did nothing else, so it is safe to repeat.
type origin struct {
	statement string
	value     python.Value
}

func (e *executor) recall(name string) {
	i := slices.IndexFunc(e.dormant, func(v variable) bool { return v.Name == name })
	if i < 0 {
		return
	}
	v := e.dormant[i]
	if e.dormant = slices.Delete(e.dormant, i, i+1); e.globals.Name(name) != nil {
		return
	}
	if v.Module != "" {
		e.globals.SetName(name, e.ModuleOrGap(v.Module))
		return
	}
	bound := &python.Dict{}
	e.Try(func() { e.Run(e.compile(v.Statement), e.globals, bound) })
	if value := bound.Name(name); value != nil {
		e.globals.SetName(name, value)
		e.origins[name] = origin{v.Statement, value}
	}
}

func (e *executor) sideEffects() int { return len(e.machine.Effects) + e.Stdout.Len() }

// finishStatement notes what the top-level statement that has just ended was the origin of.
func (e *executor) finishStatement() {
	if e.current == nil || e.sideEffects() != e.marks {
		return
	}
	for _, name := range namesBound(e.current) {
		if value := e.globals.Name(name); value != nil {
			e.origins[name] = origin{e.statementText(), value}
		}
	}
}

func namesBound(stmt py.Stmt) (names []string) {
	switch n := stmt.(type) {
	case *py.FunctionDef:
		return []string{n.Name}
	case *py.ClassDef:
		return []string{n.Name}
	case *py.ImportFrom:
		for _, alias := range n.Names {
			names = append(names, cmp.Or(alias.AsName, alias.Name))
		}
	case *py.Assign:
		if name, ok := n.Targets[0].(*py.Name); ok && len(n.Targets) == 1 {
			return []string{name.ID}
		}
	}
	return names
}

// remember returns the variables to keep, newest first.
func (e *executor) remember() (kept []variable) {
	room := maxVariableBytes
	keep := func(v variable) {
		if len(kept) < maxVariables && v.size() <= room {
			room -= v.size()
			kept = append(kept, v)
		}
	}
	for _, name := range slices.Backward(e.globals.Names()) {
		if len(kept) < maxVariables && !strings.HasPrefix(name, "__") {
			if v := e.writeDown(name); v.Module != "" || v.Statement != "" {
				keep(v)
			}
		}
	}
	for _, v := range e.dormant {
		if e.globals.Name(v.Name) == nil {
			keep(v)
		}
	}
	return kept
}

func (e *executor) writeDown(name string) variable {
	v, value := variable{Name: name}, e.globals.Name(name)
	if m, ok := value.(*python.Module); ok {
		return variable{Name: name, Module: m.Name}
	}
	if o, ok := e.origins[name]; ok && python.Identical(o.value, value) {
		v.Statement = o.statement
	}
	e.Do(func() {
		if room := maxLiteralItems; e.isLiteral(value, maxLiteralDepth, &room) {
			v.Statement = name + " = " + e.Repr(value)
		}
	})
	return v
}

// isLiteral reports whether repr(v) is code that gives v back.
func (e *executor) isLiteral(v python.Value, depth int, room *int) bool {
	e.Budget.Step(1)
	if *room--; *room < 0 || depth == 0 {
		return false
	}
	switch class := v.Type(); class {
	case python.NoneType, python.BoolType, python.IntType, python.StrType, python.BytesType:
		return true
	case python.FloatType:
		return math.Abs(e.Float(v)) <= math.MaxFloat64
	case python.DictType, python.ListType, python.TupleType, e.Builtins.Dict.Name("set"):
		for item := range e.Each(v) {
			if !e.isLiteral(item, depth-1, room) || class == python.DictType && !e.isLiteral(e.Item(v, item), depth-1, room) {
				return false
			}
		}
		return true
	}
	return false
}
