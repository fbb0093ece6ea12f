package python

import (
	"slices"

	py "antlion/internal/sim/pysyntax"
)

// assign binds a target to v, or deletes it if v is nil.
func (in *Interp) assign(f *Frame, target py.Expr, v Value) {
	in.Budget.Step(1)
	switch t := target.(type) {
	case *py.Name:
		if !in.store(f, t.ID, v) && v == nil {
			in.Raise(NameError, "name '%s' is not defined", t.ID)
		}
	case *py.Attribute:
		object := in.eval(f, t.Value)
		f.at = t.AttrSpan
		in.SetAttr(object, f.Code.name(t.Attr), v, "")
	case *py.Subscript:
		if object, key := in.eval(f, t.Value), in.eval(f, t.Slice); v == nil {
			in.DelItem(object, key)
		} else {
			in.SetItem(object, key, v)
		}
	case *py.Tuple:
		in.unpack(f, t.Elts, v)
	case *py.List:
		in.unpack(f, t.Elts, v)
	case *py.Starred:
		in.assign(f, t.Value, v)
	}
}

func (in *Interp) unpack(f *Frame, targets []py.Expr, v Value) {
	if v == nil || v.Type() == OpaqueType {
		for _, target := range targets {
			in.assign(f, target, v)
		}
		return
	}
	if class := v.Type(); class.Lookup("__iter__") == nil && class.Lookup("__getitem__") == nil {
		in.Raise(TypeError, "cannot unpack non-iterable %s object", class.Name)
	}
	in.Budget.Step(len(targets))
	star := slices.IndexFunc(targets, func(target py.Expr) bool {
		_, starred := target.(*py.Starred)
		return starred
	})
	var items []Value
	if star < 0 {
		items = in.takeExactly(v, len(targets))
	} else {
		items = in.Collect(v)
		end := len(items) - (len(targets) - 1 - star)
		if end < star {
			in.Raise(ValueError, "not enough values to unpack (expected at least %d, got %d)", len(targets)-1, len(items))
		}
		items = slices.Concat(items[:star], []Value{in.NewList(items[star:end:end]...)}, items[end:])
	}
	for i, target := range targets {
		in.assign(f, target, items[i])
	}
}

func (in *Interp) takeExactly(v Value, n int) []Value {
	items := make([]Value, 0, n)
	for item := range in.Each(v) {
		if len(items) == n {
			in.Raise(ValueError, "too many values to unpack (expected %d)", n)
		}
		items = append(items, item)
	}
	if len(items) < n {
		in.Raise(ValueError, "not enough values to unpack (expected %d, got %d)", n, len(items))
	}
	return items
}

func (in *Interp) execAugAssign(f *Frame, n *py.AugAssign) {
	update := func(old Value) Value { return in.binary(n.Op, old, in.eval(f, n.Value), true) }
	switch t := n.Target.(type) {
	case *py.Name:
		in.store(f, t.ID, update(in.load(f, t.ID)))
	case *py.Attribute:
		object, name := in.eval(f, t.Value), f.Code.name(t.Attr)
		in.SetAttr(object, name, update(in.Reach(object, name, "")), "")
	case *py.Subscript:
		object, key := in.eval(f, t.Value), in.eval(f, t.Slice)
		in.SetItem(object, key, update(in.Item(object, key)))
	default:
		in.eval(f, n.Value)
	}
}

func (in *Interp) execAnnAssign(f *Frame, n *py.AnnAssign) {
	if n.Value != nil {
		in.assign(f, n.Target, in.eval(f, n.Value))
	}
	if f.namespace == nil {
		in.skip(f, n.Annotation)
		return
	}
	annotation := in.evalDefining(f, n.Annotation)
	if name, ok := n.Target.(*py.Name); ok {
		if f.namespace.peek("__annotations__") == nil {
			f.namespace.SetName("__annotations__", in.NewDict())
		}
		in.SetItem(f.namespace.peek("__annotations__"), Const(name.ID), annotation)
	}
}
