package python

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"antlion/internal/sim/budget"
	"antlion/internal/sim/pysyntax"
	"antlion/internal/sim/varying"
)

// Config says how an interpreter behaves.
type Config struct {
	Budget *budget.Budget
	// Library returns the named module, such as "os.path", or nil if it is not installed.
	Library func(in *Interp, name string) *Module
	// Minor is the version of Python 3 to be. Zero means 13.
	Minor int
	// Layout is where Python and the application are. Zero is as in the official image.
	Layout Layout
	// Now is the time, which only sleeping moves on. Zero is the start of 2026.
	Now varying.Moment
	// Seed decides all that would be random.
	Seed varying.Value[uint64]
	// Explore makes the interpreter find out all that code might do, rather
	// than what it does. See the package comment.
	Explore bool
	// Unmarked makes an opaque value empty within a string. A visitor could
	// read a mark by encoding or reversing it, which no filter on a reply can undo.
	Unmarked bool
	// Observe, if set, is told what the code does. It must not evaluate anything.
	Observe func(Observation)
}

// An Interp is one Python process. It is not safe for concurrent use, and must be closed.
type Interp struct {
	Config
	// Modules is sys.modules.
	Modules *Dict
	// Builtins is the builtins module, and Main the one that code runs in.
	Builtins, Main *Module
	// LibraryState is for Config.Library, whose shared functions find their interpreter's own things there.
	LibraryState any
	// Stdout is what has been printed.
	Stdout strings.Builder

	// Layers are the hidden texts that the code has unpacked. A Site numbers them from 1.
	Layers []Layer
	// Gaps are the names that the code needed and the model lacks.
	Gaps []string
	// Guessed says that a decision rested on an opaque value.
	Guessed bool
	// Exceeded is the first limit that cut something short, or empty.
	Exceeded budget.Exceeded
	// Bug is the first fault of the evaluator itself, or nil.
	Bug *Bug

	dynamic
	abandoned  *Opaque // set while Known's panic is on its way to the native call
	generators []*Generator
	classes    []*Type // those the code has made
	ids        map[Value]int64
	showing    []Value // containers whose repr is being made
	layouts    strLayouts
	survey
	graph
}

// dynamic is the state that belongs to a place on the call stack.
type dynamic struct {
	frame    *Frame
	taint    Origin
	handling *Exception
	// catchers counts the enclosing places that would catch an exception.
	catchers int
	// defining says that a decorator, default, annotation or class body is running.
	defining bool
	level    int
}

func (in *Interp) save() dynamic {
	in.level = in.Budget.Level()
	return in.dynamic
}

func (in *Interp) restore(d dynamic) {
	in.dynamic = d
	in.Budget.Leave(d.level)
}

// builtinsDict is borrowed by each interpreter.
var builtinsDict = sync.OnceValue(func() *Dict {
	d := &Dict{}
	d.SetName("__name__", Const("builtins"))
	for _, name := range slices.Sorted(maps.Keys(builtins)) {
		d.SetName(name, builtins[name])
	}
	return d
})

// New returns an interpreter with an empty main module.
func New(config Config) *Interp {
	config.Minor = cmp.Or(config.Minor, 13)
	if config.Now.IsZero() {
		config.Now = varying.At(nil, time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC))
	}
	in := &Interp{Config: config, Modules: &Dict{}, ids: map[Value]int64{}}
	in.noted, in.done = map[pysyntax.Node]bool{}, map[pysyntax.Node]bool{}
	in.Builtins = &Module{Name: "builtins", Complete: true, Dict: builtinsDict().Borrow()}
	in.Main = NewModule("__main__")
	in.Main.Complete = true
	in.Main.Set("__builtins__", in.Builtins)
	in.Modules.SetName("builtins", in.Builtins)
	in.Modules.SetName("__main__", in.Main)
	return in
}

// Do runs fn, which may use the interpreter, and returns the exception that it
// raised. finished is false if a limit, a bug or an opaque value stopped it.
func (in *Interp) Do(fn func()) (e *Exception, finished bool) {
	thrown := in.protect(fn)
	in.noteFailure(thrown)
	e, _ = thrown.(*Exception)
	return e, thrown == nil || e != nil
}

func (in *Interp) noteFailure(thrown any) {
	switch thrown := thrown.(type) {
	case budget.Exceeded:
		in.Exceeded = cmp.Or(in.Exceeded, thrown)
	case *Bug:
		in.Bug = cmp.Or(in.Bug, thrown)
	case *Opaque:
		in.Guessed = true
	}
}

// Close ends the generators that are still suspended, each of which holds a goroutine.
func (in *Interp) Close() {
	for _, g := range in.generators {
		g.stop()
	}
	in.generators = nil
}

// Print adds to the standard output.
func (in *Interp) Print(text string) {
	in.Budget.Alloc(2 * len(text))
	in.Stdout.WriteString(text)
}

// ID returns id(v): an address that is the same on every run.
func (in *Interp) ID(v Value) int64 {
	id, ok := in.ids[v]
	if !ok {
		in.Budget.Alloc(entrySize)
		id = 0x7f3a5c1e4b50 + int64(len(in.ids))*0x140
		in.ids[v] = id
	}
	return id
}
