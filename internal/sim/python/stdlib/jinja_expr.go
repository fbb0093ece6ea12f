package stdlib

import (
	"regexp"
	"slices"
	"strings"

	py "antlion/internal/sim/pysyntax"
	"antlion/internal/sim/python"
)

// A jinjaExpr is an expression that has been parsed.
type jinjaExpr func() python.Value

var jinjaToken = regexp.MustCompile(`^(?s:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|0[xob][\da-fA-F_]+|\d[\d_]*(?:\.\d+)?(?:[eE][-+]?\d+)?|[\pL_][\pL\d_]*|\*\*|//|[=!<>]=|.)`)

// jinjaArithmetic lists the binary operators from the loosest to the tightest.
var jinjaArithmetic = []map[string]py.Operator{
	{"+": py.Add, "-": py.Sub}, nil, // ~ comes between
	{"*": py.Mult, "/": py.Div, "//": py.FloorDiv, "%": py.Mod}, {"**": py.Pow},
}

var jinjaComparisons = map[string]py.Operator{"==": py.Eq, "!=": py.NotEq, "<": py.Lt, "<=": py.LtE, ">": py.Gt, ">=": py.GtE, "in": py.In}

var jinjaConstants = map[string]python.Value{
	"true": python.Bool(true), "True": python.Bool(true), "false": python.Bool(false), "False": python.Bool(false), "none": python.None, "None": python.None,
}

// A jinjaParser reads the tokens of one tag.
type jinjaParser struct {
	*rendering
	tokens []string
}

func (p *jinjaParser) peek() string {
	if len(p.tokens) == 0 {
		return ""
	}
	return p.tokens[0]
}

func (p *jinjaParser) next() string {
	token := p.peek()
	p.tokens = p.tokens[min(1, len(p.tokens)):]
	return token
}

func (p *jinjaParser) accept(tokens ...string) bool {
	found := len(p.tokens) >= len(tokens) && slices.Equal(p.tokens[:len(tokens)], tokens)
	if found {
		p.tokens = p.tokens[len(tokens):]
	}
	return found
}

func (p *jinjaParser) expect(token string) {
	if !p.accept(token) && !p.in.Explore {
		p.in.Raise(templateSyntaxError, "expected token '%s', got '%s'", token, p.peek())
	}
}

// node pays for evaluating e, and lets an exploring interpreter go on if it fails.
func (p *jinjaParser) node(e jinjaExpr) jinjaExpr {
	in := p.in
	return func() (v python.Value) {
		in.Budget.Step(4)
		defer in.Budget.Leave(in.Budget.Enter())
		return tolerantly(in, "template", e)
	}
}

// tolerantly returns fn's result or, if it raises while exploring, an opaque value.
func tolerantly(in *python.Interp, path string, fn func() python.Value) (v python.Value) {
	if !in.Explore {
		return fn()
	}
	if in.Try(func() { v = fn() }) != nil {
		v = in.NewOpaque(path)
	}
	return v
}

func (p *jinjaParser) expression() jinjaExpr {
	defer p.in.Budget.Leave(p.in.Budget.Enter())
	then := p.logical("or")
	if !p.accept("if") {
		return then
	}
	test, otherwise := p.logical("or"), jinjaExpr(func() python.Value { return undefined("") })
	if p.accept("else") {
		otherwise = p.expression()
	}
	return p.node(func() python.Value {
		if p.in.Truth(test()) {
			return then()
		}
		return otherwise()
	})
}

func (p *jinjaParser) logical(word string) jinjaExpr {
	operand := p.comparison
	if word == "or" {
		operand = func() jinjaExpr { return p.logical("and") }
	}
	e := operand()
	for p.accept(word) {
		left, right := e, operand()
		e = p.node(func() python.Value {
			if v := left(); p.in.Truth(v) == (word == "or") && v.Type() != python.OpaqueType {
				return v
			}
			return right()
		})
	}
	return e
}

func (p *jinjaParser) comparison() jinjaExpr {
	defer p.in.Budget.Leave(p.in.Budget.Enter())
	if p.accept("not") {
		operand := p.comparison()
		return p.node(func() python.Value { return p.in.Unary(py.Not, operand()) })
	}
	e := p.arithmetic(0)
	for {
		op, found := jinjaComparisons[p.peek()]
		if found {
			p.next()
		} else if op = py.NotIn; !p.accept("not", "in") {
			return e
		}
		left, right := e, p.arithmetic(0)
		e = p.node(func() python.Value { return p.in.Compare(op, left(), right()) })
	}
}

func (p *jinjaParser) arithmetic(level int) jinjaExpr {
	if level == len(jinjaArithmetic) {
		return p.postfix(p.unary(), true)
	}
	e := p.arithmetic(level + 1)
	for {
		op, found := jinjaArithmetic[level][p.peek()]
		if !found && (jinjaArithmetic[level] != nil || p.peek() != "~") {
			return e
		}
		p.next()
		left, right := e, p.arithmetic(level+1)
		e = p.node(func() python.Value {
			if found {
				return p.in.Binary(op, left(), right())
			}
			return p.in.Binary(py.Add, p.builtin("str", left()), p.builtin("str", right()))
		})
	}
}

func (p *jinjaParser) unary() jinjaExpr {
	defer p.in.Budget.Leave(p.in.Budget.Enter())
	op, signed := map[string]py.Operator{"-": py.USub, "+": py.UAdd}[p.peek()]
	if !signed {
		return p.postfix(p.primary(), false)
	}
	p.next()
	operand := p.unary()
	return p.node(func() python.Value { return p.in.Unary(op, operand()) })
}

