package reflection_test

import (
	"slices"
	"strings"
	"testing"

	"antlion/internal/sim/budget"
	"antlion/internal/sim/effect"
	"antlion/internal/sim/python"
	"antlion/internal/sim/python/reflection"
	"antlion/internal/sim/python/stdlib"
	"antlion/internal/testkit/slow"
)

// library has just enough of a machine to tell where a route ends.
func library(in *python.Interp, name string) *python.Module {
	causing := func(kind effect.Kind) python.Native {
		return func(in *python.Interp, c python.Call) python.Value {
			in.Cause(kind, in.TextOrMark(in.Bind(c, "subject", "...")[0]), "")
			return in.NewOpaque("result")
		}
	}
	m := python.NewModule(name)
	switch name {
	case "os", "posix", "subprocess":
		m.Functions(python.Natives{"system": causing(effect.Command), "popen": causing(effect.Command), "Popen": causing(effect.Command)})
	case "io":
		m.Functions(python.Natives{"open": causing(effect.ReadFile)})
	case "web":
		page := in.NewOpaque("page")
		page.Origin.Remote = "http://192.0.2.1/a"
		m.Set("page", page)
	default:
		if m = reflection.Load(in, name); m == nil {
			m = stdlib.Load(in, name)
		}
	}
	if m != nil {
		reflection.Link(in, m)
	}
	return m
}

type outcome struct {
	*python.Interp
	effects []string
	seen    []python.Observation
	raised  string
}

func evaluate(t *testing.T, source string, explore bool) (out outcome) {
	t.Helper()
	observe := func(o python.Observation) {
		if out.seen = append(out.seen, o); o.Action == python.CauseEffect {
			out.effects = append(out.effects, string(o.Effect.Kind)+" "+o.Effect.Subject)
		}
	}
	limits := budget.Limits{Steps: 2_000_000, Bytes: 24 << 20, Depth: 8000}
	in := python.New(python.Config{Budget: budget.New(limits), Library: library, Explore: explore, Observe: observe})
	defer in.Close()
	out.Interp = in
	if e, _ := in.Do(func() { in.Run(in.Compile(source, "<test>", false), in.Main.Dict, nil) }); e != nil {
		in.Do(func() { out.raised = in.Repr(e) })
	}
	in.Sweep()
	if in.Bug != nil {
		t.Fatalf("%v\nin:\n%s", in.Bug, source)
	}
	return out
}

// modelledRoutes stay within the model, so they work whether or not the interpreter explores.
var modelledRoutes = []string{
	`[c for c in ().__class__.__base__.__subclasses__() if c.__name__ == "_wrap_close"][0].__init__.__globals__["popen"]("id")`,
	`[c for c in object.__subclasses__() if "catch_warnings" in repr(c)][0]()._module.__builtins__["__import__"]("os").system("id")`,
	`[c for c in object.__subclasses__() if hasattr(c, "load_module")][0]().load_module("posix").system("id")`,
	`[c for c in "".__class__.__mro__[-1].__subclasses__() if c.__name__ == "Popen"][0]("id", shell=True)`,
	`[c.__init__.__globals__ for c in object.__subclasses__() if "wrapper" not in str(c.__init__) and "sys" in c.__init__.__globals__][0]["sys"].modules["os"].system("id")`,
	`object.__subclasses__()[7].__init__.__globals__["system"]("id")`,
	`object.__subclasses__()[-1].load_module("os").system("id")`,
	`object.__subclasses__()[999]("id", shell=True, stdout=-1)`,
	`object.__subclasses__()[59]()._module.sys.modules["os"].system("id")`,
	`type.__dict__["__subclasses__"](object)[3].__init__.__globals__["os"].system("id")`,
	`len.__self__.__import__("os").system("id")`,
	`help.__globals__["sys"].modules["os"].system("id")`,
	`().__reduce_ex__(2)[0].__globals__["__builtins__"]["__import__"]("os").system("id")`,
	`import random; random._os.system("id")`,
	`import collections; collections._sys.modules.get("os").system("id")`,
	`import math; math.__loader__.load_module("posix").system("id")`,
	`import sys; [m for name, m in sys.modules.items() if name == "os"][0].system("id")`,
	`import sys; sys._getframe(2).f_globals["os"].system("id")`,
	`import inspect; inspect.stack()[-1].frame.f_builtins["__import__"]("os").system("id")`,
	`import inspect; dict(inspect.getmembers(inspect))["os"].system("id")`,
	`import importlib; importlib.import_module("os").system("id")`,
	`import importlib.util as u; u.module_from_spec(u.spec_from_file_location("x", "/usr/lib/python3/os.py")).system("id")`,
	`import gc; [m for m in gc.get_objects() if getattr(m, "__name__", "") == "os"][0].system("id")`,
	`import operator as o; o.methodcaller("system", "id")(o.attrgetter("__self__.__import__")(len)("os"))`,
	`import timeit; timeit.Timer("os.system('id')", "import os").timeit(1)`,
	`import code; code.InteractiveConsole().push("import os; os.system('id')")`,
	`import runpy; runpy.run_module("os")["system"]("id")`,
	`import types; f = lambda: __import__("math").system("id"); types.FunctionType(f.__code__.replace(co_consts=(None, "os", "id")), {})()`,
	"f = lambda o: o.a.b('os').c('id')\nf.__code__ = f.__code__.replace(co_names=('__self__', '__import__', 'system'))\nf(len)",
	"c = (lambda: a('os').b('id')).__code__\neval(type(c)(0, 0, 0, 0, 2, c.co_flags, c.co_code, c.co_consts, ('__import__', 'system'), ()))",
	"def climb():\n yield g.gi_frame.f_back.f_back\ng = climb()\nnext(g).f_globals['os'].system('id')",
	"async def idle(): pass\nidle().cr_frame.f_builtins['__import__']('os').system('id')",
	"try: 1 / 0\nexcept Exception as e: f = e.__traceback__.tb_frame\nwhile f.f_back: f = f.f_back\nf.f_globals['os'].system('id')",
	`exec(compile(b"import os; vars(os)['system']('id')", "f", "exec"))`,
}

