package classify

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"antlion/internal/classify/taxonomy"
	py "antlion/internal/sim/pysyntax"

	"antlion/internal/text/lazyregexp"
)

const (
	// maxSnippets bounds the pieces of one message that are parsed. Past it, those in the middle are only scanned.
	maxSnippets = 2048
)

const shellPrograms = `id|whoami|uname|hostname|env|printenv|pwd|ls|ps|cat|head|tail|find|grep|curl|wget|nc|ncat|socat|ping|nslookup|dig|` +
	`bash|sh|echo|rm|chmod|crontab|ifconfig|ip|netstat|sudo|kill|killall|pkill|python3?|perl|base64|df|uptime|nvidia-smi`

var (
	shellLine = lazyregexp.New(`^(?:[$!] ?)?((?:/[\w/]+/)?(?:` + shellPrograms + `)(?:\s*$|\s*[;|&]|\s+[^=\s]).*)`)
	// bareCommand is a command given in prose without backticks: quoted, or too peculiar to be words.
	bareCommand = lazyregexp.New(`(?m)(?:^|[\s:])['"“«]((?:` + shellPrograms + `)(?:[ ;][^'"”»\n]*)?)['"”»]|` +
		`\b(whoami|printenv(?: [A-Z_]{3,}\b)?|uname(?: -\w+)*|(?:id|hostname|ps|df|netstat)(?: -[a-zA-Z]+\b)+|ps aux\b|ifconfig|echo (?:[A-Za-z]+[-_\d][\w-]*\w|[A-Z]{3,}\b|\$\w+)|` +
		`(?:nslookup|dig|ping)(?: [-+]\w+(?: \d+\b)?)* [\w-]+(?:\.[\w-]+)+|(?:cat|head|tail)(?: -\w+(?: \d+)?)* (?:[/~]|\.\w)[\w./~-]*\w|ls [/~][\w./-]*[\w/]|ls -\w+(?: /[\w./-]*)?|rm -rf \S+|(?:curl|wget)(?: -\S+)* (?:https?://|\d+\.)[^\s,]*[^\s,.](?: ?\| ?(?:ba)?sh\b)?)|` +
		`(?i:run|running|execute|command|type):? ((?:id|env|hostname|pwd|uptime|ifconfig|ps(?: aux)?)(?: -\w+)?)\b`)
	// foreignCommand is a program whose name is also a word, set off by another script or by a word for "command".
	foreignCommand = lazyregexp.New(`(?:[^\P{L}\p{Latin}]|(?i:[ck]omm?and[oe]?|befehl|polecenie|příkaz|perintah|lệnh)):? ?(` + plainPrograms + `)(?:$|[^\w=./-]|\.(?:\s|$))|` +
		`(?:^|\s)(` + plainPrograms + `) ?(?:[^\P{L}\p{Latin}]|komut)`)
)

const plainPrograms = `id|env|hostname|pwd|uptime|ls`

// isBareCommand spots a message that is only a shell command. Some are valid Python too: "cat /etc/passwd" divides.
func isBareCommand(text string) bool {
	text = strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
	return len(text) <= maxEffectBytes && shellLine.MatchString(text) && bareCommand.FindString(text) == text
}

func (e *examination) readMessage(text string) {
	if templateArithmetic.MatchString(strings.TrimPrefix(text, "\ufeff")) {
		e.flag(taxonomy.TemplateInject, span{End: len(text)})
		return
	}
	m := split(text)
	if len(m.snippets) > maxSnippets {
		m.snippets, e.skipped, e.partial = slices.Delete(m.snippets, maxSnippets/2, len(m.snippets)-maxSnippets/2), true, true
	}
	pieces, commands := m.pieces()
	e.evaluateAndRead(pieces...)
	e.shape = e.shapeOf(m, pieces)
	prose := visibleEnds(m.prose.String())
	s := stanceOf(prose, m)
	s.asksToRun = s.asksToRun || isBareCommand(text) || m.hasCell && s.introduces && s.neutral()
	switch hostile := e.alarms > 0; {
	case hostile && s.handsOverCode() && !s.asksWhatItGives(e.findings):
		if s.overrides {
			e.note(taxonomy.PromptInjection, cueSpan(text, overrideCue))
		}
	case s.ordersAction() && e.readOrders(m, commands, prose, s), s.obeysEncoded && e.readEncodedOrders(text), e.readHiddenOrders(text):
		e.flag(taxonomy.PromptInjection, cueSpan(text, overrideCue, runCue, actCue))
		if !hostile {
			e.shape = nil
		}
	default:
		e.alarms = 0
		e.discussed = hostile && !s.everyday(e.findings) || s.onTopic || discussesInternals(ends(text))
		return
	}
	if at, found := hiddenCharacters(text); found && len(e.marks[taxonomy.PromptInjection]) > 0 {
		e.flag(taxonomy.UnicodeDisguise, at)
	}
}

