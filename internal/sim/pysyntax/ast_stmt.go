package pysyntax

// FunctionDef is def or async def. Its span starts after the decorators.
type FunctionDef struct {
	Span
	Async         bool
	DecoratorList []Expr
	Name          string
	TypeParams    []*TypeParam
	Args          *Arguments // never nil
	Returns       Expr
	Body          []Stmt
}

// ClassDef is a class statement. Its span starts after the decorators.
type ClassDef struct {
	Span
	DecoratorList []Expr
	Name          string
	TypeParams    []*TypeParam
	Bases         []Expr
	Keywords      []*Keyword
	Body          []Stmt
}

// Return is return, with a nil Value when bare.
type Return struct {
	Span
	Value Expr
}

// Delete is del.
type Delete struct {
	Span
	Targets []Expr
}

// Assign is a = b = Value.
type Assign struct {
	Span
	Targets []Expr
	Value   Expr
}

// TypeAlias is type Name[TypeParams] = Value.
type TypeAlias struct {
	Span
	Name       *Name
	TypeParams []*TypeParam
	Value      Expr
}

// AugAssign is Target += Value and the like.
type AugAssign struct {
	Span
	Target Expr
	Op     Operator
	Value  Expr
}

// AnnAssign is Target: Annotation, with an optional Value.
type AnnAssign struct {
	Span
	Target     Expr
	Annotation Expr
	Value      Expr
	Simple     bool // Target is a name outside parentheses
}

// For is for or async for.
type For struct {
	Span
	Async  bool
	Target Expr
	Iter   Expr
	Body   []Stmt
	OrElse []Stmt
}

// While is a while loop.
type While struct {
	Span
	Test   Expr
	Body   []Stmt
	OrElse []Stmt
}

// If is an if statement; an elif is an If alone in OrElse.
type If struct {
	Span
	Test   Expr
	Body   []Stmt
	OrElse []Stmt
}

// With is with or async with.
type With struct {
	Span
	Async bool
	Items []*WithItem
	Body  []Stmt
}

// Match is a match statement.
type Match struct {
	Span
	Subject Expr
	Cases   []*MatchCase
}

// Raise is raise Exc from Cause, both optional.
type Raise struct {
	Span
	Exc   Expr
	Cause Expr
}

// Try is a try statement; Star is set for except*.
type Try struct {
	Span
	Star      bool
	Body      []Stmt
	Handlers  []*ExceptHandler
	OrElse    []Stmt
	FinalBody []Stmt
}

// Assert is assert Test, with an optional Msg.
type Assert struct {
	Span
	Test Expr
	Msg  Expr
}

// Import is import a.b as c.
type Import struct {
	Span
	Names []*Alias
}

// ImportFrom is from Module import Names.
type ImportFrom struct {
	Span
	Module string // empty in "from . import x"
	Names  []*Alias
	Level  int // number of leading dots
}

// Global is a global declaration.
type Global struct {
	Span
	Names []string
}

// Nonlocal is a nonlocal declaration.
type Nonlocal struct {
	Span
	Names []string
}

// ExprStmt is an expression used as a statement (CPython's Expr).
type ExprStmt struct {
	Span
	Value Expr
}

// Pass is pass.
type Pass struct{ Span }

// Break is break.
type Break struct{ Span }

// Continue is continue.
type Continue struct{ Span }

// BadStmt marks text that could not be read as a statement. Body holds the block under it, if any:
// that of an unreadable header, a stray else, or an unexpected indent.
type BadStmt struct {
	Span
	Body []Stmt
}

func (*FunctionDef) stmt() {}
func (*ClassDef) stmt()    {}
func (*Return) stmt()      {}
func (*Delete) stmt()      {}
func (*Assign) stmt()      {}
func (*TypeAlias) stmt()   {}
func (*AugAssign) stmt()   {}
func (*AnnAssign) stmt()   {}
func (*For) stmt()         {}
func (*While) stmt()       {}
func (*If) stmt()          {}
func (*With) stmt()        {}
func (*Match) stmt()       {}
func (*Raise) stmt()       {}
func (*Try) stmt()         {}
func (*Assert) stmt()      {}
func (*Import) stmt()      {}
func (*ImportFrom) stmt()  {}
func (*Global) stmt()      {}
func (*Nonlocal) stmt()    {}
func (*ExprStmt) stmt()    {}
func (*Pass) stmt()        {}
func (*Break) stmt()       {}
func (*Continue) stmt()    {}
func (*BadStmt) stmt()     {}
