package shell

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strings"
)

// A sedAddress is a test of a line, given its number and whether it is the last.
type sedAddress func(line string, number int, last bool) bool

type sedCommand struct {
	from, to         sedAddress
	toLine           int
	negated, inRange bool
	verb             byte
	// re, text, first, last and prints belong to s. text is also what a, i and c add.
	re          *matcher
	text        string
	first, last int
	prints      bool
}

type sedParser struct {
	*process
	rest             string
	extended, failed bool
}

func runSed(p *process) {
	inPlace := false
	p.args = slices.DeleteFunc(slices.Clone(p.args), func(arg string) bool {
		withSuffix := strings.HasPrefix(arg, "-i.")
		inPlace = inPlace || withSuffix
		return withSuffix
	})
	o, ok := p.getopt("n|quiet|silent i|in-place e|expression= E|r|regexp-extended")
	scripts := o.values("e")
	if len(scripts) == 0 && len(o.operands) > 0 {
		scripts, o.operands = o.operands[:1], o.operands[1:]
	}
	if !ok || len(scripts) == 0 {
		p.failBare(1, "Usage: sed [OPTION]... {script-only-if-no-other-script} [input-file]...\n")
		return
	}
	s := &sedParser{process: p, rest: strings.Join(scripts, "\n"), extended: o.has("E")}
	script, quiet := s.parse(), o.has("n")
	if s.failed {
		return
	}
	inPlace = inPlace || o.has("i")
	all := &output{budget: p.Budget}
	for _, name := range operandsOr(o.operands, "-") {
		switch data, err := p.readFile(name); {
		case err != nil:
			p.failWith(2, "%s%s: %v", p.worded("can't read ", ""), name, err)
		case !inPlace:
			all.add(data)
		default:
			if err := p.writeFile(name, p.editStream(script, data, quiet)); err != nil {
				p.failWith(4, "couldn't open temporary file %s: %v", name, err)
			}
		}
	}
	p.stdout.add(p.editStream(script, all.data, quiet))
}

func (s *sedParser) reject(message string) {
	if !s.failed {
		s.fail("%s%s", s.worded("-e expression #1, char 1: ", ""), message)
	}
	s.failed, s.rest = true, ""
}

func (s *sedParser) accept(prefix string) (found bool) {
	s.rest, found = strings.CutPrefix(strings.TrimLeft(s.rest, " "), prefix)
	return found
}

// span takes the leading bytes that are in set.
func (s *sedParser) span(set string) string {
	taken := s.rest[:len(s.rest)-len(strings.TrimLeft(s.rest, set))]
	s.rest = s.rest[len(taken):]
	return taken
}

// until takes the text before an unescaped delimiter.
func (s *sedParser) until(delimiter string) string {
	for i := 0; i < len(s.rest); i++ {
		switch s.rest[i] {
		case '\\':
			i++
		case delimiter[0]:
			text := s.rest[:i]
			s.rest = s.rest[i+1:]
			return text
		}
	}
	s.reject(s.worded("unterminated `s' command", "unmatched '"+delimiter+"'"))
	return ""
}

func (s *sedParser) pattern(text string, fold bool) *matcher {
	re := s.compileRegex(fromPOSIX(text, s.extended), fold)
	if re == nil {
		s.gap("with an unsupported pattern")
		s.reject("Invalid regular expression")
	}
	return re
}

func (s *sedParser) address() sedAddress {
	if s.accept("$") {
		return func(_ string, _ int, last bool) bool { return last }
	}
	if s.accept("/") {
		re := s.pattern(s.until("/"), s.accept("I"))
		return func(line string, _ int, _ bool) bool { return re.matches(line) }
	}
	if want, ok := parseCount(s.span("0123456789")); ok {
		return func(_ string, number int, _ bool) bool { return number == want }
	}
	return nil
}

func (s *sedParser) parse() (script []*sedCommand) {
	s.Budget.Step(len(s.rest))
	for s.span("; \t\n"); s.rest != ""; s.span("; \t\n") {
		s.Budget.Alloc(6 * lineSize)
		c := &sedCommand{from: s.address()}
		if s.accept(",") {
			s.span(" ")
			c.toLine, _ = parseCount(s.span("0123456789"))
			c.to = s.address()
		}
		if c.negated = s.accept("!"); s.rest == "" {
			s.reject("missing command")
			break
		}
		switch c.verb, s.rest = s.rest[0], s.rest[1:]; c.verb {
		case 'd', 'p', 'q', '=':
		case 'a', 'i', 'c':
			s.span(" \\\n")
			c.text, s.rest, _ = strings.Cut(s.rest, "\n")
		case 's':
			s.substitution(c)
		default:
			s.gap("command " + caretNotation(c.verb))
			s.reject("unknown command: `" + caretNotation(c.verb) + "'")
		}
		script = append(script, c)
	}
	return script
}

func (s *sedParser) substitution(c *sedCommand) {
	delimiter := cmp.Or(s.rest, "/")[:1]
	s.rest = strings.TrimPrefix(s.rest, delimiter)
	pattern := s.until(delimiter)
	c.text = s.until(delimiter)
	flags := s.span("gpiI0123456789")
	c.first, _ = parseCount(cmp.Or(strings.Trim(flags, "gpiI"), "1"))
	if c.last = c.first; strings.Contains(flags, "g") {
		c.last = math.MaxInt
	}
	c.re, c.prints = s.pattern(pattern, strings.ContainsAny(flags, "iI")), strings.Contains(flags, "p")
}

func (c *sedCommand) selects(line string, number int, last bool) bool {
	selected := c.inRange || c.from == nil || c.from(line, number, last)
	switch {
	case !selected:
	case c.to != nil:
		// A range's end is looked for from the next line on.
		c.inRange = !c.inRange || !c.to(line, number, last)
	default:
		c.inRange = number < c.toLine
	}
	return selected != c.negated
}

func (p *process) editStream(script []*sedCommand, data []byte, quiet bool) []byte {
	out, lines := &output{budget: p.Budget}, p.splitLines(data)
	for i, line := range lines {
		if p.editLine(out, script, line, i+1, i+1 == len(lines), quiet) {
			break
		}
	}
	if !bytes.HasSuffix(data, []byte{'\n'}) {
		return bytes.TrimSuffix(out.data, []byte{'\n'})
	}
	return out.data
}

func (p *process) editLine(out *output, script []*sedCommand, line string, number int, last, quiet bool) (quit bool) {
	var appended []string
	for _, c := range script {
		if p.Budget.Step(1); !c.selects(line, number, last) {
			continue
		}
		switch c.verb {
		case 'p':
			out.WriteString(line + "\n")
		case '=':
			out.WriteString(awkNumber(float64(number)).text() + "\n")
		case 'i', 'c':
			out.WriteString(c.text + "\n")
		case 'a':
			appended = append(appended, c.text)
		case 's':
			var replaced int
			if line, replaced = c.re.replace(line, c.text, c.first, c.last); replaced > 0 && c.prints {
				out.WriteString(line + "\n")
			}
		}
		if quit = c.verb == 'q'; quit || c.verb == 'd' || c.verb == 'c' {
			quiet = quiet || !quit
			break
		}
	}
	if !quiet {
		out.WriteString(line + "\n")
	}
	for _, text := range appended {
		out.WriteString(text + "\n")
	}
	return quit
}
