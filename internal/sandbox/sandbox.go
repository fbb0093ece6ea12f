// Package sandbox lends a persona its visitor's make-believe machine for one
// request, and notes on the event what happened there.
package sandbox

import (
	"log/slog"
	"math/rand/v2"
	"time"

	"antlion/capture"
	"antlion/internal/honeytoken"
	"antlion/internal/sim"
	"antlion/internal/sim/budget"
	"antlion/internal/sim/host/profile"
)

// maxDelay is the most that sleeping delays a reply.
const maxDelay = 30 * time.Second

// limits are those of one request. The clock is only a backstop.
var limits = budget.Limits{Steps: 2_000_000, Bytes: 24 << 20, Depth: 8000, Time: 5 * time.Second}

// A Sandbox is one persona's machine, for all its visitors. It is safe for concurrent use.
type Sandbox struct {
	// Tokens tells a stolen key from a guessed one.
	Tokens *honeytoken.Mint

	persona string
	profile *profile.Profile
	pool    *Pool
	disks   *disks
	log     *slog.Logger
}

// New returns the named persona's sandbox.
func New(persona string, secret []byte, tokens *honeytoken.Mint, pool *Pool, log *slog.Logger) *Sandbox {
	return &Sandbox{Tokens: tokens, persona: persona, profile: profile.New(persona, secret), pool: pool, disks: newDisks(), log: log}
}

// Token returns the visitor's honeytoken of this name. One that then appears in
// the reply is recorded as issued.
func (s *Sandbox) Token(x *capture.Exchange, name string) string {
	return s.Tokens.Token(name, s.persona+" "+x.Visitor())
}

// Run calls fn, on a worker, with the visitor's machine, which must not be used
// afterwards. Whatever fn evaluates must have been submitted to x first.
func (s *Sandbox) Run(x *capture.Exchange, fn func(*sim.Machine)) {
	s.pool.Do(x.Visitor(), func() {
		now := x.ReplyTime()
		overlay := s.disks.take(x.Visitor(), now)
		defer s.disks.put(x.Visitor(), overlay, now)

		h := s.profile.Boot(overlay, now, func(name string) string { return s.Token(x, name) }, s.Tokens.Planted()...)
		pristine := h.Pristine()
		var written writtenFiles
		h.Wrote = written.add

		m := &sim.Machine{Host: h, Budget: budget.New(limits), Minor: s.profile.Python, Seed: rand.Uint64()}
		defer func() {
			m.Close()
			x.Delay(min(m.Slept, maxDelay))
			x.Leave(capture.Trace{Files: written.evidence(), Gaps: gapsOf(m), Tokens: s.tokensRead(pristine, m)})
			if m.Bug != nil {
				s.log.Error("bug in the simulation", "persona", s.persona, "error", m.Bug)
			}
		}()
		fn(m)
	})
}
