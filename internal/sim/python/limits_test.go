package python_test

import (
	"flag"
	"math/rand/v2"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"

	"antlion/internal/sim/budget"
	"antlion/internal/sim/python"
	"antlion/internal/sim/python/stdlib"
	"antlion/internal/testkit/slow"
)

// bombs would exhaust a real interpreter, so they only ever run in this one.
var bombs = map[string]string{
	"endless loop":         "while True: pass",
	"endless caught loop":  "while True:\n try: 1/0\n except BaseException: pass",
	"endless in finally":   "def f():\n try:\n  while True: pass\n finally: f()\nf()",
	"endless generator":    "def g():\n while True: yield 1\nfor x in g(): pass",
	"long string":          "'a' * 10**12",
	"doubling string":      "s = 'a'\nwhile True: s += s",
	"doubling f-string":    "s = 'a'\nwhile True: s = f'{s}{s}'",
	"power tower":          "9**9**9",
	"growing list":         "a = []\nwhile True: a.append([a])",
	"doubling arguments":   "def f(*a): f(*a, *a, 1)\nf()",
	"branching recursion":  "def f():\n try: f()\n except RecursionError: f()\nf()",
	"suspended generators": "def g(): yield\nall = []\nwhile True:\n all.append(g())\n next(all[-1])",
	"stacked generators":   "g = iter([1])\nfor i in range(10**6): g = (x for x in g)\nnext(g)",
	"stacked iterators":    "g = iter([1])\nfor i in range(10**5): g = map(abs, g)\nnext(g)",
	"deep repr":            "a = []\nfor i in range(10**5): a = [a]\nrepr(a)",
	"deep comparison":      "a = b = ()\nfor i in range(50000): a, b = (a,), (b,)\na == b",
	"wide repr":            "a = [1]\nfor i in range(60): a = [a, a]\nrepr(a)",
	"wide hash":            "a = (1,)\nfor i in range(60): a = (a, a)\nhash(a)",
	"deep expression":      "def f(): return f()" + strings.Repeat("+1", 2500) + "\nf()",
	"class chain":          "c = object\nwhile True: c = type('c', (c,), {})",
	"many classes":         "while True:\n class C: pass",
	"many closures":        "a = []\nwhile True: a.append(lambda: a)",
	"colliding keys":       "class K:\n def __hash__(s): return 1\n def __eq__(s, o): return False\nd = {}\nwhile True: d[K()] = 1",
	"exec of itself":       "s = 'exec(s)'\nexec(s)",
	"exec of many":         "i = 0\nwhile True:\n i += 1\n exec('x = [' + '1,' * 20000 + str(i) + ']')",
	"endless print":        "while True: print('a' * 1000)",
	"endless product":      "import itertools\nfor x in itertools.permutations(range(50)): pass",
	"long name":            strings.Repeat("a", 60000) + " = 1\nwhile True: " + strings.Repeat("a", 60000),
	"deep generators":      "def r(n): return n and r(n-1)\ndef g():\n r(900)\n yield\na = []\nwhile True:\n a.append(g())\n next(a[-1])",
	"kept tracebacks":      "def r(n): return r(n-1) if n else 1/0\na = []\nwhile True:\n try: r(900)\n except Exception as e: a.append(e)",
	"kept arguments":       "a = []\nwhile True:\n a.append(Exception())\n a[-1].args = range(1000, 9000)",
	"long error message":   "c = type('a' * 9000000, (), {})()\nwhile True:\n try: c.x\n except AttributeError: pass",
	"long MRO":             "c = object\nfor i in range(60): c = type('c', (c,), {'a': 1})\no = c()\nwhile True: o.a, not o, o == o",
	"rehashed long key":    "d = {'a' * 8000000: 1}\nwhile True:\n for k in 'bcdefghijklmno': d[k] = 1\n for k in 'bcdefghijklmno': del d[k]",
	"rebound method":       "m = lambda *a: 0\nfor i in range(3000): m = classmethod(m).__get__(1)\nwhile True: m()",
	"wide failing list":    "while True:\n try: [1/0," + strings.Repeat("1,", 30000) + "]\n except Exception: pass",
	"wide failing targets": "while True:\n try: " + strings.Repeat("a,", 30000) + " = ()\n except Exception: pass",
	"deep finally":         "def f(n):\n try: f(n-1) if n else 1/0\n finally: pass\nwhile True:\n try: f(900)\n except Exception: pass",
	"near matches":         "u = 'b' + 'a' * 31\ns, t = u * 60000, u * 30000 + 'c'\nwhile True: t in s",
	"extreme floats":       "import json\njson.loads('[' + '5e-324,' * 20000 + '1]')",
	"factorial":            "import math\nmath.factorial(10**9)",
}

