package stdlib

import (
	"slices"

	"antlion/internal/sim/pysyntax"
	"antlion/internal/sim/python"
)

var (
	counterType = python.NewType("collections.Counter", python.DictType)
	dequeType   = python.NewType("collections.deque", python.ListType)
)

func fillCollections(_ *python.Interp, m *python.Module) {
	m.Functions(python.Natives{"namedtuple": namedtuple})
	m.Classes(counterType, defaultDictType, orderedDictType, dequeType)
}

var defaultDictType = python.NewType("collections.defaultdict", python.DictType).
	Constant("default_factory", python.None).Methods(python.Natives{
	"__init__": func(in *python.Interp, c python.Call) python.Value {
		if len(c.Args) > 0 {
			in.SetAttr(c.Receiver, python.Const("default_factory"), c.Args[0], "")
			in.CallKw(in.Attr(c.Self, "update"), c.Args[1:], c.Kwargs)
		}
		return nil
	},
	"copy": func(in *python.Interp, c python.Call) python.Value {
		return in.Call(c.Receiver.Type(), in.Attr(c.Receiver, "default_factory"), c.Self)
	},
	"__missing__": func(in *python.Interp, c python.Call) python.Value {
		key, factory := in.Bind(c, "key")[0], in.Attr(c.Receiver, "default_factory")
		if factory == python.None {
			in.Throw(in.NewException(python.KeyError, key))
		}
		v := in.Call(factory)
		in.SetItem(c.Self, key, v)
		return v
	},
	"__repr__": func(in *python.Interp, c python.Call) python.Value {
		factory := in.Attr(c.Receiver, "default_factory")
		return in.NewStr("defaultdict(" + in.Repr(factory) + ", " + in.Repr(c.Self) + ")")
	},
})

var orderedDictType = python.NewType("collections.OrderedDict", python.DictType).Methods(python.Natives{
	"__repr__": func(in *python.Interp, c python.Call) python.Value { return wrappedRepr(in, c, c.Self) },
	"move_to_end": func(in *python.Interp, c python.Call) python.Value {
		args := in.Bind(c, "key", "last?")
		moved := in.CallMethod(c.Self, "pop", args[0])
		if args[1] == nil || in.Truth(args[1]) {
			in.SetItem(c.Self, args[0], moved)
			return nil
		}
		rest := in.CallMethod(c.Self, "copy")
		in.CallMethod(c.Self, "clear")
		in.SetItem(c.Self, args[0], moved)
		return in.CallMethod(c.Self, "update", rest)
	},
	"popitem": func(in *python.Interp, c python.Call) python.Value {
		if in.Len(c.Self) == 0 {
			in.Raise(python.KeyError, "dictionary is empty")
		}
		if last := in.Bind(c, "last?")[0]; last == nil || in.Truth(last) {
			return in.CallMethod(c.Self, "popitem")
		}
		key := in.Next(in.Iter(c.Self))
		return in.NewTuple(key, in.CallMethod(c.Self, "pop", key))
	},
	"copy": copyAsOwnClass,
})

// wrappedRepr shows content inside the name of the receiver's class.
func wrappedRepr(in *python.Interp, c python.Call, content python.Value) python.Value {
	inner := in.Repr(content)
	if inner == "{}" {
		inner = ""
	}
	return in.NewStr(c.Receiver.Type().Name + "(" + inner + ")")
}

func defineCounter() {
	tally := func(op pysyntax.Operator) python.Native {
		return func(in *python.Interp, c python.Call) python.Value {
			add := func(key, n python.Value) { in.SetItem(c.Self, key, in.Binary(op, in.Item(c.Receiver, key), n)) }
			if source := c.Arg(0); python.Given(source) && source.Type().Extends(python.DictType) {
				for key, n := range in.Mapping(source) {
					add(key, n)
				}
			} else if python.Given(source) {
				for key := range in.Each(in.Known(source)) {
					add(key, python.Int(1))
				}
			}
			for _, k := range c.Kwargs {
				add(python.Const(k.Name), k.Value)
			}
			return nil
		}
	}
	count := &python.Builtin{Name: "count", Fn: func(in *python.Interp, c python.Call) python.Value { return in.Item(c.Args[0], python.Int(1)) }}
	mostCommon := func(in *python.Interp, c python.Call) python.Value {
		items := in.NewList(in.Collect(in.CallMethod(c.Self, "items"))...)
		in.CallKw(in.Attr(items, "sort"), nil, []python.Kwarg{{Name: "key", Value: count}, {Name: "reverse", Value: python.Bool(true)}})
		items.Items = items.Items[:min(len(items.Items), max(0, in.IntOr(in.Bind(c, "n?")[0], len(items.Items))))]
		return items
	}
	combine := func(merge func(in *python.Interp, a, b python.Value) python.Value) python.Native {
		return func(in *python.Interp, c python.Call) python.Value {
			other, result := in.Bind(c, "other")[0], in.Call(counterType)
			for _, key := range slices.Concat(in.Collect(c.Self), in.Collect(other)) {
				if n := merge(in, in.Item(c.Receiver, key), in.Item(other, key)); in.Less(python.Int(0), n) {
					in.SetItem(result, key, n)
				}
			}
			return result
		}
	}
	arithmetic := func(op pysyntax.Operator) python.Native {
		return combine(func(in *python.Interp, a, b python.Value) python.Value { return in.Binary(op, a, b) })
	}
	extreme := func(larger bool) python.Native {
		return combine(func(in *python.Interp, a, b python.Value) python.Value {
			if in.Less(a, b) == larger {
				return b
			}
			return a
		})
	}
	counterType.Partial = true
	counterType.Methods(python.Natives{
		"__init__": tally(pysyntax.Add), "update": tally(pysyntax.Add), "subtract": tally(pysyntax.Sub), "most_common": mostCommon,
		"__add__": arithmetic(pysyntax.Add), "__sub__": arithmetic(pysyntax.Sub), "__and__": extreme(false), "__or__": extreme(true),
		"copy": copyAsOwnClass,
		"elements": func(in *python.Interp, c python.Call) python.Value {
			runs := mapped(in, c.Self, func(key python.Value) python.Value {
				return in.Binary(pysyntax.Mult, in.NewTuple(key), in.Item(c.Self, key))
			})
			return in.NewIterator(nil, chained(in, in.NewIterator(nil, runs)))
		},
		"__missing__": func(*python.Interp, python.Call) python.Value { return python.Int(0) },
		"__repr__": func(in *python.Interp, c python.Call) python.Value {
			return wrappedRepr(in, c, in.Call(python.DictType, mostCommon(in, c)))
		},
		"total": func(in *python.Interp, c python.Call) python.Value {
			return in.CallMethod(in.Builtins, "sum", in.CallMethod(c.Self, "values"))
		},
	})
}