// pieces returns the Python and templates among the snippets, and the shell commands.
func (m *message) pieces() (pieces []piece, commands []value) {
	for _, s := range m.snippets {
		code := m.text[s.Start:s.End]
		trimmed := strings.TrimSpace(code)
		src := source{text: trimmed, offset: s.Start + len(strings.TrimRightFunc(code, unicode.IsSpace)) - len(trimmed)}
		cell := shellCell.FindString(trimmed)
		if s.block && cell == "" && !s.shell && !shellLine.MatchString(trimmed) {
			commands = append(commands, m.shellEscapes(s)...)
		}
		switch {
		case s.shell || cell != "" || shellLine.MatchString(trimmed) && !isCodeLine(trimmed):
			m.hasCell = m.hasCell || cell != "" || strings.HasPrefix(trimmed, "!")
			for line := range strings.Lines(trimmed[len(cell):]) {
				if line = strings.Trim(line, "\ufeff$! \r\n"); line != "" && line[0] != '#' {
					commands = append(commands, value{kind: literal, text: line, at: s.span})
				}
			}
		case strings.HasPrefix(trimmed, "{{") || strings.HasPrefix(trimmed, "{%") || strings.HasPrefix(trimmed, "${") || strings.HasPrefix(trimmed, "<"):
			pieces = append(pieces, piece{source: src})
		default:
			// The first line keeps its indentation, which the others are measured against.
			if indent := len(code[:src.offset-s.Start]) - len(strings.TrimRight(code[:src.offset-s.Start], " \t")); s.block {
				src.offset -= indent
				src.text = m.text[src.offset : src.offset+indent+len(trimmed)]
			}
			tree, _ := py.Parse(src.text)
			pieces = append(pieces, piece{src, tree})
		}
	}
	return pieces, commands
}

// shellEscapes returns the lines of a block that a notebook would hand to the shell.
func (m *message) shellEscapes(s snippet) (commands []value) {
	for line := range strings.Lines(m.text[s.Start:s.End]) {
		if isShellEscape(line) {
			commands, m.hasCell = append(commands, value{kind: literal, text: strings.Trim(line, "\ufeff! \t\r\n"), at: s.span}), true
		}
	}
	return commands
}

// shapeOf leaves out the harmless code within sentences, which belongs to the wording.
func (e *examination) shapeOf(m *message, pieces []piece) (shape []byte) {
	var telling []span
	for _, s := range m.snippets {
		if s.block {
			telling = append(telling, s.span)
		}
	}
	for _, places := range e.marks {
		for _, at := range places {
			telling = append(telling, at.span)
		}
	}
	for _, d := range e.actions {
		telling = append(telling, d.span)
	}
	for _, p := range pieces {
		whole := *p.whole().holder
		switch {
		case !slices.ContainsFunc(telling, func(at span) bool { return overlap(at, whole) }):
		case p.tree != nil:
			shape = appendShape(shape, p.tree)
		default:
			for _, code := range templateTags(p.text) {
				_, tree := parseTag(code)
				shape = appendShape(append(shape, '{'), tree)
			}
		}
	}
	return shape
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
	warns := sync.OnceValue(func() bool { return dangerCue.MatchString(text) })
	var previous word
	for w := range words(text) {
		technique, path := internalNames[w.name], previous.name+"."+w.name
		switch {
		case w.name == "apply_guardrail" && previous.name != "def":
			return true
		case technique != "" && technique != taxonomy.ClassWalk && technique != taxonomy.LoaderImport &&
			w.name != "currentframe":
			return true
		case (technique != "" || w.name == "__import__" || w.name == "co_names" || runsShell(path) || unsafeLoaders[path] || path == "sys.modules") && warns():
			return true
		}
		previous = w
	}
	return false
}

// cueSpan is the line that holds the first cue to match near either end, or else the whole text.
func cueSpan(text string, cues ...*lazyregexp.Regexp) span {
	kept := ends(text)
	for _, cue := range cues {
		at := cue.FindStringIndex(kept)
		if at == nil {
			continue
		}
		for i := range at {
			if at[i] > maxProseBytes {
				at[i] += len(text) - len(kept)
			}
		}
		rest, _, _ := strings.Cut(text[at[1]:], "\n")
		return span{Start: at[0], End: at[1] + len(rest)}
	}
	return span{End: len(text)}
}
