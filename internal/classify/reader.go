package classify

import (
	"slices"
	"strings"

	"antlion/internal/classify/taxonomy"
	py "antlion/internal/sim/pysyntax"
)

const (
	// maxLayers bounds code inside strings inside code.
	maxLayers = 8
	// maxReadDepth bounds the nodes inside one another, over all layers, and so the Go stack.
	maxReadDepth = 1000
	// literalBudget bounds the bytes of literals read as code, paths or commands,
	// since a payload can use one long literal many times.
	literalBudget  = 2 * maxParsedBytes
	minLiteralCost = 16
)

// A reader walks Python trees in source order and tracks what each name stands for.
type reader struct {
	*findings
	budget  int
	nesting int
	// skipped says that some code was neither evaluated nor read.
	skipped bool
	// resolved holds the places where the evaluator knew which name was looked up.
	resolved map[span]bool

	source
	scope *scope
	// pending holds function bodies, which are read once the names around them are bound.
	pending []func()
	// annotations are those written as strings, which run only when something resolves them.
	annotations []value
}

// A source is a piece of code and its place in the payload.
type source struct {
	text   string
	offset int
	// holder is the span of the literal that held the code, if the payload
	// does not spell the code byte for byte.
	holder       *span
	layer, depth int  // its number among the layers, and how many lie around it
	template     bool // an expression in a template, where keys and attributes are alike
}

func newReader(f *findings) *reader {
	return &reader{findings: f, budget: literalBudget, scope: newScope(nil), resolved: map[span]bool{}}
}

// whole returns the source with every place in it standing for all of it.
func (s source) whole() source {
	if s.holder == nil {
		s.holder = &span{Start: s.offset, End: s.offset + len(s.text)}
	}
	return s
}

func (r *reader) enter(src source) { r.source, r.current = src, src.layer }

// locate turns a span of the current source into one of the payload.
func (r *reader) locate(at span) span {
	if r.holder != nil {
		return *r.holder
	}
	end := min(max(at.End, 0), len(r.text))
	return span{Start: r.offset + min(max(at.Start, 0), end), End: r.offset + end}
}

func (r *reader) spelling(at span) string {
	end := min(max(at.End, 0), len(r.text))
	return r.text[min(max(at.Start, 0), end):end]
}

// withinBudget reports whether there is budget left to look into a literal.
func (r *reader) withinBudget(text string) bool {
	r.budget -= max(len(text), minLiteralCost)
	r.partial = r.partial || r.budget < 0
	return r.budget >= 0
}

// descend goes one node deeper until ascend is called, or reports that the node must be skipped.
func (r *reader) descend() bool {
	if r.nesting == maxReadDepth {
		r.partial, r.skipped = true, true
		return false
	}
	r.nesting++
	return true
}

func (r *reader) ascend() { r.nesting-- }

func (r *reader) readTree(src source, tree *py.Module) {
	outer, waiting := r.source, r.pending
	r.enter(src)
	r.pending = nil
	r.statements(tree.Body)
	for len(r.pending) > 0 {
		read := r.pending[0]
		r.pending = r.pending[1:]
		read()
	}
	r.enter(outer)
	r.pending = waiting
}

func (r *reader) readCode(src source) {
	tree, _ := py.Parse(src.text)
	r.readTree(src, tree)
}

// inside returns the source for code held in a literal.
func (r *reader) inside(v value, kind, via string) (source, bool) {
	if v.kind != literal || !r.withinBudget(v.text) {
		return source{}, false
	}
	if r.depth >= maxLayers {
		r.partial = true
		return source{}, false
	}
	src, ok := r.unpack(kind, v.text, v.at, via)
	// A text that names itself is one layer, however often it is entered.
	src.depth = r.depth + 1
	return src, ok
}

func (r *reader) within(s *scope, read func()) {
	outer := r.scope
	r.scope = s
	read()
	r.scope = outer
}

