package jobs

import (
	"slices"
	"strings"

	py "antlion/internal/sim/pysyntax"
	"antlion/internal/sim/python"
)

// frameAttributes lead from a traceback, generator or coroutine to its frame and code.
var frameAttributes = strings.Fields(`tb_frame f_back f_builtins f_code f_globals f_locals f_trace co_code
	gi_frame gi_code gi_yieldfrom cr_await cr_frame cr_code cr_origin ag_await ag_frame ag_code`)

// specialMethods may be defined in a class, which fails only when it is reached.
var specialMethods = strings.Fields("__init__ __contains__ __lt__ __le__ __eq__ __ne__ __gt__ __ge__")

// compile is RestrictedPython's compiler: it raises on what that
// refuses, and the code it returns runs under the guards.
func (g *guards) compile(source string) *python.Code {
	in := g.in
	code := in.Compile(source, "<inline>", false)
	py.Inspect(code.Node, func(node py.Node) bool {
		if refusedName(node) || refusedSyntax(node) {
			in.Raise(python.SyntaxError, "not allowed")
		}
		g.noteWrite(node)
		return true
	})
	code.Unit.Dialect = g.dialect()
	return code
}

func refusedName(node py.Node) bool {
	switch n := node.(type) {
	case *py.Name:
		return private(n.ID) || n.Ctx != py.Load && reserved(n.ID)
	case *py.Attribute:
		return private(n.Attr) || slices.Contains(frameAttributes, n.Attr)
	case *py.Arg:
		return reserved(n.Arg)
	case *py.Alias:
		return n.Name == "*" || reserved(n.Name) || reserved(n.AsName)
	case *py.FunctionDef:
		return reserved(n.Name) && !slices.Contains(specialMethods, n.Name)
	case *py.ClassDef:
		return reserved(n.Name)
	case *py.ExceptHandler:
		return reserved(n.Name)
	}
	return false
}

func refusedSyntax(node py.Node) bool {
	switch n := node.(type) {
	case *py.FunctionDef:
		return n.Async || len(n.TypeParams) > 0
	case *py.Call:
		callee, ok := n.Func.(*py.Name)
		return ok && (callee.ID == "eval" || callee.ID == "exec")
	case *py.AugAssign:
		_, plain := n.Target.(*py.Name)
		return !plain
	case *py.Try:
		return n.Star
	case *py.AnnAssign, *py.Match, *py.Nonlocal, *py.TypeAlias:
		return true
	}
	return false
}

func private(name string) bool {
	return strings.HasPrefix(name, "_") && name != "_" || strings.HasSuffix(name, "__roles__")
}

// reserved reports whether a name may not be bound.
func reserved(name string) bool { return private(name) || name == "print" || name == "printed" }
