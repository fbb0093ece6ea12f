package python

import (
	"iter"

	py "antlion/internal/sim/pysyntax"
)

const (
	// goroutineSize is charged when a generator starts.
	goroutineSize = 8 << 10
	// stackPerLevel is charged for each level of nesting that a suspended generator has
	// reached, since its stack does not shrink when the calls return.
	stackPerLevel = 1 << 10
	// stepsPerLevel is the price of growing that stack.
	stepsPerLevel = 8
	// The first roomyGenerators of an interpreter start with at least roomyStack bytes of stack.
	roomyGenerators = 2
	roomyStack      = 16 << 10
)

// The types of a [Generator].
var (
	GeneratorType      = NewType("generator", ObjectType)
	CoroutineType      = NewType("coroutine", ObjectType)
	AsyncGeneratorType = NewType("async_generator", ObjectType)
)

// A Generator is a generator or coroutine. Once started, it runs on a goroutine
// of its own that takes turns with its caller.
type Generator struct {
	Frame *Frame
	// Running and Done are as gi_running and a gi_frame of None.
	Running, Done bool

	body   func() Value
	next   func() (Value, bool)
	cancel func()
	yield  func(Value) bool

	sent, result Value
	thrown       *Exception // to raise at the yield
	failure      any        // what ended the body
	entered      dynamic    // the state that it was last resumed with
	stack        int        // levels paid for
}

// stopGenerator unwinds a suspended generator without running any more of it.
type stopGenerator struct{}

func (g *Generator) Type() *Type {
	switch code := g.Frame.Code; {
	case code.async && code.yields:
		return AsyncGeneratorType
	case code.async:
		return CoroutineType
	}
	return GeneratorType
}

func (g *Generator) stop() {
	if g.cancel != nil {
		g.cancel()
	}
}

func (in *Interp) newGenerator(f *Frame, body func() Value) *Generator {
	in.keep(f)
	f.generator = &Generator{Frame: f, body: body}
	return f.generator
}

// advance resumes g with a value or an exception, and returns what it yields, or nil if it ends.
func (in *Interp) advance(g *Generator, send Value, throw *Exception) Value {
	if g.Running {
		in.Raise(ValueError, "generator already executing")
	}
	if g.Done || g.next == nil && throw != nil {
		if g.Done, g.result = true, nil; throw != nil {
			in.Throw(throw)
		}
		return nil
	}
	in.Budget.Step(callSteps)
	if g.next == nil {
		in.start(g)
	}
	caller := in.push(g.Frame)
	g.Running, g.sent, g.thrown, g.entered = true, send, throw, in.save()
	outerPeak := in.Budget.SwapPeak(g.entered.level)
	v, more := g.next()
	g.Running, g.Done, g.Frame.Back = false, !more, nil
	in.restore(caller)
	in.payForStack(g, in.Budget.SwapPeak(outerPeak)-g.entered.level)
	if failure := g.failure; failure != nil {
		g.failure = nil
		if e, ok := failure.(*Exception); ok && e.Class.Extends(StopIteration) {
			in.Raise(RuntimeError, "%s raised StopIteration", g.Type().Name)
		}
		in.resume(failure)
	}
	return v
}

// payForStack charges for the levels that g has reached, and ends it if they cannot be paid for.
func (in *Interp) payForStack(g *Generator, levels int) {
	grown := levels - g.stack
	if grown <= 0 {
		return
	}
	g.stack = levels
	if thrown := in.protect(func() {
		if in.Budget.Step(grown * stepsPerLevel); !g.Done {
			in.Budget.AllocEach(grown, stackPerLevel)
		}
	}); thrown != nil {
		caller := in.save()
		g.stop()
		g.Done, g.failure = true, nil
		in.restore(caller)
		in.resume(thrown)
	}
}

func (in *Interp) start(g *Generator) {
	in.Budget.Alloc(goroutineSize)
	in.generators = append(in.generators, g)
	roomy := len(in.generators) <= roomyGenerators
	g.next, g.cancel = iter.Pull(func(yield func(Value) bool) {
		if roomy {
			growStack(0)
		}
		g.yield = yield
		g.failure = in.protect(func() { g.result = g.body() })
	})
}

