package pysyntax

// BoolOp is a chain of and, or of or.
type BoolOp struct {
	Span
	Op     Operator
	Values []Expr
}

// NamedExpr is Target := Value.
type NamedExpr struct {
	Span
	Target *Name
	Value  Expr
}

// BinOp is Left Op Right.
type BinOp struct {
	Span
	Left  Expr
	Op    Operator
	Right Expr
}

// UnaryOp is not, -, + or ~ applied to Operand.
type UnaryOp struct {
	Span
	Op      Operator
	Operand Expr
}

// Lambda is lambda Args: Body.
type Lambda struct {
	Span
	Args *Arguments // never nil
	Body Expr
}

// IfExp is Body if Test else OrElse.
type IfExp struct {
	Span
	Body   Expr
	Test   Expr
	OrElse Expr
}

// Dict is a dict display.
type Dict struct {
	Span
	Keys   []Expr // nil where the value is unpacked with **
	Values []Expr
}

// Set is a set display.
type Set struct {
	Span
	Elts []Expr
}

// ListComp is a list comprehension.
type ListComp struct {
	Span
	Elt        Expr
	Generators []*Comprehension
}

// SetComp is a set comprehension.
type SetComp struct {
	Span
	Elt        Expr
	Generators []*Comprehension
}

// DictComp is a dict comprehension.
type DictComp struct {
	Span
	Key        Expr
	Value      Expr
	Generators []*Comprehension
}

// GeneratorExp is a generator expression.
type GeneratorExp struct {
	Span
	Elt        Expr
	Generators []*Comprehension
}

// Await is await Value.
type Await struct {
	Span
	Value Expr
}

// Yield is yield, with a nil Value when bare.
type Yield struct {
	Span
	Value Expr
}

// YieldFrom is yield from Value.
type YieldFrom struct {
	Span
	Value Expr
}

// Compare is a chain of comparisons.
type Compare struct {
	Span
	Left        Expr
	Ops         []Operator
	Comparators []Expr
}

// Call is Func(Args, Keywords).
type Call struct {
	Span
	Func     Expr
	Args     []Expr
	Keywords []*Keyword
}

// FormattedValue is a replacement field of an f-string.
type FormattedValue struct {
	Span
	Value      Expr
	Conversion rune       // 's', 'r', 'a', or 0 for none
	FormatSpec *JoinedStr // nil for none
}

// JoinedStr is an f-string.
type JoinedStr struct {
	Span
	Values []Expr // *Constant and *FormattedValue
}

// Constant is a literal; adjacent strings are already joined. Value is nil (None), bool, int64,
// *big.Int (only beyond int64), float64, complex128 (imaginary), string (str, with lone
// surrogates as three-byte WTF-8), []byte (bytes) or [Ellipsis].
type Constant struct {
	Span
	Value any
}

// Attribute is Value.Attr.
type Attribute struct {
	Span
	Value    Expr
	Attr     string
	AttrSpan Span
	Ctx      Context
}

// Subscript is Value[Slice].
type Subscript struct {
	Span
	Value Expr
	Slice Expr
	Ctx   Context
}

// Starred is *Value.
type Starred struct {
	Span
	Value Expr
	Ctx   Context
}

// Name is an identifier.
type Name struct {
	Span
	ID  string
	Ctx Context
}

// List is a list display or target.
type List struct {
	Span
	Elts []Expr
	Ctx  Context
}

// Tuple is a tuple display or target.
type Tuple struct {
	Span
	Elts []Expr
	Ctx  Context
}

// Slice is Lower:Upper:Step, each optional.
type Slice struct {
	Span
	Lower Expr
	Upper Expr
	Step  Expr
}

// BadExpr stands where an expression was missing or unreadable.
type BadExpr struct{ Span }

func (*BoolOp) expr()         {}
func (*NamedExpr) expr()      {}
func (*BinOp) expr()          {}
func (*UnaryOp) expr()        {}
func (*Lambda) expr()         {}
func (*IfExp) expr()          {}
func (*Dict) expr()           {}
func (*Set) expr()            {}
func (*ListComp) expr()       {}
func (*SetComp) expr()        {}
func (*DictComp) expr()       {}
func (*GeneratorExp) expr()   {}
func (*Await) expr()          {}
func (*Yield) expr()          {}
func (*YieldFrom) expr()      {}
func (*Compare) expr()        {}
func (*Call) expr()           {}
func (*FormattedValue) expr() {}
func (*JoinedStr) expr()      {}
func (*Constant) expr()       {}
func (*Attribute) expr()      {}
func (*Subscript) expr()      {}
func (*Starred) expr()        {}
func (*Name) expr()           {}
func (*List) expr()           {}
func (*Tuple) expr()          {}
func (*Slice) expr()          {}
func (*BadExpr) expr()        {}
