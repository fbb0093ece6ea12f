package python

import (
	"bytes"
	"slices"

	"antlion/internal/lists"
	"antlion/internal/sim/effect"
)

func gapNative(path string) Native {
	return func(in *Interp, _ Call) Value { return in.Gap(path + "()") }
}

func builtinGetattr(in *Interp, c Call) Value {
	args := in.Bind(c, "object", "name", "default?")
	name, result := in.Name(args[1]), args[2]
	if result == nil {
		return in.Reach(args[0], name, "getattr")
	}
	in.Catch(AttributeError, func() { result = in.Reach(args[0], name, "getattr") })
	return result
}

func builtinHasattr(in *Interp, c Call) Value {
	args := in.Bind(c, "object", "name")
	var found Value
	in.Catch(AttributeError, func() { found = in.Reach(args[0], in.Name(args[1]), "hasattr") })
	if o, ok := found.(*Opaque); ok {
		return in.derive(o, "")
	}
	return Bool(found != nil)
}

func builtinVars(in *Interp, c Call) Value {
	v := in.Bind(c, "object?")[0]
	if v == nil {
		return in.Locals(in.Caller())
	}
	var table Value
	if in.Catch(AttributeError, func() { table = in.Reach(v, Const("__dict__"), "vars") }) {
		in.Raise(TypeError, "vars() argument must have __dict__ attribute")
	}
	return table
}

func builtinDir(in *Interp, c Call) Value {
	v := in.Bind(c, "object?")[0]
	if v == nil {
		return in.sortedNames(in.Locals(in.Caller()).Names())
	}
	return in.sortedNames(lists.MapSeq(in.Each(in.Known(OrNone(in.Special(v, "__dir__")))), in.Text))
}

// sortedNames returns the names as a sorted list without repeats.
func (in *Interp) sortedNames(names []string) *List {
	const comparisonsEach = 16
	for _, name := range names {
		in.Budget.Step(comparisonsEach / 4)
		in.Budget.Scan(comparisonsEach * len(name))
	}
	slices.Sort(names)
	return in.NewList(in.nameValues(slices.Compact(names))...)
}

func (in *Interp) nameValues(names []string) []Value {
	in.Budget.AllocEach(len(names), ObjectSize)
	return lists.Map(names, func(name string) Value { return Const(name) })
}

// CodeOf returns source, which is a str, bytes or code object, as code for via
// to run. It abandons the running native function if the source is not known.
func (in *Interp) CodeOf(source Value, filename, via string, expression bool) *Code {
	origin := OriginOf(source)
	in.Taint(origin)
	if origin.Remote != "" {
		in.Cause(effect.Download, origin.Remote, "")
	}
	var text string
	switch v := in.Known(source).(type) {
	case *Code:
		return v
	case *Str:
		text = v.Text
	case *Bytes:
		in.Budget.Alloc(len(v.Data))
		text = string(bytes.TrimPrefix(v.Data, []byte("\xef\xbb\xbf")))
	default:
		in.Raise(TypeError, "%s() arg 1 must be a string, bytes or code object", via)
	}
	// The marks within a partly known text are syntax errors, which only exploring passes over.
	if origin.Unknown && !in.Explore {
		in.Known(in.NewOpaque(via + "()"))
	}
	return in.CompileLayer(text, filename, via, expression)
}

func builtinEval(in *Interp, c Call) Value {
	args := in.Bind(c, "source", "globals?", "locals?", "closure?")
	globals, locals := in.namespaceArg(c.Name, "globals", args[1]), in.namespaceArg(c.Name, "locals", args[2])
	if globals == nil {
		if globals = in.Caller().Globals; locals == nil {
			locals = in.Locals(in.Caller())
		}
	}
	result := in.Run(in.CodeOf(args[0], "<string>", c.Name, c.Name == "eval"), globals, locals)
	if c.Name == "exec" {
		return nil
	}
	return result
}

// namespaceArg returns nil for an argument that was left out.
func (in *Interp) namespaceArg(function, param string, v Value) *Dict {
	if !Given(v) {
		return nil
	}
	switch table := Unwrap(v).(type) {
	case *Dict:
		return table
	case *Opaque:
		in.Guessed = true
		return in.NewDict()
	}
	in.Raise(TypeError, "%s() %s must be a dict, not %s", function, param, v.Type().Name)
	return nil
}

func builtinCompile(in *Interp, c Call) Value {
	const onlyAST = 0x400
	args := in.Bind(c, "source", "filename", "mode", "flags?", "...")
	mode := in.TextOrMark(args[2])
	if mode != "exec" && mode != "eval" && mode != "single" && !in.Explore {
		in.Raise(ValueError, "compile() mode must be 'exec', 'eval' or 'single'")
	}
	code := in.CodeOf(args[0], in.Str(args[1]), "compile", mode == "eval")
	if flags, _ := args[3].(Int); flags&onlyAST != 0 {
		return in.Gap("ast.Module")
	}
	return code
}

func builtinImport(in *Interp, c Call) Value {
	args := in.Bind(c, "name", "globals?", "locals?", "fromlist?", "level?")
	if in.Flag(args[3]) {
		return in.Import(in.Name(args[0]), "__import__")
	}
	return in.ImportTop(in.Name(args[0]), "__import__")
}
