package python

import (
	"cmp"
	"strings"

	py "antlion/internal/sim/pysyntax"
)

func defineDict(t *Type) {
	t.Constructor(func(in *Interp, _ Call) Value { return in.NewDict() }).Constant("__hash__", None).Methods(Natives{
		"__init__": func(in *Interp, c Call) Value {
			c.Name = "dict"
			return dictUpdate(in, c)
		},
		"__len__":      func(_ *Interp, c Call) Value { return Int(c.Self.(*Dict).Len()) },
		"__iter__":     func(in *Interp, c Call) Value { return dictKeys.iterate(in, c.Self.(*Dict)) },
		"__reversed__": func(in *Interp, c Call) Value { return dictKeys.reverse(in, c.Self.(*Dict)) },
		"__contains__": func(in *Interp, c Call) Value {
			return Bool(c.Self.(*Dict).Get(in, in.dictKey(in.Bind(c, "key")[0])) != nil)
		},
		"__setitem__": func(in *Interp, c Call) Value {
			args := in.Bind(c, "key", "value")
			c.Self.(*Dict).Set(in, args[0], args[1])
			return nil
		},
		"__delitem__": func(in *Interp, c Call) Value {
			if key := in.dictKey(in.Bind(c, "key")[0]); in.dictTake(c.Self.(*Dict), key) == nil {
				in.Throw(in.NewException(KeyError, key))
			}
			return nil
		},
		"__or__":  func(in *Interp, c Call) Value { return in.dictUnion(c.Self, in.Bind(c, "other")[0]) },
		"__ror__": func(in *Interp, c Call) Value { return in.dictUnion(in.Bind(c, "other")[0], c.Self) },
		"__ior__": func(in *Interp, c Call) Value {
			in.dictMerge(c.Self.(*Dict), in.Bind(c, "other")[0])
			return c.Receiver
		},
		"get": func(in *Interp, c Call) Value {
			args := in.bindPositional(c, "key", "default?")
			return cmp.Or(in.dictRead(c, args[0]), args[1])
		},
		"clear": func(in *Interp, c Call) Value {
			in.Bind(c)
			c.Self.(*Dict).Clear()
			return nil
		},
		"copy": func(in *Interp, c Call) Value {
			in.Bind(c)
			return in.dictUnion(c.Self, &Dict{})
		},
		"__getitem__": dictGetItem, "__repr__": dictRepr,
		"pop": dictPop, "popitem": dictPopItem, "setdefault": dictSetDefault, "update": dictUpdate,
	}).ClassMethods(Natives{"fromkeys": dictFromKeys}).Comparisons(dictCompare)
}

// dictKey returns key, or abandons the running function if any part of it is unknown.
func (in *Interp) dictKey(key Value) Value {
	in.wholly(key)
	return key
}

// dictRead looks a key up for a method, and reports it as a subscript would be.
func (in *Interp) dictRead(c Call, key Value) Value {
	v := c.Self.(*Dict).Get(in, in.dictKey(key))
	if name, ok := key.(*Str); ok {
		in.Report(Observation{Action: ReadItem, Object: c.Receiver, Name: name.Text, Origin: name.Origin, Result: v})
	}
	return v
}

// dictTake removes key and returns its value, which Missing may supply, or nil.
func (in *Interp) dictTake(d *Dict, key Value) Value {
	v := d.Get(in, key)
	d.Delete(in, key)
	return v
}

func dictGetItem(in *Interp, c Call) Value {
	key := in.dictKey(in.Bind(c, "key")[0])
	v := c.Self.(*Dict).Get(in, key)
	if v == nil {
		v = in.Special(c.Receiver, "__missing__", key)
	}
	if v == nil {
		in.Throw(in.NewException(KeyError, key))
	}
	return v
}

func dictPop(in *Interp, c Call) Value {
	args := in.bindPositional(c, "key", "default?")
	if v := in.dictRead(c, args[0]); v != nil {
		c.Self.(*Dict).Delete(in, args[0])
		return v
	}
	if args[1] == nil {
		in.Throw(in.NewException(KeyError, args[0]))
	}
	return args[1]
}

func dictPopItem(in *Interp, c Call) Value {
	in.Bind(c)
	key, value := c.Self.(*Dict).Last()
	if key == nil {
		in.Raise(KeyError, "popitem(): dictionary is empty")
	}
	c.Self.(*Dict).Delete(in, key)
	return in.NewTuple(key, value)
}

func dictSetDefault(in *Interp, c Call) Value {
	args := in.bindPositional(c, "key", "default?")
	if v := in.dictRead(c, args[0]); v != nil {
		return v
	}
	c.Self.(*Dict).Set(in, args[0], OrNone(args[1]))
	return args[1]
}

func dictUpdate(in *Interp, c Call) Value {
	d := c.Self.(*Dict)
	if source := in.Bind(Call{Name: c.Name, Args: c.Args}, "other?")[0]; source != nil {
		in.dictMerge(d, source)
	}
	for _, k := range c.Kwargs {
		d.Set(in, in.NewStr(k.Name), k.Value)
	}
	return nil
}

// dictMerge adds a mapping or an iterable of pairs to d.
func (in *Interp) dictMerge(d *Dict, source Value) {
	from, isDict := Unwrap(source).(*Dict)
	if isDict && d.Missing == nil {
		d.Missing = from.Missing
	}
	if isDict || in.FindAttr(source, "keys") != nil {
		for key, value := range in.Mapping(source) {
			d.Set(in, key, value)
		}
		return
	}
	position := 0
	for element := range in.Each(source) {
		pair := in.dictPair(element, position)
		d.Set(in, pair[0], pair[1])
		position++
	}
}

func (in *Interp) dictPair(element Value, position int) []Value {
	if o, ok := element.(*Opaque); ok {
		return []Value{o, o}
	}
	if class := element.Type(); class.Lookup("__iter__") == nil && class.Lookup("__getitem__") == nil {
		in.Raise(TypeError, "cannot convert dictionary update sequence element #%d to a sequence", position)
	}
	pair := in.Collect(element)
	if len(pair) != 2 {
		in.Raise(ValueError, "dictionary update sequence element #%d has length %d; 2 is required", position, len(pair))
	}
	return pair
}

func (in *Interp) dictUnion(a, b Value) Value {
	if in.Known(a).Type() != DictType || in.Known(b).Type() != DictType {
		return NotImplemented
	}
	d := in.NewDict()
	in.dictMerge(d, a)
	in.dictMerge(d, b)
	return d
}

func dictFromKeys(in *Interp, c Call) Value {
	args := in.bindPositional(c, "iterable", "value?")
	d := in.Call(c.Self)
	for key := range in.Each(args[0]) {
		in.SetItem(d, key, OrNone(args[1]))
	}
	return d
}

func dictRepr(in *Interp, c Call) Value {
	var text strings.Builder
	separator := ""
	for key, value := range c.Self.(*Dict).All() {
		in.reprAppend(&text, separator, key)
		in.reprAppend(&text, ": ", value)
		separator = ", "
	}
	return in.NewStr("{" + text.String() + "}")
}

func dictCompare(in *Interp, op py.Operator, self, other Value) Value {
	theirs, ok := other.(*Dict)
	if !ok || op != py.Eq && op != py.NotEq {
		return NotImplemented
	}
	if self.(*Dict).Len() != theirs.Len() {
		return Bool(op == py.NotEq)
	}
	for key, value := range self.(*Dict).All() {
		if v := theirs.Get(in, key); v == nil || !in.Equal(value, v) {
			return Bool(op == py.NotEq)
		}
	}
	return Bool(op == py.Eq)
}
