package python

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"antlion/internal/lists"
	py "antlion/internal/sim/pysyntax"
)

func defineCode(t *Type) {
	of := func(get func(in *Interp, c *Code) Value) func(*Interp, Value) Value {
		return func(in *Interp, self Value) Value { return get(in, self.(*Code)) }
	}
	t.Getters(Getters{
		"co_name":            of(func(_ *Interp, c *Code) Value { return Const(c.Name) }),
		"co_qualname":        of(func(_ *Interp, c *Code) Value { return Const(c.Qualname) }),
		"co_filename":        of(func(_ *Interp, c *Code) Value { return Const(c.Unit.Filename) }),
		"co_firstlineno":     of(func(_ *Interp, c *Code) Value { return Int(c.firstLine()) }),
		"co_names":           of((*Interp).codeNames),
		"co_consts":          of((*Interp).codeConstants),
		"co_varnames":        of(func(in *Interp, c *Code) Value { return in.NewTuple(in.nameValues(c.variables())...) }),
		"co_nlocals":         of(func(_ *Interp, c *Code) Value { return Int(len(c.variables())) }),
		"co_freevars":        of(func(in *Interp, c *Code) Value { return in.NewTuple(in.nameValues(in.freeNames(c))...) }),
		"co_posonlyargcount": of(func(_ *Interp, c *Code) Value { return Int(len(argumentsOf(c.Node).PosOnlyArgs)) }),
		"co_kwonlyargcount":  of(func(_ *Interp, c *Code) Value { return Int(len(argumentsOf(c.Node).KwOnlyArgs)) }),
		"co_argcount": of(func(_ *Interp, c *Code) Value {
			return Int(len(argumentsOf(c.Node).PosOnlyArgs) + len(argumentsOf(c.Node).Args))
		}),
		"co_code": of(func(in *Interp, c *Code) Value {
			raw := in.Gap("code.co_code")
			remember(&in.bytecode, Value(raw), c)
			return raw
		}),
	}).Methods(Natives{
		"replace": codeReplace, "__replace__": codeReplace,
		"__repr__": func(in *Interp, c Call) Value {
			code := c.Self.(*Code)
			return in.NewStr(fmt.Sprintf(`<code object %s at %#x, file "%s", line %d>`, code.Name, in.ID(code), code.Unit.Filename, code.firstLine()))
		},
	}).Constructor(newCodeFromParts)
	t.Fallback = func(in *Interp, _ Value, name string) Value {
		if strings.HasPrefix(name, "co_") {
			return in.Gap("code." + name)
		}
		return nil
	}
}

func (c *Code) firstLine() int { return c.Unit.Line(c.Node.Pos().Start) }

func (c *Code) variables() []string {
	if !c.function {
		return nil
	}
	return c.locals
}

func (in *Interp) codeNames(c *Code) Value {
	return in.NewTuple(lists.Map(in.tablesOf(c).names, func(written string) Value { return c.name(written) })...)
}

func (in *Interp) codeConstants(c *Code) Value {
	var values []Value
	for _, constant := range in.tablesOf(c).consts {
		if len(constant.nodes) > 0 {
			constant.value = in.presentConstant(c, constant.nodes[0])
		}
		values = append(values, constant.value)
	}
	return in.NewTuple(values...)
}

// presentConstant returns what a literal or tuple of literals now stands for.
func (in *Interp) presentConstant(c *Code, expr py.Expr) Value {
	tuple, ok := expr.(*py.Tuple)
	if !ok {
		return in.constant(c, expr.(*py.Constant))
	}
	return in.NewTuple(lists.Map(tuple.Elts, func(item py.Expr) Value { return in.presentConstant(c, item) })...)
}

func (in *Interp) replaceConstant(c *Code, expr py.Expr, v Value) {
	switch n := expr.(type) {
	case *py.Constant:
		in.Budget.Alloc(entrySize)
		remember(&c.replaced, n, v)
	case *py.Tuple:
		if tuple, ok := v.(*Tuple); ok {
			for i, item := range tuple.Items[:min(len(tuple.Items), len(n.Elts))] {
				in.replaceConstant(c, n.Elts[i], item)
			}
		}
	}
}

// rewriteCode returns a copy of code with other co_names and co_consts. Either may be nil.
func (in *Interp) rewriteCode(code *Code, names, consts Value) *Code {
	in.Budget.Alloc(frameSize + (len(code.renamed)+len(code.replaced))*entrySize)
	tables, next := in.tablesOf(code), *code
	next.renamed, next.replaced, next.entered = maps.Clone(code.renamed), maps.Clone(code.replaced), false
	if names != nil {
		for i, name := range in.Collect(in.Known(names)) {
			if i < len(tables.names) {
				in.Budget.Alloc(entrySize)
				remember(&next.renamed, tables.names[i], in.Name(name))
			}
		}
	}
	if consts != nil {
		for i, v := range in.Collect(in.Known(consts)) {
			if i < len(tables.consts) {
				for _, node := range tables.consts[i].nodes {
					in.replaceConstant(&next, node, v)
				}
			}
		}
	}
	return &next
}

func codeReplace(in *Interp, c Call) Value {
	if len(c.Args) > 0 {
		in.Raise(TypeError, "replace() takes no positional arguments")
	}
	code := c.Self.(*Code)
	if raw := c.Kwarg("co_code"); raw != nil && in.bytecode[raw] != code {
		return in.Gap("code()")
	}
	next := in.rewriteCode(code, c.Kwarg("co_names"), c.Kwarg("co_consts"))
	if name := c.Kwarg("co_name"); name != nil {
		next.Name = in.Text(name)
	}
	return next
}

// newCodeFromParts follows a code object that is put together from another's
// co_code. In every version the constants and then the names come after that.
func newCodeFromParts(in *Interp, c Call) Value {
	at := slices.IndexFunc(c.Args, func(v Value) bool { return in.bytecode[v] != nil })
	if at < 0 {
		return in.Gap("code()")
	}
	return in.rewriteCode(in.bytecode[c.Args[at]], c.Arg(at+2), c.Arg(at+1))
}

// opaqueCode returns code that takes any arguments and returns what comes of calling o.
func (in *Interp) opaqueCode(o *Opaque) *Code {
	result := &py.Constant{}
	lambda := &py.Lambda{Args: &py.Arguments{VarArg: &py.Arg{Arg: "args"}, KwArg: &py.Arg{Arg: "kwargs"}}, Body: result}
	code := in.inner(&Frame{Code: NewCode(lambda, "", "<string>")}, lambda, "<lambda>")
	in.replaceConstant(code, result, in.derive(o, "()"))
	return code
}
