package pysyntax

// atMatchStatement tells the soft keyword from a variable named match, by trying both.
func (p *parser) atMatchStatement() bool {
	start := p.cursor
	defer func() { p.cursor = start }()
	p.matchSubject()
	if p.at(tColon) && p.peek() == tNewline {
		return true
	}
	reached, lacksColon := p.pos, p.at(tNewline)
	p.cursor = start
	p.simpleStatement()
	if p.at(tNewline) || p.at(tSemicolon) {
		return false
	}
	return lacksColon || reached > p.pos
}

func (p *parser) matchSubject() Expr {
	p.next()
	subject := p.tupleOf((*parser).starNamedExpression)
	if _, starred := subject.(*Starred); starred {
		p.invalidSyntax()
	}
	return subject
}

func (p *parser) matchStatement() Stmt {
	start, level := p.tok.Start, p.level()
	stmt := &Match{}
	damage := p.header(func() { stmt.Subject = p.matchSubject() })
	if !p.at(tNewline) {
		p.refuseLine(invalidSyntax)
		damage = p.simpleLine(damage)
	} else if p.nextLine(); p.level() <= level && damage == nil {
		p.missingBlock("'match' statement", start)
		damage = []Stmt{&BadStmt{Span: p.here()}}
	}
	if damage != nil {
		stmt.Cases = append(stmt.Cases, p.badCase(damage))
	}
	for p.level() > level {
		stmt.Cases = append(stmt.Cases, p.matchCase(level+1))
	}
	stmt.Span = p.spanFrom(start)
	return stmt
}

// badCase holds statements found where a case should be.
func (p *parser) badCase(body []Stmt) *MatchCase {
	span := p.spanFrom(body[0].Pos().Start)
	at := Span{span.Start, span.Start}
	return &MatchCase{Span: span, Pattern: &MatchValue{at, &BadExpr{at}}, Body: body}
}

func (p *parser) matchCase(level int) *MatchCase {
	if p.level() > level {
		p.unexpectedIndent()
		return p.badCase(p.statements(level + 1))
	}
	if !p.atSoftKeyword("case") {
		p.refuseLine(invalidSyntax)
		return p.badCase(p.statement(nil))
	}
	start := p.tok.Start
	c := &MatchCase{}
	c.Body = p.clause("'case' statement", func() {
		p.next()
		if c.Pattern, c.Guard = p.openPattern(), nil; p.accept(tIf) {
			c.Guard = p.namedExpression()
		}
	})
	c.Span = p.spanFrom(start)
	return c
}

func (p *parser) openPattern() Pattern {
	start := p.tok.Start
	patterns, isSequence := p.patternList()
	if isSequence {
		return &MatchSequence{p.spanFrom(start), patterns}
	}
	return patterns[0]
}

// patternList parses one pattern or more, and reports whether a comma makes them a sequence.
func (p *parser) patternList() (patterns []Pattern, isSequence bool) {
	patterns = []Pattern{p.starPattern()}
	for p.accept(tComma) {
		if isSequence = true; !p.atStarExpression() {
			break
		}
		patterns = append(patterns, p.starPattern())
	}
	if _, star := patterns[0].(*MatchStar); star && !isSequence && !p.at(tRBracket) {
		p.invalidSyntax()
	}
	return patterns, isSequence
}

func (p *parser) starPattern() Pattern {
	start := p.tok.Start
	if !p.accept(tStar) {
		return p.pattern()
	}
	name := captured(p.identifier())
	return &MatchStar{p.spanFrom(start), name}
}

// captured returns the name that a capture binds: none for the wildcard.
func captured(name string) string {
	if name == "_" {
		return ""
	}
	return name
}

func (p *parser) pattern() Pattern {
	start := p.tok.Start
	pattern := p.closedPattern()
	if p.at(tPipe) {
		alternatives := []Pattern{pattern}
		for p.accept(tPipe) {
			alternatives = append(alternatives, p.closedPattern())
		}
		pattern = &MatchOr{p.spanFrom(start), alternatives}
	}
	if !p.accept(tAs) {
		return pattern
	}
	if p.atSoftKeyword("_") {
		p.complain(p.tok.Span, "cannot use '_' as a target")
	} else if !p.at(tName) && p.atExpression() {
		p.fail(p.tok.Span, "invalid pattern target")
	}
	name := p.identifier()
	return &MatchAs{p.spanFrom(start), pattern, name}
}

