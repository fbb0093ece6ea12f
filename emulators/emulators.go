// Package emulators says what a persona is and what it is given. Each product has a package
// below this one, with a [Persona] that describes it. To serve one, make an [Install],
// and pass its [Env] to the persona's New function.
package emulators

import (
	"context"
	"net/http"

	"antlion/capture"
	"antlion/internal/worker/sandbox"
)

// Env is all that a persona knows of the sensor it runs in.
type Env struct {
	// Secret is random, differs between installs and outlives restarts. Names,
	// ids and keys are derived from it.
	Secret []byte
	// State is this persona's own.
	State State
	// Sandbox is the make-believe machine that submitted code runs on.
	Sandbox *sandbox.Sandbox
	// Bait, if set, sees each request before the persona does, and returns nil to pass it on.
	Bait func(*http.Request) *capture.Reply
	Options
}

// Options are the operator's choices. An empty list means the persona's own default.
type Options struct {
	// Pace makes replies take about as long as the real product's.
	Pace bool
	// Models are the names of the language models on offer, and Apps those of Agenta's applications.
	Models, Apps []string
	// Keys are accepted besides the stolen ones. AnyKey accepts every key.
	Keys   []string
	AnyKey bool
}

// State keeps what visitors create, such as accounts and keys, across
// restarts. It is bounded: past a visitor's share, or the total, the oldest
// items go.
type State interface {
	// Get returns the value stored under kind and key, or nil.
	Get(ctx context.Context, kind, key string) ([]byte, error)
	// Put stores or replaces a value, counting it against visitor's share.
	Put(ctx context.Context, kind, key, visitor string, value []byte) error
	// List returns the values of this kind whose key starts with prefix, oldest first.
	List(ctx context.Context, kind, prefix string) ([][]byte, error)
	// Delete removes a value, if it is there.
	Delete(ctx context.Context, kind, key string) error
}
