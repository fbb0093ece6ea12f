package world

import (
	"strings"

	"antlion/internal/sim/effect"
	"antlion/internal/sim/python"
)

func (w *world) fillCTypesUtil(m *python.Module) {
	w.define(m, functions{
		"find_library": func(c call) value { return w.NewStr("lib" + w.text(w.required(c, 0, "name")) + ".so.6") },
	})
}

func (w *world) fillCFFI(m *python.Module) {
	m.Set("FFI", w.plainClass("cffi.FFI", functions{
		"cdef set_source": nothing, "dlopen": w.loadLibrary, "verify compile": w.nativeCall,
		"new": func(c call) value { return w.cValue(call{Name: c.Name, Args: c.Args[min(1, len(c.Args)):]}) },
	}))
}

func (w *world) fillCTypesLib(m *python.Module) {
	w.define(m, functions{"load_library": w.loadLibrary})
}

func (w *world) fillCTypes(m *python.Module) {
	loader := w.plainClass("ctypes.LibraryLoader", functions{"LoadLibrary __getitem__": w.loadLibrary})
	loader.Fallback = func(_ *python.Interp, _ value, name string) value {
		if strings.HasPrefix(name, "_") {
			return nil
		}
		return w.loadLibrary(call{Args: []value{w.NewStr(name)}})
	}
	m.SetEach("CDLL PyDLL", w.libraryClass())
	m.Set("cdll", w.NewObject(loader))
	m.Set("pydll", w.NewObject(loader))
	m.Set("pythonapi", w.NewObject(w.libraryClass()))
	w.define(m, functions{
		"dlopen": w.loadLibrary,
		"c_char_p c_wchar_p create_string_buffer create_unicode_buffer": w.cValue,
		"memmove memset string_at wstring_at cast addressof":            w.nativeCall,
	})
}

// cValue lets a C string stand for its text, so that a command passed as one is read.
func (w *world) cValue(c call) value {
	if v := python.OrNone(c.Arg(0)); v.Type() == python.BytesType || v.Type() == python.StrType || isOpaque(v) {
		return v
	}
	return w.unknown("ctypes." + c.Name + "()")
}

func (w *world) loadLibrary(c call) value {
	name := "libc"
	if v := argument(c, 0, "name"); python.Given(v) {
		name = w.text(v)
	}
	w.Cause(effect.NativeCall, name, "")
	return w.NewObject(w.libraryClass())
}

func (w *world) libraryClass() *python.Type {
	return w.class("ctypes.CDLL", func(t *python.Type) {
		w.construct(t, w.loadLibrary)
		t.Methods(w.natives(functions{"__getitem__": func(c call) value { return w.foreignFunction(w.text(w.required(c, 0, "name"))) }}))
		t.Fallback = func(_ *python.Interp, _ value, name string) value {
			if strings.HasPrefix(name, "__") {
				return nil
			}
			return w.foreignFunction(name)
		}
	})
}

// foreignFunction returns an object, not a builtin, because code sets its argtypes.
func (w *world) foreignFunction(name string) value {
	class := w.class("ctypes._FuncPtr", func(t *python.Type) {
		t.Methods(w.natives(functions{"__call__": func(c call) value {
			c.Name = w.text(w.Attr(c.Self, "__name__"))
			return w.nativeCall(c)
		}}))
	})
	return w.NewObject(class, "__name__", w.NewStr(name))
}

// nativeCall reports a call into C, and simulates the few functions that matter.
func (w *world) nativeCall(c call) value {
	w.Cause(effect.NativeCall, c.Name, "")
	switch c.Name {
	case "system":
		return w.system(c)
	case "popen":
		w.system(c)
	case "execl", "execlp", "execv", "execvp", "execve":
		for len(c.Args) > 1 && (c.Args[len(c.Args)-1] == python.None || c.Args[len(c.Args)-1] == python.Int(0)) {
			c.Args = c.Args[:len(c.Args)-1]
		}
		if len(c.Args) == 1 {
			c.Name = "execl"
		}
		w.finish(w.execute(c, 0))
	case "getenv":
		w.getenv(w.required(c, 0, "name"))
	case "fork":
		return w.fork(c)
	case "getuid", "geteuid":
		w.Cause(effect.Identify, c.Name, "")
		return w.fact(c.Name+"()", python.Int(w.Host.User.UID))
	case "PyRun_SimpleString":
		w.Call(w.Attr(w.Builtins, "exec"), w.required(c, 0, "command"), w.Main.Dict)
		return python.Int(0)
	}
	return w.unknown(c.Name + "()")
}
