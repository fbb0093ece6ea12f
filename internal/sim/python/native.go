package python

import (
	"slices"
	"strings"
)

// A Native is a function written in Go. Returning nil means None.
type Native func(in *Interp, c Call) Value

// A Call is what a [Native] is given. It must not change Args.
type Call struct {
	Name string
	// Self is a method's instance, unwrapped, and Receiver the same as it was given.
	Self, Receiver Value
	Args           []Value
	Kwargs         []Kwarg
}

// A Kwarg is a keyword argument.
type Kwarg struct {
	Name  string
	Value Value
}

// Arg returns a positional argument, or nil.
func (c Call) Arg(i int) Value {
	if i < len(c.Args) {
		return c.Args[i]
	}
	return nil
}

// Kwarg returns a keyword argument, or nil.
func (c Call) Kwarg(name string) Value {
	for _, k := range c.Kwargs {
		if k.Name == name {
			return k.Value
		}
	}
	return nil
}

// Given reports whether an optional argument is there and not None.
func Given(v Value) bool { return v != nil && v != None }

// Bind matches a call's arguments to parameters and returns one value for each.
// A name that ends in "?" is optional, and nil if absent. A last name of "..."
// lets any other arguments pass.
func (in *Interp) Bind(c Call, params ...string) []Value {
	open := len(params) > 0 && params[len(params)-1] == "..."
	if open {
		params = params[:len(params)-1]
	}
	if len(c.Args) > len(params) && !open {
		in.wrongCount(c, params)
	}
	if len(c.Args) == len(params) && len(c.Kwargs) == 0 {
		return c.Args
	}
	values := make([]Value, len(params))
	copy(values, c.Args)
	for _, k := range c.Kwargs {
		switch i := slices.IndexFunc(params, func(p string) bool { return strings.TrimSuffix(p, "?") == k.Name }); {
		case i < 0 && open:
		case i < 0:
			in.Raise(TypeError, "%s() got an unexpected keyword argument '%s'", c.Name, k.Name)
		case values[i] != nil:
			in.Raise(TypeError, "argument for %s() given by name ('%s') and position (%d)", c.Name, k.Name, i+1)
		default:
			values[i] = k.Value
		}
	}
	for i, p := range params {
		if values[i] == nil && !strings.HasSuffix(p, "?") {
			in.wrongCount(c, params)
		}
	}
	return values
}

func (in *Interp) wrongCount(c Call, params []string) {
	required := 0
	for _, p := range params {
		if !strings.HasSuffix(p, "?") {
			required++
		}
	}
	name, given := c.Name, len(c.Args)
	if c.Receiver != nil {
		name = c.Self.Type().Name + "." + name
	}
	switch {
	case len(params) == 0:
		in.Raise(TypeError, "%s() takes no arguments (%d given)", name, given)
	case len(params) == 1 && required == 1:
		in.Raise(TypeError, "%s() takes exactly one argument (%d given)", name, given)
	case len(params) == required:
		in.Raise(TypeError, "%s expected %s, got %d", c.Name, plural(required, "argument"), given)
	case given < required:
		in.Raise(TypeError, "%s expected at least %s, got %d", c.Name, plural(required, "argument"), given)
	}
	in.Raise(TypeError, "%s expected at most %s, got %d", c.Name, plural(len(params), "argument"), given)
}

type builtinKind uint8

const (
	plainFunction builtinKind = iota
	instanceMethod
	classMethod
)

// A Builtin is a [Native] as a Python value.
type Builtin struct {
	Name   string
	Module string // for a function
	Owner  *Type  // for a method
	Fn     Native
	// Python says that the real one is written in Python, so it has __globals__.
	Python bool
	kind   builtinKind
}

// The types of callables.
var (
	BuiltinType          = NewType("builtin_function_or_method", ObjectType)
	MethodDescriptorType = NewType("method_descriptor", ObjectType)
	FunctionType         = NewType("function", ObjectType)
	MethodType           = NewType("method", ObjectType)
)

func (b *Builtin) Type() *Type {
	switch {
	case b.Python:
		return FunctionType
	case b.kind == instanceMethod:
		return MethodDescriptorType
	}
	return BuiltinType
}

// Path returns the dotted name, such as "os.system", "builtins.eval" or "str.join".
func (b *Builtin) Path() string {
	if b.Owner != nil {
		return b.Owner.Path() + "." + b.Name
	}
	return b.Module + "." + b.Name
}

// A Method is a callable bound to its first argument.
type Method struct{ Func, Self Value }

func (m *Method) Type() *Type {
	if b, ok := m.Func.(*Builtin); ok && !b.Python {
		return BuiltinType
	}
	return MethodType
}

// nativeSteps is the price of calling a native function, before its own work.
const nativeSteps = 2

func (in *Interp) callBuiltin(b *Builtin, args []Value, kwargs []Kwarg) Value {
	if b.kind == plainFunction {
		return in.runNative(b, Call{Args: args, Kwargs: kwargs})
	}
	if len(args) == 0 {
		in.Raise(TypeError, "unbound method %s.%s() needs an argument", b.Owner.Name, b.Name)
	}
	return in.callBuiltinMethod(b, args[0], args[1:], kwargs)
}

func (in *Interp) callBuiltinMethod(b *Builtin, self Value, args []Value, kwargs []Kwarg) Value {
	c := Call{Self: self, Receiver: self, Args: args, Kwargs: kwargs}
	switch o, opaque := self.(*Opaque); {
	case b.Owner == ObjectType:
	case opaque:
		return in.derive(o, "."+b.Name+"()")
	case b.kind == instanceMethod && self.Type().Extends(b.Owner):
		c.Self = Unwrap(self)
	case b.kind == instanceMethod || !isSubclass(self, b.Owner):
		in.Raise(TypeError, "descriptor '%s' for '%s' objects doesn't apply to a '%s' object", b.Name, b.Owner.Name, self.Type().Name)
	}
	return in.runNative(b, c)
}

func isSubclass(v Value, base *Type) bool {
	class, ok := v.(*Type)
	return ok && class.Extends(base)
}

func (in *Interp) runNative(b *Builtin, c Call) (result Value) {
	in.Budget.Step(nativeSteps + len(c.Args) + len(c.Kwargs))
	outer := in.save()
	in.Budget.Enter()
	in.Budget.Enter() // the way here and back out takes twice the usual stack
	c.Name, in.taint = b.Name, OriginOf(c.Self)
	for _, arg := range c.Args {
		in.Taint(OriginOf(arg))
	}
	defer func() {
		// Recovering only our own panic lets an exception pass at no cost.
		if o := in.abandoned; o != nil {
			in.abandoned = nil
			_ = recover()
			in.restore(outer)
			result = in.derive(o, "")
		}
	}()
	if result = b.Fn(in, c); result == nil {
		result = None
	}
	in.restore(outer)
	return result
}

// NewMethod returns a function that binds as a method of any class it is put in.
func NewMethod(name string, fn Native) *Builtin {
	return &Builtin{Name: name, Owner: ObjectType, Fn: fn, kind: instanceMethod}
}
