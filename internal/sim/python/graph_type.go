package python

import (
	"slices"
	"strings"

	"antlion/internal/lists"
)

// UnionType is the type of int | str. An instance extends the tuple of its members.
var UnionType = NewType("types.UnionType", ObjectType)

func defineType(meta *Type) {
	meta.Constructor(newType).Methods(Natives{"__call__": instantiate})
	of := func(get func(in *Interp, t *Type) Value) func(*Interp, Value) Value {
		return func(in *Interp, self Value) Value { return get(in, self.(*Type)) }
	}
	meta.Getters(Getters{
		"__name__":     of(func(_ *Interp, t *Type) Value { return Const(t.Name) }),
		"__qualname__": of(func(_ *Interp, t *Type) Value { return Const(t.qualname()) }),
		"__module__":   of(func(_ *Interp, t *Type) Value { return Const(t.Module) }),
		"__mro__":      of(func(in *Interp, t *Type) Value { return in.NewTuple(typeValues(t.MRO)...) }),
		"__bases__":    of(func(in *Interp, t *Type) Value { return in.NewTuple(typeValues(t.Bases)...) }),
		"__base__":     of(func(_ *Interp, t *Type) Value { return OrNone(Call{Args: typeValues(t.Bases)}.Arg(0)) }),
		"__dict__":     of((*Interp).classTable),
		"__doc__":      of((*Interp).classDoc),
	}).Methods(Natives{
		"__repr__":       typeRepr,
		"mro":            func(in *Interp, c Call) Value { return in.NewList(typeValues(c.Self.(*Type).MRO)...) },
		"__subclasses__": func(in *Interp, c Call) Value { return in.subclasses(c.Self.(*Type)) },
		"__dir__":        func(in *Interp, c Call) Value { return in.sortedNames(in.inheritedNames(c.Self.(*Type))) },
		"__instancecheck__": func(in *Interp, c Call) Value {
			return Bool(in.IsInstance(in.Known(in.Bind(c, "instance")[0]), c.Self))
		},
		"__subclasscheck__": func(in *Interp, c Call) Value {
			return Bool(isSubclass(in.Known(in.Bind(c, "subclass")[0]), c.Self.(*Type)))
		},
	})
	for _, name := range []string{"__name__", "__qualname__", "__module__", "__doc__"} {
		meta.Setter(name, func(in *Interp, self, v Value) { in.relabelClass(self.(*Type), name, v) })
	}
}

func defineUnionOperator(t *Type) {
	t.Methods(Natives{
		"__or__":  func(in *Interp, c Call) Value { return in.typeUnion(c.Receiver, in.Bind(c, "other")[0]) },
		"__ror__": func(in *Interp, c Call) Value { return in.typeUnion(in.Bind(c, "other")[0], c.Receiver) },
	})
}

func defineUnion(t *Type) {
	t.Methods(Natives{"__repr__": typeUnionRepr}).Getters(Getters{
		"__args__": func(_ *Interp, self Value) Value { return self },
	})
}

func typeValues(types []*Type) []Value {
	return lists.Map(types, func(t *Type) Value { return t })
}

func (t *Type) qualname() string {
	if t.Own() {
		if name, ok := t.dict.peek("__qualname__").(*Str); ok {
			return name.Text
		}
	}
	return t.Name
}

func typeRepr(in *Interp, c Call) Value {
	t := c.Self.(*Type)
	return in.NewStr("<class '" + strings.TrimSuffix(t.Path(), t.Name) + t.qualname() + "'>")
}

func (in *Interp) relabelClass(t *Type, name string, v Value) {
	switch {
	case !t.Own():
		in.Raise(TypeError, "cannot set '%s' attribute of immutable type '%s'", name, t.Name)
	case name == "__name__":
		t.Name = in.Name(v).Text
		return
	case name == "__module__":
		t.Module = in.Str(v)
	}
	t.dict.SetName(name, v)
}

func (in *Interp) classDoc(t *Type) Value {
	if t.Own() {
		return OrNone(t.dict.peek("__doc__"))
	}
	return in.Gap(t.Path() + ".__doc__")
}

// classTable returns a copy, since a class's own table is read-only.
func (in *Interp) classTable(t *Type) Value {
	table := in.NewDict()
	for _, name := range t.Names() {
		if v := lookupIn(t.MRO[:1], name); v != nil && (name != "__qualname__" || !t.Own()) {
			table.Set(in, Const(name), v)
		}
	}
	return table
}

