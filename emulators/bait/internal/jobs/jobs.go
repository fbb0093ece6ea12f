// Package jobs runs the code that a bait has found in a request. It runs only in workers.
package jobs

import (
	"encoding/json"
	"errors"
	"strings"

	"antlion/internal/sim"
	"antlion/internal/worker"
	"antlion/internal/worker/sandbox"
)

const (
	// MaxValue bounds each part of an outcome, and so what one placeholder puts into a reply.
	MaxValue  = 256 << 10
	maxErrors = 4096
)

var languages = map[string]func(*sim.Machine, string) Outcome{
	"python":             inPython((*evaluation).program),
	"python-definitions": inPython((*evaluation).definitions),
	"template":           inPython((*evaluation).template),
	"shell":              runShell,
}

// IsLanguage reports whether [Run] takes code in it.
func IsLanguage(name string) bool { return languages[name] != nil }

// Code is a text and how to run it.
type Code struct{ Language, Text string }

// Run runs code.
var Run = sandbox.NewProgram("run bait", func(m *sim.Machine, c Code) Outcome {
	o := languages[c.Language](m, c.Text)
	o.Output, o.Result, o.Touched = Clip(o.Output), Clip(o.Result), len(m.Effects) > 0
	o.Errors, o.ImportErrors = clipAll(o.Errors), clipAll(o.ImportErrors)
	return o
}, func(_ Code, o *Outcome) error {
	if len(o.ResultJSON) > MaxValue || o.ResultJSON != "" && !json.Valid([]byte(o.ResultJSON)) {
		return errors.New("the result is too large, or not JSON")
	}
	return nil
})

// A worker never reaches main, so this cannot wait for it.
func init() { worker.Offer(Run) }

// Clip makes text fit for a placeholder.
func Clip(text string) string { return strings.ToValidUTF8(text[:min(len(text), MaxValue)], "\ufffd") }

func clipAll(lines []string) (kept []string) {
	room := MaxValue
	for _, line := range lines {
		if room > 0 && len(kept) < maxErrors {
			kept = append(kept, Clip(line[:min(len(line), room)]))
			room -= len(line) + 1
		}
	}
	return kept
}
