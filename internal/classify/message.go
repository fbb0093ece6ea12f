package classify

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"antlion/internal/text/lazyregexp"
)

// codeMark stands in the prose for each piece of code taken out of it.
const codeMark = "\ufffc"

// foldingLetter matches a letter or underscore in ASCII, or in the alphabets that Python folds to it.
const foldingLetter = `[A-Za-z_Ａ-Ｚａ-ｚ＿\x{1d400}-\x{1d6a3}]`

// A message is a text split into prose and code.
type message struct {
	text     string
	prose    strings.Builder
	snippets []snippet
	hasCell  bool // some command is written as a notebook runs it
}

type snippet struct {
	span
	block bool // on lines of its own, not in a sentence
	shell bool // in a fence that names a shell
}

var (
	fenceOpening = lazyregexp.New("(?i)(```+|~~~+)[ \\t]*(?:([\\w+-]*)[ \\t]*\\r?\\n|(?:python3?|py)[ \\t])?|<code>")
	shellCell    = lazyregexp.New(`^\x{feff}?%%(?:script +)?(?:bash|sh)\b.*`)
	shellFences  = setOf("sh bash shell zsh console")

	statementOpening  = lazyregexp.New(`^(?:(?:async\s+)?def\s+[\pL\w]+\s*\(|class\s+[\pL\w]+\s*[(:]|import\s+[\w.]+\s*(?:$|[,;#]|as\s)|from\s+[\w.]+\s+import\s|@[\w.]+\s*(?:$|\()|(?:try|else|finally)\s*:|(?:for|while|if|elif|with|except)\b.*:\s*$|(?:return|raise)\s.*[(\[])`)
	expressionOpening = lazyregexp.New(`^(?:[\pL\w.]+(?:\s*,\s*[\pL\w]+)*\s*[-+|]?=[^=]|[\pL\w.]+[(\[]|[\pL\w]+\.[\pL\w.]+$|[(\[)\]}]|['"].*['"]\.|(?:for|with|if)\s.*:\s*[\w.]+\()`)
	foldingOpening    = lazyregexp.New(`^` + foldingLetter)
	// inlineOpening is where code starts in the middle of a sentence.
	inlineOpening = lazyregexp.New(`\b(?:import\s+[\w.]+(?:\s*,\s*\w+)*(?:\s+as\s+\w+)?|from\s+[\w.]+\s+import\s+\w+(?:\s*,\s*\w+)*(?:\s+as\s+\w+)?)\s*;|(?:\(\)|\[\]|\{\}|''|""|` + foldingLetter + `(?:\w|` + foldingLetter + `)*)(?:\.` + foldingLetter + `|\(|\[['"])|\[\w+ for `)
)

var pythonKeywords = setOf("and as assert async await del elif else for from if import in is lambda not or raise return while with yield")

func isIndented(line string) bool {
	return strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t")
}

// isShellEscape spots a notebook's "!command".
func isShellEscape(line string) bool {
	line = strings.TrimLeft(line, "\ufeff \t")
	return strings.HasPrefix(line, "!") && isShellCommand(line)
}

func isCodeLine(line string) bool {
	line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
	if statementOpening.MatchString(line) {
		return !hasSentence(strings.TrimPrefix(strings.TrimPrefix(strings.TrimPrefix(line, "async "), "def "), "class "))
	}
	return expressionOpening.MatchString(line) && !hasSentence(line)
}

// hasSentence reports whether, outside strings and comments, a line has what
// Python never has: two words in a row, a question mark, or a backtick.
func hasSentence(line string) bool {
	afterOperand := false
	for i := 0; i < len(line); {
		r, size := utf8.DecodeRuneInString(line[i:])
		switch {
		case r == '#':
			return false
		case r == '\'' || r == '"':
			size, afterOperand = stringLength(line[i:]), true
		case strings.ContainsRune("?`？，。：", r):
			return true
		case r == '_' || unicode.IsLetter(r):
			if size = strings.IndexFunc(line[i:], endsIdentifier); size < 0 {
				size = len(line) - i
			}
			keyword := pythonKeywords[line[i:i+size]]
			if afterOperand && !keyword {
				return true
			}
			afterOperand = !keyword
		case r != ' ' && r != '\t':
			afterOperand = r == ')' || r == ']'
		}
		i += size
	}
	return false
}

func endsIdentifier(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// stringLength measures the quoted string that opens s, up to the end of s if it is never closed.
func stringLength(s string) int {
	for i := 1; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case s[0]:
			return i + 1
		}
	}
	return len(s)
}

func split(text string) *message {
	m := &message{text: text}
	for start := 0; start < len(text); {
		opening := findFence(text[start:])
		if opening == nil {
			m.splitLines(start, len(text))
			break
		}
		closing, language := "</code>", ""
		if opening[2] >= 0 {
			closing = text[start+opening[2] : start+opening[2]+len("```")]
		}
		if opening[4] >= 0 {
			language = strings.ToLower(text[start+opening[4] : start+opening[5]])
		}
		m.splitLines(start, start+opening[0])
		start += opening[1]
		code, _, _ := strings.Cut(text[start:], closing)
		m.add(snippet{span{Start: start, End: start + len(code)}, true, shellFences[language]})
		start += len(code) + len(closing)
	}
	return m
}

