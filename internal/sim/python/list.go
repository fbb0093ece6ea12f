package python

import (
	"math"
	"slices"
)

// listSlotBytes is what moving one item costs, for Budget.Scan.
const listSlotBytes = 8

var listReverseIteratorType = NewIteratorType("list_reverseiterator")

func defineList(t *Type) {
	t.Constructor(func(in *Interp, _ Call) Value { return in.NewList() }).Constant("__hash__", None).Methods(Natives{
		"__init__": func(in *Interp, c Call) Value {
			c.Name, c.Self.(*List).Items = "list", nil
			if source := in.bindPositional(c, "iterable?")[0]; source != nil {
				in.listExtend(c.Self.(*List), source)
			}
			return nil
		},
		"__repr__":    func(in *Interp, c Call) Value { return in.NewStr("[" + in.reprJoined(c.Self) + "]") },
		"__setitem__": listSetItem, "__delitem__": listDelItem, "__reversed__": listReversed,
		"__iadd__": func(in *Interp, c Call) Value {
			in.listExtend(c.Self.(*List), in.Bind(c, "other")[0])
			return c.Receiver
		},
		"__imul__": func(in *Interp, c Call) Value {
			repeated, ok := seqMultiply(in, c).(*List)
			if !ok {
				return NotImplemented
			}
			c.Self.(*List).Items = repeated.Items
			return c.Receiver
		},
		"append": func(in *Interp, c Call) Value {
			list := c.Self.(*List)
			in.Budget.Alloc(SlotSize)
			list.Items = append(list.Items, in.Bind(c, "object")[0])
			return nil
		},
		"extend": func(in *Interp, c Call) Value {
			in.listExtend(c.Self.(*List), in.Bind(c, "iterable")[0])
			return nil
		},
		"clear": func(in *Interp, c Call) Value {
			in.Bind(c)
			c.Self.(*List).Items = nil
			return nil
		},
		"copy": func(in *Interp, c Call) Value {
			in.Bind(c)
			in.Afford(len(seqItems(c.Self)), SlotSize)
			return in.NewList(slices.Clone(seqItems(c.Self))...)
		},
		"reverse": func(in *Interp, c Call) Value {
			in.Bind(c)
			in.Budget.Scan(len(seqItems(c.Self)) * listSlotBytes)
			slices.Reverse(seqItems(c.Self))
			return nil
		},
		"insert": listInsert, "pop": listPop, "remove": listRemove, "sort": listSort,
	})
}

func (in *Interp) listExtend(list *List, source Value) {
	more := in.Collect(source)
	in.listSplice(list, len(list.Items), len(list.Items), more...)
}

// listSplice replaces list[from:to].
func (in *Interp) listSplice(list *List, from, to int, items ...Value) {
	in.Budget.AllocEach(max(len(items)-(to-from), 0), SlotSize)
	in.Budget.Scan((len(list.Items) - from) * listSlotBytes)
	list.Items = slices.Replace(list.Items, from, to, items...)
}

func listSetItem(in *Interp, c Call) Value {
	list, args := c.Self.(*List), in.Bind(c, "key", "value")
	s, ok := args[0].(*Slice)
	if !ok {
		i := in.seqPosition(list, in.seqSubscript(list, args[0]), "list assignment")
		list.Items[i] = args[1]
		return nil
	}
	s = in.sliceResolved(s)
	var source Value
	if in.Catch(TypeError, func() { source = in.Iter(args[1]) }) {
		if in.Minor < 12 && in.sliceField(s.Step, 1) == 1 {
			in.Raise(TypeError, "can only assign an iterable")
		}
		in.Raise(TypeError, "must assign iterable to extended slice")
	}
	items := in.Collect(source)
	start, step, count := in.SliceIndices(s, len(list.Items))
	if step == 1 {
		in.listSplice(list, start, start+count, items...)
		return nil
	}
	if len(items) != count {
		in.Raise(ValueError, "attempt to assign sequence of size %d to extended slice of size %d", len(items), count)
	}
	for i, item := range items {
		list.Items[start+i*step] = item
	}
	return nil
}

func listDelItem(in *Interp, c Call) Value {
	list, key := c.Self.(*List), in.Bind(c, "key")[0]
	s, ok := key.(*Slice)
	if !ok {
		i := in.seqPosition(list, in.seqSubscript(list, key), "list assignment")
		in.listSplice(list, i, i+1)
		return nil
	}
	s = in.sliceResolved(s)
	start, step, count := in.SliceIndices(s, len(list.Items))
	in.Budget.Scan(len(list.Items) * listSlotBytes)
	for i := range count {
		list.Items[start+i*step] = nil
	}
	list.Items = slices.DeleteFunc(list.Items, func(item Value) bool { return item == nil })
	return nil
}

func listReversed(in *Interp, c Call) Value {
	list := c.Self.(*List)
	i := len(list.Items)
	return in.NewIterator(listReverseIteratorType, func() Value {
		if i--; i < 0 || i >= len(list.Items) {
			return nil
		}
		return list.Items[i]
	})
}

func listInsert(in *Interp, c Call) Value {
	list, args := c.Self.(*List), in.Bind(c, "index", "object")
	from := &Slice{Int(in.Int(args[0])), None, None}
	i, _, _ := in.sliceBounds(from, len(list.Items))
	in.listSplice(list, i, i, args[1])
	return nil
}

func listPop(in *Interp, c Call) Value {
	list, i := c.Self.(*List), in.IntOr(in.Bind(c, "index?")[0], -1)
	if len(list.Items) == 0 {
		in.Raise(IndexError, "pop from empty list")
	}
	i = in.seqPosition(list, i, "pop")
	item := list.Items[i]
	in.listSplice(list, i, i+1)
	return item
}

func listRemove(in *Interp, c Call) Value {
	list := c.Self.(*List)
	i := in.seqFind(list, in.Bind(c, "value")[0], 0, math.MaxInt)
	if i < 0 {
		in.Raise(ValueError, "list.remove(x): x not in list")
	}
	if i < len(list.Items) {
		in.listSplice(list, i, i+1)
	}
	return nil
}

func listSort(in *Interp, c Call) Value {
	if len(c.Args) > 0 {
		in.Raise(TypeError, "sort() takes no positional arguments")
	}
	type keyed struct{ key, item Value }
	list, args := c.Self.(*List), in.Bind(c, "key?", "reverse?")
	descending := in.Flag(args[1])
	in.Budget.AllocEach(len(list.Items), SlotSize)
	pairs := make([]keyed, len(list.Items))
	for i, item := range list.Items {
		pairs[i].item = item
	}
	for i := range pairs {
		pairs[i].key = in.SortKey(args[0], pairs[i].item)
	}
	slices.SortStableFunc(pairs, func(a, b keyed) int {
		in.Budget.Step(2)
		if descending {
			a, b = b, a
		}
		// A stable sort only asks whether the result is negative.
		if in.Less(a.key, b.key) {
			return -1
		}
		return 0
	})
	if len(list.Items) != len(pairs) {
		in.Raise(ValueError, "list modified during sort")
	}
	for i, pair := range pairs {
		list.Items[i] = pair.item
	}
	return nil
}

// SortKey applies an optional key= function.
func (in *Interp) SortKey(key, item Value) Value {
	if Given(key) {
		return in.Call(key, item)
	}
	return item
}
