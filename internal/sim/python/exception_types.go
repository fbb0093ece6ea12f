package python

import (
	"fmt"
	"strings"
)

var exceptionTypes []*Type

func newException(name string, base *Type) *Type {
	t := NewType(name, base)
	exceptionTypes = append(exceptionTypes, t)
	return t
}

// The built-in exceptions that Go code raises. The rest are made by defineExceptions.
var (
	BaseException       = newException("BaseException", ObjectType)
	GeneratorExit       = newException("GeneratorExit", BaseException)
	SystemExit          = newException("SystemExit", BaseException)
	ExceptionType       = newException("Exception", BaseException)
	ArithmeticError     = newException("ArithmeticError", ExceptionType)
	OverflowError       = newException("OverflowError", ArithmeticError)
	ZeroDivisionError   = newException("ZeroDivisionError", ArithmeticError)
	AssertionError      = newException("AssertionError", ExceptionType)
	AttributeError      = newException("AttributeError", ExceptionType)
	EOFError            = newException("EOFError", ExceptionType)
	ImportError         = newException("ImportError", ExceptionType)
	ModuleNotFoundError = newException("ModuleNotFoundError", ImportError)
	LookupError         = newException("LookupError", ExceptionType)
	IndexError          = newException("IndexError", LookupError)
	KeyError            = newException("KeyError", LookupError)
	NameError           = newException("NameError", ExceptionType)
	UnboundLocalError   = newException("UnboundLocalError", NameError)
	OSError             = newException("OSError", ExceptionType)
	ConnectionError     = newException("ConnectionError", OSError)
	FileExistsError     = newException("FileExistsError", OSError)
	FileNotFoundError   = newException("FileNotFoundError", OSError)
	IsADirectoryError   = newException("IsADirectoryError", OSError)
	NotADirectoryError  = newException("NotADirectoryError", OSError)
	PermissionError     = newException("PermissionError", OSError)
	TimeoutError        = newException("TimeoutError", OSError)
	RuntimeError        = newException("RuntimeError", ExceptionType)
	RecursionError      = newException("RecursionError", RuntimeError)
	StopIteration       = newException("StopIteration", ExceptionType)
	StopAsyncIteration  = newException("StopAsyncIteration", ExceptionType)
	SyntaxError         = newException("SyntaxError", ExceptionType)
	IndentationError    = newException("IndentationError", SyntaxError)
	TabError            = newException("TabError", IndentationError)
	TypeError           = newException("TypeError", ExceptionType)
	ValueError          = newException("ValueError", ExceptionType)
	UnicodeError        = newException("UnicodeError", ValueError)
	UnicodeDecodeError  = newException("UnicodeDecodeError", UnicodeError)
	UnicodeEncodeError  = newException("UnicodeEncodeError", UnicodeError)
	Warning             = newException("Warning", ExceptionType)
)

func defineExceptions() {
	for _, family := range []struct {
		base  *Type
		names string
	}{
		{BaseException, "KeyboardInterrupt"},
		{ExceptionType, "BufferError MemoryError ReferenceError SystemError ExceptionGroup"},
		{ArithmeticError, "FloatingPointError"},
		{RuntimeError, "NotImplementedError"},
		{OSError, "BlockingIOError ChildProcessError InterruptedError ProcessLookupError"},
		{ConnectionError, "BrokenPipeError ConnectionAbortedError ConnectionRefusedError ConnectionResetError"},
		{Warning, "BytesWarning DeprecationWarning FutureWarning ImportWarning ResourceWarning RuntimeWarning SyntaxWarning UserWarning"},
	} {
		for name := range strings.FieldsSeq(family.names) {
			newException(name, family.base)
		}
	}
	KeyError.Methods(Natives{"__str__": func(in *Interp, c Call) Value {
		if e := c.Self.(*Exception); len(e.Args) == 1 {
			return in.NewStr(in.Repr(e.Args[0]))
		}
		return exceptionStr(in, c)
	}})
	OSError.Methods(Natives{"__str__": osErrorStr})
	OSError.Fallback = argumentsNamed("errno", "strerror", "filename")
	StopIteration.Fallback = argumentsNamed("value")
	SystemExit.Fallback = argumentsNamed("code")
	for _, t := range []*Type{AttributeError, NameError, ImportError} {
		t.Constant("name", None)
	}
	AttributeError.Constant("obj", None)
}

func defineBaseException(t *Type) {
	t.Constructor(func(in *Interp, c Call) Value { return in.NewException(c.Self.(*Type), c.Args...) })
	t.Methods(Natives{
		"__init__": func(_ *Interp, c Call) Value {
			c.Self.(*Exception).Args = c.Args
			return nil
		},
		"__str__": exceptionStr,
		"__repr__": func(in *Interp, c Call) Value {
			e := c.Self.(*Exception)
			args := in.Repr(in.NewList(e.Args...))
			return in.NewStr(e.Class.Name + "(" + args[1:len(args)-1] + ")")
		},
		"with_traceback": func(_ *Interp, c Call) Value { return c.Self },
		"add_note":       func(*Interp, Call) Value { return nil },
	})
	t.Getters(Getters{
		"args":        func(in *Interp, self Value) Value { return in.NewTuple(self.(*Exception).Args...) },
		"__cause__":   func(_ *Interp, self Value) Value { return OrNone(self.(*Exception).Cause) },
		"__context__": func(_ *Interp, self Value) Value { return OrNone(self.(*Exception).Context) },
	})
	t.Setter("args", func(in *Interp, self, v Value) { self.(*Exception).Args = in.NewTuple(in.Collect(v)...).Items })
}

func exceptionStr(in *Interp, c Call) Value {
	switch e := c.Self.(*Exception); len(e.Args) {
	case 0:
		return Const("")
	case 1:
		return in.NewStr(in.Str(e.Args[0]))
	default:
		return in.NewStr(in.Repr(in.NewTuple(e.Args...)))
	}
}

func osErrorStr(in *Interp, c Call) Value {
	args := c.Self.(*Exception).Args
	if len(args) < 2 {
		return exceptionStr(in, c)
	}
	text := fmt.Sprintf("[Errno %s] %s", in.Str(args[0]), in.Str(args[1]))
	if len(args) > 2 {
		text += ": " + in.Repr(args[2])
	}
	return in.NewStr(text)
}

// argumentsNamed gives an exception's arguments as attributes.
func argumentsNamed(names ...string) func(*Interp, Value, string) Value {
	return func(_ *Interp, self Value, name string) Value {
		for i := range names {
			if names[i] == name {
				return OrNone(Call{Args: self.(*Exception).Args}.Arg(i))
			}
		}
		return nil
	}
}

// OrNone returns v, or None for nil.
func OrNone(v Value) Value {
	if v == nil {
		return None
	}
	return v
}
