package python

import (
	"slices"

	"antlion/internal/sim/budget"
	py "antlion/internal/sim/pysyntax"
)

// refusalSteps is the price of going on without memory, so that a loop cannot do it for long.
const refusalSteps = 5000

// sweepSteps is the price of coming back to a statement.
const sweepSteps = 3

// A survey is what an exploring interpreter knows of the code that has not run.
type survey struct {
	// done holds the nodes that have run to their end, and noted those already queued.
	done, noted map[py.Node]bool
	// pending is code to come back to, each with the frame it would have run in.
	pending []skipped
	// functions are one for each definition, in order.
	functions []*Function
}

// skipped is the rest of a block, or else one node and how to run it.
type skipped struct {
	frame *Frame
	block []py.Stmt
	node  py.Node
	run   func()
}

// lenient reports whether an error would end the run, and so should be ignored.
func (in *Interp) lenient() bool { return in.Explore && in.catchers == 0 }

// tolerate returns what fn does or, if it fails and that may be ignored, an opaque value.
func (in *Interp) tolerate(fn func() Value) (v Value) {
	if !in.lenient() {
		return fn()
	}
	switch thrown := in.protect(func() { v = fn() }); thrown {
	case nil:
		return v
	case budget.Steps, budget.Depth, stopGenerator{}:
		in.resume(thrown)
	case budget.Memory:
		in.noteFailure(thrown)
		in.Budget.Step(refusalSteps)
	default:
		in.noteFailure(thrown)
	}
	return in.NewOpaque("error")
}

// explore runs a statement so that neither an error nor a limit stops what follows.
func (in *Interp) explore(f *Frame, stmt py.Stmt) (how flow) {
	in.Budget.Step(1)
	if blocks := blocksOf(stmt); blocks != nil && in.note(stmt) {
		for _, block := range blocks {
			in.noteBlock(f, block)
		}
	}
	_, isFor := stmt.(*py.For)
	_, isWhile := stmt.(*py.While)
	switch run := func() { how = in.exec(f, stmt) }; {
	// A generator gets no share of its own: it would keep the rest of the budget reserved while suspended.
	case f.generator == nil && (isFor || isWhile || f.Back == nil):
		in.ration(run)
	case in.lenient():
		in.tolerate(func() Value { run(); return None })
	default:
		run()
	}
	in.visit(stmt)
	return how
}

// ration runs fn on a share of the budget, and goes on if that runs out.
func (in *Interp) ration(fn func()) {
	release := in.Budget.Reserve()
	thrown := in.protect(fn)
	release()
	_, raised := thrown.(*Exception)
	if raised && !in.lenient() || thrown == (stopGenerator{}) || thrown != nil && in.Budget.Spent() {
		in.resume(thrown)
	}
	in.noteFailure(thrown)
}

// exploreBoth takes both sides of a branch that cannot be decided.
func (in *Interp) exploreBoth(f *Frame, n *py.If) flow {
	var ends [2]flow
	for i, block := range [][]py.Stmt{n.Body, n.OrElse} {
		run := func() { ends[i] = in.execBlock(f, block) }
		if in.lenient() {
			run()
		} else {
			in.Try(run) // the other side may not have raised
		}
		if ends[i] == returned && f.fallback == nil && Given(f.result) && f.result.Type() != OpaqueType {
			f.fallback = f.result
		}
	}
	// A break on either side counts, or "while True" would never end.
	switch {
	case ends[0] == ends[1]:
		return ends[0]
	case slices.Contains(ends[:], broke):
		return broke
	}
	f.result = nil
	return onward
}

func blocksOf(stmt py.Stmt) (blocks [][]py.Stmt) {
	switch n := stmt.(type) {
	case *py.If:
		return [][]py.Stmt{n.Body, n.OrElse}
	case *py.While:
		return [][]py.Stmt{n.Body, n.OrElse}
	case *py.For:
		return [][]py.Stmt{n.Body, n.OrElse}
	case *py.With:
		return [][]py.Stmt{n.Body}
	case *py.BadStmt:
		if len(n.Body) > 0 {
			return [][]py.Stmt{n.Body}
		}
	case *py.Try:
		blocks = [][]py.Stmt{n.Body, n.OrElse, n.FinalBody}
		for _, handler := range n.Handlers {
			blocks = append(blocks, handler.Body)
		}
	case *py.Match:
		for _, c := range n.Cases {
			blocks = append(blocks, c.Body)
		}
	}
	return blocks
}

// note reports whether an exploring interpreter meets node for the first time.
func (in *Interp) note(node py.Node) bool {
	if !in.Explore || in.noted[node] {
		return false
	}
	in.noted[node] = true
	return true
}

