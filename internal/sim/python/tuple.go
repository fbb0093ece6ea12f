package python

import (
	"math/bits"
	"strings"
)

func defineTuple(t *Type) {
	t.Constructor(func(in *Interp, c Call) Value {
		source := in.bindPositional(c, "iterable?")[0]
		if source == nil {
			return in.NewTuple()
		}
		if t, ok := source.(*Tuple); ok {
			return t
		}
		return in.NewTuple(in.Collect(source)...)
	}).Methods(Natives{
		"__repr__": func(in *Interp, c Call) Value {
			if len(seqItems(c.Self)) == 1 {
				return in.NewStr("(" + in.reprJoined(c.Self) + ",)")
			}
			return in.NewStr("(" + in.reprJoined(c.Self) + ")")
		},
		"__hash__": func(in *Interp, c Call) Value { return in.tupleHash(seqItems(c.Self)) },
	})
}

// tupleHash is CPython's variant of xxHash.
func (in *Interp) tupleHash(items []Value) Int {
	const prime1, prime2, prime5 uint64 = 11400714785074694791, 14029467366897019727, 2870177450012600261
	in.Budget.Step(len(items))
	hash := prime5
	for _, item := range items {
		hash = bits.RotateLeft64(hash+uint64(in.Hash(item))*prime2, 31) * prime1
	}
	return Int(hash + (uint64(len(items)) ^ prime5 ^ 3527539))
}

// NewFieldTuple returns a shared subclass of tuple whose items have names. Its repr starts with shown.
func NewFieldTuple(path, shown string, fields ...string) *Type {
	t := NewType(path, TupleType)
	for i, field := range fields {
		t.Getters(Getters{field: func(in *Interp, self Value) Value { return in.Item(self, Int(i)) }})
	}
	return t.Methods(Natives{"__repr__": func(in *Interp, c Call) Value {
		parts := make([]string, len(fields))
		for i, field := range fields {
			parts[i] = field + "=" + in.Repr(in.Item(c.Self, Int(i)))
		}
		return in.NewStr(shown + "(" + strings.Join(parts, ", ") + ")")
	}})
}
