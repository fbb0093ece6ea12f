// Package profile holds the machine that each persona claims to run on.
package profile

import (
	"slices"
	"strings"
	"time"

	"antlion/internal/sim/host"
)

// A Profile is one persona's container in one install. It is safe for concurrent use.
type Profile struct {
	// Python is the minor version of Python 3 in the container.
	Python int

	image *host.Image
	// The container first started at firstStart, bootLead after its kernel, and
	// both start afresh every cycle.
	firstStart      time.Time
	bootLead, cycle time.Duration
}

// New returns the named persona's container. Its names and ids come from secret.
// A persona that has no container of its own gets a plain one.
func New(persona string, secret []byte) *Profile {
	const day = 24 * 60 * 60
	b := newBuilder(persona, secret)
	switch persona {
	case "litellm":
		b.liteLLM()
	case "agenta":
		b.agenta()
	case "smolagents":
		b.smolagents()
	default:
		b.plain()
	}
	b.addRuntimeFiles()
	b.addProc()
	return &Profile{
		Python: b.minor, image: b.Image,
		firstStart: b.deployed.Add(b.seconds("first start", 60, 3600)),
		bootLead:   b.seconds("boot", 600, 30*day),
		cycle:      b.seconds("cycle", 200*day, 400*day),
	}
}

// Boot starts the application's process for one visitor. token returns that
// visitor's honeytoken of a name such as "OPENAI_API_KEY". The planted names
// become variables too, if the container lacks them.
func (p *Profile) Boot(overlay *host.Overlay, now time.Time, token func(name string) string, planted ...string) *host.Host {
	h := host.New(p.image, overlay, now)
	h.Token = token
	h.Started = now.Add(-((now.Sub(p.firstStart)%p.cycle + p.cycle) % p.cycle))
	h.Booted = h.Started.Add(-p.bootLead)

	env := slices.Clone(p.image.Env)
	for i, v := range env {
		env[i].Value = fillTokens(v.Value, token)
	}
	for _, name := range planted {
		if i := slices.IndexFunc(env, func(v host.Variable) bool { return v.Name == name }); i >= 0 {
			env[i].Value = token(name)
		} else {
			env = append(env, host.Variable{Name: name, Value: token(name)})
		}
	}
	h.Start(env)
	return h
}

// tokenOpen and tokenClose surround the name of a honeytoken in a variable or file.
const tokenOpen, tokenClose = "«", "»"

func fillTokens(text string, token func(string) string) string {
	before, rest, found := strings.Cut(text, tokenOpen)
	if !found {
		return text
	}
	name, after, _ := strings.Cut(rest, tokenClose)
	return before + token(name) + fillTokens(after, token)
}
