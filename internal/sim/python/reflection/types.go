package reflection

import (
	"strings"

	"antlion/internal/sim/python"
)

var namespaceType = python.NewType("types.SimpleNamespace", python.ObjectType)

func defineNamespace() {
	namespaceType.Constructor(func(in *python.Interp, c python.Call) python.Value {
		o := in.NewObject(c.Self.(*python.Type))
		for _, k := range c.Kwargs {
			o.Dict.Set(in, python.Const(k.Name), k.Value)
		}
		return o
	}).Methods(python.Natives{
		"__repr__": func(in *python.Interp, c python.Call) python.Value {
			var parts []string
			for key, v := range in.Mapping(in.Attr(c.Receiver, "__dict__")) {
				parts = append(parts, in.NewStr(in.Str(key)+"="+in.Repr(v)).Text)
			}
			return in.NewStr("namespace(" + strings.Join(parts, ", ") + ")")
		},
		"__eq__": func(in *python.Interp, c python.Call) python.Value {
			other := in.Bind(c, "other")[0]
			return python.Bool(other.Type().Extends(namespaceType) && in.Equal(in.Attr(c.Receiver, "__dict__"), in.Attr(other, "__dict__")))
		},
	})
}

var catchWarningsType = python.NewType("warnings.catch_warnings", python.ObjectType).
	Constructor(func(in *python.Interp, c python.Call) python.Value {
		return in.NewObject(c.Self.(*python.Type), "_module", in.ModuleOrGap("warnings"), "_record",
			python.Bool(in.Flag(c.Kwarg("record"))))
	}).Methods(python.Natives{
	"__exit__": doNothing,
	"__enter__": func(in *python.Interp, c python.Call) python.Value {
		if in.Truth(in.Attr(c.Receiver, "_record")) {
			return in.NewList()
		}
		return nil
	},
})

func fillTypes(_ *python.Interp, m *python.Module) {
	for _, member := range []struct {
		name  string
		class *python.Type
	}{
		{"AsyncGeneratorType", python.AsyncGeneratorType}, {"BuiltinFunctionType", python.BuiltinType}, {"BuiltinMethodType", python.BuiltinType},
		{"CellType", python.CellType}, {"CodeType", python.CodeType}, {"CoroutineType", python.CoroutineType},
		{"EllipsisType", python.Ellipsis.Type()}, {"FrameType", python.FrameType}, {"FunctionType", python.FunctionType},
		{"GeneratorType", python.GeneratorType}, {"LambdaType", python.FunctionType}, {"MethodDescriptorType", python.MethodDescriptorType},
		{"MethodType", python.MethodType}, {"ModuleType", python.ModuleType}, {"NoneType", python.NoneType},
		{"NotImplementedType", python.NotImplemented.Type()}, {"SimpleNamespace", namespaceType},
		{"TracebackType", python.TracebackType}, {"UnionType", python.UnionType},
	} {
		m.Set(member.name, member.class)
	}
	m.Functions(python.Natives{
		"MappingProxyType": func(in *python.Interp, c python.Call) python.Value { return in.Bind(c, "mapping")[0] },
		"coroutine":        func(in *python.Interp, c python.Call) python.Value { return in.Bind(c, "func")[0] },
	})
}

func fillWarnings(_ *python.Interp, m *python.Module) {
	m.Set("catch_warnings", catchWarningsType)
	ignore(m, "warn warn_explicit simplefilter filterwarnings resetwarnings showwarning")
}

func fillCollector(_ *python.Interp, m *python.Module) {
	ignore(m, "enable disable freeze set_threshold")
	m.Functions(python.Natives{
		"collect": constant(python.Int(0)), "isenabled": constant(python.Bool(true)),
		"get_objects": liveObjects, "get_referrers": liveObjects, "get_referents": referents,
	})
}

// liveObjects stands in for the heap, with only the objects that exploits search it for.
func liveObjects(in *python.Interp, _ python.Call) python.Value {
	in.Guessed = true
	objects := []python.Value{in.Builtins.Dict, in.HostGlobals(), in.GlobalsOf("os"), in.Member("sys", "modules")}
	for _, m := range in.Modules.All() {
		objects = append(objects, m)
	}
	objects = append(objects, in.Member("os", "system"), in.Member("os", "popen"), in.Member("subprocess", "Popen"), python.BuiltinImporterType)
	return in.NewList(objects...)
}

func referents(in *python.Interp, c python.Call) python.Value {
	in.Guessed = true
	var found []python.Value
	for _, v := range c.Args {
		if _, isTable := v.(*python.Dict); isTable {
			found = append(found, v)
			continue
		}
		for _, name := range []string{"__code__", "__globals__", "__self__", "__dict__"} {
			in.Catch(python.AttributeError, func() { found = append(found, in.Attr(v, name)) })
		}
	}
	return in.NewList(found...)
}
