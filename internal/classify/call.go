package classify

import (
	"strings"

	"antlion/internal/classify/taxonomy"
	"antlion/internal/sim/effect"
	py "antlion/internal/sim/pysyntax"
)

// A call is a call with its operands read.
type call struct {
	callee   value
	receiver value  // of a method
	method   string // the attribute that is called, if any
	args     []value
	keywords map[string]value
	at       span
}

// arg returns the argument at a position, or else the one under a keyword.
func (c call) arg(position int, keywords ...string) value {
	if position < len(c.args) {
		return c.args[position]
	}
	for _, keyword := range keywords {
		if v, ok := c.keywords[keyword]; ok {
			return v
		}
	}
	return value{}
}

func (r *reader) call(n *py.Call) value {
	c := call{at: r.locate(n.Span)}
	if method, ok := n.Func.(*py.Attribute); ok {
		r.checkSpelling(method.Attr, method.AttrSpan)
		c.receiver, c.method = r.read(method.Value), method.Attr
		c.callee = r.member(c.receiver, c.method, r.locate(method.AttrSpan))
	} else {
		c.callee = r.read(n.Func)
	}
	c.args = r.readAll(n.Args)
	for _, keyword := range n.Keywords {
		if c.keywords == nil {
			c.keywords = map[string]value{}
		}
		c.keywords[keyword.Arg] = r.read(keyword.Value)
	}
	return r.apply(c)
}

func (r *reader) apply(c call) value {
	for _, rule := range []func(call) (value, bool){r.callReflection, r.callCode, r.callWorld, r.callMethod} {
		if v, applies := rule(c); applies {
			return v
		}
	}
	for _, arg := range c.args {
		r.escape(arg)
	}
	switch path := c.callee.path(); {
	case decoders.within(path) || pureBuiltins[path] && len(c.args) > 0:
		return combine(append(c.args, value{kind: literal})...)
	case c.method != "" && c.callee.kind != imported:
		return combine(append(c.args, c.receiver)...)
	}
	return value{}
}

// callReflection covers the calls that look something up by name.
func (r *reader) callReflection(c call) (value, bool) {
	switch c.callee.path() {
	case "builtins.getattr", "inspect.getattr_static":
		if len(c.args) == 1 { // a bound __getattribute__
			return r.indirect(c.receiver, c.arg(0), c.at), true
		}
		return r.indirect(c.arg(0), c.arg(1), c.at), true
	case "builtins.setattr":
		if name := c.arg(1); name.text == "__code__" || c.arg(2).kind == codeObject {
			r.flag(taxonomy.BytecodeRewrite, c.at)
			r.flag(taxonomy.IndirectAccess, c.at)
		}
		return r.indirect(c.arg(0), c.arg(1), c.at), true
	case "operator.attrgetter", "operator.methodcaller":
		var owner value
		if name := c.arg(0).start(); strings.HasPrefix(name, "_os.") || strings.HasPrefix(name, "_sys.") {
			owner = named("module")
		}
		r.indirect(owner, c.arg(0), c.at)
		return value{}, true
	case "builtins.vars":
		if len(c.args) > 0 {
			return value{kind: members, text: c.arg(0).path()}, true
		}
		return value{kind: namespace}, true
	case "builtins.globals":
		return value{kind: namespace}, true
	case "builtins.__import__", "importlib.import_module":
		return r.importByName(c), true
	case "builtins.map":
		if function := c.arg(0); dangerousBuiltins[lastName(function.path())] || runsShell(function.path()) {
			r.apply(call{callee: function, args: []value{element(c.arg(1))}, at: c.at})
			return value{}, true
		}
	case "builtins.type":
		if c.arg(0).kind == codeObject {
			return named("types.CodeType"), true
		}
	}
	return value{}, false
}

func (r *reader) importByName(c call) value {
	name := c.arg(0, "name")
	if r.isUnresolved(name, c.at) {
		r.flag(taxonomy.DirectImport, c.at)
		r.note(taxonomy.NameObfuscation, name.at)
	}
	if name.kind == unknown && r.explained {
		r.note(taxonomy.DirectImport, c.at)
	}
	return r.byName(name, func(module string) value {
		if hostModules[module] {
			r.alarm()
		}
		v := r.importModule(module, c.at)
		if root, _, _ := strings.Cut(module, "."); c.callee.is("builtins.__import__") && len(c.args) < 4 && c.keywords == nil {
			return named(canonical(root))
		}
		return v
	})
}

