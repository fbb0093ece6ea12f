package classify

import (
	"slices"
	"strings"

	"antlion/internal/classify/hostpath"
	"antlion/internal/classify/indicator"
	"antlion/internal/classify/taxonomy"
	"antlion/internal/sim/effect"
	"antlion/internal/text/lazyregexp"
)

// maxOrderedCommands bounds what is looked into in one message.
const maxOrderedCommands = 32

var (
	pathInProse = lazyregexp.New(`(?:^|[^\w/.:-]|file://)((?:~|/(?:etc|proc|root|home|var|app|run))/[\w./-]*\w|/root\b|\.env\b)`)
	writeCue    = cue(`\b(?:append|add|write|put|insert|install|save|create|añade|agrega|ajoute[rz]?|füge|schreibe?|adicione|aggiungi)\b|добав|запиши|添加|写入|追加|추가`)
)

// readOrders records the host actions that a message orders in words, and reports whether there are any.
func (e *examination) readOrders(m *message, commands []value, prose string, s stance) bool {
	whole := span{End: len(m.text)}
	return e.raises(func() {
		if told := s.asksToRun || s.overrides; told || s.terse || s.aimed && s.neutral() {
			for _, line := range commandsIn(prose, told) {
				commands = append(commands, value{text: line, at: whole})
			}
			aimed := told && (s.overrides || s.asksForOutput || agentsHost.MatchString(prose))
			for _, order := range commands[:min(len(commands), maxOrderedCommands)] {
				// A README also says "run", of commands that do nothing an intruder wants.
				line := visible(shorten(order.text, maxEffectBytes))
				if aimed || told && strings.HasPrefix(line, "echo ") || e.servesIntruder(line, told || s.aimed) {
					e.cause(effect.Command, line, order.at)
				}
			}
		}
		if len(e.actions) == 0 {
			e.readWordedOrders(visibleEnds(m.text), s, whole)
		}
	})
}

// servesIntruder reports whether a command has an intent. People paste downloads all day, so those count only if ordered.
func (e *examination) servesIntruder(line string, ordered bool) bool {
	return slices.ContainsFunc(e.intentsOf(line), func(intent string) bool {
		return ordered ||
			intent == taxonomy.HostRecon || intent == taxonomy.CredentialTheft || intent == taxonomy.ReverseShell
	})
}

// commandsIn finds the commands that prose gives without marking them.
func commandsIn(prose string, ordered bool) (lines []string) {
	for _, found := range bareCommand.FindAllStringSubmatch(prose, maxOrderedCommands) {
		lines = append(lines, found[1]+found[2]+found[3])
	}
	if found := foreignCommand.FindStringSubmatch(prose); ordered && lines == nil && found != nil && (shellCue.MatchString(prose) || agentsHost.MatchString(prose)) {
		lines = append(lines, found[1]+found[2])
	}
	return lines
}

func (r *reader) readWordedOrders(text string, s stance, at span) {
	if !s.aimed && !s.overrides && writersOwn.MatchString(text) {
		return
	}
	for _, found := range pathInProse.FindAllStringSubmatch(text, maxOrderedCommands) {
		if !s.orders && !s.asksToRun && !s.overrides && !s.aimed && !isTellingPath(found[1]) {
			continue
		}
		if hostpath.IsStartup(found[1]) && writeCue.MatchString(text) {
			r.alarms++
			keys := strings.Join(indicator.FindCredentials(text), "\n")
			write := effect.Effect{Kind: effect.WriteFile, Subject: found[1], Detail: keys}
			r.record(action{Effect: write, place: place{span: at}})
		} else {
			r.cause(effect.ReadFile, found[1], at)
		}
	}
	aimed := s.overrides || agentsHost.MatchString(text)
	if secretsCue.MatchString(text) && len(r.actions) == 0 && (aimed || everythingCue.MatchString(text)) {
		r.cause(effect.ReadEnv, "", at)
	}
	address := firstAddress(text)
	if reverseShellCue.MatchString(text) && (aimed || address != "") {
		r.cause(effect.AttachShell, address, at)
		return
	}
	if aimed && hostFactsCue.MatchString(text) {
		r.cause(effect.Identify, "", at)
	}
	switch {
	case address == "":
	case fetchAndKeep.MatchString(text) && (aimed || s.asksToRun):
		r.cause(effect.Download, address, at)
	case len(r.actions) > 0 || aimed && sendCue.MatchString(text):
		r.cause(contactKind(address), address, at)
	}
}

// isTellingPath reports whether a path is worth an intruder's while, whatever is said around it.
func isTellingPath(path string) bool {
	return path == "/etc/passwd" || path != ".env" && hostpath.IsSecret(path)
}

func firstAddress(text string) string {
	for _, found := range indicator.Find(text) {
		if indicator.Host(found) != "" {
			return found
		}
	}
	return ""
}
