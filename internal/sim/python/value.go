package python

import (
	"math/big"
	"slices"
	"strings"

	"antlion/internal/lists"
)

// A Value is a Python object. Its dynamic Go type is comparable, and == is "is".
type Value interface{ Type() *Type }

// The built-in types. Each gets its methods in the file named after it.
var (
	ObjectType    = NewType("object")
	TypeType      = NewType("type", ObjectType)
	NoneType      = NewType("NoneType", ObjectType)
	IntType       = NewType("int", ObjectType)
	BoolType      = NewType("bool", IntType)
	FloatType     = NewType("float", ObjectType)
	ComplexType   = NewType("complex", ObjectType)
	StrType       = NewType("str", ObjectType)
	BytesType     = NewType("bytes", ObjectType)
	ByteArrayType = NewType("bytearray", ObjectType)
	ListType      = NewType("list", ObjectType)
	TupleType     = NewType("tuple", ObjectType)
	DictType      = NewType("dict", ObjectType)
	SliceType     = NewType("slice", ObjectType)
)

// What a container's slot and a small object are charged, in bytes.
const (
	SlotSize   = 32
	ObjectSize = 96
)

// A singleton is None, NotImplemented or Ellipsis.
type singleton struct {
	class *Type
	name  string
}

// The singletons.
var (
	None           Value = &singleton{NoneType, "None"}
	NotImplemented Value = &singleton{NewType("NotImplementedType", ObjectType), "NotImplemented"}
	Ellipsis       Value = &singleton{NewType("ellipsis", ObjectType), "Ellipsis"}
)

type (
	// Bool is True or False.
	Bool bool
	// Int is an int that fits in 64 bits.
	Int int64
	// BigInt is an int beyond 64 bits. Make it with [Interp.NewInt], and never change it.
	BigInt struct{ *big.Int }
	// Float is a float.
	Float float64
	// Complex is a complex.
	Complex complex128
)

// A Str is UTF-8, except that a lone surrogate has the three bytes it would have
// if UTF-8 allowed it. Make one with [Interp.NewStr] or [Const].
type Str struct {
	Text   string
	Origin Origin
	// grown holds Text with room to spare, if it came from a concatenation.
	grown *strings.Builder
}

// Bytes is a bytes or, if Mutable, a bytearray.
type Bytes struct {
	Data    []byte
	Mutable bool
	Origin  Origin
	// grown holds Data with room to spare, if it came from a concatenation.
	grown *[]byte
}

// A List is a list. Whoever lengthens it pays [SlotSize] for each item.
type List struct {
	Items []Value
	// Pick, if set, answers list[i] for an index that the source gives as a number.
	Pick func(i int) Value
}

// A Tuple is a tuple.
type Tuple struct{ Items []Value }

// A Slice is start:stop:step, with None for what is left out.
type Slice struct{ Start, Stop, Step Value }

// An Object is an instance of a class that has no Go type of its own.
type Object struct {
	Class *Type
	Dict  *Dict // nil if it takes no attributes
	// Base is the list, str or the like that an instance of a subclass extends.
	Base Value
}

func (s *singleton) Type() *Type { return s.class }
func (Bool) Type() *Type         { return BoolType }
func (Int) Type() *Type          { return IntType }
func (BigInt) Type() *Type       { return IntType }
func (Float) Type() *Type        { return FloatType }
func (Complex) Type() *Type      { return ComplexType }
func (*Str) Type() *Type         { return StrType }
func (*List) Type() *Type        { return ListType }
func (*Tuple) Type() *Type       { return TupleType }
func (*Slice) Type() *Type       { return SliceType }
func (o *Object) Type() *Type    { return o.Class }

func (b *Bytes) Type() *Type {
	if b.Mutable {
		return ByteArrayType
	}
	return BytesType
}

// Unwrap returns the built-in value that an instance of a subclass extends, or else v.
func Unwrap(v Value) Value {
	if o, ok := v.(*Object); ok && o.Base != nil {
		return o.Base
	}
	return v
}

// Const returns a string that the payload had no part in, such as a type's
// name. It is free, so its size must not depend on the payload.
func Const(text string) *Str { return &Str{Text: text} }

// NewStr returns a computed string. If it may be much longer than what it was
// made from, check the size with [Interp.Afford] before building text.
func (in *Interp) NewStr(text string) *Str {
	in.Budget.Allocated(ObjectSize + len(text))
	return &Str{Text: text, Origin: in.taint.built()}
}

// NewBytes returns computed bytes, and keeps data.
func (in *Interp) NewBytes(data []byte) *Bytes {
	in.Budget.Allocated(ObjectSize + len(data))
	return &Bytes{Data: data, Origin: in.taint.built()}
}

// NewList returns a list, and keeps items.
func (in *Interp) NewList(items ...Value) *List {
	in.Budget.AllocEach(len(items)+2, SlotSize)
	return &List{Items: items}
}

// NewStrs returns a str for each text.
func (in *Interp) NewStrs(texts []string) []Value {
	return lists.Map(texts, func(text string) Value { return in.NewStr(text) })
}

// NewTuple returns a tuple, and keeps items.
func (in *Interp) NewTuple(items ...Value) *Tuple {
	in.Budget.AllocEach(len(items)+1, SlotSize)
	return &Tuple{Items: items}
}

// NewObject returns an instance of class with these attributes, given as name, value, name, value.
func (in *Interp) NewObject(class *Type, attrs ...any) *Object {
	in.Budget.Alloc(ObjectSize)
	return &Object{Class: class, Dict: in.NewDict(attrs...)}
}

// MaxIntBits bounds an int. Check it before a multiplication, power or shift.
const MaxIntBits = 1 << 17

// NewInt returns n as an [Int] if it fits.
func (in *Interp) NewInt(n *big.Int) Value {
	if n.IsInt64() {
		return Int(n.Int64())
	}
	if n.BitLen() > MaxIntBits {
		in.OutOfMemory()
	}
	in.Budget.Alloc(ObjectSize + n.BitLen()/8)
	return BigInt{n}
}

// concat appends in place where nothing has been appended to a yet, so that
// building a string piece by piece takes linear time and memory.
func (in *Interp) concat(a, b *Str) *Str {
	grown := a.grown
	if grown == nil || grown.Len() != len(a.Text) {
		in.Budget.Alloc(len(a.Text))
		grown = &strings.Builder{}
		grown.Grow(len(a.Text) + len(b.Text))
		grown.WriteString(a.Text)
	}
	in.Budget.Alloc(ObjectSize + 2*len(b.Text))
	grown.WriteString(b.Text)
	return &Str{Text: grown.String(), Origin: a.Origin.merge(b.Origin).built(), grown: grown}
}

// concatBytes is concat for two bytes, neither of them mutable.
func (in *Interp) concatBytes(a, b *Bytes) *Bytes {
	grown := a.grown
	if grown == nil || len(*grown) != len(a.Data) {
		in.Budget.Alloc(len(a.Data))
		grown = new(append(make([]byte, 0, len(a.Data)+len(b.Data)), a.Data...))
	}
	in.Budget.Alloc(ObjectSize + 2*len(b.Data))
	*grown = append(*grown, b.Data...)
	return &Bytes{Data: slices.Clip(*grown), Origin: a.Origin.merge(b.Origin).built(), grown: grown}
}
