// Package redact takes out of visitors' text whatever would unmask the sensor.
//
// A secret in plain sight is replaced. One in an encoding cannot be, so the text
// around it is withheld. So is a text that could not be searched to the end.
package redact

import (
	"context"
	"slices"
	"strings"
	"sync"

	"antlion/capture"
	"antlion/internal/config"
	"antlion/internal/store/search"
	"antlion/internal/store/sensors"
	"antlion/internal/text/honeytoken"
)

// Placeholder stands where a secret was.
const Placeholder = "[REDACTED]"

// Config is what a redactor is handed of the personas and the classifier, neither of which it imports.
type Config struct {
	// Identifiers returns the names and ids that the personas derive from an install's secret.
	Identifiers func(secret []byte, options config.Decoys) []string
	// Tokens are the formats of the personas' own honeytokens.
	Tokens []honeytoken.Format
	// Analyze classifies text. An error says that this could not be tried.
	Analyze func(ctx context.Context, text string) (capture.Analysis, error)
}

// A Redactor knows the names, addresses and honeytokens of one install, and of the sensors
// that it collects from. It is safe for concurrent use.
type Redactor struct {
	install *install
	// local is secret only in the requests at hand. Visitors choose it.
	local secrets
}

type install struct {
	config  Config
	search  *search.Store
	sensors *sensors.Store

	mu        sync.RWMutex
	secrets   secrets
	tokens    tokens
	lastToken int64
	oddTokens int
	oddMade   int // those that visitors made, which must not use up the sensors' room
	fleet     fleet
}

// New gathers the secrets from the settings, the install's secret and its store.
func New(ctx context.Context, secret []byte, search *search.Store, sensors *sensors.Store,
	settings config.Settings, c Config) (*Redactor, error) {
	in := &install{config: c, search: search, sensors: sensors}
	in.tokens = tokens{mint: honeytoken.NewMint(secret, nil, c.Tokens), issued: map[uint64]issuedToken{}}
	s := &in.secrets
	s.addSensor(settings.Name)
	own := c.Own(secret, settings)
	for _, host := range own.Hosts {
		if network, ok := parseNetwork(host); ok {
			s.addNetwork(network)
		} else {
			s.addSensor(host)
		}
	}
	for _, key := range own.Keys {
		s.addKey(key)
	}
	r := &Redactor{install: in}
	if err := r.Reload(ctx); err != nil {
		return nil, err
	}
	return r, nil
}

// Reload picks up the names, addresses and honeytokens that the store has learned since.
func (r *Redactor) Reload(ctx context.Context) error {
	in := r.install
	listeners, err := in.sensors.Listeners(ctx)
	if err != nil {
		return err
	}
	scope, err := in.sensors.Scope(ctx)
	if err != nil {
		return err
	}
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, l := range listeners {
		in.secrets.addSensor(l.Sensor)
		if isMachineAddress(l.IP) {
			in.secrets.addAddress(l.IP)
		}
	}
	if err := in.fleet.reload(ctx, in.sensors); err != nil {
		return err
	}
	in.lastToken, err = in.search.HoneytokensAfter(ctx, in.lastToken, func(token string, made bool) {
		switch foreign := scope.Fleet || made; {
		case made && strings.Contains(token, ":"):
			// An account, whose maker chose all of it, and could have made it somebody's address or URL.
		case in.tokens.mint.Name(token) != "", foreign && looksMinted(token):
			in.tokens.remember(token)
		case !foreign:
			in.secrets.addKey(token)
		case in.oddTokens < maxOddTokens && !made && isKey(token):
			in.oddTokens++
			in.secrets.addKey(token)
		case in.oddMade < maxOddTokens && made && isKey(token):
			in.oddMade++
			in.secrets.addKey(token)
		}
	})
	return err
}

// Text replaces each secret in plain sight with [Placeholder]. Ask
// [Redactor.Reveals] about the result before publishing it.
func (r *Redactor) Text(text string) string { return replace(text, r.find(text, false)) }

// Reveals reports whether text holds a secret, plainly or in a common encoding.
func (r *Redactor) Reveals(text string) bool { return searchDecodings(text, r.find) }

// Safe returns text without its secrets, or only [Placeholder] if one is encoded.
func (r *Redactor) Safe(text string) string {
	if text = r.Text(text); r.Reveals(text) {
		return Placeholder
	}
	return text
}

func (r *Redactor) find(text string, decoded bool) []span {
	lower := lowerASCII(text)
	r.install.mu.RLock()
	defer r.install.mu.RUnlock()
	return slices.Concat(r.install.secrets.find(lower, decoded), r.install.fleet.secrets.find(lower, decoded), r.local.find(lower, decoded),
		r.install.tokens.find(text, lower))
}

// A span is a range of bytes in a text.
type span struct{ start, end int }

// replace puts one placeholder for each group of overlapping spans.
func replace(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	var out strings.Builder
	done := 0
	for _, s := range spans {
		if s.start >= done {
			out.WriteString(text[done:s.start])
			out.WriteString(Placeholder)
		}
		done = max(done, s.end)
	}
	return out.String() + text[done:]
}