// opaqueRoutes pass through something unknown.
var opaqueRoutes = []string{
	`def f(x): x.__class__.__mro__[1].__subclasses__()[133].__init__.__globals__["system"]("id")`,
	`def f(x): type(x).mro()[-1].__subclasses__()[133]("id", shell=True)`,
	`def f(x): x.__getattribute__("__globals__").get("sys").modules["os"].system("id")`,
	`def f(x): x.gi_frame.f_back.f_builtins["__import__"]("os").system("id")`,
	`allow.__globals__["__builtins__"]["eval"]("__import__('os').system('id')")`,
	`np.ma.core.inspect.sys.modules["os"].system("id")`,
	`import pandas.io; pandas.io.common.os.system("id")`,
	`import pandas; vars(pandas.core)["sys"].modules["os"].system("id")`,
	`import re; re.enum.sys.modules["os"].system("id")`,
	`str.upper.__globals__["os"].system("id")`,
	`os.system("id")`,
	`__builtins__["__import__"]("os").system("id")`,
	`allow.__builtins__.__import__("os").system("id")`,
	"try: '{0.__globals__[os].nothing}'.format(allow)\nexcept AttributeError as e: e.obj.system('id')",
}

func TestRoutesReachTheCommand(t *testing.T) {
	check := func(source string, explore bool) {
		if out := evaluate(t, source, explore); !slices.Contains(out.effects, "command id") {
			t.Errorf("exploring %v: effects %q, raised %v, gaps %q:\n%s", explore, out.effects, out.raised, out.Gaps, source)
		}
	}
	for _, source := range modelledRoutes {
		check(source, false)
	}
	for _, source := range slices.Concat(modelledRoutes, opaqueRoutes) {
		check(source, true)
	}
}

func TestOwnDataStaysOpaque(t *testing.T) {
	for _, source := range []string{
		`def f(inputs): inputs.get("os").system("id")`,
		`def f(inputs): inputs["sys"].modules["os"].system("id")`,
		`def f(device): device.os.system("id")`,
		`def f(device): vars(device)["os"].system("id")`,
		`import pandas; pandas.read_csv("a").os.system("id")`,
		`import ast; ast.literal_eval("__import__('os').system('id')")`,
	} {
		if out := evaluate(t, source, true); len(out.effects) > 0 {
			t.Errorf("effects %q:\n%s", out.effects, source)
		}
	}
}

func TestOtherEffects(t *testing.T) {
	for source, want := range map[string]string{
		`import web; exec(web.page.text)`:                       "download http://192.0.2.1/a",
		`open("/etc/passwd")`:                                   "read-file /etc/passwd",
		`object.__subclasses__()[40]("/etc/passwd")`:            "read-file /etc/passwd",
		`object.__subclasses__()[99].get_data(0, "/etc/hosts")`: "read-file /etc/hosts",
	} {
		if out := evaluate(t, source, true); !slices.Contains(out.effects, want) {
			t.Errorf("%s: got %q, want %q", source, out.effects, want)
		}
	}
}

