package python

import py "antlion/internal/sim/pysyntax"

// A dictAspect is what a kind of view shows of each item.
type dictAspect struct {
	view, forward, backward *Type
	show                    func(in *Interp, key, value Value) Value
}

var (
	dictKeys   = newDictAspect("key", func(_ *Interp, key, _ Value) Value { return key })
	dictValues = newDictAspect("value", func(_ *Interp, _, value Value) Value { return value })
	dictItems  = newDictAspect("item", func(in *Interp, key, value Value) Value { return in.NewTuple(key, value) })
)

func newDictAspect(noun string, show func(in *Interp, key, value Value) Value) *dictAspect {
	return &dictAspect{
		view:     NewType("dict_"+noun+"s", ObjectType),
		forward:  NewIteratorType("dict_" + noun + "iterator"),
		backward: NewIteratorType("dict_reverse" + noun + "iterator"),
		show:     show,
	}
}

// A dictView is what keys(), values() or items() returns.
type dictView struct {
	*dictAspect
	dict *Dict
}

func (v *dictView) Type() *Type { return v.view }

func defineDictViews(dict *Type) {
	for name, aspect := range map[string]*dictAspect{"keys": dictKeys, "values": dictValues, "items": dictItems} {
		dict.Methods(Natives{name: func(in *Interp, c Call) Value {
			in.Bind(c)
			in.Budget.Alloc(SlotSize)
			return &dictView{aspect, c.Self.(*Dict)}
		}})
		aspect.view.Methods(Natives{
			"__len__":      func(_ *Interp, c Call) Value { return Int(c.Self.(*dictView).dict.Len()) },
			"__iter__":     func(in *Interp, c Call) Value { return aspect.iterate(in, c.Self.(*dictView).dict) },
			"__reversed__": func(in *Interp, c Call) Value { return aspect.reverse(in, c.Self.(*dictView).dict) },
			"__repr__": func(in *Interp, c Call) Value {
				return in.NewStr(aspect.view.Name + "([" + in.reprJoined(c.Self) + "])")
			},
		})
	}
	dictKeys.view.Methods(Natives{"__contains__": func(in *Interp, c Call) Value {
		return in.contains(c.Self.(*dictView).dict, in.Bind(c, "key")[0])
	}})
	dictItems.view.Methods(Natives{"__contains__": func(in *Interp, c Call) Value {
		pair, ok := in.Known(in.Bind(c, "item")[0]).(*Tuple)
		if !ok || len(pair.Items) != 2 {
			return Bool(false)
		}
		v := c.Self.(*dictView).dict.Get(in, pair.Items[0])
		return Bool(v != nil && in.Equal(v, pair.Items[1]))
	}})
	dictViewAsSet(dictKeys.view)
	dictViewAsSet(dictItems.view)
}

func dictViewAsSet(t *Type) {
	asSet := func(in *Interp, v Value) Value { return in.setOf(setType, v) }
	for _, op := range []py.Operator{py.BitAnd, py.BitOr, py.BitXor, py.Sub} {
		name := map[py.Operator]string{py.BitAnd: "and", py.BitOr: "or", py.BitXor: "xor", py.Sub: "sub"}[op]
		t.Methods(Natives{
			"__" + name + "__": func(in *Interp, c Call) Value {
				return in.Binary(op, asSet(in, c.Self), asSet(in, in.Bind(c, "other")[0]))
			},
			"__r" + name + "__": func(in *Interp, c Call) Value {
				return in.Binary(op, asSet(in, in.Bind(c, "other")[0]), asSet(in, c.Self))
			},
		})
	}
	t.Constant("__hash__", None).Methods(Natives{"isdisjoint": func(in *Interp, c Call) Value {
		return in.CallMethod(asSet(in, c.Self), "isdisjoint", c.Args...)
	}}).Comparisons(setCompare)
}

func (a *dictAspect) iterate(in *Interp, d *Dict) Value {
	size, position := d.Len(), 0
	return in.NewIterator(a.forward, func() Value {
		in.dictRequireSize(d, size)
		key, value, next := d.Next(position)
		in.Budget.Scan((next - position) * listSlotBytes)
		if position = next; key == nil {
			return nil
		}
		return a.show(in, key, value)
	})
}

func (a *dictAspect) reverse(in *Interp, d *Dict) Value {
	size, position := d.Len(), len(d.entries)
	return in.NewIterator(a.backward, func() Value {
		in.dictRequireSize(d, size)
		for position = min(position, len(d.entries)) - 1; position >= 0; position-- {
			if e := d.entries[position]; e.key != nil {
				return a.show(in, e.key, e.value)
			}
			in.Budget.Step(1)
		}
		return nil
	})
}

// dictRequireSize lets a dict with Missing grow, since a look-up may fill it in.
func (in *Interp) dictRequireSize(d *Dict, size int) {
	if d.Len() != size && d.Missing == nil {
		in.Raise(RuntimeError, "dictionary changed size during iteration")
	}
}
