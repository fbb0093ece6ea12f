package pysyntax

import "fmt"

// This file holds the guesses that CPython makes at what a faulty expression meant.

const maybeComparison = "invalid syntax. Maybe you meant '==' or ':=' instead of '='?"

// describe names an expression as CPython's messages do.
func describe(expr Expr) string {
	switch e := expr.(type) {
	case *Attribute:
		return "attribute"
	case *Subscript:
		return "subscript"
	case *Starred:
		return "starred"
	case *Name:
		return "name"
	case *List:
		return "list"
	case *Tuple:
		return "tuple"
	case *Lambda:
		return "lambda"
	case *Call:
		return "function call"
	case *GeneratorExp:
		return "generator expression"
	case *Yield, *YieldFrom:
		return "yield expression"
	case *Await:
		return "await expression"
	case *ListComp:
		return "list comprehension"
	case *SetComp:
		return "set comprehension"
	case *DictComp:
		return "dict comprehension"
	case *Dict:
		return "dict literal"
	case *Set:
		return "set display"
	case *JoinedStr:
		return "f-string expression"
	case *Compare:
		return "comparison"
	case *IfExp:
		return "conditional expression"
	case *NamedExpr:
		return "named expression"
	case *Constant:
		return describeConstant(e.Value)
	}
	return "expression"
}

func describeConstant(value any) string {
	switch value {
	case nil:
		return "None"
	case true:
		return "True"
	case false:
		return "False"
	case Ellipsis{}:
		return "ellipsis"
	}
	return "literal"
}

// isLegacyStatement reports the names that were statements in Python 2.
func isLegacyStatement(expr Expr) bool {
	name, ok := expr.(*Name)
	return ok && (name.ID == "print" || name.ID == "exec")
}

// explainJuxtaposition chooses the error for two expressions with no operator or comma between them.
func (p *parser) explainJuxtaposition(first token, expr Expr) {
	_, isName := expr.(*Name)
	legacy := isLegacyStatement(expr)
	switch word := p.src[first.Start:first.End]; {
	case word == "match" || word == "case" || word == "type" || word == "_":
		return
	case isName && !legacy && first.kind == tName && p.at(tString):
		return
	}
	span, inBrackets := expr.Pos(), false
	matched := p.probe(func() bool {
		inBrackets = p.frame != nil && (p.frame.outer != nil || p.frame.start < p.tok.Start)
		ok := p.startsExpression((*parser).expression)
		span.End = p.prevEnd
		return ok
	})
	switch {
	case matched && legacy && first.kind == tName:
		p.fail(span, fmt.Sprintf("Missing parentheses in call to '%s'. Did you mean %[1]s(...)?", expr.(*Name).ID))
	case matched && inBrackets:
		p.fail(span, "invalid syntax. Perhaps you forgot a comma?")
	}
}

// suggestComparison chooses the error for an "=" after expr, which began with the token first.
func (p *parser) suggestComparison(first token, expr Expr) {
	if first.kind == tTrue || first.kind == tFalse || first.kind == tNone {
		return
	}
	bare := expr.Pos().Start == first.Start
	switch expr.(type) {
	case *List, *Tuple, *GeneratorExp, *Starred:
		return
	case *Compare, *BoolOp, *IfExp, *Lambda, *NamedExpr, *Yield, *YieldFrom:
		if bare {
			return
		}
	}
	matched := first.kind != tNot && p.probe(func() bool {
		p.next()
		return !p.at(tNot) && !p.at(tLambda) && p.startsExpression((*parser).bitwiseOr) && !p.at(tAssign) && !p.at(tWalrus)
	})
	switch _, isName := expr.(*Name); {
	case matched && isName && bare:
		p.complain(expr.Pos(), maybeComparison)
	case matched:
		p.complain(expr.Pos(), "cannot assign to "+describe(expr)+" here. Maybe you meant '==' instead of '='?")
	}
}

// precedesExpression probes whether an expression follows the current token.
func (p *parser) precedesExpression() bool {
	return p.probe(func() bool { p.next(); return p.startsExpression((*parser).expression) })
}

func (p *parser) refuseWalrus(target Expr) {
	if p.precedesExpression() {
		p.fail(target.Pos(), "cannot use assignment expressions with "+describe(target))
	}
	p.invalidSyntax()
}

func (p *parser) refuseNot() {
	if p.at(tNot) && p.precedesExpression() {
		p.fail(p.tok.Span, "'not' after an operator must be parenthesized")
	}
}

func (p *parser) refuseAssignment(span Span, msg string) {
	if p.at(tAssign) && p.precedesExpression() {
		p.fail(span, msg)
	}
}

func (p *parser) refuseKeyword(keyword Expr) {
	if what := describe(keyword); what == "True" || what == "False" || what == "None" {
		p.fail(keyword.Pos(), "cannot assign to "+what)
	}
	p.fail(keyword.Pos(), `expression cannot contain assignment, perhaps you meant "=="?`)
}

func (p *parser) refuseParenthesizedParameters(closer tokenKind) {
	matched := p.probe(func() bool {
		p.next()
		for p.parameter(closer, (*parser).expression) != nil && p.accept(tComma) && !p.at(tRParen) {
			continue
		}
		return p.at(tRParen)
	})
	switch {
	case !matched:
		p.invalidSyntax()
	case closer == tColon:
		p.fail(p.tok.Span, "Lambda expression parameters cannot be parenthesized")
	default:
		p.fail(p.tok.Span, "Function parameters cannot be parenthesized")
	}
}