func (in *Interp) visit(node py.Node) {
	if in.Explore {
		in.done[node] = true
	}
}

// later queues fn to run in f if node has still not run by then.
func (in *Interp) later(f *Frame, node py.Node, fn func()) {
	in.Budget.Alloc(ObjectSize)
	in.pending = append(in.pending, skipped{frame: f, node: node, run: fn})
}

func (in *Interp) noteBlock(f *Frame, block []py.Stmt) {
	if in.Explore && len(block) > 0 {
		in.Budget.Alloc(ObjectSize)
		in.Budget.Step(sweepSteps * len(block))
		in.pending = append(in.pending, skipped{frame: f, block: block})
	}
}

// nextSkipped takes a node or one statement off the queue, and returns how to run it unless it has run.
func (in *Interp) nextSkipped() func() {
	next := in.pending[0]
	if len(next.block) > 1 {
		in.pending[0].block = next.block[1:]
	} else {
		in.pending = in.pending[1:]
	}
	if next.block != nil {
		next.node, next.run = next.block[0], func() { in.execBlock(next.frame, next.block[:1]) }
	}
	return func() {
		if !in.done[next.node] {
			in.done[next.node] = true
			in.push(next.frame)
			next.run()
		}
	}
}

// skip notes expressions that short-circuiting leaves out.
func (in *Interp) skip(f *Frame, exprs ...py.Expr) {
	for _, expr := range exprs {
		if expr == nil || !in.note(expr) {
			return
		}
		// The expression is wrapped, because a lambda's or comprehension's own node records whether its body has run.
		in.later(f, &py.ExprStmt{Value: expr}, func() { in.eval(f, expr) })
	}
}

func (in *Interp) noteFunction(fn *Function) {
	if in.Explore && (fn.Code.renamed != nil || fn.Code.replaced != nil || in.note(argumentsOf(fn.Code.Node))) {
		in.functions = append(in.functions, fn)
	}
}

func (in *Interp) noteEntered(f *Frame) {
	if in.Explore && !f.Code.entered {
		f.Code.entered = true
		in.noteBlock(f, bodyOf(f.Code.Node))
	}
}

// noteComprehension queues the parts of a comprehension that do not run if its iterable is empty.
func (in *Interp) noteComprehension(f *Frame) {
	if !in.Explore || f.Code.entered {
		return
	}
	f.Code.entered = true
	in.later(f, f.Code.Node, func() {
		py.Inspect(f.Code.Node, func(node py.Node) bool {
			expr, ok := node.(py.Expr)
			if !ok || node == f.Code.Node {
				return true
			}
			in.eval(f, expr)
			return false
		})
	})
}

// Survey runs code in the main module, then calls those of the entry points
// that it defines. It is for an exploring interpreter, and never fails.
func (in *Interp) Survey(code *Code, entryPoints ...string) {
	in.Do(func() { in.Run(code, in.Main.Dict, nil) })
	for _, name := range entryPoints {
		if fn, ok := in.Main.Dict.peek(name).(*Function); ok {
			in.Do(func() { in.ration(func() { in.enterBlindly(fn) }) })
		}
	}
}

// Sweep runs all that an exploring interpreter has passed by: branches not taken,
// statements after a return or an error, and functions never called.
func (in *Interp) Sweep() {
	for len(in.pending)+len(in.functions) > 0 {
		var next func()
		if len(in.pending) > 0 {
			next = in.nextSkipped()
		} else {
			// The last one defined is the likeliest to call the others with real arguments.
			fn := in.functions[len(in.functions)-1]
			next, in.functions = func() { in.enterBlindly(fn) }, in.functions[:len(in.functions)-1]
		}
		if _, finished := in.Do(func() { in.ration(next) }); !finished {
			return
		}
	}
}

// enterBlindly calls a function that has not run, with its defaults and otherwise opaque arguments.
func (in *Interp) enterBlindly(fn *Function) {
	if fn.Code.entered {
		return
	}
	f := in.newFrame(fn.Code, fn.Globals, fn.outer)
	spec := argumentsOf(fn.Code.Node)
	firstDefault := len(spec.PosOnlyArgs) + len(spec.Args) - len(fn.Defaults)
	for i, name := range parameterNames(spec) {
		if at := i - firstDefault; at >= 0 && at < len(fn.Defaults) && fn.Defaults[at] != None {
			f.vars[name] = fn.Defaults[at]
		} else if f.vars[name] = fn.kwDefaults[name]; !Given(f.vars[name]) {
			f.vars[name] = in.NewOpaque(name)
		}
	}
	in.Await(in.enter(f))
}
