package numpy

import (
	"slices"

	"antlion/internal/lists"
	"antlion/internal/sim/python"
)

var iteratorType = python.NewIteratorType("iterator")

// on turns a function of an array into a method.
func on(f func(in *python.Interp, a *array, c python.Call) value) python.Native {
	return func(in *python.Interp, c python.Call) value { return f(in, asArray(in, c.Receiver), c) }
}

// delegate hands a method to the Python number that a one-element array holds.
func delegate(name string) python.Native {
	return on(func(in *python.Interp, a *array, c python.Call) value {
		return in.CallMethod(a.only(in), name, c.Args...)
	})
}

// conversions are methods of arrays and of all the scalar types.
var conversions = python.Natives{
	"__float__": delegate("__float__"), "__int__": delegate("__int__"),
	"item":   on(func(in *python.Interp, a *array, _ python.Call) value { return a.only(in) }),
	"tolist": on(func(in *python.Interp, a *array, _ python.Call) value { return a.list(in) }),
	"__bool__": on(func(in *python.Interp, a *array, _ python.Call) value {
		if len(a.data) > 1 {
			in.Raise(python.ValueError, "The truth value of an array with more than one element is ambiguous. "+
				"Use a.any() or a.all()")
		}
		return python.Bool(len(a.data) == 1 && a.data[0] != 0)
	}),
}

var arrayMethods = python.Natives{
	"__len__":  on(func(in *python.Interp, a *array, _ python.Call) value { return python.Int(a.length(in)) }),
	"__iter__": on(iterate),
	"__getitem__": on(func(in *python.Interp, a *array, c python.Call) value {
		return a.item(in, in.Bind(c, "key")[0]).value()
	}),
	"__setitem__": on(setItem),
}

var arrayGetters = python.Getters{
	"size": getter(func(_ *python.Interp, a *array) value { return python.Int(len(a.data)) }),
	"ndim": getter(func(_ *python.Interp, a *array) value { return python.Int(len(a.shape)) }),
	"T":    getter(transpose),
	"shape": getter(func(in *python.Interp, a *array) value {
		return in.NewTuple(lists.Map(a.shape, func(n int) value { return python.Int(n) })...)
	}),
}

func getter(f func(*python.Interp, *array) value) func(*python.Interp, value) value {
	return func(in *python.Interp, self value) value {
		if a, ok := self.(*array); ok {
			return f(in, a)
		}
		return in.Gap("numpy.ndarray()")
	}
}

func (a *array) only(in *python.Interp) value {
	if len(a.data) != 1 {
		in.Raise(python.TypeError, "only length-1 arrays can be converted to Python scalars")
	}
	return a.plain(0)
}

func (a *array) length(in *python.Interp) int {
	if len(a.shape) == 0 {
		in.Raise(python.IndexError, "too many indices for array")
	}
	return a.shape[0]
}

func (a *array) list(in *python.Interp) value {
	if len(a.shape) == 0 {
		return a.plain(0)
	}
	var items []value
	for i := range a.shape[0] {
		items = append(items, a.row(in, i).list(in))
	}
	return in.NewList(items...)
}

func iterate(in *python.Interp, a *array, _ python.Call) value {
	i, n := 0, a.length(in)
	return in.NewIterator(iteratorType, func() value {
		if i++; i > n {
			return nil
		}
		return a.row(in, i-1).value()
	})
}

func transpose(in *python.Interp, a *array) value {
	switch len(a.shape) {
	case 1:
		return a
	case 2:
		rows, columns := a.shape[0], a.shape[1]
		out := newArray(in, a.dtype, columns, rows)
		for i, x := range a.data {
			out.data[i%columns*rows+i/columns] = x
		}
		return out
	}
	return in.Gap("numpy.ndarray.T")
}

// pick returns the rows that a number, slice, mask or list of numbers chooses, and whether it is a number.
func (a *array) pick(in *python.Interp, key value) (rows []int, one bool) {
	n := a.length(in)
	if s, ok := key.(*python.Slice); ok {
		start, step, count := in.SliceIndices(s, n)
		in.Budget.AllocEach(count, python.SlotSize)
		for i := range count {
			rows = append(rows, start+i*step)
		}
		return rows, false
	}
	index := asArray(in, key)
	if len(index.shape) > 1 || index.dtype > integer || index.dtype == boolean && !slices.Equal(index.shape, a.shape[:1]) {
		unmodelled(in, "ndarray[]")
	}
	in.Budget.AllocEach(len(index.data), python.SlotSize)
	for i, x := range index.data {
		switch row := int(x); {
		case index.dtype == boolean && row == 0:
		case index.dtype == boolean:
			rows = append(rows, i)
		case row < -n || row >= n:
			in.Raise(python.IndexError, "index %d is out of bounds for axis 0 with size %d", row, n)
		default:
			rows = append(rows, (row+n)%n)
		}
	}
	return rows, len(index.shape) == 0
}

func (a *array) item(in *python.Interp, key value) *array {
	if keys, ok := key.(*python.Tuple); ok {
		return a.index(in, keys.Items)
	}
	return a.index(in, []value{key})
}

func (a *array) index(in *python.Interp, keys []value) *array {
	if len(keys) == 0 {
		return a
	}
	rows, one := a.pick(in, keys[0])
	if one {
		return a.row(in, rows[0]).index(in, keys[1:])
	}
	if _, sliced := keys[0].(*python.Slice); len(keys) > 1 && !sliced {
		unmodelled(in, "ndarray[]")
	}
	if len(rows) == 0 {
		return newArray(in, a.dtype, slices.Concat([]int{0}, a.shape[1:])...)
	}
	return stack(in, lists.Map(rows, func(row int) *array { return a.row(in, row).index(in, keys[1:]) }))
}

// setItem indexes an array of positions, to learn which elements the key means.
func setItem(in *python.Interp, a *array, c python.Call) value {
	args := in.Bind(c, "key", "value")
	positions := newArray(in, integer, a.shape...)
	for i := range positions.data {
		positions.data[i] = float64(i)
	}
	target, source := positions.item(in, args[0]), asArray(in, args[1])
	if !slices.Equal(broadcast(in, target.shape, source.shape), target.shape) {
		in.Raise(python.ValueError, "could not broadcast input array from shape %s into shape %s", shapeText(source.shape), shapeText(target.shape))
	}
	source = source.as(in, a.dtype)
	for i, position := range target.data {
		a.data[int(position)] = source.at(target.shape, i)
	}
	return nil
}
