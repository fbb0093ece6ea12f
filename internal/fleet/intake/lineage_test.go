package intake

import (
	"math/rand/v2"
	"testing"
	"time"

	"antlion/capture"
)

func TestLineageDoesNotDependOnTheOrderOfArrival(t *testing.T) {
	const first, second = "sk-Zq3_vN8xLw0pTb5KmYc2Rg", "sk-my-own-backdoor-key-123"
	stolen := mint("a").Token("LITELLM_MASTER_KEY", "thief")
	using := func(source string, after time.Duration, key string, makes ...string) *capture.Event {
		e := bearing("a", source, after, key)
		e.MarkTokenUse(key)
		e.TokensIssued = makes
		for _, token := range append(makes, key) {
			if token != stolen {
				e.SetMadeWith(token, stolen)
			}
		}
		return e
	}
	theft := leak("a", "192.0.2.1", 0, stolen)
	making := using("192.0.2.3", 2*time.Hour, first, second)
	uses := []*capture.Event{using("192.0.2.4", 3*time.Hour, second), bearing("b", "192.0.2.5", 3*time.Hour, second)}
	stranger := bearing("b", "192.0.2.6", time.Hour, second) // sent it before the thief chose it
	events := append([]*capture.Event{theft, using("192.0.2.2", time.Hour, stolen, first), making, stranger}, uses...)
	for seed := range uint64(8) {
		r := newRig(t)
		random := rand.New(rand.NewPCG(seed, 1))
		random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
		for _, e := range events {
			r.add(1, e)
		}
		for _, use := range uses {
			if e := r.stored(use); e.Verdict != capture.Exploit || len(e.Leaks) != 1 || e.Leaks[0].Event != theft.ID ||
				e.Leaks[0].MadeWith != stolen || e.Leaks[0].MadeIn != making.ID {
				t.Errorf("seed %d, sensor %s: %s with %+v", seed, e.Sensor, e.Verdict, e.Leaks)
			}
		}
		if e := r.stored(stranger); len(e.TokensUsed) > 0 {
			t.Errorf("seed %d: the stranger is accused", seed)
		}
	}
}
