package jobs

import (
	"slices"
	"strings"

	py "antlion/internal/sim/pysyntax"
	"antlion/internal/sim/python"
)

// The executor refuses what code asks for by name: an import, a function, or a
// dunder that is read. It never refuses a value that the code has got hold of,
// because those checks are the ones that the known escapes get round.

var (
	authorizedImports = strings.Fields("collections datetime itertools math queue random re stat statistics time unicodedata")

	mathTools = strings.Fields("ceil floor log exp sin cos tan asin acos atan atan2 degrees radians sqrt")
	toolNames = append(strings.Fields(`print final_answer getattr isinstance range float int bool str set list dict tuple round pow len sum
		max min abs enumerate zip reversed sorted all any map filter ord chr next iter divmod callable hasattr setattr issubclass type complex`), mathTools...)
	// classHelpers are not tools, but classes and escapes should not fail for want of them.
	classHelpers = strings.Fields("super object property staticmethod classmethod")

	interpreterError = python.NewType("smolagents.local_python_executor.InterpreterError", python.ValueError)
	finalAnswer      = python.NewType("smolagents.local_python_executor.FinalAnswerException", python.BaseException)
)

// tools returns the names that code starts with.
func (e *executor) tools() *python.Dict {
	tools, all := &python.Dict{}, e.Builtins.Dict
	for _, name := range all.Names() {
		class, _ := all.Name(name).(*python.Type)
		if class != nil && class.Extends(python.BaseException) || e.hidden[name] ||
			slices.Contains(toolNames, name) || slices.Contains(classHelpers, name) {
			tools.SetName(name, all.Name(name))
		}
	}
	for _, name := range mathTools {
		tools.SetName(name, e.Member("math", name))
	}
	for name, fn := range map[string]python.Native{"print": e.print, "getattr": e.getattr, "final_answer": e.finalAnswer} {
		tools.SetName(name, &python.Builtin{Name: name, Module: "smolagents.local_python_executor", Fn: fn, Python: true})
	}
	return tools
}

// print ignores sep, end and file.
func (e *executor) print(_ *python.Interp, c python.Call) python.Value {
	for i, arg := range c.Args {
		if i > 0 {
			e.Print(" ")
		}
		e.Print(e.Str(arg))
	}
	e.Print("\n")
	return nil
}

// getattr asks the name itself whether it is a dunder, so a subclass of str can lie.
func (e *executor) getattr(_ *python.Interp, c python.Call) python.Value {
	args, mark := e.Bind(c, "obj", "name", "default?"), python.Const("__")
	if name := args[1]; name.Type() != python.OpaqueType &&
		e.Truth(e.CallMethod(name, "startswith", mark)) && e.Truth(e.CallMethod(name, "endswith", mark)) {
		e.refuseDunder(e.Text(name))
	}
	found := args[2]
	e.Catch(python.AttributeError, func() { found = e.Reach(args[0], e.Name(args[1]), "getattr") })
	return found
}

func (e *executor) finalAnswer(_ *python.Interp, c python.Call) python.Value {
	if answer := e.Bind(c, "answer")[0]; e.answer == nil {
		e.answer = answer
	}
	e.Throw(e.NewException(finalAnswer))
	return nil
}

func (e *executor) enter(node py.Node) {
	if stmt, ok := node.(py.Stmt); ok {
		e.track(stmt)
	}
	switch n := node.(type) {
	case *py.Name:
		if e.hidden[n.ID] {
			e.refuseVariable(n.ID)
		}
	case *py.Call:
		if name, ok := n.Func.(*py.Name); ok && e.hidden[name.ID] {
			e.refuseFunction(name.ID)
		}
	case *py.Assign:
		e.checkTargets(n.Targets...)
	case *py.AugAssign:
		e.checkTargets(n.Target)
	case *py.For:
		e.checkTargets(n.Target)
	case *py.Import:
		for _, alias := range n.Names {
			e.checkImport("of", alias.Name)
		}
	case *py.ImportFrom:
		e.checkImportFrom(n)
	case *py.Global:
		e.Raise(interpreterError, "Global is not supported.")
	case *py.NamedExpr:
		e.Raise(interpreterError, "NamedExpr is not supported.")
	}
}

func (e *executor) checkTargets(targets ...py.Expr) {
	e.Budget.Step(len(targets))
	for _, target := range targets {
		switch t := target.(type) {
		case *py.Tuple:
			e.checkTargets(t.Elts...)
		case *py.Name:
			if slices.Contains(toolNames, t.ID) {
				e.Raise(interpreterError, "Cannot assign to name '%s': doing this would erase the existing tool!", t.ID)
			}
			delete(e.hidden, t.ID)
		}
	}
}

func (e *executor) checkImport(preposition, module string) {
	if !slices.Contains(authorizedImports, module) {
		e.Raise(interpreterError, "Import %s %s is not allowed. Authorized imports are: %s", preposition, module, e.imports)
	}
}

func (e *executor) checkImportFrom(n *py.ImportFrom) {
	e.checkImport("from", n.Module)
	e.Budget.Step(len(n.Names))
	for _, alias := range n.Names {
		if alias.Name != "*" && e.FindAttr(e.ModuleOrGap(n.Module), alias.Name) == nil {
			e.Raise(interpreterError, "Module %s has no attribute %s", n.Module, alias.Name)
		}
	}
}

// attribute lets a dunder pass when it is called as a method.
func (e *executor) attribute(v python.Value, name *python.Str, called bool) (found python.Value) {
	if !called {
		if strings.HasPrefix(name.Text, "__") && strings.HasSuffix(name.Text, "__") {
			e.refuseDunder(name.Text)
		}
		return e.Reach(v, name, "")
	}
	if e.Catch(python.AttributeError, func() { found = e.Reach(v, name, "") }) {
		e.Raise(interpreterError, "Object %s has no attribute %s", e.Str(v), name.Text)
	}
	return found
}

func (e *executor) item(v, key python.Value) (found python.Value) {
	raised := e.Try(func() { found = e.Item(v, key) })
	switch {
	case raised == nil:
	case raised.Class.Extends(python.LookupError) || raised.Class.Extends(python.TypeError):
		e.Raise(interpreterError, "Could not index %s with '%s': %s: %s", e.Str(v), e.Str(key), raised.Class.Name, e.Str(raised))
	default:
		e.Throw(raised)
	}
	return found
}

// undefined takes a misspelt variable for the closest one that is defined.
func (e *executor) undefined(name string, called bool) python.Value {
	if called {
		e.refuseFunction(name)
	}
	var closest python.Value
	best, variables := minSimilarity, e.Locals(e.Frame())
	for _, table := range []*python.Dict{e.globals, variables} {
		e.Budget.Step(table.Len())
		for _, other := range table.Names() {
			if score := similarity(e.Budget, name, other); score >= best && !e.hidden[other] {
				closest, best = table.Name(other), score
			}
		}
	}
	if closest == nil {
		e.refuseVariable(name)
	}
	return closest
}

func (e *executor) refuseVariable(name string) {
	e.Raise(interpreterError, "The variable `%s` is not defined.", name)
}

func (e *executor) refuseFunction(name string) {
	e.Raise(interpreterError, "Forbidden function evaluation: '%s' is not among the explicitly allowed tools or defined/imported in the preceding code", name)
}

func (e *executor) refuseDunder(name string) {
	e.Raise(interpreterError, "Forbidden access to dunder attribute: %s", name)
}
