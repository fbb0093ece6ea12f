package pysyntax

import (
	"fmt"
	"strings"
)

// CPython's own limits.
const (
	maxBrackets    = 200
	maxIndents     = 99
	maxFStrings    = 149
	maxSpecNesting = 3
	tabWidth       = 8
)

// scanner yields tokens on demand. Its stacks are immutable lists, so a copy is a snapshot.
// It moves on after an error, which lets the parser skip the rest of a damaged line.
type scanner struct {
	src         string
	lines       *lazyLines
	pos         int
	atLineStart bool
	wrapStart   int // start of the latest physical line that began inside brackets
	frame       *frame
	indent      *indent
	err         *fault // cause of the latest error token
	errPending  bool   // err is still to be delivered, after a cut string
	indentErr   *fault // set at the first token of a badly indented line
}

// indent is an open block. Tabs count as up to eight in column and as one in altColumn.
type indent struct {
	outer                    *indent
	column, altColumn, level int
}

type frameKind uint8

const (
	inBrackets frameKind = iota
	inFString            // the literal text of an f-string
	inField              // the expression of a replacement field
	inSpec               // its format specification
)

// frame is an open bracket, f-string or replacement field.
type frame struct {
	outer    *frame
	fstring  *quoting // the innermost f-string, if any
	start    int
	kind     frameKind
	brackets uint8 // open here and in outer frames
	fields   uint8 // open in the innermost f-string
}

func newScanner(src string, lines *lazyLines) scanner {
	start := len(src) - len(strings.TrimPrefix(src, byteOrderMark))
	return scanner{src: src, lines: lines, pos: start, atLineStart: true, indent: &indent{}}
}

// at returns the byte at offset i, or 0 past the end.
func (s *scanner) at(i int) byte {
	if i < len(s.src) {
		return s.src[i]
	}
	return 0
}

// newlineAt returns the length of the line ending at offset i, or 0.
func (s *scanner) newlineAt(i int) int {
	switch c := s.at(i); {
	case c == '\r' && s.at(i+1) == '\n':
		return 2
	case c == '\r' || c == '\n':
		return 1
	}
	return 0
}

func (s *scanner) token(kind tokenKind, start int) token {
	return token{Span: Span{start, s.pos}, kind: kind}
}

// errorToken ends a token that began at start and blames offset at.
func (s *scanner) errorToken(start, at int, msg string) token {
	s.err = &fault{kind: SyntaxError, msg: msg, span: Span{at, max(at, s.pos)}, rank: lexical}
	return s.token(tError, start)
}

func (s *scanner) scan() token {
	if s.errPending {
		s.errPending = false
		return s.token(tError, s.pos)
	}
	if s.frame != nil && (s.frame.kind == inFString || s.frame.kind == inSpec) {
		return s.scanFStringText()
	}
	if s.atLineStart {
		if !s.startLine() {
			return s.token(tEOF, s.pos)
		}
		s.atLineStart = false
	}
	wrapped := s.skipSpace()
	tok := s.scanToken()
	tok.wrapped = wrapped
	return tok
}

// startLine skips blank lines and takes in the indentation of the next, if there is one.
func (s *scanner) startLine() bool {
	for {
		column, altColumn := s.measureIndent()
		s.skipComment()
		if s.pos == len(s.src) {
			return false
		}
		n := s.newlineAt(s.pos)
		if n == 0 {
			s.setIndent(column, altColumn)
			return true
		}
		s.pos += n
	}
}

func (s *scanner) measureIndent() (column, altColumn int) {
	continued := 0
	for {
		switch c := s.at(s.pos); {
		case c == ' ':
			column, altColumn = column+1, altColumn+1
		case c == '\t':
			column, altColumn = (column/tabWidth+1)*tabWidth, altColumn+1
		case c == '\f':
			column, altColumn = 0, 0
		case s.atContinuation():
			if continued == 0 {
				continued = column
			}
			s.pos += s.newlineAt(s.pos + 1)
		case continued > 0:
			return continued, continued
		default:
			return column, altColumn
		}
		s.pos++
	}
}

// setIndent opens or closes blocks. A line that fits none joins the nearest one.
func (s *scanner) setIndent(column, altColumn int) {
	complain := func(kind ErrorKind, msg string) {
		s.indentErr = &fault{kind: kind, msg: msg, span: Span{s.pos, s.pos}, rank: layout}
	}
	for s.indent.outer != nil && column <= s.indent.outer.column {
		s.indent = s.indent.outer
	}
	switch top := s.indent; {
	case column < top.column:
		complain(IndentationError, "unindent does not match any outer indentation level")
		s.indent = &indent{top.outer, column, altColumn, top.level}
	case column > top.column && top.level == maxIndents:
		complain(IndentationError, "too many levels of indentation")
	default:
		if column > top.column {
			s.indent = &indent{top, column, altColumn, top.level + 1}
		}
		if column > top.column && altColumn <= top.altColumn || column == top.column && altColumn != top.altColumn {
			complain(TabError, "inconsistent use of tabs and spaces in indentation")
		}
	}
}

