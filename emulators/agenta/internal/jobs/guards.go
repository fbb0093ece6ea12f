package jobs

import (
	_ "embed"
	"slices"
	"strings"

	"antlion/emulators/internal/pycode"
	py "antlion/internal/sim/pysyntax"
	"antlion/internal/sim/python"
)

var (
	safeBuiltins = strings.Fields(`__import__ abs bool bytes callable chr complex divmod float hash hex id int isinstance issubclass
		len oct ord pow range repr round slice sorted str tuple zip set frozenset
		ArithmeticError AssertionError AttributeError BaseException BufferError BytesWarning DeprecationWarning EOFError
		EnvironmentError Exception FloatingPointError FutureWarning GeneratorExit IOError ImportError ImportWarning
		IndentationError IndexError KeyError KeyboardInterrupt LookupError MemoryError NameError NotImplementedError OSError
		OverflowError PendingDeprecationWarning ReferenceError RuntimeError RuntimeWarning StopIteration SyntaxError
		SyntaxWarning SystemError SystemExit TabError TypeError UnboundLocalError UnicodeDecodeError UnicodeEncodeError
		UnicodeError UnicodeTranslateError UnicodeWarning UserWarning ValueError Warning ZeroDivisionError`)
	preloaded = strings.Fields("math random datetime json requests numpy typing string")
	utilities = strings.Fields("whrandom same_type test reorder setattr delattr")
)

//go:embed utilities.py
var utilitiesText string

var utilitiesSource = pycode.MustParse(utilitiesText, "/usr/local/lib/python3.11/site-packages/RestrictedPython/Utilities.py")

// guards are RestrictedPython's checks at run time, as Agenta sets them up.
type guards struct {
	in *python.Interp
	// written holds each x of x.name = ... and x[key] = ...
	written map[py.Expr]bool
	// misannotated says that a signature has named a type which the builtins lack.
	misannotated bool
}

func newGuards(in *python.Interp) *guards { return &guards{in: in, written: map[py.Expr]bool{}} }

func (g *guards) dialect() *python.Dialect {
	d := &python.Dialect{Builtins: &python.Dict{Missing: g.builtin}, Enter: g.enter, Attribute: g.attribute}
	if len(g.written) > 0 {
		d.Result = g.checkWrite
	}
	return d
}

func (g *guards) builtin(name string) python.Value {
	switch {
	case slices.Contains(safeBuiltins, name):
		return g.in.Builtins.Dict.Name(name)
	case (name == "dict" || name == "list" || name == "object") && g.in.Site().Defining:
		g.misannotated = true
		return g.in.Builtins.Dict.Name(name)
	case slices.Contains(preloaded, name):
		return g.in.ModuleOrGap(name)
	case slices.Contains(utilities, name):
		return utilitiesSource.Module(g.in, "RestrictedPython.Utilities", nil).Dict.Name(name)
	}
	return nil
}

// enter fails on the syntax that is compiled into a call of a guard which Agenta does not supply.
func (g *guards) enter(node py.Node) {
	var guard string
	switch n := node.(type) {
	case *py.AugAssign:
		guard = "_inplacevar_"
	case *py.Assign:
		if slices.ContainsFunc(n.Targets, is[*py.Tuple]) {
			guard = "_unpack_sequence_"
		}
	case *py.Call:
		if slices.ContainsFunc(n.Args, is[*py.Starred]) || slices.ContainsFunc(n.Keywords, func(k *py.Keyword) bool { return k.Arg == "" }) {
			guard = "_apply_"
		}
	}
	if guard != "" {
		g.in.Raise(python.NameError, "name '%s' is not defined", guard)
	}
}

func is[T py.Expr](expr py.Expr) bool {
	_, ok := expr.(T)
	return ok
}

func (g *guards) attribute(v python.Value, name *python.Str, _ bool) python.Value {
	if (name.Text == "format" || name.Text == "format_map") && (v == python.StrType || v.Type().Extends(python.StrType)) {
		g.in.Raise(g.in.Builtins.Dict.Name("NotImplementedError").(*python.Type), "Using the format*() methods of `str` is not safe")
	}
	return python.OrNone(g.in.FindAttr(v, name.Text))
}

func (g *guards) noteWrite(node py.Node) {
	switch n := node.(type) {
	case *py.Attribute:
		if n.Ctx != py.Load {
			g.written[n.Value] = true
		}
	case *py.Subscript:
		if n.Ctx != py.Load {
			g.written[n.Value] = true
		}
	}
}

func (g *guards) checkWrite(expr py.Expr, v python.Value) python.Value {
	if class := v.Type(); class != python.DictType && class != python.ListType && class != python.OpaqueType && g.written[expr] {
		g.in.Raise(python.TypeError, "object does not support item or slice assignment")
	}
	return v
}
