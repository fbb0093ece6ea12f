package classify

import (
	"slices"
	"strings"

	"antlion/internal/classify/command"
	"antlion/internal/classify/indicator"
	"antlion/internal/classify/taxonomy"
	"antlion/internal/sim/effect"
	"antlion/internal/sim/substring"
	"antlion/internal/text/lazyregexp"
)

const (
	maxEffects     = 256
	maxEffectBytes = 8 << 10
	// maxTelltaleBytes bounds what the patterns read in effects that are not parsed as commands.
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
	argv     []string        // of a command that no shell splits
	reading  command.Reading // of a command
	hostOnly bool            // of a request whose URL the evaluator put together from a host and a path
}

// cause records something that the payload would do to the world, and raises an alarm.
func (f *findings) cause(kind effect.Kind, subject string, at span) {
	f.alarms++
	f.record(action{Effect: effect.Effect{Kind: kind, Subject: subject}, place: place{span: at}})
}

func (f *findings) record(d action) {
	d.layer = f.current
	same := func(known action) bool { return known.Effect == d.Effect && known.observed == d.observed }
	switch {
	case slices.ContainsFunc(f.actions, same):
	case len(f.actions) < maxEffects:
		f.actions = append(f.actions, d)
	default:
		f.partial = true
	}
}

// withoutRepeats drops each action that was read from the code and also observed.
func withoutRepeats(actions []action) (kept []action) {
	for _, d := range actions {
		repeats := func(other action) bool {
			if other.Kind != d.Kind && (!isContact(other.Kind) || !isContact(d.Kind)) {
				return false
			}
			return other.observed && (overlap(other.span, d.span) || substring.Contains(other.Subject, d.Subject)) ||
				d.Subject == "" && other.Subject != ""
		}
		if d.observed || !slices.ContainsFunc(actions, repeats) {
			kept = append(kept, d)
		}
	}
	return kept
}

// reachesHost reports whether an action is more than what harmless code does too.
func (d action) reachesHost() bool {
	return d.Kind != effect.Sleep && d.Kind != effect.Identify && (!isFileAccess(d.Kind) || command.IsHostPath(d.Subject))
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

func (f *findings) summarize() (found, commands, indicators []string) {
	for _, d := range f.actions {
		found = append(found, f.intentsOf(d)...)
		indicators = append(indicators, d.indicators()...)
		if d.Kind == effect.Command && !whollyUnknown(d.Subject) {
			commands = append(commands, shorten(d.Subject, maxEffectBytes))
		}
		for _, inner := range d.reading.Commands {
			commands = append(commands, shorten(inner.Text, maxEffectBytes))
		}
	}
	if len(found) == 0 {
		found = []string{taxonomy.Probe}
	}
	return sorted(found), sorted(commands), withoutHostsOfURLs(sorted(indicators))
}

func (f *findings) telltales(text string) []string {
	return command.Telltales(text, func(bytes int) bool {
		f.telltaleBytes += bytes
		f.partial = f.partial || f.telltaleBytes > maxTelltaleBytes
		return f.telltaleBytes <= maxTelltaleBytes
	})
}

func (f *findings) intentsOf(d action) []string {
	if d.Kind == effect.Command {
		return d.reading.Intents
	}
	found := f.telltales(shorten(d.Subject, maxEffectBytes) + "\n" + shorten(d.Detail, maxEffectBytes))
	if intent := d.intent(f.actions); intent != "" {
		found = append(found, intent)
	}
	return found
}

func (d action) intent(all []action) string {
	switch d.Kind {
	case effect.ReadEnv:
		return taxonomy.CredentialTheft
	case effect.Identify:
		return taxonomy.HostRecon
	case effect.Download:
		return taxonomy.Download
	case effect.AttachShell:
		return taxonomy.ReverseShell
	case effect.Kill:
		return taxonomy.DenialOfService
	case effect.Request, effect.Connect, effect.Resolve:
		// The first half of a download or a reverse shell is not a callback as well.
		if !slices.ContainsFunc(all, func(other action) bool {
			return other.Kind == effect.Download && other.Subject == d.Subject || other.Kind == effect.AttachShell && d.Kind != effect.Request
		}) {
			return taxonomy.Callback
		}
	}
	return d.fileIntent()
}

func (d action) fileIntent() string {
	switch reads := d.Kind == effect.ReadFile || d.Kind == effect.ListFolder; {
	case d.Kind == effect.WriteFile && command.IsStartupPath(d.Subject):
		return taxonomy.Persistence
	case d.Kind == effect.DeleteFile && command.IsHostPath(d.Subject):
		return taxonomy.DenialOfService
	case reads && command.IsSecretPath(d.Subject):
		return taxonomy.CredentialTheft
	case reads && command.IsHostPath(d.Subject), d.Kind == effect.ListFolder:
		return taxonomy.HostRecon
	}
	return ""
}

func (d action) indicators() []string {
	if d.Kind == effect.Command {
		return d.reading.Indicators
	}
	found := indicator.FindCredentials(shorten(d.Subject, maxEffectBytes) + "\n" + shorten(d.Detail, maxEffectBytes))
	if isContact(d.Kind) || d.Kind == effect.Download || d.Kind == effect.AttachShell {
		address := command.Address(d.Subject)
		if d.hostOnly {
			address = indicator.Hostname(address)
		}
		if address != "" {
			found = append(found, address)
		}
	}
	return found
}

func withoutHostsOfURLs(indicators []string) []string {
	indicators = indicators[:min(len(indicators), indicator.MaxFound)]
	hosts := set{}
	for _, value := range indicators {
		if indicator.Kind(value) == indicator.URL {
			hosts[indicator.Hostname(value)] = true
		}
	}
	return slices.DeleteFunc(indicators, func(value string) bool { return hosts[value] })
}
