package stdlib

import (
	"cmp"
	"slices"
	"strings"

	"antlion/internal/sim/python"
)

const typingForms = `Any Callable ClassVar Dict Final FrozenSet Iterable Iterator List Literal Mapping NoReturn Optional
	Sequence Set Tuple Type Union Annotated Generator Awaitable Coroutine DefaultDict Deque Self`

func receiver(_ *python.Interp, c python.Call) python.Value { return c.Receiver }

var annotationForm = &python.Object{Class: annotationType}

// annotationType is the type of all of typing's forms. Subscripting or joining one gives it back.
var annotationType = partialType("typing._SpecialForm").
	Methods(python.Natives{"__getitem__": receiver, "__or__": receiver, "__ror__": receiver})

var typedDictType = python.NewType("typing.TypedDict", python.ObjectType).
	StaticMethods(python.Natives{"__new__": func(in *python.Interp, c python.Call) python.Value {
		return in.CallKw(python.DictType, c.Args[min(1, len(c.Args)):], c.Kwargs)
	}})

var namedTupleMeta = python.NewType("typing.NamedTupleMeta", python.TypeType).
	StaticMethods(python.Natives{"__new__": typedTuple})

var genericMeta = python.NewType("typing._ProtocolMeta", abstractMeta).Methods(python.Natives{"__getitem__": receiver})

var abstractMeta = python.NewType("abc.ABCMeta", python.TypeType).
	Methods(python.Natives{"__call__": instantiateConcrete})

func fillTyping(in *python.Interp, m *python.Module) {
	libraryClass(in, m, namedTupleMeta, "NamedTuple")
	m.Set("TypedDict", typedDictType)
	for _, name := range []string{"Generic", "Protocol"} {
		libraryClass(in, m, genericMeta, name)
	}
	m.SetEach(typingForms, annotationForm)
	m.Set("TYPE_CHECKING", python.Bool(false))
	m.Functions(python.Natives{
		"TypeVar":        func(*python.Interp, python.Call) python.Value { return annotationForm },
		"get_type_hints": typeHints,
		"cast":           func(in *python.Interp, c python.Call) python.Value { return in.Bind(c, "typ", "val")[1] },
	})
}

// typeHints evaluates the annotations that are strings.
func typeHints(in *python.Interp, c python.Call) python.Value {
	hints := in.NewDict()
	annotations := in.FindAttr(firstArgument(in, c), "__annotations__")
	if annotations == nil {
		return hints
	}
	for name, hint := range in.Mapping(annotations) {
		if _, quoted := hint.(*python.Str); quoted {
			hint = in.Run(in.CodeOf(hint, "<string>", c.Name, true), in.Caller().Globals, nil)
		}
		hints.Set(in, name, hint)
	}
	return hints
}

func fillABC(in *python.Interp, m *python.Module) {
	libraryClass(in, m, abstractMeta, "ABC")
	m.Set("ABCMeta", abstractMeta)
	m.Functions(python.Natives{"abstractmethod": func(in *python.Interp, c python.Call) python.Value {
		fn := firstArgument(in, c)
		in.SetAttr(fn, python.Const(abstractMark), python.Bool(true), "")
		return fn
	}})
}

const abstractMark = "__isabstractmethod__"

func typedTuple(in *python.Interp, c python.Call) python.Value {
	args := in.Bind(c, "cls", "name", "bases", "namespace")
	namespace, defaults := in.NewDict(), in.NewDict()
	for key, v := range in.Mapping(args[3]) {
		namespace.Set(in, key, v)
	}
	fields := in.Collect(cmp.Or[python.Value](namespace.Name("__annotations__"), in.NewTuple()))
	for _, name := range fields {
		if v := namespace.Delete(in, name); v != nil {
			defaults.Set(in, name, v)
		}
	}
	namespace.SetName("_fields", in.NewTuple(fields...))
	namespace.SetName("_field_defaults", defaults)
	return in.NewClass(python.TypeType, in.Text(args[1]), []python.Value{recordBase}, namespace, nil)
}

func instantiateConcrete(in *python.Interp, c python.Call) python.Value {
	class, missing := classOf(in, c.Self), []string{}
	for _, ancestor := range class.MRO {
		if !ancestor.Own() {
			continue
		}
		for _, name := range ancestor.Names() {
			in.Budget.Step(len(class.MRO))
			if fn, ok := class.Lookup(name).(*python.Function); ok && in.FindAttr(fn, abstractMark) == python.Bool(true) {
				missing = append(missing, name)
			}
		}
	}
	slices.Sort(missing)
	if missing = slices.Compact(missing); len(missing) > 0 {
		noun := "method"
		if len(missing) > 1 {
			noun = "methods"
		}
		in.Raise(python.TypeError, "Can't instantiate abstract class %s without an implementation for abstract %s '%s'", class.Name, noun, strings.Join(missing, "', '"))
	}
	return in.CallKw(python.TypeType.Lookup("__call__"), append([]python.Value{class}, c.Args...), c.Kwargs)
}
