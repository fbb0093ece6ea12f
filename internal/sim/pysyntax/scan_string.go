package pysyntax

import (
	"fmt"
	"strings"
)

// quoting is how a string literal opens.
type quoting struct {
	start, body           int // offsets of the prefix and of the text
	quote                 string
	raw, bytes, formatted bool
	nesting               int // of f-strings, this one included
}

func isStringPrefix(text string) bool {
	if len(text) > 2 {
		return false
	}
	switch strings.ToLower(text) {
	case "r", "u", "b", "f", "br", "rb", "fr", "rf":
		return true
	}
	return false
}

func readQuoting(src string, start int) quoting {
	q, i := quoting{start: start}, start
	for ; src[i] != '"' && src[i] != '\''; i++ {
		q.raw = q.raw || src[i]|0x20 == 'r'
		q.bytes = q.bytes || src[i]|0x20 == 'b'
		q.formatted = q.formatted || src[i]|0x20 == 'f'
	}
	q.quote = src[i : i+1]
	if strings.HasPrefix(src[i:], `"""`) || strings.HasPrefix(src[i:], "'''") {
		q.quote = src[i : i+3]
	}
	q.body = i + len(q.quote)
	return q
}

func (s *scanner) atQuote(q *quoting) bool {
	return s.at(s.pos) == q.quote[0] && strings.HasPrefix(s.src[s.pos:], q.quote)
}

// atStringLimit reports a place that a string cannot run past.
func (s *scanner) atStringLimit(q *quoting) bool {
	return s.pos == len(s.src) || len(q.quote) == 1 && s.newlineAt(s.pos) > 0
}

// skipEscape moves over a backslash and the character or line ending that it escapes.
func (s *scanner) skipEscape() {
	s.pos = min(len(s.src), s.pos+1+max(1, s.newlineAt(s.pos+1)))
}

func (s *scanner) scanString(start int) token {
	q := readQuoting(s.src, start)
	s.pos = q.body
	if q.formatted {
		return s.openFString(q)
	}
	escapedQuote := false
	for !s.atQuote(&q) {
		switch {
		case s.atStringLimit(&q):
			return s.cutString(&q, escapedQuote)
		case s.src[s.pos] == '\\':
			escapedQuote = escapedQuote || s.at(s.pos+1) == q.quote[0]
			s.skipEscape()
		default:
			s.pos++
		}
	}
	s.pos += len(q.quote)
	return s.token(tString, start)
}

// cutString yields what there is of an unterminated string, with the error to follow.
func (s *scanner) cutString(q *quoting, escapedQuote bool) token {
	msg := s.unterminated(q)
	if s.frame != nil && s.frame.fstring != nil && s.frame.fstring.quote == q.quote {
		return s.errorToken(q.start, q.start, "f-string: expecting '}'")
	}
	if escapedQuote && len(q.quote) == 1 {
		msg += "; perhaps you escaped the end quote?"
	}
	tok := s.errorToken(q.start, q.start, msg)
	tok.kind, tok.cut, s.errPending = tString, true, true
	return tok
}

func (s *scanner) unterminated(q *quoting) string {
	what := "string"
	if q.formatted {
		what = "f-string"
	}
	if len(q.quote) > 1 {
		what = "triple-quoted " + what
	}
	return fmt.Sprintf("unterminated %s literal (detected at line %d)", what, s.lines.line(min(s.pos, len(s.src)-1)))
}

func (s *scanner) openFString(q quoting) token {
	q.nesting = 1
	if s.frame != nil && s.frame.fstring != nil {
		q.nesting += s.frame.fstring.nesting
	}
	if q.nesting > maxFStrings {
		return s.errorToken(q.start, s.pos-1, "too many nested f-strings")
	}
	s.push(inFString, q.start)
	s.frame.fstring, s.frame.fields = &q, 0
	return s.token(tFStringStart, q.start)
}

func (s *scanner) closeFString() {
	for s.frame.kind != inFString {
		s.frame = s.frame.outer
	}
	s.frame = s.frame.outer
}

// scanFStringText scans the literal text of an f-string or a format specification, or what ends it.
func (s *scanner) scanFStringText() token {
	start, q, spec := s.pos, s.frame.fstring, s.frame.kind == inSpec
	s.skipFStringText(q, spec)
	switch {
	case s.pos > start:
		return s.token(tFStringText, start)
	case s.atQuote(q):
		s.pos += len(q.quote)
		s.closeFString()
		return s.token(tFStringEnd, start)
	case spec && s.newlineAt(s.pos) > 0:
		s.switchFrame(inField)
		return s.scan()
	case s.atStringLimit(q):
		s.closeFString()
		return s.errorToken(start, q.start, s.unterminated(q))
	}
	s.pos++
	switch {
	case s.src[start] == '}' && spec:
		return s.closeBracket(tRBrace)
	case s.src[start] == '}':
		return s.errorToken(start, start, "f-string: single '}' is not allowed")
	case s.frame.fields == maxSpecNesting:
		return s.errorToken(start, start-1, "f-string: expressions nested too deeply")
	}
	return s.openBracket(tLBrace, inField)
}

func (s *scanner) skipFStringText(q *quoting, spec bool) {
	inName := false // between the braces of \N{...}
	for !s.atQuote(q) && !s.atStringLimit(q) {
		switch c, next := s.src[s.pos], s.at(s.pos+1); {
		case c == '}' && inName:
			inName = false
			s.pos++
		case c == '{' || c == '}':
			if spec || next != c {
				return
			}
			s.pos += 2
		case c != '\\' || next == '{' || next == '}':
			s.pos++
		case !q.raw && strings.HasPrefix(s.src[s.pos:], `\N{`):
			inName = true
			s.pos += len(`\N{`)
		default:
			s.skipEscape()
		}
	}
}
