package classify

import (
	"slices"
	"strings"

	"antlion/capture"
	"antlion/internal/classify/hostpath"
	"antlion/internal/classify/taxonomy"
	"antlion/internal/sim/effect"
)

// The limits on a [capture.Run].
const (
	MaxRunItems = maxEffects
	MaxRunBytes = 64 << 10
	// maxRunEffectBytes keeps a few long effects from crowding out the rest.
	maxRunEffectBytes = 2 << 10
)

// SumUp says what a real run amounts to, by the rules that sum up an analysis. The run must have touched the host.
// written returns what it put in a file, and leaked says that it was given a secret.
func SumUp(effects []effect.Effect, written func(path string) string, leaked bool) capture.Run {
	f, seen := newFindings(), make(map[effect.Effect]bool, len(effects))
	for _, caused := range effects {
		if d := (action{Effect: caused, observed: true}); !seen[caused] && !d.isNoise() {
			seen[caused], f.actions = true, append(f.actions, d)
		}
	}
	f.readWritten(written)
	ran := f.actions[:min(len(f.actions), MaxRunItems)]
	if slices.ContainsFunc(f.actions, func(d action) bool { return d.content != "" && hostpath.IsStartup(d.Subject) }) {
		// What cron would fetch later is an indicator, although it is no effect of this run.
		newExamination(f).runStartupFiles()
	}
	intents, commands, indicators := f.summarize()
	if leaked {
		intents = slices.DeleteFunc(intents, func(intent string) bool { return intent == taxonomy.Probe })
		intents = sorted(append(intents, taxonomy.CredentialTheft))
	}
	run := capture.Run{Severity: severity(capture.Analysis{Intents: intents}), Intents: intents}
	room := MaxRunBytes - len(strings.Join(intents, ""))
	run.Indicators = fitting(indicators, &room, MaxRunBytes/4)
	run.Commands = fitting(commands, &room, MaxRunBytes/4)
	for _, d := range ran {
		e := capture.Effect{Kind: string(d.Kind), Subject: shown(d.Subject), Detail: shown(d.Detail)}
		if size := len(e.Kind) + len(e.Subject) + len(e.Detail); size <= room {
			run.Effects, room = append(run.Effects, e), room-size
		}
	}
	return run
}

func shown(text string) string {
	return shorten(strings.ToValidUTF8(text, "\ufffd"), maxRunEffectBytes)
}

// fitting returns the texts that fit in a share of the room, and takes their size from it.
func fitting(texts []string, room *int, share int) (kept []string) {
	for _, text := range texts {
		if text = strings.ToValidUTF8(text, "\ufffd"); len(text) <= share && len(kept) < MaxRunItems {
			kept, share, *room = append(kept, text), share-len(text), *room-len(text)
		}
	}
	return kept
}