func isQuoted(token string) bool { return len(token) > 1 && (token[0] == '"' || token[0] == '\'') }

func isDigits(token string) bool { return token != "" && token[0] >= '0' && token[0] <= '9' }

func (p *jinjaParser) primary() jinjaExpr {
	switch token := p.next(); {
	case jinjaConstants[token] != nil:
		return func() python.Value { return jinjaConstants[token] }
	case isQuoted(token), isDigits(token):
		literal := []string{token}
		for isQuoted(p.peek()) {
			literal = append(literal, p.next())
		}
		code := p.in.Compile(strings.ReplaceAll(strings.Join(literal, " "), "\n", `\n`), "<template>", true)
		return func() python.Value { return p.in.Run(code, p.scratch, nil) }
	case token == "(":
		first := jinjaExpr(nil)
		if p.peek() != ")" {
			if first = p.expression(); !p.accept(",") {
				p.expect(")")
				return first
			}
		}
		rest := p.arguments(")")
		return p.node(func() python.Value {
			var items []python.Value
			if first != nil {
				items = append(items, first())
			}
			return p.in.NewTuple(append(items, rest().Args...)...)
		})
	case token == "[":
		items := p.arguments("]")
		return p.node(func() python.Value { return p.in.NewList(items().Args...) })
	case token == "{":
		return p.dict()
	case token != "" && (token[0] == '_' || token[0]|0x20 >= 'a' && token[0]|0x20 <= 'z' || token[0] >= 0x80):
		return func() python.Value { return p.lookup(token) }
	case token == "" && !p.in.Explore:
		p.in.Raise(templateSyntaxError, "unexpected 'end of print statement'")
	case !p.in.Explore:
		p.in.Raise(templateSyntaxError, "unexpected '%s'", token)
	}
	return func() python.Value { return undefined("") }
}

func (p *jinjaParser) dict() jinjaExpr {
	var pairs [][2]jinjaExpr
	for more := p.peek() != "}"; more; more = p.accept(",") && p.peek() != "}" {
		key := p.expression()
		p.expect(":")
		pairs = append(pairs, [2]jinjaExpr{key, p.expression()})
	}
	p.expect("}")
	return p.node(func() python.Value {
		dict := p.in.NewDict()
		for _, pair := range pairs {
			dict.Set(p.in, pair[0](), pair[1]())
		}
		return dict
	})
}

// arguments reads up to closer.
func (p *jinjaParser) arguments(closer string) func() python.Call {
	var names []string
	var values []jinjaExpr
	for more := p.peek() != closer; more; more = p.accept(",") && p.peek() != closer {
		name := ""
		if p.peek() == "*" || len(p.tokens) > 1 && p.tokens[1] == "=" {
			name = p.next()
			p.accept("=")
		}
		names, values = append(names, name), append(values, p.expression())
	}
	p.expect(closer)
	return func() (c python.Call) {
		p.in.Budget.Step(len(names))
		for i, name := range names {
			switch v := values[i](); name {
			case "":
				c.Args = append(c.Args, v)
			case "*":
				c.Args = append(c.Args, p.in.Collect(v)...)
			default:
				c.Kwargs = append(c.Kwargs, python.Kwarg{Name: name, Value: v})
			}
		}
		return c
	}
}

func (p *jinjaParser) postfix(e jinjaExpr, filters bool) jinjaExpr {
	for {
		subject := e
		switch {
		case p.accept("."):
			e = p.dotted(subject)
		case p.accept("["):
			key := p.subscript()
			e = p.node(func() python.Value { return p.item(subject(), key()) })
		case p.accept("("):
			arguments := p.arguments(")")
			e = p.node(func() python.Value { return p.in.CallReported(subject(), arguments()) })
		case filters && p.accept("|"):
			name, arguments := p.next(), p.optionalArguments()
			e = p.node(func() python.Value { return p.filter(name, subject(), arguments()) })
		case filters && p.accept("is"):
			negated, name, arguments := p.accept("not"), p.next(), p.optionalArguments()
			e = p.node(func() python.Value { return python.Bool(p.test(name, subject(), arguments()) != negated) })
		default:
			return e
		}
	}
}

func (p *jinjaParser) dotted(subject jinjaExpr) jinjaExpr {
	if isDigits(p.peek()) {
		index := p.primary()
		return p.node(func() python.Value { return p.item(subject(), index()) })
	}
	name := python.Const(p.next())
	return p.node(func() python.Value { return p.attribute(subject(), name) })
}

func (p *jinjaParser) optionalArguments() func() python.Call {
	if p.accept("(") {
		return p.arguments(")")
	}
	return func() python.Call { return python.Call{} }
}

func (p *jinjaParser) subscript() jinjaExpr {
	none := func() python.Value { return python.None }
	parts, count := [3]jinjaExpr{none, none, none}, 0
	for more := true; more; more = count < len(parts) && p.accept(":") {
		if p.peek() != ":" && p.peek() != "]" {
			parts[count] = p.expression()
		}
		count++
	}
	if p.expect("]"); count == 1 {
		return parts[0]
	}
	return func() python.Value { return &python.Slice{Start: parts[0](), Stop: parts[1](), Step: parts[2]()} }
}
