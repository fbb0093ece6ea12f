package shell

import (
	"io"
	"regexp"
	"regexp/syntax"
	"strings"
)

const (
	maxRegexLength  = 8 << 10
	regexInstSize   = 160 // bytes for each instruction of a compiled expression
	regexInstSteps  = 10
	regexInstPerRun = 3 // instructions that a step pays to run on one byte
)

// A regex is a POSIX regular expression over bytes, which pays for each byte that it looks at.
type regex struct {
	p *process
	// first searches from the start. later takes the byte before as well, so ^ and \b have their context.
	first, later *regexp.Regexp
	price        int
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

// regexSize estimates the instructions that an expression compiles to.
func regexSize(re *syntax.Regexp) int {
	size := 1
	if re.Op == syntax.OpLiteral {
		size = len(re.Rune)
	}
	for _, sub := range re.Sub {
		size += regexSize(sub)
	}
	if re.Op == syntax.OpRepeat {
		size *= max(re.Min, re.Max, 1)
	}
	return size
}

// compileRegex takes Go's syntax, and returns nil for what it cannot compile.
func (p *process) compileRegex(source string, fold bool) *regex {
	if len(source) > maxRegexLength {
		return nil
	}
	if source = "(?s:" + source + ")"; fold {
		source = "(?i)" + source
	}
	p.Budget.Step((len(source) + 16) * regexInstSteps)
	tree, err := syntax.Parse(source, syntax.Perl)
	if err != nil {
		return nil
	}
	size := regexSize(tree)
	p.Budget.AllocEach(size, regexInstSize)
	p.Budget.Step(size * regexInstSteps)
	// Each thread of the matcher has its own copy of the groups.
	p.Budget.AllocEach(size*tree.MaxCap(), 4*lineSize)
	first, err := regexp.Compile(source)
	later, laterErr := regexp.Compile("(?s:.)" + source)
	if err != nil || laterErr != nil {
		return nil
	}
	first.Longest()
	later.Longest()
	prefix, _ := first.LiteralPrefix()
	if strings.ContainsFunc(prefix, func(r rune) bool { return r > '~' }) {
		prefix = ""
	}
	return &regex{p, first, later, 1 + size*(1+tree.MaxCap()/16)/regexInstPerRun, prefix}
}

// A meteredText gives the matcher one byte at a time, for a price.
type meteredText struct {
	re   *regex
	rest string
}

func (m *meteredText) ReadRune() (rune, int, error) {
	if m.re.p.Budget.Step(m.re.price); m.rest == "" {
		return 0, 0, io.EOF
	}
	c := m.rest[0]
	m.rest = m.rest[1:]
	return rune(c), 1, nil
}

// find returns the bounds of the first match at or after from, and of its groups.
func (re *regex) find(text string, from int) []int {
	skip := strings.Index(text[from:], re.prefix)
	if skip < 0 {
		re.p.Budget.Scanned(len(text) - from)
		return nil
	}
	re.p.Budget.Scanned(skip)
	if from += skip; from == 0 {
		return re.first.FindReaderSubmatchIndex(&meteredText{re, text})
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

func (re *regex) matches(text string) bool { return re.find(text, 0) != nil }

// each calls use with every match that does not overlap the one before.
func (re *regex) each(text string, use func(bounds []int)) {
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
func (re *regex) replace(text, template string, first, last int) (result string, replaced int) {
	out, copied, seen := &output{budget: re.p.Budget}, 0, 0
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
func (p *process) compileWildcard(pattern string, fold bool) func(string) bool {
	var b strings.Builder
	p.Budget.Step(len(pattern))
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '*':
			b.WriteString(".*")
		case c == '?':
			b.WriteByte('.')
		case c == '[' && i+1 < len(pattern):
			n := bracketLength(pattern[i:])
			copyBracket(&b, strings.Replace(pattern[i:i+n], "[!", "[^", 1))
			i += n - 1
		default:
			if c == '\\' && i+1 < len(pattern) {
				i++
			}
			b.WriteString(regexp.QuoteMeta(string(rune(pattern[i]))))
		}
	}
	re := p.compileRegex("^"+b.String()+"$", fold)
	return func(name string) bool { return re != nil && re.matches(name) }
}
