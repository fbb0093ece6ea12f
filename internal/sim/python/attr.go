package python

import (
	"maps"
	"slices"

	py "antlion/internal/sim/pysyntax"
)

// attrsOf returns an instance's own attributes, or nil if it cannot have any.
func attrsOf(v Value) *Dict {
	switch v := v.(type) {
	case *Object:
		return v.Dict
	case *Exception:
		return v.Dict
	case *Module:
		return v.Dict
	case *Function:
		return &v.attrs
	}
	return nil
}

// Reach is Attr for a name that the code chose, so it is reported. via is as in [Observation].
func (in *Interp) Reach(v Value, name *Str, via string) Value {
	return in.reach(v, name, via, in.FindAttr)
}

func (in *Interp) reach(v Value, name *Str, via string, find func(Value, string) Value) Value {
	if name.Origin.Unknown {
		find = func(Value, string) Value { return in.NewOpaque(pathOf(v) + "." + name.Text) }
	}
	in.Budget.Scan(len(name.Text))
	result := find(v, name.Text)
	if via == "format" && in.meantToFail(v, name, result) {
		result = nil
	}
	in.Report(Observation{Action: ReadAttribute, Object: v, Name: name.Text, Origin: name.Origin, Via: via, Result: result})
	if result == nil {
		in.noAttribute(v, name.Text)
	}
	return result
}

// Attr returns v.name.
func (in *Interp) Attr(v Value, name string) Value {
	result := in.FindAttr(v, name)
	if result == nil {
		in.noAttribute(v, name)
	}
	return result
}

// FindAttr returns v.name, or nil if there is no such attribute.
func (in *Interp) FindAttr(v Value, name string) Value {
	class := v.Type()
	if !class.Own() {
		return in.defaultAttr(v, name)
	}
	in.payForLookup(class, name)
	fallback := class.Lookup("__getattr__")
	var result Value
	find := func() {
		if hook, ok := class.Lookup("__getattribute__").(*Function); ok {
			result = in.Call(hook, v, in.NewStr(name))
		} else {
			result = in.defaultAttr(v, name)
		}
	}
	if fallback == nil {
		find()
	} else if in.Catch(AttributeError, find); result == nil {
		result = in.Call(OrNone(in.bind(fallback, v, class)), in.NewStr(name))
	}
	return result
}

// payForLookup charges for walking an MRO that is longer than the usual few classes.
func (in *Interp) payForLookup(class *Type, name string) {
	const freeAncestors = 4
	if extra := len(class.MRO) - freeAncestors; extra > 0 {
		in.Budget.Scan(extra * (SlotSize/2 + len(name)))
	}
}

// defaultAttr is object.__getattribute__ and type.__getattribute__.
func (in *Interp) defaultAttr(v Value, name string) Value {
	in.Budget.Step(1)
	switch v := v.(type) {
	case *Opaque:
		return in.opaqueAttr(v, name)
	case *super:
		if name != "__class__" {
			return in.superAttr(v, name)
		}
	}
	class := v.Type()
	onClass := class.Lookup(name)
	if onClass != nil && isDataDescriptor(onClass) {
		return in.bind(onClass, v, class)
	}
	if t, ok := v.(*Type); ok {
		if name == "__init__" {
			if init := in.inheritedInit(t); init != nil {
				return init
			}
		}
		if own := t.Lookup(name); own != nil {
			return in.bind(own, nil, t)
		}
	} else if attrs := attrsOf(v); attrs != nil {
		if own := attrs.Name(name); own != nil {
			return own
		}
	}
	if onClass != nil {
		return in.bind(onClass, v, class)
	}
	return in.fallbackAttr(v, name)
}

func (in *Interp) fallbackAttr(v Value, name string) Value {
	partial := false
	for _, class := range v.Type().MRO {
		if class.Fallback != nil {
			if result := class.Fallback(in, Unwrap(v), name); result != nil {
				return result
			}
		}
		partial = partial || class.Partial
	}
	switch v := v.(type) {
	case *Module:
		return in.moduleAttr(v, name)
	case *Type:
		partial = v.Partial
	}
	if partial {
		return in.Gap(pathOf(v) + "." + name)
	}
	return nil
}

func isDataDescriptor(v Value) bool {
	switch v := v.(type) {
	case *field:
		return true
	case *Builtin, *Function:
		return false
	default:
		return v.Type().Lookup("__set__") != nil && v.Type().Lookup("__get__") != nil
	}
}

