package classify

import (
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"antlion/capture"
	"antlion/internal/classify/taxonomy"
	"antlion/internal/testkit/slow"
)

// workerStack is the most stack that an analysis may take.
const workerStack = 16 << 20

func TestALayerThatNamesItselfIsReadOnce(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(workerStack))
	for _, text := range []string{
		"s='eval(s)'\neval(s)",
		"s='exec(s);exec(s);exec(s)'\nexec(s)",
		"import os\nos.system('id')\ns='eval(s)'\ns='[redacted]'\neval(s)",
		"s='def f(): exec(t)'\nt='exec(s)'\nexec(s)",
		"s='compile(s,1,2)" + strings.Repeat("()", 900) + "'\neval(s)",
	} {
		a := analyzeStrictly(t, text)
		if !slices.Contains(a.Techniques, taxonomy.DynamicEval) || len(a.Layers) == 0 || len(a.Layers) > 2 {
			t.Errorf("%.60q: techniques %q, %d layers", text, a.Techniques, len(a.Layers))
		}
	}
}

func TestLongChainsFitTheStackAndHideNothing(t *testing.T) {
	slow.Test(t)
	defer debug.SetMaxStack(debug.SetMaxStack(workerStack))
	const links = 2900
	for _, c := range []struct{ start, before, after string }{
		{"", "", "()"}, {"", "", ".a"}, {"", "", "[0]"}, {"", "", "+1"}, {"", "-", ""}, {"", "not ", ""},
		{"", "2**", ""},
		{"", "lambda:", ""}, {"", "1 if 0 else ", ""}, {"if 0: 0\nelif ", "0: 0\nelif ", ""},
	} {
		for inner, want := range map[string]capture.Verdict{"a": capture.Benign,
			"__import__('os').system('id')": capture.Exploit} {
			text := "x = 1\n" + c.start + strings.Repeat(c.before, links) + inner + strings.Repeat(c.after, links)
			if c.start != "" {
				text += ": 0"
			}
			if a := analyzeStrictly(t, text); a.Verdict != want || !a.Partial {
				t.Errorf("%q around %s: %s, partial %t", c, inner, a.Verdict, a.Partial)
			}
		}
	}
}
