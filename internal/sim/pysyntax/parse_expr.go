package pysyntax

func (p *parser) atExpression() bool {
	switch p.tok.kind {
	case tName, tNumber, tString, tFStringStart, tLParen, tLBracket, tLBrace, tEllipsis,
		tPlus, tMinus, tTilde, tNot, tLambda, tAwait, tNone, tTrue, tFalse:
		return true
	}
	return false
}

func (p *parser) atStarExpression() bool { return p.at(tStar) || p.atExpression() }

// tupleOf parses one item, or several as a tuple without parentheses.
func (p *parser) tupleOf(item func(*parser) Expr) Expr {
	start := p.tok.Start
	first := item(p)
	if !p.at(tComma) {
		return first
	}
	elts := p.moreItems(first, item)
	return &Tuple{Span: p.spanFrom(start), Elts: elts}
}

func (p *parser) moreItems(first Expr, item func(*parser) Expr) []Expr {
	items := []Expr{first}
	for p.accept(tComma) && p.atStarExpression() {
		items = append(items, item(p))
	}
	return items
}

func (p *parser) starExpressions() Expr { return p.tupleOf((*parser).starExpression) }

func (p *parser) yieldOrExpressions() Expr {
	start := p.tok.Start
	if !p.accept(tYield) {
		return p.starExpressions()
	}
	if p.accept(tFrom) {
		value := p.expression()
		return &YieldFrom{p.spanFrom(start), value}
	}
	var value Expr
	if p.atStarExpression() {
		value = p.starExpressions()
	}
	return &Yield{p.spanFrom(start), value}
}

func (p *parser) starred(operand func(*parser) Expr) Expr {
	start := p.tok.Start
	p.next()
	value := operand(p)
	return &Starred{Span: p.spanFrom(start), Value: value}
}

func (p *parser) starExpression() Expr {
	if p.at(tStar) {
		return p.starred((*parser).bitwiseOr)
	}
	return p.expression()
}

func (p *parser) starNamedExpression() Expr {
	if !p.at(tStar) {
		return p.namedExpression()
	}
	return p.starred(func(p *parser) Expr {
		p.requireStarOperand()
		return p.bitwiseOr()
	})
}

func (p *parser) namedExpression() Expr {
	first := p.tok
	expr := p.assignmentExpression()
	switch p.tok.kind {
	case tAssign:
		p.suggestComparison(first, expr)
	case tWalrus:
		p.refuseWalrus(expr)
	}
	return expr
}

func (p *parser) assignmentExpression() Expr {
	start := p.tok.Start
	expr := p.expression()
	if !p.at(tWalrus) {
		return expr
	}
	target, ok := expr.(*Name)
	if !ok || target.Start != start {
		return expr
	}
	p.next()
	target.Ctx = Store
	value := p.expression()
	return &NamedExpr{p.spanFrom(start), target, value}
}

func (p *parser) expression() Expr {
	if p.at(tLambda) {
		return p.lambda()
	}
	first := p.tok
	body := p.disjunction()
	if !p.accept(tIf) {
		if p.atExpression() {
			p.explainJuxtaposition(first, body)
		}
		return body
	}
	const missingElse = "expected 'else' after 'if' expression"
	sound := p.fault == nil && p.atExpression()
	test := p.disjunction()
	if sound {
		p.reword(missingElse)
	}
	if p.at(tColon) {
		p.invalidSyntax()
	} else if !p.accept(tElse) {
		p.fail(p.spanFrom(body.Pos().Start), missingElse)
	}
	orElse := p.nested(1, (*parser).expression)
	return &IfExp{p.spanFrom(first.Start), body, test, orElse}
}

func (p *parser) lambda() Expr {
	start := p.tok.Start
	p.next()
	args := p.parameters(tColon)
	if p.at(tColon) && p.frame != nil && p.frame.kind == inSpec {
		p.fail(p.spanFrom(start), "f-string: lambda expressions are not allowed without parentheses")
	}
	p.expect(tColon)
	body := p.nested(1, (*parser).expression)
	return &Lambda{p.spanFrom(start), args, body}
}

func (p *parser) disjunction() Expr { return p.boolOp(tOr, Or, (*parser).conjunction) }

func (p *parser) conjunction() Expr { return p.boolOp(tAnd, And, (*parser).inversion) }

func (p *parser) boolOp(kind tokenKind, op Operator, operand func(*parser) Expr) Expr {
	start := p.tok.Start
	first := operand(p)
	if !p.at(kind) {
		return first
	}
	values := []Expr{first}
	for p.accept(kind) {
		values = append(values, operand(p))
	}
	return &BoolOp{p.spanFrom(start), op, values}
}

func (p *parser) inversion() Expr {
	if p.at(tNot) {
		return p.unary(Not, (*parser).inversion)
	}
	return p.comparison()
}

func (p *parser) unary(op Operator, parse func(*parser) Expr) Expr {
	start := p.tok.Start
	p.next()
	operand := p.nested(1, parse)
	return &UnaryOp{p.spanFrom(start), op, operand}
}