func explore(t testing.TB, source string) *python.Interp {
	t.Helper()
	in := python.New(python.Config{Budget: budget.New(testLimits), Library: stdlib.Load, Explore: true})
	defer in.Close()
	var code *python.Code
	if in.Do(func() { code = in.Compile(source, "<test>", false) }); code != nil {
		in.Survey(code)
		in.Sweep()
	}
	if in.Bug != nil {
		t.Fatalf("%v\nin:\n%s", in.Bug, source)
	}
	return in
}

func TestBombsMeetALimit(t *testing.T) {
	slow.Test(t)
	goroutines := runtime.NumGoroutine()
	for name, source := range bombs {
		if _, in := run(t, source); in.Exceeded == "" {
			t.Errorf("%s ended by itself: %s", name, in.Stdout.String())
		}
	}
	if left := runtime.NumGoroutine() - goroutines; left > 0 {
		t.Errorf("%d goroutines outlived their interpreters", left)
	}
}

// BenchmarkBombs reports the time, and the heap and stack that a bomb holds at its end.
func BenchmarkBombs(b *testing.B) {
	for name, source := range bombs {
		b.Run(name, func(b *testing.B) {
			var in *python.Interp
			for b.Loop() {
				in = explore(b, source)
			}
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			b.ReportMetric(float64(stats.HeapAlloc+stats.StackInuse)/(1<<20), "MiB-held")
			runtime.KeepAlive(in)
		})
	}
}

func TestExploringReachesAllCode(t *testing.T) {
	slow.Test(t)
	for name, source := range map[string]string{
		"function never called":    "def f(x):\n print('reached')",
		"lambda never called":      "f = lambda: print('reached')",
		"method never called":      "class C(Unknown):\n def m(self): print('reached')",
		"generator never started":  "def g():\n yield\n print('reached')\ng()",
		"coroutine never awaited":  "async def c():\n await x\n print('reached')",
		"undecided if":             "if unknown: pass\nelse: print('reached')",
		"undecided return":         "def f():\n if unknown: return\n return 'reached'\nprint(f())",
		"value from one side":      "def f():\n if unknown: return 'reached'\nprint(f())",
		"dead branch":              "if False: print('reached')",
		"after return":             "def f():\n return\n print('reached')\nf()",
		"handler":                  "try: pass\nexcept Exception: print('reached')",
		"rest of a try":            "try:\n 1/0\n print('reached')\nexcept Exception: pass",
		"after an error":           "1/0\nprint('reached')",
		"within a failing chain":   "None.x.y(print('reached'))",
		"short circuit":            "1 or print('reached')",
		"empty comprehension":      "[print('reached') for x in []]",
		"unknown loop":             "for x in unknown: print('reached')",
		"after an endless loop":    "while True: pass\nprint('reached')",
		"after one in a function":  "def f():\n while True: pass\n print('reached')",
		"after a huge value":       "def f():\n a = 'a' * 10**12\n print('reached')",
		"after endless recursion":  "def f():\n f()\n f()\nf()\nprint('reached')",
		"after suspended loops":    "def g():\n for i in range(9): yield i\nall = [g() for i in range(80)]\nprint('reached'[sum([next(x) for x in all]):])",
		"after a generator's loop": "def g():\n while True: pass\n yield print('reached')\nnext(g())",
		"getter as __getattr__":    "class C: __getattr__ = type(lambda: 0).__dict__['__name__']\nC().x\nprint('reached')",
		"code cut short":           "def f():\n print('reac' + 'hed'",
		"argument from its caller": "def show(s): print(s)\ndef main(): show('reached')",
		"known part of a string":   "print(f'reached {unknown}' + other)",
	} {
		if out := explore(t, source).Stdout.String(); !strings.Contains(out, "reached") {
			t.Errorf("%s: printed %q", name, out)
		}
	}
}