func (p *parser) closedPattern() Pattern {
	start := p.tok.Start
	switch p.tok.kind {
	case tNone, tTrue, tFalse:
		constant := p.atom().(*Constant)
		return &MatchSingleton{constant.Span, constant.Value}
	case tLParen:
		return p.sequencePattern(tRParen)
	case tLBracket:
		return p.sequencePattern(tRBracket)
	case tLBrace:
		return p.mappingPattern()
	case tName:
		if p.atSoftKeyword("_") {
			p.next()
			return &MatchAs{Span: p.spanFrom(start)}
		}
		value := p.dottedValue()
		if p.at(tLParen) {
			return p.classPattern(value)
		}
		if name, ok := value.(*Name); ok {
			return &MatchAs{Span: name.Span, Name: name.ID}
		}
		return &MatchValue{value.Pos(), value}
	}
	value := p.literalValue()
	return &MatchValue{value.Pos(), value}
}

func (p *parser) dottedValue() Expr {
	start, outer := p.tok.Start, p.beginChain()
	var value Expr = p.name()
	for p.at(tDot) && p.link() {
		value = p.attribute(start, value)
	}
	p.endChain(outer)
	return value
}

func (p *parser) literalValue() Expr {
	start := p.tok.Start
	var value Expr
	switch p.tok.kind {
	case tString, tFStringStart, tNone, tTrue, tFalse:
		return p.atom()
	case tMinus:
		value = p.unary(USub, (*parser).requiredNumber)
	default:
		value = p.requiredNumber()
	}
	if !p.at(tPlus) && !p.at(tMinus) {
		return value
	}
	if p.afterImaginary() {
		p.complain(value.Pos(), "real number required in complex literal")
	}
	op := p.tok.op
	p.next()
	imaginary := p.requiredNumber()
	if !p.afterImaginary() {
		p.complain(imaginary.Pos(), "imaginary number required in complex literal")
	}
	return &BinOp{p.spanFrom(start), value, op, imaginary}
}

func (p *parser) afterImaginary() bool { return p.src[p.prevEnd-1]|0x20 == 'j' }

func (p *parser) requiredNumber() Expr {
	if !p.at(tNumber) {
		p.invalidSyntax()
	}
	return p.atom()
}

func (p *parser) sequencePattern(closer tokenKind) Pattern {
	start := p.tok.Start
	p.next()
	if p.accept(closer) {
		return &MatchSequence{Span: p.spanFrom(start)}
	}
	patterns, isSequence := p.patternList()
	p.expect(closer)
	if isSequence || closer == tRBracket {
		return &MatchSequence{p.spanFrom(start), patterns}
	}
	return patterns[0]
}

func (p *parser) mappingPattern() Pattern {
	start := p.tok.Start
	p.next()
	mapping := &MatchMapping{}
	for !p.at(tRBrace) && mapping.Rest == "" {
		if p.accept(tDoubleStar) {
			if p.atSoftKeyword("_") {
				p.invalidSyntax()
			}
			mapping.Rest = p.identifier()
		} else {
			mapping.Keys = append(mapping.Keys, p.mappingKey())
			p.expect(tColon)
			mapping.Patterns = append(mapping.Patterns, p.pattern())
		}
		if !p.accept(tComma) {
			break
		}
	}
	p.expect(tRBrace)
	mapping.Span = p.spanFrom(start)
	return mapping
}

func (p *parser) mappingKey() Expr {
	if !p.at(tName) {
		return p.literalValue()
	}
	key := p.dottedValue()
	if _, undotted := key.(*Name); undotted {
		p.invalidSyntax()
	}
	return key
}

func (p *parser) classPattern(cls Expr) Pattern {
	p.next()
	class := &MatchClass{Cls: cls}
	for !p.at(tRParen) {
		if p.at(tName) && p.peek() == tAssign {
			class.KwdAttrs = append(class.KwdAttrs, p.identifier())
			p.next()
			class.KwdPatterns = append(class.KwdPatterns, p.pattern())
		} else {
			pattern := p.pattern()
			class.Patterns = append(class.Patterns, pattern)
			if class.KwdAttrs != nil {
				p.complain(pattern.Pos(), "positional patterns follow keyword patterns")
			}
		}
		if !p.accept(tComma) {
			break
		}
	}
	p.expect(tRParen)
	class.Span = p.spanFrom(cls.Pos().Start)
	return class
}
