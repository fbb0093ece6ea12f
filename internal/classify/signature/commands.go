package signature

import (
	"slices"
	"strings"
	"unicode"

	"antlion/internal/text/percent"
)

const (
	operators = ";|&\n"
	// minCarried is the length of an argument, such as a URL or an encoded script, that nobody would search for.
	minCarried = 24
)

var (
	// commandFields take a command as it is, and hostFields take what a product puts into one.
	commandFields = strings.Fields("cmd command exec execute")
	hostFields    = strings.Fields("ip host hostname addr address domain target dest server ping file filename path")
	// fillers stand before an injection, in place of a real value.
	fillers       = strings.Fields("test foo bar abc aaa xxx asdf admin localhost")
	substitutions = strings.NewReplacer("$(", ";", ")", ";", "`", ";")
	windowsShells = strings.Fields("cmd powershell pwsh")
)

// commands lists the programs in the values of the query and the body, as [programsIn] does.
func (r *request) commands(query string) (list string) {
	if strings.Contains(query, "=") {
		for field := range strings.SplitSeq(strings.ReplaceAll(query, "&&", "%26%26"), "&") {
			if name, value, _ := strings.Cut(field, "="); !r.isConversation(name, "") {
				list += programsIn(name, percent.Decode(strings.ReplaceAll(value, "+", " ")))
			}
		}
	}
	// The decoys' own JSON is not parsed again for this.
	body := r.texts[partBody]
	if body == "" || len(r.event.Body) > maxEnd || r.served && body[0] == '{' {
		return list
	}
	for field, text := range r.event.BodyTexts() {
		if !r.isConversation(field, text) {
			list += programsIn(field[strings.LastIndexByte(field, '.')+1:], text)
		}
	}
	return list
}

// programsIn returns ";name;" for each program that a value would add to a command line,
// and ";name *;" as well if it has arguments.
func programsIn(field, value string) (list string) {
	field = strings.ToLower(field)
	isCommand := slices.Contains(commandFields, field)
	if strings.ContainsAny(value, "$`") && !strings.Contains(value, " `") { // Markdown quotes after a space
		value = substitutions.Replace(value)
	}
	end := strings.IndexAny(value, operators)
	if end < 0 {
		end = len(value)
	}
	own, rest := strings.TrimSpace(value[:end]), value[end:]
	if isCommand || carries(own) {
		list = program(own, true)
	} else if strings.ContainsAny(own, " =") || len(value) > maxParameter { // prose, or a query of its own
		return ""
	}
	// After a word, a lone word is the next item of a list, as in fields=name|id.
	bare := isCommand || slices.Contains(hostFields, field) || !isItem(own) ||
		strings.HasPrefix(rest, "&&") || strings.HasPrefix(rest, "||")
	for command := range strings.FieldsFuncSeq(rest, func(c rune) bool { return strings.ContainsRune(operators, c) }) {
		list += program(command, bare)
	}
	return list
}

// carries reports whether text starts a Windows shell with an option and a long argument.
func carries(text string) bool {
	name, arguments, _ := strings.Cut(text, " ")
	return strings.IndexAny(arguments, "-/") == 0 &&
		slices.Contains(windowsShells, strings.TrimSuffix(strings.ToLower(name), ".exe")) &&
		slices.ContainsFunc(strings.Fields(arguments), func(word string) bool { return len(word) >= minCarried })
}

func isItem(text string) bool {
	text = strings.ToLower(strings.TrimPrefix(text, "-"))
	return len(text) > 1 && unicode.IsLetter(rune(text[0])) && !strings.ContainsAny(text, `'"`) &&
		!slices.Contains(fillers, text)
}

// program returns nothing for words that read as a phrase, such as "cat food" or "sleep 8 hours".
func program(command string, bare bool) string {
	command, _, _ = strings.Cut(command, "#")
	words := strings.Fields(strings.ToLower(strings.TrimRight(command, `'" `)))
	if len(words) == 0 {
		return ""
	}
	name := strings.TrimSuffix(words[0], ".exe")
	if _, inFolder, ok := strings.Cut(name, "/bin/"); ok {
		name, bare = inFolder, true
	}
	switch {
	case len(words) == 1 && bare:
		return ";" + name + ";"
	case len(words) > 1 && isArgument(words[1], len(words) == 2):
		return ";" + name + ";" + name + " *;"
	}
	return ""
}

// isArgument reports whether a word is an option, a path, a host or, if it is the only one, a number.
func isArgument(word string, only bool) bool {
	return len(word) > 1 && strings.ContainsAny(word[:1], "-$>") ||
		strings.ContainsAny(strings.TrimRight(word, "."), `/\.`) || only && strings.Trim(word, "0123456789") == ""
}
