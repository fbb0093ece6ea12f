// Package sandbox runs a persona's programs in a worker, on their visitor's
// make-believe machine, and notes on the event what happened there.
package sandbox

import (
	"log/slog"

	"antlion/capture"
	"antlion/internal/sim/host/profile"
	"antlion/internal/text/honeytoken"
	"antlion/internal/worker"
)

// A Sandbox is one persona's machine, for all its visitors. It is safe for concurrent use.
type Sandbox struct {
	// Tokens tells a stolen key from a guessed one.
	Tokens *honeytoken.Mint

	persona string
	// draws are those of the persona's profile, packed.
	draws []byte
	disks *disks
	memo  *memo
	log   *slog.Logger
}

// containers are the personas' own, by name. Like jobs, they are complete once the program is initialised.
var containers = map[string]profile.Container{}

// Offer is [worker.Offer] for a persona, whose container a worker needs too.
func Offer(persona string, container profile.Container, jobs ...worker.Offering) {
	containers[persona] = container
	worker.Offer(jobs...)
}

// New returns the named persona's sandbox. One that was not offered has a plain container.
func New(persona string, secret []byte, tokens *honeytoken.Mint, log *slog.Logger) *Sandbox {
	draws := worker.Pack(profile.New(persona, containers[persona], secret).Draws)
	return &Sandbox{Tokens: tokens, persona: persona, draws: draws, disks: newDisks(), memo: newMemo(), log: log}
}

// Token returns the visitor's honeytoken of this name. One that then appears in
// the reply is recorded as issued.
func (s *Sandbox) Token(x *capture.Exchange, name string) string {
	return s.Tokens.Token(name, s.owner(x))
}

func (s *Sandbox) owner(x *capture.Exchange) string { return s.persona + " " + x.Visitor() }
