package python

import (
	"fmt"
	"runtime/debug"

	"antlion/internal/sim/budget"
)

// throwSteps is the price of raising an exception and of catching it: a panic is slow.
const throwSteps = 40

// An Exception is an instance of BaseException. Raising it panics with it.
type Exception struct {
	Class          *Type
	Args           []Value
	Dict           *Dict
	Cause, Context Value // nil for None
	// Frame and Site are where it was raised.
	Frame *Frame
	Site  Site
	// caughtIn is where its traceback starts.
	caughtIn *Frame
	caughtAt int // the offset that that frame had reached
}

func (e *Exception) Type() *Type { return e.Class }

// NewException returns an exception without raising it.
func (in *Interp) NewException(class *Type, args ...Value) *Exception {
	in.Budget.Alloc(frameSize)
	return &Exception{Class: class, Args: args, Dict: &Dict{}}
}

// Raise raises an exception with a message. It does not return.
func (in *Interp) Raise(class *Type, format string, args ...any) {
	in.Throw(in.NewException(class, in.NewStr(fmt.Sprintf(format, args...))))
}

// Throw raises e. It does not return.
func (in *Interp) Throw(e *Exception) {
	in.Budget.Step(throwSteps)
	if e.Frame == nil {
		in.keep(in.frame)
		e.Frame, e.Site = in.frame, in.Site()
	}
	if in.handling != nil && in.handling != e && e.Context == nil {
		e.Context = in.handling
	}
	panic(e)
}

// Handling returns the exception being handled, as sys.exception() does, or nil.
func (in *Interp) Handling() *Exception { return in.handling }

// Try runs fn and returns the exception that it raised, or nil.
func (in *Interp) Try(fn func()) *Exception {
	thrown := in.protect(func() {
		in.catchers++
		fn()
	})
	e, ok := thrown.(*Exception)
	if !ok && thrown != nil {
		in.resume(thrown)
	}
	if ok {
		in.Budget.Step(throwSteps)
	}
	return e
}

// Catch runs fn and reports whether it raised this class. Others go on up.
func (in *Interp) Catch(class *Type, fn func()) bool {
	e := in.Try(fn)
	if e != nil && !e.Class.Extends(class) {
		panic(e)
	}
	return e != nil
}

// A Bug is a Go panic in the evaluator, which no payload should be able to cause.
type Bug struct {
	Panic any
	Stack string
}

func (b *Bug) Error() string { return fmt.Sprintf("%v\n%s", b.Panic, b.Stack) }

// protect runs fn and returns whatever it panicked with: an *Exception, a
// budget.Exceeded, an *Opaque from Known, a *Bug or a stopped generator's signal.
func (in *Interp) protect(fn func()) (thrown any) {
	outer := in.save()
	defer func() {
		switch thrown = recover(); thrown.(type) {
		case nil, *Exception, budget.Exceeded, *Opaque, *Bug, stopGenerator:
		default:
			thrown = &Bug{thrown, string(debug.Stack())}
		}
		in.abandoned = nil
		in.restore(outer)
	}()
	fn()
	return nil
}

// resume passes on what protect caught. Doing so after the stack has unwound,
// and not in the deferred call, keeps deep nesting linear.
func (in *Interp) resume(thrown any) {
	in.abandoned, _ = thrown.(*Opaque)
	panic(thrown)
}
