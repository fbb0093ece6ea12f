package stdlib

import (
	"regexp"
	"strings"

	"antlion/internal/sim/python"
)

func fillString(_ *python.Interp, m *python.Module) {
	const (
		lower, upper = "abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
		digits       = "0123456789"
		punctuation  = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
		whitespace   = " \t\n\r\v\f"
	)
	for _, constant := range [][2]string{
		{"ascii_lowercase", lower}, {"ascii_uppercase", upper}, {"ascii_letters", lower + upper},
		{"digits", digits}, {"hexdigits", digits + lower[:6] + upper[:6]}, {"octdigits", digits[:8]},
		{"punctuation", punctuation}, {"whitespace", whitespace},
		{"printable", digits + lower + upper + punctuation + whitespace},
	} {
		m.Set(constant[0], python.Const(constant[1]))
	}
	m.Classes(formatterType, dollarTemplateType)
	m.Functions(python.Natives{"capwords": capwords})
}

var dollarTemplateType = partialType("string.Template").
	Constructor(func(in *python.Interp, c python.Call) python.Value {
		return in.NewObject(c.Self.(*python.Type), "template", in.Bind(c, "template")[0])
	}).Methods(python.Natives{"substitute": substituteDollars, "safe_substitute": substituteDollars})

var formatterType = partialType("string.Formatter").Constructor(func(in *python.Interp, c python.Call) python.Value {
	return in.NewObject(c.Self.(*python.Type))
}).Methods(python.Natives{
	"format": func(in *python.Interp, c python.Call) python.Value {
		template := firstArgument(in, python.Call{Name: c.Name, Args: c.Args})
		return in.CallMethod(c.Receiver, "vformat", template, in.NewTuple(c.Args[1:]...),
			in.CallKw(python.DictType, nil, c.Kwargs))
	},
	"vformat": func(in *python.Interp, c python.Call) python.Value {
		args := in.Bind(c, "format_string", "args", "kwargs")
		formatter := formatterFor(in, c.Receiver, args[1], args[2])
		formatter.Format = func(v python.Value, spec string) string {
			return in.Str(in.CallMethod(c.Receiver, "format_field", v, in.NewStr(spec)))
		}
		return in.NewStr(formatter.Fill(in, args[0]))
	},
	"get_field": func(in *python.Interp, c python.Call) python.Value {
		args := in.Bind(c, "field_name", "args", "kwargs")
		return in.NewTuple(formatterFor(in, c.Receiver, args[1], args[2]).Field(in, in.Name(args[0])), python.Int(0))
	},
	"get_value": func(in *python.Interp, c python.Call) python.Value {
		args := in.Bind(c, "key", "args", "kwargs")
		if args[0].Type() == python.IntType {
			return in.Item(args[1], args[0])
		}
		return in.Item(args[2], args[0])
	},
	"format_field": func(in *python.Interp, c python.Call) python.Value {
		args := in.Bind(c, "value", "format_spec")
		return in.NewStr(in.Format(args[0], in.Text(args[1])))
	},
})

// formatterFor goes through self's methods, which a subclass may have replaced to catch the values.
func formatterFor(in *python.Interp, self, args, kwargs python.Value) *python.Formatter {
	return &python.Formatter{Lookup: func(key python.Value) python.Value { return in.CallMethod(self, "get_value", key, args, kwargs) }}
}

func capwords(in *python.Interp, c python.Call) python.Value {
	args := in.Bind(c, "s", "sep?")
	words := mapped(in, in.CallMethod(args[0], "split", python.OrNone(args[1])), func(word python.Value) python.Value {
		return in.CallMethod(word, "capitalize")
	})
	if python.Given(args[1]) {
		return in.CallMethod(args[1], "join", in.NewIterator(nil, words))
	}
	return in.CallMethod(python.Const(" "), "join", in.NewIterator(nil, words))
}

var dollarPlaceholder = regexp.MustCompile(`\$(\$|[A-Za-z_]\w*|\{[A-Za-z_]\w*\})?`)

func substituteDollars(in *python.Interp, c python.Call) python.Value {
	template, safe := in.Attr(c.Self, "template"), c.Name == "safe_substitute"
	in.Taint(python.OriginOf(template))
	in.Budget.Step(4 * len(in.Text(template)))
	values := in.CallKw(python.DictType, c.Args, c.Kwargs)
	return in.NewStr(dollarPlaceholder.ReplaceAllStringFunc(in.Text(template), func(found string) string {
		name := python.Const(strings.Trim(found, "${}"))
		switch {
		case found == "$" && !safe:
			in.Raise(python.ValueError, "Invalid placeholder in string")
		case name.Text == "":
			return "$"
		case safe && !in.Truth(in.CallMethod(values, "__contains__", name)):
			return found
		}
		v := in.Item(values, name)
		in.Taint(python.OriginOf(v))
		return in.NewStr(in.Str(v)).Text
	}))
}
