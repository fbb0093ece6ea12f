package reflection

import (
	"fmt"
	"math"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"antlion/internal/sim/python"
)

var (
	versionInfoType = python.NewFieldTuple("sys.version_info", "sys.version_info",
		"major", "minor", "micro", "releaselevel", "serial")
	streamType = python.NewType("_io.TextIOWrapper", python.ObjectType)
)

// loadedModules are in sys.modules of a server before the code imports anything.
var loadedModules = strings.Fields(`sys os posix os.path io time marshal codecs abc stat site types warnings importlib
	importlib.util importlib.machinery operator collections functools itertools re enum json math random hashlib base64 binascii
	zlib struct string traceback inspect threading logging socket subprocess shutil tempfile pathlib platform typing
	datetime asyncio pickle urllib urllib.parse urllib.request http.client ctypes gc requests`)

// listedModules are loaded at once, for code that goes through sys.modules.
var listedModules = []string{"os", "posix", "subprocess"}

func defineStream() {
	streamType.Fallback = func(in *python.Interp, _ python.Value, name string) python.Value {
		if strings.HasPrefix(name, "__") {
			return nil
		}
		return in.Gap("sys.stdout." + name)
	}
	streamType.Methods(python.Natives{
		"write": func(in *python.Interp, c python.Call) python.Value {
			text := in.TextOrMark(in.Bind(c, "text")[0])
			if in.Budget.Scan(len(text)); in.Attr(c.Self, "_fd") == python.Int(1) {
				in.Print(text)
			}
			return python.Int(utf8.RuneCountInString(text))
		},
		"fileno":   func(in *python.Interp, c python.Call) python.Value { return in.Attr(c.Self, "_fd") },
		"flush":    doNothing,
		"isatty":   constant(python.Bool(false)),
		"read":     constant(python.Const("")),
		"readline": constant(python.Const("")),
	}).Constant("encoding", python.Const("utf-8"))
}

// sysOutline is the shared part of sys: its functions, and None for each value that fillSys sets.
var sysOutline = sync.OnceValue(func() *python.Dict {
	m := python.NewModule("sys")
	m.SetEach(`version platform byteorder executable prefix base_prefix exec_prefix version_info hexversion
		maxsize maxunicode argv path builtin_module_names meta_path
		stdin __stdin__ stdout __stdout__ stderr __stderr__`, python.None)
	ignore(m, "setrecursionlimit settrace setprofile gettrace getprofile addaudithook audit")
	m.Functions(sysFunctions())
	return m.Dict
})

func fillSys(in *python.Interp, m *python.Module) {
	m.Dict = sysOutline().Borrow()
	release, layout, library := python.ReleaseOf(in.Minor), in.Layout.OrDefault(), in.LibraryFolder()
	micro := release.Micro
	for _, member := range [][2]string{
		{"version", fmt.Sprintf("%s (main, %s) [%s]", release, release.Built, release.Compiler)},
		{"platform", "linux"}, {"byteorder", "little"}, {"executable", layout.Executable},
		{"prefix", layout.Prefix}, {"base_prefix", layout.Prefix}, {"exec_prefix", layout.Prefix},
	} {
		m.Set(member[0], python.Const(member[1]))
	}
	m.Set("version_info", newRecord(in, versionInfoType, python.Int(3), python.Int(in.Minor), python.Int(micro), python.Const("final"), python.Int(0)))
	m.Set("hexversion", python.Int(3<<24|in.Minor<<16|micro<<8|0xf0))
	m.Set("maxsize", python.Int(math.MaxInt64))
	m.Set("maxunicode", python.Int(utf8.MaxRune))
	m.Set("argv", strList(in, layout.Argv...))
	m.Set("path", strList(in, path.Dir(layout.Script), fmt.Sprintf("%s/lib/python3%d.zip", layout.Prefix, in.Minor), library, library+"/lib-dynload", library+"/site-packages"))
	m.Set("builtin_module_names", in.NewTuple(strList(in, python.NativeModules()...).Items...))
	m.Set("meta_path", in.NewList(python.BuiltinImporterType, python.FrozenImporterType, python.PathFinderType))
	for fd, name := range []string{"stdin", "stdout", "stderr"} {
		stream := in.NewObject(streamType, "name", python.Const("<"+name+">"), "_fd", python.Int(fd))
		m.Set(name, stream)
		m.Set("__"+name+"__", stream)
	}
	// Loading other modules waits until it is needed, since they may ask for this one.
	m.Dict.Missing = func(key string) python.Value {
		if key != "modules" {
			return nil
		}
		m.Set(key, in.Modules)
		return moduleTable(in)
	}
}

// moduleTable returns sys.modules.
func moduleTable(in *python.Interp) *python.Dict {
	for _, name := range listedModules {
		in.FindModule(name)
	}
	in.Modules.Missing = func(name string) python.Value {
		if slices.Contains(loadedModules, name) {
			return in.ModuleOrGap(name)
		}
		if in.Explore {
			return in.FindModule(name)
		}
		return nil
	}
	return in.Modules
}

func sysFunctions() python.Natives {
	return python.Natives{
		"_getframe": func(in *python.Interp, c python.Call) python.Value {
			f := in.Caller()
			for depth := in.IntOr(in.Bind(c, "depth?")[0], 0); depth > 0; depth-- {
				if f = in.Above(f); f == nil {
					in.Raise(python.ValueError, "call stack is not deep enough")
				}
			}
			return f
		},
		"_current_frames": func(in *python.Interp, _ python.Call) python.Value {
			frames := in.NewDict()
			frames.Set(in, python.Int(in.ID(in.Main)), in.Caller())
			return frames
		},
		"exc_info": func(in *python.Interp, _ python.Call) python.Value {
			if e := in.Handling(); e != nil {
				return in.NewTuple(e.Class, e, in.Traceback(e))
			}
			return in.NewTuple(python.None, python.None, python.None)
		},
		"exception": func(in *python.Interp, _ python.Call) python.Value {
			if e := in.Handling(); e != nil {
				return e
			}
			return nil
		},
		"exit": func(in *python.Interp, c python.Call) python.Value {
			in.Throw(in.NewException(python.SystemExit, c.Args...))
			return nil
		},
		"intern":                func(in *python.Interp, c python.Call) python.Value { return in.Bind(c, "string")[0] },
		"getrecursionlimit":     constant(python.Int(1000)),
		"getdefaultencoding":    constant(python.Const("utf-8")),
		"getfilesystemencoding": constant(python.Const("utf-8")),
	}
}
