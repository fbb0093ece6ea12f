package pysyntax

// callArguments collects the arguments of a call or class statement.
type callArguments struct {
	args          []Expr
	keywords      []*Keyword
	unpackedNames bool   // ** has been seen
	misplaced     string // reported at the end of the list, where CPython reports it
}

// arguments parses a parenthesised argument list. A lone generator may share the parentheses of a call.
func (p *parser) arguments(isCall bool) ([]Expr, []*Keyword) {
	open := p.tok.Start
	p.next()
	var c callArguments
	for !p.at(tRParen) {
		count := len(c.args)
		p.argument(&c)
		if len(c.args) > count && p.atComprehension() {
			alone := count == 0 && c.keywords == nil
			if p.generatorArgument(&c.args[count], open, alone, isCall) {
				return c.args, nil
			}
		}
		if !p.accept(tComma) {
			break
		}
	}
	if c.misplaced != "" {
		p.complain(p.tok.Span, c.misplaced)
	}
	p.expect(tRParen)
	return c.args, c.keywords
}

// generatorArgument turns *arg into a generator, and reports whether that closed the call.
func (p *parser) generatorArgument(arg *Expr, open int, alone, isCall bool) bool {
	elt := *arg
	if alone && !isCall {
		p.invalidSyntax()
		return false
	}
	generators := p.comprehensions(elt)
	if alone && !p.at(tComma) {
		p.expect(tRParen)
		*arg = &GeneratorExp{p.spanFrom(open), elt, generators}
		return true
	}
	*arg = &GeneratorExp{p.spanFrom(elt.Pos().Start), elt, generators}
	p.complain((*arg).Pos(), "Generator expression must be parenthesized")
	return false
}

func (p *parser) argument(c *callArguments) {
	first := p.tok
	switch {
	case p.at(tStar):
		c.args = append(c.args, p.starred((*parser).unpackedArgument))
		if c.unpackedNames {
			p.complain(first.Span, "iterable argument unpacking follows keyword argument unpacking")
		}
		p.refuseAssignment(first.Span, "cannot assign to iterable argument unpacking")
	case p.accept(tDoubleStar):
		value := p.expression()
		c.keywords, c.unpackedNames = append(c.keywords, &Keyword{Span: p.spanFrom(first.Start), Value: value}), true
		p.refuseAssignment(first.Span, "cannot assign to keyword argument unpacking")
	default:
		expr := p.assignmentExpression()
		if name, ok := expr.(*Name); ok && first.kind == tName && p.at(tAssign) {
			c.keywords = append(c.keywords, p.keywordArgument(name))
			return
		}
		if p.at(tAssign) {
			p.refuseKeyword(expr)
		}
		c.addPositional(expr)
	}
}

func (c *callArguments) addPositional(expr Expr) {
	c.args = append(c.args, expr)
	if _, bad := expr.(*BadExpr); bad || c.keywords == nil || c.misplaced != "" {
		return
	}
	c.misplaced = "positional argument follows keyword argument"
	if c.unpackedNames {
		c.misplaced += " unpacking"
	}
}

func (p *parser) requireStarOperand() {
	if !p.atExpression() {
		p.fail(p.tok.Span, "Invalid star expression")
	}
}

func (p *parser) unpackedArgument() Expr {
	p.requireStarOperand()
	return p.expression()
}

func (p *parser) keywordArgument(name *Name) *Keyword {
	p.next()
	if p.at(tComma) || p.at(tRParen) {
		p.fail(p.spanFrom(name.Start), "expected argument value expression")
	}
	value := p.expression()
	if p.atSoundComprehension() {
		p.fail(name.Span, maybeComparison)
	}
	return &Keyword{p.spanFrom(name.Start), name.ID, value}
}

// parameterList collects the parameters of a def, which ")" ends, or of a lambda, which ":" ends.
type parameterList struct {
	*Arguments
	closer            tokenKind
	sawSlash, sawStar bool
}

func (p *parser) parameters(closer tokenKind) *Arguments {
	start := p.tok.Start
	list := parameterList{Arguments: &Arguments{}, closer: closer}
	for !p.at(closer) {
		if list.KwArg != nil && (p.at(tName) || p.at(tStar) || p.at(tDoubleStar) || p.text() == "/") {
			p.fail(p.tok.Span, "arguments cannot follow var-keyword argument")
		}
		switch {
		case p.text() == "/":
			p.slashParameter(&list)
		case p.at(tStar):
			p.starParameter(&list)
		case p.accept(tDoubleStar):
			list.KwArg = p.parameter(closer, (*parser).expression)
			if p.at(tAssign) {
				p.fail(p.tok.Span, "var-keyword argument cannot have default value")
			}
		case p.at(tLParen) && !list.sawStar && !list.sawSlash && list.Defaults == nil:
			p.refuseParenthesizedParameters(closer)
		default:
			p.namedParameter(&list)
		}
		if !p.accept(tComma) {
			break
		}
	}
	list.Span = p.spanFrom(start)
	return list.Arguments
}

