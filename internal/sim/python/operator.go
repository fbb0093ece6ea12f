package python

import (
	"cmp"
	"math"

	py "antlion/internal/sim/pysyntax"
)

// The special methods of each binary operator: plain, reflected and in place.
var binaryMethods = map[py.Operator][3]string{
	py.Add: operatorMethods("add"), py.Sub: operatorMethods("sub"), py.Mult: operatorMethods("mul"),
	py.MatMult: operatorMethods("matmul"), py.Div: operatorMethods("truediv"), py.FloorDiv: operatorMethods("floordiv"),
	py.Mod: operatorMethods("mod"), py.Pow: operatorMethods("pow"), py.LShift: operatorMethods("lshift"),
	py.RShift: operatorMethods("rshift"), py.BitOr: operatorMethods("or"), py.BitXor: operatorMethods("xor"),
	py.BitAnd: operatorMethods("and"),
}

var (
	unaryMethods = map[py.Operator]string{py.USub: "__neg__", py.UAdd: "__pos__", py.Invert: "__invert__"}
	// The special methods of each comparison: plain and reflected.
	compareMethods = map[py.Operator][2]string{
		py.Eq: {"__eq__", "__eq__"}, py.NotEq: {"__ne__", "__ne__"},
		py.Lt: {"__lt__", "__gt__"}, py.Gt: {"__gt__", "__lt__"},
		py.LtE: {"__le__", "__ge__"}, py.GtE: {"__ge__", "__le__"},
	}
)

func operatorMethods(name string) [3]string {
	return [3]string{"__" + name + "__", "__r" + name + "__", "__i" + name + "__"}
}

func implemented(v Value) bool { return v != nil && v != NotImplemented }

// Binary returns a op b. A type's special method returns [NotImplemented] for an
// operand that it does not take, and never sees an opaque one, except for str % x.
func (in *Interp) Binary(op py.Operator, a, b Value) Value { return in.binary(op, a, b, false) }

func (in *Interp) binary(op py.Operator, a, b Value, inPlace bool) Value {
	if result := in.quickBinary(op, a, b); result != nil {
		return result
	}
	methods := binaryMethods[op]
	if inPlace {
		if result := in.Special(a, methods[2], b); implemented(result) {
			return result
		}
	}
	overrides := isProperSubclass(b.Type(), a.Type()) && b.Type().Lookup(methods[1]) != a.Type().Lookup(methods[1])
	if result := in.eitherSide(a, b, methods[0], methods[1], overrides); result != nil {
		return result
	}
	left, right, symbol := a.Type().Name, b.Type().Name, op.String()
	switch class := a.Type(); {
	case op == py.Add && (class == StrType || class == ListType || class == TupleType):
		in.Raise(TypeError, `can only concatenate %s (not "%s") to %[1]s`, left, right)
	case op == py.Add && class == BytesType:
		in.Raise(TypeError, "can't concat %s to bytes", right)
	case op == py.Mult && isSequence(class):
		in.Raise(TypeError, "can't multiply sequence by non-int of type '%s'", right)
	case op == py.Mult && isSequence(b.Type()):
		in.Raise(TypeError, "can't multiply sequence by non-int of type '%s'", left)
	case inPlace:
		symbol += "="
	case op == py.Pow:
		symbol = "** or pow()"
	}
	in.Raise(TypeError, "unsupported operand type(s) for %s: '%s' and '%s'", symbol, left, right)
	return nil
}

// eitherSide tries a's method and b's reflected one, and returns nil if neither takes the other.
func (in *Interp) eitherSide(a, b Value, plain, reflected string, reflectedFirst bool) Value {
	if reflectedFirst {
		a, b, plain, reflected = b, a, reflected, plain
	}
	if result := in.Special(a, plain, b); implemented(result) {
		return result
	}
	if result := in.Special(b, reflected, a); implemented(result) {
		return result
	}
	return nil
}

func isProperSubclass(t, base *Type) bool { return t != base && t.Own() && t.Extends(base) }

func isSequence(t *Type) bool {
	return t == StrType || t == BytesType || t == ListType || t == TupleType
}

// quickBinary handles the commonest operands and the opaque ones, or returns nil.
func (in *Interp) quickBinary(op py.Operator, a, b Value) Value {
	if x, ok := a.(Int); ok {
		if y, ok := b.(Int); ok {
			return quickInts(op, x, y)
		}
	}
	if op == py.Add {
		// What is known of a command or URL is worth keeping when the rest is not.
		if x, y := in.strOrMark(a, b), in.strOrMark(b, a); x != nil && y != nil {
			return in.concat(x, y)
		}
		x, _ := a.(*Bytes)
		if y, _ := b.(*Bytes); x != nil && y != nil && !x.Mutable && !y.Mutable {
			return in.concatBytes(x, y)
		}
	}
	o := firstOpaque(a, b)
	switch {
	case o == nil, op == py.Mod && a.Type() == StrType:
		return nil
	case op == py.Add && a.Type() == ListType:
		return in.NewList(append(in.Collect(a), o)...)
	}
	return in.derive(o, "")
}

