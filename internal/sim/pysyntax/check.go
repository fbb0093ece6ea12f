package pysyntax

import (
	"fmt"
	"slices"
)

// Check returns the errors that compile() adds to those of ast.parse, CPython's first at the front.
func Check(module *Module, src string) []*Error {
	c := &checker{}
	c.checkFutureImports(module.Body)
	c.inScope(moduleScope, func() { inspectAll(module.Body, c.visit) })
	c.resolveDeclarations()

	lines := &lazyLines{src: src}
	var errs []*Error
	for _, f := range slices.Concat(c.faults[:]...) {
		if len(errs) < MaxErrors {
			errs = append(errs, lines.newError(SyntaxError, f.span, f.msg))
		}
	}
	return errs
}

// pass is a stage of CPython's compiler. An earlier stage's error hides a later one's.
type pass int

const (
	futurePass pass = iota
	symbolPass
	resolvePass
	codePass
	passCount
)

type checker struct {
	faults    [passCount][]fault
	scope     *scope
	declaring []*scope // scopes with a global or nonlocal statement
	futureEnd int      // offset after the leading __future__ imports
}

func (c *checker) report(in pass, at Node, format string, args ...any) {
	if len(c.faults[in]) < MaxErrors {
		c.faults[in] = append(c.faults[in], fault{span: at.Pos(), msg: fmt.Sprintf(format, args...)})
	}
}

func (c *checker) walk(node Node) { Inspect(node, c.visit) }

var futureFeatures = []string{
	"nested_scopes", "generators", "division", "absolute_import", "with_statement", "print_function",
	"unicode_literals", "barry_as_FLUFL", "generator_stop", "annotations",
}

func isFutureImport(s *ImportFrom) bool { return s.Level == 0 && s.Module == "__future__" }

// Docstring returns the string that a block starts with, or nil.
func Docstring(body []Stmt) *Constant {
	if len(body) > 0 {
		if stmt, ok := body[0].(*ExprStmt); ok {
			if literal, ok := stmt.Value.(*Constant); ok {
				if _, ok := literal.Value.(string); ok {
					return literal
				}
			}
		}
	}
	return nil
}

func (c *checker) checkFutureImports(body []Stmt) {
	if Docstring(body) != nil {
		body = body[1:]
	}
	for _, stmt := range body {
		from, ok := stmt.(*ImportFrom)
		if !ok || !isFutureImport(from) {
			return
		}
		c.futureEnd = from.End
		for _, alias := range from.Names {
			if alias.Name == "braces" {
				c.report(futurePass, alias, "not a chance")
			} else if !slices.Contains(futureFeatures, alias.Name) {
				c.report(futurePass, alias, "future feature %s is not defined", alias.Name)
			}
		}
	}
}

// visit checks a node, and returns false if it has walked the children itself.
func (c *checker) visit(node Node) bool {
	c.visitBinding(node)
	c.visitPlacement(node)
	switch n := node.(type) {
	case *FunctionDef:
		c.functionDef(n)
	case *Lambda:
		c.function(functionScope, n.Args, func() { c.walk(n.Body) })
	case *ClassDef:
		c.classDef(n)
	case *TypeAlias:
		c.walk(n.Name)
		c.typeParams(n.TypeParams)
		c.walk(n.Value)
	case *ListComp:
		c.comprehension(n, n.Generators, n.Elt)
	case *SetComp:
		c.comprehension(n, n.Generators, n.Elt)
	case *DictComp:
		c.comprehension(n, n.Generators, n.Key, n.Value)
	case *GeneratorExp:
		c.comprehension(n, n.Generators, n.Elt)
	case *NamedExpr:
		c.namedExpr(n)
	case *For:
		c.walk(n.Target)
		c.loop(n.Iter, n.Body, n.OrElse)
	case *While:
		c.loop(n.Test, n.Body, n.OrElse)
	case *List:
		c.elements(n, n.Elts, n.Ctx)
	case *Tuple:
		c.elements(n, n.Elts, n.Ctx)
	case *Set:
		c.elements(n, n.Elts, Load)
	case *Call:
		c.walk(n.Func)
		c.arguments(n.Args, n.Keywords)
	default:
		return true
	}
	return false
}

