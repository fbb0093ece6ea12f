package python

import (
	"math"

	py "antlion/internal/sim/pysyntax"
)

func defineSlice(t *Type) {
	t.Constructor(func(in *Interp, c Call) Value {
		args := in.bindPositional(c, "start", "stop?", "step?")
		in.Budget.Alloc(ObjectSize)
		if args[1] == nil {
			return &Slice{None, args[0], None}
		}
		return &Slice{args[0], args[1], OrNone(args[2])}
	}).Methods(Natives{
		"__repr__": func(in *Interp, c Call) Value { return in.NewStr("slice" + in.Repr(c.Self.(*Slice).tuple())) },
		"__hash__": func(in *Interp, c Call) Value {
			if in.Minor < 12 {
				in.Raise(TypeError, "unhashable type: 'slice'")
			}
			return Int(in.Hash(c.Self.(*Slice).tuple()))
		},
		"indices": func(in *Interp, c Call) Value {
			length := in.Int(in.Bind(c, "length")[0])
			if length < 0 {
				in.Raise(ValueError, "length should not be negative")
			}
			start, stop, step := in.sliceBounds(c.Self.(*Slice), length)
			return in.NewTuple(Int(start), Int(stop), Int(step))
		},
	}).Getters(Getters{
		"start": func(_ *Interp, self Value) Value { return self.(*Slice).Start },
		"stop":  func(_ *Interp, self Value) Value { return self.(*Slice).Stop },
		"step":  func(_ *Interp, self Value) Value { return self.(*Slice).Step },
	}).Comparisons(func(in *Interp, op py.Operator, self, other Value) Value {
		if s, ok := other.(*Slice); ok {
			return in.Compare(op, self.(*Slice).tuple(), s.tuple())
		}
		return NotImplemented
	})
}

func (s *Slice) tuple() *Tuple { return &Tuple{Items: []Value{s.Start, s.Stop, s.Step}} }

// SliceIndices says which items of a sequence of this length s selects: count
// of them, from start, step apart. It may run the payload's __index__.
func (in *Interp) SliceIndices(s *Slice, length int) (start, step, count int) {
	start, stop, step := in.sliceBounds(s, length)
	switch {
	case step > 0 && start < stop:
		count = (stop-start-1)/step + 1
	case step < 0 && stop < start:
		count = (start-stop-1)/-step + 1
	}
	return start, step, count
}

func (in *Interp) sliceBounds(s *Slice, length int) (start, stop, step int) {
	if step = in.sliceField(s.Step, 1); step == 0 {
		in.Raise(ValueError, "slice step cannot be zero")
	}
	lowest, highest, first, last := 0, length, 0, math.MaxInt
	if step < 0 {
		lowest, highest, first, last = -1, length-1, math.MaxInt, math.MinInt
	}
	clamp := func(i int) int {
		if i < 0 {
			i += length
		}
		return max(lowest, min(i, highest))
	}
	return clamp(in.sliceField(s.Start, first)), clamp(in.sliceField(s.Stop, last)), step
}

// sliceField reads one bound, saturating if it is huge.
func (in *Interp) sliceField(v Value, otherwise int) int {
	if !Given(v) {
		return otherwise
	}
	if n, ok := v.(Int); ok {
		return max(int(n), -math.MaxInt)
	}
	if !in.hasIndex(v) {
		in.Raise(TypeError, "slice indices must be integers or None or have an __index__ method")
	}
	n := in.Big(v)
	if !n.IsInt64() {
		return n.Sign() * math.MaxInt
	}
	return max(int(n.Int64()), -math.MaxInt)
}

// hasIndex reports whether [Interp.Big] takes v.
func (in *Interp) hasIndex(v Value) bool {
	switch in.Known(v).(type) {
	case Int, Bool, BigInt:
		return true
	}
	return v.Type().Lookup("__index__") != nil
}

// bindPositional is Bind for a function that takes no keywords.
func (in *Interp) bindPositional(c Call, params ...string) []Value {
	if len(c.Kwargs) > 0 {
		in.Raise(TypeError, "%s() takes no keyword arguments", c.Name)
	}
	return in.Bind(c, params...)
}
