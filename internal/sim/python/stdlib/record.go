package stdlib

import (
	"slices"
	"strings"

	"antlion/internal/lists"
	"antlion/internal/sim/pysyntax"
	"antlion/internal/sim/python"
)

// newRecordType returns a shared named tuple type.
func newRecordType(name, fields string) *python.Type {
	names := lists.Map(strings.Fields(fields), func(field string) python.Value { return python.Const(field) })
	return python.NewType(name, recordBase).Constant("_fields", &python.Tuple{Items: names})
}

func fieldNames(in *python.Interp, owner python.Value, list string) []string {
	names := lists.MapSeq(in.Each(in.Attr(owner, list)), in.Text)
	in.Budget.Step(len(names) * len(names))
	return names
}

func fillDataclasses(_ *python.Interp, m *python.Module) {
	m.Classes(frozenError)
	m.Functions(python.Natives{
		"dataclass": dataclass,
		"field": func(in *python.Interp, c python.Call) python.Value {
			return in.CallKw(python.DictType, nil,
				append(slices.Clip(c.Kwargs), python.Kwarg{Name: fieldMark, Value: python.None}))
		},
		"asdict": func(in *python.Interp, c python.Call) python.Value {
			return plainData(in, in.Known(in.Bind(c, "obj")[0]))
		},
		"replace": func(in *python.Interp, c python.Call) python.Value {
			record := firstArgument(in, c)
			var kwargs []python.Kwarg
			for _, name := range fieldNames(in, record, dataclassFields) {
				if c.Kwarg(name) == nil {
					kwargs = append(kwargs, python.Kwarg{Name: name, Value: in.Attr(record, name)})
				}
			}
			return in.CallKw(record.Type(), nil, append(kwargs, c.Kwargs...))
		},
	})
}

// recordBase holds the methods of every named tuple, which find the names in _fields.
var recordBase = python.NewType("builtins.tuple", python.TupleType).
	Constructor(func(in *python.Interp, c python.Call) python.Value {
		c.Name = c.Self.(*python.Type).Name + ".__new__"
		record := in.NewObject(c.Self.(*python.Type))
		names := fieldNames(in, c.Self, "_fields")
		values := slices.Clone(in.Bind(withDefaults(in, c, names), names...))
		if len(values) != len(names) || slices.Contains(values, nil) {
			in.Raise(python.ValueError, "Type names and field names must be valid identifiers")
		}
		for i, name := range names {
			record.Dict.Set(in, python.Const(name), values[i])
		}
		record.Base = in.NewTuple(values...)
		return record
	}).ClassMethods(python.Natives{
	"_make": func(in *python.Interp, c python.Call) python.Value {
		return in.Call(c.Self, in.Collect(firstArgument(in, c))...)
	},
}).Methods(python.Natives{
	"__repr__": func(in *python.Interp, c python.Call) python.Value { return recordRepr(in, c.Receiver, "_fields") },
	"_asdict":  func(in *python.Interp, c python.Call) python.Value { return recordDict(in, c.Receiver, "_fields") },
	"_replace": func(in *python.Interp, c python.Call) python.Value {
		items := recordDict(in, c.Receiver, "_fields")
		in.CallKw(in.Attr(items, "update"), nil, c.Kwargs)
		return in.Call(c.Receiver.Type(), in.Collect(in.CallMethod(items, "values"))...)
	},
})

func recordDict(in *python.Interp, record python.Value, list string) *python.Dict {
	d := in.NewDict()
	for _, name := range fieldNames(in, record, list) {
		d.Set(in, python.Const(name), in.Attr(record, name))
	}
	return d
}

func recordRepr(in *python.Interp, record python.Value, list string) python.Value {
	var parts []string
	for name, v := range recordDict(in, record, list).All() {
		parts = append(parts, in.Text(name)+"="+in.Repr(v))
	}
	name := record.Type().Path()
	if record.Type().Own() {
		name = record.Type().Name
	}
	return in.NewStr(name + "(" + strings.Join(parts, ", ") + ")")
}

func namedtuple(in *python.Interp, c python.Call) python.Value {
	args := in.Bind(c, "typename", "field_names", "...")
	names := args[1]
	if names.Type() == python.StrType {
		names = in.CallMethod(in.CallMethod(names, "replace", python.Const(","), python.Const(" ")), "split")
	}
	namespace := in.NewDict("__module__", python.Const("__main__"), "_fields", in.NewTuple(in.Collect(names)...))
	if defaults := c.Kwarg("defaults"); python.Given(defaults) {
		values, fields, byName := in.Collect(defaults), in.Collect(namespace.Name("_fields")), in.NewDict()
		if len(values) > len(fields) {
			in.Raise(python.TypeError, "Got more default values than field names")
		}
		for i, name := range fields[len(fields)-len(values):] {
			byName.Set(in, name, values[i])
		}
		namespace.SetName("_field_defaults", byName)
	}
	return in.NewClass(python.TypeType, in.Text(args[0]), []python.Value{recordBase}, namespace, nil)
}

const (
	dataclassFields = "__match_args__"
	// fieldMark is the key that tells what field() returned from a default that is a dict.
	fieldMark = "_field_type"
)

