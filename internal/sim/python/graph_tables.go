package python

import (
	"slices"

	py "antlion/internal/sim/pysyntax"
)

// codeTables are the tables that CPython's compiler would fill for a block, in
// its order. Arithmetic on constants is not folded.
type codeTables struct {
	in   *Interp
	code *Code
	// names are as written.
	names  []string
	consts []codeConstant
	// inlined are the variables of comprehensions that have no code of their own.
	inlined []string
}

// A codeConstant is an item of co_consts, with the literals and tuples of literals that it stands for.
type codeConstant struct {
	value Value
	nodes []py.Expr
}

func (in *Interp) tablesOf(code *Code) *codeTables {
	t := &codeTables{in: in, code: code}
	body := bodyOf(code.Node)
	if doc := py.Docstring(bodyOf(code.Node)); doc != nil {
		t.addConstant(t.literal(doc), doc)
		if body = body[1:]; !code.function {
			t.addName("__doc__")
		}
	} else if code.function && !code.comprehension {
		t.addConstant(None, nil)
	}
	switch n := code.Node.(type) {
	case *py.Lambda:
		t.walk(n.Body)
	case py.Expr:
		if code.comprehension {
			t.comprehension(n, 1)
		} else {
			t.walk(n)
		}
	default:
		walkEach(t, body)
		t.addConstant(None, nil)
	}
	return t
}

func walkEach[N py.Node](t *codeTables, nodes []N) {
	for _, node := range nodes {
		t.walk(node)
	}
}

func (t *codeTables) walk(nodes ...py.Node) {
	for _, node := range nodes {
		if node != nil {
			py.Inspect(node, t.visit)
		}
	}
}

func (t *codeTables) addName(name string) {
	if t.in.Budget.Step(len(t.names) / 8); !slices.Contains(t.names, name) {
		t.names = append(t.names, name)
	}
}

func (t *codeTables) addVariable(name string) {
	t.in.Budget.Step(len(t.inlined) / 8)
	if (!t.code.function || t.code.bindings[name] != local) && !t.code.closesOver(name) && !slices.Contains(t.inlined, name) {
		t.addName(name)
	}
}

func (t *codeTables) addConstant(v Value, node py.Expr) {
	t.in.Budget.Step(len(t.consts))
	i := slices.IndexFunc(t.consts, func(c codeConstant) bool { return c.value.Type() == v.Type() && t.in.Equal(c.value, v) })
	if i < 0 {
		i, t.consts = len(t.consts), append(t.consts, codeConstant{value: v})
	}
	if node != nil {
		t.consts[i].nodes = append(t.consts[i].nodes, node)
	}
}

// literal returns the value, as written, of a literal or tuple of literals, or else nil.
func (t *codeTables) literal(expr py.Expr) Value {
	t.in.Budget.Step(1)
	switch n := expr.(type) {
	case *py.Constant:
		return t.in.constant(&Code{Unit: t.code.Unit}, n)
	case *py.Tuple:
		items := make([]Value, len(n.Elts))
		for i, item := range n.Elts {
			if items[i] = t.literal(item); items[i] == nil {
				return nil
			}
		}
		return t.in.NewTuple(items...)
	}
	return nil
}

// visit handles the nodes that fill a table, or are not compiled in the order of their fields.
func (t *codeTables) visit(node py.Node) bool {
	t.in.Budget.Step(2)
	if expr, ok := node.(py.Expr); ok {
		return t.visitExpr(expr)
	}
	switch n := node.(type) {
	case *py.Assign:
		t.walk(n.Value)
		walkEach(t, n.Targets)
	case *py.AnnAssign:
		t.walk(n.Value, n.Target)
	case *py.For:
		t.walk(n.Iter, n.Target)
		walkEach(t, slices.Concat(n.Body, n.OrElse))
	case *py.Import:
		for _, alias := range n.Names {
			t.addConstant(Int(0), nil)
			t.addConstant(None, nil)
			t.addName(alias.Name)
			t.addVariable(boundName(alias))
		}
	case *py.ImportFrom:
		t.importFrom(n)
	case *py.FunctionDef:
		walkEach(t, n.DecoratorList)
		t.nested(n, n.Name)
		t.addVariable(n.Name)
	case *py.ClassDef:
		t.nested(n, n.Name)
		t.addConstant(Const(n.Name), nil)
		walkEach(t, n.Bases)
		t.addVariable(n.Name)
	default:
		return true
	}
	return false
}

