package stdlib

import (
	"strings"

	"antlion/internal/sim/python"
)

// An annotation is any of typing's forms. Subscripting or joining one gives it back.
var annotationType = python.NewType("typing._SpecialForm", python.ObjectType)

const typingForms = `Any Callable ClassVar Dict Final FrozenSet Iterable Iterator List Literal Mapping NoReturn Optional
	Sequence Set Tuple Type Union Annotated Generator Awaitable Coroutine DefaultDict Deque Self`

func init() {
	self := func(_ *python.Interp, c python.Call) python.Value { return c.Receiver }
	annotationType.Partial = true
	annotationType.Methods(python.Natives{"__getitem__": self, "__or__": self, "__ror__": self})
	form := &python.Object{Class: annotationType}
	modules["typing"] = func(_ *python.Interp, m *python.Module) {
		m.Python = true
		for name := range strings.FieldsSeq(typingForms) {
			m.Set(name, form)
		}
		m.Set("TYPE_CHECKING", python.Bool(false))
		m.Functions(python.Natives{
			"TypeVar": func(*python.Interp, python.Call) python.Value { return form },
			"cast":    func(in *python.Interp, c python.Call) python.Value { return in.Bind(c, "typ", "val")[1] },
		})
	}
	abstractBase := python.NewType("abc.ABC", python.ObjectType)
	modules["abc"] = func(_ *python.Interp, m *python.Module) {
		m.Python = true
		m.Set("ABC", abstractBase)
		m.Set("ABCMeta", python.TypeType)
		m.Functions(python.Natives{"abstractmethod": firstArgument})
	}
}
