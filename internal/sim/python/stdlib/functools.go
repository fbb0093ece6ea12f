package stdlib

import (
	"slices"

	"antlion/internal/sim/pysyntax"
	"antlion/internal/sim/python"
)

// closure returns a function that another one made.
func closure(in *python.Interp, module, name string, fn python.Native) python.Value {
	in.Budget.Alloc(2 * python.ObjectSize)
	return &python.Builtin{Name: name, Module: module, Fn: fn, Python: true}
}

func firstArgument(in *python.Interp, c python.Call) python.Value {
	return in.Bind(c, "value", "...")[0]
}

func fillFunctools(_ *python.Interp, m *python.Module) {
	m.Functions(python.Natives{
		"reduce": reduce, "partial": partial, "wraps": wraps, "lru_cache": memoize, "cache": memoize,
	})
	m.Functions(python.Natives{
		"cmp_to_key": comparisonKey, "total_ordering": totalOrdering, "cached_property": cachedProperty,
	})
}

func fillContextlib(_ *python.Interp, m *python.Module) {
	m.Functions(python.Natives{
		"contextmanager": func(in *python.Interp, outer python.Call) python.Value {
			fn := firstArgument(in, outer)
			return closure(in, "contextlib", "helper", func(in *python.Interp, c python.Call) python.Value {
				return in.NewObject(contextManagerType, "gen", in.CallKw(fn, c.Args, c.Kwargs))
			})
		},
		"suppress": func(in *python.Interp, c python.Call) python.Value {
			return in.NewObject(contextManagerType, "_exceptions", in.NewTuple(c.Args...))
		},
	})
}

func fillCopy(_ *python.Interp, m *python.Module) {
	m.Functions(python.Natives{
		"copy": func(in *python.Interp, c python.Call) python.Value { return duplicate(in, firstArgument(in, c), nil) },
		"deepcopy": func(in *python.Interp, c python.Call) python.Value {
			return duplicate(in, firstArgument(in, c), copies{})
		},
	})
}

var keyWrapperType = python.NewType("functools.KeyWrapper", python.ObjectType).
	Comparisons(func(in *python.Interp, op pysyntax.Operator, self, other python.Value) python.Value {
		return in.Compare(op, in.Call(in.Attr(self, "cmp"), in.Attr(self, "obj"), in.Attr(other, "obj")), python.Int(0))
	})

var cachedPropertyType = python.NewType("functools.cached_property", python.ObjectType).
	Methods(python.Natives{"__get__": func(in *python.Interp, c python.Call) python.Value {
		instance, fn := firstArgument(in, c), in.Attr(c.Self, "func")
		if instance == python.None {
			return c.Self
		}
		v := in.Call(fn, instance)
		in.SetAttr(instance, in.Name(in.Attr(fn, "__name__")), v, "")
		return v
	}})

var contextManagerType = python.NewType("contextlib._GeneratorContextManager", python.ObjectType).
	Methods(python.Natives{
		"__enter__": func(in *python.Interp, c python.Call) python.Value {
			if body := in.FindAttr(c.Self, "gen"); body != nil {
				return in.Next(body)
			}
			return nil
		},
		"__exit__": exitContext,
	})

func reduce(in *python.Interp, c python.Call) python.Value {
	args := in.Bind(c, "function", "iterable", "initial?")
	total := args[2]
	for item := range in.Each(args[1]) {
		if total == nil {
			total = item
		} else {
			total = in.Call(args[0], total, item)
		}
	}
	if total == nil {
		in.Raise(python.TypeError, "reduce() of empty iterable with no initial value")
	}
	return total
}

func partial(in *python.Interp, fixed python.Call) python.Value {
	fn := firstArgument(in, python.Call{Name: fixed.Name, Args: fixed.Args})
	in.Budget.AllocEach(len(fixed.Args)+len(fixed.Kwargs), python.SlotSize)
	return closure(in, "functools", "partial", func(in *python.Interp, c python.Call) python.Value {
		in.Budget.Step(len(fixed.Args) + len(fixed.Kwargs)*(1+len(c.Kwargs)))
		kept := slices.DeleteFunc(slices.Clone(fixed.Kwargs), func(k python.Kwarg) bool { return c.Kwarg(k.Name) != nil })
		return in.CallKw(fn, slices.Concat(fixed.Args[1:], c.Args), append(kept, c.Kwargs...))
	})
}

func wraps(in *python.Interp, outer python.Call) python.Value {
	wrapped := firstArgument(in, outer)
	return closure(in, "functools", "update_wrapper", func(in *python.Interp, c python.Call) python.Value {
		wrapper := firstArgument(in, c)
		if fn, ok := wrapper.(*python.Function); ok {
			if name, ok := in.FindAttr(wrapped, "__name__").(*python.Str); ok {
				fn.Name = name.Text
			}
			in.SetAttr(fn, python.Const("__doc__"), python.OrNone(in.FindAttr(wrapped, "__doc__")), "")
			in.SetAttr(fn, python.Const("__wrapped__"), wrapped, "")
		}
		return wrapper
	})
}

