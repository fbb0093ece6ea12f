// Package profile builds the machine that a persona claims to run on. The persona gives a [Container].
package profile

import (
	"crypto/hmac"
	"crypto/sha256"
	"slices"
	"time"

	"antlion/internal/sim/host"
	"antlion/internal/sim/varying"
)

// A Profile is one persona's container in one install. It is safe for concurrent use.
type Profile struct {
	// Python is the minor version of Python 3 in the container.
	Python int

	// Draws are all that it took from the install's secret, which they do not reveal.
	Draws Draws

	image *host.Image
	// The container first started at firstStart, bootLead after its kernel, and
	// both start afresh every cycle.
	firstStart      time.Time
	bootLead, cycle time.Duration
}

// New builds the named persona's container, or a plain one if that is nil. Its names and ids come from secret.
func New(persona string, container Container, secret []byte) *Profile {
	draws := Draws{}
	p := build(container, func(purpose string) []byte {
		draws[purpose] = draw(persona, secret, purpose)
		return draws[purpose]
	})
	p.Draws = draws
	return p
}

func draw(persona string, secret []byte, purpose string) []byte {
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte("host " + persona + " " + purpose))
	return mac.Sum(nil)
}

// Draws are random bytes, by their purpose.
type Draws map[string][]byte

// Rebuild returns the same container in a process that must not have the secret.
func (d Draws) Rebuild(container Container) *Profile {
	return build(container, func(purpose string) []byte { return d[purpose] })
}

func build(container Container, draw func(purpose string) []byte) *Profile {
	const day = 24 * 60 * 60
	if container == nil {
		container = plain
	}
	b := newBuilder(draw)
	container(b)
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
	started := now.Add(-((now.Sub(p.firstStart)%p.cycle + p.cycle) % p.cycle))
	h.Started, h.Booted = varying.Of(h.Witness, started), varying.Of(h.Witness, started.Add(-p.bootLead))

	env := p.image.Env
	if len(planted) > 0 {
		env = slices.Clone(env)
	}
	for _, name := range planted {
		if i := slices.IndexFunc(env, func(v host.Variable) bool { return v.Name == name }); i >= 0 {
			env[i].Value = host.TokenMark(name)
		} else {
			env = append(env, host.Variable{Name: name, Value: host.TokenMark(name)})
		}
	}
	h.Start(env, token)
	return h
}

// Restore makes the overlay that had these changes.
func (p *Profile) Restore(changes []host.Change) *host.Overlay { return p.image.Restore(changes) }