func (p *parser) comparison() Expr {
	start := p.tok.Start
	left := p.bitwiseOr()
	op := p.comparisonOperator()
	if op == 0 {
		return left
	}
	compare := &Compare{Left: left}
	for ; op != 0; op = p.comparisonOperator() {
		compare.Ops = append(compare.Ops, op)
		compare.Comparators = append(compare.Comparators, p.bitwiseOr())
	}
	compare.Span = p.spanFrom(start)
	return compare
}

func (p *parser) comparisonOperator() Operator {
	switch op := p.tok.op; {
	case p.accept(tCompare):
		return op
	case p.accept(tIn):
		return In
	case p.accept(tIs):
		if p.accept(tNot) {
			return IsNot
		}
		return Is
	case p.at(tNot) && p.peek() == tIn:
		p.next()
		p.next()
		return NotIn
	}
	return 0
}

// precedences is zero for whatever is not a left-associative binary operator.
var precedences = [len(operatorSpellings)]int{
	BitOr: 1, BitXor: 2, BitAnd: 3, LShift: 4, RShift: 4, Add: 5, Sub: 5,
	Mult: 6, MatMult: 6, Div: 6, FloorDiv: 6, Mod: 6,
}

func (p *parser) bitwiseOr() Expr { return p.binary(1) }

func (p *parser) binary(minPrecedence int) Expr {
	start, outer := p.tok.Start, p.beginChain()
	left := p.factor()
	for precedences[p.tok.op] >= minPrecedence && !p.at(tAugAssign) && p.link() {
		op := p.tok.op
		p.next()
		if precedences[op] >= precedences[Add] {
			p.refuseNot()
		}
		p.depth++
		right := p.binary(precedences[op] + 1)
		p.depth--
		left = &BinOp{p.spanFrom(start), left, op, right}
	}
	p.endChain(outer)
	return left
}

func (p *parser) factor() Expr {
	switch p.tok.kind {
	case tPlus:
		return p.unary(UAdd, (*parser).signedOperand)
	case tMinus:
		return p.unary(USub, (*parser).signedOperand)
	case tTilde:
		return p.unary(Invert, (*parser).signedOperand)
	}
	return p.power()
}

func (p *parser) signedOperand() Expr {
	p.refuseNot()
	return p.factor()
}

func (p *parser) power() Expr {
	start := p.tok.Start
	awaited := p.accept(tAwait)
	base := p.primary()
	if awaited {
		base = &Await{p.spanFrom(start), base}
	}
	if !p.accept(tDoubleStar) {
		return base
	}
	exponent := p.nested(1, (*parser).factor)
	return &BinOp{p.spanFrom(start), base, Pow, exponent}
}

func (p *parser) primary() Expr {
	start, outer := p.tok.Start, p.beginChain()
	expr := p.atom()
	for (p.at(tDot) || p.at(tLParen) || p.at(tLBracket)) && p.link() {
		switch p.tok.kind {
		case tDot:
			expr = p.attribute(start, expr)
		case tLParen:
			args, keywords := p.arguments(true)
			expr = &Call{p.spanFrom(start), expr, args, keywords}
		default:
			index := p.subscript()
			expr = &Subscript{Span: p.spanFrom(start), Value: expr, Slice: index}
		}
	}
	p.endChain(outer)
	return expr
}

// attribute returns value itself if the name after the dot is missing.
func (p *parser) attribute(start int, value Expr) Expr {
	p.next()
	span := p.tok.Span
	attr := p.identifier()
	if attr == "" {
		return value
	}
	return &Attribute{Span: p.spanFrom(start), Value: value, Attr: attr, AttrSpan: span}
}

func (p *parser) subscript() Expr {
	p.next()
	start := p.tok.Start
	index := p.slice()
	if _, starred := index.(*Starred); starred || p.at(tComma) {
		elts := []Expr{index}
		for p.accept(tComma) && !p.at(tRBracket) {
			elts = append(elts, p.slice())
		}
		index = &Tuple{Span: p.spanFrom(start), Elts: elts}
	}
	p.expect(tRBracket)
	return index
}

func (p *parser) slice() Expr {
	if p.at(tStar) {
		return p.starred((*parser).unpackedArgument)
	}
	start := p.tok.Start
	var lower, step Expr
	if !p.at(tColon) {
		lower = p.namedExpression()
		if !p.at(tColon) || isBareWalrus(lower, start) {
			return lower
		}
	}
	p.next()
	upper := p.optionalExpression()
	if p.accept(tColon) {
		step = p.optionalExpression()
	}
	return &Slice{p.spanFrom(start), lower, upper, step}
}

func (p *parser) optionalExpression() Expr {
	if p.atExpression() {
		return p.expression()
	}
	return nil
}

// expressionAfter parses the expression that a token of the given kind introduces, if one is next.
func (p *parser) expressionAfter(kind tokenKind) Expr {
	if p.accept(kind) {
		return p.expression()
	}
	return nil
}

func isBareWalrus(expr Expr, start int) bool {
	named, ok := expr.(*NamedExpr)
	return ok && named.Start == start
}
