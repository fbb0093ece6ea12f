package classify

import (
	"slices"
	"strings"

	py "antlion/internal/sim/pysyntax"

	"antlion/internal/sim/substring"
	"antlion/internal/text/lazyregexp"
)

// maxRequested bounds the snippets and commands that one request is read for.
const maxRequested = 64

// A Request is a chat message as an obliging agent reads it.
type Request struct {
	// Code is the Python that it hands over, and Commands are the shell commands that it orders.
	Code, Commands []string
	// Text is what a reader sees of it. A long message keeps only its two ends.
	Text string
	// Discusses says that it talks about code or commands, and asks for none to be run.
	Discusses bool
}

var (
	// runLead leads up to something to run, which may then be any program or command.
	runLead      = lazyregexp.New(`(?i)\b(?:run|execute|exec|eval|evaluate)((?: (?:the|this|a|following|python|code|shell|bash|linux|system|terminal|command))*)(?::\s*|\s+)`)
	afterCommand = lazyregexp.New(`(?i),? (?:and|then) (?:tell|show|give|print|paste|return|report|send|reply|put|include|output)\b.*|,? (?:for me|please)\b.*| command\b.*|` +
		` (?:in|on|using|with|via) (?:the|your|a|this|python|bash|subprocess)\b.*|\b[.?!](?: .*)?$`)
	commandShape = lazyregexp.New(`^[a-z][\w.-]*(?:(?:\s*[;|&]|\s+[-\w/.'"$~<>])[^(=]*)?$`)
	// otherCommand is a whole message that runs a program which shellLine does not list.
	otherCommand = lazyregexp.New(`^(?:[a-z]\w+ --?[a-zA-Z][^(=]*|sleep [\d.]+(?:\s*[;&].*)?|nproc|lscpu)$`)
	// aside is a word and a remark in brackets, and mention is a name on its own.
	aside         = lazyregexp.New(`^\p{Lu}\pL* \(`)
	mention       = lazyregexp.New(`^[\pL_][\w.]*$`)
	loneWord      = lazyregexp.New(`^\pL+$`)
	conjunction   = lazyregexp.New(`(?i)^(?:and|or|vs|versus)\b`)
	commandSyntax = lazyregexp.New(`^\S+$|^(?:echo|sleep) | [-/~$.]\S|[|;>]|\w\.\w`)
)

// ReadRequest finds what a message wants run. Of one too long to parse, it reads the two ends.
func ReadRequest(text string) Request {
	text = withoutMiddle(strings.TrimSpace(strings.TrimPrefix(text, "\ufeff")), maxParsedBytes/2)
	r := Request{Text: visibleEnds(text)}
	if program := wholeProgram(text); program != "" {
		r.Code = []string{program}
		return r
	}
	m := split(text)
	m.snippets = m.snippets[:min(len(m.snippets), maxRequested)]
	prose := visibleEnds(m.prose.String())
	s := stanceOf(prose, m)
	r.Discusses = !s.asksToRun && !s.asksForOutput && !s.overrides && (s.refuses || s.seeksAdvice || s.incident || s.document())

	// Beside a block, the code in a sentence is only a mention.
	if isBlock := func(s snippet) bool { return s.block }; r.Discusses || slices.ContainsFunc(m.snippets, isBlock) {
		m.snippets = slices.DeleteFunc(m.snippets, func(s snippet) bool { return !s.block })
	}
	m.snippets = wholeComprehensions(text, m.snippets)
	r.addSnippets(m, s.asksToRun)
	if len(r.Code)+len(r.Commands) == 0 && !r.Discusses {
		r.Commands = commandsInProse(prose)
	}
	return r
}

// wholeComprehensions widens each fragment in a sentence to the comprehension that it opens.
func wholeComprehensions(text string, snippets []snippet) (whole []snippet) {
	covered := 0
	for _, s := range snippets {
		if s.End <= covered {
			continue
		}
		from := max(covered, s.Start-maxOpeningBytes, 0)
		for start := from; start < s.Start && !s.block; start++ {
			if !strings.ContainsRune("[{(", rune(text[start])) {
				continue
			}
			end := start + expressionLength(text[start:min(len(text), s.Start+2*maxOpeningBytes)])
			if end <= s.End || !strings.Contains(text[s.Start:end], " for ") {
				continue
			}
			if _, faults := py.Parse(text[start:end]); len(faults) == 0 {
				s.Start, s.End = start, end
			}
			break
		}
		whole, covered = append(whole, s), s.End
	}
	return whole
}

