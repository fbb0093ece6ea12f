package stdlib

import (
	"regexp"
	"slices"
	"strings"

	py "antlion/internal/sim/pysyntax"
	"antlion/internal/sim/python"
)

// templateTokenSteps is the price of finding a token and making its node.
const templateTokenSteps = 12

var jinjaOpener = regexp.MustCompile(`\{[{%#]`)

// A rendering is one run of a Jinja template.
type rendering struct {
	in      *python.Interp
	source  string
	layer   int
	tags    []jinjaTag // those not yet parsed
	scope   *python.Dict
	scratch *python.Dict // the globals of the code that stands for a tag
	out     strings.Builder
	origin  python.Origin
}

// A jinjaTag is plain text, or a statement. {{ x }} is the statement "print x".
type jinjaTag struct {
	text   string
	tokens []string
	span   py.Span
}

// RenderTemplate records text as a layer and renders it as a Jinja template
// with no variables. The result is a str. It may raise, so call it within Do.
func RenderTemplate(in *python.Interp, text string) python.Value {
	return renderJinja(in, text, "template", in.NewDict())
}

// RenderTemplateWith is [RenderTemplate] with variables.
func RenderTemplateWith(in *python.Interp, text string, variables *python.Dict) python.Value {
	return renderJinja(in, text, "template", variables)
}

func renderJinja(in *python.Interp, text, via string, variables *python.Dict) python.Value {
	if len(text) > python.MaxSource {
		in.OutOfMemory()
	}
	in.Budget.Step(len(text))
	r := &rendering{in: in, source: text, layer: in.AddLayer("template", via, text), scope: variables, scratch: in.NewDict()}
	r.split(strings.TrimSuffix(text, "\n"))
	body, _ := r.block()
	body()
	in.Taint(r.origin)
	return in.NewStr(r.out.String())
}

func (r *rendering) split(text string) {
	for at := 0; at < len(text); {
		found := jinjaOpener.FindStringIndex(text[at:])
		if found == nil {
			r.tags = append(r.tags, jinjaTag{text: text[at:]})
			return
		}
		r.in.Budget.Alloc(2 * python.ObjectSize)
		start, plain := at+found[0], text[at:at+found[0]]
		if at = start + 2; strings.HasPrefix(text[at:], "-") {
			plain, at = strings.TrimRight(plain, asciiBlanks), at+1
		}
		tag := jinjaTag{span: py.Span{Start: start}}
		switch text[start+1] {
		case '#':
			_, rest, _ := strings.Cut(text[at:], "#}")
			at = len(text) - len(rest)
		case '{':
			tag.tokens, at = r.tokenize([]string{"print"}, text, at, "}}")
		default:
			tag.tokens, at = r.tokenize(nil, text, at, "%}")
		}
		tag.span.End = at
		r.tags = append(r.tags, jinjaTag{text: plain}, tag)
	}
}

const asciiBlanks = " \t\r\n"

func (r *rendering) tokenize(tokens []string, text string, at int, closer string) (_ []string, end int) {
	for braces := 0; ; {
		rest := strings.TrimLeft(text[at:], asciiBlanks)
		switch at = len(text) - len(rest); {
		case rest == "" && !r.in.Explore:
			r.in.Raise(templateSyntaxError, "unexpected end of template, expected 'end of print statement'.")
		case rest == "":
			return tokens, at
		case braces <= 0 && strings.HasPrefix(rest, closer):
			return tokens, at + len(closer)
		case strings.HasPrefix(rest, "-"+closer):
			return tokens, len(text) - len(strings.TrimLeft(rest[1+len(closer):], asciiBlanks))
		}
		token := jinjaToken.FindString(rest)
		switch token {
		case "{":
			braces++
		case "}":
			braces--
		case `"`, "'":
			r.in.Budget.Step(len(rest)) // all of it was searched for the closing quote
		}
		r.in.Budget.Step(templateTokenSteps)
		r.in.Budget.Alloc(python.ObjectSize)
		tokens, at = append(tokens, token), at+len(token)
	}
}

// block parses up to a tag that starts with one of ends, and returns that tag too.
func (r *rendering) block(ends ...string) (run func(), end jinjaTag) {
	defer r.in.Budget.Leave(r.in.Budget.Enter())
	var statements []func()
	for len(r.tags) > 0 && end.tokens == nil {
		tag := r.tags[0]
		switch r.tags = r.tags[1:]; {
		case len(tag.tokens) == 0:
			statements = append(statements, func() { r.write(tag.text) })
		case slices.Contains(ends, tag.tokens[0]):
			end = tag
		default:
			statements = append(statements, r.statement(tag))
		}
	}
	return func() {
		defer r.in.Budget.Leave(r.in.Budget.Enter())
		for _, statement := range statements {
			r.in.Budget.Step(1)
			statement()
		}
	}, end
}

func (r *rendering) write(text string) {
	r.in.Budget.Alloc(2 * len(text))
	r.out.WriteString(text)
}

