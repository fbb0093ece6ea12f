package sensor

import (
	"strings"
	"testing"

	"antlion/capture"
)

func TestAnExploitsLineSaysWhatItWas(t *testing.T) {
	for want, e := range map[string]capture.Event{
		"code-execution  download": {
			Run: capture.Run{Severity: capture.SeverityCritical, Intents: []string{"download"}},
		},
		`web-exploit log4shell model a\x1b`: {
			Signatures: []capture.Signature{{Name: "log4shell", Severity: capture.SeverityHigh}}, Model: "a\x1b",
		},
	} {
		e.Conclude(nil)
		if line := newTicker(nil, false).format(sightingOf(&e)); !strings.HasSuffix(line, want) {
			t.Errorf("got %q, want it to end in %q", line, want)
		}
	}
}
