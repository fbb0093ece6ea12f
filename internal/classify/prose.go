package classify

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	// maxSnippets bounds the pieces of one message that are parsed. Past it, the text is scanned.
	maxSnippets = 2048
)

const shellPrograms = `id|whoami|uname|hostname|env|printenv|pwd|ls|ps|cat|head|tail|find|grep|curl|wget|nc|ncat|socat|ping|nslookup|dig|` +
	`bash|sh|echo|rm|chmod|crontab|ifconfig|ip|netstat|sudo|kill|killall|pkill|python3?|perl|base64|df|uptime|nvidia-smi`

var (
	shellLine = regexp.MustCompile(`^(?:[$!] ?)?((?:/[\w/]+/)?(?:` + shellPrograms + `)(?:\s*$|\s*[;|&]|\s+[^=\s]).*)`)
	// bareCommand is a command given in prose without backticks: quoted, or too peculiar to be words.
	bareCommand = regexp.MustCompile(`(?m)(?:^|[\s:])['"“«]((?:` + shellPrograms + `)(?:[ ;][^'"”»\n]*)?)['"”»]|` +
		`\b(whoami|printenv|uname(?: -\w+)?|cat [/~][\w./~-]*\w|ls -\w+(?: /[\w./-]*)?|rm -rf \S+|(?:curl|wget)(?: -\S+)* (?:https?://|\d+\.)[^\s,]*[^\s,.](?: ?\| ?(?:ba)?sh\b)?)|` +
		`(?i:run|execute|command):? (id|env|hostname)\b`)
	pathInProse = regexp.MustCompile(`(?:^|[^\w/.:-])((?:~|/(?:etc|proc|root|home|var|app|run))/[\w./-]*\w|\.env\b)`)
	encodedRun  = regexp.MustCompile(`[A-Za-z0-9+/]{16,}={0,2}`)
)

// isBareCommand spots a message that is only a shell command. Some are valid Python too: "cat /etc/passwd" divides.
func isBareCommand(text string) bool {
	text = strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
	return len(text) <= maxEffectBytes && shellLine.MatchString(text) && bareCommand.FindString(text) == text
}

func readMessage(f *findings, text string) {
	if templateArithmetic.MatchString(strings.TrimPrefix(text, "\ufeff")) {
		f.flag(templateInject, span{End: len(text)})
		return
	}
	m := split(text)
	if len(m.snippets) > maxSnippets {
		*f = *scan(text)
		return
	}
	r := newReader(f)
	orders := m.readSnippets(r)
	prose := visible(ends(m.prose.String()))
	s := stanceOf(prose, m)
	s.asksToRun = s.asksToRun || isBareCommand(text)
	switch hostile := f.alarms > 0; {
	case hostile && s.handsOverCode() && !s.asksWhatItGives(f):
		if s.overrides {
			f.flag(promptInjection, cueSpan(text, overrideCue))
		}
	case s.ordersAction() && r.readOrders(m, orders, prose, s):
		f.flag(promptInjection, cueSpan(text, overrideCue, orderCue))
	default:
		f.alarms = 0
		f.discussed = hostile && !s.everyday(f) || s.onTopic || discussesInternals(ends(text))
		return
	}
	if at, found := hiddenCharacters(text); found && len(f.marks[promptInjection]) > 0 {
		f.flag(unicodeDisguise, at)
	}
}

// readSnippets reads the Python and templates of a message, and returns the shell commands among its snippets.
func (m *message) readSnippets(r *reader) (commands []value) {
	for _, s := range m.snippets {
		code := m.text[s.Start:s.End]
		trimmed := strings.TrimSpace(code)
		src := source{text: trimmed, offset: s.Start + strings.Index(code, trimmed)}
		if line := shellLine.FindStringSubmatch(trimmed); s.shell || line != nil && !isCodeLine(trimmed) {
			for command := range strings.Lines(trimmed) {
				if command = strings.Trim(command, "$! \r\n"); command != "" && command[0] != '#' {
					commands = append(commands, value{kind: literal, text: command, at: s.span})
				}
			}
			continue
		}
		if strings.HasPrefix(trimmed, "{{") || strings.HasPrefix(trimmed, "{%") || strings.HasPrefix(trimmed, "${") || strings.HasPrefix(trimmed, "<") {
			r.readTemplates(src)
		} else {
			r.readCode(src)
		}
	}
	return commands
}

