package python

import (
	"cmp"
	"strings"

	py "antlion/internal/sim/pysyntax"
)

const (
	// recursionLimit is CPython's.
	recursionLimit = 1000
	// frameSize is charged for whatever keeps a frame alive after its call.
	frameSize = 512
	// variableSize is charged with it for each variable.
	variableSize = 80
	// callSteps is the price of setting up a call.
	callSteps = 6
)

// FrameType is the type of a [Frame].
var FrameType = NewType("frame", ObjectType)

// A Frame is one run of a [Code].
type Frame struct {
	Code              *Code
	Globals, Builtins *Dict
	// Back is the caller, or nil.
	Back *Frame

	vars      map[string]Value // a function's variables
	namespace *Dict            // or else those of a module or class body
	outer     *Frame           // where the function was defined
	class     *Type            // what a class body became, for super()
	generator *Generator
	depth     int
	kept      bool // its memory is paid for
	at        py.Span
	result    Value
	// fallback is what an undecided branch would have returned.
	fallback Value
	// unfurnished is the module of an application's frame whose globals are not filled in yet.
	unfurnished *Module
}

func (*Frame) Type() *Type { return FrameType }

// Frame returns the frame that is running, or nil.
func (in *Interp) Frame() *Frame { return in.frame }

// keep pays for f and its callers, which something may now hold after they return.
func (in *Interp) keep(f *Frame) {
	for ; f != nil && !f.kept; f = f.Back {
		in.Budget.Alloc(frameSize + len(f.Code.locals)*variableSize)
		f.kept = true
	}
}

func (in *Interp) newFrame(code *Code, globals *Dict, outer *Frame) *Frame {
	in.Budget.Step(callSteps + len(code.locals))
	in.Budget.Scan(code.parameterSize)
	f := &Frame{Code: code, Globals: globals, outer: outer, at: code.Node.Pos()}
	switch table := globals.Name("__builtins__").(type) {
	case *Dict:
		f.Builtins = table
	case *Module:
		f.Builtins = table.Dict
	case nil:
		f.Builtins = in.Builtins.Dict
	default:
		f.Builtins = &Dict{}
	}
	if code.function {
		f.vars = make(map[string]Value, len(code.locals))
	}
	return f
}

// push makes f the running frame and returns the state to restore afterwards.
func (in *Interp) push(f *Frame) dynamic {
	caller := in.save()
	if f.Back, f.depth = in.frame, 1; f.Back != nil {
		f.depth += f.Back.depth
	}
	if f.depth > recursionLimit {
		in.Raise(RecursionError, "maximum recursion depth exceeded")
	}
	in.Budget.Enter()
	in.frame, in.taint = f, Origin{}
	return caller
}

func (in *Interp) runFrame(f *Frame) Value {
	caller := in.push(f)
	result := in.runBody(f)
	in.restore(caller)
	return result
}

func (in *Interp) runBody(f *Frame) Value {
	switch n := f.Code.Node.(type) {
	case *py.Lambda:
		return in.eval(f, n.Body)
	case py.Expr:
		return in.eval(f, n)
	}
	in.execBlock(f, bodyOf(f.Code.Node))
	if f.fallback != nil && (!Given(f.result) || f.result.Type() == OpaqueType) {
		return f.fallback
	}
	return OrNone(f.result)
}

// Locals returns locals(): the namespace itself, or a copy of a function's variables.
func (in *Interp) Locals(f *Frame) *Dict {
	if f.namespace != nil {
		return in.furnish(f).namespace
	}
	d := in.NewDict()
	if f.Code.comprehension && f.outer != nil {
		for key, v := range in.Locals(f.outer).All() {
			d.Set(in, key, v)
		}
	}
	for _, name := range f.Code.locals {
		if v := f.vars[name]; v != nil {
			d.Set(in, Const(name), v)
		}
	}
	return d
}

// home returns the frame of the function whose variable name is, or nil.
func (in *Interp) home(f *Frame, name string) *Frame {
	for ; f != nil; f = f.outer {
		switch f.Code.bindings[name] {
		case global:
			return nil
		case local:
			if f.Code.function {
				return f
			}
		}
		in.Budget.Step(1)
		in.Budget.Scan(len(name))
	}
	return nil
}

func (in *Interp) load(f *Frame, written string) Value {
	in.Budget.Scan(len(written))
	if v := f.vars[written]; v != nil {
		return v
	}
	name := f.Code.name(written)
	if f.namespace != nil && f.namespace != f.Globals {
		if v := f.namespace.Name(name.Text); v != nil {
			return v
		}
	}
	if home := in.home(f, written); home != nil {
		switch v := home.vars[written]; {
		case v != nil:
			return v
		case in.lenient():
			return in.undefinedName(written)
		case home != f:
			in.Raise(NameError, "cannot access free variable '%s' where it is not associated with a value in enclosing scope", written)
		case in.Minor < 11:
			in.Raise(UnboundLocalError, "local variable '%s' referenced before assignment", written)
		}
		in.Raise(UnboundLocalError, "cannot access local variable '%s' where it is not associated with a value", written)
	}
	return in.loadGlobal(f, name)
}

func (in *Interp) loadGlobal(f *Frame, name *Str) Value {
	var v Value
	// A comprehension is part of the module-level code around it, whose locals may not be its globals.
	for inner := f; inner.Code.comprehension && inner.outer != nil && v == nil; inner = inner.outer {
		if around := inner.outer.namespace; around != nil && inner.outer.Code.Qualname == "" {
			v = around.peek(name.Text)
		}
	}
	if v == nil {
		v = f.Globals.Name(name.Text)
	}
	if v == nil {
		v = builtinsSeen(f).Name(name.Text)
	}
	if v == nil && in.Explore {
		if v = in.Builtins.Dict.Name(name.Text); v == nil {
			v = in.undefinedName(name.Text)
		}
	}
	if v == nil {
		in.Raise(NameError, "name '%s' is not defined", name.Text)
	}
	in.Report(Observation{Action: ReadGlobal, Name: name.Text, Origin: name.Origin, Result: v})
	return v
}

// store binds a name, or unbinds it if v is nil. It reports whether it was bound before.
func (in *Interp) store(f *Frame, name string, v Value) (wasBound bool) {
	in.Budget.Scan(len(name))
	table, home := f.namespace, f
	switch f.Code.bindings[name] {
	case global:
		table = f.Globals
	case nonlocal:
		table, home = nil, cmp.Or(in.home(f.outer, name), f)
	}
	switch {
	case table == nil && home.vars == nil:
		return false
	case table == nil:
		wasBound, home.vars[name] = home.vars[name] != nil, v
		return wasBound
	case v == nil:
		return table.Delete(in, f.Code.name(name)) != nil
	}
	table.Set(in, f.Code.name(name), v)
	return true
}

func boundName(alias *py.Alias) string {
	top, _, _ := strings.Cut(alias.Name, ".")
	return cmp.Or(alias.AsName, top)
}
