package python

import (
	"math/big"

	py "antlion/internal/sim/pysyntax"
)

// A rangeValue is a range. Its fields are ints of any size.
type rangeValue struct{ start, stop, step, length Value }

var (
	rangeType         = NewType("range", ObjectType)
	rangeIteratorType = NewIteratorType("range_iterator")
)

func (*rangeValue) Type() *Type { return rangeType }

func defineRange(t *Type) {
	t.Constructor(constructRange).Methods(Natives{
		"__len__": func(in *Interp, c Call) Value {
			if _, huge := c.Self.(*rangeValue).length.(BigInt); huge {
				in.Raise(OverflowError, "Python int too large to convert to C ssize_t")
			}
			return c.Self.(*rangeValue).length
		},
		"__bool__": func(_ *Interp, c Call) Value { return Bool(c.Self.(*rangeValue).length != Int(0)) },
		"__hash__": func(in *Interp, c Call) Value { return Int(in.Hash(c.Self.(*rangeValue).identity())) },
		"__iter__": func(in *Interp, c Call) Value {
			r := c.Self.(*rangeValue)
			return in.rangeIterator(r.start, r.step, r.length)
		},
		"__reversed__": func(in *Interp, c Call) Value {
			r := c.Self.(*rangeValue)
			return in.rangeIterator(r.at(in, in.Binary(py.Sub, r.length, Int(1))), in.Unary(py.USub, r.step), r.length)
		},
		"__contains__": func(in *Interp, c Call) Value { return Bool(rangeFind(in, c) != nil) },
		"count": func(in *Interp, c Call) Value {
			if rangeFind(in, c) == nil {
				return Int(0)
			}
			return Int(1)
		},
		"index": func(in *Interp, c Call) Value {
			i := rangeFind(in, c)
			if i == nil {
				in.Raise(ValueError, "%s is not in range", in.Repr(c.Args[0]))
			}
			return i
		},
		"__repr__": rangeRepr, "__getitem__": rangeGetItem,
	}).Getters(Getters{
		"start": func(_ *Interp, self Value) Value { return self.(*rangeValue).start },
		"stop":  func(_ *Interp, self Value) Value { return self.(*rangeValue).stop },
		"step":  func(_ *Interp, self Value) Value { return self.(*rangeValue).step },
	}).Comparisons(func(in *Interp, op py.Operator, self, other Value) Value {
		if r, ok := other.(*rangeValue); ok && (op == py.Eq || op == py.NotEq) {
			return in.Compare(op, self.(*rangeValue).identity(), r.identity())
		}
		return NotImplemented
	})
}

func constructRange(in *Interp, c Call) Value {
	bounds := []Value{Int(0), nil, Int(1)}
	in.bindPositional(c, "start", "stop?", "step?")
	for i, arg := range c.Args {
		if len(c.Args) == 1 {
			i = 1
		}
		// A loop of unknown length is still worth entering once.
		if arg.Type() == OpaqueType {
			return arg
		}
		bounds[i] = in.NewInt(in.Big(arg))
	}
	if bounds[2] == Int(0) {
		in.Raise(ValueError, "range() arg 3 must not be zero")
	}
	return in.newRange(bounds[0], bounds[1], bounds[2])
}

func (in *Interp) newRange(start, stop, step Value) *rangeValue {
	in.Budget.Alloc(ObjectSize)
	length, _ := in.intDivMod(new(big.Int).Sub(AsBig(start), AsBig(stop)), AsBig(step), "")
	if length.Neg(length).Sign() < 0 {
		length.SetInt64(0)
	}
	return &rangeValue{start, stop, step, in.NewInt(length)}
}

func (r *rangeValue) at(in *Interp, i Value) Value {
	return in.Binary(py.Add, r.start, in.Binary(py.Mult, i, r.step))
}

// identity is equal for ranges that hold the same numbers.
func (r *rangeValue) identity() *Tuple {
	switch r.length {
	case Int(0):
		return &Tuple{Items: []Value{r.length, None, None}}
	case Int(1):
		return &Tuple{Items: []Value{r.length, r.start, None}}
	}
	return &Tuple{Items: []Value{r.length, r.start, r.step}}
}

func (in *Interp) rangeIterator(next, step, length Value) Value {
	left := in.sliceField(length, 0)
	return in.NewIterator(rangeIteratorType, func() (item Value) {
		if left--; left >= 0 {
			item, next = next, in.Binary(py.Add, next, step)
		}
		return item
	})
}

// rangeFind returns the position of the argument, or nil.
func rangeFind(in *Interp, c Call) Value {
	r, wanted := c.Self.(*rangeValue), in.bindPositional(c, "value")[0]
	if n := AsBig(in.Known(wanted)); n != nil {
		i, rest := in.intDivMod(new(big.Int).Sub(n, AsBig(r.start)), AsBig(r.step), "")
		if rest.Sign() != 0 || i.Sign() < 0 || i.Cmp(AsBig(r.length)) >= 0 {
			return nil
		}
		return in.NewInt(i)
	}
	var i Int
	for item := range in.Each(r) {
		if in.Equal(item, wanted) {
			return i
		}
		i++
	}
	return nil
}

func rangeRepr(in *Interp, c Call) Value {
	r := c.Self.(*rangeValue)
	shown := []Value{r.start, r.stop, r.step}
	if r.step == Int(1) {
		shown = shown[:2]
	}
	return in.NewStr("range" + in.Repr(&Tuple{Items: shown}))
}

func rangeGetItem(in *Interp, c Call) Value {
	r, key := c.Self.(*rangeValue), in.Bind(c, "key")[0]
	if s, ok := key.(*Slice); ok {
		start, stop, step := in.sliceBounds(s, in.Int(r.length))
		return in.newRange(r.at(in, Int(start)), r.at(in, Int(stop)), in.Binary(py.Mult, r.step, Int(step)))
	}
	if !in.hasIndex(key) {
		in.Raise(TypeError, "range indices must be integers or slices, not %s", key.Type().Name)
	}
	i := in.NewInt(in.Big(key))
	if in.Less(i, Int(0)) {
		i = in.Binary(py.Add, i, r.length)
	}
	if in.Less(i, Int(0)) || !in.Less(i, r.length) {
		in.Raise(IndexError, "range object index out of range")
	}
	return r.at(in, i)
}