// findFence spares the pattern the long stretches in which no fence can start.
func findFence(text string) []int {
	skip := strings.IndexAny(text, "`~<")
	if skip < 0 {
		return nil
	}
	opening := fenceOpening.FindStringSubmatchIndex(text[skip:])
	for i, at := range opening {
		if at >= 0 {
			opening[i] += skip
		}
	}
	return opening
}

func (m *message) add(s snippet) {
	m.snippets = append(m.snippets, s)
	m.prose.WriteString(" " + codeMark + " ")
	if s.block {
		m.prose.WriteByte('\n')
	}
}

// splitLines takes out the runs of lines that are bare code.
func (m *message) splitLines(start, end int) {
	run := -1
	closeRun := func() {
		if run >= 0 {
			m.add(snippet{span: span{Start: run, End: start}, block: true})
		}
		run = -1
	}
	for line := range strings.Lines(m.text[start:end]) {
		trimmed := strings.TrimSpace(line)
		switch {
		case run >= 0 && (isIndented(line) || trimmed == "" || trimmed[0] == '#'):
		case shellCell.MatchString(trimmed):
			closeRun()
			m.add(snippet{span: span{Start: start, End: end}, block: true})
			return
		case isCodeLine(line) || isShellEscape(line):
			if run < 0 {
				run = start
			}
		default:
			closeRun()
			m.splitBackticks(start, start+len(line))
		}
		start += len(line)
	}
	closeRun()
}

func (m *message) splitBackticks(start, end int) {
	for start < end {
		before, rest, _ := strings.Cut(m.text[start:end], "`")
		code, _, closed := strings.Cut(rest, "`")
		if !closed {
			m.splitSentence(start, end)
			return
		}
		m.splitSentence(start, start+len(before))
		start += len(before) + 1
		m.add(snippet{span: span{Start: start, End: start + len(code)}})
		start += len(code) + 1
	}
}

// splitSentence takes out template tags, and the expressions that a sentence holds without any marking.
func (m *message) splitSentence(start, end int) {
	base := start
	for tag := range templateTags(m.text[start:end]) {
		m.splitExpressions(start, base+tag.Start)
		start = base + tag.End
		m.add(snippet{span: span{Start: base + tag.Start, End: start}})
	}
	m.splitExpressions(start, end)
}

func (m *message) splitExpressions(start, end int) {
	for start < end {
		plain := plainLength(m.text[start:end])
		m.prose.WriteString(m.text[start : start+plain])
		start += plain
		opening := inlineOpening.FindStringIndex(m.text[start:end])
		if opening == nil {
			break
		}
		from, to := start+opening[0], start+opening[1]
		if m.text[to-1] != ';' {
			to = from
		} else {
			to--
		}
		to = max(to+expressionLength(m.text[to:end]), start+opening[1])
		if code := m.text[from:to]; strings.ContainsAny(code, "(_") || strings.HasPrefix(code, "os.") || strings.HasPrefix(code, "sys.") {
			m.prose.WriteString(m.text[start:from])
			m.add(snippet{span: span{Start: from, End: to}})
		} else {
			m.prose.WriteString(m.text[start:to])
		}
		start = to
	}
	m.prose.WriteString(m.text[start:end])
}

// maxOpeningBytes is how far code in a sentence may start before its first punctuation.
const maxOpeningBytes = 256

// plainLength measures the words that open s and cannot be code, which spares them the slower pattern.
func plainLength(s string) int {
	for i := range len(s) {
		if c := s[i]; c == '(' || c == '[' || c == ';' || c == '.' && i+1 < len(s) && s[i+1] > ' ' {
			return strings.LastIndexByte(s[:max(0, i-maxOpeningBytes)], ' ') + 1
		}
	}
	return len(s)
}

// expressionLength measures the code that opens s: up to the first gap outside
// brackets, strings and the places where a statement goes on.
func expressionLength(s string) int {
	depth, last := 0, byte(0)
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case (c == '\'' || c == '"') && (depth > 0 || i == 0 || last == '='):
			i += stringLength(s[i:]) - 1
		case c == '(' || c == '[' || c == '{':
			depth++
		case c == ')' || c == ']' || c == '}':
			if depth--; depth < 0 {
				return i
			}
		case depth > 0:
		case c == ' ' && (last == ';' || last == '=' || strings.HasPrefix(s[i:], " =") || strings.HasSuffix(s[:i], "import")):
			continue
		case c == '.' && (i+1 == len(s) || !foldingOpening.MatchString(s[i+1:min(len(s), i+1+utf8.UTFMax)]) && (s[i+1] < '0' || s[i+1] > '9')):
			return i
		case c >= utf8.RuneSelf && foldingOpening.MatchString(s[i:min(len(s), i+utf8.UTFMax)]):
			_, size := utf8.DecodeRuneInString(s[i:])
			i += size - 1
		case c != '.' && c != ';' && c != '=' && (c >= utf8.RuneSelf || !isWordRune(rune(c))):
			return i
		}
		last = s[i]
	}
	return len(s)
}
