package reflection

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	py "antlion/internal/sim/pysyntax"
	"antlion/internal/sim/python"
)

func fillAST(_ *python.Interp, m *python.Module) {
	m.Functions(python.Natives{"literal_eval": literalEval})
}

// literalEval evaluates a text only once it is known to hold nothing but literals.
func literalEval(in *python.Interp, c python.Call) python.Value {
	source := in.Text(in.Bind(c, "node_or_string")[0])
	origin := in.Tainted()
	if origin.Unknown {
		return in.NewOpaque("ast.literal_eval()")
	}
	code := in.Compile(source, "<unknown>", true)
	py.Inspect(code.Node, func(node py.Node) bool {
		if !isLiteralPart(node) {
			in.Raise(python.ValueError, "malformed node or string on line %d: <ast.%s object at %#x>", code.Unit.Line(node.Pos().Start), nodeName(node), in.ID(code))
		}
		_, isEmptySet := node.(*py.Call)
		return !isEmptySet
	})
	result := in.Run(code, in.NewDict("set", in.Member("builtins", "set")), nil)
	if s, ok := result.(*python.Str); ok {
		origin.Built = origin.Built || s.Origin.Built
		return &python.Str{Text: s.Text, Origin: origin}
	}
	return result
}

func isLiteralPart(node py.Node) bool {
	switch n := node.(type) {
	case *py.Constant, *py.Tuple, *py.List, *py.Set:
		return true
	case *py.Dict:
		return !slices.Contains(n.Keys, nil)
	case *py.UnaryOp:
		return (n.Op == py.USub || n.Op == py.UAdd) && isNumber(n.Operand)
	case *py.BinOp:
		right, ok := n.Right.(*py.Constant)
		if !ok {
			return false
		}
		_, imaginary := right.Value.(complex128)
		_, signed := n.Left.(*py.UnaryOp)
		return imaginary && (n.Op == py.Add || n.Op == py.Sub) && (signed || isNumber(n.Left))
	case *py.Call:
		name, ok := n.Func.(*py.Name)
		return ok && name.ID == "set" && len(n.Args)+len(n.Keywords) == 0
	}
	return false
}

func isNumber(expr py.Expr) bool {
	if literal, ok := expr.(*py.Constant); ok {
		switch literal.Value.(type) {
		case int64, float64, complex128, *big.Int:
			return true
		}
	}
	return false
}

func nodeName(node py.Node) string {
	_, name, _ := strings.Cut(fmt.Sprintf("%T", node), ".")
	return name
}
