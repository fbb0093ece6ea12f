package world

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"antlion/internal/sim/host"
	"antlion/internal/sim/python"
)

type (
	value = python.Value
	call  = python.Call
)

// A world is one interpreter's view of the machine.
type world struct {
	*python.Interp
	Machine
	// movedTo is the working folder as the code named it, if it has changed it.
	movedTo string
	// linked says that the code has made a symbolic link.
	linked bool
	// written and assigned hold the origins of the files and variables that the code has set.
	written, assigned map[string]python.Origin
	// descriptors are the open files and sockets, from firstDescriptor up.
	descriptors []value
	// peers are the addresses that sockets have received from.
	peers map[string]bool
	// resolved holds the name behind each made-up address, which is reported in its place.
	resolved map[string]string
	// classes are made when first needed, because their methods hold the world.
	classes map[string]*python.Type
	tables  map[*tableMaker]functions
	environ *python.Object
	// serial numbers processes and temporary files.
	serial int
}

func newWorld(in *python.Interp, machine Machine) *world {
	return &world{
		Interp: in, Machine: machine,
		written: map[string]python.Origin{}, assigned: map[string]python.Origin{},
		peers: map[string]bool{}, resolved: map[string]string{}, classes: map[string]*python.Type{},
		tables: map[*tableMaker]functions{},
	}
}

// functions are native functions, by one name or several separated by spaces.
type functions map[string]func(call) value

// callSteps is the price of any function here, before the work that depends on its arguments.
const callSteps = 10

func (w *world) natives(table functions) python.Natives {
	natives := python.Natives{}
	for names, fn := range table {
		for name := range strings.FieldsSeq(names) {
			natives[name] = w.native(fn)
		}
	}
	return natives
}

// define adds functions in the order of their names.
func (w *world) define(m *python.Module, table functions) {
	defined := make([]python.Builtin, 0, 2*len(table))
	for names, fn := range table {
		native := w.native(fn)
		for name := range strings.FieldsSeq(names) {
			defined = append(defined, python.Builtin{Name: name, Module: m.Name, Fn: native, Python: m.Python})
		}
	}
	slices.SortFunc(defined, func(a, b python.Builtin) int { return strings.Compare(a.Name, b.Name) })
	for i := range defined {
		m.Set(defined[i].Name, &defined[i])
	}
}

func (w *world) native(fn func(call) value) func(*python.Interp, call) value {
	return func(_ *python.Interp, c call) value {
		w.Budget.Step(callSteps)
		return fn(c)
	}
}

// class returns this world's type of that name, which setup completes the first time.
func (w *world) class(name string, setup func(*python.Type)) *python.Type {
	t := w.classes[name]
	if t == nil {
		t = python.NewType(name, python.ObjectType)
		t.Partial, w.classes[name] = true, t
		setup(t)
	}
	return t
}

// plainClass is a class whose instances are ordinary objects, so the code may extend it.
func (w *world) plainClass(name string, methods functions) *python.Type {
	return w.class(name, func(t *python.Type) {
		makePlain(t).Methods(w.natives(methods))
	})
}

var plainMethods = shared(func(*world) functions {
	return functions{"__init__ __exit__ __aexit__ close aclose": nothing, "__enter__ __aenter__": itself}
})

func makePlain(t *python.Type) *python.Type {
	t.Partial = true
	return t.Methods(plainMethods).Constructor(func(in *python.Interp, c call) value { return in.NewObject(c.Self.(*python.Type)) })
}

func (w *world) construct(t *python.Type, fn func(call) value) {
	t.Constructor(func(_ *python.Interp, c call) value { return fn(c) })
}

// errorClass defines an exception in m.
func (w *world) errorClass(m *python.Module, name string, base *python.Type) *python.Type {
	path := m.Name + "." + name
	if w.classes[path] == nil {
		w.classes[path] = python.NewType(path, base)
	}
	m.Set(name, w.classes[path])
	return w.classes[path]
}

// An instance is what a Go value embeds to be a Python one.
type instance struct{ class *python.Type }

func (i *instance) Type() *python.Type { return i.class }

// methodsOf defines methods that need the Go value behind an instance.
func methodsOf[T value](w *world, t *python.Type, methods map[string]func(T, call) value) {
	t.Methods(w.natives(unwrapping(w, methods)))
}

func unwrapping[T value](w *world, methods map[string]func(T, call) value) functions {
	table := make(functions, len(methods))
	for names, method := range methods {
		table[names] = func(c call) value { return method(as[T](w, c.Self), c) }
	}
	return table
}

