package pysyntax

import (
	"fmt"
	"strings"
)

// This file holds lines and blocks, and with them all recovery from faults.

// level is the number of blocks around the current line.
func (p *parser) level() int {
	if p.at(tEOF) {
		return 0
	}
	return p.indent.level
}

// nextLine moves to the first token of the next logical line.
func (p *parser) nextLine() {
	p.tok = p.scan()
	if p.indentErr != nil {
		p.record(p.indentErr)
		p.indentErr, p.misindented = nil, true
	}
}

// statements parses lines until one lies outside the given level.
func (p *parser) statements(level int) []Stmt {
	var body []Stmt
	for !p.at(tEOF) && p.level() >= level {
		start := p.tok.Start
		if p.misindented {
			p.misindented, p.prevEnd = false, start
			body = append(body, &BadStmt{Span: p.here()})
		}
		if p.level() == level {
			body = p.statement(body)
			continue
		}
		p.unexpectedIndent()
		block := p.statements(level + 1)
		body = append(body, &BadStmt{p.spanFrom(start), block})
	}
	return body
}

// simpleLine appends the statements of the rest of the line to body.
func (p *parser) simpleLine(body []Stmt) []Stmt {
	for level := p.level(); ; {
		var stmt Stmt
		p.attempt(func() {
			stmt = p.simpleStatement()
			if !p.at(tSemicolon) && !p.at(tNewline) {
				p.invalidSyntax()
			}
		})
		if stmt != nil {
			body = append(body, stmt)
		}
		var bad *BadStmt
		if p.fault != nil {
			resumed := p.resumesAfterLegacyStatement(stmt)
			bad = p.skipDamage(tSemicolon)
			if body = append(body, bad); resumed {
				continue
			}
		}
		if p.accept(tSemicolon) && !p.at(tNewline) {
			continue
		}
		p.nextLine()
		if bad != nil && p.level() > level {
			bad.Body = p.statements(level + 1)
			bad.End = p.prevEnd
		}
		return body
	}
}

// resumesAfterLegacyStatement arranges for the operand of Python 2's print or exec to be read as a statement.
func (p *parser) resumesAfterLegacyStatement(stmt Stmt) bool {
	expr, ok := stmt.(*ExprStmt)
	if !ok || !isLegacyStatement(expr.Value) || !p.at(tStop) || expr.Span != expr.Value.Pos() {
		return false
	}
	stop := p.tok
	if p.tok = p.stoppedAt; !p.atExpression() {
		p.tok = stop
	}
	return !p.at(tStop)
}

// attempt runs parse on a simple statement or a header. If that fails on a later physical line that
// looks like a statement of its own, a bracket was left open: parse then runs again without that line.
func (p *parser) attempt(parse func()) {
	start := p.cursor
	parse()
	if !p.at(tStop) || p.wrapStart <= start.tok.Start || p.wrapStart == len(p.src) {
		return
	}
	line := p.scanner
	line.pos = p.wrapStart
	column, _ := line.measureIndent()
	afterColon := strings.HasSuffix(strings.TrimSpace(p.src[start.tok.Start:p.wrapStart]), ":")
	if !p.stoppedAt.wrapped && (p.stoppedAt.kind == tError || column > p.indent.column && !afterColon) {
		return
	}
	cause, cut := p.fault, p.wrapStart
	p.cursor = start
	p.src, p.fault = p.src[:cut], cause
	parse()
	p.invalidSyntax()
	p.src = start.src
	p.restartAt(cut)
	p.stoppedAt = p.tok
	p.tok = token{Span: p.here()}
}

// restartAt ends the logical line, forgetting open brackets. The next one starts at offset.
func (p *parser) restartAt(offset int) {
	p.pos, p.frame, p.atLineStart, p.errPending = offset, nil, true, false
	p.tok = token{Span: p.here(), kind: tNewline}
}

// skipDamage records the fault and, if parsing had stopped, skips to the end of the physical line or
// to a token of kind until. The result covers what was skipped.
func (p *parser) skipDamage(until tokenKind) *BadStmt {
	p.commitFault()
	if !p.at(tStop) {
		return &BadStmt{Span: p.here()}
	}
	p.tok = p.stoppedAt
	start := p.tok.Start
	for !p.at(tNewline) {
		if p.at(until) && (until == tSemicolon || p.frame == nil) {
			p.frame = nil
			break
		}
		if p.next(); p.tok.wrapped {
			p.restartAt(p.wrapStart)
		}
	}
	return &BadStmt{Span: p.spanFrom(start)}
}

// header parses the line that opens a block, through its colon. If that is damaged, it returns the marker.
func (p *parser) header(parse func()) []Stmt {
	p.attempt(func() {
		parse()
		if p.at(tNewline) {
			p.requireColon()
		} else if !p.at(tColon) {
			p.invalidSyntax()
		}
	})
	var marker []Stmt
	if p.fault != nil {
		marker = []Stmt{p.skipDamage(tColon)}
	}
	p.accept(tColon)
	return marker
}

func (p *parser) requireColon() {
	if !p.at(tColon) {
		p.fail(p.tok.Span, "expected ':'")
	}
}

// clause parses a header and returns the block under it. what names the clause in messages.
func (p *parser) clause(what string, parseHeader func()) []Stmt {
	start := p.tok.Start
	return p.block(what, start, p.header(parseHeader))
}

// block parses what follows the colon of the header at start. marker is what header returned.
func (p *parser) block(what string, start int, marker []Stmt) []Stmt {
	if !p.at(tNewline) {
		return p.simpleLine(marker)
	}
	level := p.level()
	p.nextLine()
	switch {
	case p.level() > level && marker == nil:
		return p.statements(level + 1)
	case p.level() > level:
		return append(marker, p.statements(level+1)...)
	case marker != nil:
		return marker
	}
	p.missingBlock(what, start)
	return []Stmt{&BadStmt{Span: p.here()}}
}

func (p *parser) missingBlock(what string, start int) {
	msg := fmt.Sprintf("expected an indented block after %s on line %d", what, p.lines.line(start))
	p.record(&fault{kind: IndentationError, msg: msg, span: p.tok.Span, reached: p.tok.Start})
}

// bareClause parses else, try or finally.
func (p *parser) bareClause() []Stmt {
	return p.clause("'"+p.text()+"' statement", func() {
		p.next()
		p.requireColon()
	})
}

// continues reports whether the next line carries on the compound statement at level with the given keyword.
func (p *parser) continues(level int, kind tokenKind) bool { return p.at(kind) && p.level() == level }

func (p *parser) optionalClause(level int, kind tokenKind) []Stmt {
	if p.continues(level, kind) {
		return p.bareClause()
	}
	return nil
}

// refuseLine records a fault at the first token of a line, which is then parsed as usual.
func (p *parser) refuseLine(msg string) {
	p.complain(p.tok.Span, msg)
	p.commitFault()
}

// strayClause keeps the contents of a clause that belongs to no statement.
func (p *parser) strayClause() Stmt {
	start := p.tok.Start
	p.refuseLine(invalidSyntax)
	var test Expr
	block := p.clause("'"+p.text()+"' statement", func() {
		p.next()
		if test = p.optionalExpression(); p.accept(tAs) {
			p.identifier()
		}
	})
	if test != nil {
		block = append([]Stmt{&ExprStmt{test.Pos(), test}}, block...)
	}
	return &BadStmt{p.spanFrom(start), block}
}