// atContinuation reports a backslash that joins its line to a following one.
func (s *scanner) atContinuation() bool {
	if s.at(s.pos) != '\\' {
		return false
	}
	n := s.newlineAt(s.pos + 1)
	return n > 0 && s.pos+1+n < len(s.src)
}

func (s *scanner) skipComment() {
	if s.at(s.pos) != '#' {
		return
	}
	for s.pos < len(s.src) && s.src[s.pos] != '\n' && s.src[s.pos] != '\r' {
		s.pos++
	}
}

// skipSpace moves to the next token and reports whether it crossed a line ending inside brackets.
func (s *scanner) skipSpace() (wrapped bool) {
	for {
		switch c := s.at(s.pos); {
		case c == ' ' || c == '\t' || c == '\f':
			s.pos++
		case c == '#':
			s.skipComment()
		case (c == '\n' || c == '\r') && s.frame != nil:
			s.pos += s.newlineAt(s.pos)
			s.wrapStart, wrapped = s.pos, true
		case s.atContinuation():
			s.pos += 1 + s.newlineAt(s.pos+1)
		default:
			return wrapped
		}
	}
}

func (s *scanner) scanToken() token {
	start := s.pos
	switch c := s.at(start); {
	case start == len(s.src) && s.frame != nil:
		return s.unexpectedEOF(start)
	case start == len(s.src) || c == '\n' || c == '\r':
		s.pos += s.newlineAt(start)
		s.atLineStart = true
		return token{Span: Span{start, start}, kind: tNewline}
	case isDigit(c) || c == '.' && isDigit(s.at(start+1)):
		return s.scanNumber()
	case isNameByte(c):
		return s.scanName()
	case c == '"' || c == '\'':
		return s.scanString(start)
	case c == '\\':
		s.pos++
		if s.pos+s.newlineAt(s.pos) == len(s.src) {
			return s.unexpectedEOF(start)
		}
		tok := s.errorToken(start, s.pos, "unexpected character after line continuation character")
		s.err.rank = layout
		return tok
	}
	return s.scanPunctuator()
}

func (s *scanner) unexpectedEOF(start int) token {
	tok := s.errorToken(start, s.pos, "unexpected EOF while parsing")
	if s.frame != nil {
		s.err = s.neverClosed()
	}
	s.err.rank = layout
	s.pos, s.frame = len(s.src), nil
	return tok
}

func (s *scanner) neverClosed() *fault {
	open := s.frame.start
	msg := fmt.Sprintf("'%c' was never closed", s.src[open])
	return &fault{kind: SyntaxError, msg: msg, span: Span{open, open + 1}, rank: layout}
}

func (s *scanner) scanPunctuator() token {
	start := s.pos
	if s.src[start] == ':' && s.frame != nil && s.frame.kind == inField {
		s.pos++
		s.switchFrame(inSpec)
		return s.token(tColon, start)
	}
	for _, p := range punctuators[s.src[start]] {
		if !strings.HasPrefix(s.src[start:], p.text) {
			continue
		}
		s.pos += len(p.text)
		switch p.kind {
		case tLParen, tLBracket, tLBrace:
			return s.openBracket(p.kind, inBrackets)
		case tRParen, tRBracket, tRBrace:
			return s.closeBracket(p.kind)
		}
		return token{Span: Span{start, s.pos}, kind: p.kind, op: p.op}
	}
	s.pos++
	return s.errorToken(start, start, invalidCharacter(s.src[start:]))
}

func (s *scanner) push(kind frameKind, start int) {
	var f frame
	if s.frame != nil {
		f = *s.frame
	}
	f.outer, f.kind, f.start = s.frame, kind, start
	s.frame = &f
}

func (s *scanner) switchFrame(kind frameKind) {
	f := *s.frame
	f.kind = kind
	s.frame = &f
}

func (s *scanner) openBracket(kind tokenKind, as frameKind) token {
	start := s.pos - 1
	if s.frame != nil && s.frame.brackets == maxBrackets {
		return s.errorToken(start, start, "too many nested parentheses")
	}
	s.push(as, start)
	s.frame.brackets++
	if as == inField {
		s.frame.fields++
	}
	return s.token(kind, start)
}

func (s *scanner) closeBracket(kind tokenKind) token {
	start, open := s.pos-1, s.frame
	closer := s.src[start]
	if open == nil {
		return s.errorToken(start, start, fmt.Sprintf("unmatched '%c'", closer))
	}
	s.frame = open.outer
	opener := s.src[open.start]
	if strings.IndexByte("([{", opener) == strings.IndexByte(")]}", closer) {
		return s.token(kind, start)
	}
	if open.kind == inField && open.fields == 1 {
		return s.errorToken(start, start, fmt.Sprintf("f-string: unmatched '%c'", closer))
	}
	msg := fmt.Sprintf("closing parenthesis '%c' does not match opening parenthesis '%c'", closer, opener)
	if line := s.lines.line(open.start); line != s.lines.line(start) {
		msg += fmt.Sprintf(" on line %d", line)
	}
	return s.errorToken(start, start, msg)
}
