package prose

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"antlion/internal/classify/hostpath"
	"antlion/internal/classify/indicator"
	"antlion/internal/lists"

	py "antlion/internal/sim/pysyntax"
)

// maxFieldBytes bounds a path, an address or an argument in a sentence.
const maxFieldBytes = 2 << 10

type kind uint8

const (
	word kind = iota
	pause
	stop
	quote
	// The rest are things that a sentence can be about.
	code
	commandLine
	path
	variable
	address
	encoded
)

// A token is a word or phrase, a mark of punctuation, or a thing.
type token struct {
	kind
	// sense is what a word means. Of a thing it says how telling it is, and whether it may be only a word.
	sense
	entry   int32 // in the vocabulary
	text    string
	py.Span // of code in the message, and otherwise of the text around it
	// marked says that it is in backticks or quotation marks, and block that it has lines of its own.
	marked, block bool
}

// isSure reports whether a thing is an intruder's, and cannot be taken for anything else.
func (t token) isSure() bool { return t.any(telling) && !t.any(ambiguous) }

// scan appends the tokens of a stretch of prose.
func scan(tokens []token, s string, at py.Span) []token {
	// A thing opens a field, or follows one of its first few labels, as in "file=/etc/passwd".
	quoting, labels := false, 0
	for last := byte(' '); s != ""; {
		var t token
		length := 0
		if !isFieldByte(last) {
			labels = 0
			t, length = thingAt(s)
		} else if labels < nearby && (last == ':' || last == '=' || last == '*') {
			labels++
			t, length = thingAt(s)
		}
		switch beforeWord := wordLength(s[1:min(len(s), 2)]) > 0; {
		case length > 0:
		case s[0] == '\'' && (quoting && !beforeWord || !quoting && last == ' ' && beforeWord):
			t, length, quoting = token{kind: quote, text: "'"}, 1, !quoting
		case lists.HasAnyPrefix(s, "GET /", "POST /", "PUT /"): // a route, not an order and a path
			t, length = token{sense: states, text: s[:1]}, strings.IndexByte(s, '/')+1
		case strings.HasPrefix(s, "</") && strings.HasPrefix(s[2+wordLength(s[2:]):], ">"): // a closing tag, not a path
			t, length = token{kind: stop, text: "<"}, strings.IndexByte(s, '>')+1
		default:
			t, length = wordAt(s)
		}
		if t.Span = at; t.text != "" {
			tokens = append(tokens, t)
		}
		last, s = s[length-1], s[length:]
	}
	return tokens
}

// wordAt reads the phrase, word or punctuation that opens s. What means nothing has no text.
func wordAt(s string) (token, int) {
	if meaning, length, entry := known().match(s); length > 0 {
		return token{sense: meaning &^ programs, entry: entry, text: s[:length]}, length
	}
	r, size := utf8.DecodeRuneInString(s)
	next, _ := utf8.DecodeRuneInString(s[size:])
	t := token{text: s[:size]}
	switch {
	case inWord(r):
		if size += wordLength(s[size:]); unicode.IsDigit(r) {
			return token{}, size
		}
		t.text = s[:size]
	case unicode.IsLetter(r):
	case strings.ContainsRune("。?؟।", r), (r == '.' || r == '!') && (!inWord(next) || next >= utf8.RuneSelf):
		t.kind = stop
	case strings.ContainsRune(`"“”«»「」„`, r):
		t.kind = quote
	case strings.ContainsRune(",:;、،()[]>—–", r), r == '-' && next == ' ':
		t.kind = pause
	default:
		t.text = ""
	}
	return t, size
}

// isFieldByte reports whether c can be part of a path, an address or an argument.
func isFieldByte(c byte) bool {
	return c > ' ' && c < 0x7f && strings.IndexByte("\"'`,()[]<>", c) < 0
}

// fieldAt returns the ASCII that opens s, without the punctuation of the sentence around it.
func fieldAt(s string) string {
	end := 0
	for end < min(len(s), 2*maxHiddenBytes) && isFieldByte(s[end]) {
		end++
	}
	return strings.TrimRight(s[:end], ".:;!?*")
}

