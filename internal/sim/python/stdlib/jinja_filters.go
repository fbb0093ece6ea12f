package stdlib

import (
	"cmp"
	"slices"
	"strings"

	py "antlion/internal/sim/pysyntax"
	"antlion/internal/sim/python"
)

// The filters that are a built-in function or a method of str under another name.
var (
	builtinFilters = map[string]string{
		"length": "len", "count": "len", "list": "list", "string": "str", "safe": "str", "int": "int", "float": "float",
		"abs": "abs", "min": "min", "max": "max", "sum": "sum", "sort": "sorted", "round": "round", "pprint": "repr",
	}
	methodFilters = map[string]string{
		"upper": "upper", "lower": "lower", "title": "title", "capitalize": "capitalize", "trim": "strip", "replace": "replace",
	}
	typeTests = map[string]*python.Type{
		"string": python.StrType, "mapping": python.DictType, "integer": python.IntType, "float": python.FloatType, "boolean": python.BoolType,
		"none": python.NoneType, "undefined": undefinedType,
	}
	markupEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&#34;", "'", "&#39;")
)

func (r *rendering) builtin(name string, args ...python.Value) python.Value {
	return r.in.Call(r.in.Attr(r.in.Builtins, name), args...)
}

func (r *rendering) lookup(name string) python.Value {
	if v := r.scope.Name(name); v != nil {
		return v
	}
	return cmp.Or[python.Value](jinjaGlobal(r.in, name), undefined(name))
}

// attribute is v.name, or else v[name].
func (r *rendering) attribute(v python.Value, name *python.Str) (result python.Value) {
	if dict, ok := v.(*python.Dict); ok && python.DictType.Lookup(name.Text) == nil && dict.Name(name.Text) != nil {
		return r.in.Item(v, name)
	}
	if !r.in.Catch(python.AttributeError, func() { result = r.in.Reach(v, name, "") }) {
		return result
	}
	if r.in.Try(func() { result = r.in.Item(v, name) }) != nil {
		return r.missing(v, name.Text)
	}
	return result
}

// item is v[key], or else the attribute of that name.
func (r *rendering) item(v, key python.Value) (result python.Value) {
	name, named := key.(*python.Str)
	if r.in.Try(func() { result = r.in.Item(v, key) }) == nil {
		return result
	}
	if !named {
		return r.missing(v, "item")
	}
	if r.in.Catch(python.AttributeError, func() { result = r.in.Reach(v, name, "") }) {
		return r.missing(v, name.Text)
	}
	return result
}

// missing is what v gives for a name it lacks. The real application may have
// what the model does not, so an exploring interpreter goes on.
func (r *rendering) missing(v python.Value, name string) python.Value {
	if r.in.Explore {
		return r.in.NewOpaque(name)
	}
	if u, ok := v.(undefined); ok {
		r.in.Raise(undefinedError, "'%s' is undefined", string(u))
	}
	return undefined(name)
}

func (r *rendering) test(name string, v python.Value, c python.Call) bool {
	switch {
	case typeTests[name] != nil:
		return v.Type().Extends(typeTests[name])
	case name == "defined":
		return v.Type() != undefinedType
	case name == "even", name == "odd", name == "divisibleby":
		return r.in.Truth(r.in.Binary(py.Mod, v, append(c.Args, python.Int(2))[0])) == (name == "odd")
	}
	return r.in.Truth(r.in.Gap("jinja2 test " + name))
}

// filter runs as a native function does, so that origins flow and an opaque argument gives an opaque result.
func (r *rendering) filter(name string, v python.Value, c python.Call) python.Value {
	apply := func(_ *python.Interp, c python.Call) python.Value {
		c.Args = c.Args[1:]
		return r.applyFilter(name, v, c)
	}
	return r.in.CallKw(&python.Builtin{Name: name, Module: "jinja2.filters", Fn: apply}, append([]python.Value{v}, c.Args...), c.Kwargs)
}

func (r *rendering) applyFilter(name string, v python.Value, c python.Call) python.Value {
	in := r.in
	if function := builtinFilters[name]; function != "" {
		return in.CallKw(in.Attr(in.Builtins, function), append([]python.Value{v}, c.Args...), c.Kwargs)
	}
	if method := methodFilters[name]; method != "" {
		return in.CallMethod(r.builtin("str", v), method, c.Args...)
	}
	switch name {
	case "attr":
		return in.Reach(v, in.Name(in.Bind(c, "name")[0]), "attr")
	case "format":
		return in.Binary(py.Mod, r.builtin("str", v), in.NewTuple(c.Args...))
	case "default", "d":
		args := in.Bind(c, "default_value?", "boolean?")
		if v.Type() == undefinedType || in.Flag(args[1]) && !in.Truth(v) {
			return append(slices.Clip(c.Args), python.Const(""))[0]
		}
		return v
	case "e", "escape", "forceescape":
		return replaced(in, markupEscaper, in.Str(v))
	case "tojson":
		return jsonDumps(in, python.Call{Args: []python.Value{v}, Kwargs: []python.Kwarg{{Name: "sort_keys", Value: python.Bool(true)}}})
	case "items":
		return in.CallMethod(v, "items")
	case "join", "reverse", "first", "last", "map":
		return r.sequenceFilter(name, in.Known(v), c)
	}
	return in.Gap("jinja2 filter " + name)
}

func (r *rendering) sequenceFilter(name string, v python.Value, c python.Call) python.Value {
	in, items := r.in, r.in.Collect(v)
	switch name {
	case "join":
		for i, item := range items {
			items[i] = r.builtin("str", item)
		}
		return in.CallMethod(r.builtin("str", append(slices.Clip(c.Args), python.Const(""))[0]), "join", in.NewList(items...))
	case "reverse":
		if slices.Reverse(items); v.Type() == python.StrType {
			return in.CallMethod(python.Const(""), "join", in.NewList(items...))
		}
	case "map":
		for i, item := range items {
			if attribute := c.Kwarg("attribute"); attribute != nil {
				items[i] = r.item(item, attribute)
			} else if len(c.Args) > 0 {
				items[i] = r.filter(in.Text(c.Args[0]), item, python.Call{Args: c.Args[1:]})
			}
		}
	default:
		if len(items) == 0 {
			return undefined(name)
		} else if name == "first" {
			return items[0]
		}
		return items[len(items)-1]
	}
	return in.NewList(items...)
}

// replaced escapes text with a replacer that turns a byte into at most six.
func replaced(in *python.Interp, replacer *strings.Replacer, text string) python.Value {
	in.Afford(len(text), 6)
	in.Budget.Scan(bytewiseCost * len(text))
	return in.NewStr(replacer.Replace(text))
}