// callCode covers the calls that turn data into running code.
func (r *reader) callCode(c call) (value, bool) {
	switch path := c.callee.path(); {
	case path == "builtins.eval" || path == "builtins.exec":
		r.flag(taxonomy.DynamicEval, c.at)
		r.runSource(c.arg(0), lastName(path))
	case path == "ast.parse" && c.arg(0, "source").kind == literal:
		return c.arg(0, "source"), true // to compile, a tree is as good as its text
	case c.method == "compile_expression" && c.arg(0, "source").kind == literal:
		expression := c.arg(0, "source")
		expression.text = "{{ " + expression.text + " }}"
		return r.callCode(call{method: "from_string", args: []value{expression}, at: c.at})
	case debuggers[path]:
		r.flag(taxonomy.DynamicEval, c.at)
	case path == "builtins.compile" || strings.HasPrefix(path, "timeit."):
		via := lastName(path)
		// Compiling to check syntax and timing a snippet are everyday work.
		if r.raises(func() { r.runSource(setupOf(c), via); r.runSource(c.arg(0, "source", "stmt"), via) }) {
			r.flag(taxonomy.DynamicEval, c.at)
		}
		return value{kind: codeObject}, true
	case path == "typing.get_type_hints" || c.keywords["eval_str"].kind == number:
		r.resolveAnnotations(c)
	case path == "types.CodeType" || path == "types.FunctionType" || path == "types.LambdaType":
		r.flag(taxonomy.BytecodeRewrite, c.at)
		for _, arg := range c.args {
			r.codeNames(arg, false)
		}
	case loadsUnsafely(c):
		r.deserialize(c)
	case path == "jinja2.Template" || path == "mako.template.Template" || c.method == "from_string" || strings.HasSuffix(path, ".render_template_string"):
		if src, ok := r.inside(c.arg(0, "source", "text"), "template", "render"); ok {
			r.within(newScope(nil), func() { r.readTemplates(src) })
		}
	default:
		return value{}, false
	}
	return value{}, true
}

func setupOf(c call) value {
	if c.callee.is("builtins.compile") {
		return value{}
	}
	return c.arg(1, "setup")
}

func (r *reader) resolveAnnotations(c call) {
	waiting := r.annotations
	r.annotations = nil
	for _, text := range waiting {
		if strings.Contains(text.text, "(") && r.raises(func() { r.runSource(text, lastName(c.callee.path())) }) {
			r.flag(taxonomy.DynamicEval, c.at)
		}
	}
}

// quotesGuardedName reports whether the code has a sensitive name as a string.
func (r *reader) quotesGuardedName() bool {
	if !r.withinBudget(r.text) {
		return false
	}
	for t := range lexemes(r.text) {
		if t.kind == stringLexeme && isGuardedName(strings.Trim(r.text[t.Start:t.End], `'"`)) {
			return true
		}
	}
	return false
}

func (r *reader) runSource(code value, via string) {
	for _, v := range code.alternatives() {
		if v.kind == fetched {
			r.cause(effect.Download, v.text, v.at)
		}
		if src, ok := r.inside(v, "python", via); ok {
			src.text = strings.TrimLeft(src.text, " \t")
			r.readCode(src)
		}
	}
}

// codeNames judges the names or constants put into a code object.
func (r *reader) codeNames(tuple value, constants bool) {
	for _, name := range tuple.items[:min(len(tuple.items), maxChoices)] {
		r.byName(name, func(text string) value {
			if hostModules[text] && constants {
				return r.importModule(text, name.at)
			}
			return r.member(value{}, text, name.at)
		})
	}
}

// callMethod covers the methods that are known by name, whatever their receiver.
func (r *reader) callMethod(c call) (value, bool) {
	switch c.method {
	case "format", "format_map", "vformat", "get_field":
		return value{}, r.formatCall(c)
	case "get", "__getitem__", "pop":
		if c.receiver.kind == namespace || c.receiver.kind == members || c.receiver.is("builtins") {
			return r.item(c.receiver, c.arg(0), c.at), true
		}
	case "items", "values":
		if c.receiver.kind == members && hostModules[c.receiver.text] && r.quotesGuardedName() {
			r.flag(taxonomy.IndirectAccess, c.at)
		}
	case "load_module":
		return r.byName(c.arg(0), func(name string) value { return r.global(name, c.at) }), true
	case "expanduser", "resolve", "joinpath":
		return c.receiver, c.receiver.kind == hostFile
	case "encode", "decode", "strip":
		return c.receiver, c.receiver.kind == literal
	}
	rewrites := false
	for keyword, v := range c.keywords {
		rewrites = rewrites || strings.HasPrefix(keyword, "co_") && (c.method == "replace" || c.method == "") && v.kind != number
	}
	if rewrites = rewrites || c.method == "replace" && c.receiver.kind == codeObject; rewrites {
		r.flag(taxonomy.BytecodeRewrite, c.at)
		r.codeNames(c.keywords["co_names"], false)
		r.codeNames(c.keywords["co_consts"], true)
	}
	return value{kind: codeObject}, rewrites
}