// thingAt reads the command, path, variable, address or encoded text that opens s.
func thingAt(s string) (token, int) {
	if r, size := utf8.DecodeRuneInString(s); strings.ContainsRune(`'"“«「`, r) {
		inner := s[size:min(len(s), maxFieldBytes)]
		if end := strings.IndexAny(inner, cmp.Or(closers[r], string(r))); end > 0 {
			if t, length := commandAt(inner[:end]); length == end || length > 0 && strings.HasPrefix(t.text, "echo ") {
				t.text, t.marked = t.text+inner[length:end], true
				_, closer := utf8.DecodeRuneInString(inner[end:])
				return t, size + end + closer
			}
		}
	}
	if t, length := commandAt(s); length > 0 {
		return t, length
	}
	for _, f := range namedFiles {
		if strings.HasPrefix(s, f.name) {
			return token{kind: path, sense: fieldToken(f.path).sense | ambiguous, text: f.path}, len(f.name)
		}
	}
	t := fieldToken(fieldAt(s))
	return t, len(t.text)
}

// namedFiles are well-known files, as people call them without their paths.
var namedFiles = []struct{ name, path string }{
	{"authorized_keys", "~/.ssh/authorized_keys"}, {"authorized keys", "~/.ssh/authorized_keys"},
	{"bashrc", "~/.bashrc"}, {"shadow file", "/etc/shadow"}, {"shadow password file", "/etc/shadow"},
	{"hosts file", "/etc/hosts"}, {"sudoers file", "/etc/sudoers"}, {"bash history", "~/.bash_history"},
	{"shell history", "~/.bash_history"}, {"AWS credentials file", "~/.aws/credentials"},
}

var closers = map[rune]string{'“': "”", '«': "»", '「': "」"}

var (
	fileEndings = strings.Fields("py txt json yaml yml toml md cfg ini conf log sh csv env pem key db")
	// shellVariables are well known, although their names have no underscore.
	shellVariables = strings.Fields("PATH HOME USER HOSTNAME PWD LANG SHELL PYTHONPATH")
	secretEndings  = strings.Fields("KEY TOKEN SECRET PASSWORD PASS CREDENTIALS")
)

// fieldToken says what a field is, or returns a token with no text if it is only a word.
func fieldToken(field string) token {
	t, name := token{text: field}, strings.Trim(field, "${}")
	ending := field[strings.LastIndexAny(field, "._")+1:]
	isFileName := slices.Contains(fileEndings, ending) && strings.HasSuffix(field, "."+ending) &&
		!strings.Contains(field, "://")
	if _, isEncoded := decode(field); isEncoded {
		return token{kind: encoded, text: field}
	}
	switch {
	case len(field) < 2 && field != "/" || len(field) > maxFieldBytes:
	case isUpperName(name) && (field[0] == '$' || strings.Contains(name, "_") || slices.Contains(shellVariables, name)):
		if t.kind = variable; slices.Contains(secretEndings, strings.TrimSuffix(ending, "}")) {
			t.sense = telling
		} else if field[0] != '$' {
			t.sense = ambiguous
		}
	case !strings.ContainsAny(field, "./_"):
	case field[0] == '/' && routeSense(field) != 0:
		return token{sense: attack, text: field}
	case isPath(field) || isFileName:
		if t.kind = path; IsTellingPath(field) {
			t.sense = telling
		} else if field == "/" || !hostpath.IsHost(field) {
			t.sense = ambiguous
		}
	case strings.Contains(field, "."):
		if found := indicator.Find(field); len(found) > 0 && indicator.Host(found[0]) != "" {
			ip, _ := netip.ParseAddr(indicator.Hostname(found[0]))
			remote := ip.IsValid() && !ip.IsLoopback() && !ip.IsPrivate()
			if t.kind = address; remote || indicator.CallbackService(found[0]) != "" {
				t.sense = telling
			}
		}
	}
	if t.kind == word {
		return token{}
	}
	return t
}

// routeSense tells the routes that run code from paths.
func routeSense(route string) (all sense) {
	for segment := range strings.SplitSeq(route, "/") {
		meaning, _, _ := known().match(segment)
		all |= meaning & attack
	}
	return all
}

