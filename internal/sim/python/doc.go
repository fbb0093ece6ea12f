// Package python evaluates Python 3 over made-up values. It does no I/O: what
// would touch the world is reported as an effect instead.
//
// # How it works
//
// An [Interp] walks the syntax tree. Every value has a [Type], and every
// operation is a look-up of a special method on it, as in CPython; a few fast
// paths skip the look-up. So the object graph that an escape climbs is the one
// that the evaluator itself runs on, and any route through it works. Built-in
// types are shared by all interpreters and cannot be changed; builtins.go lists
// them and the built-in functions. Modules come from [Config.Library].
//
// What is not modelled is an [Opaque] value that remembers its dotted path.
// Using one gives another, so evaluation goes on. A [Native] function rarely
// needs to care: asking for the text or number of an opaque argument abandons
// the call, and its result is opaque.
//
// A string remembers its [Origin]: whether it was written whole, built or
// decoded. A new string takes the origins of whatever the running native
// function was given or has read. That is how an observer can tell an assembled
// name from a plain one, however it was assembled.
//
// To analyse rather than to answer, set [Config.Explore]. An error that nothing
// would catch then gives an opaque value, both sides of an undecided branch are
// taken, and [Interp.Sweep] runs all the code that never ran.
//
// # Errors and limits
//
// Python's exceptions travel as Go panics, because any operation can raise one
// and most code only passes it on. [Interp.Try] catches them, and [Interp.Do]
// is the boundary that no panic crosses. All work is paid for in advance from
// the interpreter's budget: a loop takes a step each time round, and anything
// whose size the payload chooses is allocated from the budget first.
package python
