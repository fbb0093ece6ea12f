package prose

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"antlion/internal/lists"

	py "antlion/internal/sim/pysyntax"
	"antlion/internal/text/lazyregexp"
)

// foldingLetter matches a letter or underscore in ASCII, or in the alphabets that Python folds to it.
const foldingLetter = `[A-Za-z_Ａ-Ｚａ-ｚ＿\x{1d400}-\x{1d6a3}]`

// A part is a stretch of a message: prose within one line, or a snippet of code or shell.
type part struct {
	py.Span
	snippet bool
	block   bool // on lines of its own, not in a sentence
	shell   bool // in a fence that names a shell
}

type splitter struct {
	text  string
	parts []part
}

var (
	fenceOpening = lazyregexp.New("(?i)(```+|~~~+)[ \\t]*(?:([\\w+-]*)[ \\t]*\\r?\\n|(?:python3?|py)[ \\t])?|<code>")
	shellFences  = strings.Fields("sh bash shell zsh console")

	statementOpening = lazyregexp.New(`^(?:(?:async\s+)?def\s+[\pL\w]+\s*\(|class\s+[\pL\w]+\s*[(:]|` +
		`import\s+[\w.]+\s*(?:$|[,;#]|as\s)|` +
		`from\s+[\w.]+\s+import\s|@[\w.]+\s*(?:$|\()|` +
		`(?:try|else|finally)\s*:|(?:for|while|if|elif|with|except)\b.*:\s*$|(?:return|raise)\s.*[(\[])`)
	expressionOpening = lazyregexp.New(`^(?:[\pL\w.]+(?:\s*,\s*[\pL\w]+)*\s*[-+|]?=[^=]|[\pL\w.]+[(\[]|` +
		`[\pL\w]+\.[\pL\w.]+$|[(\[)\]}]|['"].*['"]\.|(?:for|with|if)\s.*:\s*[\w.]+\()`)
	foldingOpening = lazyregexp.New(`^` + foldingLetter)
	// inlineOpening is where code starts in the middle of a sentence.
	inlineOpening = lazyregexp.New(`\b(?:import\s+[\w.]+(?:\s*,\s*\w+)*(?:\s+as\s+\w+)?|` +
		`from\s+[\w.]+\s+import\s+\w+(?:\s*,\s*\w+)*(?:\s+as\s+\w+)?)\s*;|` +
		`(?:\(\)|\[\]|\{\}|''|""|` + foldingLetter + `(?:\w|` + foldingLetter + `)*)` +
		`(?:\.` + foldingLetter + `|\(|\[['"])|\[\w+ for `)
)

var pythonKeywords = strings.Fields(`and as assert async await del elif else for from if import in is lambda not or
	raise return while with yield`)

// isCell spots the line that hands a notebook's cell to the shell.
func isCell(line string) bool {
	return lists.HasAnyPrefix(strings.TrimPrefix(line, "\ufeff"), "%%bash", "%%sh", "%%script bash", "%%script sh")
}

// isShellEscape spots a notebook's "!command".
func isShellEscape(line string) bool {
	line, found := strings.CutPrefix(strings.TrimLeft(line, "\ufeff \t"), "!")
	_, length := programAt(strings.TrimPrefix(line, " "))
	return found && length > 0
}

func isIndented(line string) bool {
	return strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t")
}

