package pysyntax

// rank decides which of two faults CPython reports.
type rank uint8

const (
	grammatical rank = iota // gives way to a lexical fault anywhere later in the source
	layout                  // neither gives way nor displaces
	lexical
)

const invalidSyntax = "invalid syntax"

// fault is an error that has not been recorded yet, as a second reading may withdraw it.
type fault struct {
	kind    ErrorKind
	msg     string
	span    Span
	rank    rank
	reached int // start of the last token read when the fault was found
}

// complain notes a fault that parsing can continue past. A statement keeps its first fault only.
func (p *parser) complain(span Span, msg string) {
	switch {
	case p.fault != nil:
	case p.at(tError):
		p.fault = p.err
	default:
		p.fault = &fault{kind: SyntaxError, msg: msg, span: span, reached: max(p.probed, p.tok.Start)}
	}
}

// fail notes a fault and gives up on the statement.
func (p *parser) fail(span Span, msg string) {
	if !p.at(tStop) {
		p.complain(span, msg)
		p.stoppedAt = p.tok
		p.tok = token{Span: p.here()}
	}
}

func (p *parser) invalidSyntax() { p.fail(p.tok.Span, invalidSyntax) }

// reword replaces a plain "invalid syntax". It suits the places where CPython backs up to the longest
// sound expression and complains about what follows.
func (p *parser) reword(msg string) {
	if p.fault != nil && p.fault.msg == invalidSyntax {
		reworded := *p.fault
		reworded.msg = msg
		p.fault = &reworded
	}
}

func recursionFault(span Span) *fault {
	return &fault{kind: RecursionError, msg: "maximum recursion depth exceeded during compilation", span: span}
}

func (p *parser) tooDeep() {
	if p.fault == nil {
		p.fault = recursionFault(p.tok.Span)
	}
	p.invalidSyntax()
}

func (p *parser) unexpectedIndent() {
	p.record(&fault{kind: IndentationError, msg: "unexpected indent", span: p.tok.Span, rank: layout})
}

// probe reads ahead to choose a better message, as CPython's second pass does, and reports what
// matches returned. It runs for the first error only, which keeps parsing linear.
func (p *parser) probe(matches func() bool) bool {
	if p.probing || p.fault != nil || len(p.errors) > 0 {
		return false
	}
	saved := p.cursor
	p.probing = true
	ok := matches()
	p.probing = false
	if p.at(tStop) {
		p.tok = p.stoppedAt
	}
	if p.at(tError) {
		saved.fault = p.err
	}
	p.probed = max(p.probed, p.tok.Start)
	p.cursor = saved
	return ok
}

// startsExpression consumes an expression and reports whether at least its first operand was sound,
// which is enough for a rule of CPython's grammar to match.
func (p *parser) startsExpression(parse func(*parser) Expr) bool {
	start := p.cursor
	for p.accept(tNot) || p.accept(tMinus) || p.accept(tPlus) || p.accept(tTilde) || p.accept(tAwait) {
		continue
	}
	if p.at(tLambda) {
		p.lambda()
	} else {
		p.atom()
	}
	if p.fault != nil {
		return false
	}
	p.cursor = start
	parse(p)
	return true
}

func (p *parser) commitFault() {
	if p.fault != nil {
		p.record(p.fault)
		p.fault = nil
	}
}

func (p *parser) record(f *fault) {
	if len(p.errors) == 0 && f.rank == grammatical {
		f = p.preferLexical(f)
	}
	if len(p.errors) < MaxErrors {
		p.errors = append(p.errors, p.lines.newError(f.kind, f.span, f.msg))
	}
}

// preferLexical scans the whole source, as CPython does after a grammatical fault, for a better cause.
func (p *parser) preferLexical(f *fault) *fault {
	for s := p.origin; ; {
		before := s.frame
		tok := s.scan()
		switch {
		case tok.kind == tEOF || s.indentErr != nil:
			return f
		case tok.kind != tError:
			continue
		case before != nil && before.fstring != nil && tok.Start > f.reached:
			return f
		case s.err.rank == lexical:
			return s.err
		case before != nil && p.lines.line(f.reached) > p.lines.line(before.start):
			s.frame = before
			return s.neverClosed()
		}
		return f
	}
}

// lazyLines spares valid source the cost of a line index.
type lazyLines struct {
	src   string
	index *Lines
}

func (l *lazyLines) get() *Lines {
	if l.index == nil {
		l.index = NewLines(l.src)
	}
	return l.index
}

func (l *lazyLines) line(offset int) int { return l.get().Line(offset) }

func (l *lazyLines) newError(kind ErrorKind, span Span, msg string) *Error {
	line, column := l.get().Position(span.Start)
	if span.Start == len(l.src) && column == 1 && line > 1 {
		// The end of the source belongs to the last line.
		line, column = l.get().Position(span.Start - 1)
	}
	return &Error{Kind: kind, Msg: msg, Line: line, Column: column, Span: span}
}