// bind applies the descriptor protocol to what was found on class. instance is
// nil for a look-up on the class itself.
func (in *Interp) bind(found, instance Value, class *Type) Value {
	switch found := found.(type) {
	case *Builtin:
		if found.kind == classMethod {
			return in.newMethod(found, class)
		}
		if found.kind == instanceMethod && instance != nil {
			return in.newMethod(found, instance)
		}
	case *Function:
		if instance != nil {
			return in.newMethod(found, instance)
		}
	case *field:
		if instance == nil {
			return found
		}
		if !instance.Type().Extends(found.owner) {
			return nil
		}
		if found.owner != ObjectType {
			instance = Unwrap(instance)
		}
		return found.get(in, instance)
	case *Opaque, *Type:
	default:
		if bound := in.Special(found, "__get__", OrNone(instance), class); bound != nil {
			return bound
		}
	}
	return found
}

func (in *Interp) newMethod(fn, self Value) *Method {
	in.Budget.Alloc(SlotSize)
	return &Method{fn, self}
}

func (in *Interp) noAttribute(v Value, name string) {
	message := "'" + v.Type().Name + "' object"
	switch v := v.(type) {
	case *Module:
		message = "module '" + v.Name + "'"
	case *Type:
		message = "type object '" + v.Name + "'"
	}
	e := in.NewException(AttributeError, in.NewStr(message+" has no attribute '"+name+"'"))
	e.Dict = in.NewDict("name", Const(name), "obj", v)
	in.Throw(e)
}

// SetAttr does v.name = value on the code's behalf, or deletes the attribute
// if value is nil. via is as in [Observation].
func (in *Interp) SetAttr(v Value, name *Str, value Value, via string) {
	in.Budget.Scan(len(name.Text))
	in.payForLookup(v.Type(), name.Text)
	hook, args := v.Type().Lookup("__setattr__"), []Value{v, name, value}
	if value == nil {
		hook, args = v.Type().Lookup("__delattr__"), args[:2]
	}
	if native, ok := hook.(*Builtin); hook != nil && hook.Type() == FunctionType || ok && native.Owner == ObjectType && native != ObjectType.shared[native.Name] {
		in.Call(hook, args...)
	} else {
		in.defaultSetAttr(v, name, value, via)
	}
}

// defaultSetAttr is object.__setattr__ and object.__delattr__.
func (in *Interp) defaultSetAttr(v Value, name *Str, value Value, via string) {
	in.Report(Observation{Action: WriteAttribute, Object: v, Name: name.Text, Origin: name.Origin, Via: via, Result: value})
	onClass := v.Type().Lookup(name.Text)
	if f, ok := onClass.(*field); ok && v.Type() != OpaqueType {
		if f.set == nil || value == nil || !v.Type().Extends(f.owner) {
			in.Raise(AttributeError, "attribute '%s' of '%s' objects is not writable", name.Text, f.owner.Name)
		}
		f.set(in, Unwrap(v), value)
		return
	}
	if onClass != nil && (value != nil && in.Special(onClass, "__set__", v, value) != nil ||
		value == nil && in.Special(onClass, "__delete__", v) != nil) {
		return
	}
	attrs := attrsOf(v)
	if !in.hasSlot(v.Type(), name) {
		attrs = nil
	}
	switch v := v.(type) {
	case *Opaque:
		return
	case *Type:
		if attrs = v.dict; attrs == nil {
			in.Raise(TypeError, "cannot set '%s' attribute of immutable type '%s'", name.Text, v.Name)
		}
	}
	switch {
	case attrs == nil && v.Type().Partial:
	case attrs == nil && onClass != nil:
		in.Raise(AttributeError, "'%s' object attribute '%s' is read-only", v.Type().Name, name.Text)
	case attrs == nil && in.Minor >= 13:
		in.Raise(AttributeError, "'%s' object has no attribute '%s' and no __dict__ for setting new attributes", v.Type().Name, name.Text)
	case attrs != nil && value != nil:
		attrs.Set(in, name, value)
	case attrs == nil || attrs.Delete(in, name) == nil:
		in.noAttribute(v, name.Text)
	}
}

// pathOf names a value within the path of an opaque one.
func pathOf(v Value) string {
	switch v := v.(type) {
	case *Opaque:
		return v.Path
	case *Module:
		return v.Name
	case *Type:
		return v.Path()
	case *Builtin:
		return v.Path()
	}
	return v.Type().Path()
}

func sortedKeys[M ~map[string]V, V any](m M) []string { return slices.Sorted(maps.Keys(m)) }

// hasSlot is false only if every ancestor has __slots__ and none lists name.
func (in *Interp) hasSlot(class *Type, name *Str) bool {
	for _, ancestor := range class.MRO[:len(class.MRO)-1] {
		if !ancestor.Own() {
			return true
		}
		slots := ancestor.dict.peek("__slots__")
		if slots == nil || in.Truth(in.Compare(py.In, name, slots)) || in.Truth(in.Compare(py.In, Const("__dict__"), slots)) {
			return true
		}
	}
	return class == ObjectType || class.Partial
}
