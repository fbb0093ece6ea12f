package pysyntax

// statement appends the statements of the current line, with their blocks, to body.
func (p *parser) statement(body []Stmt) []Stmt {
	kind := p.tok.kind
	if kind == tAsync {
		if kind = p.peek(); kind != tDef && kind != tFor && kind != tWith {
			kind = tAsync
		}
	}
	switch kind {
	case tAt:
		return p.decorated(body)
	case tDef:
		return append(body, p.functionDef(nil))
	case tClass:
		return append(body, p.classDef(nil))
	case tIf:
		return append(body, p.ifStatement())
	case tWhile:
		return append(body, p.whileStatement())
	case tFor:
		return append(body, p.forStatement())
	case tWith:
		return append(body, p.withStatement())
	case tTry:
		return append(body, p.tryStatement())
	case tElif, tElse, tExcept, tFinally:
		return append(body, p.strayClause())
	}
	if p.atSoftKeyword("match") && p.atMatchStatement() {
		return append(body, p.matchStatement())
	}
	return p.simpleLine(body)
}

func (p *parser) decorated(body []Stmt) []Stmt {
	start, level := p.tok.Start, p.level()
	var decorators []Expr
	for p.continues(level, tAt) {
		var decorator Expr
		p.attempt(func() {
			p.next()
			if decorator = p.namedExpression(); !p.at(tNewline) {
				p.invalidSyntax()
			}
		})
		decorators = append(decorators, decorator)
		if p.fault != nil {
			body = append(body, p.skipDamage(tNewline))
		}
		p.nextLine()
	}
	switch {
	case p.continues(level, tClass):
		return append(body, p.classDef(decorators))
	case p.continues(level, tDef) || p.continues(level, tAsync) && p.peek() == tDef:
		return append(body, p.functionDef(decorators))
	case p.level() < level:
		p.record(&fault{kind: IndentationError, msg: "unexpected unindent", span: p.tok.Span, rank: layout})
	case p.level() == level:
		p.refuseLine(invalidSyntax)
	}
	bad := &BadStmt{Span: p.spanFrom(start)}
	for _, decorator := range decorators {
		bad.Body = append(bad.Body, &ExprStmt{decorator.Pos(), decorator})
	}
	return append(body, bad)
}

func (p *parser) functionDef(decorators []Expr) Stmt {
	start := p.tok.Start
	def := &FunctionDef{DecoratorList: decorators}
	def.Body = p.clause("function definition", func() {
		def.Async = p.accept(tAsync)
		p.next()
		def.Name, def.TypeParams = p.identifier(), p.typeParams()
		if !p.accept(tLParen) {
			p.fail(p.tok.Span, "expected '('")
		}
		def.Args = p.parameters(tRParen)
		p.expect(tRParen)
		sound := p.fault == nil
		if def.Returns = p.expressionAfter(tArrow); sound {
			p.reword("expected ':'")
		}
		p.requireColon()
	})
	def.Span = p.spanFrom(start)
	return def
}

func (p *parser) classDef(decorators []Expr) Stmt {
	start := p.tok.Start
	def := &ClassDef{DecoratorList: decorators}
	def.Body = p.clause("class definition", func() {
		p.next()
		def.Name, def.TypeParams = p.identifier(), p.typeParams()
		if p.at(tLParen) {
			def.Bases, def.Keywords = p.arguments(false)
		}
	})
	def.Span = p.spanFrom(start)
	return def
}

// conditional parses an if, elif or while clause.
func (p *parser) conditional() (test Expr, body []Stmt) {
	body = p.clause("'"+p.text()+"' statement", func() {
		p.next()
		test = p.namedExpression()
	})
	return test, body
}

func (p *parser) ifStatement() Stmt {
	start, level := p.tok.Start, p.level()
	stmt := &If{}
	stmt.Test, stmt.Body = p.conditional()
	switch {
	case !p.continues(level, tElif):
		stmt.OrElse = p.optionalClause(level, tElse)
	case p.depth < maxNesting:
		p.depth++
		stmt.OrElse = []Stmt{p.ifStatement()}
		p.depth--
	default:
		p.record(recursionFault(p.tok.Span))
	}
	stmt.Span = p.spanFrom(start)
	return stmt
}

func (p *parser) whileStatement() Stmt {
	start, level := p.tok.Start, p.level()
	test, body := p.conditional()
	orElse := p.optionalClause(level, tElse)
	return &While{p.spanFrom(start), test, body, orElse}
}

