package capture

import "slices"

const (
	// maxTokens bounds the honeytokens of one event, issued or used.
	maxTokens = 64
	// maxRunItems bounds each list of an event's run.
	maxRunItems = 256
	// FindingStolenKey is the name of the finding on an event that brings a honeytoken back.
	FindingStolenKey = "honeytoken-use"
)

var stolenKey = Finding{Name: FindingStolenKey, Severity: SeverityCritical}

// A Trace is what a request did on its visitor's make-believe machine.
type Trace struct {
	Files []File
	Gaps  []Gap
	// Tokens are the honeytokens that it read.
	Tokens []string
	Run    Run
}

// A Run is what a request really did on its visitor's host, whatever its payloads seemed to ask for.
type Run struct {
	// Severity is SeverityNone unless it gave up a secret or touched the host.
	Severity Severity `json:"severity"`
	// Effects are in order, and have no line or layer.
	Effects    []Effect `json:"effects,omitempty"`
	Intents    []string `json:"intents,omitempty"`
	Commands   []string `json:"commands,omitempty"`
	Indicators []string `json:"indicators,omitempty"`
}

// add appends a later run of the same request.
func (r *Run) add(later Run) {
	r.Severity = max(r.Severity, later.Severity)
	r.Effects, r.Intents = union(r.Effects, later.Effects, maxRunItems), union(r.Intents, later.Intents, maxRunItems)
	r.Commands = union(r.Commands, later.Commands, maxRunItems)
	r.Indicators = union(r.Indicators, later.Indicators, maxRunItems)
}

// A File is one that a request wrote, kept as evidence.
type File struct {
	Path string
	Hash Hash
	Data []byte
}

// A Gap is something that a request needed and the simulation lacks.
type Gap struct {
	Kind string `json:"kind"` // "python" or "shell"
	Name string `json:"name"`
}

// Leave adds a trace to the event.
func (x *Exchange) Leave(t Trace) {
	e := &x.event
	e.Files, e.Gaps = append(e.Files, t.Files...), append(e.Gaps, t.Gaps...)
	e.TokensIssued = addTokens(e.TokensIssued, t.Tokens)
	e.Run.add(t.Run)
}

// settleTokens adds those that the payloads hide and the reply shows.
func (e *Event) settleTokens(find func(string) []string) {
	for _, s := range e.Submissions {
		for _, layer := range s.Payload.Analysis.Layers {
			e.TokensUsed = addTokens(e.TokensUsed, find(layer.Text))
		}
	}
	// A reply that only echoes a token does not give it away.
	e.TokensIssued = slices.DeleteFunc(addTokens(e.TokensIssued, find(string(e.ReplyBody))),
		func(token string) bool { return slices.Contains(e.TokensUsed, token) })
	if len(e.TokensUsed) > 0 {
		e.Findings = append(e.Findings, stolenKey)
	}
}

func addTokens(to, tokens []string) []string { return union(to, tokens, maxTokens) }

// union appends the items that to lacks, up to a limit.
func union[T comparable](to, items []T, limit int) []T {
	for _, item := range items {
		if len(to) < limit && !slices.Contains(to, item) {
			to = append(to, item)
		}
	}
	return to
}

// Behaviour returns what the run and the payloads' analyses show together, with each list but the effects sorted.
// The severity and the effects are the run's alone.
func (e *Event) Behaviour() Run {
	all := e.Run
	gather := func(ran []string, analysed func(*Analysis) []string) []string {
		found := slices.Clone(ran)
		for _, s := range e.Submissions {
			found = append(found, analysed(&s.Payload.Analysis)...)
		}
		slices.Sort(found)
		return slices.Compact(found)
	}
	all.Intents = gather(all.Intents, func(a *Analysis) []string { return a.Intents })
	all.Commands = gather(all.Commands, func(a *Analysis) []string { return a.Commands })
	all.Indicators = gather(all.Indicators, func(a *Analysis) []string { return a.Indicators })
	return all
}