// at returns e, evaluated so that whatever it does has the tag as its site.
func (r *rendering) at(tag jinjaTag, e jinjaExpr) jinjaExpr {
	tree, _ := py.ParseExpr("tag()")
	py.Inspect(tree, func(n py.Node) bool {
		switch n := n.(type) {
		case *py.Call:
			n.Span = tag.span
		case *py.Name:
			n.Span = tag.span
		}
		return true
	})
	r.in.Budget.Step(4 * templateTokenSteps)
	r.in.Budget.Alloc(8 * python.ObjectSize)
	code := python.NewCode(tree, r.source, "<template>")
	code.Unit.Layer = r.layer
	locals := r.in.NewDict("tag", &python.Builtin{Name: "render", Module: "jinja2", Fn: func(*python.Interp, python.Call) python.Value { return e() }})
	return func() python.Value { return r.in.Run(code, r.scratch, locals) }
}

func (r *rendering) statement(tag jinjaTag) func() {
	p := &jinjaParser{r, tag.tokens[1:]}
	switch tag.tokens[0] {
	case "print":
		value := p.expression()
		if len(p.tokens) > 0 {
			p.expect("end of print statement")
		}
		text := r.at(tag, func() python.Value { return r.builtin("str", value()) })
		return func() {
			v := text()
			if r.write(r.in.Str(v)); python.OriginOf(v).Unknown {
				r.origin.Unknown = true
			}
		}
	case "if", "elif":
		return r.conditional(tag, p)
	case "for":
		return r.loop(tag, p)
	case "set", "with":
		return r.assignment(tag, p)
	case "endwith":
		return func() {}
	}
	// What any other tag holds is still evaluated, for what it reaches.
	value := func() python.Value { return nil }
	if len(p.tokens) > 0 && r.in.Explore {
		value = r.at(tag, p.expression())
	}
	return func() {
		value()
		r.in.Gap("jinja2 tag " + tag.tokens[0])
		r.origin.Unknown = true
	}
}

func (r *rendering) conditional(tag jinjaTag, p *jinjaParser) func() {
	defer r.in.Budget.Leave(r.in.Budget.Enter())
	test, otherwise := r.at(tag, p.expression()), func() {}
	then, end := r.block("elif", "else", "endif")
	if len(end.tokens) > 0 && end.tokens[0] == "elif" {
		otherwise = r.statement(end)
	} else if len(end.tokens) > 0 && end.tokens[0] == "else" {
		otherwise, _ = r.block("endif")
	}
	entered := false
	return func() {
		// An exploring interpreter takes both sides once, as it would sweep them in code.
		truth, both := r.in.Truth(test()), r.in.Explore && !entered
		if entered = true; truth || both {
			then()
		}
		if !truth || both {
			otherwise()
		}
	}
}

// targets reads the names to assign to, and returns what assigns to them.
func (p *jinjaParser) targets() func(python.Value) {
	names := []string{p.next()}
	if p.accept(".") {
		name := python.Const(p.next())
		return func(v python.Value) { p.in.SetAttr(p.lookup(names[0]), name, v, "") }
	}
	for p.accept(",") {
		names = append(names, p.next())
	}
	return func(v python.Value) {
		values := []python.Value{v}
		if len(names) > 1 {
			values = p.in.Collect(v)
		}
		for i, name := range names[:min(len(names), len(values))] {
			p.scope.Set(p.in, python.Const(name), values[i])
		}
	}
}

func (r *rendering) assignment(tag jinjaTag, p *jinjaParser) func() {
	assign := p.targets()
	if p.accept("=") {
		value := r.at(tag, p.expression())
		return func() { assign(value()) }
	}
	body, _ := r.block("endset", "endwith")
	return func() {
		before := r.out.String()
		if body(); tag.tokens[0] == "set" {
			assign(r.in.NewStr(r.out.String()[len(before):]))
			r.out.Reset()
			r.write(before)
		}
	}
}

func (r *rendering) loop(tag jinjaTag, p *jinjaParser) func() {
	in, assign := r.in, p.targets()
	p.expect("in")
	source, keep, otherwise := p.logical("or"), func() python.Value { return python.Bool(true) }, func() {}
	if p.accept("if") {
		keep = r.at(tag, p.expression())
	}
	sequence := r.at(tag, func() python.Value { return in.NewList(in.Collect(source())...) })
	body, end := r.block("else", "endfor")
	if len(end.tokens) > 0 && end.tokens[0] == "else" {
		otherwise, _ = r.block("endfor")
	}
	return func() {
		outer := r.scope
		r.scope = in.NewDict()
		r.scope.Missing = func(name string) python.Value {
			in.Budget.Step(1)
			return outer.Name(name)
		}
		all := in.Collect(sequence())
		items := slices.DeleteFunc(slices.Clone(all), func(item python.Value) bool {
			assign(item)
			return !in.Truth(keep())
		})
		if len(items) == 0 {
			if otherwise(); in.Explore && len(all) > 0 {
				items = []python.Value{in.NewOpaque("item")}
			}
		}
		for i, item := range items {
			assign(item)
			r.scope.SetName("loop", in.NewDict("index", python.Int(i+1), "index0", python.Int(i), "length", python.Int(len(items)),
				"first", python.Bool(i == 0), "last", python.Bool(i == len(items)-1)))
			body()
		}
		r.scope = outer
	}
}
