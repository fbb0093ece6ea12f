package emulators_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"antlion/capture"
	"antlion/emulators"
	"antlion/emulators/agenta"
	"antlion/emulators/litellm"
	"antlion/emulators/smolagents"
)

// codeRoutes each run some Python that has load for an import, and give back what it leaves in a.
var codeRoutes = []struct {
	persona     func(emulators.Env) capture.Decoy
	target, key string
	body        func(t testing.TB, code string) string
}{
	{litellm.New, testCode, masterKey, func(t testing.TB, code string) string {
		return guardrail(t, findImport+"def apply_guardrail(a, b, c):"+indented(code+"\nreturn {'a': a}"))
	}},
	{agenta.New, runCode, "Authorization: ApiKey sk-1234", func(t testing.TB, code string) string {
		const prelude = "import numpy\nload = numpy.ma.core.inspect.importlib.import_module\n"
		return evaluation(t, "def evaluate(a, b, c, d):"+indented(prelude+code+"\nreturn float(a)"))
	}},
	{smolagents.New, "/chat", "Content-Type: application/json", func(t testing.TB, code string) string {
		const prelude = "from statistics import sys\nload = sys.modules['importlib'].import_module\na = 1\n"
		return object(t, "message", fenced(prelude+code+"\nfinal_answer(a)"))
	}},
}

func indented(code string) string { return strings.ReplaceAll("\n"+code, "\n", "\n    ") }

// excesses grow, nest, loop or recurse, each on what the one before left.
var excesses = []string{
	"a = [a, a]", "a = {'k': a}", "a = (a,) * 1000", "a = str(a)", "a = a + a", "a = str(a) * 1000", "a = 7 ** 9999",
	"a = '\\0' * 1000000", "a = list(str(a))", "a = sorted(a)", "a = str(a).encode()", "a = [lambda: a for i in a]",
	"a = load('json').dumps(a)", "a = load('json').loads('[' * 5000)", "a = load('copy').deepcopy(a)",
	"a = load('re').findall('(.*)*x', str(a))", "a = load('zlib').compress(str(a).encode())",
	"a = 'ev' + 'al(a)'; load('builtins').eval(a, {'a': a})", "a = load('os').popen(str(a)).read()",
	"a = load('os').popen('f(){ echo $(f); }; while :; do f & done').read()",
	"a = load('os').popen('yes | sort').read()", "load('builtins').open('/tmp/a', 'a').write(str(a))",
}

// startRoutes returns a function that sends code to a route as a new visitor. Its error is the event's fault.
func startRoutes(tb testing.TB) func(t testing.TB, route int, code string) (reply, error) {
	var addrs []string
	faults, visitors := make(chan capture.Fault, 1), 0
	past := func() time.Time { return time.Unix(1e9, 0) } // so that no delay is waited for
	for _, route := range codeRoutes {
		addrs = append(addrs, startUnstored(tb, route.persona, past, func(e *capture.Event) { faults <- e.Fault }).addr)
	}
	return func(t testing.TB, i int, code string) (reply, error) {
		visitors++
		from := fmt.Sprintf("X-Forwarded-For: 2001:db8:%x:%x::1", visitors>>16, uint16(visitors))
		s, route := sensor{t: t, addr: addrs[i]}, codeRoutes[i]
		r := s.post(route.target, route.body(t, code), route.key, from)
		if fault := <-faults; fault != "" {
			return r, fmt.Errorf("%s: the fault %s for %q", route.target, fault, code)
		}
		return r, nil
	}
}

func TestExcessCostsNoWorker(t *testing.T) {
	send := startRoutes(t)
	for route := range codeRoutes {
		r, err := send(t, route, "a = int(load('os').popen('echo $((7 * 191))').read())")
		must(t, err)
		r.want(t, 200, "1337")
	}
	statement := rapid.Custom(func(t *rapid.T) string {
		times := rapid.SampledFrom([]int{1, 1, 1, 2, 30, 5000}).Draw(t, "times")
		return fmt.Sprintf("for i in range(%d): %s", times, rapid.SampledFrom(excesses).Draw(t, "excess"))
	})
	rapid.Check(t, func(r *rapid.T) {
		code := strings.Join(rapid.SliceOfN(statement, 1, 4).Draw(r, "code"), "\n")
		if _, err := send(t, rapid.IntRange(0, len(codeRoutes)-1).Draw(r, "route"), code); err != nil {
			r.Fatal(err)
		}
	})
}

// FuzzPersonaJobs mutates blindly, since the fuzzer sees no branch that a worker takes.
func FuzzPersonaJobs(f *testing.F) {
	for i, code := range excesses {
		f.Add(uint8(i), code)
	}
	send := startRoutes(f)
	f.Fuzz(func(t *testing.T, route uint8, code string) {
		_, err := send(t, int(route)%len(codeRoutes), strings.ToValidUTF8(code, "?"))
		must(t, err)
	})
}
