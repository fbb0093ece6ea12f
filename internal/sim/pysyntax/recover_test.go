package pysyntax

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
)

// outline lists the calls, definitions and strings of a tree, with "!" for each damaged statement.
func outline(src string, root Node) string {
	var parts []string
	Inspect(root, func(node Node) bool {
		switch n := node.(type) {
		case *Call:
			parts = append(parts, src[n.Func.Pos().Start:n.Func.Pos().End]+"()")
		case *FunctionDef:
			parts = append(parts, "def:"+n.Name+"{"+outline(src, &Module{Body: n.Body})+"}")
			return false
		case *Constant:
			if text, ok := n.Value.(string); ok {
				parts = append(parts, "'"+text+"'")
			}
		case *BadStmt:
			parts = append(parts, "!")
		}
		return true
	})
	return strings.Join(parts, " ")
}

func TestRecoveryKeepsWhatItCan(t *testing.T) {
	for _, c := range []struct{ src, want string }{
		{`os.system("cu`, `os.system() 'cu' !`},
		{`os.system("""cu` + "\nrl", "os.system() 'cu\nrl' !"},
		{`a(f"x{b()}y{c(`, `a() 'x' b() 'y' c() !`},
		{`a(f"x{b()}y`, `a() 'x' b() 'y' !`},
		{`x = ().__class__.__base__.__subclasses__(`, `().__class__.__base__.__subclasses__() !`},
		{"a(\n  b(),\n  k=c('cu", `a() b() c() 'cu' !`},
		{"a().", `a() !`},
		{"a('x\nb()", `a() 'x' ! b()`},
		{"def f(x y):\n  a()\n  b()\nc()", `def:f{! a() b()} c()`},
		{"def f(x:\n  y += a()\n  b()\nc()", `def:f{! a() b()} c()`},
		{"def f(x\n  return a()\nc()", `def:f{! a()} c()`},
		{"def f(x y): a()", `def:f{! a()}`},
		{"def f()\n  a()", `def:f{! a()}`},
		{"def f():\nb()", `def:f{!} b()`},
		{"def f():\n    a()\n  b()\nc()", `def:f{a() ! b()} c()`},
		{"fed f():\n  a()\nb()", `! a() b()`},
		{"    a()\n    b()\nc()", `! a() b() c()`},
		{"x = a(1,\nimport os\nb()", `a() ! b()`},
		{"x = [\ny = a()\nb()", `! a() b()`},
		{"a(]\nb()", `a() ! b()`},
		{"a() $ 1; b()", `a() ! b()`},
		{"a(; b()", `a() ! b()`},
		{"a(k=1, b())\nc()", `a() b() ! c()`},
		{"a() = b()", `a() b() !`},
		{"elif a():\n  b()", `! a() b()`},
		{"try:\n  a()\nb()", `a() ! b()`},
		{"@a()\nb()", `! a() b()`},
		{"match a():\n  b()\n  case 1: c()", `a() b() c()`},
		{"print a()", `! a()`},
		{"It's a trap (really).\na('\\x4')", `! a() '\x4' !`},
		{"x y '''\n)\n'''\na()", `! a()`},
		{"a()\x00\nb()", `a() ! b()`},
	} {
		module, errs := Parse(c.src)
		if got := outline(c.src, module); got != c.want || errs == nil {
			t.Errorf("%q: got %s with errors %v, want %s with errors", c.src, got, errs, c.want)
		}
	}
}

func TestErrorPositions(t *testing.T) {
	for src, want := range map[string]Error{
		"\ufeffé = $":            {SyntaxError, "invalid syntax", 1, 5, Span{8, 9}},
		"a\r\nb\rc = (\n":        {SyntaxError, "'(' was never closed", 3, 5, Span{9, 10}},
		"a b\n\x00":              {SyntaxError, "source code string cannot contain null bytes", 2, 1, Span{4, 5}},
		"'\xff'":                 {SyntaxError, undecodable(0xff, 0), 1, 1, Span{0, 3}},
		strings.Repeat("(", 201): {SyntaxError, "too many nested parentheses", 1, 201, Span{200, 201}},
	} {
		if _, errs := Parse(src); errs == nil || *errs[0] != want {
			t.Errorf("%q: got %#v, want %#v", src, errs, want)
		}
	}
}

func TestNameSpans(t *testing.T) {
	const src = "\ufeffimport ｏｓ.path as p\r\np . ｊoin"
	module, _ := Parse(src)
	alias := module.Body[0].(*Import).Names[0]
	attribute := module.Body[1].(*ExprStmt).Value.(*Attribute)
	got := []string{
		alias.Name, src[alias.NameSpan.Start:alias.NameSpan.End],
		attribute.Attr, src[attribute.AttrSpan.Start:attribute.AttrSpan.End],
		NewLines(src).Text(1),
	}
	if want := []string{"os.path", "ｏｓ.path", "join", "ｊoin", "import ｏｓ.path as p"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestParseExpr(t *testing.T) {
	for src, want := range map[string]string{
		" \ta, b\n\n": "*pysyntax.Tuple []",
		"\n(a\n.b)":   "*pysyntax.Attribute []",
		"":            "*pysyntax.BadExpr [SyntaxError: invalid syntax (line 1)]",
		"a = 1":       "*pysyntax.Name [SyntaxError: invalid syntax (line 1)]",
		"a\nb":        "*pysyntax.Name [SyntaxError: invalid syntax (line 2)]",
		"import os":   "*pysyntax.BadExpr [SyntaxError: invalid syntax (line 1)]",
		"\n a":        "*pysyntax.Name [IndentationError: unexpected indent (line 2)]",
		"a(1":         "*pysyntax.Call [SyntaxError: '(' was never closed (line 1)]",
	} {
		expr, errs := ParseExpr(src)
		if got := fmt.Sprintf("%T %v", expr, errs); got != want {
			t.Errorf("%q: got %s, want %s", src, got, want)
		}
	}
}
