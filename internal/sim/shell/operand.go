package shell

import "mvdan.cc/sh/v3/syntax"

// routeOperands sends the words that node computes with through [routeOperand].
func routeOperands(node syntax.Node) {
	switch node := node.(type) {
	case *syntax.ArithmExp:
		routeOperand(node.X)
	case *syntax.ParenArithm:
		routeOperand(node.X)
	case *syntax.UnaryArithm:
		routeOperand(node.X)
	case *syntax.BinaryArithm:
		routeOperand(node.X)
		routeOperand(node.Y)
	case *syntax.ParamExp:
		if routeOperand(node.Index); node.Slice != nil {
			routeOperand(node.Slice.Offset)
			routeOperand(node.Slice.Length)
		}
	}
}

// routeOperand wraps a word whose text is built by expansion in a command substitution. That is the only hook at which
// the finished text can be checked before package expand parses it as arithmetic.
func routeOperand(x syntax.ArithmExpr) {
	word, ok := x.(*syntax.Word)
	if !ok || word == nil || !isBuilt(word) {
		return
	}
	call := &syntax.CallExpr{Args: []*syntax.Word{{Parts: word.Parts}}}
	word.Parts = []syntax.WordPart{&syntax.CmdSubst{Left: word.Pos(), Right: word.End(), Stmts: []*syntax.Stmt{{Cmd: call}}}}
}

// routedOperand returns the word that routeOperand hid, or nil. No parser has given its statement a position.
func routedOperand(substitution *syntax.CmdSubst) *syntax.Word {
	if len(substitution.Stmts) != 1 || substitution.Stmts[0].Position != (syntax.Pos{}) {
		return nil
	}
	if call, ok := substitution.Stmts[0].Cmd.(*syntax.CallExpr); ok && len(call.Args) == 1 {
		return call.Args[0]
	}
	return nil
}

// isBuilt reports whether a word's text may be other than one literal, variable or command's output.
func isBuilt(word *syntax.Word) bool {
	if len(word.Parts) != 1 {
		return len(word.Parts) > 1 && word.Lit() == ""
	}
	switch part := word.Parts[0].(type) {
	case *syntax.Lit, *syntax.CmdSubst:
		return false
	case *syntax.ParamExp:
		return part.Dollar.IsValid() && (!part.Short || !syntax.ValidName(part.Param.Value))
	}
	return true
}
