package python

import (
	"slices"
	"strconv"
	"strings"

	"antlion/internal/lists"
	py "antlion/internal/sim/pysyntax"
)

// A Function is one that the code defined.
type Function struct {
	Name     string
	Code     *Code
	Globals  *Dict
	Defaults []Value

	kwDefaults  map[string]Value
	annotations *Dict
	outer       *Frame
	attrs       Dict
}

func (*Function) Type() *Type { return FunctionType }

// NewFunction returns types.FunctionType(code, globals).
func (in *Interp) NewFunction(code *Code, globals *Dict) *Function {
	in.Budget.Alloc(frameSize)
	fn := &Function{Name: code.Name, Code: code, Globals: globals}
	in.noteFunction(fn)
	return fn
}

func (in *Interp) define(f *Frame, node py.Node, name string) *Function {
	in.keep(f)
	fn := in.NewFunction(in.inner(f, node, name), f.Globals)
	fn.outer = f
	in.Budget.Scan(fn.Code.parameterSize)
	args := argumentsOf(node)
	for _, expr := range args.Defaults {
		fn.Defaults = append(fn.Defaults, in.evalDefining(f, expr))
	}
	for i, expr := range args.KwDefaults {
		if expr != nil {
			if fn.kwDefaults == nil {
				fn.kwDefaults = map[string]Value{}
			}
			fn.kwDefaults[args.KwOnlyArgs[i].Arg] = in.evalDefining(f, expr)
		}
	}
	in.Budget.AllocEach(len(fn.Defaults)+len(fn.kwDefaults), SlotSize)
	return fn
}

func (in *Interp) execFunctionDef(f *Frame, n *py.FunctionDef) {
	in.decorated(f, n.Name, n.DecoratorList, func() Value {
		fn := in.define(f, n, n.Name)
		annotate := func(name string, annotation py.Expr) {
			if annotation == nil || len(n.TypeParams) > 0 {
				return
			}
			if fn.annotations == nil {
				fn.annotations = in.NewDict()
			}
			fn.annotations.Set(in, Const(name), in.evalDefining(f, annotation))
		}
		for _, arg := range parameters(n.Args) {
			annotate(arg.Arg, arg.Annotation)
		}
		annotate("return", n.Returns)
		return fn
	})
}

// decorated evaluates decorators, then the definition, and binds the result.
func (in *Interp) decorated(f *Frame, name string, decorators []py.Expr, definition func() Value) {
	wrappers := lists.Map(decorators, func(expr py.Expr) Value { return in.evalDefining(f, expr) })
	v := definition()
	for i, wrapper := range slices.Backward(wrappers) {
		f.at = decorators[i].Pos()
		outer := in.defining
		in.defining = true
		// A decorator that is not modelled most likely leaves the function usable.
		wrapped := in.tolerate(func() Value { return in.CallReported(wrapper, Call{Args: []Value{v}}) })
		if wrapped.Type() != OpaqueType {
			v = wrapped
		}
		in.defining = outer
	}
	in.store(f, name, v)
}

func (in *Interp) evalDefining(f *Frame, expr py.Expr) Value {
	outer := in.defining
	in.defining = true
	v := in.eval(f, expr)
	in.defining = outer
	return v
}

// Call returns fn(args).
func (in *Interp) Call(fn Value, args ...Value) Value { return in.CallKw(fn, args, nil) }

// CallKw is Call with keyword arguments.
func (in *Interp) CallKw(fn Value, args []Value, kwargs []Kwarg) Value {
	switch fn := fn.(type) {
	case *Builtin:
		return in.callBuiltin(fn, args, kwargs)
	case *Function:
		f := in.newFrame(fn.Code, fn.Globals, fn.outer)
		in.bindArguments(f, fn, args, kwargs)
		return in.enter(f)
	case *Opaque:
		return in.opaqueCall(fn, args, kwargs)
	case *Method:
		if b, ok := fn.Func.(*Builtin); ok && b.kind != plainFunction {
			return in.callBuiltinMethod(b, fn.Self, args, kwargs)
		}
		defer in.Budget.Leave(in.Budget.Enter())
		return in.CallKw(fn.Func, in.prepend(fn.Self, args), kwargs)
	}
	method := fn.Type().Lookup("__call__")
	if method == nil {
		in.Raise(TypeError, "'%s' object is not callable", fn.Type().Name)
	}
	defer in.Budget.Leave(in.Budget.Enter())
	return in.CallKw(OrNone(in.bind(method, fn, fn.Type())), args, kwargs)
}

// CallReported makes a call that the code chose, so an observer is told of it. It uses only c's arguments.
func (in *Interp) CallReported(fn Value, c Call) Value {
	in.Report(Observation{Action: CallFunction, Object: fn, Args: c.Args, Kwargs: c.Kwargs})
	return in.CallKw(fn, c.Args, c.Kwargs)
}

