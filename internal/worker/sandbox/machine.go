package sandbox

import (
	"math/rand/v2"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"antlion/capture"
	"antlion/internal/classify"
	"antlion/internal/sim"
	"antlion/internal/sim/budget"
	"antlion/internal/sim/host"
	"antlion/internal/sim/host/profile"
	"antlion/internal/worker"
)

const (
	// maxDelay is the most that sleeping delays a reply.
	maxDelay = 30 * time.Second
	// maxBug bounds the report of a panic in the log.
	maxBug = 8 << 10
	// maxProfiles is more than a sensor has personas.
	maxProfiles = 16
)

// limits are those of one request. The worker's own are the backstop.
var limits = budget.Limits{Steps: 2_000_000, Bytes: 24 << 20, Depth: 8000}

// profiles are the containers that this worker has built, by their draws.
var profiles, _ = lru.New[string, *profile.Profile](maxProfiles) // fails only for a size below 1

// A disk is what one visitor has left on a machine.
type disk struct {
	Changes []host.Change
	Memory  []byte
}

// use makes the machine, in a worker, and calls run with it.
func (s setting) use(run func(*sim.Machine)) (o outcome) {
	container, built := profiles.Get(string(s.Draws))
	if !built {
		container = worker.Unpack[profile.Draws](s.Draws).Rebuild(containers[s.Persona])
		profiles.Add(string(s.Draws), container)
	}
	kept := worker.Unpack[disk](s.Disk)
	overlay := container.Restore(kept.Changes)
	h := container.Boot(overlay, s.Now, func(name string) string { return s.Tokens[name] }, s.Planted...)
	pristine := h.Pristine()
	var written writtenFiles
	h.Wrote = written.add
	var gaps gapList
	m := &sim.Machine{
		Host: h, Budget: budget.New(limits), Minor: container.Python, Seed: rand.Uint64(), Memory: kept.Memory,
		Gap: gaps.add,
	}

	run(m)
	m.Close()

	o.Delay = min(m.Slept, maxDelay)
	o.Trace = capture.Trace{Files: written.evidence(), Gaps: gaps, Tokens: s.tokensRead(pristine, m)}
	if leaked := len(o.Trace.Tokens) > 0; leaked || m.Touched {
		added := func(path string) string { return written.added(path, pristine) }
		o.Trace.Run = classify.SumUp(m.Effects, added, leaked)
	}
	if kept = (disk{overlay.Changes(), m.Memory}); len(kept.Changes) > 0 || len(kept.Memory) > 0 {
		o.Disk = worker.Pack(kept)
	}
	o.Repeatable = s.Disk == nil && o.Disk == nil && m.Repeatable()
	if m.Bug != nil {
		o.Bug = m.Bug.Error()
	}
	return o
}