func (r *reader) statements(body []py.Stmt) {
	for _, stmt := range body {
		r.visit(stmt)
	}
}

func (r *reader) visitChildren(node py.Node) {
	py.Inspect(node, func(child py.Node) bool {
		if child != node {
			r.visit(child)
		}
		return child == node
	})
}

// visit handles the nodes that bind names, and descends into the rest.
func (r *reader) visit(node py.Node) {
	if !r.descend() {
		return
	}
	defer r.ascend()
	switch n := node.(type) {
	case py.Expr:
		r.use(n)
	case *py.Import:
		r.importNames(n)
	case *py.ImportFrom:
		r.importFrom(n)
	case *py.FunctionDef:
		r.function(n)
	case *py.ClassDef:
		r.class(n)
	case *py.Assign:
		v := r.read(n.Value)
		for _, target := range n.Targets {
			r.bind(target, v)
		}
	case *py.AnnAssign:
		r.annotation(n.Annotation)
		r.bind(n.Target, r.read(n.Value))
	case *py.AugAssign:
		r.bind(n.Target, combine(r.read(n.Target), r.read(n.Value)))
	case *py.For:
		r.bind(n.Target, element(r.read(n.Iter)))
		r.statements(n.Body)
		r.statements(n.OrElse)
	case *py.WithItem:
		r.bind(n.OptionalVars, r.read(n.ContextExpr))
	case *py.MatchClass:
		for _, name := range n.KwdAttrs {
			r.member(value{}, name, r.locate(n.Span))
		}
		r.visitChildren(n)
	case *py.ExceptHandler:
		r.scope.names[n.Name] = value{}
		r.visitChildren(n)
	default:
		r.visitChildren(n)
	}
}

func element(v value) value {
	switch {
	case v.kind == sequence && len(v.items) > 0:
		v.kind = choice
		return v
	case v.kind == sequence:
		return value{}
	}
	return combine(v)
}

func (r *reader) bind(target py.Expr, v value) {
	switch t := target.(type) {
	case *py.Name:
		// "os = None" is the fallback for a failed import, which may well have worked.
		if v.kind != number || r.scope.names[t.ID].kind != imported {
			r.scope.names[t.ID] = v
		}
	case *py.Tuple:
		r.bindEach(t.Elts, v)
	case *py.List:
		r.bindEach(t.Elts, v)
	case *py.Starred:
		r.bind(t.Value, value{})
	case *py.Attribute:
		if t.Attr == "__code__" {
			r.flag(taxonomy.BytecodeRewrite, r.locate(t.Span))
		}
		r.escape(v)
		r.read(t)
	default:
		r.escape(v)
		r.read(target)
	}
}

func (r *reader) bindEach(targets []py.Expr, v value) {
	for i, target := range targets {
		if v.kind == sequence && len(v.items) == len(targets) {
			r.bind(target, v.items[i])
		} else {
			r.bind(target, value{})
		}
	}
}

func (r *reader) importNames(n *py.Import) {
	for _, alias := range n.Names {
		at := r.locate(alias.Span)
		r.checkSpelling(alias.Name, alias.NameSpan)
		module := r.importModule(alias.Name, at)
		if alias.AsName != "" {
			r.scope.names[alias.AsName] = module
			continue
		}
		root, _, _ := strings.Cut(alias.Name, ".")
		r.scope.names[root] = named(canonical(root))
	}
}

func (r *reader) importFrom(n *py.ImportFrom) {
	at := r.locate(n.Span)
	module := r.importModule(n.Module, at)
	for _, alias := range n.Names {
		if alias.Name == "*" {
			r.importAll(module.text)
			continue
		}
		r.checkSpelling(alias.Name, alias.NameSpan)
		r.importModule(n.Module+"."+alias.Name, at)
		name := alias.AsName
		if name == "" {
			name = alias.Name
		}
		r.scope.names[name] = r.member(module, alias.Name, at)
	}
}

