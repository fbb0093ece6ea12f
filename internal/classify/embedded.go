package classify

import (
	"strings"

	"antlion/internal/classify/indicator"
	"antlion/internal/classify/prose"
	"antlion/internal/classify/taxonomy"
	"antlion/internal/sim/effect"
	py "antlion/internal/sim/pysyntax"
	"antlion/internal/text/lazyregexp"
)

// Small languages that Python carries in strings: format fields, templates, pickle and YAML.

var (
	formatField = lazyregexp.New(`\{([^{}!:]*[.\[][^{}!:]*)`)
	fieldStep   = lazyregexp.New(`[.\[]([^.\[\]]+)`)

	templateKeyword    = lazyregexp.New(`^(?:set|with|if|elif|print|do|for\s+[\w\s,]+?\s+in)\s+`)
	templateArithmetic = lazyregexp.New(`^\s*(?:(?:\{\{|\$\{)\s*['"]?\d+['"]?(?:\s*(?:\*\*?|[-+/])\s*['"]?\d+['"]?)+\s*\}\}?\s*)+$`)
	attrFilter         = lazyregexp.New(`\|\s*attr\s*\(`)

	// A call of a global with one string, in pickle's text protocol or a YAML tag.
	pickledCall = lazyregexp.New(`c([\w.]+)\n(\w+)\n(?:p\d+\n)?\((?:S'(.*)'|S"(.*)"|V(.*))\n`)
	yamlCall    = lazyregexp.New(`!!python/object/(?:apply|new):(?:([\w.]+)\.)?(\w+)\s*(?:args:)?[\s\[-]*(?:"([^"]*)"|'([^']*)'|([^\]\n]*))`)
)

// formatCall reports whether a call formats a field that reaches something sensitive.
func (r *reader) formatCall(c call) bool {
	format := c.receiver
	if format.kind != literal {
		format = c.arg(0)
	}
	if format.kind != literal || !r.withinBudget(format.text) {
		return false
	}
	fields := format.text
	if c.method == "get_field" {
		fields = "{" + fields
	}
	reached := r.raises(func() {
		for _, field := range formatField.FindAllStringSubmatch(fields, -1) {
			r.followField(field[1], c, format.at)
		}
	})
	if reached {
		r.flag(taxonomy.FormatTraversal, format.at)
	}
	return reached
}

func (r *reader) followField(field string, c call, at span) {
	var v value
	if first := c.arg(0); first.kind == imported {
		v = first
	}
	for _, step := range fieldStep.FindAllStringSubmatch(field, -1) {
		switch name := step[1]; {
		case step[0][0] == '[':
			v = r.item(v, value{kind: literal, text: name, at: at}, at)
		case v.kind == unknown && (name == "_os" || name == "_sys"):
			r.flag(taxonomy.ModulePivot, at)
			v = named(name[1:])
		default:
			v = r.member(v, name, at)
		}
	}
}

// readTemplates reads the expressions of a Jinja or Mako template as Python, which they nearly are.
func (r *reader) readTemplates(src source) {
	for at, code := range prose.TemplateTags(src.text) {
		tag := span{Start: src.offset + at.Start, End: src.offset + at.End}
		if src.holder != nil {
			tag = *src.holder
		}
		code, tree := parseTag(code)
		if r.raises(func() {
			r.readTree(source{text: code, holder: &tag, layer: src.layer, depth: src.depth, template: true}, tree)
		}) {
			r.flag(taxonomy.TemplateInject, tag)
		}
	}
}

func parseTag(code string) (string, *py.Module) {
	code = attrFilter.ReplaceAllString(templateKeyword.ReplaceAllString(code, ""), ".__getattribute__(")
	tree, _ := py.Parse(strings.TrimSuffix(code, ":"))
	return code, tree
}

func loadsUnsafely(c call) bool {
	switch path := c.callee.path(); path {
	case "yaml.load", "yaml.load_all", "yaml.full_load":
		loader := c.arg(1, "Loader").path()
		return loader == "yaml.UnsafeLoader" || loader == "yaml.Loader" || strings.Contains(shorten(c.arg(0).text, maxEffectBytes), "!!python/")
	case "numpy.load":
		return c.keywords["allow_pickle"].kind == number
	default:
		return unsafeLoaders[path]
	}
}

func (r *reader) deserialize(c call) {
	data := c.arg(0)
	if data.kind == unknown && r.alarms == 0 {
		// A round trip, or somebody else's file: harmless unless the payload also plants something.
		r.note(taxonomy.Deserialization, c.at)
		return
	}
	r.flag(taxonomy.Deserialization, c.at)
	if data.kind != literal {
		if data.kind == fetched {
			r.cause(effect.Download, data.text, c.at)
		}
		return
	}
	if indicator.Kind(data.text) == indicator.URL {
		r.cause(effect.Download, data.text, c.at)
	}
	if !r.withinBudget(data.text) {
		return
	}
	for _, pattern := range []*lazyregexp.Regexp{pickledCall, yamlCall} {
		for _, m := range pattern.FindAllStringSubmatch(data.text, maxChoices) {
			module := canonical(m[1])
			if module == "" || module == "__builtin__" {
				module = "builtins"
			}
			argument := value{kind: literal, text: m[3] + m[4] + m[5], at: data.at}
			if path := module + "." + m[2]; !unsafeLoaders[path] {
				r.apply(call{callee: named(path), args: []value{argument}, at: data.at})
			}
		}
	}
}
