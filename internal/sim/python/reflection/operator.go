package reflection

import (
	"slices"
	"strings"

	py "antlion/internal/sim/pysyntax"
	"antlion/internal/sim/python"
)

// The callable classes of the operator module.
var (
	AttrGetterType   = accessorType("operator.attrgetter", getAttrs)
	MethodCallerType = accessorType("operator.methodcaller", callMethod)
	itemGetterType   = accessorType("operator.itemgetter", getItems)
)

func getAttrs(in *python.Interp, made python.Call, v python.Value) python.Value {
	return oneOrTuple(in, made.Args, func(path python.Value) python.Value {
		return follow(in, v, splitPath(in, in.Name(path), "."), "attrgetter")
	})
}

func callMethod(in *python.Interp, made python.Call, v python.Value) python.Value {
	method := in.Reach(v, in.Name(made.Args[0]), "methodcaller")
	return in.CallReported(method, python.Call{Args: made.Args[1:], Kwargs: made.Kwargs})
}

func getItems(in *python.Interp, made python.Call, v python.Value) python.Value {
	return oneOrTuple(in, made.Args, func(key python.Value) python.Value { return in.Item(v, key) })
}

// An accessor is an attrgetter, itemgetter or methodcaller.
type accessor struct {
	class *python.Type
	made  python.Call
}

func (a *accessor) Type() *python.Type { return a.class }

func accessorType(name string, apply func(*python.Interp, python.Call, python.Value) python.Value) *python.Type {
	class := python.NewType(name, python.ObjectType)
	return class.Constructor(func(in *python.Interp, c python.Call) python.Value {
		in.Bind(python.Call{Name: c.Name, Args: c.Args}, "first", "...")
		in.Budget.AllocEach(len(c.Args)+len(c.Kwargs)+4, python.SlotSize)
		return &accessor{class, python.Call{Args: slices.Clone(c.Args), Kwargs: slices.Clone(c.Kwargs)}}
	}).Methods(python.Natives{"__call__": func(in *python.Interp, c python.Call) python.Value {
		return apply(in, c.Self.(*accessor).made, in.Bind(c, "object")[0])
	}})
}

func oneOrTuple(in *python.Interp, keys []python.Value, get func(python.Value) python.Value) python.Value {
	if len(keys) == 1 {
		return get(keys[0])
	}
	result := in.NewTuple(make([]python.Value, len(keys))...)
	for i, key := range keys {
		result.Items[i] = get(key)
	}
	return result
}

// splitPath returns the names in a dotted path, each with the origin of the whole.
func splitPath(in *python.Interp, path *python.Str, separators string) (names []*python.Str) {
	in.Budget.Step(1 + len(path.Text)/4)
	for name := range strings.FieldsFuncSeq(path.Text, func(r rune) bool { return strings.ContainsRune(separators, r) }) {
		in.Afford(len(names), python.ObjectSize)
		names = append(names, &python.Str{Text: name, Origin: path.Origin})
	}
	return names
}

func follow(in *python.Interp, v python.Value, path []*python.Str, via string) python.Value {
	for _, name := range path {
		v = in.Reach(v, name, via)
	}
	return v
}

var (
	binaryOperators = map[string]py.Operator{
		"add": py.Add, "concat": py.Add, "sub": py.Sub, "mul": py.Mult, "matmul": py.MatMult, "truediv": py.Div, "floordiv": py.FloorDiv,
		"mod": py.Mod, "pow": py.Pow, "lshift": py.LShift, "rshift": py.RShift, "and_": py.BitAnd, "or_": py.BitOr, "xor": py.BitXor,
	}
	comparisons = map[string]py.Operator{
		"eq": py.Eq, "ne": py.NotEq, "lt": py.Lt, "le": py.LtE, "gt": py.Gt, "ge": py.GtE, "is_": py.Is, "is_not": py.IsNot,
	}
	unaryOperators = map[string]py.Operator{"neg": py.USub, "pos": py.UAdd, "inv": py.Invert, "invert": py.Invert, "not_": py.Not}
)

func twoOperands(apply func(in *python.Interp, a, b python.Value) python.Value) python.Native {
	return func(in *python.Interp, c python.Call) python.Value {
		args := in.Bind(c, "a", "b")
		return apply(in, args[0], args[1])
	}
}

func fillOperator(_ *python.Interp, m *python.Module) {
	functions := operatorFunctions()
	for name, op := range binaryOperators {
		functions[name] = twoOperands(func(in *python.Interp, a, b python.Value) python.Value { return in.Binary(op, a, b) })
		inPlace := "i" + strings.TrimSuffix(name, "_")
		special := "__" + strings.Replace(inPlace, "concat", "add", 1) + "__"
		functions[inPlace] = twoOperands(func(in *python.Interp, a, b python.Value) python.Value {
			if result := in.Special(a, special, b); result != nil && result != python.NotImplemented {
				return result
			}
			return in.Binary(op, a, b)
		})
	}
	for name, op := range comparisons {
		functions[name] = twoOperands(func(in *python.Interp, a, b python.Value) python.Value { return in.Compare(op, a, b) })
	}
	for name, op := range unaryOperators {
		functions[name] = func(in *python.Interp, c python.Call) python.Value { return in.Unary(op, in.Bind(c, "a")[0]) }
	}
	m.Functions(functions)
	m.Classes(AttrGetterType, itemGetterType, MethodCallerType)
	m.Dict.Missing = func(key string) python.Value {
		if name := strings.Trim(key, "_"); key == "__"+name+"__" {
			for _, plain := range []string{name, name + "_"} {
				if functions[plain] != nil {
					return m.Dict.Name(plain)
				}
			}
		}
		return nil
	}
}

func operatorFunctions() python.Natives {
	return python.Natives{
		"getitem":  twoOperands((*python.Interp).Item),
		"contains": twoOperands(func(in *python.Interp, a, b python.Value) python.Value { return in.Compare(py.In, b, a) }),
		"delitem": twoOperands(func(in *python.Interp, a, b python.Value) python.Value {
			in.DelItem(a, b)
			return nil
		}),
		"setitem": func(in *python.Interp, c python.Call) python.Value {
			args := in.Bind(c, "a", "b", "c")
			in.SetItem(args[0], args[1], args[2])
			return nil
		},
		"countOf": twoOperands(func(in *python.Interp, a, b python.Value) python.Value {
			return in.CallMethod(in.NewList(in.Collect(a)...), "count", b)
		}),
		"indexOf": twoOperands(func(in *python.Interp, a, b python.Value) python.Value {
			i := slices.IndexFunc(in.Collect(in.Known(a)), func(item python.Value) bool { return in.Equal(item, b) })
			if i < 0 {
				in.Raise(python.ValueError, "sequence.index(x): x not in sequence")
			}
			return python.Int(i)
		}),
		"truth": func(in *python.Interp, c python.Call) python.Value {
			return in.Call(python.BoolType, in.Bind(c, "a")[0])
		},
		"index": func(in *python.Interp, c python.Call) python.Value { return in.NewInt(in.Big(in.Bind(c, "a")[0])) },
		"abs": func(in *python.Interp, c python.Call) python.Value {
			return in.Call(in.Member("builtins", "abs"), in.Bind(c, "a")[0])
		},
		"call": func(in *python.Interp, c python.Call) python.Value {
			fn := in.Bind(python.Call{Name: c.Name, Args: c.Args}, "obj", "...")[0]
			return in.CallReported(fn, python.Call{Args: c.Args[1:], Kwargs: c.Kwargs})
		},
	}
}
