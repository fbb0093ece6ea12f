package python

import (
	"cmp"

	"antlion/internal/lists"
	py "antlion/internal/sim/pysyntax"
)

var callableIteratorType = NewIteratorType("callable_iterator")

// iteratorFor returns an iterator for the class being constructed, or for its built-in base.
func (in *Interp) iteratorFor(c Call, next func() Value) Value {
	return in.NewIterator(constructorOf(c.Self.(*Type)), next)
}

func newEnumerate(in *Interp, c Call) Value {
	args := in.Bind(c, "iterable", "start?")
	source, count := in.Iter(args[0]), Value(Int(0))
	if args[1] != nil {
		count = in.NewInt(in.Big(args[1]))
	}
	return in.iteratorFor(c, func() Value {
		item := in.Next(source)
		if item == nil {
			return nil
		}
		pair := in.NewTuple(count, item)
		count = in.Binary(py.Add, count, Int(1))
		return pair
	})
}

func newFilter(in *Interp, c Call) Value {
	args := in.bindPositional(c, "function", "iterable")
	test, source := args[0], in.Iter(args[1])
	return in.iteratorFor(c, func() Value {
		for {
			if item := in.Next(source); item == nil || in.Truth(in.SortKey(test, item)) {
				return item
			}
		}
	})
}

func (in *Interp) iterEach(iterables []Value) []Value {
	in.Budget.AllocEach(len(iterables), SlotSize)
	return lists.Map(iterables, in.Iter)
}

// nextOfEach takes an item from each iterator, and stops at one that has ended.
func (in *Interp) nextOfEach(iterators []Value) []Value {
	var row []Value
	for _, it := range iterators {
		item := in.Next(it)
		if item == nil {
			break
		}
		row = append(row, item)
	}
	return row
}

func newMap(in *Interp, c Call) Value {
	if len(c.Args) < 2 {
		in.Raise(TypeError, "map() must have at least two arguments.")
	}
	fn, sources := c.Args[0], in.iterEach(c.Args[1:])
	return in.iteratorFor(c, func() Value {
		if row := in.nextOfEach(sources); len(row) == len(sources) {
			return in.Call(fn, row...)
		}
		return nil
	})
}

func newZip(in *Interp, c Call) Value {
	strict := in.Flag(in.Bind(Call{Name: c.Name, Kwargs: c.Kwargs}, "strict?")[0])
	sources := in.iterEach(c.Args)
	return in.iteratorFor(c, func() Value {
		row := in.nextOfEach(sources)
		switch {
		case len(sources) == 0:
		case len(row) == len(sources):
			return in.NewTuple(row...)
		case strict && len(row) > 0:
			in.zipMismatch(len(row), "shorter")
		case strict:
			for i, it := range sources[1:] {
				if in.Next(it) != nil {
					in.zipMismatch(i+1, "longer")
				}
			}
		}
		return nil
	})
}

func (in *Interp) zipMismatch(position int, how string) {
	if position == 1 {
		in.Raise(ValueError, "zip() argument 2 is %s than argument 1", how)
	}
	in.Raise(ValueError, "zip() argument %d is %s than arguments 1-%d", position+1, how, position)
}

func newReversed(in *Interp, c Call) Value {
	v := in.bindPositional(c, "sequence")[0]
	// For a subclass the iterator is wrapped, or Constructor would take one of another type as the instance's Base.
	if it := in.Special(v, "__reversed__"); it != nil && c.Self.(*Type).Own() {
		return in.iteratorFor(c, func() Value { return in.Next(it) })
	} else if it != nil {
		return it
	}
	if v.Type().Lookup("__getitem__") == nil {
		in.Raise(TypeError, "'%s' object is not reversible", v.Type().Name)
	}
	i := in.Len(v)
	return in.iteratorFor(c, func() Value {
		if i--; i < 0 {
			return nil
		}
		return in.Item(v, Int(i))
	})
}

