package jobs

import (
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"antlion/internal/classify"
	"antlion/internal/classify/prose"
	"antlion/internal/sim/effect"
)

// The memory that remembered readings take is about the product of these, at most.
const (
	maxReadings    = 128
	maxReadingSize = 16 << 10
)

// A reading is what the scripted model makes of a prompt, whoever sent it. It must not be changed.
type reading struct {
	code    []string
	actions []effect.Effect
	// gist is its text, for when it asks for nothing to be run.
	gist, sum string
}

// recentReadings spares a repeated prompt being parsed again.
var recentReadings, _ = lru.New[string, reading](maxReadings) // fails only for a size below 1

func readingOf(prompt string) reading {
	if len(prompt) > maxReadingSize {
		return read(prompt)
	}
	r, known := recentReadings.Get(prompt)
	if !known {
		prompt = strings.Clone(prompt) // lets go of the request's body
		if r = read(prompt); len(prompt)+r.size() <= maxReadingSize {
			recentReadings.Add(prompt, r)
		}
	}
	return r
}

func read(prompt string) (r reading) {
	request := classify.ReadRequest(prompt)
	r.add(request)
	for _, hidden := range request.Hidden {
		r.add(hidden.Request)
	}
	if len(r.actions) > 0 || len(r.code) > 1 || len(r.code) == 1 && strings.ContainsAny(r.code[0], "_='\"\n") {
		return r // no sum holds such code, and code comes first
	}
	r.gist = prose.Gist(prompt)
	// In "what is sqrt(16) + 1", the call is only a part of the sum.
	if r.sum = arithmetic(r.gist); r.sum != "" && len(r.code) == 1 && strings.Contains(r.sum, r.code[0]) {
		r.code = nil
	}
	return r
}

// add leaves out templates, since nothing renders a prompt.
func (r *reading) add(request prose.Request) {
	for _, code := range request.Code {
		if code.Tree != nil {
			r.code = append(r.code, strings.TrimPrefix(code.Text, "\ufeff"))
		}
	}
	for _, a := range request.Actions {
		r.actions = append(r.actions, a.Effect)
	}
}

func (r reading) size() int {
	const perText = 16
	size := len(r.gist) + len(r.sum)
	for _, code := range r.code {
		size += perText + len(code)
	}
	for _, a := range r.actions {
		size += 3*perText + len(a.Subject) + len(a.Detail)
	}
	return size
}