// visitPlacement checks what is allowed only in certain places.
func (c *checker) visitPlacement(node Node) {
	switch n := node.(type) {
	case *Return:
		if c.scope.kind != functionScope && c.scope.kind != asyncScope {
			c.report(codePass, n, "'return' outside function")
		} else if n.Value != nil && c.scope.valueReturn == nil {
			c.scope.valueReturn = n
		}
	case *Break:
		if c.scope.loops == 0 {
			c.report(codePass, n, "'break' outside loop")
		}
	case *Continue:
		if c.scope.loops == 0 {
			c.report(codePass, n, "'continue' not properly in loop")
		}
	case *Yield:
		c.yield(n, "yield")
	case *YieldFrom:
		if c.yield(n, "yield from"); c.scope.kind == asyncScope {
			c.report(codePass, n, "'yield from' inside async function")
		}
	case *Await:
		c.await(n)
	case *For:
		c.requireAsync(n, n.Async, "async for")
	case *With:
		c.requireAsync(n, n.Async, "async with")
	case *Starred:
		if n.Ctx == Store {
			c.report(codePass, n, "starred assignment target must be in a list or tuple")
		} else {
			c.report(codePass, n, "can't use starred expression here")
		}
	case *ImportFrom:
		if isFutureImport(n) && n.Start >= c.futureEnd {
			c.report(codePass, n, "from __future__ imports must occur at the beginning of the file")
		}
	case *Try:
		for i, handler := range n.Handlers {
			if handler.Type == nil && i < len(n.Handlers)-1 {
				c.report(codePass, handler, "default 'except:' must be last")
			}
		}
	case *Match:
		for i, matchCase := range n.Cases {
			if matchCase.Guard == nil && i < len(n.Cases)-1 {
				c.refuseIrrefutable(matchCase.Pattern)
			}
		}
	}
}

func (c *checker) refuseIrrefutable(pattern Pattern) {
	switch p := pattern.(type) {
	case *MatchOr:
		for _, alternative := range p.Patterns {
			c.refuseIrrefutable(alternative)
		}
	case *MatchAs:
		switch {
		case p.Pattern != nil:
			c.refuseIrrefutable(p.Pattern)
		case p.Name == "":
			c.report(codePass, p, "wildcard makes remaining patterns unreachable")
		default:
			c.report(codePass, p, "name capture '%s' makes remaining patterns unreachable", p.Name)
		}
	}
}

func (c *checker) yield(node Node, keyword string) {
	switch c.scope.kind {
	case moduleScope, classScope:
		c.report(codePass, node, "'%s' outside function", keyword)
	case comprehensionScope:
		c.report(symbolPass, node, "'yield' inside %s", describe(c.scope.comprehension))
	}
	c.scope.yields = true
}

func (c *checker) await(node Node) {
	switch c.scope.kind {
	case moduleScope, classScope:
		c.report(codePass, node, "'await' outside function")
	case functionScope:
		c.report(codePass, node, "'await' outside async function")
	}
	c.scope.awaits = true
}

func (c *checker) requireAsync(node Node, async bool, keyword string) {
	if async && c.scope.kind != asyncScope {
		c.report(codePass, node, "'%s' outside async function", keyword)
	}
}

func (c *checker) loop(head Expr, body, orElse []Stmt) {
	c.walk(head)
	c.scope.loops++
	inspectAll(body, c.visit)
	c.scope.loops--
	inspectAll(orElse, c.visit)
}

// walkUnpacked walks an expression that may be starred.
func (c *checker) walkUnpacked(expr Expr) (starred bool) {
	star, starred := expr.(*Starred)
	if starred {
		expr = star.Value
	}
	c.walk(expr)
	return starred
}

