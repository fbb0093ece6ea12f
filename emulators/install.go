package emulators

import (
	"cmp"
	"log/slog"

	"antlion/capture"
	"antlion/internal/classify/taxonomy"
	"antlion/internal/text/honeytoken"
	"antlion/internal/worker"
	"antlion/internal/worker/sandbox"
)

// An Install is what the personas of one sensor share, so that a key stolen from one is known at all.
type Install struct {
	secret []byte
	tokens *honeytoken.Mint
	log    *slog.Logger
}

// NewInstall returns an install of these personas. secret is as in [Env]. planted has the
// operator's own honeytokens, by the variable that holds each. It and log may be nil.
func NewInstall(secret []byte, planted map[string]string, log *slog.Logger, personas ...Persona) *Install {
	var formats []honeytoken.Format
	for _, p := range personas {
		formats = append(formats, p.Tokens...)
	}
	return &Install{secret, honeytoken.NewMint(secret, planted, formats), cmp.Or(log, slog.Default())}
}

// Env returns what the named persona needs, with a sandbox of its own. The caller may add a bait and options.
func (in *Install) Env(persona string, state State) Env {
	return Env{Secret: in.secret, State: state, Sandbox: sandbox.New(persona, in.secret, in.tokens, in.log)}
}

// RecorderConfig returns that of a recorder which classifies payloads in workers, and knows the install's honeytokens.
func (in *Install) RecorderConfig(store capture.Store) capture.RecorderConfig {
	return capture.RecorderConfig{
		Store: store, Logger: in.log, Examine: worker.Examine, FindTokens: in.tokens.Find, Attribute: taxonomy.Attribute,
	}
}