func (t *codeTables) visitExpr(expr py.Expr) bool {
	if v := t.literal(expr); v != nil {
		t.addConstant(v, expr)
		return false
	}
	switch n := expr.(type) {
	case *py.Name:
		t.addVariable(n.ID)
	case *py.Attribute:
		t.walk(n.Value)
		t.addName(n.Attr)
	case *py.Call:
		t.call(n)
	case *py.IfExp:
		t.walk(n.Test, n.Body, n.OrElse)
	case *py.NamedExpr:
		t.walk(n.Value, n.Target)
	case *py.Lambda:
		t.nested(n, "<lambda>")
	case *py.GeneratorExp, *py.ListComp, *py.SetComp, *py.DictComp:
		t.nestedComprehension(n)
	default:
		return true
	}
	return false
}

func (t *codeTables) call(n *py.Call) {
	t.walk(n.Func)
	walkEach(t, n.Args)
	var keywords []string
	for _, k := range n.Keywords {
		t.walk(k.Value)
		keywords = append(keywords, k.Arg)
	}
	if len(keywords) > 0 && !slices.Contains(keywords, "") {
		t.addConstant(t.in.NewTuple(t.in.nameValues(keywords)...), nil)
	}
}

func (t *codeTables) importFrom(n *py.ImportFrom) {
	var members []string
	t.addName(n.Module)
	for _, alias := range n.Names {
		members = append(members, alias.Name)
		t.addName(alias.Name)
		t.addVariable(boundName(alias))
	}
	t.addConstant(Int(n.Level), nil)
	t.addConstant(t.in.NewTuple(t.in.nameValues(members)...), nil)
}

func (t *codeTables) nested(node py.Node, name string) {
	if defaults := argumentsOf(node).Defaults; len(defaults) > 0 {
		t.walk(&py.Tuple{Elts: defaults})
	}
	code := t.in.inner(&Frame{Code: t.code}, node, name)
	if t.addConstant(code, nil); t.in.Minor < 11 {
		t.addConstant(Const(code.Qualname), nil)
	}
}

func (t *codeTables) nestedComprehension(node py.Expr) {
	name := "<genexpr>"
	switch node.(type) {
	case *py.ListComp:
		name = "<listcomp>"
	case *py.SetComp:
		name = "<setcomp>"
	case *py.DictComp:
		name = "<dictcomp>"
	}
	clauses := clausesOf(node)
	if name != "<genexpr>" && t.in.Minor >= 12 {
		t.inlined = append(t.inlined, t.in.analyseScope(node).locals...)
		t.comprehension(node, 0)
	} else if len(clauses) > 0 {
		t.nested(node, name)
		t.walk(clauses[0].Iter)
	}
}

// comprehension walks a comprehension, leaving out the iterables before firstIterable.
func (t *codeTables) comprehension(node py.Expr, firstIterable int) {
	for i, clause := range clausesOf(node) {
		if i >= firstIterable {
			t.walk(clause.Iter)
		}
		walkEach(t, clause.Ifs)
	}
	switch n := node.(type) {
	case *py.GeneratorExp:
		t.walk(n.Elt)
		t.addConstant(None, nil)
	case *py.ListComp:
		t.walk(n.Elt)
	case *py.SetComp:
		t.walk(n.Elt)
	case *py.DictComp:
		t.walk(n.Key, n.Value)
	}
}

// closesOver reports whether name is a variable of an enclosing function.
func (c *Code) closesOver(name string) bool {
	for block := c; block != nil; block = block.parent {
		switch block.bindings[name] {
		case global:
			return false
		case local:
			if block == c || block.function {
				return block != c
			}
		}
	}
	return false
}

// freeNames returns co_freevars.
func (in *Interp) freeNames(code *Code) (names []string) {
	py.Inspect(code.Node, func(node py.Node) bool {
		in.Budget.Step(4)
		if n, ok := node.(*py.Name); ok && code.closesOver(n.ID) {
			names = append(names, n.ID)
		}
		return true
	})
	slices.Sort(names)
	return slices.Compact(names)
}