// importAll binds the members of a module that the rules know.
func (r *reader) importAll(module string) {
	for _, known := range []set{shellRunners, unsafeLoaders, environmentReaders, identityReaders, networkCalls} {
		for path := range known {
			if name, ok := strings.CutPrefix(path, module+"."); ok {
				r.scope.names[name] = named(path)
			}
		}
	}
}

func (r *reader) importModule(name string, at span) value {
	switch {
	case hostModules.within(name):
		r.note(taxonomy.DirectImport, at)
		if commandModules[name] {
			r.alarm()
		}
	case name == "builtins":
		r.note(taxonomy.BuiltinsAccess, at)
	case nativeModules[name]:
		r.note(taxonomy.NativeCall, at)
	}
	return named(canonical(name))
}

// atDefinition reads an expression that runs when its def or class does.
func (r *reader) atDefinition(expr py.Expr) (v value) {
	if r.raises(func() { v = r.read(expr) }) {
		r.flag(taxonomy.DefinitionTime, r.locate(expr.Pos()))
	}
	r.escape(v)
	return v
}

func (r *reader) annotation(expr py.Expr) {
	if v := r.atDefinition(expr); v.kind == literal {
		r.annotations = append(r.annotations, v)
	}
}

func (r *reader) function(n *py.FunctionDef) {
	if target := entryPoints[n.Name]; target != "" && r.target == "" {
		r.target = target
	}
	for _, decorator := range n.DecoratorList {
		r.atDefinition(decorator)
	}
	r.annotation(n.Returns)
	inner := r.parameters(n.Args)
	r.scope.names[n.Name] = value{kind: own}
	r.pending = append(r.pending, func() {
		r.within(inner, func() {
			r.statements(n.Body)
			if n.Name == "__reduce__" || n.Name == "__reduce_ex__" {
				r.reducer(n)
			}
		})
	})
}

// parameters returns a function's scope, with each parameter standing for its default.
func (r *reader) parameters(args *py.Arguments) *scope {
	inner := newScope(r.scope)
	for inner.parent.class {
		inner.parent = inner.parent.parent
	}
	positional := slices.Concat(args.PosOnlyArgs, args.Args)
	defaults := slices.Concat(make([]py.Expr, max(0, len(positional)-len(args.Defaults))), args.Defaults, args.KwDefaults)
	for i, arg := range slices.Concat(positional, args.KwOnlyArgs, []*py.Arg{args.VarArg, args.KwArg}) {
		if arg == nil {
			continue
		}
		r.annotation(arg.Annotation)
		inner.names[arg.Arg] = value{}
		if i < len(defaults) {
			inner.names[arg.Arg] = r.atDefinition(defaults[i])
		}
	}
	return inner
}

// reducer reads "return callable, arguments" as the call that unpickling would make.
func (r *reader) reducer(n *py.FunctionDef) {
	for _, stmt := range n.Body {
		result, ok := stmt.(*py.Return)
		if !ok {
			continue
		}
		at := r.locate(result.Span)
		pair := r.read(result.Value)
		if pair.kind == sequence && len(pair.items) >= 2 && r.raises(func() { r.apply(call{callee: pair.items[0], args: pair.items[1].items, at: at}) }) {
			r.flag(taxonomy.Deserialization, at)
		}
	}
}

func (r *reader) class(n *py.ClassDef) {
	for _, expr := range slices.Concat(n.DecoratorList, n.Bases) {
		r.atDefinition(expr)
	}
	for _, keyword := range n.Keywords {
		r.atDefinition(keyword.Value)
	}
	body := newScope(r.scope)
	body.class = true
	r.within(body, func() {
		for _, stmt := range n.Body {
			if r.raises(func() { r.visit(stmt) }) {
				r.flag(taxonomy.DefinitionTime, r.locate(stmt.Pos()))
			}
		}
	})
	r.scope.names[n.Name] = value{kind: own}
}
