package python

import (
	"fmt"

	py "antlion/internal/sim/pysyntax"
)

func defineObject(t *Type) {
	notImplemented := func(*Interp, Call) Value { return NotImplemented }
	t.Constructor(newObject).Methods(Natives{
		"__init__": func(*Interp, Call) Value { return nil },
		"__repr__": objectRepr,
		"__str__":  func(in *Interp, c Call) Value { return in.NewStr(in.Repr(c.Self)) },
		"__format__": func(in *Interp, c Call) Value {
			if in.Text(in.Bind(c, "spec")[0]) != "" {
				in.Raise(TypeError, "unsupported format string passed to %s.__format__", c.Self.Type().Name)
			}
			return in.NewStr(in.Str(c.Self))
		},
		"__hash__": func(in *Interp, c Call) Value { return Int(in.ID(c.Self) >> 4) },
		"__eq__":   notImplemented, "__lt__": notImplemented, "__le__": notImplemented, "__gt__": notImplemented, "__ge__": notImplemented,
		"__ne__": func(in *Interp, c Call) Value {
			if equal := in.Special(c.Self, compareMethods[py.Eq][0], in.Bind(c, "other")[0]); implemented(equal) {
				return in.negate(equal)
			}
			return NotImplemented
		},
		"__getattribute__": func(in *Interp, c Call) Value {
			return in.reach(c.Self, in.Name(in.Bind(c, "name")[0]), "__getattribute__", in.defaultAttr)
		},
		"__setattr__": func(in *Interp, c Call) Value {
			args := in.Bind(c, "name", "value")
			in.defaultSetAttr(c.Self, in.Name(args[0]), args[1], "__setattr__")
			return nil
		},
		"__delattr__": func(in *Interp, c Call) Value {
			in.defaultSetAttr(c.Self, in.Name(in.Bind(c, "name")[0]), nil, "__delattr__")
			return nil
		},
	}).Getters(Getters{
		"__class__": func(_ *Interp, self Value) Value { return self.Type() },
	})
}

func defineSingleton(t *Type) {
	t.Methods(Natives{"__repr__": func(_ *Interp, c Call) Value { return Const(c.Self.(*singleton).name) }})
}

// Name returns an argument that names an attribute or module, with its origin.
func (in *Interp) Name(v Value) *Str {
	switch name := Unwrap(v).(type) {
	case *Str:
		return name
	case *Opaque:
		return &Str{Text: in.mark(name), Origin: name.Origin}
	}
	in.Raise(TypeError, "attribute name must be string, not '%s'", v.Type().Name)
	return nil
}

func newObject(in *Interp, c Call) Value {
	class := c.Self.(*Type)
	plain := class.Lookup("__init__") == ObjectType.shared["__init__"] && class.Lookup("__new__") == ObjectType.shared["__new__"]
	switch maker := constructorOf(class); {
	case maker != nil:
		in.Raise(TypeError, "object.__new__(%s) is not safe, use %s.__new__()", class.Name, maker.Name)
	case !class.Own() && class.Partial:
		return in.Gap(class.Path() + "()")
	case !class.Own() && class != ObjectType:
		in.Raise(TypeError, "cannot create '%s' instances", class.Path())
	case plain && !class.Partial && len(c.Args)+len(c.Kwargs) > 0:
		in.Raise(TypeError, "%s() takes no arguments", class.Name)
	case class == ObjectType:
		in.Budget.Alloc(ObjectSize)
		return &Object{Class: class}
	}
	return in.NewObject(class)
}

func objectRepr(in *Interp, c Call) Value {
	return in.NewStr(fmt.Sprintf("<%s object at %#x>", c.Self.Type().Path(), in.ID(c.Self)))
}
