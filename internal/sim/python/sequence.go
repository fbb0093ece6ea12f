package python

import (
	"iter"
	"math"
	"slices"
	"strings"

	py "antlion/internal/sim/pysyntax"
)

// What lists and tuples share. The payload's callbacks may change a list at any
// time, so its items are fetched again after each one.

func defineSequence(t *Type) {
	iteratorType := NewIteratorType(t.Name + "_iterator")
	t.Comparisons(seqCompare).Methods(Natives{
		"__len__":     func(_ *Interp, c Call) Value { return Int(len(seqItems(c.Self))) },
		"__iter__":    func(in *Interp, c Call) Value { return in.seqIterator(iteratorType, c.Self) },
		"__getitem__": seqGetItem, "__contains__": seqContains, "__add__": seqAdd,
		"__mul__": seqMultiply, "__rmul__": seqMultiply, "index": seqIndex, "count": seqCount,
	})
}

func seqItems(seq Value) []Value {
	if list, ok := seq.(*List); ok {
		return list.Items
	}
	return seq.(*Tuple).Items
}

// seqLike returns a sequence of the same type as seq.
func (in *Interp) seqLike(seq Value, items []Value) Value {
	if seq.Type() == ListType {
		return in.NewList(items...)
	}
	return in.NewTuple(items...)
}

func seqLive(seq Value, from int) iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		for i := from; i < len(seqItems(seq)) && yield(i, seqItems(seq)[i]); i++ {
		}
	}
}

func (in *Interp) seqIterator(class *Type, seq Value) Value {
	i := -1
	return in.NewIterator(class, func() Value {
		if i++; i < len(seqItems(seq)) {
			return seqItems(seq)[i]
		}
		return nil
	})
}

// seqSubscript reads an index, which may still be negative or out of range.
func (in *Interp) seqSubscript(seq, key Value) int {
	if n, ok := key.(Int); ok {
		return int(n)
	}
	if !in.hasIndex(key) {
		in.Raise(TypeError, "%s indices must be integers or slices, not %s", seq.Type().Name, key.Type().Name)
	}
	n := in.Big(key)
	if !n.IsInt64() {
		in.Raise(IndexError, "cannot fit 'int' into an index-sized integer")
	}
	return int(n.Int64())
}

// seqPosition returns where an index points in seq.
func (in *Interp) seqPosition(seq Value, i int, what string) int {
	length := len(seqItems(seq))
	if i < -length || i >= length {
		in.Raise(IndexError, "%s index out of range", what)
	}
	return (i + length) % length
}

// sliceResolved runs a slice's __index__ methods ahead of its use.
func (in *Interp) sliceResolved(s *Slice) *Slice {
	resolve := func(v Value) Value {
		if !Given(v) {
			return None
		}
		return Int(in.sliceField(v, 0))
	}
	return &Slice{resolve(s.Start), resolve(s.Stop), resolve(s.Step)}
}

func seqGetItem(in *Interp, c Call) Value {
	key := in.Bind(c, "key")[0]
	s, ok := key.(*Slice)
	if !ok {
		i := in.seqPosition(c.Self, in.seqSubscript(c.Self, key), c.Self.Type().Name)
		return seqItems(c.Self)[i]
	}
	s = in.sliceResolved(s)
	items := seqItems(c.Self)
	start, step, count := in.SliceIndices(s, len(items))
	in.Afford(count, SlotSize)
	selected := make([]Value, count)
	for i := range selected {
		selected[i] = items[start+i*step]
	}
	return in.seqLike(c.Self, selected)
}

func seqContains(in *Interp, c Call) Value {
	wanted := in.Bind(c, "item")[0]
	var otherwise Value = Bool(false)
	for _, item := range seqLive(c.Self, 0) {
		if in.Equal(item, wanted) {
			return Bool(true)
		}
		if item.Type() == OpaqueType {
			otherwise = item
		}
	}
	return otherwise
}

// seqFind returns the first position of wanted in [start, stop), or -1.
func (in *Interp) seqFind(seq, wanted Value, start, stop int) int {
	in.Known(wanted)
	for i, item := range seqLive(seq, start) {
		if i >= stop {
			break
		}
		if in.Equal(item, wanted) {
			return i
		}
	}
	return -1
}

func seqIndex(in *Interp, c Call) Value {
	args := in.Bind(c, "value", "start?", "stop?")
	start, stop, _ := in.sliceBounds(&Slice{args[1], args[2], None}, len(seqItems(c.Self)))
	i := in.seqFind(c.Self, args[0], start, stop)
	if i < 0 && c.Self.Type() == ListType {
		in.Raise(ValueError, "%s is not in list", in.Repr(args[0]))
	} else if i < 0 {
		in.Raise(ValueError, "tuple.index(x): x not in tuple")
	}
	return Int(i)
}

func seqCount(in *Interp, c Call) Value {
	wanted, count := in.Bind(c, "value")[0], Int(0)
	for i := in.seqFind(c.Self, wanted, 0, math.MaxInt); i >= 0; i = in.seqFind(c.Self, wanted, i+1, math.MaxInt) {
		count++
	}
	return count
}

func seqAdd(in *Interp, c Call) Value {
	other := in.Known(in.Bind(c, "other")[0])
	if other.Type() != c.Self.Type() {
		return NotImplemented
	}
	in.Afford(len(seqItems(c.Self))+len(seqItems(other)), SlotSize)
	return in.seqLike(c.Self, slices.Concat(seqItems(c.Self), seqItems(other)))
}

func seqMultiply(in *Interp, c Call) Value {
	count := in.Bind(c, "count")[0]
	if !in.hasIndex(count) {
		return NotImplemented
	}
	times := max(in.Int(count), 0)
	items := seqItems(c.Self)
	if len(items) == 0 {
		times = 0
	}
	in.Afford(times, len(items)*SlotSize)
	return in.seqLike(c.Self, slices.Repeat(items, times))
}

func seqCompare(in *Interp, op py.Operator, self, other Value) Value {
	if other.Type() != self.Type() {
		return NotImplemented
	}
	equality := op == py.Eq || op == py.NotEq
	if equality && len(seqItems(self)) != len(seqItems(other)) {
		return Bool(op == py.NotEq)
	}
	for i, a := range seqLive(self, 0) {
		if i >= len(seqItems(other)) {
			break
		}
		switch b := seqItems(other)[i]; {
		case in.Equal(a, b):
		case equality && firstOpaque(a, b) == nil:
			return Bool(op == py.NotEq)
		default:
			return in.Compare(op, a, b)
		}
	}
	return Ordered(op, len(seqItems(self))-len(seqItems(other)))
}

// reprJoined returns the reprs of an iterable's items, separated by commas.
func (in *Interp) reprJoined(iterable Value) string {
	var text strings.Builder
	separator := ""
	for item := range in.Each(iterable) {
		in.reprAppend(&text, separator, item)
		separator = ", "
	}
	return text.String()
}

func (in *Interp) reprAppend(text *strings.Builder, separator string, v Value) {
	shown := in.Repr(v)
	in.Budget.Alloc(len(separator) + len(shown))
	text.WriteString(separator)
	text.WriteString(shown)
}