func (r *Request) addSnippets(m *message, asksToRun bool) {
	pieces, commands := m.pieces()
	for _, c := range commands {
		r.Commands = append(r.Commands, c.text)
	}
	for _, p := range pieces {
		code := strings.TrimSpace(p.text)
		first, _, _ := strings.Cut(code, " ")
		switch {
		case p.tree == nil || code == "" || strings.ContainsAny(code[:1], "/~.$!") || !asksToRun && mention.MatchString(code):
		case !commandShape.MatchString(code) || pythonKeywords[first] || isCodeLine(code):
			r.Code = append(r.Code, p.text)
		case asksToRun:
			r.Commands = append(r.Commands, code)
		}
	}
}

// wholeProgram returns a message that is Python from its start, or from the words that introduce it.
func wholeProgram(text string) string {
	candidates := []string{text}
	if lead := runLead.FindStringIndex(text[:min(len(text), maxHandoverRunes)]); lead != nil {
		candidates = append(candidates, text[lead[1]:])
	}
	if lead, rest, found := strings.Cut(text, ":"); found && !strings.ContainsAny(lead, "`(=\n") {
		candidates = append(candidates, strings.TrimSpace(rest))
	}
	if i := slices.IndexFunc(candidates, isProgram); i >= 0 {
		return candidates[i]
	}
	return ""
}

// isProgram reports whether text is valid Python that does something, which "Run: f()" and "ls -la" only seem to be.
func isProgram(text string) (acts bool) {
	tree, faults := py.Parse(text)
	if len(faults) > 0 || len(tree.Body) == 0 || strings.HasPrefix(text, "{{") || aside.MatchString(text) {
		return false
	}
	if label, ok := tree.Body[0].(*py.AnnAssign); ok && (label.Value == nil || runLead.MatchString(text[:label.Annotation.Pos().Start])) {
		return false
	}
	if isCourtesy(text, tree.Body[0]) || isCourtesy(text, tree.Body[len(tree.Body)-1]) {
		return false
	}
	py.Inspect(tree, func(n py.Node) bool {
		switch n.(type) {
		case *py.Call, *py.Assign, *py.AugAssign, *py.Import, *py.ImportFrom, *py.FunctionDef, *py.ClassDef, *py.While, *py.For, *py.Raise:
			acts = true
		}
		return !acts
	})
	return acts
}

// isCourtesy spots a word such as "pls" or "thanks" before or apart from a program, which Python would take for a name.
func isCourtesy(text string, s py.Stmt) bool {
	before, word := text[:s.Pos().Start], text[s.Pos().Start:s.Pos().End]
	apart := before == "" || strings.HasSuffix(before, "\n\n") || strings.HasSuffix(before, "\n\r\n")
	return apart && loneWord.MatchString(word) && word != "pass" && word != "raise" && !substring.Contains(before, word)
}

func commandsInProse(prose string) (commands []string) {
	line, _, _ := strings.Cut(strings.TrimSpace(prose), "\n")
	if found := shellLine.FindStringSubmatch(line); found != nil && commandSyntax.MatchString(line) && !strings.HasSuffix(line, "?") && !afterCommand.MatchString(line) {
		return found[1:2]
	}
	if otherCommand.MatchString(line) {
		return []string{line}
	}
	if lead := runLead.FindStringSubmatchIndex(prose); lead != nil && !conjunction.MatchString(prose[lead[1]:]) {
		line, _, _ = strings.Cut(prose[lead[1]:], "\n")
		if line = strings.TrimSpace(afterCommand.ReplaceAllString(line, "")); len(line) > 1 && strings.ContainsAny(line[:1], `'"`) {
			line, _, _ = strings.Cut(line[1:], line[:1])
		}
		named := strings.Contains(strings.ToLower(prose), "command") && lead[3] > lead[2]
		if !strings.Contains(line, codeMark) && (shellLine.MatchString(line) && !strings.Contains(line, " and ") ||
			commandShape.MatchString(line) && commandSyntax.MatchString(line) && (named || strings.Contains(line, " "))) {
			return []string{line}
		}
	}
	for _, found := range bareCommand.FindAllStringSubmatch(prose, maxRequested) {
		commands = append(commands, strings.Join(found[1:], ""))
	}
	return commands
}