// parameter returns nil if there is no name.
func (p *parser) parameter(closer tokenKind, annotation func(*parser) Expr) *Arg {
	start := p.tok.Start
	arg := &Arg{Arg: p.identifier()}
	if arg.Arg == "" {
		return nil
	}
	if closer == tRParen && p.accept(tColon) {
		arg.Annotation = annotation(p)
	}
	arg.Span = p.spanFrom(start)
	return arg
}

func (p *parser) namedParameter(list *parameterList) {
	arg := p.parameter(list.closer, (*parser).expression)
	if arg == nil {
		return
	}
	var value Expr
	if equals := p.tok.Span; p.accept(tAssign) {
		if p.at(tRParen) || p.at(tComma) {
			p.fail(equals, "expected default value expression")
		}
		value = p.nested(2, (*parser).expression)
	}
	if list.sawStar {
		list.KwOnlyArgs, list.KwDefaults = append(list.KwOnlyArgs, arg), append(list.KwDefaults, value)
		return
	}
	if value == nil && list.Defaults != nil {
		if p.at(tComma) || p.at(list.closer) {
			p.complain(arg.Span, "parameter without a default follows parameter with a default")
		}
		value = &BadExpr{p.here()}
	}
	list.Args = append(list.Args, arg)
	if value != nil {
		list.Defaults = append(list.Defaults, value)
	}
}

func (p *parser) slashParameter(list *parameterList) {
	switch {
	case list.sawStar:
		p.fail(p.tok.Span, "/ must be ahead of *")
	case list.sawSlash:
		p.fail(p.tok.Span, "/ may appear only once")
	case list.Args == nil && p.peek() == tComma:
		p.fail(p.tok.Span, "at least one argument must precede /")
	case list.Args == nil:
		p.invalidSyntax()
	default:
		list.PosOnlyArgs, list.Args, list.sawSlash = list.Args, nil, true
		p.next()
		if p.at(tStar) {
			p.fail(p.tok.Span, "expected comma between / and *")
		}
	}
}

func (p *parser) starParameter(list *parameterList) {
	star := p.tok.Span
	p.next()
	switch {
	case list.sawStar && (p.at(tName) || p.at(tComma)):
		p.fail(star, "* argument may appear only once")
	case list.sawStar:
		p.fail(star, invalidSyntax)
	case p.at(list.closer) || p.at(tComma) && (p.peek() == list.closer || p.peek() == tDoubleStar):
		p.complain(star, "named arguments must follow bare *")
	case !p.at(tComma):
		list.VarArg = p.parameter(list.closer, (*parser).starExpression)
		if p.at(tAssign) {
			p.fail(p.tok.Span, "var-positional argument cannot have default value")
		}
	}
	list.sawStar = true
}

func (p *parser) typeParams() []*TypeParam {
	if !p.accept(tLBracket) {
		return nil
	}
	if p.at(tRBracket) {
		p.fail(p.tok.Span, "Type parameter list cannot be empty")
	}
	params := []*TypeParam{p.typeParam()}
	for p.accept(tComma) && !p.at(tRBracket) {
		params = append(params, p.typeParam())
	}
	p.expect(tRBracket)
	return params
}

func (p *parser) typeParam() *TypeParam {
	start := p.tok.Start
	param, kindName := &TypeParam{}, ""
	if p.accept(tStar) {
		param.Kind, kindName = TypeVarTuple, "TypeVarTuple"
	} else if p.accept(tDoubleStar) {
		param.Kind, kindName = ParamSpec, "ParamSpec"
	}
	param.Name = p.identifier()
	colon := p.tok.Span
	if param.Bound = p.expressionAfter(tColon); param.Bound != nil && param.Kind != TypeVar {
		what := "bound"
		if _, ok := param.Bound.(*Tuple); ok {
			what = "constraints"
		}
		p.complain(colon, "cannot use "+what+" with "+kindName)
	}
	if param.Kind == TypeVarTuple && p.accept(tAssign) {
		param.DefaultValue = p.starExpression()
	} else {
		param.DefaultValue = p.expressionAfter(tAssign)
	}
	param.Span = p.spanFrom(start)
	return param
}
