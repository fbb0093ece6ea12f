package pysyntax

// starTarget parses a candidate target, stopping short of the "in" of a for clause.
func (p *parser) starTarget() Expr {
	if p.at(tStar) {
		return p.starred((*parser).bitwiseOr)
	}
	return p.bitwiseOr()
}

// markTarget sets the context throughout a target and returns the first part that cannot be one.
func markTarget(target Expr, ctx Context) (invalid Expr) {
	var elts []Expr
	switch t := target.(type) {
	case *Name:
		t.Ctx = ctx
	case *Attribute:
		t.Ctx = ctx
	case *Subscript:
		t.Ctx = ctx
	case *List:
		t.Ctx, elts = ctx, t.Elts
	case *Tuple:
		t.Ctx, elts = ctx, t.Elts
	case *Starred:
		if ctx == Del {
			return t
		}
		t.Ctx = ctx
		return markTarget(t.Value, ctx)
	default:
		return target
	}
	for _, elt := range elts {
		if bad := markTarget(elt, ctx); invalid == nil {
			invalid = bad
		}
	}
	return invalid
}

func (p *parser) setContext(target Expr, ctx Context) {
	switch invalid := markTarget(target, ctx); {
	case invalid == nil:
	case ctx == Del:
		p.complain(invalid.Pos(), "cannot delete "+describe(invalid))
	default:
		p.complain(invalid.Pos(), "cannot assign to "+describe(invalid))
	}
}

func isSingleTarget(expr Expr) bool {
	switch expr.(type) {
	case *Name, *Attribute, *Subscript:
		return true
	}
	return false
}

// expressionStatement parses an expression and the assignment that it may turn out to begin.
func (p *parser) expressionStatement() Stmt {
	first := p.tok
	expr := p.yieldOrExpressions()
	switch p.tok.kind {
	case tAssign:
		return p.assignment(first, expr)
	case tAugAssign:
		return p.augmentedAssignment(first.Start, expr)
	case tColon:
		return p.annotatedAssignment(first, expr)
	case tWalrus:
		if what := describe(expr); what != "name" && what != "tuple" {
			p.refuseWalrus(expr)
		}
	}
	return &ExprStmt{p.spanFrom(first.Start), expr}
}

func (p *parser) assignment(first token, value Expr) Stmt {
	firstEquals, start := p.cursor, first.Start
	var targets []Expr
	for p.at(tAssign) {
		targets = append(targets, value)
		if invalid := markTarget(value, Store); invalid != nil && p.fault == nil {
			p.refuseTarget(firstEquals, first, targets[0], invalid, start)
		}
		p.next()
		start = p.tok.Start
		value = p.yieldOrExpressions()
	}
	return &Assign{p.spanFrom(first.Start), targets, value}
}

// refuseTarget reports an invalid part of the target that begins at start. Like CPython, it first
// asks whether the statement's first "=" could have been a comparison.
func (p *parser) refuseTarget(firstEquals cursor, first token, firstTarget, invalid Expr, start int) {
	if tuple, ok := firstTarget.(*Tuple); ok && len(tuple.Elts) > 0 {
		if last := tuple.Elts[len(tuple.Elts)-1]; last.Pos().End == tuple.End {
			ahead := firstEquals.scanner
			ahead.pos = last.Pos().Start
			first, firstTarget = ahead.scan(), last
		}
	}
	current := p.cursor
	p.cursor = firstEquals
	p.suggestComparison(first, firstTarget)
	current.fault = p.fault
	p.cursor = current
	if describe(invalid) == "yield expression" && invalid.Pos().Start == start {
		p.complain(invalid.Pos(), "assignment to yield expression not possible")
	}
	p.complain(invalid.Pos(), "cannot assign to "+describe(invalid))
}

func (p *parser) augmentedAssignment(start int, target Expr) Stmt {
	op := p.tok.op
	if isSingleTarget(target) {
		markTarget(target, Store)
	} else {
		p.refuseSingleTarget(target, "'"+describe(target)+"' is an illegal expression for augmented assignment")
	}
	p.next()
	value := p.yieldOrExpressions()
	return &AugAssign{p.spanFrom(start), target, op, value}
}

func (p *parser) refuseSingleTarget(target Expr, msg string) {
	if p.precedesExpression() {
		p.complain(target.Pos(), msg)
	}
	p.complain(p.tok.Span, invalidSyntax)
}

func (p *parser) annotatedAssignment(first token, target Expr) Stmt {
	switch what := describe(target); {
	case isSingleTarget(target):
		markTarget(target, Store)
	case what == "list" || what == "tuple":
		p.refuseSingleTarget(target, "only single target (not "+what+") can be annotated")
	case first.kind == tStar || first.kind == tYield:
		p.invalidSyntax()
	default:
		p.refuseSingleTarget(target, "illegal target for annotation")
	}
	p.next()
	_, isName := target.(*Name)
	stmt := &AnnAssign{Target: target, Annotation: p.expression(), Simple: isName && first.kind == tName}
	if p.accept(tAssign) {
		stmt.Value = p.yieldOrExpressions()
	}
	stmt.Span = p.spanFrom(first.Start)
	return stmt
}
