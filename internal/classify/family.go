package classify

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"reflect"
	"strconv"

	"antlion/capture"
	py "antlion/internal/sim/pysyntax"
)

const familyBytes = 8

// family is a hash of the code's shape or, where there is no code, of what the words ask for.
func family(a capture.Analysis, shape []byte) string {
	if len(shape) == 0 {
		shape = fmt.Append(nil, a.Techniques, a.Intents)
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %t %s", a.Verdict, a.Novel, shape))
	return hex.EncodeToString(sum[:familyBytes])
}

// A shaper writes what is left of code without its names, comments, layout and literals.
type shaper struct{ shape []byte }

func appendShape(shape []byte, tree *py.Module) []byte {
	s := shaper{shape}
	for _, stmt := range tree.Body {
		s.write(stmt)
	}
	return s.shape
}

// write reports whether node is a literal. A list, sum or run of character codes
// counts as one literal, since its length depends on the text that it carries.
func (s *shaper) write(node py.Node) (literal bool) {
	start := len(s.shape)
	s.shape = append(append(s.shape, reflect.TypeOf(node).Elem().Name()...), '(')
	literal = true
	py.Inspect(node, func(child py.Node) bool {
		if child != node && !s.write(child) {
			literal = false
		}
		return child == node
	})
	switch n := node.(type) {
	case *py.Constant, *py.List, *py.Tuple, *py.Set, *py.Dict, *py.UnaryOp, *py.JoinedStr:
	case *py.BinOp:
		s.shape = strconv.AppendInt(s.shape, int64(n.Op), 10)
	case *py.Call:
		if name, ok := n.Func.(*py.Name); ok && builtinFunctions[name.ID] && isGuardedName(name.ID) {
			s.shape = append(s.shape, name.ID...)
		}
		literal = isCharacterCode(n)
	// Modules, guarded builtins and Python's internals are not names that the author chose.
	case *py.Import:
		for _, alias := range n.Names {
			s.shape = append(s.shape, alias.Name...)
		}
		literal = false
	case *py.ImportFrom:
		s.shape, literal = append(s.shape, n.Module...), false
	case *py.Attribute:
		s.shape, literal = append(s.shape, internalNames[n.Attr]...), false
	case *py.ExprStmt:
		if _, docstring := n.Value.(*py.Constant); docstring {
			s.shape = s.shape[:start]
			return false
		}
		literal = false
	default:
		literal = false
	}
	if literal {
		s.shape = append(s.shape[:start], '0')
	}
	s.shape = append(s.shape, ')')
	return literal
}

func isCharacterCode(n *py.Call) bool {
	name, named := n.Func.(*py.Name)
	if !named || name.ID != "chr" || len(n.Args) != 1 {
		return false
	}
	_, constant := n.Args[0].(*py.Constant)
	return constant
}
