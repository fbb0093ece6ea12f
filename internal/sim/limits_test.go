package sim

import (
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"antlion/internal/sim/budget"
	"antlion/internal/sim/host"
)

// Each of these takes the most stack that its kind of nesting can.
func TestTheDeepestNestingFitsAWorkersStack(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(16 << 20))
	tries := "\nf()"
	for range 18 {
		tries = "\ntry:" + strings.ReplaceAll(tries, "\n", "\n ") + "\nfinally: pass"
	}
	for _, program := range []string{
		"a = []\nfor i in range(5000): a = [a]\nrepr(a)",
		"a = b = ()\nfor i in range(5000): a, b = (a,), (b,)\na == b",
		"import functools\nf = abs\nfor i in range(5000): f = functools.partial(f.__call__)\nf(1)",
		"def f():" + strings.ReplaceAll(tries, "\n", "\n ") + "\nf()",
	} {
		h := ProfileOf("smolagents", []byte("test")).Boot(&host.Overlay{}, time.Unix(1e9, 0), strings.ToLower)
		m := &Machine{Host: h, Budget: budget.New(budget.Limits{Steps: 2e6, Bytes: 24 << 20, Depth: 8000})}
		in := m.Python(nil)
		in.Do(func() { in.Run(in.Compile(program, "<test>", false), in.Main.Dict, nil) })
		if m.Close(); in.Exceeded != budget.Depth {
			t.Errorf("%.60q ran out of %q, want depth", program, in.Exceeded)
		}
	}
}