func dataclass(in *python.Interp, c python.Call) python.Value {
	if len(c.Args) == 0 {
		return closure(in, "dataclasses", "wrap", func(in *python.Interp, inner python.Call) python.Value {
			return dataclass(in, python.Call{Args: inner.Args, Kwargs: c.Kwargs})
		})
	}
	class, ok := in.Known(c.Args[0]).(*python.Type)
	if !ok {
		in.Raise(python.TypeError, "dataclass() should be called on a class, not an instance")
	}
	var names []python.Value
	for _, source := range []string{dataclassFields, "__annotations__"} {
		if list := class.Lookup(source); list != nil {
			names = append(names, in.Collect(list)...)
		}
	}
	in.SetAttr(class, python.Const(dataclassFields), in.NewTuple(names...), "")
	for _, method := range []struct {
		name string
		fn   python.Native
	}{{"__init__", dataclassInit}, {"__repr__", dataclassRepr}, {"__eq__", dataclassEqual}} {
		if !slices.Contains(class.Names(), method.name) {
			in.SetAttr(class, python.Const(method.name), python.NewMethod(method.name, method.fn), "")
		}
	}
	dataclassOptions(in, class, c)
	return class
}

func dataclassInit(in *python.Interp, c python.Call) python.Value {
	names := fieldNames(in, c.Self, dataclassFields)
	params := lists.Map(names, func(name string) string { return name + "?" })
	for i, v := range in.Bind(c, params...) {
		if v == nil {
			v = dataclassDefault(in, c.Self.Type(), names[i])
		}
		in.Call(python.ObjectType.Lookup("__setattr__"), c.Self, python.Const(names[i]), v)
	}
	in.Special(c.Self, "__post_init__")
	return nil
}

func dataclassDefault(in *python.Interp, class *python.Type, name string) python.Value {
	v := class.Lookup(name)
	if field, ok := v.(*python.Dict); ok && field.Name(fieldMark) != nil {
		if factory := field.Name("default_factory"); factory != nil {
			return in.Call(factory)
		}
		v = field.Name("default")
	}
	if v == nil {
		in.Raise(python.TypeError, "%s.__init__() missing 1 required positional argument: '%s'", class.Name, name)
	}
	return v
}

func dataclassRepr(in *python.Interp, c python.Call) python.Value {
	return recordRepr(in, c.Self, dataclassFields)
}

func dataclassEqual(in *python.Interp, c python.Call) python.Value {
	other := in.Bind(c, "other")[0]
	if other.Type() != c.Self.Type() {
		return python.NotImplemented
	}
	return in.Compare(pysyntax.Eq, recordDict(in, c.Self, dataclassFields), recordDict(in, other, dataclassFields))
}

var frozenError = python.NewType("dataclasses.FrozenInstanceError", python.AttributeError)

func dataclassOptions(in *python.Interp, class *python.Type, options python.Call) {
	values := func(in *python.Interp, record python.Value) python.Value {
		return in.NewTuple(in.Collect(in.CallMethod(recordDict(in, record, dataclassFields), "values"))...)
	}
	if in.Flag(options.Kwarg("order")) {
		for _, ordering := range orderings {
			defineMissing(in, class, ordering.name, func(in *python.Interp, c python.Call) python.Value {
				if other := firstArgument(in, c); other.Type() == c.Self.Type() {
					return in.Compare(ordering.op, values(in, c.Self), values(in, other))
				}
				return python.NotImplemented
			})
		}
	}
	if in.Flag(options.Kwarg("frozen")) {
		defineMissing(in, class, "__hash__", func(in *python.Interp, c python.Call) python.Value { return python.Int(in.Hash(values(in, c.Self))) })
		defineMissing(in, class, "__setattr__", func(in *python.Interp, c python.Call) python.Value {
			in.Raise(frozenError, "cannot assign to field %s", in.Repr(firstArgument(in, c)))
			return nil
		})
	}
}

// plainData turns the dataclasses within v into dicts.
func plainData(in *python.Interp, v python.Value) python.Value {
	defer in.Budget.Leave(in.Budget.Enter())
	if v.Type().Lookup(dataclassFields) != nil {
		v = recordDict(in, v, dataclassFields)
	}
	switch v.(type) {
	case *python.List, *python.Tuple:
		return in.Call(v.Type(), in.NewIterator(nil, mapped(in, v, func(item python.Value) python.Value { return plainData(in, item) })))
	case *python.Dict:
		d := in.NewDict()
		for key, item := range in.Mapping(v) {
			d.Set(in, key, plainData(in, item))
		}
		return d
	}
	return v
}

// withDefaults adds a named tuple's defaults to a call that leaves them out.
func withDefaults(in *python.Interp, c python.Call, names []string) python.Call {
	defaults, ok := classOf(in, c.Self).Lookup("_field_defaults").(*python.Dict)
	for i := len(c.Args); ok && i < len(names); i++ {
		if v := defaults.Name(names[i]); v != nil && c.Kwarg(names[i]) == nil {
			c.Kwargs = append(slices.Clip(c.Kwargs), python.Kwarg{Name: names[i], Value: v})
		}
	}
	return c
}