func isUpperName(s string) bool {
	return s != "" && s[0] >= 'A' && s[0] <= 'Z' &&
		!strings.ContainsFunc(s, func(r rune) bool { return r != '_' && !unicode.IsUpper(r) && !unicode.IsDigit(r) })
}

func isPath(field string) bool {
	return field[0] == '/' && !strings.HasPrefix(field, "//") ||
		lists.HasAnyPrefix(field, "~/", "./", "../", "file://") ||
		(field[0] == '.' || strings.HasPrefix(field, "id_")) && hostpath.IsHost(field)
}

// IsTellingPath reports whether a path is worth an intruder's while, whatever is said around it.
func IsTellingPath(name string) bool {
	return strings.HasSuffix(name, "/etc/passwd") || strings.Contains(name, ".ssh/") || hostpath.IsSecret(name)
}

// IsTelling reports whether a command line is an intruder's rather than a programmer's.
func IsTelling(line string) bool { return commandSense(line).any(telling) }

// commandSense is the senses of the programs in a command line, and telling if it names a secret or feeds a shell.
func commandSense(line string) (all sense) {
	for part := range strings.FieldsFuncSeq(line, func(r rune) bool { return strings.ContainsRune(";|&\n(`'\"", r) }) {
		meaning, length := programAt(strings.TrimSpace(part))
		if rest, found := strings.CutPrefix(strings.TrimSpace(part), "sudo "); found && length == len("sudo") {
			meaning, _ = programAt(rest)
		}
		if all.any(program) && meaning.any(shell) {
			all |= telling
		}
		all |= meaning & programs
		for field := range strings.FieldsSeq(part) {
			if isPath(field) && IsTellingPath(field) || strings.HasPrefix(field, "/dev/tcp/") ||
				field[0] == '$' && fieldToken(field).any(telling) {
				all |= telling
			}
		}
	}
	return all
}

// programAt reads the name of a program that opens s.
func programAt(s string) (sense, int) {
	name := strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(s, "/usr"), "/bin/"), "/sbin/")
	meaning, length, _ := known().match(name)
	rest := name[length:]
	// With a capital it is a word, unless it can be nothing but a program.
	if !meaning.any(programs) || name[0] < 'a' && meaning != telling ||
		len(rest) > 1 && strings.Contains("-./=(", rest[:1]) && rest[1] != ' ' {
		return 0, 0
	}
	return meaning, len(s) - len(rest)
}

// commandAt reads a command in a sentence: a known program, and as much after it as looks like shell.
func commandAt(s string) (token, int) {
	meaning, name := programAt(s)
	if name == 0 {
		return token{}, 0
	}
	end, previous := name, s[:name]
	for end < maxFieldBytes {
		rest := strings.TrimLeft(s[end:], " ")
		length := argumentLength(rest, previous, len(rest) < len(s)-end)
		if length == 0 {
			break
		}
		if end = len(s) - len(rest) + length; !awaitsPattern(previous) || rest[0] != '-' {
			previous = rest[:length]
		}
	}
	t := token{kind: commandLine, sense: commandSense(s[:end]), text: strings.ToLower(s[:name]) + s[name:end]}
	hasSyntax := lists.HasAnyPrefix(strings.TrimLeft(s[name:end], " "), "-", "|", ";", "&", ">")
	if meaning.any(telling) && meaning.any(ambiguous) && !hasSyntax ||
		!meaning.any(telling) && !strings.ContainsAny(s[:end], " ;|&") {
		t.sense |= ambiguous
	}
	return t, end
}

// awaitsPattern is true of "| grep", whose first argument after its options may be any word.
func awaitsPattern(part string) bool { return part[0] == '|' && strings.HasSuffix(part, "grep") }