func (in *Interp) inheritedNames(t *Type) []string {
	names := []string{"__doc__"}
	for _, class := range t.MRO {
		own := class.Names()
		in.Budget.Step(4 * len(own))
		names = append(names, slices.DeleteFunc(own, func(name string) bool {
			return name == "__qualname__" && class.Own() || name == "__dict__" && class == ObjectType && !t.Own()
		})...)
	}
	return names
}

func (in *Interp) typeUnion(a, b Value) Value {
	var members []Value
	for _, side := range []Value{a, b} {
		more := []Value{side}
		switch _, isClass := side.(*Type); {
		case side == None:
			more[0] = NoneType
		case side.Type() == UnionType:
			more = Unwrap(side).(*Tuple).Items
		case !isClass:
			return NotImplemented
		}
		for _, member := range more {
			if in.Budget.Step(len(members)); !slices.Contains(members, member) {
				members = append(members, member)
			}
		}
	}
	if len(members) == 1 {
		return members[0]
	}
	return &Object{Class: UnionType, Base: in.NewTuple(members...)}
}

func typeUnionRepr(in *Interp, c Call) Value {
	var names []string
	for _, member := range c.Self.(*Tuple).Items {
		name := pathOf(member)
		if member == NoneType {
			name = "None"
		}
		in.Budget.Alloc(len(name))
		names = append(names, name)
	}
	return in.NewStr(strings.Join(names, " | "))
}

func defineInstanceAttributes(t *Type) {
	t.Getters(Getters{"__dict__": func(in *Interp, self Value) Value {
		if m, ok := Unwrap(self).(*Module); ok && self == m {
			return in.moduleTable(m)
		}
		if attrs := attrsOf(self); attrs != nil {
			return attrs
		}
		return nil
	}}).Setter("__dict__", func(in *Interp, self, v Value) {
		o, isObject := self.(*Object)
		if table := in.namespaceArg("setattr", "__dict__", v); isObject && o.Dict != nil && table != nil {
			o.Dict = table
		}
	}).Methods(Natives{
		"__dir__": func(in *Interp, c Call) Value {
			names := in.inheritedNames(in.Known(c.Self).Type())
			if attrs := attrsOf(c.Self); attrs != nil {
				names = append(names, attrs.Names()...)
			}
			return in.sortedNames(names)
		},
		"__reduce__":    func(in *Interp, c Call) Value { return in.reduction(c.Self, "_reconstructor") },
		"__reduce_ex__": objectReduceEx,
	}).ClassMethods(Natives{
		"__init_subclass__": func(*Interp, Call) Value { return nil },
		"__subclasshook__":  func(*Interp, Call) Value { return NotImplemented },
	})
	t.Fallback = func(in *Interp, self Value, name string) Value {
		if name == "__doc__" {
			return in.classDoc(self.Type())
		}
		if in.Explore && self == in.Builtins.Dict {
			return in.FindAttr(in.Builtins, name) // __builtins__ is the module itself in the main one
		}
		// The look-up fails here, but the payload was written for an interpreter where it works.
		if in.lenient() && self.Type() != ModuleType {
			return in.rejoin(name)
		}
		return nil
	}
}

func objectReduceEx(in *Interp, c Call) Value {
	protocol := in.Int(in.Bind(c, "protocol")[0])
	switch {
	case c.Self.Type().Lookup("__reduce__") != ObjectType.shared["__reduce__"]:
		return in.Special(c.Self, "__reduce__")
	case protocol < 2:
		return in.reduction(c.Self, "_reconstructor")
	}
	return in.reduction(c.Self, "__newobj__")
}

// reduction is the default recipe for pickling v, whose maker is a function of copyreg.
func (in *Interp) reduction(v Value, maker string) Value {
	fn := &Builtin{Name: maker, Module: "copyreg", Python: true, Fn: func(in *Interp, c Call) Value {
		class := in.Bind(c, "cls", "...")[0]
		return in.CallMethod(class, "__new__", class)
	}}
	state := None
	if attrs := attrsOf(v); attrs != nil && attrs.Len() > 0 {
		state = attrs
	}
	if maker == "__newobj__" {
		return in.NewTuple(fn, in.NewTuple(v.Type()), state, None, None)
	}
	recipe := []Value{fn, in.NewTuple(v.Type(), ObjectType, None)}
	if state != None {
		recipe = append(recipe, state)
	}
	return in.NewTuple(recipe...)
}
