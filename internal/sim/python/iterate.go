package python

import (
	"cmp"
	"iter"
)

// An Iterator is an iterator written in Go.
type Iterator struct {
	class *Type
	next  func() Value
}

func (it *Iterator) Type() *Type { return it.class }

var plainIteratorType = NewIteratorType("iterator")

// NewIteratorType returns a shared type for [Interp.NewIterator], such as list_iterator.
func NewIteratorType(name string) *Type {
	t := NewType(name, ObjectType)
	t.Methods(iteratorMethods)
	iteratorTypes = append(iteratorTypes, t)
	return t
}

// defineIterators adds the methods late, since they refer back to the types.
var (
	iteratorMethods Natives
	iteratorTypes   []*Type
)

func defineIterators() {
	iteratorMethods = Natives{
		"__iter__": func(_ *Interp, c Call) Value { return c.Receiver },
		"__next__": func(in *Interp, c Call) Value {
			v := in.Next(c.Self)
			if v == nil {
				in.Throw(in.NewException(StopIteration))
			}
			return v
		},
	}
	for _, t := range iteratorTypes {
		t.Methods(iteratorMethods)
	}
}

// NewIterator returns an iterator of this class, or of a plain one if that is
// nil. next returns nil at the end, and is not called again.
func (in *Interp) NewIterator(class *Type, next func() Value) *Iterator {
	in.Budget.Alloc(ObjectSize)
	class = cmp.Or(class, plainIteratorType)
	// What it yields later has the origin of what it was made from.
	origin := in.taint
	return &Iterator{class, func() Value {
		outer := in.taint
		in.taint = origin
		v := next()
		in.taint = outer
		return v
	}}
}

// Iter returns iter(v). An opaque value yields one opaque item.
func (in *Interp) Iter(v Value) Value {
	switch v := v.(type) {
	case *Iterator, *Generator:
		if v.Type() != CoroutineType {
			return v
		}
	case *Opaque:
		in.Guessed = true
		item := in.opaqueItem(v, None)
		return in.NewIterator(nil, func() (next Value) {
			next, item = item, nil
			return next
		})
	}
	if it := in.Special(v, "__iter__"); it != nil {
		if _, opaque := it.(*Opaque); opaque {
			return in.Iter(it)
		}
		return it
	}
	if v.Type().Lookup("__getitem__") == nil {
		in.Raise(TypeError, "'%s' object is not iterable", v.Type().Name)
	}
	var i Int
	return in.NewIterator(nil, func() (item Value) {
		in.Catch(IndexError, func() { item = in.Item(v, i) })
		i++
		return item
	})
}

// Next returns an iterator's next item, or nil at its end.
func (in *Interp) Next(iterator Value) (item Value) {
	in.Budget.Step(1)
	switch it := iterator.(type) {
	case *Iterator:
		if it.next == nil {
			return nil
		}
		level := in.Budget.Enter()
		if item = it.next(); item == nil {
			it.next = nil
		}
		in.Budget.Leave(level)
		return item
	case *Generator:
		return in.advance(it, None, nil)
	}
	if !in.Catch(StopIteration, func() { item = in.Special(iterator, "__next__") }) && item == nil {
		in.Raise(TypeError, "'%s' object is not an iterator", iterator.Type().Name)
	}
	return item
}

// Each yields the items of an iterable, paying a step for each.
func (in *Interp) Each(v Value) iter.Seq[Value] {
	return func(yield func(Value) bool) {
		it := in.Iter(v)
		for item := in.Next(it); item != nil && yield(item); item = in.Next(it) {
		}
	}
}

// Collect returns the items of an iterable in a new slice. It checks that they
// fit in the budget; making a list or tuple of them pays.
func (in *Interp) Collect(v Value) []Value {
	var items []Value
	for item := range in.Each(v) {
		in.Afford(len(items), 2*SlotSize) // growing leaves as much behind
		items = append(items, item)
	}
	return items
}
