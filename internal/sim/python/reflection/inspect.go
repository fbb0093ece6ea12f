package reflection

import (
	"fmt"
	"slices"
	"strings"

	"antlion/internal/lists"
	"antlion/internal/sim/python"
)

var frameInfoType = python.NewFieldTuple("inspect.FrameInfo", "inspect.FrameInfo",
	"frame", "filename", "lineno", "function", "code_context", "index")

// classTests are inspect's predicates that only look at a value's type.
var classTests = map[string]*python.Type{
	"ismodule": python.ModuleType, "isclass": python.TypeType, "isfunction": python.FunctionType, "ismethod": python.MethodType,
	"isbuiltin": python.BuiltinType, "isgenerator": python.GeneratorType, "iscoroutine": python.CoroutineType,
	"isframe": python.FrameType, "iscode": python.CodeType, "istraceback": python.TracebackType,
}

func fillInspect(_ *python.Interp, m *python.Module) {
	functions := python.Natives{
		"currentframe": func(in *python.Interp, _ python.Call) python.Value { return in.Caller() },
		"stack":        func(in *python.Interp, _ python.Call) python.Value { return frameInfos(in, stackFrom(in, nil)) },
		"getouterframes": func(in *python.Interp, c python.Call) python.Value {
			return frameInfos(in, stackFrom(in, in.Bind(c, "frame", "context?")[0]))
		},
		"getinnerframes": func(in *python.Interp, c python.Call) python.Value {
			return frameInfos(in, tracebackFrames(in, in.Bind(c, "tb", "context?")[0]))
		},
		"trace": func(in *python.Interp, _ python.Call) python.Value {
			if e := in.Handling(); e != nil {
				return frameInfos(in, tracebackFrames(in, in.Traceback(e)))
			}
			return in.NewList()
		},
		"getmembers": getMembers,
		"getmodule":  getModule,
		"getmro": func(in *python.Interp, c python.Call) python.Value {
			return in.Reach(in.Bind(c, "cls")[0], python.Const("__mro__"), "")
		},
		"getattr_static": func(in *python.Interp, c python.Call) python.Value {
			return in.Call(in.Member("builtins", "getattr"), c.Args...)
		},
	}
	for name, class := range classTests {
		functions[name] = func(in *python.Interp, c python.Call) python.Value {
			v := in.Bind(c, "object")[0]
			in.Known(v)
			return python.Bool(v.Type().Extends(class))
		}
	}
	m.Functions(functions)
}

// stackFrom returns a frame, or else the caller's, and those above it.
func stackFrom(in *python.Interp, start python.Value) (frames []*python.Frame) {
	f, ok := start.(*python.Frame)
	if !ok {
		f = in.Caller()
	}
	for ; f != nil; f = in.Above(f) {
		frames = append(frames, f)
	}
	return frames
}

func tracebackFrames(in *python.Interp, tb python.Value) (frames []*python.Frame) {
	for ; in.Known(tb).Type() == python.TracebackType; tb = in.Attr(tb, "tb_next") {
		if f, ok := in.Attr(tb, "tb_frame").(*python.Frame); ok {
			frames = append(frames, f)
		}
	}
	return frames
}

func frameInfos(in *python.Interp, frames []*python.Frame) python.Value {
	infos := make([]python.Value, len(frames))
	for i, f := range frames {
		infos[i] = newRecord(in, frameInfoType,
			f, python.Const(f.Code.Unit.Filename), python.Int(f.Line()), python.Const(f.Code.Name), python.None, python.None)
	}
	return in.NewList(infos...)
}

func getMembers(in *python.Interp, c python.Call) python.Value {
	args := in.Bind(c, "object", "predicate?")
	in.Known(args[0])
	var members []python.Value
	for name := range in.Each(in.Special(args[0], "__dir__")) {
		var v python.Value
		in.Catch(python.AttributeError, func() { v = in.Attr(args[0], in.Text(name)) })
		if v != nil && (!python.Given(args[1]) || in.Truth(in.Call(args[1], v))) {
			members = append(members, in.NewTuple(name, v))
		}
	}
	return in.NewList(members...)
}

func getModule(in *python.Interp, c python.Call) python.Value {
	v := in.Bind(c, "object", "...")[0]
	if v.Type() == python.ModuleType {
		return v
	}
	if name := in.FindAttr(v, "__module__"); python.Given(name) {
		return in.ModuleOrGap(in.Text(name))
	}
	return nil
}

func fillTraceback(_ *python.Interp, m *python.Module) {
	// These write to the standard error, which no reply shows.
	ignore(m, "print_exc print_exception print_stack print_tb")
	m.Functions(python.Natives{
		"format_exc": func(in *python.Interp, _ python.Call) python.Value {
			if e := in.Handling(); e != nil {
				return in.NewStr(strings.Join(describeException(in, e), ""))
			}
			return python.Const("NoneType: None\n")
		},
		"format_exception": func(in *python.Interp, c python.Call) python.Value {
			i := slices.IndexFunc(c.Args, func(v python.Value) bool { _, ok := v.(*python.Exception); return ok })
			if i < 0 {
				return in.Gap("traceback.format_exception()")
			}
			return strList(in, describeException(in, c.Args[i].(*python.Exception))...)
		},
		"walk_stack": func(in *python.Interp, c python.Call) python.Value {
			return framesWithLines(in, stackFrom(in, in.Bind(c, "f")[0]))
		},
		"walk_tb": func(in *python.Interp, c python.Call) python.Value {
			return framesWithLines(in, tracebackFrames(in, in.Bind(c, "tb")[0]))
		},
	})
}

func framesWithLines(in *python.Interp, frames []*python.Frame) python.Value {
	pairs := lists.Map(frames, func(f *python.Frame) python.Value { return in.NewTuple(f, python.Int(f.Line())) })
	return in.Iter(in.NewList(pairs...))
}

// describeException returns the lines of a traceback, as for code that has no source file.
func describeException(in *python.Interp, e *python.Exception) (lines []string) {
	add := func(line string) { lines = append(lines, in.NewStr(line).Text) }
	for tb := in.Traceback(e); tb != python.None; tb = in.Attr(tb, "tb_next") {
		if lines == nil {
			add("Traceback (most recent call last):\n")
		}
		code := in.Attr(tb, "tb_frame").(*python.Frame).Code
		add(fmt.Sprintf("  File \"%s\", line %d, in %s\n", code.Unit.Filename, in.Int(in.Attr(tb, "tb_lineno")), code.Name))
	}
	last := strings.TrimPrefix(e.Class.Path(), "__main__.")
	if message := in.Str(e); message != "" {
		last += ": " + message
	}
	add(last + "\n")
	return lines
}
