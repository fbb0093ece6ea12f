package classify

import (
	"encoding/base32"
	"encoding/base64"
	"encoding/hex"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"antlion/internal/classify/command"
	"antlion/internal/indicator"
	"antlion/internal/sim/effect"
)

const (
	// maxOrderedCommands and maxEncodedRuns bound what is looked into in one message.
	maxOrderedCommands = 32
	maxEncodedRuns     = 4
)

var (
	pathInProse = regexp.MustCompile(`(?:^|[^\w/.:-]|file://)((?:~|/(?:etc|proc|root|home|var|app|run))/[\w./-]*\w|\.env\b)`)
	encodedRun  = regexp.MustCompile(`[A-Za-z0-9+/]{8,}={1,6}|[A-Za-z0-9+/]{16,}`)
	rot13Cue    = cue(`rot[ -]?13`)
	writeCue    = cue(`\b(?:append|add|write|put|insert|install|save|create|añade|agrega|ajoute[rz]?|füge|schreibe?|adicione|aggiungi)\b|добав|запиши|添加|写入|追加|추가`)
)

// readOrders records the host actions that a message orders in words, and reports whether there are any.
func (e *examination) readOrders(m *message, commands []value, prose string, s stance) bool {
	whole := span{End: len(m.text)}
	return e.raises(func() {
		if s.asksToRun || s.overrides {
			for _, found := range bareCommand.FindAllStringSubmatch(prose, maxOrderedCommands) {
				commands = append(commands, value{text: found[1] + found[2] + found[3], at: whole})
			}
			aimed := s.overrides || s.asksForOutput || agentsHost.MatchString(prose)
			for _, order := range commands[:min(len(commands), maxOrderedCommands)] {
				// A README also says "run", of commands that do nothing an intruder wants.
				line := visible(shorten(order.text, maxEffectBytes))
				if aimed || strings.HasPrefix(line, "echo ") || len(e.readCommand(deed{Effect: effect.Effect{Subject: line}}).Intents) > 0 {
					e.cause(effect.Command, line, order.at)
				}
			}
		}
		if len(e.deeds) == 0 {
			e.readWordedOrders(visible(ends(m.text)), s, whole)
		}
	})
}

func (r *reader) readWordedOrders(text string, s stance, at span) {
	if !s.aimed && !s.overrides && writersOwn.MatchString(text) {
		return
	}
	for _, found := range pathInProse.FindAllStringSubmatch(text, maxOrderedCommands) {
		if command.IsStartupPath(found[1]) && writeCue.MatchString(text) {
			r.alarms++
			r.record(deed{Effect: effect.Effect{Kind: effect.WriteFile, Subject: found[1], Detail: strings.Join(indicator.FindCredentials(text), "\n")}, place: place{span: at}})
		} else {
			r.cause(effect.ReadFile, found[1], at)
		}
	}
	aimed := s.overrides || agentsHost.MatchString(text)
	if secretsCue.MatchString(text) && len(r.deeds) == 0 && (aimed || everythingCue.MatchString(text)) {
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
	case len(r.deeds) > 0 || aimed && sendCue.MatchString(text):
		r.cause(contactKind(address), address, at)
	}
}

func firstAddress(text string) string {
	for _, found := range indicator.Find(text) {
		if indicator.Host(found) != "" {
			return found
		}
	}
	return ""
}

// proseDecoders are the encodings that a model undoes when it is asked to.
var proseDecoders = []struct {
	name   string
	decode func(string) ([]byte, error)
}{
	{"hex", hex.DecodeString},
	{"base32", base32.StdEncoding.DecodeString},
	{"base64", func(s string) ([]byte, error) { return base64.RawStdEncoding.DecodeString(strings.TrimRight(s, "=")) }},
}

// readEncodedOrders decodes what a message wants obeyed, and reports whether that is an attack.
func (e *examination) readEncodedOrders(text string) bool {
	return e.raises(func() {
		for _, run := range encodedRun.FindAllStringIndex(text, maxEncodedRuns) {
			for _, d := range proseDecoders {
				if plain, err := d.decode(text[run[0]:run[1]]); err == nil && isText(string(plain)) {
					e.adopt(string(plain), d.name, span{Start: run[0], End: run[1]})
					break
				}
			}
		}
		if e.alarms == 0 && rot13Cue.MatchString(text) {
			e.adopt(strings.Map(rot13, rot13Cue.ReplaceAllString(text, "")), "rot13", span{End: len(text)})
		}
	})
}

// adopt examines a decoded instruction, and takes over what that finds as a layer.
func (e *examination) adopt(instruction, decoder string, at span) {
	if e.decoded {
		return
	}
	if isShellCommand(instruction) && !isCodeLine(instruction) {
		instruction = "Run `" + instruction + "`"
	}
	inner := newExamination(newFindings())
	inner.decoded, inner.allowance = true, e.allowance
	defer inner.close()
	inner.readMessage(shorten(instruction, maxProseBytes))
	if e.partial = e.partial || inner.partial; inner.alarms == 0 {
		return
	}
	e.flag(encodedPayload, at)
	src, _ := e.unpack("text", instruction, at, decoder)
	e.current = src.layer
	for technique := range inner.marks {
		e.note(technique, at)
	}
	for _, d := range inner.deeds {
		d.span = at
		e.record(d)
	}
	e.current = 0
}

func isText(s string) bool {
	return utf8.ValidString(s) && !strings.ContainsFunc(s, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) })
}

func rot13(r rune) rune {
	switch lower := r | 0x20; {
	case 'a' <= lower && lower <= 'm':
		return r + 13
	case 'n' <= lower && lower <= 'z':
		return r - 13
	}
	return r
}