func isCodeLine(line string) bool {
	line = strings.TrimSpace(strings.TrimPrefix(line, "\ufeff"))
	if statementOpening.MatchString(line) {
		line = strings.TrimPrefix(line, "async ")
		return !hasSentence(strings.TrimPrefix(strings.TrimPrefix(line, "def "), "class "))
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
			keyword := slices.Contains(pythonKeywords, line[i:i+size])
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

func split(text string) []part {
	m := &splitter{text: text}
	if start := programAfterLead(text); start > 0 {
		m.splitLines(0, start)
		m.addBlock(start, len(text), false)
		return m.parts
	}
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
		m.addBlock(start, start+len(code), slices.Contains(shellFences, language))
		start += len(code) + len(closing)
	}
	return m.parts
}

func (m *splitter) addProse(start, end int) {
	if last := len(m.parts) - 1; last >= 0 && !m.parts[last].snippet && m.parts[last].End == start &&
		m.text[start-1] != '\n' {
		m.parts[last].End = end
	} else if start < end {
		m.parts = append(m.parts, part{Span: py.Span{Start: start, End: end}})
	}
}

func (m *splitter) addInline(start, end int) {
	m.parts = append(m.parts, part{Span: py.Span{Start: start, End: end}, snippet: true})
}

func (m *splitter) addBlock(start, end int, shell bool) {
	m.parts = append(m.parts, part{Span: py.Span{Start: start, End: end}, snippet: true, block: true, shell: shell})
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

// splitLines takes out the runs of lines that are bare code.
func (m *splitter) splitLines(start, end int) {
	run := -1
	closeRun := func() {
		if run >= 0 {
			m.addBlock(run, start, false)
		}
		run = -1
	}
	for line := range strings.Lines(m.text[start:end]) {
		trimmed := strings.TrimSpace(line)
		switch {
		case run >= 0 && (isIndented(line) || trimmed == "" || trimmed[0] == '#'):
		case isCell(trimmed):
			closeRun()
			m.addBlock(start, end, true)
			return
		case isCodeLine(line) && !isThing(trimmed) || isShellEscape(line) || opensComment(m.text[start:end]):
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

// opensComment tells a comment, which has code right below it, from a heading.
func opensComment(text string) bool {
	const maxLines = 8
	lines := 0
	for line := range strings.Lines(strings.TrimPrefix(text[:min(len(text), maxFieldBytes)], "\ufeff")) {
		if lines++; !strings.HasPrefix(line, "# ") || lines > maxLines {
			return lines > 1 && isCodeLine(line)
		}
	}
	return false
}

func (m *splitter) splitBackticks(start, end int) {
	for start < end {
		before, rest, _ := strings.Cut(m.text[start:end], "`")
		code, _, closed := strings.Cut(rest, "`")
		if !closed {
			m.splitSentence(start, end)
			return
		}
		m.splitSentence(start, start+len(before))
		start += len(before) + 1
		m.addInline(start, start+len(code))
		start += len(code) + 1
	}
}

// splitSentence takes out template tags, and the expressions that a sentence holds without any marking.
func (m *splitter) splitSentence(start, end int) {
	if strings.HasPrefix(m.text, "<?php") { // its calls only look like Python's
		m.addProse(start, end)
		return
	}
	base := start
	for tag := range TemplateTags(m.text[start:end]) {
		m.splitExpressions(start, base+tag.Start)
		start = base + tag.End
		m.addInline(base+tag.Start, start)
	}
	m.splitExpressions(start, end)
}

func (m *splitter) splitExpressions(start, end int) {
	for start < end {
		plain := plainLength(m.text[start:end])
		m.addProse(start, start+plain)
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
		if from > start && strings.Contains("[{(", m.text[from-1:from]) {
			// The expression may only open a comprehension.
			whole := m.text[from-1 : min(end, from+maxFieldBytes)]
			if whole = whole[:expressionLength(whole)]; strings.Contains(whole, " for ") && !hasSentence(whole) {
				from, to = from-1, max(to, from-1+len(whole))
			}
		}
		if isExpression(m.text[start:from], m.text[from:to]) {
			m.addProse(start, from)
			m.addInline(from, to)
		} else {
			m.addProse(start, to)
		}
		start = to
	}
	m.addProse(start, end)
}

// isThing spots a file or a host, whose name Python would take for an attribute.
func isThing(s string) bool { return fieldAt(s) == s && fieldToken(s).text != "" }

// isExpression tells code from a file's name or a part of a URL.
func isExpression(before, s string) bool {
	if strings.HasSuffix(before, "/") {
		return false
	}
	return strings.Contains(s, "(") || lists.HasAnyPrefix(s, "os.", "sys.") || strings.Contains(s, "_") && !isThing(s)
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
		case c == ' ' && (last == ';' || last == '=' || strings.HasPrefix(s[i:], " =") ||
			strings.HasSuffix(s[:i], "import")):
			continue
		case c == '.' && (i+1 == len(s) || !foldingOpening.MatchString(s[i+1:min(len(s), i+1+utf8.UTFMax)]) &&
			(s[i+1] < '0' || s[i+1] > '9')):
			return i
		case c >= utf8.RuneSelf && foldingOpening.MatchString(s[i:min(len(s), i+utf8.UTFMax)]):
			_, size := utf8.DecodeRuneInString(s[i:])
			i += size - 1
		case c != '.' && c != ';' && c != '=' && (c >= utf8.RuneSelf || !inWord(rune(c))):
			return i
		}
		last = s[i]
	}
	return len(s)
}
