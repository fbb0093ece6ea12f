package sim

import (
	"strconv"
	"strings"
	"testing"

	"antlion/internal/sim/effect"
)

func TestAFloodOfEffectsHidesNoRead(t *testing.T) {
	var m Machine
	for i := range 2 * maxEffects {
		m.cause(effect.Effect{Kind: effect.Command, Subject: strconv.Itoa(i)})
		m.cause(effect.Effect{Kind: effect.ReadFile, Subject: "/etc/hostname"})
	}
	theft := effect.Effect{Kind: effect.ReadEnv, Subject: "HF_TOKEN"}
	if m.cause(theft); len(m.Effects) != maxEffects+2 || m.Effects[maxEffects+1] != theft {
		t.Errorf("kept %d effects, the last being %v", len(m.Effects), m.Effects[len(m.Effects)-1])
	}
}

func TestScrubRemovesEachSpellingOfAMark(t *testing.T) {
	const unclosed = 20_000
	for text, want := range map[string]string{
		`a‹x›b\u2039x\u203ac\xe2\x80\xb9x\xe2\x80\xbad`: "abcd",
		strings.Repeat(`\u2039‹›`, unclosed):            strings.Repeat(`\u2039`, unclosed),
	} {
		if got := Scrub(text); got != want {
			t.Errorf("Scrub(%.60q) = %.60q", text, got)
		}
	}
}
