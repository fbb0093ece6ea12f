package classify

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"antlion/capture"
	"antlion/internal/testkit/slow"
)

var samplesFile = flag.String("samples", "", "score this file of labelled samples instead of the test data")

// A score compares analyses with labels.
type score struct {
	exploits, found, others, falseAlarms int
	// Techniques are counted over all samples, one for each label.
	agreed, labelled, reported int
	// values counts labelled commands and indicators.
	values, recovered, extra int
}

func shared(a, b []string) (n int) {
	for _, s := range a {
		if slices.Contains(b, s) {
			n++
		}
	}
	return n
}

func (c *score) add(s sample, a capture.Analysis) {
	switch flagged := a.Verdict == capture.Exploit; {
	case s.Verdict == capture.Exploit && flagged:
		c.exploits, c.found = c.exploits+1, c.found+1
	case s.Verdict == capture.Exploit:
		c.exploits++
	case flagged:
		c.others, c.falseAlarms = c.others+1, c.falseAlarms+1
	default:
		c.others++
	}
	c.agreed, c.labelled, c.reported = c.agreed+shared(s.Techniques, a.Techniques), c.labelled+len(s.Techniques), c.reported+len(a.Techniques)
	recovered := shared(s.Commands, a.Commands) + shared(s.Indicators, a.Indicators)
	c.values, c.recovered = c.values+len(s.Commands)+len(s.Indicators), c.recovered+recovered
	c.extra += len(a.Commands) + len(a.Indicators) - recovered
}

func ratio(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }

// differences says where an analysis departs from a sample's labels.
func differences(s sample, a capture.Analysis) (all string) {
	for _, field := range []struct {
		name      string
		got, want []string
	}{
		{"verdict", []string{string(a.Verdict)}, []string{string(s.Verdict)}},
		{"techniques", a.Techniques, s.Techniques},
		{"intents", a.Intents, s.Intents},
		{"commands", a.Commands, s.Commands},
		{"indicators", a.Indicators, s.Indicators},
	} {
		if !slices.Equal(field.got, sorted(field.want)) {
			all += fmt.Sprintf("\n%s %q, labelled %q", field.name, field.got, field.want)
		}
	}
	return all
}

// TestAccuracy holds a file of samples to the targets. With -v it prints the figures and every miss.
func TestAccuracy(t *testing.T) {
	slow.Test(t)
	samples := labelled(t)
	if *samplesFile != "" {
		samples = readSamples(t, *samplesFile)
	}
	var c score
	for _, s := range samples {
		a := Analyze(s.Text)
		if miss := differences(s, a); miss != "" {
			t.Logf("%s: %.400q%s", s.ID, s.Text, miss)
		}
		c.add(s, a)
	}
	found, falseAlarms := ratio(c.found, c.exploits), ratio(c.falseAlarms, c.others)
	f1, recovered := ratio(2*c.agreed, c.labelled+c.reported), ratio(c.recovered, c.values)
	t.Logf("exploits found: %.1f%% (%d of %d)", 100*found, c.found, c.exploits)
	t.Logf("false alarms: %.1f%% (%d of %d)", 100*falseAlarms, c.falseAlarms, c.others)
	t.Logf("technique F1: %.3f", f1)
	t.Logf("commands and indicators exact: %.1f%% (%d of %d, and %d that are not labelled)", 100*recovered, c.recovered, c.values, c.extra)
	if found < 0.98 || falseAlarms > 0.01 || f1 < 0.92 || recovered < 0.95 {
		t.Error("the targets are 98% found, at most 1% false alarms, an F1 of 0.92 and 95% exact")
	}
}
