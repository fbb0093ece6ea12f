package shell

import (
	"io"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/pattern"

	"antlion/internal/sim/budget"
	"antlion/internal/sim/regex"
	"antlion/internal/sim/substring"
)

const maxRegexLength = 8 << 10

// A matcher is a POSIX regular expression over bytes, which pays for each byte that it looks at.
type matcher struct {
	budget *budget.Budget
	source string
	// first searches from the start. later takes the byte before as well, so ^ and \b have their context.
	// It is compiled when it is needed.
	first, later regex.Program
	// prefix starts every match.
	prefix string
}

// fromPOSIX rewrites a basic or extended expression in Go's syntax.
func fromPOSIX(pattern string, extended bool) string {
	const operators = "(){}|+?"
	var b strings.Builder
	for i, atStart := 0, true; i < len(pattern); i++ {
		c, escaped := pattern[i], false
		if c == '\\' && i+1 < len(pattern) {
			i++
			c, escaped = pattern[i], true
		}
		operator := strings.IndexByte(operators, c) >= 0 && escaped != extended
		switch {
		case operator:
			b.WriteByte(c)
		case escaped && (c == '<' || c == '>'):
			b.WriteString(`\b`)
		case escaped && strings.IndexByte("bBdDsSwWnrtx123456789", c) >= 0:
			b.WriteString(`\` + string(rune(c)))
		case escaped || strings.IndexByte(operators, c) >= 0 || c == '*' && atStart:
			b.WriteString(regexp.QuoteMeta(string(rune(c))))
		case c == '[':
			i += copyBracket(&b, pattern[i:]) - 1
		default:
			b.WriteRune(rune(c))
		}
		atStart = operator && (c == '(' || c == '|') || atStart && c == '^' && !escaped
	}
	return b.String()
}

// bracketLength measures the bracket expression that text starts with.
func bracketLength(text string) int {
	i := len(text) - len(strings.TrimPrefix(strings.TrimPrefix(text[1:], "^"), "]"))
	for inClass := false; i < len(text); i++ {
		switch {
		case strings.HasPrefix(text[i:], "[:"):
			inClass = true
		case text[i] == ']' && !inClass:
			return i + 1
		case text[i] == ']':
			inClass = false
		}
	}
	return len(text)
}

func copyBracket(b *strings.Builder, text string) int {
	n := bracketLength(text)
	for i := range n {
		if text[i] == '\\' && (i+1 == n || strings.IndexByte("nrtsSwWd", text[i+1]) < 0) {
			b.WriteByte('\\')
		}
		b.WriteRune(rune(text[i]))
	}
	return n
}

// compileRegex takes Go's syntax, and returns nil for what it cannot compile.
func (p *process) compileRegex(source string, fold bool) *matcher {
	if len(source) > maxRegexLength {
		return nil
	}
	if source = "(?s:" + source + ")"; fold {
		source = "(?i)" + source
	}
	first, err := regex.Compile(p.Budget, source)
	if err != nil {
		return nil
	}
	first.Longest()
	prefix, _ := first.LiteralPrefix()
	if strings.ContainsFunc(prefix, func(r rune) bool { return r > '~' }) {
		prefix = ""
	}
	return &matcher{budget: p.Budget, source: source, first: first, prefix: prefix}
}

// A meteredText gives the matcher one byte at a time, for a price.
type meteredText struct {
	re   *matcher
	rest string
}

func (m *meteredText) ReadRune() (rune, int, error) {
	if m.re.budget.Step(m.re.first.Steps); m.rest == "" {
		return 0, 0, io.EOF
	}
	c := m.rest[0]
	m.rest = m.rest[1:]
	return rune(c), 1, nil
}

// find returns the bounds of the first match at or after from, and of its groups.
func (re *matcher) find(text string, from int) []int {
	skip := substring.Index(text[from:], re.prefix)
	if skip < 0 {
		re.budget.Scanned(len(text) - from)
		return nil
	}
	re.budget.Scanned(skip)
	if from += skip; from == 0 {
		return re.first.FindReaderSubmatchIndex(&meteredText{re, text})
	}
	if re.later.Regexp == nil {
		later, err := regex.Compile(re.budget, "(?s:.)"+re.source)
		if err != nil {
			return nil
		}
		later.Longest()
		re.later = later
	}
	bounds := re.later.FindReaderSubmatchIndex(&meteredText{re, text[from-1:]})
	for i := range bounds {
		if bounds[i] >= 0 {
			bounds[i] += from - 1
		}
	}
	if bounds != nil {
		bounds[0]++
	}
	return bounds
}

func (re *matcher) matches(text string) bool { return re.find(text, 0) != nil }

// groups returns the first match and its groups, or nil.
func (re *matcher) groups(text string) (groups []string) {
	for bounds := re.find(text, 0); len(bounds) > 0; bounds = bounds[2:] {
		groups = append(groups, text[max(bounds[0], 0):max(bounds[1], 0)])
	}
	return groups
}

// each calls use with every match that does not overlap the one before.
func (re *matcher) each(text string, use func(bounds []int)) {
	for from, lastEnd := 0, -1; from <= len(text); {
		bounds := re.find(text, from)
		if bounds == nil {
			return
		}
		if bounds[1] > lastEnd {
			use(bounds)
		}
		from, lastEnd = max(bounds[1], bounds[0]+1), bounds[1]
	}
}

// replace substitutes the matches numbered first to last, expanding & and \1 in template.
func (re *matcher) replace(text, template string, first, last int) (result string, replaced int) {
	out, copied, seen := &output{budget: re.budget}, 0, 0
	re.each(text, func(bounds []int) {
		if seen++; seen < first || seen > last {
			return
		}
		out.WriteString(text[copied:bounds[0]])
		copied = bounds[1]
		replaced++
		for i := 0; i < len(template); i++ {
			piece, group := template[i:i+1], -1
			if piece == "&" {
				group = 0
			} else if piece == `\` && i+1 < len(template) {
				i++
				piece, group = string([]byte{escapedByte(template[i])}), strings.IndexByte("0123456789", template[i])
			}
			if group >= 0 {
				if piece = ""; 2*group < len(bounds) && bounds[2*group] >= 0 {
					piece = text[max(bounds[2*group], bounds[0]):bounds[2*group+1]]
				}
			}
			out.WriteString(piece)
		}
	})
	out.WriteString(text[copied:])
	return string(out.data), replaced
}

// escapedByte returns what c means after a backslash.
func escapedByte(c byte) byte {
	if i := strings.IndexByte("abfnrtv", c); i >= 0 {
		return "\a\b\f\n\r\t\v"[i]
	}
	return c
}

// compileWildcard returns a test for a file name pattern, whose * also matches slashes.
func (p *process) compileWildcard(glob string, fold bool) func(string) bool {
	var re *matcher
	if p.Budget.Step(len(glob)); len(glob) <= maxRegexLength {
		var runes strings.Builder
		for i := range len(glob) {
			runes.WriteRune(rune(glob[i]))
		}
		if source, err := pattern.Regexp(runes.String(), pattern.EntireString); err == nil {
			re = p.compileRegex(source, fold)
		}
	}
	return func(name string) bool { return re != nil && re.matches(name) }
}
