package rollup_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"antlion/capture"
	"antlion/internal/store/merge"
	"antlion/internal/store/retention"
	"antlion/internal/store/rollup"
	"antlion/internal/testkit/storetest"
)

// A history is a store to which things happen at random.
type history struct {
	*storetest.Store
	*rand.Rand
	version int // the classifier's
}

// analyse gives a text another verdict, techniques and indicators with each version.
func (h *history) analyse(text string) capture.Analysis {
	bits := capture.HashOf(fmt.Sprint(text, h.version))
	some := func(names string, bits byte) (chosen []string) {
		for i, name := range strings.Fields(names) {
			if bits>>i&1 == 1 {
				chosen = append(chosen, name)
			}
		}
		return chosen
	}
	return capture.Analysis{
		Version: h.version, Verdict: []capture.Verdict{capture.Benign, capture.Mention, capture.Exploit}[bits[0]%3],
		Severity: capture.Severity(bits[1] % 5), Family: "family", Techniques: some("a b c", bits[2]),
		Indicators: some("a.example b.example c.example", bits[3]),
	}
}

func (h *history) token() string { return fmt.Sprint("token-", h.IntN(6)) }

func (h *history) event() *capture.Event {
	text := fmt.Sprint("payload ", h.IntN(8))
	payloads := []*capture.Payload{
		{Hash: capture.HashOf(text), Text: text, Analysis: h.analyse(text)},
		{Hash: capture.HashOf(text + "!"), Text: text + "!", Analysis: h.analyse(text + "!")},
	}
	e := storetest.RandomEvent(h.Rand, payloads)
	e.Time, e.Findings, e.TokensUsed, e.TokensIssued = h.moment(), nil, nil, nil
	e.Conclude(nil)
	return e
}

func (h *history) moment() time.Time {
	return storetest.Noon.AddDate(-1, 0, 0).Add(time.Duration(h.IntN(4*60)) * time.Minute)
}

// steps are what can happen.
var steps = []struct {
	name string
	run  func(*history)
}{
	{"save", func(h *history) { h.Save(h.event(), h.event(), h.event()) }},
	{"save a text before its event", func(h *history) {
		text := fmt.Sprint("payload ", h.IntN(8))
		h.Must(h.SavePayload(h.T.Context(), &capture.Payload{Hash: capture.HashOf(text), Text: text}, h.moment()))
	}},
	{"catch up", func(h *history) { h.Rollups.CatchUp(h.T.Context()) }},
	{"upgrade the classifier", func(h *history) { h.version++ }},
	{"reclassify", func(h *history) {
		h.Must(h.Revise.Reclassify(h.T.Context(), h.version, h.analyse, func(_, _ capture.Analysis) {}))
	}},
	{"refresh", (*history).refresh},
	{"merge uses and a leak", func(h *history) {
		leak := h.event()
		leak.TokensIssued = []string{h.token()}
		_, err := h.Parts.Merge.Merge(h.T.Context(), []merge.Incoming{
			{Event: h.event(), Candidates: []string{h.token()}}, {Event: h.event(), Candidates: []string{h.token()}},
			{Event: leak},
		}, nil)
		h.Must(err)
	}},
	{"remove the old", func(h *history) {
		keeper := h.Retention.Keep(retention.Limits{Budget: 1 << 30, MaxAge: time.Since(h.moment().Add(time.Second))})
		for more := true; more; {
			var err error
			more, err = keeper.Tidy(h.T.Context())
			h.Must(err)
		}
		// The next write would otherwise find the limit in force.
		h.Retention.Keep(retention.Limits{Budget: 1 << 30})
	}},
}

func (h *history) refresh() { h.Must(h.Revise.RefreshEvents(h.T.Context(), nil, func(int, int) {})) }

func TestFiguresEqualARecountAfterAnyHistory(t *testing.T) {
	seeds := uint64(20)
	if testing.Short() {
		seeds = 3
	}
	var lateUses, removed int
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			h := &history{storetest.New(t), rand.New(rand.NewPCG(seed, 0)), 1}
			var recount storetest.Recount
			var taken []string
			for range 6 {
				for range 10 {
					step := steps[h.IntN(len(steps))]
					step.run(h)
					recount.Observe(h.Store)
					taken = append(taken, step.name)
				}
				h.refresh()
				h.Rollups.CatchUp(t.Context())
				if differences := recount.Differences(h.Store); len(differences) > 0 {
					t.Fatalf("after %s:\n%s", strings.Join(taken, ", "), strings.Join(differences, "\n"))
				}
				lateUses += h.Count("late_token_uses")
			}
			removed += h.Count("retention WHERE removed > 0")
		})
	}
	if !t.Failed() && (lateUses == 0 || removed == 0) {
		t.Errorf("%d late uses were seen, and %d histories had a removal", lateUses, removed)
	}
}

func TestStrayPathsAreTheNewAndTheRising(t *testing.T) {
	s := storetest.New(t)
	for path, counts := range map[string][2]int{"/new": {0, 1}, "/rising": {2, 6}, "/steady": {3, 6}, "/gone": {1, 0}} {
		for hour, n := range counts {
			for range n {
				e := storetest.EventFrom("203.0.113.7", time.Duration(hour)*time.Hour)
				e.Target, e.Head, e.Unrouted = path, []byte(path), true
				s.Save(e)
			}
		}
	}
	got, err := s.Rollups.StrayPaths(t.Context(), storetest.Noon, storetest.Noon.Add(time.Hour), 10)
	want := []rollup.StrayPath{{Path: "/rising", Events: 6, Before: 2}, {Path: "/new", New: true, Events: 1}}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}
