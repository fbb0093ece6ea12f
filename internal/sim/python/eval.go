package python

import (
	"strings"

	py "antlion/internal/sim/pysyntax"
)

func (in *Interp) eval(f *Frame, expr py.Expr) Value {
	if d := f.Code.Unit.Dialect; d != nil && expr != nil {
		return in.evalInDialect(f, d, expr, false)
	}
	return in.evalPlain(f, expr)
}

func (in *Interp) evalPlain(f *Frame, expr py.Expr) (v Value) {
	in.Budget.Step(1)
	switch n := expr.(type) {
	case *py.Constant:
		return in.constant(f.Code, n)
	case *py.Name:
		f.at = n.Span
		return in.load(f, n.ID)
	case nil:
		return None
	}
	level := in.Budget.Enter()
	if in.lenient() {
		v = in.tolerate(func() Value { return in.evalCompound(f, expr) })
	} else {
		v = in.evalCompound(f, expr)
	}
	in.Budget.Leave(level)
	return v
}

func (in *Interp) evalCompound(f *Frame, expr py.Expr) Value {
	switch n := expr.(type) {
	case *py.Attribute:
		v := in.eval(f, n.Value)
		f.at = n.AttrSpan
		return in.Reach(v, f.Code.name(n.Attr), "")
	case *py.Call:
		return in.evalCall(f, n)
	case *py.Subscript:
		return in.evalSubscript(f, n)
	case *py.BinOp:
		a, b := in.eval(f, n.Left), in.eval(f, n.Right)
		f.at = n.Span
		return in.Binary(n.Op, a, b)
	case *py.UnaryOp:
		return in.Unary(n.Op, in.eval(f, n.Operand))
	case *py.Compare:
		return in.evalCompare(f, n)
	case *py.BoolOp:
		return in.evalBoolOp(f, n)
	case *py.IfExp:
		return in.evalIfExp(f, n)
	case *py.NamedExpr:
		v := in.eval(f, n.Value)
		for f.Code.comprehension && f.outer != nil {
			f = f.outer
		}
		in.store(f, n.Target.ID, v)
		return v
	case *py.Lambda:
		return in.define(f, n, "<lambda>")
	case *py.JoinedStr:
		return in.evalJoinedStr(f, n)
	case *py.Slice:
		in.Budget.Alloc(2 * SlotSize)
		return &Slice{in.eval(f, n.Lower), in.eval(f, n.Upper), in.eval(f, n.Step)}
	case *py.Await:
		return in.Await(in.eval(f, n.Value))
	case *py.Yield:
		return in.suspend(f, in.eval(f, n.Value))
	case *py.YieldFrom:
		return in.delegate(f, in.eval(f, n.Value))
	}
	return in.evalDisplay(f, expr)
}

func (in *Interp) evalSubscript(f *Frame, n *py.Subscript) Value {
	v, key := in.eval(f, n.Value), in.eval(f, n.Slice)
	f.at = n.Span
	if list, ok := v.(*List); ok && list.Pick != nil {
		if i, ok := key.(Int); ok && isNumeral(n.Slice) {
			return list.Pick(int(i))
		}
	}
	if d := f.Code.Unit.Dialect; d != nil && d.Item != nil {
		return d.Item(v, key)
	}
	return in.Item(v, key)
}

func isNumeral(expr py.Expr) bool {
	if signed, ok := expr.(*py.UnaryOp); ok {
		expr = signed.Operand
	}
	_, ok := expr.(*py.Constant)
	return ok
}

func (in *Interp) evalCall(f *Frame, n *py.Call) Value {
	var fn Value
	if d := f.Code.Unit.Dialect; d != nil {
		fn = in.evalInDialect(f, d, n.Func, true)
	} else {
		fn = in.evalPlain(f, n.Func)
	}
	args := in.evalItems(f, n.Args)
	var kwargs []Kwarg
	for _, k := range n.Keywords {
		v := in.eval(f, k.Value)
		if k.Arg != "" {
			kwargs = append(kwargs, Kwarg{k.Arg, v})
			continue
		}
		for key, value := range in.Mapping(v) {
			name, ok := key.(*Str)
			if !ok {
				in.Raise(TypeError, "keywords must be strings")
			}
			kwargs = append(kwargs, Kwarg{name.Text, value})
		}
	}
	f.at = n.Span
	return in.CallReported(fn, Call{Args: args, Kwargs: kwargs})
}

func (in *Interp) evalCompare(f *Frame, n *py.Compare) (result Value) {
	left := in.eval(f, n.Left)
	for i, op := range n.Ops {
		if i > 0 && !in.Truth(result) {
			break
		}
		right := in.eval(f, n.Comparators[i])
		f.at = n.Span
		result, left = in.Compare(op, left, right), right
	}
	return OrNone(result)
}

func (in *Interp) evalBoolOp(f *Frame, n *py.BoolOp) Value {
	var undecided Value
	last := len(n.Values) - 1
	for i, operand := range n.Values[:last] {
		v := in.eval(f, operand)
		if truth, known := in.decide(v); !known {
			undecided = v
		} else if truth == (n.Op == py.Or) {
			in.skip(f, n.Values[i+1:]...)
			return v
		}
	}
	// For "x or default" with x unknown, the default tells more than x. A condition stays undecided.
	v := in.eval(f, n.Values[last])
	if _, isTest := v.(Bool); undecided != nil && (isTest || v == None) {
		return undecided
	}
	return v
}

func (in *Interp) evalIfExp(f *Frame, n *py.IfExp) Value {
	truth, known := in.decide(in.eval(f, n.Test))
	taken, other := n.Body, n.OrElse
	if !truth {
		taken, other = other, taken
	}
	v := in.eval(f, taken)
	if known || !in.Explore {
		in.skip(f, other)
	} else if second := in.eval(f, other); v.Type() == OpaqueType || v == None {
		return second
	}
	return v
}

func (in *Interp) evalJoinedStr(f *Frame, n *py.JoinedStr) Value {
	var text strings.Builder
	var origin Origin
	for _, part := range n.Values {
		var piece string
		if field, ok := part.(*py.FormattedValue); ok {
			piece = in.formatField(f, field)
		} else {
			piece = in.Str(in.eval(f, part))
		}
		origin, in.taint = origin.merge(in.taint), Origin{}
		in.Afford(1, text.Len()+len(piece))
		text.WriteString(piece)
	}
	s := in.NewStr(text.String())
	s.Origin = origin.built()
	return s
}

func (in *Interp) formatField(f *Frame, n *py.FormattedValue) string {
	v, spec := in.eval(f, n.Value), ""
	if n.FormatSpec != nil {
		spec = in.Str(in.eval(f, n.FormatSpec))
	}
	switch n.Conversion {
	case 's':
		v = in.NewStr(in.Str(v))
	case 'r':
		v = in.NewStr(in.Repr(v))
	case 'a':
		v = in.Call(builtins["ascii"], v)
	}
	return in.Format(v, spec)
}