// What outlives its call must run out of memory, and not merely of steps.
func TestWhatIsKeptIsPaidFor(t *testing.T) {
	for _, name := range []string{"deep generators", "kept tracebacks", "kept arguments", "rebound method"} {
		in := python.New(python.Config{Budget: budget.New(budget.Limits{Steps: 1_500_000, Bytes: 8 << 20, Depth: 8000})})
		in.Do(func() { in.Run(in.Compile(bombs[name], "<test>", false), in.Main.Dict, nil) })
		if in.Close(); in.Exceeded != budget.Memory {
			t.Errorf("%s ran out of %q, want memory", name, in.Exceeded)
		}
	}
}

// Interpreters share the built-in types and constants, which the race detector watches here.
func TestInterpretersRunSideBySide(t *testing.T) {
	slow.Test(t)
	for _, p := range programs(t) {
		var group sync.WaitGroup
		var printed [2]string
		for i := range printed {
			group.Go(func() {
				in := python.New(python.Config{Budget: budget.New(testLimits), Library: stdlib.Load})
				defer in.Close()
				in.Do(func() { in.Run(in.Compile(p.source, "<test>", false), in.Main.Dict, nil) })
				printed[i] = in.Stdout.String()
			})
		}
		if group.Wait(); printed[0] != printed[1] {
			t.Errorf("printed %q and %q in:\n%s", printed[0], printed[1], p.source)
		}
	}
}

func TestSubclassOperandGoesFirst(t *testing.T) {
	const source = "class A:\n __add__ = __lt__ = lambda s, o: 'A'\nclass B(A):\n __radd__ = __gt__ = lambda s, o: 'B'\nprint(A() + B(), A() < B(), B() + A())"
	if got := explore(t, source).Stdout.String(); got != "B B A\n" {
		t.Errorf("printed %q", got)
	}
}

func FuzzEvaluate(f *testing.F) {
	slow.Test(f)
	for _, p := range programs(f) {
		f.Add(p.source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		run(t, source)
		explore(t, source)
	})
}

// Swapping words between programs calls every function with arguments it does not expect.
func TestShuffledProgramsFindNoBug(t *testing.T) {
	slow.Test(t)
	all, random := programs(t), rand.New(rand.NewPCG(1, *shuffleSeed))
	for range *shuffles {
		source := all[random.IntN(len(all))].source
		words := word.FindAllString(source+all[random.IntN(len(all))].source+oddValues, -1)
		source = word.ReplaceAllStringFunc(source, func(w string) string {
			if other := words[random.IntN(len(words))]; random.IntN(8) == 0 && !keyword.MatchString(w) && !keyword.MatchString(other) {
				return other
			}
			return w
		})
		explore(t, source)
	}
}

const oddValues = " None () [] {} '' b'' -1 9223372036854775807 -9223372036854775808 1e400 unknown object type "

var (
	shuffles    = flag.Int("shuffles", 500, "number of shuffled programs")
	shuffleSeed = flag.Uint64("shuffle-seed", 1, "seed of the shuffled programs")

	word    = regexp.MustCompile(`b?"[^"\n]*"|b?'[^'\n]*'|-?\w+|\[\]|\{\}`)
	keyword = regexp.MustCompile(`^(?:and|as|async|class|def|elif|else|except|finally|for|from|if|import|in|lambda|or|try|while|with)$`)
)