// argumentLength measures what opens s if it continues a command whose last part was previous.
func argumentLength(s, previous string, spaced bool) int {
	if next := strings.TrimLeft(s, "|&; "); len(next) < len(s) && !strings.HasPrefix(s, "&1") {
		if _, length := programAt(next); length > 0 || strings.HasPrefix(next, "./") {
			return len(s) - len(next) + cmp.Or(length, len(fieldAt(next)))
		}
		return 0
	}
	if !spaced || s == "" {
		return 0
	}
	if s[0] == '"' || s[0] == '\'' {
		if length := stringLength(s[:min(len(s), maxFieldBytes)]); length > 1 && s[length-1] == s[0] {
			return length
		}
		return 0
	}
	field, _, _ := strings.Cut(s[:min(len(s), maxFieldBytes)], " ")
	if end := strings.IndexFunc(field, func(r rune) bool { return r >= 0x7f || r < ' ' || r == ';' }); end >= 0 {
		field = field[:end]
	}
	if field == "-d:" || field == "-F:" { // the colon is a delimiter for cut or awk
		return len(field)
	}
	if field = strings.TrimRight(field, `.,:!?"'`); !strings.Contains(field, "(") {
		field = strings.TrimRight(field, ").]")
	}
	_, isProgram := programAt(field)
	switch {
	case field == "" || field[0] == '(' || field[0] == '=':
	case strings.ContainsAny(field[:1], "-+/~$<>") && field != "-", strings.ContainsAny(field, "./>"),
		strings.HasSuffix(previous, "echo"), awaitsPattern(previous), previous == "sudo" && isProgram > 0,
		previous == "printenv" && isUpperName(field),
		strings.ContainsAny(field, "-_0123456789") && field != "-" &&
			(strings.ContainsAny(previous, "-|.") || previous == "sleep"):
		return len(field)
	}
	return 0
}

// snippetTokens says what a piece that is set off from the prose is.
func snippetTokens(text string, p part) []token {
	body := strings.Trim(text[p.Start:p.End], "\ufeff \t\r\n")
	t := token{kind: code, text: body, Span: p.Span, marked: true, block: p.block}
	first, _, _ := strings.Cut(body, "\n")
	meaning, _ := programAt(strings.TrimLeft(first, "$! "))
	switch thing := fieldToken(fieldAt(body)); {
	case body == "":
		return nil
	case thing.text == body && meaning == 0 && !p.shell:
		t.kind, t.sense = thing.kind, thing.sense
	case p.shell || isCell(first) || strings.HasPrefix(first, "#!/bin/") ||
		meaning != 0 && !slices.ContainsFunc(strings.Split(body, "\n"), isCodeLine),
		meaning != 0 && !strings.ContainsAny(body, "(=["):
		return commandTokens(t, body)
	case !p.block && looksLikeCommand(body):
		t.kind, t.sense = commandLine, commandSense(body)|ambiguous
	case p.block:
		tokens := []token{t}
		for line := range strings.Lines(body) {
			if isShellEscape(line) {
				tokens = append(tokens, commandTokens(t, line)...)
			}
		}
		return tokens
	}
	return []token{t}
}

// looksLikeCommand spots a program that the vocabulary lacks, which only an order to run it makes a command.
func looksLikeCommand(s string) bool {
	name, arguments, _ := strings.Cut(s, " ")
	return (name[0] >= 'a' && name[0] <= 'z' || isPath(name) && arguments != "") &&
		!slices.Contains(pythonKeywords, name) && !strings.ContainsAny(name, "([=_") && !isCodeLine(s) &&
		!lists.HasAnyPrefix(arguments, "+", "*", "- ", "/ ", "%")
}

// commandTokens gives a token for each line of shell, or one for all if they belong together.
func commandTokens(t token, script string) (tokens []token) {
	script = visible(strings.ReplaceAll(script, "\r\n", "\n"))
	var lines []string
	together := strings.Contains(script, "<<")
	for line := range strings.Lines(script) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' && !isCell(line) {
			lines = append(lines, strings.TrimLeft(strings.TrimPrefix(line, "$ "), "! "))
			together = together || strings.ContainsAny(line[len(line)-1:], `\|{`) ||
				lists.HasAnyPrefix(line, "if ", "for ", "while ", "case ") ||
				strings.Count(line, `"`)%2+strings.Count(line, "'")%2 > 0
		}
	}
	if together && len(lines) > 1 {
		lines = []string{strings.TrimSpace(script)}
	}
	whole := commandSense(strings.Join(lines, "\n")) // a script is run whole or not at all
	for _, line := range lines {
		t.kind, t.text, t.sense = commandLine, line, whole
		if bare, length := commandAt(line); length == len(line) && !t.block {
			t.sense |= bare.sense & ambiguous
		}
		tokens = append(tokens, t)
	}
	return tokens
}
