package python

import (
	"maps"
	"slices"
	"strings"
)

// A Type is a class. One made by [NewType] is shared by every interpreter, so it
// is set up during initialisation and never changed.
type Type struct {
	Name   string
	Module string
	Bases  []*Type
	MRO    []*Type // starting with the type itself

	// Fallback, if set, is asked for an attribute that an instance lacks, and may return nil.
	Fallback func(in *Interp, self Value, name string) Value
	// Partial says that the real type has more attributes than are modelled, so a
	// missing one is a gap and not an AttributeError.
	Partial bool

	shared map[string]Value
	dict   *Dict // for a class that the payload made
	meta   *Type // nil for type itself
}

// NewType returns a shared type. Its name may start with a module: "re.Match".
func NewType(name string, bases ...*Type) *Type {
	t := &Type{Name: name, Module: "builtins", Bases: bases, shared: map[string]Value{}}
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		t.Module, t.Name = name[:dot], name[dot+1:]
	}
	t.MRO, _ = linearize(t)
	return t
}

func (t *Type) Type() *Type {
	if t.meta != nil {
		return t.meta
	}
	return TypeType
}

// Path returns the name with its module, unless that is builtins.
func (t *Type) Path() string {
	if t.Module == "builtins" {
		return t.Name
	}
	return t.Module + "." + t.Name
}

// Own reports whether the payload made the class.
func (t *Type) Own() bool { return t.dict != nil }

// Extends reports whether t is base or a subclass of it.
func (t *Type) Extends(base *Type) bool { return t == base || slices.Contains(t.MRO, base) }

// Natives are functions by name.
type Natives map[string]Native

// Methods defines methods. Each gets the instance, unwrapped, as Call.Self.
func (t *Type) Methods(methods Natives) *Type { return t.define(instanceMethod, methods) }

// ClassMethods defines methods that get the class as Call.Self.
func (t *Type) ClassMethods(methods Natives) *Type { return t.define(classMethod, methods) }

// StaticMethods defines functions that get no Call.Self.
func (t *Type) StaticMethods(methods Natives) *Type { return t.define(plainFunction, methods) }

func (t *Type) define(kind builtinKind, methods Natives) *Type {
	for name, fn := range methods {
		t.shared[name] = &Builtin{Name: name, Owner: t, Fn: fn, kind: kind}
	}
	return t
}

// Constructor defines __new__. It gets the class as Call.Self. A result of
// another type becomes the Base of an instance of that class.
func (t *Type) Constructor(fn Native) *Type {
	return t.StaticMethods(Natives{"__new__": func(in *Interp, c Call) Value {
		class, ok := c.Arg(0).(*Type)
		if !ok || !class.Extends(t) {
			in.Raise(TypeError, "%s.__new__(X): X is not a subtype of %[1]s", t.Name)
		}
		v := fn(in, Call{Name: t.Name, Self: class, Args: c.Args[1:], Kwargs: c.Kwargs})
		if class == t || v.Type().Extends(class) || v.Type() == OpaqueType {
			return v
		}
		instance := in.NewObject(class)
		instance.Base = v
		return instance
	}})
}

// Getters are computed attributes by name. Each gets the instance, unwrapped.
type Getters map[string]func(in *Interp, self Value) Value

// A field is an attribute of a shared type's instances that Go code computes.
type field struct {
	name  string
	owner *Type
	get   func(in *Interp, self Value) Value
	set   func(in *Interp, self, v Value) // nil if read-only
}

var fieldType = NewType("getset_descriptor", ObjectType)

func (*field) Type() *Type { return fieldType }

// Getters defines read-only attributes.
func (t *Type) Getters(getters Getters) *Type {
	for name, get := range getters {
		t.shared[name] = &field{name: name, owner: t, get: get}
	}
	return t
}

// Setter makes an attribute from Getters writable.
func (t *Type) Setter(name string, set func(in *Interp, self, v Value)) *Type {
	t.shared[name].(*field).set = set
	return t
}

// Constant defines a class attribute, which must be immutable. None as
// __hash__ makes the type unhashable.
func (t *Type) Constant(name string, v Value) *Type {
	t.shared[name] = v
	return t
}

// Lookup finds an attribute along the MRO, unbound, or returns nil.
func (t *Type) Lookup(name string) Value { return lookupIn(t.MRO, name) }

func lookupIn(classes []*Type, name string) Value {
	for _, class := range classes {
		if class.dict != nil {
			if v := class.dict.peek(name); v != nil {
				return v
			}
		} else if v := class.shared[name]; v != nil {
			return v
		}
	}
	return nil
}

// Names returns the attributes that t itself defines.
func (t *Type) Names() []string {
	if t.dict != nil {
		return t.dict.Names()
	}
	return slices.Sorted(maps.Keys(t.shared))
}

// linearize is the C3 algorithm.
func linearize(t *Type) (mro []*Type, ok bool) {
	var lists [][]*Type
	for _, base := range t.Bases {
		lists = append(lists, base.MRO)
	}
	lists, mro = append(lists, t.Bases), []*Type{t}
	for {
		if lists = slices.DeleteFunc(lists, func(l []*Type) bool { return len(l) == 0 }); len(lists) == 0 {
			return mro, true
		}
		next := slices.IndexFunc(lists, func(candidate []*Type) bool {
			return !slices.ContainsFunc(lists, func(l []*Type) bool { return slices.Contains(l[1:], candidate[0]) })
		})
		if next < 0 {
			return nil, false
		}
		head := lists[next][0]
		mro = append(mro, head)
		for i, l := range lists {
			if l[0] == head {
				lists[i] = l[1:]
			}
		}
	}
}
