package pysyntax

import "strings"

func (p *parser) simpleStatement() Stmt {
	start := p.tok.Start
	switch {
	case p.accept(tPass):
		return &Pass{p.spanFrom(start)}
	case p.accept(tBreak):
		return &Break{p.spanFrom(start)}
	case p.accept(tContinue):
		return &Continue{p.spanFrom(start)}
	case p.accept(tReturn):
		var value Expr
		if p.atStarExpression() {
			value = p.starExpressions()
		}
		return &Return{p.spanFrom(start), value}
	case p.accept(tRaise):
		var cause Expr
		exc := p.optionalExpression()
		if exc != nil {
			cause = p.expressionAfter(tFrom)
		}
		return &Raise{p.spanFrom(start), exc, cause}
	case p.accept(tAssert):
		test, msg := p.expression(), p.expressionAfter(tComma)
		return &Assert{p.spanFrom(start), test, msg}
	case p.accept(tDel):
		return p.deleteStatement(start)
	case p.accept(tGlobal):
		names := p.identifiers()
		return &Global{p.spanFrom(start), names}
	case p.accept(tNonlocal):
		names := p.identifiers()
		return &Nonlocal{p.spanFrom(start), names}
	case p.accept(tImport):
		return p.importStatement(start)
	case p.accept(tFrom):
		return p.fromStatement(start)
	case p.atSoftKeyword("type") && p.peek() == tName:
		return p.typeAlias(start)
	case p.atStarExpression() || p.at(tYield):
		return p.expressionStatement()
	}
	p.invalidSyntax()
	return nil
}

func (p *parser) deleteStatement(start int) Stmt {
	targets := p.moreItems(p.starExpression(), (*parser).starExpression)
	for _, target := range targets {
		p.setContext(target, Del)
	}
	return &Delete{p.spanFrom(start), targets}
}

func (p *parser) identifiers() []string {
	var names []string
	for more := true; more; more = p.accept(tComma) {
		if name := p.identifier(); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func (p *parser) typeAlias(start int) Stmt {
	p.next()
	stmt := &TypeAlias{Name: p.name(), TypeParams: p.typeParams()}
	stmt.Name.Ctx = Store
	p.expect(tAssign)
	stmt.Value = p.expression()
	stmt.Span = p.spanFrom(start)
	return stmt
}

func (p *parser) dottedName() string {
	parts := []string{p.identifier()}
	for p.accept(tDot) {
		parts = append(parts, p.identifier())
	}
	return strings.TrimSuffix(strings.Join(parts, "."), ".")
}

// appendAlias leaves aliases as they are if no name is next.
func (p *parser) appendAlias(aliases []*Alias, name func(*parser) string) []*Alias {
	start := p.tok.Start
	alias := &Alias{Name: name(p)}
	if alias.Name == "" {
		return aliases
	}
	alias.NameSpan = p.spanFrom(start)
	if p.accept(tAs) {
		alias.AsName = p.identifier()
	}
	alias.Span = p.spanFrom(start)
	return append(aliases, alias)
}

func (p *parser) requireImportedName() {
	if p.at(tNewline) {
		p.fail(p.tok.Span, "Expected one or more names after 'import'")
	}
}

func (p *parser) importStatement(start int) Stmt {
	p.requireImportedName()
	var names []*Alias
	for more := true; more; more = p.accept(tComma) {
		names = p.appendAlias(names, (*parser).dottedName)
	}
	if p.at(tFrom) && p.peek() == tName {
		p.fail(p.spanFrom(start), "Did you mean to use 'from ... import ...' instead?")
	}
	return &Import{p.spanFrom(start), names}
}

func (p *parser) fromStatement(start int) Stmt {
	stmt := &ImportFrom{}
	for p.at(tDot) || p.at(tEllipsis) {
		stmt.Level += len(p.text())
		p.next()
	}
	if stmt.Level == 0 || !p.at(tImport) {
		stmt.Module = p.dottedName()
	}
	p.expect(tImport)
	p.requireImportedName()
	if star := p.tok.Span; p.accept(tStar) {
		stmt.Names = []*Alias{{Span: star, Name: "*", NameSpan: star}}
	} else {
		stmt.Names = p.importedNames()
	}
	stmt.Span = p.spanFrom(start)
	return stmt
}

func (p *parser) importedNames() []*Alias {
	parenthesized := p.accept(tLParen)
	names := p.appendAlias(nil, (*parser).identifier)
	for p.accept(tComma) && (!parenthesized || !p.at(tRParen)) {
		if p.at(tNewline) {
			p.fail(p.tok.Span, "trailing comma not allowed without surrounding parentheses")
		}
		names = p.appendAlias(names, (*parser).identifier)
	}
	if parenthesized {
		p.expect(tRParen)
	}
	return names
}
