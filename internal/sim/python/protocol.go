package python

import (
	"slices"
)

// Special calls a special method, which is looked up on v's type alone. It
// returns nil if there is none.
func (in *Interp) Special(v Value, name string, args ...Value) Value {
	if o, ok := v.(*Opaque); ok {
		return in.derive(o, "")
	}
	in.payForLookup(v.Type(), name)
	method := v.Type().Lookup(name)
	if b, ok := method.(*Builtin); ok && b.kind == instanceMethod {
		return in.callBuiltinMethod(b, v, args, nil)
	}
	if method == nil || method == None {
		return nil
	}
	level := in.Budget.Enter()
	result := in.Call(OrNone(in.bind(method, v, v.Type())), args...)
	in.Budget.Leave(level)
	return result
}

// CallMethod returns v.name(args).
func (in *Interp) CallMethod(v Value, name string, args ...Value) Value {
	return in.Call(in.Attr(v, name), args...)
}

// Truth returns bool(v). An opaque value is guessed to be true.
func (in *Interp) Truth(v Value) bool {
	truth, _ := in.decide(v)
	return truth
}

func (in *Interp) decide(v Value) (truth, known bool) {
	switch v := v.(type) {
	case Bool:
		return bool(v), true
	case Int:
		return v != 0, true
	case *Str:
		return v.Text != "", true
	case *List:
		return len(v.Items) > 0, true
	case *singleton:
		return Value(v) != None, true
	case *Opaque:
		in.Guessed = true
		return true, false
	}
	result := in.Special(v, "__bool__")
	if _, number := result.(Int); number {
		in.Raise(TypeError, "__bool__ should return bool, returned int")
	}
	if result == nil {
		result = in.Special(v, "__len__")
	}
	switch result.(type) {
	case nil:
		return true, true
	case Bool, Int, *Opaque:
		return in.decide(result)
	}
	in.Raise(TypeError, "__bool__ should return bool, returned %s", result.Type().Name)
	return false, false
}

// Len returns len(v). It abandons a native function if that is unknown.
func (in *Interp) Len(v Value) int {
	n := in.Special(v, "__len__")
	if n == nil {
		in.Raise(TypeError, "object of type '%s' has no len()", v.Type().Name)
	}
	return in.Int(n)
}

// Hash returns hash(v).
func (in *Interp) Hash(v Value) int64 {
	switch v := v.(type) {
	case Int:
		if v >= 0 && v < 1<<61-1 {
			return int64(v)
		}
	case *Opaque:
		return in.ID(v)
	}
	hash := in.Special(v, "__hash__")
	if hash == nil {
		in.Raise(TypeError, "unhashable type: '%s'", v.Type().Name)
	}
	n, _ := hash.(Int)
	return int64(n)
}

// Str returns str(v), and taints the running native function with its origin.
func (in *Interp) Str(v Value) string {
	if s, ok := v.(*Str); ok {
		in.Taint(s.Origin)
		return s.Text
	}
	return in.textFrom(v, "__str__")
}

// Repr is like Str, for repr(v). It shows a list or dict within itself as Python does.
func (in *Interp) Repr(v Value) string {
	var ellipsis string
	switch v.(type) {
	case *List:
		ellipsis = "[...]"
	case *Dict:
		ellipsis = "{...}"
	default:
		return in.textFrom(v, "__repr__")
	}
	in.Budget.Scan(len(in.showing))
	if slices.Contains(in.showing, v) {
		return ellipsis
	}
	in.showing = append(in.showing, v)
	defer func() { in.showing = in.showing[:len(in.showing)-1] }()
	return in.textFrom(v, "__repr__")
}

// Format is like Str, for format(v, spec).
func (in *Interp) Format(v Value, spec string) string {
	if s, ok := v.(*Str); ok && spec == "" {
		return in.Str(s)
	}
	return in.textFrom(v, "__format__", Const(spec))
}

func (in *Interp) textFrom(v Value, method string, args ...Value) string {
	result := OrNone(in.Special(v, method, args...))
	switch Unwrap(result).(type) {
	case *Str, *Opaque:
	default:
		in.Raise(TypeError, "%s returned non-string (type %s)", method, result.Type().Name)
	}
	return in.TextOrMark(result)
}

// Item returns v[key].
func (in *Interp) Item(v, key Value) Value {
	name, ok := key.(*Str)
	if !ok || in.Observe == nil {
		return in.item(v, key)
	}
	seen := Observation{Action: ReadItem, Object: v, Name: name.Text, Origin: name.Origin}
	e := in.Try(func() { seen.Result = in.item(v, key) })
	if in.Report(seen); e != nil {
		panic(e)
	}
	return seen.Result
}

func (in *Interp) item(v, key Value) Value {
	if o, ok := v.(*Opaque); ok {
		return in.opaqueItem(o, key)
	}
	if in.Explore && v == in.Builtins {
		v = in.Builtins.Dict // __builtins__ is the table itself outside the main module
	}
	if origin := OriginOf(key); origin.Unknown {
		return in.derive(&Opaque{Path: pathOf(v), Origin: origin}, "[]")
	}
	if result := in.Special(v, "__getitem__", key); result != nil {
		return result
	}
	if class, ok := v.(*Type); ok {
		if hook := in.FindAttr(class, "__class_getitem__"); hook != nil {
			return in.Call(hook, key)
		}
		// list[int] is only ever an annotation.
		if class.Lookup("__iter__") != nil || class == TypeType {
			return class
		}
		in.Raise(TypeError, "type '%s' is not subscriptable", class.Name)
	}
	in.Raise(TypeError, "'%s' object is not subscriptable", v.Type().Name)
	return nil
}

// SetItem does v[key] = value.
func (in *Interp) SetItem(v, key, value Value) {
	if in.Special(v, "__setitem__", key, value) == nil {
		in.Raise(TypeError, "'%s' object does not support item assignment", v.Type().Name)
	}
}

// DelItem does del v[key].
func (in *Interp) DelItem(v, key Value) {
	if in.Special(v, "__delitem__", key) == nil {
		in.Raise(TypeError, "'%s' object doesn't support item deletion", v.Type().Name)
	}
}

// IsInstance returns isinstance(v, classes), where classes may be a tuple.
func (in *Interp) IsInstance(v, classes Value) bool { return in.IsSubclass(v.Type(), classes) }

// IsSubclass returns issubclass(t, classes). An opaque class is guessed to match.
func (in *Interp) IsSubclass(t *Type, classes Value) bool {
	in.Budget.Step(1)
	switch classes := Unwrap(classes).(type) {
	case *Type:
		return t.Extends(classes)
	case *Opaque:
		return in.Truth(classes)
	case *Tuple:
		defer in.Budget.Leave(in.Budget.Enter())
		return slices.ContainsFunc(classes.Items, func(class Value) bool { return in.IsSubclass(t, class) })
	}
	in.Raise(TypeError, "isinstance() arg 2 must be a type, a tuple of types, or a union")
	return false
}
