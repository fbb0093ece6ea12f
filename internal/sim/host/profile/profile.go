// Package profile holds the machine that each persona claims to run on.
package profile

import (
	"time"

	"antlion/internal/sim/host"
)

// A Profile is one persona's container in one install. It is safe for concurrent use.
type Profile struct {
	// Python is the minor version of Python 3 in the container.
	Python int
}

// New returns the named persona's container. Its names and ids come from secret.
func New(persona string, secret []byte) *Profile {
	return &Profile{Python: map[string]int{"litellm": 13, "agenta": 11, "smolagents": 10}[persona]}
}

// Boot starts the application's process for one visitor. token returns that
// visitor's honeytoken of a name such as "OPENAI_API_KEY".
func (p *Profile) Boot(overlay *host.Overlay, now time.Time, token func(name string) string) *host.Host {
	return host.Neutral()
}