func (p *parser) forStatement() Stmt {
	start, level := p.tok.Start, p.level()
	stmt := &For{}
	stmt.Body = p.clause("'for' statement", func() {
		stmt.Async = p.accept(tAsync)
		p.next()
		stmt.Target = p.tupleOf((*parser).starTarget)
		p.setContext(stmt.Target, Store)
		p.expect(tIn)
		stmt.Iter = p.starExpressions()
	})
	stmt.OrElse = p.optionalClause(level, tElse)
	stmt.Span = p.spanFrom(start)
	return stmt
}

func (p *parser) withStatement() Stmt {
	start := p.tok.Start
	stmt := &With{}
	stmt.Body = p.clause("'with' statement", func() {
		stmt.Async = p.accept(tAsync)
		p.next()
		stmt.Items = p.withItems()
	})
	stmt.Span = p.spanFrom(start)
	return stmt
}

// withItems reads an opening parenthesis as enclosing the items, or else as part of the first.
// If both readings fail, the one that got further stands.
func (p *parser) withItems() []*WithItem {
	if !p.at(tLParen) {
		return p.withItemList(false)
	}
	start := p.cursor
	enclosed := p.withItemList(true)
	if p.at(tColon) || p.at(tNewline) {
		return enclosed
	}
	p.invalidSyntax()
	failed, stoppedAt := p.cursor, p.stoppedAt
	p.cursor = start
	if items := p.withItemList(false); p.pos >= failed.pos {
		return items
	}
	p.cursor, p.stoppedAt = failed, stoppedAt
	return enclosed
}

func (p *parser) withItemList(enclosed bool) []*WithItem {
	if enclosed {
		p.next()
	}
	items := []*WithItem{p.withItem()}
	for p.accept(tComma) && (!enclosed || !p.at(tRParen)) {
		items = append(items, p.withItem())
	}
	if enclosed {
		p.expect(tRParen)
	}
	return items
}

func (p *parser) withItem() *WithItem {
	start := p.tok.Start
	item := &WithItem{ContextExpr: p.expression()}
	if p.accept(tAs) {
		item.OptionalVars = p.starExpression()
		p.setContext(item.OptionalVars, Store)
	}
	item.Span = p.spanFrom(start)
	return item
}

func (p *parser) tryStatement() Stmt {
	start, level := p.tok.Start, p.level()
	stmt := &Try{Body: p.bareClause()}
	if !p.continues(level, tExcept) && !p.continues(level, tFinally) {
		p.refuseLine("expected 'except' or 'finally' block")
		stmt.Body = append(stmt.Body, &BadStmt{Span: p.here()})
	}
	stmt.Star = p.continues(level, tExcept) && p.peek() == tStar
	for p.continues(level, tExcept) {
		stmt.Handlers = append(stmt.Handlers, p.exceptHandler(stmt.Star))
	}
	stmt.OrElse = p.optionalClause(level, tElse)
	stmt.FinalBody = p.optionalClause(level, tFinally)
	stmt.Span = p.spanFrom(start)
	return stmt
}

func (p *parser) exceptHandler(star bool) *ExceptHandler {
	keyword, what := p.tok.Span, "'except' statement"
	if star {
		what = "'except*' statement"
	}
	handler := &ExceptHandler{}
	handler.Body = p.clause(what, func() {
		p.next()
		starred := p.accept(tStar)
		if !p.at(tColon) && !p.at(tNewline) {
			handler.Type, handler.Name = p.caughtExceptions()
		} else if starred {
			p.complain(p.tok.Span, "expected one or more exception types")
		}
		if starred != star && p.at(tColon) {
			p.complain(keyword, "cannot have both 'except' and 'except*' on the same 'try'")
		}
	})
	handler.Span = p.spanFrom(keyword.Start)
	return handler
}

func (p *parser) caughtExceptions() (types Expr, name string) {
	start := p.tok.Start
	types = p.expression()
	comma := p.tok
	if p.at(tComma) {
		elts := p.moreItems(types, (*parser).expression)
		types = &Tuple{Span: p.spanFrom(start), Elts: elts}
	}
	if p.accept(tAs) {
		name = p.identifier()
	}
	if comma.kind == tComma {
		if p.at(tColon) && len(types.(*Tuple).Elts) > 1 {
			p.complain(types.Pos(), "multiple exception types must be parenthesized")
		}
		p.complain(comma.Span, invalidSyntax)
	}
	return types, name
}