func (c *checker) elements(node Node, elts []Expr, ctx Context) {
	stars := 0
	for _, elt := range elts {
		if c.walkUnpacked(elt) {
			stars++
		}
	}
	if stars > 1 && ctx == Store {
		c.report(codePass, node, "multiple starred expressions in assignment")
	}
}

func (c *checker) arguments(args []Expr, keywords []*Keyword) {
	seen := make(map[string]bool)
	for _, keyword := range keywords {
		c.refuseDebug(keyword, keyword.Arg)
		if keyword.Arg != "" && seen[keyword.Arg] {
			c.report(codePass, keyword, "keyword argument repeated: %s", keyword.Arg)
		}
		seen[keyword.Arg] = true
	}
	for _, arg := range args {
		c.walkUnpacked(arg)
	}
	inspectAll(keywords, c.visit)
}

func (c *checker) functionDef(def *FunctionDef) {
	inspectAll(def.DecoratorList, c.visit)
	c.typeParams(def.TypeParams)
	c.walk(def.Returns)
	kind := functionScope
	if def.Async {
		kind = asyncScope
	}
	c.function(kind, def.Args, func() { inspectAll(def.Body, c.visit) })
}

func (c *checker) function(kind scopeKind, args *Arguments, walkBody func()) {
	inspectAll(args.Defaults, c.visit)
	inspectAll(args.KwDefaults, c.visit)
	params := slices.Concat(args.PosOnlyArgs, args.Args, args.KwOnlyArgs, []*Arg{args.VarArg, args.KwArg})
	params = slices.DeleteFunc(params, func(arg *Arg) bool { return arg == nil })
	for _, param := range params {
		c.walkUnpacked(param.Annotation)
	}
	c.inScope(kind, func() {
		for _, param := range params {
			if c.scope.names[param.Arg]&parameter != 0 {
				c.report(symbolPass, param, "duplicate argument '%s' in function definition", param.Arg)
			}
			c.bind(param, param.Arg, parameter)
		}
		if walkBody(); kind == asyncScope && c.scope.yields && c.scope.valueReturn != nil {
			c.report(codePass, c.scope.valueReturn, "'return' with value in async generator")
		}
	})
}

func (c *checker) classDef(def *ClassDef) {
	inspectAll(def.DecoratorList, c.visit)
	c.typeParams(def.TypeParams)
	c.arguments(def.Bases, def.Keywords)
	c.inScope(classScope, func() { inspectAll(def.Body, c.visit) })
}

func (c *checker) typeParams(params []*TypeParam) {
	seen := make(map[string]bool)
	for i, param := range params {
		if i > 0 && params[i-1].DefaultValue != nil && param.DefaultValue == nil {
			c.report(codePass, param, "non-default type parameter '%s' follows default type parameter", param.Name)
		}
		if seen[param.Name] {
			c.report(symbolPass, param, "duplicate type parameter '%s'", param.Name)
		}
		seen[param.Name] = true
	}
}

func (c *checker) comprehension(node Expr, generators []*Comprehension, results ...Expr) {
	c.walk(generators[0].Iter)
	inner := c.inScope(comprehensionScope, func() {
		c.scope.comprehension = node
		for i, generator := range generators {
			c.scope.awaits = c.scope.awaits || generator.Async
			if c.walk(generator.Target); i > 0 {
				c.walk(generator.Iter)
			}
			inspectAll(generator.Ifs, c.visit)
		}
		inspectAll(results, c.visit)
	})
	if _, lazy := node.(*GeneratorExp); lazy || !inner.awaits {
		return
	}
	if c.scope.awaits = true; c.scope.kind != asyncScope && c.scope.kind != comprehensionScope {
		c.report(codePass, node, "asynchronous comprehension outside of an asynchronous function")
	}
}
