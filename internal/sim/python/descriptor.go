package python

// The types of the built-in descriptors.
var (
	PropertyType     = NewType("property", ObjectType)
	StaticMethodType = NewType("staticmethod", ObjectType)
	ClassMethodType  = NewType("classmethod", ObjectType)
)

// A property has None for an accessor that it lacks.
type property struct {
	accessors [3]Value // to get, set and delete
	name      string
}

func (*property) Type() *Type { return PropertyType }

// A wrappedMethod is a staticmethod or classmethod.
type wrappedMethod struct {
	class *Type
	fn    Value
}

func (w *wrappedMethod) Type() *Type { return w.class }

func defineWrappedMethod(class *Type) {
	wrapped := func(_ *Interp, self Value) Value { return self.(*wrappedMethod).fn }
	class.Getters(Getters{"__func__": wrapped, "__wrapped__": wrapped}).Methods(Natives{"__get__": bindWrappedMethod})
	class.Constructor(func(in *Interp, c Call) Value {
		in.Budget.Alloc(ObjectSize)
		return &wrappedMethod{class, in.Bind(c, "function")[0]}
	})
}

func defineStaticCall(t *Type) {
	t.Methods(Natives{"__call__": func(in *Interp, c Call) Value {
		return in.CallKw(c.Self.(*wrappedMethod).fn, c.Args, c.Kwargs)
	}})
}

func defineBinding(t *Type) { t.Methods(Natives{"__get__": bindExplicitly}) }

func bindExplicitly(in *Interp, c Call) Value {
	instance := in.Bind(c, "instance", "owner?")[0]
	if instance == None {
		return c.Self
	}
	bound := in.bind(c.Self, instance, instance.Type())
	if bound == nil {
		in.Known(instance)
		in.Raise(TypeError, "descriptor doesn't apply to a '%s' object", instance.Type().Name)
	}
	return bound
}

func bindWrappedMethod(in *Interp, c Call) Value {
	w, args := c.Self.(*wrappedMethod), in.Bind(c, "instance", "owner?")
	switch {
	case w.class == StaticMethodType:
		return w.fn
	case Given(args[1]):
		return in.newMethod(w.fn, args[1])
	}
	return in.newMethod(w.fn, args[0].Type())
}

func defineProperty(t *Type) {
	t.Constructor(func(in *Interp, c Call) Value {
		args := in.Bind(c, "fget?", "fset?", "fdel?", "doc?")
		in.Budget.Alloc(ObjectSize)
		p := &property{accessors: [3]Value{OrNone(args[0]), OrNone(args[1]), OrNone(args[2])}}
		if fn, ok := args[0].(*Function); ok {
			p.name = fn.Name
		}
		return p
	})
	for i, names := range []struct{ field, decorator, special string }{
		{"fget", "getter", "__get__"}, {"fset", "setter", "__set__"}, {"fdel", "deleter", "__delete__"},
	} {
		t.Getters(Getters{names.field: func(_ *Interp, self Value) Value { return self.(*property).accessors[i] }})
		t.Methods(Natives{
			names.decorator: func(in *Interp, c Call) Value {
				in.Budget.Alloc(ObjectSize)
				p := *c.Self.(*property)
				p.accessors[i] = in.Bind(c, "function")[0]
				return &p
			},
			names.special: func(in *Interp, c Call) Value {
				p, args := c.Self.(*property), in.Bind(c, "instance", "value?")
				switch {
				case i == 0 && args[0] == None:
					return c.Receiver
				case p.accessors[i] == None:
					in.Raise(AttributeError, "property '%s' of '%s' object has no %s", p.name, args[0].Type().Name, names.decorator)
				case names.special == "__set__":
					return in.Call(p.accessors[i], args[0], OrNone(args[1]))
				}
				return in.Call(p.accessors[i], args[0])
			},
		})
	}
}
