package stdlib

import (
	"slices"
	"strings"

	"antlion/internal/sim/python"
)

const yamlPythonTag = "tag:yaml.org,2002:"

func fillYAML(_ *python.Interp, m *python.Module) {
	m.Set("YAMLError", yamlError)
	m.Classes(yamlUnsafeLoaders...)
	all := func(in *python.Interp, c python.Call) python.Value { return in.NewList(yamlLoad(in, c)) }
	m.Functions(python.Natives{
		"load": yamlLoad, "unsafe_load": yamlLoad, "full_load": yamlLoad, "load_all": all, "unsafe_load_all": all,
	})
}

var (
	yamlError         = python.NewType("yaml.error.YAMLError", python.ExceptionType)
	yamlUnsafeLoaders = []*python.Type{
		partialType("yaml.loader.Loader"), partialType("yaml.loader.UnsafeLoader"),
		partialType("yaml.loader.FullLoader"), partialType("yaml.loader.CLoader"),
		partialType("yaml.loader.CUnsafeLoader"), partialType("yaml.loader.CFullLoader"),
	}
)

// yamlLoad builds the Python objects that a document's tags ask for. The document as a whole is a gap.
func yamlLoad(in *python.Interp, c python.Call) python.Value {
	args := in.Bind(c, "stream", "Loader?")
	class, ok := args[1].(*python.Type)
	if args[1] != nil && (!ok || !slices.ContainsFunc(yamlUnsafeLoaders, class.Extends)) {
		return in.Gap("yaml.safe_load()")
	}
	stream := in.Known(args[0])
	if class := stream.Type(); class != python.StrType && class != python.BytesType {
		stream = in.Known(in.CallMethod(stream, "read"))
	}
	if data, ok := stream.(*python.Bytes); ok {
		stream = loadedText(in, data.Data)
	}
	text := scannedText(in, stream)
	in.AddLayer("yaml", "yaml."+c.Name, text)
	r := &yamlReader{in: in, text: text, anchors: in.NewDict()}
	var built []python.Value
	for at := r.nextTag(); at >= 0; at = r.nextTag() {
		r.at = at
		built = append(built, r.node(-1, false))
	}
	if len(built) == 1 && strings.HasPrefix(strings.TrimLeft(text, "-"+asciiBlanks), "!") {
		return built[0]
	}
	return in.Gap("yaml.load()")
}

// A yamlReader reads just the tagged nodes of a document, and reads them even if the rest is damaged.
type yamlReader struct {
	in      *python.Interp
	text    string
	at      int
	anchors *python.Dict
}

func (r *yamlReader) rest() string { return r.text[r.at:] }

func (r *yamlReader) nextTag() int {
	for at := r.at; at < len(r.text); at++ {
		if rest := r.text[at:]; strings.HasPrefix(rest, "!!python/") || strings.HasPrefix(rest, "!<"+yamlPythonTag+"python/") {
			return at
		}
	}
	return -1
}

// skip passes white space and comments, and returns the column reached and whether a line ended.
func (r *yamlReader) skip() (column int, newLine bool) {
	start := r.at
	for r.at = len(r.text) - len(strings.TrimLeft(r.rest(), asciiBlanks)); strings.HasPrefix(r.rest(), "#"); {
		_, after, _ := strings.Cut(r.rest(), "\n")
		r.at = len(r.text) - len(strings.TrimLeft(after, asciiBlanks))
	}
	column = r.at - strings.LastIndexByte(r.text[:r.at], '\n') - 1
	r.in.Budget.Step(4 + (column+r.at-start)/16)
	return column, column < r.at-start
}

func (r *yamlReader) accept(prefix string) bool {
	found := strings.HasPrefix(r.rest(), prefix)
	if found {
		r.at += len(prefix)
	}
	return found
}

// until reads up to any of these bytes.
func (r *yamlReader) until(stops string) string {
	rest := r.rest()
	if end := strings.IndexAny(rest, stops); end >= 0 {
		rest = rest[:end]
	}
	r.in.Budget.Scan(bytewiseCost * len(rest))
	r.at += len(rest)
	return rest
}

// indicator reports whether the text goes on with c and then a blank or its end.
func (r *yamlReader) indicator(c byte) bool {
	rest := r.rest()
	return rest != "" && rest[0] == c && (len(rest) == 1 || strings.IndexByte(asciiBlanks, rest[1]) >= 0)
}

// node reads a value that, if it starts on a later line, is indented more than parent.
func (r *yamlReader) node(parent int, flow bool) python.Value {
	defer r.in.Budget.Leave(r.in.Budget.Enter())
	start := r.at
	column, newLine := r.skip()
	switch {
	case r.rest() == "", !flow && newLine && (column < parent || column == parent && !r.indicator('-')):
		r.at = start
		return python.None
	case r.accept("!<"):
		tag := strings.TrimPrefix(r.until(">"), yamlPythonTag)
		r.accept(">")
		return r.tagged(tag, parent, flow)
	case r.accept("!!"):
		return r.tagged(r.until(asciiBlanks+",[]{}"), parent, flow)
	case r.accept("&"):
		name, v := r.until(asciiBlanks), r.node(parent, flow)
		r.anchors.Set(r.in, python.Const(name), v)
		return v
	case r.accept("*"):
		if v := r.anchors.Name(r.until(asciiBlanks + ",]}")); v != nil {
			return v
		}
		return r.in.Gap("yaml alias")
	case r.accept("["):
		return r.in.NewList(r.flowItems("]")...)
	case r.accept("{"):
		return r.mapping(r.flowItems("}"))
	case !flow && r.indicator('-'):
		return r.blockSequence(column)
	case !flow && (r.accept("|") || r.accept(">")):
		return r.blockScalar()
	}
	v := r.scalar(flow)
	if !flow && r.indicator(':') {
		return r.blockMapping(column, v)
	}
	return v
}