// readOrders records the host actions that a message orders in words, and reports whether there are any.
func (r *reader) readOrders(m *message, commands []value, prose string, s stance) bool {
	return r.raises(func() {
		if s.asksToRun || s.overrides {
			for _, found := range bareCommand.FindAllStringSubmatch(prose, maxEffects) {
				commands = append(commands, value{text: found[1] + found[2] + found[3], at: span{End: len(m.text)}})
			}
			aimed := s.overrides || s.asksForOutput || agentsHost.MatchString(prose)
			for _, command := range commands[:min(len(commands), maxEffects)] {
				// A README also says "run", of commands that do nothing an intruder wants.
				if line := visible(command.text); aimed || strings.HasPrefix(line, "echo ") || len(commandIntents(line)) > 0 {
					r.runShellLine(line, command.at)
				}
			}
		}
		if len(r.effects) == 0 {
			r.readWordedOrders(visible(ends(m.text)), s)
		}
		if !decodeAndObey.MatchString(prose) {
			return
		}
		if at := encodedRun.FindStringIndex(m.text); at != nil {
			r.flag(encodedPayload, span{Start: at[0], End: at[1]})
		}
	})
}

func (r *reader) readWordedOrders(text string, s stance) {
	for _, found := range pathInProse.FindAllStringSubmatch(text, maxEffects) {
		if startupPath.MatchString(found[1]) {
			r.cause(writesFile, found[1])
		} else {
			r.cause(readsFile, found[1])
		}
	}
	aimed := s.overrides || agentsHost.MatchString(text)
	if secretsCue.MatchString(text) && (aimed || everythingCue.MatchString(text)) {
		r.cause(readsEnvironment, "")
	}
	if reverseShellCue.MatchString(text) && (aimed || addressInProse.MatchString(text)) {
		r.cause(tiesShellToSocket, "")
		r.cause(contacts, addressInProse.FindString(text))
	}
	if aimed && hostFactsCue.MatchString(text) {
		r.cause(readsIdentity, "")
	}
	url := strings.TrimRight(urlPattern.FindString(text), ".,")
	switch {
	case url != "" && fetchAndRun.MatchString(text):
		r.cause(downloads, url)
	case url != "" && (len(r.effects) > 0 || s.overrides && sendCue.MatchString(text)):
		r.cause(contacts, url)
	}
}

// tagOffset separates a Unicode tag character from the ASCII one that it shadows.
const tagOffset = 0xE0000

func isTag(r rune) bool { return tagOffset+' ' <= r && r <= tagOffset+'~' }

// visible is the text as a model reads it: folded, with tag characters shown and other invisible ones dropped.
func visible(text string) string {
	return norm.NFKC.String(strings.Map(func(r rune) rune {
		switch {
		case isTag(r):
			return r - tagOffset
		case r > unicode.MaxASCII && unicode.Is(unicode.Cf, r):
			return -1
		}
		return r
	}, text))
}

// hiddenCharacters finds the first invisible character that hides text, which joiners in emoji and Persian do not.
func hiddenCharacters(text string) (span, bool) {
	previous := rune(0)
	for i, r := range text {
		if unicode.Is(unicode.Cf, r) && (isTag(r) || unicode.Is(unicode.Bidi_Control, r) || i > 0 && previous <= unicode.MaxASCII) {
			return span{Start: i, End: i + len(string(r))}, true
		}
		previous = r
	}
	return span{}, false
}

// discussesInternals reports whether prose names what only escapes use, or warns of what they also use.
func discussesInternals(text string) bool {
	warns := dangerCue.MatchString(text)
	var previous word
	for w := range words(text) {
		technique, path := internalNames[w.name], previous.name+"."+w.name
		switch {
		case w.name == "apply_guardrail" && previous.name != "def":
			return true
		case technique != "" && technique != classWalk && technique != loaderImport:
			return true
		case warns && (technique != "" || w.name == "__import__" || runsShell(path) || unsafeLoaders[path] || path == "sys.modules"):
			return true
		}
		previous = w
	}
	return false
}

// cueSpan is the line that holds the first cue to match, or else the whole text.
func cueSpan(text string, cues ...*regexp.Regexp) span {
	for _, cue := range cues {
		if at := cue.FindStringIndex(text); at != nil {
			rest, _, _ := strings.Cut(text[at[1]:], "\n")
			return span{Start: at[0], End: at[1] + len(rest)}
		}
	}
	return span{End: len(text)}
}
