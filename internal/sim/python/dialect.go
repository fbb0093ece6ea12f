package python

import py "antlion/internal/sim/pysyntax"

// A Dialect is a product's sandbox. It binds only the [Unit] that has it: code
// which escapes into exec, or is given the real builtins, is plain Python. Every
// field is optional, and each function may raise.
type Dialect struct {
	// Builtins are the names that the code sees. Its frames and functions still
	// lead to the real ones, so that an escape never fails by luck.
	Builtins *Dict
	// Enter is called before each statement and expression.
	Enter func(node py.Node)
	// Result is given the value of each expression, and returns the one to use.
	Result func(expr py.Expr, v Value) Value
	// Attribute replaces reading v.name. called says that the result is about to be called.
	Attribute func(v Value, name *Str, called bool) Value
	// Item replaces reading v[key].
	Item func(v, key Value) Value
	// Undefined gives the value of a name that is not defined, or nil for a NameError.
	Undefined func(name string, called bool) Value
}

// builtinsSeen returns the builtins that f's own code can name.
func builtinsSeen(f *Frame) *Dict {
	if d := f.Code.Unit.Dialect; d != nil && d.Builtins != nil {
		return d.Builtins
	}
	return f.Builtins
}

func (in *Interp) evalInDialect(f *Frame, d *Dialect, expr py.Expr, called bool) (v Value) {
	if d.Enter != nil {
		d.Enter(expr)
	}
	switch n := expr.(type) {
	case *py.Attribute:
		if d.Attribute != nil {
			level := in.Budget.Enter()
			v = d.Attribute(in.eval(f, n.Value), f.Code.name(n.Attr), called)
			in.Budget.Leave(level)
		}
	case *py.Name:
		if d.Undefined != nil && !in.isDefined(f, n.ID) {
			v = d.Undefined(n.ID, called)
		}
	}
	if v == nil {
		v = in.evalPlain(f, expr)
	}
	if d.Result != nil {
		return d.Result(expr, v)
	}
	return v
}

func (in *Interp) isDefined(f *Frame, name string) bool {
	return in.home(f, name) != nil || f.namespace != nil && f.namespace.Name(name) != nil ||
		f.Globals.Name(name) != nil || builtinsSeen(f).Name(name) != nil
}
