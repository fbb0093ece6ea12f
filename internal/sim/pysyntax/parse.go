// Package pysyntax parses Python 3.13 into a tree shaped like CPython's ast. Use [Parse] for a
// program, [ParseExpr] for the argument of eval, [Check] for the faults that only compiling finds,
// and [Inspect] to walk the result. It does no I/O and is meant for hostile input.
//
// The parser is recursive descent with one token of look-ahead. Assignment targets are parsed as
// expressions and converted. Only "match" and "with (" need a second reading, of one logical line;
// as statements do not nest inside expressions, that costs a constant factor.
//
// A fault does not unwind the stack. The parser instead pretends that the input has stopped, so each
// rule returns what it has, with a [BadExpr] for what is missing. The statement rules then record the
// fault, cover the unread rest of the line with a [BadStmt], and carry on.
package pysyntax

import "strings"

const (
	// MaxErrors is the most errors that one call returns. Parsing goes on past it.
	MaxErrors = 50

	// MaxDepth bounds the depth of every tree, so that recursive walkers are safe.
	MaxDepth = maxNesting + maxBrackets*nodesPerBracket + maxIndents*nodesPerBlock

	// maxNesting limits what grows without brackets or indentation: operator, call and elif chains.
	// It is about where CPython 3.11 stops compiling.
	maxNesting      = 3000
	nodesPerBracket = 12
	nodesPerBlock   = 4
)

// Parse always returns a tree, with Bad nodes where the source is damaged.
// The first error is the one CPython would report.
func Parse(src string) (*Module, []*Error) {
	p := newParser(src)
	p.nextLine()
	return &Module{Span{0, len(src)}, p.statements(0)}, p.errors
}

// ParseExpr parses the argument of eval, which may be indented. It always returns an expression,
// which after an error is the part that could be read.
func ParseExpr(src string) (Expr, []*Error) {
	p := newParser(src)
	p.pos = len(src) - len(strings.TrimLeft(src[p.pos:], " \t"))
	p.origin = p.scanner
	p.nextLine()
	if p.level() > 0 {
		p.unexpectedIndent()
	}
	expr := p.tupleOf((*parser).expression)
	if p.at(tNewline) && p.fault == nil {
		p.nextLine()
		if p.level() > 0 {
			p.unexpectedIndent()
		}
	}
	p.expect(tEOF)
	p.commitFault()
	return expr, p.errors
}

// cursor is the part of the parser that is restored to read something again.
type cursor struct {
	scanner
	tok     token
	prevEnd int // end of the last token consumed
	peak    int // deepest nesting within the chain being built
	echoed  int // bytes repeated by f"{x=}" fields
	fault   *fault
}

type parser struct {
	cursor
	origin      scanner
	stoppedAt   token // the token that tStop hides
	depth       int
	probing     bool
	probed      int  // start of the furthest token that a probe read
	misindented bool // the current line's indentation was reported and is yet to be marked
	errors      []*Error
}

func newParser(src string) *parser {
	p := &parser{origin: newScanner(src, &lazyLines{src: src})}
	p.scanner = p.origin
	if i := strings.IndexByte(src, 0); i >= 0 {
		p.errors = append(p.errors,
			p.lines.newError(SyntaxError, Span{i, i + 1}, "source code string cannot contain null bytes"))
	}
	return p
}

func (p *parser) at(kind tokenKind) bool { return p.tok.kind == kind }

func (p *parser) text() string { return p.src[p.tok.Start:p.tok.End] }

func (p *parser) atSoftKeyword(word string) bool { return p.at(tName) && p.text() == word }

func (p *parser) next() {
	if !p.at(tStop) {
		p.prevEnd = p.tok.End
		p.tok = p.scan()
	}
}

func (p *parser) peek() tokenKind {
	ahead := p.scanner
	return ahead.scan().kind
}

func (p *parser) accept(kind tokenKind) bool {
	if !p.at(kind) {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(kind tokenKind) {
	if !p.accept(kind) {
		p.invalidSyntax()
	}
}

func (p *parser) identifier() string {
	if !p.at(tName) {
		p.invalidSyntax()
		return ""
	}
	name := normalize(p.text())
	p.next()
	return name
}

func (p *parser) name() *Name {
	start := p.tok.Start
	id := p.identifier()
	return &Name{Span: p.spanFrom(start), ID: id}
}

// spanFrom runs from start to the end of the last token consumed. With none consumed, it is empty.
func (p *parser) spanFrom(start int) Span { return Span{min(start, p.prevEnd), p.prevEnd} }

// here is the empty span after the last token consumed.
func (p *parser) here() Span { return Span{p.prevEnd, p.prevEnd} }

// nested parses an operand that lies the given number of levels further down the tree.
func (p *parser) nested(levels int, parse func(*parser) Expr) Expr {
	if p.depth+levels > maxNesting {
		p.tooDeep()
		return &BadExpr{p.here()}
	}
	p.depth += levels
	p.peak = max(p.peak, p.depth)
	expr := parse(p)
	p.depth -= levels
	return expr
}

// beginChain starts a left-deep chain such as a.b.c. Pass its result to endChain.
func (p *parser) beginChain() (outerPeak int) {
	outerPeak, p.peak = p.peak, p.depth
	return outerPeak
}

// link reports whether the chain has room for one more link, which pushes all of it a level down.
func (p *parser) link() bool {
	if p.peak >= maxNesting {
		p.tooDeep()
		return false
	}
	p.peak++
	return true
}

func (p *parser) endChain(outerPeak int) { p.peak = max(p.peak, outerPeak) }