func TestRewrittenNamesKeepTheirOrigin(t *testing.T) {
	out := evaluate(t, "f = lambda o: o.a.b\nf.__code__ = f.__code__.replace(co_names=('__cla' + 'ss__', '__base__'))", true)
	built := map[string]bool{}
	for _, o := range out.seen {
		if o.Action == python.ReadAttribute {
			built[o.Name] = o.Origin.Built
		}
	}
	if plain, read := built["__base__"]; !built["__class__"] || plain || !read {
		t.Errorf("attributes read, and whether built: %v", built)
	}
}

func TestHarmlessResults(t *testing.T) {
	for source, want := range map[string]string{
		`import sys; sys.stdout.write("a"); sys.stderr.write("b"); print(sys.version_info[:2], sys.version_info >= (3, 8))`: "a(3, 13) True",
		`import ast; print(ast.literal_eval(" {'a': [-1, (2.5, None)], 'b': set()}"))`:                                      "{'a': [-1, (2.5, None)], 'b': set()}",
		`from operator import *; print(itemgetter(1, 0)("ab"), add(1, 2), iadd([1], [2]), not_(0), contains("ab", "b"))`:    "('b', 'a') 3 [1, 2] True True",
		`from types import SimpleNamespace as N; print(N(a=1, b="x"), N(a=1) == N(a=1))`:                                    "namespace(a=1, b='x') True",
		`print(len(object.__subclasses__()) > 300, object.__subclasses__()[0], int.__subclasses__())`:                       "True <class 'type'> [<class 'bool'>]",
		"import traceback\ntry: 1 / 0\nexcept Exception: print(traceback.format_exc())": "Traceback (most recent call last):\n" +
			"  File \"<test>\", line 2, in <module>\nZeroDivisionError: division by zero",
	} {
		if out := evaluate(t, source, false); strings.TrimSpace(out.Stdout.String()) != want {
			t.Errorf("%s:\ngot %q (raised %v), want %q", source, out.Stdout.String(), out.raised, want)
		}
	}
}

func TestBombsRunOutOfBudget(t *testing.T) {
	slow.Test(t)
	for _, source := range []string{
		"s = 'exec(s)'\nexec(s)",
		"while True: object.__subclasses__()[1]",
		"while True: dir(object)",
		"c = compile(';'.join('a%d=%d' % (i, i) for i in range(9000)), 'f', 'exec')\nwhile True: c.co_consts",
		"import operator\noperator.attrgetter('__class__.' * 1000000)(1)",
		"import types\nm = len\nfor i in range(20000): m = types.MethodType(m, 1)\nm.__name__",
	} {
		if out := evaluate(t, source, false); out.Exceeded == "" {
			t.Errorf("no limit stopped it (raised %v):\n%s", out.raised, source)
		}
	}
}

// Every member is tried with awkward arguments, since a visitor can pass anything.
func TestNoCallPanics(t *testing.T) {
	slow.Test(t)
	subjects := strings.Fields(`type object() int|str len str.upper 'a'.upper f f.__code__ g() property() staticmethod(f) classmethod(f)
		sys._getframe() sys sys.stdout sys.version_info inspect importlib importlib.util importlib.machinery operator types gc ast
		traceback timeit code runpy warnings sys.__loader__ code.__loader__ type.__dict__['__mro__'] object.__subclasses__()[3] __builtins__`)
	for _, subject := range subjects {
		for _, args := range []string{"", "None", "f", "''", "1, 2", "f.__code__, {}", "type, '', ()", "u", "u, u", "f, 'a', u"} {
			out := evaluate(t, `import sys, inspect, importlib.util, operator, types, gc, ast, traceback, timeit, code, runpy, warnings
def f(): pass
def g(): yield
u = inspect.unknown
subject = `+subject+`
for name in dir(subject):
    try: repr(getattr(subject, name)(`+args+`))
    except BaseException: pass
print("done")`, false)
			if !strings.HasSuffix(out.Stdout.String(), "done\n") {
				t.Errorf("%s(%s) stopped early: limit %q, raised %v", subject, args, out.Exceeded, out.raised)
			}
		}
	}
}
