package python

import (
	"strings"

	"antlion/internal/lists"
	py "antlion/internal/sim/pysyntax"
)

// knownAsGiven is Known without the unwrapping.
func (in *Interp) knownAsGiven(v Value) Value {
	in.Known(v)
	return v
}

// specialOr calls a special method, or raises a TypeError that names v's type.
func (in *Interp) specialOr(v Value, method, complaint string, args ...Value) Value {
	result := in.Special(v, method, args...)
	if result == nil {
		in.Raise(TypeError, complaint, v.Type().Name)
	}
	return result
}

func builtinPrint(in *Interp, c Call) Value {
	options := in.Bind(Call{Name: c.Name, Kwargs: c.Kwargs}, "sep?", "end?", "file?", "flush?")
	separator, end := in.printOption(options[0], "sep", " "), in.printOption(options[1], "end", "\n")
	write := in.printWriter(options[2])
	for i, arg := range c.Args {
		if i > 0 {
			write(separator)
		}
		write(in.Str(arg))
	}
	write(end)
	return nil
}

func (in *Interp) printOption(v Value, name, otherwise string) string {
	if !Given(v) {
		return otherwise
	}
	if class := Unwrap(v).Type(); class != StrType && class != OpaqueType {
		in.Raise(TypeError, "%s must be None or a string, not %s", name, v.Type().Name)
	}
	return in.TextOrMark(v)
}

// printWriter returns what writes to file, or else to the present sys.stdout.
func (in *Interp) printWriter(file Value) func(text string) {
	if sys, ok := in.Modules.peek("sys").(*Module); ok && !Given(file) {
		file = sys.Dict.peek("stdout")
		if file == None {
			return func(string) {}
		}
		if file == sys.Dict.peek("__stdout__") || file != nil && file.Type() == OpaqueType {
			file = nil
		}
	}
	if !Given(file) {
		return in.Print
	}
	return func(text string) { in.CallMethod(file, "write", in.NewStr(text)) }
}

func builtinInput(in *Interp, c Call) Value {
	if prompt := in.bindPositional(c, "prompt?")[0]; prompt != nil {
		in.printWriter(nil)(in.Str(prompt))
	}
	// What is typed is unknown, and the code after the prompt is worth exploring.
	if in.Explore {
		return in.NewOpaque("input()")
	}
	in.Raise(EOFError, "EOF when reading a line")
	return nil
}

func builtinExit(in *Interp, c Call) Value {
	in.Throw(in.NewException(SystemExit, OrNone(in.Bind(c, "code?")[0])))
	return nil
}

func builtinLen(in *Interp, c Call) Value {
	n := in.Len(in.bindPositional(c, "obj")[0])
	if n < 0 {
		in.Raise(ValueError, "__len__() should return >= 0")
	}
	return Int(n)
}

func builtinIsInstance(in *Interp, c Call) Value {
	args := in.bindPositional(c, "obj", "classes")
	v, classes := in.knownAsGiven(args[0]), in.Known(args[1])
	if v.Type() != classes && classes.Type().Own() {
		if answer := in.Special(classes, "__instancecheck__", v); answer != nil {
			return Bool(in.Truth(answer))
		}
	}
	return Bool(in.IsInstance(v, classes))
}

func builtinIsSubclass(in *Interp, c Call) Value {
	args := in.bindPositional(c, "cls", "classes")
	class, ok := in.Known(args[0]).(*Type)
	if !ok {
		in.Raise(TypeError, "issubclass() arg 1 must be a class")
	}
	return Bool(in.IsSubclass(class, in.Known(args[1])))
}

func builtinDivmod(in *Interp, c Call) Value {
	args := in.bindPositional(c, "x", "y")
	result := in.Special(args[0], "__divmod__", args[1])
	if !implemented(result) {
		result = in.Special(args[1], "__rdivmod__", args[0])
	}
	if !implemented(result) {
		in.noOperands("divmod()", args)
	}
	return result
}

func builtinPow(in *Interp, c Call) Value {
	args := in.Bind(c, "base", "exp", "mod?")
	if !Given(args[2]) {
		return in.Binary(py.Pow, args[0], args[1])
	}
	result := in.Special(args[0], "__pow__", args[1], args[2])
	if !implemented(result) {
		in.noOperands("** or pow()", args)
	}
	return result
}

func (in *Interp) noOperands(operation string, operands []Value) {
	names := lists.Map(operands, func(v Value) string { return "'" + v.Type().Name + "'" })
	separator := ", "
	if len(names) == 2 {
		separator = " and "
	}
	in.Raise(TypeError, "unsupported operand type(s) for %s: %s", operation, strings.Join(names, separator))
}

func builtinRound(in *Interp, c Call) Value {
	args := in.Bind(c, "number", "ndigits?")
	if !Given(args[1]) {
		args = args[:1]
	}
	return in.specialOr(args[0], "__round__", "type %s doesn't define __round__ method", args[1:]...)
}
