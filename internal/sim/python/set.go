package python

var (
	setType         = NewType("set", ObjectType)
	frozenSetType   = NewType("frozenset", ObjectType)
	setIteratorType = NewIteratorType("set_iterator")
)

// A setChange combines an iterable into a set.
type setChange func(s *setValue, in *Interp, other Value)

func defineSet(t *Type) {
	t.Comparisons(setCompare).Methods(Natives{
		"__len__":      func(_ *Interp, c Call) Value { return Int(c.Self.(*setValue).size) },
		"__contains__": func(in *Interp, c Call) Value { return Bool(c.Self.(*setValue).has(in, setSought(in, c))) },
		"__iter__":     setIterate, "__repr__": setRepr,
		"copy": func(in *Interp, c Call) Value { return in.setOf(t, c.Self) },
		"isdisjoint": func(in *Interp, c Call) Value {
			return Bool(c.Self.(*setValue).common(in, in.Bind(c, "other")[0]).size == 0)
		},
		"issubset": func(in *Interp, c Call) Value {
			return in.Special(c.Self, "__le__", in.setOf(t, in.Bind(c, "other")[0]))
		},
		"issuperset": func(in *Interp, c Call) Value {
			return in.Special(c.Self, "__ge__", in.setOf(t, in.Bind(c, "other")[0]))
		},
	})
	defineSetAlgebra(t, "or", "union", "update", (*setValue).update)
	defineSetAlgebra(t, "and", "intersection", "intersection_update", (*setValue).intersect)
	defineSetAlgebra(t, "sub", "difference", "difference_update", (*setValue).subtract)
	defineSetAlgebra(t, "xor", "symmetric_difference", "symmetric_difference_update", (*setValue).toggle)
}

func defineFrozenSet(t *Type) {
	t.Constructor(func(in *Interp, c Call) Value {
		return in.setOf(frozenSetType, in.bindPositional(c, "iterable?")[0])
	}).Methods(Natives{"__hash__": frozenSetHash})
}

func defineMutableSet(t *Type) {
	t.Constructor(func(in *Interp, _ Call) Value { return in.emptySet(setType) }).Constant("__hash__", None).
		Methods(Natives{
			"__init__": func(in *Interp, c Call) Value {
				c.Name = "set"
				*c.Self.(*setValue) = *in.setOf(setType, in.bindPositional(c, "iterable?")[0])
				return nil
			},
			"add": func(in *Interp, c Call) Value {
				c.Self.(*setValue).add(in, in.setItem(in.Bind(c, "object")[0]))
				return nil
			},
			"discard": func(in *Interp, c Call) Value {
				c.Self.(*setValue).discard(in, setSought(in, c))
				return nil
			},
			"remove": func(in *Interp, c Call) Value {
				if item := setSought(in, c); !c.Self.(*setValue).discard(in, item) {
					in.Throw(in.NewException(KeyError, item.key))
				}
				return nil
			},
			"clear": func(in *Interp, c Call) Value {
				*c.Self.(*setValue) = *in.emptySet(setType)
				return nil
			},
			"pop": setPop,
		})
}

// defineSetAlgebra defines an operation as an operator and a method, each also in place.
func defineSetAlgebra(t *Type, operator, method, inPlaceMethod string, change setChange) {
	apply := func(in *Interp, s *setValue, others ...Value) Value {
		for _, other := range others {
			change(s, in, other)
		}
		return s
	}
	t.Methods(Natives{method: func(in *Interp, c Call) Value { return apply(in, in.setOf(t, c.Self), c.Args...) }})
	t.Methods(numberOperator(operator, func(in *Interp, a, b Value) Value {
		if !setIs(a) || !setIs(b) {
			return NotImplemented
		}
		if operator == "xor" {
			// CPython starts from the right operand, which shows in the order.
			return apply(in, in.setOf(a.Type(), b), a)
		}
		return apply(in, in.setOf(a.Type(), a), b)
	}))
	if t == frozenSetType {
		return
	}
	t.Methods(Natives{
		inPlaceMethod: func(in *Interp, c Call) Value {
			apply(in, c.Self.(*setValue), c.Args...)
			return nil
		},
		"__i" + operator + "__": func(in *Interp, c Call) Value {
			other := in.Known(in.Bind(c, "other")[0])
			if !setIs(other) {
				return NotImplemented
			}
			apply(in, c.Self.(*setValue), other)
			return c.Receiver
		},
	})
}

func setIs(v Value) bool { return v.Type() == setType || v.Type() == frozenSetType }

// setOf returns a set or frozenset of an iterable, which may be nil.
func (in *Interp) setOf(class *Type, source Value) *setValue {
	s := in.emptySet(class)
	if source != nil {
		s.update(in, source)
	}
	return s
}

// setSought reads an argument to look for. A set stands for the equal frozenset.
func setSought(in *Interp, c Call) setSlot {
	key := in.Bind(c, "object")[0]
	if in.wholly(key).Type() == setType {
		key = in.setOf(frozenSetType, key)
	}
	return in.setItem(key)
}

func (s *setValue) update(in *Interp, other Value) {
	if theirs, ok := Unwrap(other).(*setValue); ok {
		s.makeRoom(in, theirs.size, 2*(s.size+theirs.size))
	}
	for item := range in.setItemsOf(other) {
		s.add(in, item)
	}
}

func (s *setValue) common(in *Interp, other Value) *setValue {
	result := in.emptySet(s.class)
	if theirs, ok := Unwrap(other).(*setValue); ok && theirs.size > s.size {
		s, other = theirs, s
	}
	for item := range in.setItemsOf(other) {
		if s.has(in, item) {
			result.add(in, item)
		}
	}
	return result
}

func (s *setValue) intersect(in *Interp, other Value) { *s = *s.common(in, other) }

func (s *setValue) subtract(in *Interp, other Value) {
	for item := range in.setItemsOf(other) {
		s.discard(in, item)
	}
}

func (s *setValue) toggle(in *Interp, other Value) {
	for item := range in.setOf(setType, other).items(in) {
		if !s.discard(in, item) {
			s.add(in, item)
		}
	}
}

func setPop(in *Interp, c Call) Value {
	s := c.Self.(*setValue)
	if s.size == 0 {
		in.Raise(KeyError, "pop from an empty set")
	}
	i := s.from(in, s.next)
	if i < 0 {
		i = s.from(in, 0)
	}
	key := s.slots[i].key
	s.slots[i].key, s.size, s.next = nil, s.size-1, i+1
	return key
}

func setIterate(in *Interp, c Call) Value {
	s := c.Self.(*setValue)
	size, i := s.size, -1
	return in.NewIterator(setIteratorType, func() Value {
		if s.size != size {
			in.Raise(RuntimeError, "Set changed size during iteration")
		}
		if i = s.from(in, i+1); i < 0 {
			return nil
		}
		return s.slots[i].key
	})
}

func setRepr(in *Interp, c Call) Value {
	class := c.Receiver.Type()
	if c.Self.(*setValue).size == 0 {
		return in.NewStr(class.Name + "()")
	}
	text := "{" + in.reprJoined(c.Self) + "}"
	if class != setType {
		text = class.Name + "(" + text + ")"
	}
	return in.NewStr(text)
}

func frozenSetHash(in *Interp, c Call) Value {
	s, hash := c.Self.(*setValue), uint64(0)
	for item := range s.items(in) {
		h := uint64(item.hash)
		hash ^= (h ^ 89869747 ^ h<<16) * 3644798167
	}
	hash ^= uint64(s.size+1) * 1927868237
	hash ^= hash>>11 ^ hash>>25
	return Int(hash*69069 + 907133923)
}