// flowItems reads up to closer. The keys and values of a mapping alternate.
func (r *yamlReader) flowItems(closer string) (items []python.Value) {
	for r.skip(); r.rest() != "" && !r.accept(closer); r.skip() {
		if !r.accept(",") && !r.accept(":") && !r.accept("]") && !r.accept("}") {
			items = append(items, r.node(-1, true))
		}
	}
	return items
}

func (r *yamlReader) mapping(items []python.Value) python.Value {
	dict := r.in.NewDict()
	for i := 0; i+1 < len(items); i += 2 {
		dict.Set(r.in, items[i], items[i+1])
	}
	return dict
}

// continues moves to the next line if that starts at column and is a sequence's item or, as asked, is not.
func (r *yamlReader) continues(column int, item bool) bool {
	start := r.at
	if next, _ := r.skip(); next == column && r.rest() != "" && r.indicator('-') == item {
		return true
	}
	r.at = start
	return false
}

func (r *yamlReader) blockSequence(column int) python.Value {
	var items []python.Value
	for more := true; more; more = r.continues(column, true) {
		r.accept("-")
		items = append(items, r.node(column+1, false))
	}
	return r.in.NewList(items...)
}

func (r *yamlReader) blockMapping(column int, key python.Value) python.Value {
	var items []python.Value
	for r.accept(":") {
		if items = append(items, key, r.node(column, false)); !r.continues(column, false) {
			break
		}
		key = r.scalar(false)
	}
	return r.mapping(items)
}

func (r *yamlReader) blockScalar() python.Value {
	r.until("\n")
	column, _ := r.skip()
	lines := []string{r.until("\n")}
	for start := r.at; ; start = r.at {
		next, _ := r.skip()
		if next < column || r.rest() == "" {
			r.at = start
			return loadedStr(r.in, strings.Join(lines, "\n"))
		}
		r.at -= next - column
		lines = append(lines, r.until("\n"))
	}
}

func (r *yamlReader) scalar(flow bool) python.Value {
	start := r.at
	switch {
	case r.accept("'"):
		for r.until("'"); r.accept("''"); {
			r.until("'")
		}
		defer r.accept("'")
		return loadedStr(r.in, strings.ReplaceAll(r.text[start+1:r.at], "''", "'"))
	case r.accept(`"`):
		for r.until(`"\`); r.accept(`\"`) || r.accept(`\\`) || r.accept(`\`); {
			r.until(`"\`)
		}
		defer r.accept(`"`)
		return loadedStr(r.in, unescapeBackslashes(r.text[start+1:r.at], `abfnrtvxuU\"`))
	}
	stops := ":\r\n"
	if flow {
		stops += ",]}"
	}
	for r.until(stops); !r.indicator(':') && r.accept(":"); {
		r.until(stops)
	}
	text, _, _ := strings.Cut(r.text[start:r.at], " #")
	return plainYAML(r.in, strings.TrimSpace(text))
}

func plainYAML(in *python.Interp, text string) python.Value {
	if v := jinjaConstants[text]; v != nil && v != python.None {
		return v
	}
	if text == "" || text == "null" || text == "~" {
		return python.None
	}
	if strings.Trim(strings.TrimPrefix(text, "-"), "0123456789") == "" && text != "-" {
		return in.Call(python.IntType, in.NewStr(text))
	}
	return loadedStr(in, text)
}

func (r *yamlReader) tagged(tag string, parent int, flow bool) python.Value {
	in := r.in
	kind, path, _ := strings.Cut(strings.TrimPrefix(tag, "python/"), ":")
	content := r.node(parent, flow)
	return tolerantly(in, "yaml", func() python.Value {
		switch kind {
		case "tuple":
			return in.NewTuple(in.Collect(content)...)
		case "module":
			if m := in.FindModule(path); m != nil {
				return m
			}
			return in.NewOpaque(path)
		case "name":
			return yamlGlobal(in, path)
		case "object", "object/apply", "object/new":
			return yamlObject(in, kind, yamlGlobal(in, path), content)
		}
		return content
	})
}

func yamlGlobal(in *python.Interp, path string) python.Value {
	if dot := strings.LastIndexByte(path, '.'); dot >= 0 {
		return findGlobal(in, path[:dot], path[dot+1:])
	}
	return findGlobal(in, "builtins", path)
}

func yamlObject(in *python.Interp, kind string, maker, content python.Value) python.Value {
	parts, ok := content.(*python.Dict)
	if kind == "object" {
		parts = in.NewDict("state", content)
	} else if !ok {
		parts = in.NewDict("args", content)
	}
	var c python.Call
	if args, ok := parts.Name("args").(*python.Str); ok {
		c.Args = []python.Value{args}
	} else if python.Given(parts.Name("args")) {
		c.Args = in.Collect(parts.Name("args"))
	}
	if keywords, ok := parts.Name("kwds").(*python.Dict); ok {
		for name, v := range keywords.All() {
			c.Kwargs = append(c.Kwargs, python.Kwarg{Name: in.Text(name), Value: v})
		}
	}
	instance := in.CallKw(maker, c.Args, c.Kwargs)
	if state := parts.Name("state"); python.Given(state) {
		setState(in, instance, state)
	}
	if items := parts.Name("listitems"); items != nil {
		in.CallMethod(instance, "extend", items)
	}
	return instance
}