// growStack grows the goroutine's stack while that is cheap: deep in the evaluator, every frame would be moved.
//
//go:noinline
func growStack(i int) byte {
	var room [roomyStack]byte
	return room[i]
}

// suspend yields v and returns what is sent back.
func (in *Interp) suspend(f *Frame, v Value) Value {
	g := f.generator
	if g == nil || !g.Running {
		return in.NewOpaque("yield") // the sweep is running this statement on its own
	}
	inner := in.save()
	levels, catchers := inner.level-g.entered.level, inner.catchers-g.entered.catchers
	if !g.yield(v) {
		panic(stopGenerator{})
	}
	inner.level, inner.catchers = g.entered.level+levels, g.entered.catchers+catchers
	in.restore(inner)
	if g.thrown != nil {
		in.Throw(g.thrown)
	}
	return g.sent
}

// delegate is "yield from".
func (in *Interp) delegate(f *Frame, v Value) Value {
	inner, ok := v.(*Generator)
	if !ok {
		for item := range in.Each(v) {
			in.suspend(f, item)
		}
		return None
	}
	var throw *Exception
	for send := None; ; {
		item := in.advance(inner, send, throw)
		if item == nil {
			return OrNone(inner.result)
		}
		throw = in.Try(func() { send = in.suspend(f, item) })
	}
}

// Await runs a coroutine to its end. Nothing here ever really waits, so any
// other value stands for its own result.
func (in *Interp) Await(v Value) Value {
	g, ok := v.(*Generator)
	if !ok {
		return v
	}
	for in.advance(g, None, nil) != nil {
	}
	return OrNone(g.result)
}

func (in *Interp) evalGeneratorExp(f *Frame, n *py.GeneratorExp) Value {
	first := in.Iter(in.eval(f, n.Generators[0].Iter))
	in.keep(f)
	inner := in.newFrame(in.inner(f, n, "<genexpr>"), f.Globals, f)
	g := in.newGenerator(inner, func() Value {
		in.comprehend(inner, first, n.Generators, func() { in.suspend(inner, in.eval(inner, n.Elt)) })
		return None
	})
	in.noteComprehension(inner)
	return g
}

func defineGenerators() {
	resume := func(in *Interp, g *Generator, send Value, throw *Exception) Value {
		v := in.advance(g, send, throw)
		if v == nil {
			stop := in.NewException(StopIteration)
			if Given(g.result) {
				stop.Args = []Value{g.result}
			}
			in.Throw(stop)
		}
		return v
	}
	methods := Natives{
		"send": func(in *Interp, c Call) Value {
			g, v := c.Self.(*Generator), in.Bind(c, "value")[0]
			if g.next == nil && !g.Done && v != None {
				in.Raise(TypeError, "can't send non-None value to a just-started %s", g.Type().Name)
			}
			return resume(in, g, v, nil)
		},
		"throw": func(in *Interp, c Call) Value {
			return resume(in, c.Self.(*Generator), None, in.toException(in.Bind(c, "type", "...")[0]))
		},
		"close": func(in *Interp, c Call) Value {
			var v Value
			in.Catch(GeneratorExit, func() { v = in.advance(c.Self.(*Generator), None, in.NewException(GeneratorExit)) })
			if v != nil {
				in.Raise(RuntimeError, "generator ignored GeneratorExit")
			}
			return nil
		},
	}
	self := func(_ *Interp, c Call) Value { return c.Self }
	CoroutineType.Methods(methods).Methods(Natives{"__await__": self})
	AsyncGeneratorType.Methods(Natives{"__aiter__": self})
	GeneratorType.Methods(methods).Methods(Natives{
		"__iter__": self,
		"__next__": func(in *Interp, c Call) Value { return resume(in, c.Self.(*Generator), None, nil) },
	})
	defineGeneratorAttributes("gi_", GeneratorType)
	defineGeneratorAttributes("cr_", CoroutineType)
	defineGeneratorAttributes("ag_", AsyncGeneratorType)
}
