package python

import (
	"fmt"
	"slices"
	"strings"

	py "antlion/internal/sim/pysyntax"
)

// CellType is the type of the items of __closure__.
var CellType = NewType("cell", ObjectType)

// A cell is a variable of an enclosing function.
type cell struct {
	home *Frame
	name string
	// outer is where the function that it was taken from was defined.
	outer *Frame
}

func (*cell) Type() *Type { return CellType }

func defineCallable(t *Type) {
	t.Fallback = callableAttr
	t.Methods(Natives{
		"__call__": func(in *Interp, c Call) Value { return in.CallKw(c.Self, c.Args, c.Kwargs) },
		"__repr__": func(in *Interp, c Call) Value { return in.NewStr(in.callableRepr(c.Self)) },
	})
}

func defineMethodEquality(t *Type) {
	t.Methods(Natives{"__eq__": func(in *Interp, c Call) Value {
		a, _ := c.Self.(*Method)
		if b, ok := in.Bind(c, "other")[0].(*Method); ok && a != nil {
			return Bool(*a == *b)
		}
		return NotImplemented
	}})
}

func defineMethod(t *Type) {
	t.Constructor(func(in *Interp, c Call) Value {
		args := in.Bind(c, "function", "instance")
		return in.newMethod(args[0], args[1])
	})
}

func defineFunction(t *Type) {
	t.Constructor(newFunctionFromCode)
	for _, name := range strings.Fields("__globals__ __builtins__ __code__ __closure__ __defaults__ __kwdefaults__ __name__") {
		t.Getters(Getters{name: func(in *Interp, self Value) Value { return callableAttr(in, self, name) }})
	}
	for name, set := range map[string]func(*Interp, *Function, Value){
		"__code__":     (*Interp).setFunctionCode,
		"__name__":     func(in *Interp, fn *Function, v Value) { fn.Name = in.Name(v).Text },
		"__defaults__": (*Interp).setFunctionDefaults,
	} {
		t.Setter(name, func(in *Interp, self, v Value) {
			if fn, ok := self.(*Function); ok {
				set(in, fn, v)
			}
		})
	}
}

func defineCell(t *Type) {
	t.Getters(Getters{"cell_contents": func(in *Interp, self Value) Value {
		c := self.(*cell)
		if c.home.vars[c.name] == nil {
			in.Raise(ValueError, "Cell is empty")
		}
		return c.home.vars[c.name]
	}}).Setter("cell_contents", func(_ *Interp, self, v Value) { self.(*cell).home.vars[self.(*cell).name] = v })
}

func callableAttr(in *Interp, self Value, name string) Value {
	switch fn := self.(type) {
	case *Function:
		return in.functionAttr(fn, name)
	case *Builtin:
		return in.nativeAttr(fn, name)
	case *Method:
		switch {
		case name == "__self__":
			return fn.Self
		case name == "__func__" && fn.Type() == MethodType:
			return fn.Func
		}
		defer in.Budget.Leave(in.Budget.Enter())
		return in.FindAttr(fn.Func, name)
	}
	return nil
}

func (in *Interp) functionAttr(fn *Function, name string) Value {
	switch name {
	case "__name__":
		return Const(fn.Name)
	case "__qualname__":
		return Const(fn.Code.Qualname)
	case "__module__":
		return OrNone(fn.Globals.peek("__name__"))
	case "__doc__":
		return in.docstring(fn.Code)
	case "__globals__":
		return fn.Globals
	case "__builtins__":
		return in.newFrame(fn.Code, fn.Globals, nil).Builtins
	case "__code__":
		return fn.Code
	case "__closure__":
		return in.closureOf(fn)
	case "__defaults__":
		return in.tupleOrNone(slices.Clone(fn.Defaults))
	case "__kwdefaults__":
		return in.keywordDefaults(fn)
	case "__annotations__":
		if fn.annotations == nil {
			fn.annotations = in.NewDict()
		}
		return fn.annotations
	}
	return nil
}

func (in *Interp) tupleOrNone(items []Value) Value {
	if len(items) == 0 {
		return None
	}
	return in.NewTuple(items...)
}

func (in *Interp) keywordDefaults(fn *Function) Value {
	if fn.kwDefaults == nil {
		return None
	}
	table := in.NewDict()
	for _, param := range argumentsOf(fn.Code.Node).KwOnlyArgs {
		if v := fn.kwDefaults[param.Arg]; v != nil {
			table.Set(in, Const(param.Arg), v)
		}
	}
	return table
}

