package emulators_test

import (
	"encoding/json"
	"strings"
	"testing"

	"antlion/capture"
	"antlion/emulators"
	"antlion/emulators/agenta"
	"antlion/emulators/litellm"
	"antlion/emulators/smolagents"
	"antlion/internal/classify/signature"
)

func TestRecordedTrafficIsNoWebExploit(t *testing.T) {
	for name, persona := range map[string]func(emulators.Env) capture.Decoy{
		"litellm": litellm.New, "agenta": agenta.New, "smolagents": smolagents.New,
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, persona, t.TempDir())
			for line := range strings.Lines(readFile(t, "testdata/"+name+".jsonl")) {
				var r recording
				must(t, json.Unmarshal([]byte(line), &r))
				s.open(r.wire())
				e := s.lastEvent()
				for _, found := range signature.Shipped().Match(&e) {
					if found.Severity > capture.SeverityNone || e.Routed() {
						t.Errorf("%s matches %s", r.Name, found.Name)
					}
				}
			}
		})
	}
}
