// Package pysyntax parses Python 3.13 into a tree shaped like CPython's ast.
package pysyntax

// Parse always returns a tree. The first error is the one CPython would report.
func Parse(src string) (*Module, []*Error) {
	return &Module{Span: Span{0, len(src)}}, []*Error{{Kind: SyntaxError, Msg: "the parser is not written yet", Line: 1}}
}

// ParseExpr parses the argument of eval. It always returns an expression.
func ParseExpr(src string) (Expr, []*Error) {
	_, errs := Parse(src)
	return &BadExpr{Span{0, len(src)}}, errs
}
