package python

import (
	"slices"

	py "antlion/internal/sim/pysyntax"
)

// maxAncestors bounds a class's MRO, which every attribute look-up may walk.
const maxAncestors = 64

func (in *Interp) execClassDef(f *Frame, n *py.ClassDef) {
	if !in.Explore && builtinsSeen(f).Name("__build_class__") == nil {
		in.Raise(NameError, "__build_class__ not found")
	}
	in.decorated(f, n.Name, n.DecoratorList, func() Value {
		outer := in.defining
		in.defining = true
		bases, meta := in.evalItems(f, n.Bases), Value(TypeType)
		for _, base := range bases {
			if class, ok := base.(*Type); ok && class.meta != nil {
				meta = class.meta
			}
		}
		var kwargs []Kwarg
		for _, k := range n.Keywords {
			if v := in.eval(f, k.Value); k.Arg != "metaclass" {
				kwargs = append(kwargs, Kwarg{k.Arg, v})
			} else if v.Type() != OpaqueType {
				meta = v
			}
		}
		body := in.newFrame(in.inner(f, n, n.Name), f.Globals, f)
		module := OrNone(f.Globals.Name("__name__"))
		body.namespace = in.NewDict("__module__", module, "__qualname__", Const(body.Code.Qualname))
		body.namespace.SetName("__doc__", in.docstring(body.Code))
		in.keep(f)
		in.noteBlock(body, n.Body)
		in.runFrame(body)
		f.at = n.Span
		class := in.CallKw(meta, []Value{Const(n.Name), in.NewTuple(bases...), body.namespace}, kwargs)
		body.class, _ = class.(*Type)
		in.defining = outer
		return class
	})
}

// NewClass is type(name, bases, namespace), with meta as the class's own type.
// An opaque base makes a class whose other attributes are opaque.
func (in *Interp) NewClass(meta *Type, name string, bases []Value, namespace *Dict, kwargs []Kwarg) *Type {
	class := &Type{Name: name, Module: "builtins", dict: in.NewDict()}
	if meta != TypeType {
		class.meta = meta
	}
	ancestors := 0
	for _, base := range bases {
		switch base := base.(type) {
		case *Type:
			class.Bases, ancestors = append(class.Bases, base), ancestors+len(base.MRO)
			class.Partial = class.Partial || base.Partial
		case *Opaque:
			class.Partial = true
		default:
			in.Raise(TypeError, "bases must be types")
		}
	}
	if ancestors > maxAncestors {
		in.OutOfMemory()
	}
	in.Budget.Step(ancestors * ancestors)
	in.checkBases(class)
	for key, v := range in.Mapping(namespace) {
		class.dict.Set(in, key, v)
	}
	if module, ok := class.dict.peek("__module__").(*Str); ok {
		class.Module = module.Text
	}
	if class.dict.peek("__eq__") != nil && class.dict.peek("__hash__") == nil {
		class.dict.SetName("__hash__", None)
	}
	in.Budget.Alloc(frameSize)
	in.classes = append(in.classes, class)
	in.announce(class, kwargs)
	return class
}

func (in *Interp) checkBases(class *Type) {
	if len(class.Bases) == 0 {
		class.Bases = []*Type{ObjectType}
	}
	var ok bool
	if class.MRO, ok = linearize(class); !ok {
		in.Raise(TypeError, "Cannot create a consistent method resolution order (MRO) for bases")
	}
	// A native method takes its instance for the Go type that it was written for,
	// so all the built-in ancestors must agree on one.
	var layout *Type
	for _, ancestor := range class.MRO {
		switch {
		case ancestor.Own() || ancestor == ObjectType:
		case ancestor == BoolType || ancestor == FunctionType || ancestor == CodeType || constructorOf(ancestor) == nil && len(ancestor.shared) > 0 && !ancestor.Partial:
			in.Raise(TypeError, "type '%s' is not an acceptable base type", ancestor.Name)
		case layout == nil:
			layout = constructorOf(ancestor)
		case constructorOf(ancestor) != nil && !layout.Extends(constructorOf(ancestor)):
			in.Raise(TypeError, "multiple bases have instance lay-out conflict")
		}
	}
}

// constructorOf returns the built-in ancestor that makes t's instances, or nil for object.
func constructorOf(t *Type) *Type {
	for _, ancestor := range t.MRO {
		if ancestor != ObjectType && ancestor.shared["__new__"] != nil {
			return ancestor
		}
	}
	return nil
}

// announce calls __set_name__ and __init_subclass__ for a new class.
func (in *Interp) announce(class *Type, kwargs []Kwarg) {
	for _, name := range class.dict.Names() {
		if v := class.dict.peek(name); v != nil && v.Type().Own() {
			in.Special(v, "__set_name__", class, Const(name))
		}
	}
	switch hook := lookupIn(class.MRO[1:], "__init_subclass__").(type) {
	case nil:
	case *Function:
		in.CallKw(hook, []Value{class}, kwargs)
	default:
		in.CallKw(OrNone(in.bind(hook, nil, class)), nil, kwargs)
	}
}

// instantiate is type.__call__.
func instantiate(in *Interp, c Call) Value {
	class := c.Self.(*Type)
	if class == TypeType && len(c.Args) == 1 {
		return in.Attr(c.Args[0], "__class__")
	}
	instance := in.CallKw(OrNone(in.bind(class.Lookup("__new__"), nil, class)), in.prepend(class, c.Args), c.Kwargs)
	if instance.Type() == OpaqueType || !instance.Type().Extends(class) {
		return instance
	}
	if init := instance.Type().Lookup("__init__"); init != ObjectType.shared["__init__"] {
		in.CallKw(OrNone(in.bind(init, instance, instance.Type())), c.Args, c.Kwargs)
	}
	return instance
}

func newType(in *Interp, c Call) Value {
	if len(c.Args) != 3 {
		in.Raise(TypeError, "type() takes 1 or 3 arguments")
	}
	namespace := Expect[*Dict](in, c.Args[2], "type.__new__() argument 3 must be dict, not %s")
	return in.NewClass(c.Self.(*Type), in.Text(c.Args[0]), in.Collect(c.Args[1]), namespace, c.Kwargs)
}

// A super is what super() returns.
type super struct {
	after *Type
	self  Value
}

var superType = NewType("super", ObjectType)

func (*super) Type() *Type { return superType }

func newSuper(in *Interp, c Call) Value {
	if after, ok := c.Arg(0).(*Type); ok && len(c.Args) == 2 {
		return &super{after, c.Args[1]}
	}
	for f := in.frame; f != nil && f.outer != nil; f = f.outer {
		if f.outer.class != nil && len(f.Code.locals) > 0 && f.vars[f.Code.locals[0]] != nil {
			return &super{f.outer.class, f.vars[f.Code.locals[0]]}
		}
	}
	in.Raise(RuntimeError, "super(): no arguments")
	return nil
}

func (in *Interp) superAttr(s *super, name string) Value {
	instance, class := s.self, s.self.Type()
	if t, ok := s.self.(*Type); ok && t.Extends(s.after) {
		instance, class = nil, t
	}
	found := lookupIn(class.MRO[slices.Index(class.MRO, s.after)+1:], name)
	switch {
	case class == OpaqueType || s.after.Partial && (found == nil || name == "__init__"):
		return in.NewOpaque("super()." + name)
	case found == nil:
		return nil
	}
	return in.bind(found, instance, class)
}

func defineSuper(t *Type) { t.Constructor(newSuper) }
