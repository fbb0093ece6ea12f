package python_test

import (
	"fmt"
	"strings"
	"testing"

	"antlion/internal/testkit/slow"
)

func TestContainersAndNumbersStopAtTheBudget(t *testing.T) {
	slow.Test(t)
	for _, source := range []string{
		"9**9**9", "1<<10**20", "[0]*10**12", "(0,)*2**62", "list(range(10**12))", "sum(range(10**12))",
		"set(range(10**9))", "dict.fromkeys(range(10**9))", "'a' in range(10**12)", "(1).to_bytes(10**12,'big')",
		"pow(3,2**100000,2**100000+1)", "int('f'*10**6,16)", "{i*(2**61-1) for i in range(20000)}",
		"a=[]\nfor i in range(60): a=[a,a]\nrepr(a)", "a=()\nfor i in range(60): a=(a,a)\nhash(a)",
		"a=[0]*10**5\nwhile 1: a.insert(0,a.pop())", "a=list(range(10**5))\nwhile 1: a.sort()",
		"a=3**40000\nwhile 1: a*a//a", "while 1: 1e308%3e-308", "while 1: round(1e-300,390)", "while 1: 1.0000001**1e9",
		"a=set(range(10**4))\nwhile 1: a<=a", "a=10**4000\nwhile 1: str(a)", "any(iter(int,1))",
	} {
		t.Run(source, func(t *testing.T) {
			if got, in := run(t, source); in.Exceeded == "" {
				t.Errorf("no limit was reached; printed %q", got)
			}
		})
	}
}

func TestCallbacksMayEmptyTheirContainer(t *testing.T) {
	const saboteur = `
class Clears:
    def __eq__(self, other): box.clear(); return True
    def __lt__(self, other): box.clear(); return True
    def __index__(self): box.clear(); return 1
    def __hash__(self): return 1
`
	for source, want := range map[string]string{
		"box=[0,1]; box.remove(Clears()); print(box)":   "[]",
		"box=[0,1]; box[Clears()]=1":                    "!IndexError: list assignment index out of range",
		"box=[0,1]; box.pop(Clears())":                  "!IndexError: pop from empty list",
		"box=[0,1,2]; del box[Clears():]; print(box)":   "[]",
		"box=[Clears(),Clears()]; box.sort()":           "!ValueError: list modified during sort",
		"box={1}; box.add(Clears()); print(len(box))":   "1",
		"box={1:2}; print(box.pop(Clears(),'missing'))": "missing",
	} {
		if got, _ := run(t, saboteur+source); got != want {
			t.Errorf("%s\ngot %q, want %q", source, got, want)
		}
	}
}

// run fails the test if any of these calls makes the evaluator itself panic.
func TestEveryMethodSurvivesAwkwardArguments(t *testing.T) {
	slow.Test(t)
	const sweep = `
awkward = lambda: [0, -1, 2**63-1, -2**63, 2**64, True, float('nan'), 1e308, 'a', None, [1, []], {1}, slice(-2**64, None, -2**63)]
def attempt(name, *args, **kwargs):
    try: getattr(%s, name)(*args, **kwargs)
    except Exception: pass
for a in awkward():
    attempt(%q); attempt(%[2]q, other=a); attempt(%[2]q, a); attempt(%[2]q, a, a); attempt(%[2]q, 1, a)
`
	for _, receiver := range []string{
		"True", "-3", "-2**64", "0.0", "float('inf')", "2j", "[1,2]", "(1,)", "range(-2**63,2**63,3)", "slice(1)",
		"{1:2}", "{1:2}.items()", "{1,2}", "frozenset()",
	} {
		listed, _ := run(t, "print(*dir("+receiver+"))")
		if !strings.Contains(listed, "__eq__") {
			t.Fatalf("dir(%s) = %s", receiver, listed)
		}
		for name := range strings.FieldsSeq(listed) {
			run(t, fmt.Sprintf(sweep, receiver, name))
		}
	}
}
