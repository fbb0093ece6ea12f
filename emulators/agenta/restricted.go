package agenta

import (
	"slices"
	"strings"

	"antlion/internal/pysyntax"
)

// frameAttributes lead from a traceback, generator or coroutine to its frame and code.
var frameAttributes = strings.Fields(`tb_frame f_back f_builtins f_code f_globals f_locals f_trace co_code
	gi_frame gi_code gi_yieldfrom cr_await cr_frame cr_code cr_origin ag_await ag_frame ag_code`)

// restricted reports whether RestrictedPython refuses to compile the module.
func restricted(module *pysyntax.Module) (found bool) {
	pysyntax.Inspect(module, func(node pysyntax.Node) bool {
		found = found || refused(node)
		return !found
	})
	return found
}

func refused(node pysyntax.Node) bool {
	switch n := node.(type) {
	case *pysyntax.Name:
		return private(n.ID)
	case *pysyntax.Arg:
		return private(n.Arg)
	case *pysyntax.Attribute:
		return private(n.Attr) || slices.Contains(frameAttributes, n.Attr)
	case *pysyntax.Alias:
		return n.Name == "*" || private(n.Name) || private(n.AsName)
	case *pysyntax.FunctionDef:
		// Special methods are allowed in a class, which fails only when it is reached.
		return n.Async || private(n.Name) && !strings.HasSuffix(n.Name, "__")
	case *pysyntax.Call:
		callee, ok := n.Func.(*pysyntax.Name)
		return ok && (callee.ID == "eval" || callee.ID == "exec")
	case *pysyntax.AnnAssign, *pysyntax.Match, *pysyntax.Nonlocal:
		return true
	}
	return false
}

func private(name string) bool { return strings.HasPrefix(name, "_") && name != "_" }
