package python

import (
	"math/big"
	"strings"
	"unicode/utf8"

	py "antlion/internal/sim/pysyntax"
)

const (
	// MaxSource is the longest text that is compiled.
	MaxSource = 256 << 10
	// treeSize is what each node of a syntax tree is charged, in bytes.
	treeSize = 80
	// maxNameLength bounds the literals that are checked for being spelled whole.
	maxNameLength = 256
)

// CodeType is the type of a [Code].
var CodeType = NewType("code", ObjectType)

// A Unit is a source text that has been compiled.
type Unit struct {
	Source   string
	Filename string
	Layer    int // as in Site
	// Dialect, if set, is the sandbox that the code runs in.
	Dialect *Dialect
	// Product says that it is the imitated product's own code, and not a visitor's.
	Product bool

	codes     map[py.Node]*Code
	constants map[*py.Constant]Value
	names     map[string]*Str
	lines     *py.Lines
}

// Line returns the number of the line that holds an offset.
func (u *Unit) Line(offset int) int {
	if u.lines == nil {
		u.lines = py.NewLines(u.Source)
	}
	return u.lines.Line(offset)
}

// A Code is a code object: a module, expression, class body, function, lambda or comprehension.
type Code struct {
	Name, Qualname string
	Unit           *Unit
	Node           py.Node
	scope
	parent *Code // the block that it is written in, or nil

	// Replacing co_names or co_consts leaves the tree alone and fills these instead.
	renamed  map[string]*Str
	replaced map[*py.Constant]Value
	// private is the prefix that mangles a __name within a class.
	private string
	// entered says that an exploring interpreter has been in it.
	entered bool
}

func (*Code) Type() *Type { return CodeType }

// name returns what a global, attribute or module name of the source now stands for.
func (c *Code) name(written string) *Str {
	if name := c.renamed[written]; name != nil {
		return name
	}
	if c.private != "" && strings.HasPrefix(written, "__") && !strings.HasSuffix(written, "__") {
		written = c.private + written
	}
	name := c.Unit.names[written]
	if name == nil {
		name = Const(written)
		c.Unit.names[written] = name
	}
	return name
}

// NewCode returns the code of a module or expression that has been parsed from source.
func NewCode(tree py.Node, source, filename string) *Code {
	unit := &Unit{
		Source: source, Filename: filename,
		codes: map[py.Node]*Code{}, constants: map[*py.Constant]Value{}, names: map[string]*Str{},
	}
	return &Code{Name: "<module>", Unit: unit, Node: tree}
}

// Compile parses source, as an expression if asked to. A fault raises
// SyntaxError, unless the interpreter is exploring.
func (in *Interp) Compile(source, filename string, expression bool) *Code {
	if len(source) > MaxSource {
		in.OutOfMemory()
	}
	// Names beyond ASCII are normalised, which is slow.
	in.Budget.Step(len(source)/2 + 3*(len(source)-utf8.RuneCountInString(source)))
	in.Budget.Floats(source)
	var tree py.Node
	var faults []*py.Error
	if expression {
		source = strings.TrimLeft(source, " \t")
		tree, faults = py.ParseExpr(source)
	}
	// Statements passed to eval would fail, but they show what was meant.
	if !expression || len(faults) > 0 && in.Explore {
		var module *py.Module
		if module, faults = py.Parse(source); len(faults) == 0 && !in.Explore {
			faults = py.Check(module, source)
		}
		tree = module
	}
	if len(faults) > 0 && !in.Explore {
		in.raiseSyntaxError(faults[0], filename)
	}
	py.Inspect(tree, func(py.Node) bool {
		in.Budget.Alloc(treeSize)
		return true
	})
	return NewCode(tree, source, filename)
}

// CompileLayer is Compile for a text that the code itself gave to via, such as "exec".
func (in *Interp) CompileLayer(source, filename, via string, expression bool) *Code {
	layer := in.AddLayer("python", via, source)
	code := in.Compile(source, filename, expression)
	code.Unit.Layer = layer
	return code
}

func (in *Interp) raiseSyntaxError(fault *py.Error, filename string) {
	class := SyntaxError
	switch fault.Kind {
	case py.IndentationError:
		class = IndentationError
	case py.TabError:
		class = TabError
	case py.RecursionError:
		in.Raise(RecursionError, "%s", fault.Msg)
	}
	e := in.NewException(class, in.NewStr(fault.Msg+" ("+filename+", line "+in.Repr(Int(fault.Line))+")"))
	e.Dict = in.NewDict("msg", Const(fault.Msg), "filename", Const(filename), "lineno", Int(fault.Line), "offset", Int(fault.Column))
	in.Throw(e)
}

// Run evaluates code in these namespaces, and returns an expression's value or
// None. locals may be nil.
func (in *Interp) Run(code *Code, globals, locals *Dict) Value {
	if globals.peek("__builtins__") == nil {
		inherited := in.Builtins.Dict
		if in.frame != nil {
			inherited = in.frame.Builtins
		}
		globals.SetName("__builtins__", inherited)
	}
	if code.function {
		return in.Call(in.NewFunction(code, globals))
	}
	f := in.newFrame(code, globals, nil)
	if f.namespace = locals; locals == nil {
		f.namespace = globals
	}
	in.noteEntered(f)
	return in.runFrame(f)
}

// inner returns the code of a function, class or comprehension within f.
func (in *Interp) inner(f *Frame, node py.Node, name string) *Code {
	unit := f.Code.Unit
	code := unit.codes[node]
	if code == nil {
		code = &Code{Name: name, Qualname: name, Unit: unit, Node: node, scope: in.analyseScope(node), parent: f.Code}
		if code.private = f.Code.private; !code.function {
			code.private = "_" + strings.TrimLeft(name[:min(len(name), maxNameLength)], "_")
		}
		owner := f
		for owner.Code.comprehension && owner.outer != nil {
			owner = owner.outer
		}
		if outer := owner.Code; outer.function {
			code.Qualname = outer.Qualname + ".<locals>." + name
		} else if outer.Qualname != "" {
			code.Qualname = outer.Qualname + "." + name
		}
		in.Budget.Alloc(frameSize + len(code.Qualname))
		unit.codes[node] = code
	}
	return code
}

func (in *Interp) constant(code *Code, n *py.Constant) Value {
	if v := code.replaced[n]; v != nil {
		return v
	}
	switch literal := n.Value.(type) {
	case nil:
		return None
	case bool:
		return Bool(literal)
	case int64:
		return Int(literal)
	}
	v := code.Unit.constants[n]
	if v == nil {
		v = in.literal(n, code.Unit.Source)
		code.Unit.constants[n] = v
	}
	return v
}

func (in *Interp) literal(n *py.Constant, source string) Value {
	disguised := func(text string) Origin {
		spelling := source[min(n.Start, len(source)):min(n.End, len(source))]
		return Origin{Built: len(text) <= maxNameLength && !strings.Contains(spelling, text)}
	}
	switch literal := n.Value.(type) {
	case string:
		return &Str{Text: literal, Origin: disguised(literal)}
	case []byte:
		return &Bytes{Data: literal[:len(literal):len(literal)], Origin: disguised(string(literal))}
	case float64:
		return Float(literal)
	case complex128:
		return Complex(literal)
	case *big.Int:
		return in.NewInt(literal)
	}
	return Ellipsis
}
