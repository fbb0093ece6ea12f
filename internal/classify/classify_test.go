package classify

import (
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"antlion/capture"
)

type sample struct {
	ID, Text                                  string
	Verdict                                   capture.Verdict
	Techniques, Intents, Commands, Indicators []string
}

func labelled(t testing.TB) (samples []sample) {
	data, err := os.ReadFile("testdata/labelled.jsonl")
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

// needsValues reports whether some of a sample's labels show only once strings are joined or decoded.
func (s sample) needsValues() bool {
	return slices.Contains(s.Techniques, nameObfuscation) || slices.Contains(s.Techniques, encodedPayload) || strings.Contains(s.Text, `(f"`)
}

func TestLabelledSamples(t *testing.T) {
	for _, s := range labelled(t) {
		a := Analyze(s.Text)
		checkWellFormed(t, s.Text, a)
		got := sample{s.ID, s.Text, a.Verdict, a.Techniques, a.Intents, a.Commands, a.Indicators}
		if !s.needsValues() {
			if !reflect.DeepEqual(got, s) {
				t.Errorf("\n got %q\nwant %q", got, s)
			}
			continue
		}
		if a.Verdict != s.Verdict {
			t.Errorf("%s: verdict %s, want %s", s.ID, a.Verdict, s.Verdict)
		}
		for _, technique := range a.Techniques {
			if !slices.Contains(s.Techniques, technique) {
				t.Errorf("%s: %s is not among %q", s.ID, technique, s.Techniques)
			}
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
	var shown []string
	for _, e := range a.Evidence {
		shown = append(shown, e.Technique)
		if e.Line < 1 || e.Text != shorten(text[e.Start:e.End], maxEvidenceBytes) {
			t.Errorf("%.80q: evidence %+v is not in the text", text, e)
		}
	}
	if !slices.Equal(sorted(shown), a.Techniques) {
		t.Errorf("%.80q: evidence for %q, techniques %q", text, shown, a.Techniques)
	}
}

func TestSplicedSamplesGiveWellFormedAnalyses(t *testing.T) {
	samples := rapid.SampledFrom(labelled(t))
	rapid.Check(t, func(t *rapid.T) {
		text := ""
		for _, s := range rapid.SliceOfN(samples, 1, 4).Draw(t, "samples") {
			start := rapid.IntRange(0, len(s.Text)).Draw(t, "start")
			text += s.Text[start:rapid.IntRange(start, len(s.Text)).Draw(t, "end")]
		}
		checkWellFormed(t, text, examine(text).analysis(text))
		LooksLikeCode(text)
	})
}

// FuzzAnalyze calls examine, since Analyze would hide a panic.
func FuzzAnalyze(f *testing.F) {
	for _, s := range labelled(f) {
		f.Add(s.Text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		a := examine(text).analysis(text)
		checkWellFormed(t, text, a)
		checkWellFormed(t, text, scan(text).analysis(text))
		if again := Analyze(text); !reflect.DeepEqual(a, again) {
			t.Errorf("%q: %+v, then %+v", text, a, again)
		}
		LooksLikeCode(text)
	})
}
