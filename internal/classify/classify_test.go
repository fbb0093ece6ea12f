package classify

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"antlion/capture"
	"antlion/internal/testkit/slow"
)

type sample struct {
	ID, Text                                  string
	Verdict                                   capture.Verdict
	Techniques, Intents, Commands, Indicators []string
}

func labelled(t testing.TB) []sample {
	var all []sample
	for _, name := range []string{"labelled", "tuning", "mixed", "prose"} {
		all = append(all, readSamples(t, "testdata/"+name+".jsonl")...)
	}
	return all
}

func readSamples(t testing.TB, file string) (samples []sample) {
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(data)) {
		var s sample
		if err := json.Unmarshal([]byte(line), &s); err != nil {
			t.Fatal(err)
		}
		samples = append(samples, s)
	}
	return samples
}

// analyzeStrictly is Analyze, but hides neither a panic nor a fault of the evaluator.
func analyzeStrictly(t rapid.TB, text string) capture.Analysis {
	t.Helper()
	f := examine(text)
	if f.bug != nil {
		t.Errorf("%.200q: %v", text, f.bug)
	}
	a := f.analysis(text)
	checkWellFormed(t, text, a)
	return a
}

func TestLabelledSamples(t *testing.T) {
	slow.Test(t)
	// Explored without their inputs, these two recurse or yield without end.
	endless := setOf("held-015 held-154")
	for _, s := range labelled(t) {
		a := analyzeStrictly(t, s.Text)
		if miss := differences(s, a); miss != "" || a.Novel || a.Partial && !endless[s.ID] {
			t.Errorf("%s (novel %t, partial %t): %.300q%s", s.ID, a.Novel, a.Partial, s.Text, miss)
		}
	}
}

func checkWellFormed(t rapid.TB, text string, a capture.Analysis) {
	t.Helper()
	for _, list := range [][]string{a.Techniques, a.Intents, a.Commands, a.Indicators, a.CVEs} {
		if list == nil || !slices.IsSorted(list) || a.Verdict != capture.Exploit && len(list) > 0 {
			t.Errorf("%.80q: %s with the list %#v", text, a.Verdict, list)
		}
	}
	if a.Family == "" || a.Version != Version || a.Evidence == nil || (a.Severity > 0) != (a.Verdict == capture.Exploit) {
		t.Errorf("%.80q: incomplete analysis %+v", text, a)
	}
	size := len(strings.Join(a.Commands, ""))
	for i, l := range a.Layers {
		size += len(l.Text)
		if l.Parent > i || l.Via == nil {
			t.Errorf("%.80q: layer %d is %+v", text, i+1, l)
		}
	}
	for _, e := range a.Effects {
		size += len(e.Subject) + len(e.Detail)
		if e.Line < 1 || e.Layer > len(a.Layers) {
			t.Errorf("%.80q: effect %+v", text, e)
		}
	}
	if size > maxShownBytes || len(a.Commands) > maxEffects {
		t.Errorf("%.80q: %d bytes of text, %d commands", text, size, len(a.Commands))
	}
	var shown []string
	for _, e := range a.Evidence {
		shown = append(shown, e.Technique)
		if e.Line < 1 || e.Layer > len(a.Layers) || e.Text != shorten(text[e.Start:e.End], maxEvidenceBytes) {
			t.Errorf("%.80q: evidence %+v is not in the text", text, e)
		}
	}
	if !slices.Equal(sorted(shown), a.Techniques) {
		t.Errorf("%.80q: evidence for %q, techniques %q", text, shown, a.Techniques)
	}
}