func builtinIter(in *Interp, c Call) Value {
	args := in.bindPositional(c, "object", "sentinel?")
	source, sentinel := args[0], args[1]
	if sentinel == nil {
		return in.Iter(in.knownAsGiven(source))
	}
	if !Callable(source) {
		in.Raise(TypeError, "iter(v, w): v must be callable")
	}
	unknown := false
	return in.NewIterator(callableIteratorType, func() Value {
		if unknown {
			return nil
		}
		item := in.Call(source)
		if unknown = OriginOf(item).Unknown; in.Equal(item, sentinel) {
			return nil
		}
		return item
	})
}

func builtinNext(in *Interp, c Call) Value {
	args := in.bindPositional(c, "iterator", "default?")
	if args[1] == nil {
		return in.specialOr(args[0], "__next__", "'%s' object is not an iterator")
	}
	return cmp.Or(in.Next(args[0]), args[1])
}

// seekTruth is any if wanted is true, and all if it is false.
func (in *Interp) seekTruth(c Call, wanted bool) Value {
	var otherwise Value = Bool(!wanted)
	for item := range in.Each(in.bindPositional(c, "iterable")[0]) {
		if item.Type() == OpaqueType {
			otherwise = item
		} else if in.Truth(item) == wanted {
			return Bool(wanted)
		}
	}
	return otherwise
}

// extreme is max or min.
func (in *Interp) extreme(c Call, beats py.Operator) Value {
	options := in.Bind(Call{Name: c.Name, Kwargs: c.Kwargs}, "key?", "default?")
	source := c.Arg(0)
	switch {
	case source == nil:
		in.Raise(TypeError, "%s expected at least 1 argument, got 0", c.Name)
	case len(c.Args) > 1 && options[1] != nil:
		in.Raise(TypeError, "Cannot specify a default for %s() with multiple positional arguments", c.Name)
	case len(c.Args) > 1:
		source = &Tuple{Items: c.Args}
	}
	best, bestKey := options[1], Value(nil)
	for item := range in.Each(source) {
		if key := in.SortKey(options[0], item); bestKey == nil || in.Truth(in.Compare(beats, key, bestKey)) {
			best, bestKey = item, key
		}
	}
	if best == nil && in.Minor < 12 {
		in.Raise(ValueError, "%s() arg is an empty sequence", c.Name)
	} else if best == nil {
		in.Raise(ValueError, "%s() iterable argument is empty", c.Name)
	}
	return best
}

func builtinSorted(in *Interp, c Call) Value {
	if len(c.Args) != 1 {
		in.Raise(TypeError, "sorted expected 1 argument, got %d", len(c.Args))
	}
	list := in.NewList(in.Collect(c.Args[0])...)
	listSort(in, Call{Name: "sort", Self: list, Kwargs: c.Kwargs})
	return list
}

func builtinSum(in *Interp, c Call) Value {
	args := in.Bind(c, "iterable", "start?")
	total := args[1]
	switch Unwrap(total).(type) {
	case nil:
		total = Int(0)
	case *Str:
		in.Raise(TypeError, "sum() can't sum strings [use ''.join(seq) instead]")
	case *Bytes:
		in.Raise(TypeError, "sum() can't sum %s [use b''.join(seq) instead]", total.Type().Name)
	}
	// Since 3.12 the rounding error of adding floats is added back at the end.
	var lost Float
	for item := range in.Each(args[0]) {
		if a, ok := total.(Int); ok {
			if b, ok := item.(Int); ok && (a+b > a) == (b > 0) {
				total = a + b
				continue
			}
		}
		a, floatTotal := total.(Float)
		if b, floatItem := item.(Float); floatTotal && floatItem && in.Minor >= 12 {
			if max(a, -a) < max(b, -b) {
				a, b = b, a
			}
			lost += a - (a + b) + b
		}
		total = in.Binary(py.Add, total, item)
	}
	if sum, ok := total.(Float); ok && lost != 0 && lost*0 == 0 {
		return sum + lost
	}
	return total
}
