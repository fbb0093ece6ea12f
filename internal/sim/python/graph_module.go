package python

import (
	"slices"
	"strings"
)

// graph holds the modules, frames and classes that are made up only when introspection asks for them.
type graph struct {
	// standIns are modules that a real process has loaded and the library lacks.
	standIns map[string]*Module
	// unmodelled holds the packages that were imported as opaque values.
	unmodelled map[string]bool
	// hostFrames are the application's, innermost first.
	hostFrames []*Frame
	// picked are the classes that code took from __subclasses__() by index, and pickedGlobals their methods' globals.
	picked        map[*Type]bool
	pickedGlobals *Dict
	// bytecode maps an opaque co_code value to the code that it came from.
	bytecode map[Value]*Code
}

// remember stores v in a map that may not have been made yet.
func remember[K comparable, V any](table *map[K]V, key K, v V) {
	if *table == nil {
		*table = map[K]V{}
	}
	(*table)[key] = v
}

// hostModule is the application that runs the code.
const hostModule = "app.main"

// NativeModules are compiled into the interpreter, so they have no file and no globals of note.
func NativeModules() []string { return slices.Clone(nativeModules) }

var nativeModules = strings.Fields(`_abc _ast _codecs _collections _functools _imp _io _operator _signal _socket _sre _thread
	_warnings _weakref array atexit binascii builtins errno faulthandler gc itertools marshal math posix pwd sys time unicodedata zlib`)

// commonModules are those that code may use without importing, and that an application's globals hold.
var commonModules = strings.Fields(`asyncio base64 binascii builtins codecs collections ctypes datetime functools gc hashlib
	importlib inspect io itertools json logging marshal math numpy operator os pathlib pickle platform posix pty random re
	requests shutil socket string subprocess sys time traceback types typing urllib warnings zlib`)

// ModuleOrGap returns a module without reporting an import, or an opaque value if it is not modelled.
func (in *Interp) ModuleOrGap(name string) Value {
	if m := in.FindModule(name); m != nil {
		return m
	}
	in.noteUnmodelled(name)
	return in.Gap(name)
}

func (in *Interp) noteUnmodelled(module string) {
	top, _, _ := strings.Cut(module, ".")
	in.Budget.Alloc(entrySize)
	remember(&in.unmodelled, top, true)
}

// Member returns a module's member without reporting it, or an opaque value if it is not modelled.
func (in *Interp) Member(module, name string) Value {
	if m, ok := in.FindModule(module).(*Module); ok {
		if v := m.Dict.Name(name); v != nil {
			return v
		}
	}
	return in.Gap(module + "." + name)
}

// GlobalsOf returns the globals of the named module's functions. A module that
// is not modelled is taken to have imported the common ones.
func (in *Interp) GlobalsOf(module string) *Dict {
	m, ok := in.FindModule(module).(*Module)
	if !ok {
		m = in.standInModule(module)
	}
	return in.moduleTable(m)
}

// HostGlobals returns the globals of the application that runs the code.
func (in *Interp) HostGlobals() *Dict { return in.moduleTable(in.standInModule(hostModule)) }

func (in *Interp) standInModule(name string) *Module {
	m := in.standIns[name]
	if m == nil {
		in.Budget.Alloc(moduleSize)
		m = NewModule(name)
		m.Python = true
		m.Dict.Missing = func(key string) Value {
			if key = strings.TrimPrefix(key, "_"); slices.Contains(commonModules, key) {
				return in.ModuleOrGap(key)
			}
			return nil
		}
		remember(&in.standIns, name, m)
	}
	return m
}

// moduleTable returns m.__dict__, with the entries that code looks for by going through it.
func (in *Interp) moduleTable(m *Module) *Dict {
	if m == in.Builtins || m == in.Main || m.Dict.peek("__spec__") != nil {
		return m.Dict
	}
	for _, name := range []string{"__doc__", "__package__", "__loader__", "__spec__", "__file__", "__builtins__", "os", "sys"} {
		v := m.Dict.Name(name)
		if v == nil {
			v = in.moduleDunder(m, name)
		}
		if v != nil {
			m.Set(name, v)
		}
	}
	return m.Dict
}

func moduleFallback(in *Interp, self Value, name string) Value {
	m := self.(*Module)
	// A module with nothing but a name is not modelled, so it may hold any other.
	unknown := !m.Complete && (in.Explore || m.Dict.Len() == 1)
	if held := strings.TrimPrefix(name, "_"); unknown && slices.Contains(pivotModules, held) && in.Modules.peek(m.Name+"."+name) == nil {
		in.Guessed = true
		return in.ModuleOrGap(held)
	}
	return in.moduleDunder(m, name)
}

func (in *Interp) moduleDunder(m *Module, name string) Value {
	native := slices.Contains(nativeModules, m.Name)
	switch {
	case name == "__doc__":
		return None
	case name == "__package__":
		return Const(m.Name[:max(0, strings.LastIndexByte(m.Name, '.'))])
	case name == "__loader__":
		return in.loaderOf(m.Name)
	case name == "__spec__":
		return in.NewSpec(Const(m.Name))
	case name == "__file__" && !native:
		return in.NewStr(in.moduleFile(m.Name))
	case name == "__builtins__" && (!native || in.lenient()):
		return in.Builtins.Dict
	}
	return nil
}

func defineModule(t *Type) {
	t.Fallback = moduleFallback
	t.Constructor(func(in *Interp, c Call) Value {
		m := NewModule(in.Text(in.Bind(c, "name", "doc?")[0]))
		in.Budget.Alloc(frameSize)
		m.Complete = true
		return m
	}).Methods(Natives{
		"__repr__": func(in *Interp, c Call) Value {
			name := c.Self.(*Module).Name
			if slices.Contains(nativeModules, name) {
				return in.NewStr("<module '" + name + "' (built-in)>")
			}
			return in.NewStr("<module '" + name + "' from '" + in.moduleFile(name) + "'>")
		},
		"__dir__": func(in *Interp, c Call) Value { return in.sortedNames(in.moduleTable(c.Self.(*Module)).Names()) },
	})
}
