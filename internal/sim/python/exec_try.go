package python

import (
	py "antlion/internal/sim/pysyntax"
)

func (in *Interp) execRaise(f *Frame, n *py.Raise) {
	if n.Exc == nil {
		if in.handling == nil {
			in.Raise(RuntimeError, "No active exception to reraise")
		}
		in.Throw(in.handling)
	}
	e := in.toException(in.eval(f, n.Exc))
	if cause := in.eval(f, n.Cause); cause != None {
		e.Cause = in.toException(cause)
	}
	f.at = n.Span
	in.Throw(e)
}

func (in *Interp) toException(v Value) *Exception {
	if isSubclass(v, BaseException) {
		v = in.Call(v)
	}
	switch v := v.(type) {
	case *Exception:
		return v
	case *Opaque:
		in.Guessed = true
		return in.NewException(ExceptionType, v)
	}
	in.Raise(TypeError, "exceptions must derive from BaseException")
	return nil
}

func (in *Interp) execTry(f *Frame, n *py.Try) (how flow) {
	in.Budget.Enter() // Try uses extra stack; the level is restored when the statement ends
	if len(n.FinalBody) == 0 {
		return in.execHandled(f, n)
	}
	e := in.Try(func() { how = in.execHandled(f, n) })
	result := f.result
	if final := in.whileHandling(f, e, n.FinalBody); final != onward {
		return final
	}
	if f.result = result; e != nil {
		panic(e)
	}
	return how
}

func (in *Interp) execHandled(f *Frame, n *py.Try) (how flow) {
	e := in.Try(func() { how = in.execBlock(f, n.Body) })
	if e == nil {
		if how == onward {
			return in.execBlock(f, n.OrElse)
		}
		return how
	}
	e.caughtAt = f.at.Start
	for _, handler := range n.Handlers {
		if handler.Type != nil && !in.IsInstance(e, in.eval(f, handler.Type)) {
			continue
		}
		if handler.Name == "" {
			return in.whileHandling(f, e, handler.Body)
		}
		in.store(f, handler.Name, e)
		how = in.whileHandling(f, e, handler.Body)
		in.store(f, handler.Name, nil)
		return how
	}
	panic(e)
}

func (in *Interp) whileHandling(f *Frame, e *Exception, block []py.Stmt) flow {
	outer := in.handling
	if e != nil {
		in.handling, e.caughtIn = e, f
	}
	how := in.execBlock(f, block)
	in.handling = outer
	return how
}

func (in *Interp) execWith(f *Frame, n *py.With, items []*py.WithItem) (how flow) {
	if len(items) == 0 {
		return in.execBlock(f, n.Body)
	}
	defer in.Budget.Leave(in.Budget.Enter())
	enter, exit := "__enter__", "__exit__"
	if n.Async {
		enter, exit = "__aenter__", "__aexit__"
	}
	special := func(manager Value, name string, args ...Value) Value {
		v := in.Special(manager, name, args...)
		if v == nil {
			in.Raise(TypeError, "'%s' object does not support the context manager protocol", manager.Type().Name)
		}
		if n.Async {
			return in.Await(v)
		}
		return v
	}
	manager := in.eval(f, items[0].ContextExpr)
	entered := special(manager, enter)
	e := in.Try(func() {
		in.assign(f, items[0].OptionalVars, entered)
		how = in.execWith(f, n, items[1:])
	})
	if e == nil {
		special(manager, exit, None, None, None)
		return how
	}
	e.caughtIn = f
	traceback := OrNone(in.FindAttr(e, "__traceback__"))
	if swallowed, known := in.decide(special(manager, exit, e.Class, e, traceback)); !swallowed || !known {
		panic(e)
	}
	return onward
}