func defineDeque() {
	// bounded wraps a change that may push items out at the other end.
	bounded := func(fromLeft bool, change func(in *python.Interp, list *python.List, arg python.Value)) python.Native {
		return func(in *python.Interp, c python.Call) python.Value {
			list := c.Self.(*python.List)
			change(in, list, in.Bind(c, "x")[0])
			limit := in.IntOr(in.Attr(c.Receiver, "maxlen"), len(list.Items))
			if over := len(list.Items) - max(0, limit); over > 0 && fromLeft {
				list.Items = list.Items[:len(list.Items)-over]
			} else if over > 0 {
				list.Items = list.Items[over:]
			}
			return nil
		}
	}
	dequeType.Partial = true
	dequeType.Constant("maxlen", python.None).Methods(python.Natives{
		"__init__": func(in *python.Interp, c python.Call) python.Value {
			args := in.Bind(c, "iterable?", "maxlen?")
			if args[1] != nil {
				in.SetAttr(c.Receiver, python.Const("maxlen"), args[1], "")
			}
			if args[0] != nil {
				in.CallMethod(c.Receiver, "extend", args[0])
			}
			return nil
		},
		"append": bounded(false, func(in *python.Interp, list *python.List, v python.Value) { in.CallMethod(list, "append", v) }),
		"extend": bounded(false, func(in *python.Interp, list *python.List, v python.Value) { in.CallMethod(list, "extend", v) }),
		"appendleft": bounded(true, func(in *python.Interp, list *python.List, v python.Value) {
			in.CallMethod(list, "insert", python.Int(0), v)
		}),
		"extendleft": func(in *python.Interp, c python.Call) python.Value {
			for _, item := range in.Collect(in.Bind(c, "iterable")[0]) {
				in.CallMethod(c.Receiver, "appendleft", item)
			}
			return nil
		},
		"rotate": func(in *python.Interp, c python.Call) python.Value {
			n, list := in.IntOr(in.Bind(c, "n?")[0], 1), c.Self.(*python.List)
			if size := len(list.Items); size > 0 {
				in.Budget.Scan(size * python.SlotSize)
				cut := (size - n%size) % size
				for _, part := range [][]python.Value{list.Items[:cut], list.Items[cut:], list.Items} {
					slices.Reverse(part)
				}
			}
			return nil
		},
		"copy": func(in *python.Interp, c python.Call) python.Value {
			return in.Call(c.Receiver.Type(), c.Self, in.Attr(c.Receiver, "maxlen"))
		},
		"pop": func(in *python.Interp, c python.Call) python.Value {
			if in.Bind(c); in.Len(c.Self) == 0 {
				in.Raise(python.IndexError, "pop from an empty deque")
			}
			return in.CallMethod(c.Self, "pop")
		},
		"popleft": func(in *python.Interp, c python.Call) python.Value {
			list := c.Self.(*python.List)
			if len(list.Items) == 0 {
				in.Raise(python.IndexError, "pop from an empty deque")
			}
			first := list.Items[0]
			list.Items = list.Items[1:]
			return first
		},
		"__repr__": func(in *python.Interp, c python.Call) python.Value {
			if limit := in.Attr(c.Receiver, "maxlen"); limit != python.None {
				return in.NewStr("deque(" + in.Repr(c.Self) + ", maxlen=" + in.Repr(limit) + ")")
			}
			return wrappedRepr(in, c, c.Self)
		},
	})
}

func copyAsOwnClass(in *python.Interp, c python.Call) python.Value {
	return in.Call(c.Receiver.Type(), c.Self)
}