// memoize is cache, and lru_cache with or without its size.
func memoize(in *python.Interp, outer python.Call) python.Value {
	fn := outer.Arg(0)
	if fn == nil || !python.Callable(fn) {
		return closure(in, "functools", "decorating_function", memoize)
	}
	results := in.NewDict()
	return closure(in, "functools", "wrapper", func(in *python.Interp, c python.Call) python.Value {
		if len(c.Kwargs) > 0 {
			return in.CallKw(fn, c.Args, c.Kwargs)
		}
		key := in.NewTuple(c.Args...)
		result := results.Get(in, key)
		if result == nil {
			result = in.Call(fn, c.Args...)
			results.Set(in, key, result)
		}
		return result
	})
}

func exitContext(in *python.Interp, c python.Call) python.Value {
	raised, body := in.Bind(c, "type", "value", "traceback")[1], in.FindAttr(c.Self, "gen")
	switch {
	case body == nil:
		return python.Bool(in.IsInstance(raised, in.Attr(c.Self, "_exceptions")))
	case raised == python.None:
		in.Next(body)
		return nil
	}
	return python.Bool(in.Catch(python.StopIteration, func() { in.CallMethod(body, "throw", raised) }))
}

// copies holds what a deep copy has made so far, by original. It is nil for a shallow copy.
type copies map[python.Value]python.Value

func duplicate(in *python.Interp, v python.Value, made copies) python.Value {
	defer in.Budget.Leave(in.Budget.Enter())
	if twin := made[v]; twin != nil {
		return twin
	}
	inner := func(item python.Value) python.Value {
		if made != nil {
			return duplicate(in, item, made)
		}
		return item
	}
	remember := func(twin python.Value) {
		if made != nil {
			made[v] = twin
		}
	}
	switch v := v.(type) {
	case *python.Tuple:
		return in.Call(v.Type(), in.NewIterator(nil, mapped(in, v, inner)))
	case *python.List:
		list := in.NewList()
		remember(list)
		in.CallMethod(list, "extend", in.NewIterator(nil, mapped(in, v, inner)))
		return list
	case *python.Dict:
		d := in.NewDict()
		remember(d)
		for key, item := range in.Mapping(v) {
			d.Set(in, key, inner(item))
		}
		return d
	case *python.Object:
		twin := in.NewObject(v.Class)
		// Base is copied first, since a native method must never see a copy that lacks it.
		if v.Base != nil {
			twin.Base = duplicate(in, v.Base, made)
		}
		if remember(twin); v.Dict != nil {
			twin.Dict = duplicate(in, v.Dict, made).(*python.Dict)
		}
		return twin
	}
	if v.Type().Lookup("copy") != nil {
		return in.CallMethod(v, "copy")
	}
	return v
}

func cachedProperty(in *python.Interp, c python.Call) python.Value {
	return in.NewObject(cachedPropertyType, "func", firstArgument(in, c))
}

func comparisonKey(in *python.Interp, outer python.Call) python.Value {
	compare := firstArgument(in, outer)
	return closure(in, "functools", "K", func(in *python.Interp, c python.Call) python.Value {
		return in.NewObject(keyWrapperType, "cmp", compare, "obj", firstArgument(in, c))
	})
}

var orderings = []struct {
	name          string
	op            pysyntax.Operator
	less, orEqual bool
}{{"__lt__", pysyntax.Lt, true, false}, {"__le__", pysyntax.LtE, true, true}, {"__gt__", pysyntax.Gt, false, false}, {"__ge__", pysyntax.GtE, false, true}}

func totalOrdering(in *python.Interp, outer python.Call) python.Value {
	class := classOf(in, firstArgument(in, outer))
	for _, root := range orderings {
		if _, own := class.Lookup(root.name).(*python.Function); !own {
			continue
		}
		for _, derived := range orderings {
			defineMissing(in, class, derived.name, func(in *python.Interp, c python.Call) python.Value {
				other := firstArgument(in, c)
				answer := in.CallMethod(c.Self, root.name, other)
				if answer == python.NotImplemented {
					return answer
				}
				holds := in.Truth(answer)
				if holds == root.orEqual && in.Equal(c.Self, other) {
					return python.Bool(derived.orEqual)
				}
				return python.Bool(holds == (root.less == derived.less))
			})
		}
		return class
	}
	in.Raise(python.ValueError, "must define at least one ordering operation: < > <= >=")
	return nil
}
