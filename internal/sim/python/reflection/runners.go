package reflection

import (
	"strings"

	"antlion/internal/sim/python"
)

var (
	timerType       = python.NewType("timeit.Timer", python.ObjectType)
	interpreterType = python.NewType("code.InteractiveInterpreter", python.ObjectType)
	consoleType     = python.NewType("code.InteractiveConsole", interpreterType)
)

// fillProfiler serves the profilers and the debugger, which run source text as exec does.
func fillProfiler(_ *python.Interp, m *python.Module) {
	run := func(in *python.Interp, c python.Call) python.Value {
		args := in.Bind(c, "statement", "globals?", "...")
		runSource(in, args[0], m.Name+"."+c.Name, tableOr(args[1], in.Main.Dict))
		return nil
	}
	m.Functions(python.Natives{"run": run, "runctx": run})
}

func runSource(in *python.Interp, source python.Value, via string, globals *python.Dict) {
	in.Run(in.CodeOf(source, "<string>", via, false), globals, nil)
}

func tableOr(v python.Value, otherwise *python.Dict) *python.Dict {
	if table, ok := v.(*python.Dict); ok {
		return table
	}
	return otherwise
}

// timeOnce runs what a timer would repeat. How long it takes cannot be known.
func timeOnce(in *python.Interp, c python.Call) python.Value {
	args := in.Bind(c, "stmt?", "setup?", "...")
	globals := tableOr(c.Kwarg("globals"), in.NewDict())
	for _, part := range []python.Value{args[1], args[0]} {
		switch {
		case part == nil:
		case part.Type() != python.OpaqueType && python.Callable(part):
			in.Call(part)
		default:
			runSource(in, part, "timeit", globals)
		}
	}
	return in.Gap("timeit.timeit()")
}

// A timer keeps the arguments that it was made with.
type timer struct{ made python.Call }

func (*timer) Type() *python.Type { return timerType }

func defineTimer() {
	run := func(in *python.Interp, c python.Call) python.Value { return timeOnce(in, c.Self.(*timer).made) }
	timerType.Methods(python.Natives{"timeit": run, "repeat": run, "autorange": run})
	timerType.Constructor(func(in *python.Interp, c python.Call) python.Value {
		in.Budget.AllocEach(len(c.Args)+len(c.Kwargs)+4, python.SlotSize)
		return &timer{c}
	})
}

func fillTimeit(_ *python.Interp, m *python.Module) {
	m.Set("Timer", timerType)
	m.Functions(python.Natives{"timeit": timeOnce, "repeat": timeOnce})
}

func defineInterpreter() {
	run := func(in *python.Interp, c python.Call) python.Value {
		runSource(in, in.Bind(c, "source", "...")[0], "code."+c.Name, tableOr(in.Attr(c.Receiver, "locals"), in.Main.Dict))
		if c.Name == "runcode" {
			return nil
		}
		return python.Bool(false)
	}
	interpreterType.Methods(python.Natives{"runsource": run, "runcode": run})
	consoleType.Methods(python.Natives{"push": run, "interact": doNothing})
	interpreterType.Constructor(func(in *python.Interp, c python.Call) python.Value {
		locals := tableOr(in.Bind(c, "locals?", "...")[0], in.NewDict("__name__", python.Const("__console__")))
		return in.NewObject(c.Self.(*python.Type), "locals", locals)
	})
}

func fillCode(_ *python.Interp, m *python.Module) {
	m.Classes(interpreterType)
	m.Classes(consoleType)
	m.Functions(python.Natives{"compile_command": func(in *python.Interp, c python.Call) python.Value {
		return in.CodeOf(in.Bind(c, "source", "...")[0], "<input>", "compile", false)
	}})
}

func fillRunpy(_ *python.Interp, m *python.Module) {
	m.Functions(python.Natives{
		"run_module": func(in *python.Interp, c python.Call) python.Value {
			return in.Attr(in.Import(in.Name(in.Bind(c, "mod_name", "...")[0]), "run_module"), "__dict__")
		},
		"run_path": func(in *python.Interp, c python.Call) python.Value {
			path := in.Bind(c, "path_name", "...")[0]
			if module, ok := strings.CutPrefix(in.TextOrMark(path), in.LibraryFolder()+"/"); ok {
				return in.Attr(in.Import(in.NewStr(strings.TrimSuffix(module, ".py")), "run_path"), "__dict__")
			}
			globals := in.NewDict("__name__", python.Const("<run_path>"))
			runSource(in, in.CallMethod(in.Call(in.Member("io", "open"), path), "read"), "runpy.run_path", globals)
			return globals
		},
	})
}
