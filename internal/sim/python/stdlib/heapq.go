package stdlib

import (
	"antlion/internal/sim/python"
)

// A heap goes through the list's own indexing, since a comparison may change the list.
type heap struct {
	*python.Interp
	list python.Value
}

func (h heap) at(i int) python.Value { return h.Item(h.list, python.Int(i)) }

func (h heap) swap(i, j int) {
	a, b := h.at(i), h.at(j)
	h.SetItem(h.list, python.Int(i), b)
	h.SetItem(h.list, python.Int(j), a)
}

func (h heap) rise(top, i int) {
	for ; i > top && h.Less(h.at(i), h.at((i-1)/2)); i = (i - 1) / 2 {
		h.swap(i, (i-1)/2)
	}
}

// sink goes down to a leaf and back up, as CPython does, which decides the order of ties.
func (h heap) sink(top int) {
	i, size := top, h.Len(h.list)
	for child := 2*i + 1; child < size; child = 2*i + 1 {
		if child+1 < size && !h.Less(h.at(child), h.at(child+1)) {
			child++
		}
		h.swap(i, child)
		i = child
	}
	h.rise(top, i)
}

func (h heap) replace(item python.Value) python.Value {
	least := h.at(0)
	h.SetItem(h.list, python.Int(0), item)
	h.sink(0)
	return least
}

func heapFunction(fn func(h heap, item python.Value) python.Value, params ...string) python.Native {
	return func(in *python.Interp, c python.Call) python.Value {
		args := in.Bind(c, params...)
		python.Expect[*python.List](in, args[0], "%s() argument 1 must be list, not %s", c.Name)
		return fn(heap{in, args[0]}, args[len(args)-1])
	}
}

func extremes(largest python.Bool) python.Native {
	return func(in *python.Interp, c python.Call) python.Value {
		args := in.Bind(c, "n", "iterable", "key?")
		n, items := max(0, in.Int(args[0])), in.NewList(in.Collect(args[1])...)
		order := []python.Kwarg{{Name: "key", Value: python.OrNone(args[2])}, {Name: "reverse", Value: largest}}
		in.CallKw(in.Attr(items, "sort"), nil, order)
		items.Items = items.Items[:min(n, len(items.Items))]
		return items
	}
}

func bisector(right, insert bool) python.Native {
	return func(in *python.Interp, c python.Call) python.Value {
		args := in.Bind(c, "a", "x", "lo?", "hi?", "key?")
		x, low, high := args[1], in.IntOr(args[2], 0), in.IntOr(args[3], in.Len(in.Known(args[0])))
		if low < 0 {
			in.Raise(python.ValueError, "lo must be non-negative")
		}
		if insert {
			x = in.SortKey(args[4], x)
		}
		for low < high {
			middle := low + (high-low)/2
			item := in.SortKey(args[4], in.Item(args[0], python.Int(middle)))
			if right && !in.Less(x, item) || !right && in.Less(item, x) {
				low = middle + 1
			} else {
				high = middle
			}
		}
		if insert {
			return in.CallMethod(args[0], "insert", python.Int(low), args[1])
		}
		return python.Int(low)
	}
}

func fillHeapq(_ *python.Interp, m *python.Module) {
	m.Functions(python.Natives{
		"nlargest": extremes(true), "nsmallest": extremes(false),
		"heapreplace": heapFunction(heap.replace, "heap", "item"),
		"heappush": heapFunction(func(h heap, item python.Value) python.Value {
			h.CallMethod(h.list, "append", item)
			h.rise(0, h.Len(h.list)-1)
			return nil
		}, "heap", "item"),
		"heappop": heapFunction(func(h heap, _ python.Value) python.Value {
			if h.Len(h.list) == 0 {
				h.Raise(python.IndexError, "index out of range")
			}
			last := h.CallMethod(h.list, "pop")
			if h.Len(h.list) == 0 {
				return last
			}
			return h.replace(last)
		}, "heap"),
		"heapify": heapFunction(func(h heap, _ python.Value) python.Value {
			for i := h.Len(h.list)/2 - 1; i >= 0; i-- {
				h.sink(i)
			}
			return nil
		}, "heap"),
	})
}

func fillBisect(_ *python.Interp, m *python.Module) {
	m.Functions(python.Natives{
		"bisect": bisector(true, false), "bisect_right": bisector(true, false), "bisect_left": bisector(false, false),
		"insort": bisector(true, true), "insort_right": bisector(true, true), "insort_left": bisector(false, true),
	})
}
