package pysyntax

// Span is a half-open range of byte offsets into the source as it was given.
type Span struct{ Start, End int }

// Pos returns the span itself, which makes every struct that embeds one a [Node].
func (s Span) Pos() Span { return s }

// Node is any part of a tree. Nodes and fields carry the names of CPython's ast module.
// Identifiers are NFKC-normalised; the span gives the spelling in the source.
type Node interface{ Pos() Span }

// Stmt is a statement.
type Stmt interface {
	Node
	stmt()
}

// Expr is an expression.
type Expr interface {
	Node
	expr()
}

// Pattern is a pattern of a match statement.
type Pattern interface {
	Node
	pattern()
}

// Ellipsis is the value of the constant "...".
type Ellipsis struct{}

// Context says whether an expression is read, assigned to or deleted.
type Context uint8

// The contexts.
const (
	Load Context = iota
	Store
	Del
)

// TypeParamKind tells T from *T and **T.
type TypeParamKind uint8

// The kinds of type parameter.
const (
	TypeVar TypeParamKind = iota
	TypeVarTuple
	ParamSpec
)

// Operator is a boolean, binary, unary or comparison operator.
type Operator uint8

// The operators.
const (
	And Operator = iota + 1
	Or
	Add
	Sub
	Mult
	MatMult
	Div
	Mod
	Pow
	LShift
	RShift
	BitOr
	BitXor
	BitAnd
	FloorDiv
	Invert
	Not
	UAdd
	USub
	Eq
	NotEq
	Lt
	LtE
	Gt
	GtE
	Is
	IsNot
	In
	NotIn
)

var operatorSpellings = [...]string{
	And: "and", Or: "or", Add: "+", Sub: "-", Mult: "*", MatMult: "@", Div: "/", Mod: "%", Pow: "**",
	LShift: "<<", RShift: ">>", BitOr: "|", BitXor: "^", BitAnd: "&", FloorDiv: "//",
	Invert: "~", Not: "not", UAdd: "+", USub: "-", Eq: "==", NotEq: "!=", Lt: "<", LtE: "<=", Gt: ">", GtE: ">=",
	Is: "is", IsNot: "is not", In: "in", NotIn: "not in",
}

// String returns the operator as Python spells it.
func (op Operator) String() string { return operatorSpellings[op] }

// Module is a whole source text.
type Module struct {
	Span
	Body []Stmt
}

// Arguments is the parameter list of a def or lambda.
type Arguments struct {
	Span
	PosOnlyArgs []*Arg
	Args        []*Arg
	Defaults    []Expr // for the last of PosOnlyArgs and Args
	VarArg      *Arg
	KwOnlyArgs  []*Arg
	KwDefaults  []Expr // one for each of KwOnlyArgs, nil where there is none
	KwArg       *Arg
}

// Arg is one parameter.
type Arg struct {
	Span
	Arg        string
	Annotation Expr
}

// Keyword is Arg=Value in a call, or **Value when Arg is empty.
type Keyword struct {
	Span
	Arg   string
	Value Expr
}

// Alias is Name as AsName in an import.
type Alias struct {
	Span
	Name     string // dotted, or "*"
	NameSpan Span
	AsName   string
}

// WithItem is ContextExpr as OptionalVars.
type WithItem struct {
	Span
	ContextExpr  Expr
	OptionalVars Expr
}

// Comprehension is one for clause with its conditions.
type Comprehension struct {
	Span
	Async  bool
	Target Expr
	Iter   Expr
	Ifs    []Expr
}

// ExceptHandler is except Type as Name, both optional.
type ExceptHandler struct {
	Span
	Type Expr
	Name string
	Body []Stmt
}

// MatchCase is case Pattern if Guard.
type MatchCase struct {
	Span
	Pattern Pattern
	Guard   Expr
	Body    []Stmt
}

// TypeParam is T: Bound = DefaultValue, *T or **T.
type TypeParam struct {
	Span
	Kind         TypeParamKind
	Name         string
	Bound        Expr
	DefaultValue Expr
}

// MatchValue matches by equality with a literal or dotted name.
type MatchValue struct {
	Span
	Value Expr
}

// MatchSingleton matches None (nil), True or False by identity.
type MatchSingleton struct {
	Span
	Value any
}

// MatchSequence is [a, b] or (a, b).
type MatchSequence struct {
	Span
	Patterns []Pattern
}

// MatchMapping is {key: pattern, **Rest}.
type MatchMapping struct {
	Span
	Keys     []Expr
	Patterns []Pattern
	Rest     string
}

// MatchClass is Cls(Patterns, attr=pattern).
type MatchClass struct {
	Span
	Cls         Expr
	Patterns    []Pattern
	KwdAttrs    []string
	KwdPatterns []Pattern
}

// MatchStar is *Name, with an empty Name for *_.
type MatchStar struct {
	Span
	Name string
}

// MatchAs is Pattern as Name, a capture (nil Pattern) or the wildcard (empty Name too).
type MatchAs struct {
	Span
	Pattern Pattern
	Name    string
}

// MatchOr is a | b.
type MatchOr struct {
	Span
	Patterns []Pattern
}

func (*MatchValue) pattern()     {}
func (*MatchSingleton) pattern() {}
func (*MatchSequence) pattern()  {}
func (*MatchMapping) pattern()   {}
func (*MatchClass) pattern()     {}
func (*MatchStar) pattern()      {}
func (*MatchAs) pattern()        {}
func (*MatchOr) pattern()        {}
