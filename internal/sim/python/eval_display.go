package python

import (
	"iter"

	py "antlion/internal/sim/pysyntax"
)

// evalDisplay evaluates the expressions that make containers.
func (in *Interp) evalDisplay(f *Frame, expr py.Expr) Value {
	switch n := expr.(type) {
	case *py.List:
		return in.NewList(in.evalItems(f, n.Elts)...)
	case *py.Tuple:
		return in.NewTuple(in.evalItems(f, n.Elts)...)
	case *py.Set:
		return in.Call(builtins["set"], &List{Items: in.evalItems(f, n.Elts)})
	case *py.Dict:
		return in.evalDict(f, n)
	case *py.ListComp:
		return in.evalListComp(f, n, n.Elt)
	case *py.SetComp:
		return in.Call(builtins["set"], in.evalListComp(f, n, n.Elt))
	case *py.DictComp:
		d := in.NewDict()
		in.runComprehension(f, n, func(inner *Frame) {
			key := in.eval(inner, n.Key)
			d.Set(in, key, in.eval(inner, n.Value))
		})
		return d
	case *py.GeneratorExp:
		return in.evalGeneratorExp(f, n)
	case *py.Starred:
		return in.eval(f, n.Value)
	}
	return in.NewOpaque("…") // code that was cut short
}

func (in *Interp) evalItems(f *Frame, exprs []py.Expr) []Value {
	in.Budget.Scan(len(exprs) * SlotSize / 2)
	items := make([]Value, 0, len(exprs))
	for _, expr := range exprs {
		if starred, ok := expr.(*py.Starred); ok {
			more := in.Collect(in.eval(f, starred.Value))
			in.Budget.AllocEach(len(more), SlotSize)
			items = append(items, more...)
		} else {
			items = append(items, in.eval(f, expr))
		}
	}
	return items
}

func (in *Interp) evalDict(f *Frame, n *py.Dict) Value {
	d := in.NewDict()
	for i, key := range n.Keys {
		if key != nil {
			k := in.eval(f, key)
			d.Set(in, k, in.eval(f, n.Values[i]))
			continue
		}
		for k, v := range in.Mapping(in.eval(f, n.Values[i])) {
			d.Set(in, k, v)
		}
	}
	return d
}

// Mapping yields the items of anything that ** can unpack, paying for each.
func (in *Interp) Mapping(v Value) iter.Seq2[Value, Value] {
	return func(yield func(key, value Value) bool) {
		if d, ok := Unwrap(v).(*Dict); ok {
			for key, value := range d.All() {
				if in.Budget.Alloc(SlotSize); !yield(key, value) {
					return
				}
			}
			return
		}
		if v.Type() == OpaqueType {
			in.Guessed = true
			return
		}
		if in.FindAttr(v, "keys") == nil {
			in.Raise(TypeError, "'%s' object is not a mapping", v.Type().Name)
		}
		for key := range in.Each(in.CallMethod(v, "keys")) {
			if in.Budget.Alloc(SlotSize); !yield(key, in.item(v, key)) {
				return
			}
		}
	}
}

func (in *Interp) evalListComp(f *Frame, n py.Expr, element py.Expr) *List {
	list := in.NewList()
	in.runComprehension(f, n, func(inner *Frame) {
		item := in.eval(inner, element)
		in.Budget.Alloc(SlotSize)
		list.Items = append(list.Items, item)
	})
	return list
}

func (in *Interp) runComprehension(f *Frame, n py.Expr, emit func(inner *Frame)) {
	clauses := clausesOf(n)
	first := in.eval(f, clauses[0].Iter)
	inner := in.newFrame(in.inner(f, n, "<listcomp>"), f.Globals, f)
	in.noteComprehension(inner)
	caller := in.push(inner)
	inner.Back = f.Back // since 3.12 it has no frame of its own
	in.comprehend(inner, first, clauses, func() { emit(inner) })
	in.restore(caller)
}

func (in *Interp) comprehend(f *Frame, iterable Value, clauses []*py.Comprehension, emit func()) {
	level := in.Budget.Enter()
items:
	for item := range in.Each(iterable) {
		in.assign(f, clauses[0].Target, item)
		for _, condition := range clauses[0].Ifs {
			if !in.Truth(in.eval(f, condition)) {
				continue items
			}
		}
		if rest := clauses[1:]; len(rest) > 0 {
			in.comprehend(f, in.eval(f, rest[0].Iter), rest, emit)
		} else {
			in.visit(f.Code.Node)
			emit()
		}
	}
	in.Budget.Leave(level)
}