// Callable returns callable(v).
func Callable(v Value) bool {
	switch v.(type) {
	case *Builtin, *Function, *Method, *Opaque:
		return true
	}
	return v.Type().Lookup("__call__") != nil
}

// prepend pays for a long copy, since a method bound again and again holds one at each level.
func (in *Interp) prepend(first Value, rest []Value) []Value {
	const freeArguments = 8
	in.Budget.Step(1)
	in.Budget.AllocEach(max(len(rest)-freeArguments, 0), SlotSize)
	return append(append(make([]Value, 0, len(rest)+1), first), rest...)
}

// enter runs a function's frame, or returns the generator that will.
func (in *Interp) enter(f *Frame) Value {
	in.noteEntered(f)
	if f.Code.yields || f.Code.async {
		return in.newGenerator(f, func() Value { return in.runBody(f) })
	}
	if !f.Code.function {
		f.namespace = f.Globals
	}
	return in.runFrame(f)
}

func (in *Interp) bindArguments(f *Frame, fn *Function, args []Value, kwargs []Kwarg) {
	spec, name := argumentsOf(fn.Code.Node), fn.Code.Qualname
	positional := spec.Args
	if len(spec.PosOnlyArgs) > 0 {
		positional = slices.Concat(spec.PosOnlyArgs, spec.Args)
	}
	given := min(len(args), len(positional))
	for i, arg := range args[:given] {
		f.vars[positional[i].Arg] = arg
	}
	if spec.VarArg != nil {
		f.vars[spec.VarArg.Arg] = in.NewTuple(slices.Clone(args[given:])...)
	} else if len(args) > given {
		in.tooManyArguments(name, len(positional), min(len(fn.Defaults), len(positional)), len(args))
	}
	in.bindKeywords(f, spec, name, kwargs)

	var missing []string
	need := func(param string, otherwise Value) {
		if f.vars[param] == nil {
			if f.vars[param] = otherwise; otherwise == nil {
				missing = append(missing, "'"+param+"'")
			}
		}
	}
	for i := given; i < len(positional); i++ {
		var otherwise Value
		if at := i - len(positional) + len(fn.Defaults); at >= 0 {
			otherwise = fn.Defaults[at]
		}
		need(positional[i].Arg, otherwise)
	}
	in.requireArguments(name, "positional", missing)
	for _, param := range spec.KwOnlyArgs {
		need(param.Arg, fn.kwDefaults[param.Arg])
	}
	in.requireArguments(name, "keyword-only", missing)
}

func (in *Interp) bindKeywords(f *Frame, spec *py.Arguments, name string, kwargs []Kwarg) {
	var rest *Dict
	if spec.KwArg != nil {
		rest = in.NewDict()
		f.vars[spec.KwArg.Arg] = rest
	}
	for _, k := range kwargs {
		in.Budget.Step(1 + len(f.Code.locals))
		named := func(arg *py.Arg) bool { return arg.Arg == k.Name }
		switch {
		case slices.ContainsFunc(spec.Args, named) || slices.ContainsFunc(spec.KwOnlyArgs, named):
			if f.vars[k.Name] != nil {
				in.Raise(TypeError, "%s() got multiple values for argument '%s'", name, k.Name)
			}
			f.vars[k.Name] = k.Value
		case rest != nil:
			rest.Set(in, Const(k.Name), k.Value)
		case slices.ContainsFunc(spec.PosOnlyArgs, named):
			in.Raise(TypeError, "%s() got some positional-only arguments passed as keyword arguments: '%s'", name, k.Name)
		default:
			in.Raise(TypeError, "%s() got an unexpected keyword argument '%s'", name, k.Name)
		}
	}
}

func (in *Interp) tooManyArguments(name string, params, defaults, given int) {
	takes, were := plural(params, "positional argument"), "were"
	if defaults > 0 {
		takes = "from " + strconv.Itoa(params-defaults) + " to " + strconv.Itoa(params) + " positional arguments"
	}
	if given == 1 {
		were = "was"
	}
	in.Raise(TypeError, "%s() takes %s but %d %s given", name, takes, given, were)
}

func (in *Interp) requireArguments(name, kind string, missing []string) {
	if len(missing) == 0 {
		return
	}
	in.Budget.AllocEach(len(missing), 2*SlotSize)
	list := strings.Join(missing, " and ")
	if last := len(missing) - 1; last > 1 {
		list = strings.Join(missing[:last], ", ") + ", and " + missing[last]
	}
	in.Raise(TypeError, "%s() missing %s: %s", name, plural(len(missing), "required "+kind+" argument"), list)
}
