package stdlib

import (
	"strings"

	"antlion/internal/sim/pysyntax"
	"antlion/internal/sim/python"
)

var (
	enumMeta = python.NewType("enum.EnumType", python.TypeType)
	autoType = python.NewType("enum.auto", python.ObjectType)
)

func fillEnum(in *python.Interp, m *python.Module) {
	base := libraryClass(in, m, enumMeta, "Enum")
	libraryClass(in, m, enumMeta, "IntEnum", python.IntType, base)
	libraryClass(in, m, enumMeta, "StrEnum", python.StrType, base)
	m.Set("auto", autoType)
}

func defineEnum() {
	members := func(in *python.Interp, c python.Call) python.Value {
		return in.CallMethod(in.Attr(c.Self, "_value2member_map_"), "values")
	}
	autoType.Constructor(func(in *python.Interp, _ python.Call) python.Value { return in.NewObject(autoType) })
	enumMeta.Methods(python.Natives{
		"__init__": initEnum, "__call__": findMember,
		"__iter__": func(in *python.Interp, c python.Call) python.Value { return in.Iter(members(in, c)) },
		"__len__":  func(in *python.Interp, c python.Call) python.Value { return python.Int(in.Len(members(in, c))) },
		"__getitem__": func(in *python.Interp, c python.Call) python.Value {
			return in.Item(in.Attr(c.Self, "__members__"), firstArgument(in, c))
		},
		"__contains__": func(in *python.Interp, c python.Call) python.Value {
			return python.Bool(!in.Catch(python.ValueError, func() { findMember(in, c) }))
		},
		"__repr__": func(in *python.Interp, c python.Call) python.Value {
			return in.NewStr("<enum '" + in.Text(in.Attr(c.Self, "__name__")) + "'>")
		},
	})
}

// libraryClass adds a class to m that, unlike a shared type, can have a metaclass.
func libraryClass(in *python.Interp, m *python.Module, meta *python.Type, name string, bases ...python.Value) *python.Type {
	class := in.NewClass(meta, name, bases, in.NewDict("__module__", python.Const(m.Name)), nil)
	m.Set(name, class)
	return class
}

func classOf(in *python.Interp, v python.Value) *python.Type {
	return python.Expect[*python.Type](in, v, "expected a class, not %s")
}

func findMember(in *python.Interp, c python.Call) python.Value {
	if len(c.Args) != 1 {
		return in.Gap("enum.Enum()")
	}
	if python.Value(c.Args[0].Type()) == c.Self {
		return c.Args[0]
	}
	member := in.CallMethod(in.Attr(c.Self, "_value2member_map_"), "get", in.Known(c.Args[0]))
	if member == python.None {
		in.Raise(python.ValueError, "%s is not a valid %s", in.Repr(c.Args[0]), classOf(in, c.Self).Name)
	}
	return member
}

func initEnum(in *python.Interp, c python.Call) python.Value {
	class, byName, byValue := classOf(in, c.Self), in.NewDict(), in.NewDict()
	plain := defineEnumText(in, class)
	var last python.Value = python.Int(0)
	for key, v := range in.Mapping(in.Bind(c, "name", "bases", "namespace", "...")[2]) {
		name := in.Name(key)
		if strings.HasPrefix(name.Text, "_") || v.Type() == python.FunctionType || v.Type().Lookup("__get__") != nil {
			continue
		}
		if v.Type() == autoType && plain && class.Extends(python.StrType) {
			v = in.CallMethod(name, "lower")
		} else if v.Type() == autoType {
			v = in.Binary(pysyntax.Add, last, python.Int(1))
		}
		member := byValue.Get(in, v)
		if last = v; member == nil {
			member = newEnumMember(in, class, name, v)
			byValue.Set(in, v, member)
		}
		byName.Set(in, name, member)
		in.SetAttr(class, name, member, "")
	}
	in.SetAttr(class, python.Const("__members__"), byName, "")
	in.SetAttr(class, python.Const("_value2member_map_"), byValue, "")
	return nil
}

func newEnumMember(in *python.Interp, class *python.Type, name, v python.Value) python.Value {
	args := []python.Value{v}
	if tuple, ok := v.(*python.Tuple); ok {
		args = tuple.Items
	}
	var member python.Value
	if class.Lookup("__new__") == python.ObjectType.Lookup("__new__") {
		member = in.Call(in.Attr(class, "__new__"), class)
	} else {
		member = in.Call(in.Attr(class, "__new__"), append([]python.Value{class}, args...)...)
	}
	in.SetAttr(member, python.Const("name"), name, "")
	in.SetAttr(member, python.Const("value"), v, "")
	if _, own := class.Lookup("__init__").(*python.Function); own {
		in.CallMethod(member, "__init__", args...)
	}
	return member
}

// defineEnumText reports whether the members print as their plain values.
func defineEnumText(in *python.Interp, class *python.Type) (plain bool) {
	for _, base := range class.MRO {
		plain = plain || base.Path() == "enum.IntEnum" || base.Path() == "enum.StrEnum"
	}
	label := func(in *python.Interp, c python.Call) string {
		return class.Name + "." + in.Str(in.Attr(c.Self, "name"))
	}
	defineMissing(in, class, "__repr__", func(in *python.Interp, c python.Call) python.Value {
		return in.NewStr("<" + label(in, c) + ": " + in.Repr(in.Attr(c.Self, "value")) + ">")
	})
	defineMissing(in, class, "__str__", func(in *python.Interp, c python.Call) python.Value {
		if plain {
			return in.NewStr(in.Str(in.Attr(c.Self, "value")))
		}
		return in.NewStr(label(in, c))
	})
	if !plain {
		defineMissing(in, class, "__format__", func(in *python.Interp, c python.Call) python.Value {
			return in.NewStr(in.Format(in.NewStr(in.Str(c.Self)), in.Text(firstArgument(in, c))))
		})
	}
	return plain
}

// defineMissing gives class a method, unless the payload wrote one.
func defineMissing(in *python.Interp, class *python.Type, name string, fn python.Native) {
	if _, own := class.Lookup(name).(*python.Function); !own {
		in.Budget.Alloc(python.ObjectSize)
		in.SetAttr(class, python.Const(name), python.NewMethod(name, fn), "")
	}
}
