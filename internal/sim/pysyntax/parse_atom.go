package pysyntax

func (p *parser) atom() Expr {
	switch p.tok.kind {
	case tName:
		return p.name()
	case tNumber:
		return p.number()
	case tString, tFStringStart:
		return p.stringLiterals()
	case tLParen:
		return p.parenthesized()
	case tLBracket:
		return p.list()
	case tLBrace:
		return p.dictOrSet()
	case tNone:
		return p.constant(nil)
	case tTrue, tFalse:
		return p.constant(p.at(tTrue))
	case tEllipsis:
		return p.constant(Ellipsis{})
	}
	p.invalidSyntax()
	return &BadExpr{p.here()}
}

func (p *parser) constant(value any) *Constant {
	constant := &Constant{p.tok.Span, value}
	p.next()
	return constant
}

func (p *parser) parenthesized() Expr {
	start := p.tok.Start
	p.next()
	switch {
	case p.accept(tRParen):
		return &Tuple{Span: p.spanFrom(start)}
	case p.at(tYield):
		expr := p.yieldOrExpressions()
		p.expect(tRParen)
		return expr
	case p.at(tDoubleStar):
		stars := p.tok.Span
		if p.probe(func() bool { p.next(); p.expression(); return p.at(tRParen) }) {
			p.fail(stars, "cannot use double starred expression here")
		}
	}
	first := p.starNamedExpression()
	if p.atComprehension() {
		generators := p.comprehensions(first)
		p.expect(tRParen)
		return &GeneratorExp{p.spanFrom(start), first, generators}
	}
	if p.at(tComma) {
		elts := p.moreItems(first, (*parser).starNamedExpression)
		p.expect(tRParen)
		return &Tuple{Span: p.spanFrom(start), Elts: elts}
	}
	if _, starred := first.(*Starred); starred && p.at(tRParen) {
		p.complain(first.Pos(), "cannot use starred expression here")
	}
	p.expect(tRParen)
	return first
}

func (p *parser) list() Expr {
	start := p.tok.Start
	p.next()
	if p.accept(tRBracket) {
		return &List{Span: p.spanFrom(start)}
	}
	first := p.starNamedExpression()
	elts, generators := p.display(first, tRBracket)
	if generators != nil {
		return &ListComp{p.spanFrom(start), first, generators}
	}
	return &List{Span: p.spanFrom(start), Elts: elts}
}

// display parses what follows the first element of a list or set: more elements, or for clauses.
func (p *parser) display(first Expr, closer tokenKind) (elts []Expr, generators []*Comprehension) {
	if p.atComprehension() {
		generators = p.comprehensions(first)
	} else {
		elts = p.moreItems(first, (*parser).starNamedExpression)
		if p.atSoundComprehension() {
			p.fail(p.spanFrom(first.Pos().Start), "did you forget parentheses around the comprehension target?")
		}
	}
	p.expect(closer)
	return elts, generators
}

func (p *parser) dictOrSet() Expr {
	start := p.tok.Start
	p.next()
	if p.accept(tRBrace) {
		return &Dict{Span: p.spanFrom(start)}
	}
	if p.at(tDoubleStar) {
		return p.dict(start, nil)
	}
	firstStart := p.tok.Start
	first := p.starNamedExpression()
	if _, starred := first.(*Starred); p.at(tColon) && !starred && !isBareWalrus(first, firstStart) {
		return p.dict(start, first)
	}
	elts, generators := p.display(first, tRBrace)
	if generators != nil {
		return &SetComp{p.spanFrom(start), first, generators}
	}
	return &Set{p.spanFrom(start), elts}
}

// dict parses a dict from after its first key, which is nil before **.
func (p *parser) dict(start int, key Expr) Expr {
	valueStart := p.tok.Span
	value := p.dictValue(key)
	if key == nil && p.atSoundComprehension() {
		p.fail(valueStart, "dict unpacking cannot be used in dict comprehension")
	}
	if key != nil && p.atComprehension() {
		generators := p.comprehensions(key)
		p.expect(tRBrace)
		return &DictComp{p.spanFrom(start), key, value, generators}
	}
	dict := &Dict{Keys: []Expr{key}, Values: []Expr{value}}
	for p.accept(tComma) && !p.at(tRBrace) {
		if key = nil; !p.at(tDoubleStar) {
			key = p.dictKey()
		}
		dict.Keys, dict.Values = append(dict.Keys, key), append(dict.Values, p.dictValue(key))
	}
	p.expect(tRBrace)
	dict.Span = p.spanFrom(start)
	return dict
}

// dictKey parses a key after the first, for which CPython suggests a colon and nothing else.
func (p *parser) dictKey() Expr {
	probing := p.probing
	p.probing = true
	key := p.expression()
	p.probing = probing
	if !p.at(tColon) {
		end := key.Pos().End
		p.fail(Span{max(0, end-1), end}, "':' expected after dictionary key")
	}
	return key
}

func (p *parser) dictValue(key Expr) Expr {
	lead := p.tok.Span
	p.next()
	switch {
	case key == nil:
		return p.bitwiseOr()
	case p.at(tRBrace) || p.at(tComma):
		p.fail(lead, "expression expected after dictionary key and ':'")
	case p.at(tStar):
		value := p.starExpression()
		p.complain(value.Pos(), "cannot use a starred expression in a dictionary value")
		return value
	}
	return p.expression()
}

func (p *parser) atComprehension() bool { return p.at(tFor) || p.at(tAsync) && p.peek() == tFor }

// atSoundComprehension probes for clauses where none are allowed.
func (p *parser) atSoundComprehension() bool {
	return p.atComprehension() && p.probe(func() bool { p.comprehensions(nil); return p.fault == nil })
}

func (p *parser) comprehensions(elt Expr) []*Comprehension {
	var generators []*Comprehension
	for p.atComprehension() {
		start := p.tok.Start
		clause := &Comprehension{Async: p.accept(tAsync)}
		p.next()
		clause.Target = p.tupleOf((*parser).starTarget)
		if !p.at(tIn) {
			p.fail(p.tok.Span, "'in' expected after for-loop variables")
		}
		p.setContext(clause.Target, Store)
		p.next()
		clause.Iter = p.disjunction()
		for p.accept(tIf) {
			clause.Ifs = append(clause.Ifs, p.disjunction())
		}
		clause.Span = p.spanFrom(start)
		generators = append(generators, clause)
	}
	if _, starred := elt.(*Starred); starred {
		p.complain(elt.Pos(), "iterable unpacking cannot be used in comprehension")
	}
	return generators
}