// attributesOf defines computed attributes likewise. attribute returns nil for a name it lacks.
func attributesOf[T value](t *python.Type, attribute func(T, string) value) {
	t.Fallback = func(in *python.Interp, self value, name string) value {
		in.Budget.Step(callSteps)
		if v, ok := self.(T); ok {
			return attribute(v, name)
		}
		return nil
	}
}

func as[T value](w *world, v value) T {
	self, ok := v.(T)
	if !ok {
		w.Raise(python.TypeError, "'%s' object is not initialized", v.Type().Name)
	}
	return self
}

// field returns an attribute that a method of a plain class stored, or nil.
func field(self value, name string) value {
	if o, ok := self.(*python.Object); ok && o.Dict != nil {
		return o.Dict.Name(name)
	}
	return nil
}

func (w *world) setField(self value, name string, v value) {
	if o, ok := self.(*python.Object); ok && o.Dict != nil && v != nil {
		o.Dict.Set(w.Interp, python.Const(name), v)
	}
}

func setInts(m *python.Module, constants map[string]int) {
	for _, name := range slices.Sorted(maps.Keys(constants)) {
		m.Set(name, python.Int(constants[name]))
	}
}

func nothing(call) value { return nil }

func itself(c call) value { return c.Receiver }

func always(v value) func(call) value { return func(call) value { return v } }

func isOpaque(v value) bool {
	_, ok := v.(*python.Opaque)
	return ok
}

// argument returns the argument at position i or else the keyword of that name, or nil.
func argument(c call, i int, name string) value {
	return cmp.Or(c.Arg(i), c.Kwarg(name))
}

func (w *world) required(c call, i int, name string) value {
	v := argument(c, i, name)
	if v == nil {
		w.Raise(python.TypeError, "%s() missing required argument '%s' (pos %d)", c.Name, name, i+1)
	}
	return v
}

// items returns what an optional iterable holds.
func (w *world) items(v value) []value {
	if !python.Given(v) {
		return nil
	}
	return w.Collect(v)
}

// unknown returns an opaque value that owes nothing to the call's arguments.
func (w *world) unknown(path string) *python.Opaque {
	o := w.NewOpaque(path)
	o.Origin = python.Origin{Unknown: true}
	return o
}

// fact returns v, a fact about the host, or an unknown value if the host is a placeholder.
func (w *world) fact(path string, v value) value {
	if w.Host.Placeholder {
		return w.unknown(path)
	}
	return v
}

// str returns a string with exactly this origin.
func (w *world) str(text string, origin python.Origin) *python.Str {
	s := w.NewStr(text)
	s.Origin = origin
	return s
}

func (w *world) strings(texts []string) *python.List {
	return w.NewList(w.NewStrs(texts)...)
}

// text reads a str, bytes or path-like argument. An opaque one gives its mark.
func (w *world) text(v value) string {
	text, ok := w.plainText(v)
	if !ok {
		if name := w.Special(v, "__fspath__"); name != nil {
			text, ok = w.plainText(name)
		}
	}
	if !ok {
		w.Raise(python.TypeError, "expected str, bytes or os.PathLike object, not %s", v.Type().Name)
	}
	return text
}

func (w *world) plainText(v value) (text string, ok bool) {
	switch known := python.Unwrap(v).(type) {
	case *python.Bytes:
		w.Budget.Alloc(len(known.Data))
		return string(w.Data(v)), true
	case *python.Str, *python.Opaque:
		text = w.TextOrMark(v)
		w.Budget.Scan(len(text))
		return text, true
	}
	return "", false
}

// join is strings.Join, paid for.
func (w *world) join(parts []string, separator string) string {
	size := 0
	for _, part := range parts {
		size += len(part) + len(separator)
	}
	w.Budget.Alloc(size)
	return strings.Join(parts, separator)
}

var errorTypes = map[host.Errno]*python.Type{
	host.ErrNotPermitted: python.PermissionError,
	host.ErrAccess:       python.PermissionError,
	host.ErrNotExist:     python.FileNotFoundError,
	host.ErrExist:        python.FileExistsError,
	host.ErrNotDir:       python.NotADirectoryError,
	host.ErrIsDir:        python.IsADirectoryError,
}

// check raises the OSError for a host's error, unless the host is a placeholder.
func (w *world) check(err error, name string) {
	var errno host.Errno
	if !errors.As(err, &errno) || w.Host.Placeholder {
		return
	}
	class, args := errorTypes[errno], []value{python.Int(errno), python.Const(errno.Error())}
	class = cmp.Or(class, python.OSError)
	if name != "" || errno == host.ErrNotExist {
		args = append(args, w.NewStr(name))
	}
	w.Throw(w.NewException(class, args...))
}
