package view

import (
	"strings"
	"testing"

	"antlion/capture"
)

func TestClassifiedShowsLayersAndEffects(t *testing.T) {
	p := &capture.Payload{Text: "exec(x)\n", Analysis: capture.Analysis{
		Verdict: capture.Exploit, Severity: capture.SeverityHigh, Partial: true,
		Evidence: []capture.Evidence{{Technique: "direct-import", End: 4, Layer: 1}},
		Layers:   []capture.Layer{{Kind: "python", Via: []string{"base64", "exec"}, Text: "import os"}, {Kind: "shell", Parent: 1, Text: "id"}},
		Effects:  []capture.Effect{{Kind: "command", Subject: "id", Line: 1, Layer: 1}, {Kind: "read-file", Subject: "/etc/hostname"}},
	}}
	const want = `a.yaml: exploit (high), partial
Partial      a limit cut the analysis short, so there may be more to find

  9 | exec(x)
    : ^^^^ direct-import (in layer 1)

Layer 1: python, from the source by base64 > exec
  1 | import os

Layer 2: shell, from layer 1
  1 | id

Effects, in order
   1. command    id  (line 9, layer 1)
   2. read-file  /etc/hostname

`
	if got := render(t, 0, func(s *Screen) { s.Classified("a.yaml", p, 9) }); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestProgressDrawsOnlyOnATerminal(t *testing.T) {
	for terminal, want := range map[bool]string{false: "", true: eraseLine + "Events [                        ]   0%  0/4" + eraseLine} {
		var out strings.Builder
		s := NewScreen(&out)
		s.Terminal, s.Width = terminal, 0
		if NewProgress(s, "Events", 4).Clear(); out.String() != want {
			t.Errorf("terminal %v: got %q", terminal, out.String())
		}
	}
}