func (in *Interp) docstring(code *Code) Value {
	if literal := py.Docstring(bodyOf(code.Node)); literal != nil {
		return in.constant(code, literal)
	}
	return None
}

func (in *Interp) closureOf(fn *Function) Value {
	var cells []Value
	for _, name := range in.freeNames(fn.Code) {
		if home := in.home(fn.outer, name); home != nil {
			in.Budget.Alloc(ObjectSize)
			cells = append(cells, &cell{home, name, fn.outer})
		}
	}
	return in.tupleOrNone(cells)
}

func (b *Builtin) module() string {
	if b.Owner != nil {
		return b.Owner.Module
	}
	return b.Module
}

func (b *Builtin) qualname() string {
	if b.Owner != nil {
		return b.Owner.Name + "." + b.Name
	}
	return b.Name
}

func (in *Interp) nativeAttr(b *Builtin, name string) Value {
	switch name {
	case "__name__":
		return Const(b.Name)
	case "__qualname__":
		return Const(b.qualname())
	case "__module__":
		return Const(b.module())
	case "__doc__":
		return in.Gap(b.Path() + "." + name)
	case "__self__", "__objclass__":
		if b.Owner != nil {
			return b.Owner
		}
		if !b.Python {
			return in.ModuleOrGap(b.Module)
		}
	}
	// A method counts as written in Python if its module is, since few are marked one by one.
	if !b.Python && (b.Owner == nil || slices.Contains(nativeModules, b.module())) {
		return nil
	}
	switch name {
	case "__globals__":
		if in.picked[b.Owner] {
			return in.globalsOfPicked(b.Owner)
		}
		return in.GlobalsOf(b.module())
	case "__builtins__":
		return in.Builtins.Dict
	case "__closure__", "__kwdefaults__":
		return None
	case "__code__", "__defaults__", "__annotations__":
		return in.Gap(b.Path() + "." + name)
	}
	return nil
}

func (in *Interp) callableRepr(v Value) string {
	switch fn := v.(type) {
	case *Function:
		return fmt.Sprintf("<function %s at %#x>", fn.Code.Qualname, in.ID(fn))
	case *Builtin:
		switch {
		case fn.Python:
			return fmt.Sprintf("<function %s at %#x>", fn.qualname(), in.ID(fn))
		case fn.kind != instanceMethod:
			return "<built-in function " + fn.Name + ">"
		case strings.HasPrefix(fn.Name, "__"):
			return "<slot wrapper '" + fn.Name + "' of '" + fn.Owner.Path() + "' objects>"
		}
		return "<method '" + fn.Name + "' of '" + fn.Owner.Path() + "' objects>"
	case *Method:
		if b, ok := fn.Func.(*Builtin); ok && !b.Python {
			return fmt.Sprintf("<built-in method %s of %s object at %#x>", b.Name, fn.Self.Type().Path(), in.ID(fn.Self))
		}
		return "<bound method " + in.Str(OrNone(in.FindAttr(fn.Func, "__qualname__"))) + " of " + in.Repr(fn.Self) + ">"
	}
	return "<function>"
}

func (in *Interp) setFunctionCode(fn *Function, v Value) {
	switch code := v.(type) {
	case *Code:
		fn.Code = code
	case *Opaque:
		fn.Code = in.opaqueCode(code)
	default:
		in.Raise(TypeError, "__code__ must be set to a code object")
	}
	in.noteFunction(fn)
}

func (in *Interp) setFunctionDefaults(fn *Function, v Value) {
	if fn.Defaults = nil; Given(v) {
		fn.Defaults = in.NewTuple(in.Collect(v)...).Items
	}
}

func newFunctionFromCode(in *Interp, c Call) Value {
	args := in.Bind(c, "code", "globals", "name?", "argdefs?", "closure?", "kwdefaults?")
	code, ok := in.Known(args[0]).(*Code)
	globals := in.namespaceArg("function", "globals", args[1])
	if !ok || globals == nil {
		in.Raise(TypeError, "function() argument 'code' must be code, not %s", args[0].Type().Name)
	}
	fn := in.NewFunction(code, globals)
	if Given(args[2]) {
		fn.Name = in.Name(args[2]).Text
	}
	in.setFunctionDefaults(fn, args[3])
	if cells, ok := args[4].(*Tuple); ok && len(cells.Items) > 0 {
		if first, ok := cells.Items[0].(*cell); ok {
			fn.outer = first.outer
		}
	}
	return fn
}
