package pysyntax

type tokenKind uint8

const (
	tStop tokenKind = iota // what the parser sees once it has given up on a line
	tEOF
	tError
	tNewline
	tName
	tNumber
	tString
	tFStringStart
	tFStringText
	tFStringEnd
	tStray // $, ? and `, which only the grammar refuses

	tLParen
	tRParen
	tLBracket
	tRBracket
	tLBrace
	tRBrace
	tColon
	tComma
	tSemicolon
	tDot
	tEllipsis
	tArrow
	tAssign
	tWalrus
	tBang
	tTilde
	tAugAssign
	tCompare
	tBinary // any binary operator without a kind of its own
	tPlus
	tMinus
	tStar
	tDoubleStar
	tAt
	tPipe

	tFalse
	tNone
	tTrue
	tAnd
	tAs
	tAssert
	tAsync
	tAwait
	tBreak
	tClass
	tContinue
	tDef
	tDel
	tElif
	tElse
	tExcept
	tFinally
	tFor
	tFrom
	tGlobal
	tIf
	tImport
	tIn
	tIs
	tLambda
	tNonlocal
	tNot
	tOr
	tPass
	tRaise
	tReturn
	tTry
	tWhile
	tWith
	tYield
)

type token struct {
	Span
	kind tokenKind
	op   Operator
	// cut marks a string whose closing quote is missing. An error token follows it.
	cut bool
	// wrapped marks the first token of a physical line inside brackets.
	wrapped bool
}

var keywords = map[string]tokenKind{
	"False": tFalse, "None": tNone, "True": tTrue, "and": tAnd, "as": tAs, "assert": tAssert, "async": tAsync,
	"await": tAwait, "break": tBreak, "class": tClass, "continue": tContinue, "def": tDef, "del": tDel,
	"elif": tElif, "else": tElse, "except": tExcept, "finally": tFinally, "for": tFor, "from": tFrom,
	"global": tGlobal, "if": tIf, "import": tImport, "in": tIn, "is": tIs, "lambda": tLambda,
	"nonlocal": tNonlocal, "not": tNot, "or": tOr, "pass": tPass, "raise": tRaise, "return": tReturn,
	"try": tTry, "while": tWhile, "with": tWith, "yield": tYield,
}

type punctuator struct {
	text string
	kind tokenKind
	op   Operator
}

// punctuators is indexed by first byte, longest spelling first.
var punctuators = [128][]punctuator{
	'(': {{"(", tLParen, 0}},
	')': {{")", tRParen, 0}},
	'[': {{"[", tLBracket, 0}},
	']': {{"]", tRBracket, 0}},
	'{': {{"{", tLBrace, 0}},
	'}': {{"}", tRBrace, 0}},
	',': {{",", tComma, 0}},
	';': {{";", tSemicolon, 0}},
	'~': {{"~", tTilde, 0}},
	'$': {{"$", tStray, 0}},
	'?': {{"?", tStray, 0}},
	'`': {{"`", tStray, 0}},
	':': {{":=", tWalrus, 0}, {":", tColon, 0}},
	'.': {{"...", tEllipsis, 0}, {".", tDot, 0}},
	'=': {{"==", tCompare, Eq}, {"=", tAssign, 0}},
	'!': {{"!=", tCompare, NotEq}, {"!", tBang, 0}},
	'+': {{"+=", tAugAssign, Add}, {"+", tPlus, Add}},
	'-': {{"-=", tAugAssign, Sub}, {"->", tArrow, 0}, {"-", tMinus, Sub}},
	'*': {{"**=", tAugAssign, Pow}, {"**", tDoubleStar, Pow}, {"*=", tAugAssign, Mult}, {"*", tStar, Mult}},
	'/': {{"//=", tAugAssign, FloorDiv}, {"//", tBinary, FloorDiv}, {"/=", tAugAssign, Div}, {"/", tBinary, Div}},
	'%': {{"%=", tAugAssign, Mod}, {"%", tBinary, Mod}},
	'@': {{"@=", tAugAssign, MatMult}, {"@", tAt, MatMult}},
	'&': {{"&=", tAugAssign, BitAnd}, {"&", tBinary, BitAnd}},
	'|': {{"|=", tAugAssign, BitOr}, {"|", tPipe, BitOr}},
	'^': {{"^=", tAugAssign, BitXor}, {"^", tBinary, BitXor}},
	'<': {{"<<=", tAugAssign, LShift}, {"<<", tBinary, LShift}, {"<=", tCompare, LtE}, {"<>", tStray, 0}, {"<", tCompare, Lt}},
	'>': {{">>=", tAugAssign, RShift}, {">>", tBinary, RShift}, {">=", tCompare, GtE}, {">", tCompare, Gt}},
}
