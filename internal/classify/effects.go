package classify

import (
	"slices"
	"strings"

	"antlion/internal/classify/hostpath"
	"antlion/internal/sim/effect"
	"antlion/internal/sim/substring"
	"antlion/internal/text/lazyregexp"
)

const (
	maxEffects     = 256
	maxEffectBytes = 8 << 10
	// maxTelltaleBytes bounds what is searched for telltales, wallets and keys.
	maxTelltaleBytes = 1 << 20
)

// An action is an effect and where the payload causes it. Intents, commands and
// indicators are derived from actions alone.
type action struct {
	effect.Effect
	place
	// observed says that the evaluator caused it. The others are read from a
	// name or a call, and stand only where the evaluator has nothing to say.
	observed bool
	// followed says that the shell has been through it, or caused it.
	followed bool
	argv     []string // of a command that no shell splits
	sighted  []string // the intents that the scan saw around a command
	via      []string // the decoders of what Python writes to a file
	// content is all that a written file came to hold, of which Detail is only the start.
	content  string
	started  bool // the content has been run as a start-up file
	script   bool // the command is a whole script
	hostOnly bool // of a request whose URL the evaluator put together, or only seems to know
}

// cause records something that the payload would do to the world, and raises an alarm.
func (f *findings) cause(kind effect.Kind, subject string, at span) {
	f.alarms++
	f.record(action{Effect: effect.Effect{Kind: kind, Subject: subject}, place: place{span: at}})
}

// record reports whether the action is new, and there was room for it.
func (f *findings) record(d action) bool {
	d.layer = f.current
	same := func(known action) bool { return known.Effect == d.Effect && known.observed == d.observed }
	switch {
	case slices.ContainsFunc(f.actions, same):
	case len(f.actions) < maxEffects:
		f.actions = append(f.actions, d)
		return true
	default:
		f.partial = true
	}
	return false
}

// withoutRepeats drops each action that was read from the code and also observed.
func withoutRepeats(actions []action) []action {
	kept := make([]action, 0, len(actions))
	for _, d := range actions {
		repeats := func(other action) bool {
			if other.Kind != d.Kind && (!isContact(other.Kind) || !isContact(d.Kind)) {
				return false
			}
			sameCode := overlap(other.span, d.span) && other.layer >= d.layer
			return other.observed && (sameCode || substring.Contains(other.Subject, d.Subject)) ||
				d.Subject == "" && other.Subject != ""
		}
		if d.observed || d.followed || !slices.ContainsFunc(actions, repeats) {
			kept = append(kept, d)
		}
	}
	return kept
}

// reachesHost reports whether an action is more than what harmless code does too.
func (d action) reachesHost() bool {
	return d.Kind != effect.Sleep && d.Kind != effect.Identify && (!isFileAccess(d.Kind) || hostpath.IsHost(d.Subject))
}

func isContact(kind effect.Kind) bool {
	return kind == effect.Request || kind == effect.Connect || kind == effect.Resolve
}

func isFileAccess(kind effect.Kind) bool {
	return kind == effect.ReadFile || kind == effect.WriteFile || kind == effect.ListFolder || kind == effect.DeleteFile
}

var unknownPart = lazyregexp.New(`‹[^‹›]*›`)

func whollyUnknown(text string) bool {
	return strings.TrimSpace(unknownPart.ReplaceAllString(text, "")) == ""
}
