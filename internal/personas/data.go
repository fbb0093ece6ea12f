package personas

import (
	"context"
	"errors"
	"slices"

	"antlion/capture"
	"antlion/emulators"
	"antlion/internal/config"
	"antlion/internal/lists"
	"antlion/internal/ops/demo"
	"antlion/internal/redact"
	"antlion/internal/sim/host/profile"
	"antlion/internal/text/honeytoken"
	"antlion/internal/worker"
)

// Named returns the persona of this name, or the zero one.
func Named(name string) emulators.Persona {
	return find(func(p emulators.Persona) bool { return p.Name == name })
}

// At returns the persona that has this endpoint, or the zero one.
func At(e capture.Endpoint) emulators.Persona {
	return find(func(p emulators.Persona) bool { return slices.Contains(p.Endpoints, e) })
}

func find(wanted func(emulators.Persona) bool) emulators.Persona {
	if i := slices.IndexFunc(All, wanted); i >= 0 {
		return All[i]
	}
	return emulators.Persona{}
}

// Names returns the personas' names.
func Names() []string { return lists.Map(All, func(p emulators.Persona) string { return p.Name }) }

// Endpoints returns those that a collector accepts.
func Endpoints() []capture.Endpoint {
	return slices.Concat(lists.Map(All, func(p emulators.Persona) []capture.Endpoint { return p.Endpoints })...)
}

// Tokens returns the formats of the personas' own honeytokens.
func Tokens() []honeytoken.Format {
	return slices.Concat(lists.Map(All, func(p emulators.Persona) []honeytoken.Format { return p.Tokens })...)
}

// Schema returns the settings, with a port for each persona.
func Schema() config.Schema {
	return lists.Map(All, func(p emulators.Persona) config.Persona {
		return config.Persona{Name: p.Name, Title: p.Title, DefaultPort: p.Port}
	})
}

// Demo returns made-up traffic for every persona.
func Demo() *demo.Traffic {
	return demo.New(lists.Map(All, func(p emulators.Persona) demo.Target {
		return demo.Target{Name: p.Name, Health: p.Probe.Path, Campaigns: p.Demo}
	}))
}

// Redaction returns what a redactor needs. It covers personas that are off too, since they may once have been on.
func Redaction() redact.Config {
	return redact.Config{
		Identifiers: identifiers,
		Tokens:      Tokens(),
		Analyze: func(ctx context.Context, text string) (capture.Analysis, error) {
			a, err := worker.For(ctx, "redaction").Analyze(text)
			if _, lost := errors.AsType[*worker.Loss](err); lost {
				return capture.Analysis{Partial: true}, nil
			}
			return a, err
		},
	}
}

func identifiers(secret []byte, options config.Decoys) (ids []string) {
	for _, p := range All {
		ids = append(ids, profile.Identifiers(p.Name, secret)...)
		if p.Identifiers != nil {
			ids = append(ids, p.Identifiers(secret, emulators.Options(options))...)
		}
	}
	return ids
}
