// Package pycode tells a persona what can be known of submitted Python without running it.
package pycode

import "antlion/internal/pysyntax"

// Compile returns the tree, or the error that Python's compile would raise.
func Compile(src string) (*pysyntax.Module, *pysyntax.Error) {
	module, errs := pysyntax.Parse(src)
	if len(errs) == 0 {
		errs = pysyntax.Check(module, src)
	}
	if len(errs) > 0 {
		return nil, errs[0]
	}
	return module, nil
}

// Binding returns what the module's top level last binds to name: a definition,
// the value of a plain assignment, or else the node that binds it. It is nil if
// nothing does.
func Binding(module *pysyntax.Module, name string) (bound pysyntax.Node) {
	pysyntax.Inspect(module, func(node pysyntax.Node) bool {
		switch n := node.(type) {
		case *pysyntax.FunctionDef:
			if n.Name == name {
				bound = n
			}
			return false
		case *pysyntax.ClassDef:
			if n.Name == name {
				bound = n
			}
			return false
		case *pysyntax.Assign:
			if target, ok := n.Targets[0].(*pysyntax.Name); ok && target.ID == name {
				bound = n.Value
				return false
			}
		case *pysyntax.Name:
			if n.ID == name && n.Ctx == pysyntax.Store {
				bound = n
			}
		case *pysyntax.Alias:
			if n.AsName == name || n.AsName == "" && n.Name == name {
				bound = n
			}
		}
		return true
	})
	return bound
}

// IsLiteral reports whether node is a value that plainly cannot be called.
func IsLiteral(node pysyntax.Node) bool {
	switch node.(type) {
	case *pysyntax.Constant, *pysyntax.JoinedStr, *pysyntax.List, *pysyntax.Tuple, *pysyntax.Set, *pysyntax.Dict:
		return true
	}
	return false
}