// strOrMark returns v if it is a string, or its mark if it is opaque and other is a string.
func (in *Interp) strOrMark(v, other Value) *Str {
	if o, ok := v.(*Opaque); ok && other.Type() == StrType {
		return &Str{Text: in.mark(o), Origin: o.Origin}
	}
	s, _ := v.(*Str)
	return s
}

func quickInts(op py.Operator, x, y Int) Value {
	if x != Int(int32(x)) || y != Int(int32(y)) {
		return nil
	}
	switch op {
	case py.Add:
		return x + y
	case py.Sub:
		return x - y
	case py.Mult:
		return x * y
	case py.BitXor:
		return x ^ y
	case py.BitAnd:
		return x & y
	case py.Mod:
		if x >= 0 && y > 0 {
			return x % y
		}
	}
	return nil
}

// Unary returns op v.
func (in *Interp) Unary(op py.Operator, v Value) Value {
	if op == py.Not {
		return in.negate(v)
	}
	result := in.Special(v, unaryMethods[op])
	if result == nil {
		in.Raise(TypeError, "bad operand type for unary %s: '%s'", op, v.Type().Name)
	}
	return result
}

func (in *Interp) negate(v Value) Value {
	if _, opaque := v.(*Opaque); opaque {
		return v
	}
	return Bool(!in.Truth(v))
}

// Compare returns a op b, which is opaque if the answer cannot be known.
func (in *Interp) Compare(op py.Operator, a, b Value) Value {
	if x, ok := a.(Int); ok {
		if y, ok := b.(Int); ok && op >= py.Eq && op <= py.GtE {
			return Ordered(op, cmp.Compare(x, y))
		}
	}
	for _, v := range []Value{a, b} {
		if origin := OriginOf(v); origin.Unknown && (v.Type() == OpaqueType || op != py.Is && op != py.IsNot) {
			return in.derive(&Opaque{Path: pathOf(v), Origin: origin}, "")
		}
	}
	switch op {
	case py.Is:
		return Bool(Identical(a, b))
	case py.IsNot:
		return Bool(!Identical(a, b))
	case py.In:
		return in.contains(b, a)
	case py.NotIn:
		return in.negate(in.contains(b, a))
	}
	methods := compareMethods[op]
	if result := in.eitherSide(a, b, methods[0], methods[1], isProperSubclass(b.Type(), a.Type())); result != nil {
		return result
	}
	if op != py.Eq && op != py.NotEq {
		in.Raise(TypeError, "'%s' not supported between instances of '%s' and '%s'", op, a.Type().Name, b.Type().Name)
	}
	return Bool(Identical(a, b) == (op == py.Eq))
}

// Identical returns a is b. Equal literals are one object, as CPython makes them.
func Identical(a, b Value) bool {
	if bothNaN(a, b) {
		return true
	}
	x, _ := a.(*Str)
	y, _ := b.(*Str)
	return a == b || x != nil && y != nil && !x.Origin.Built && !y.Origin.Built && len(x.Text) < 256 && x.Text == y.Text
}

// Ordered turns the result of a three-way comparison into that of op.
func Ordered(op py.Operator, order int) Bool {
	switch op {
	case py.Eq:
		return order == 0
	case py.NotEq:
		return order != 0
	case py.Lt:
		return order < 0
	case py.LtE:
		return order <= 0
	case py.Gt:
		return order > 0
	}
	return order >= 0
}

// Comparisons defines all six comparison methods by one function, which
// returns [NotImplemented] for an operand that it does not take.
func (t *Type) Comparisons(compare func(in *Interp, op py.Operator, self, other Value) Value) *Type {
	for op, names := range compareMethods {
		t.Methods(Natives{names[0]: func(in *Interp, c Call) Value {
			return compare(in, op, c.Self, in.Known(in.Bind(c, "other")[0]))
		}})
	}
	return t
}

// Equal reports whether a container would take a and b for the same item.
func (in *Interp) Equal(a, b Value) bool {
	in.Budget.Step(1)
	if a == b || bothNaN(a, b) {
		return true
	}
	result := in.Compare(py.Eq, a, b)
	truth, known := in.decide(result)
	return truth && known
}

// Less returns a < b, as sorting uses it.
func (in *Interp) Less(a, b Value) bool { return in.Truth(in.Compare(py.Lt, a, b)) }

func (in *Interp) contains(container, item Value) Value {
	if result := in.Special(container, "__contains__", item); result != nil {
		return in.negate(in.negate(result))
	}
	if class := container.Type(); class.Lookup("__iter__") == nil && class.Lookup("__getitem__") == nil {
		in.Raise(TypeError, "argument of type '%s' is not iterable", class.Name)
	}
	for candidate := range in.Each(container) {
		if in.Equal(candidate, item) {
			return Bool(true)
		}
	}
	return Bool(false)
}

// bothNaN stands in for the identity that floats lack here: any two NaNs count as one object.
func bothNaN(a, b Value) bool {
	x, _ := a.(Float)
	y, _ := b.(Float)
	return math.IsNaN(float64(x)) && math.IsNaN(float64(y))
}
