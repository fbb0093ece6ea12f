package sim

import (
	"strconv"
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
