package python

import (
	py "antlion/internal/sim/pysyntax"
)

// A flow is how a statement ended.
type flow uint8

const (
	onward flow = iota
	broke
	continued
	returned
)

func (in *Interp) execBlock(f *Frame, block []py.Stmt) flow {
	for _, stmt := range block {
		in.Budget.Step(1)
		level := in.Budget.Enter()
		f.at, in.taint = stmt.Pos(), Origin{}
		if d := f.Code.Unit.Dialect; d != nil && d.Enter != nil {
			d.Enter(stmt)
		}
		var how flow
		if in.Explore {
			how = in.explore(f, stmt)
		} else {
			how = in.exec(f, stmt)
		}
		if in.Budget.Leave(level); how != onward {
			return how
		}
	}
	return onward
}

func (in *Interp) exec(f *Frame, stmt py.Stmt) flow {
	switch n := stmt.(type) {
	case *py.Return:
		f.result = in.eval(f, n.Value)
		return returned
	case *py.Break:
		return broke
	case *py.Continue:
		return continued
	case *py.If:
		return in.execIf(f, n)
	case *py.While:
		return in.execWhile(f, n)
	case *py.For:
		return in.execFor(f, n)
	case *py.Try:
		return in.execTry(f, n)
	case *py.With:
		return in.execWith(f, n, n.Items)
	case *py.Match:
		return in.execMatch(f, n)
	case *py.BadStmt:
		return in.execBlock(f, n.Body)
	}
	in.execSimple(f, stmt)
	return onward
}

func (in *Interp) execSimple(f *Frame, stmt py.Stmt) {
	switch n := stmt.(type) {
	case *py.ExprStmt:
		in.eval(f, n.Value)
	case *py.Assign:
		v := in.eval(f, n.Value)
		for _, target := range n.Targets {
			in.assign(f, target, v)
		}
	case *py.AugAssign:
		in.execAugAssign(f, n)
	case *py.AnnAssign:
		in.execAnnAssign(f, n)
	case *py.Delete:
		for _, target := range n.Targets {
			in.assign(f, target, nil)
		}
	case *py.FunctionDef:
		in.execFunctionDef(f, n)
	case *py.ClassDef:
		in.execClassDef(f, n)
	case *py.Import:
		in.execImport(f, n)
	case *py.ImportFrom:
		in.execImportFrom(f, n)
	case *py.Raise:
		in.execRaise(f, n)
	case *py.Assert:
		if in.Truth(in.eval(f, n.Test)) {
			in.skip(f, n.Msg)
		} else if n.Msg != nil {
			in.Throw(in.NewException(AssertionError, in.eval(f, n.Msg)))
		} else {
			in.Throw(in.NewException(AssertionError))
		}
	case *py.TypeAlias:
		in.skip(f, n.Value)
		in.store(f, n.Name.ID, in.NewOpaque(n.Name.ID))
	}
}

func (in *Interp) execIf(f *Frame, n *py.If) flow {
	truth, known := in.decide(in.eval(f, n.Test))
	switch {
	case !known && in.Explore:
		return in.exploreBoth(f, n)
	case truth:
		return in.execBlock(f, n.Body)
	}
	return in.execBlock(f, n.OrElse)
}

func (in *Interp) execWhile(f *Frame, n *py.While) flow {
	for {
		truth, known := in.decide(in.eval(f, n.Test))
		if !truth {
			return in.execBlock(f, n.OrElse)
		}
		switch how := in.execBlock(f, n.Body); {
		case how == returned:
			return how
		case how == broke || !known:
			return onward
		}
	}
}

func (in *Interp) execFor(f *Frame, n *py.For) flow {
	for item := range in.Each(in.eval(f, n.Iter)) {
		in.assign(f, n.Target, item)
		switch in.execBlock(f, n.Body) {
		case returned:
			return returned
		case broke:
			return onward
		}
	}
	return in.execBlock(f, n.OrElse)
}
