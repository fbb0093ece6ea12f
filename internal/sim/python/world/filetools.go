package world

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"antlion/internal/sim/effect"
	"antlion/internal/sim/host"
	"antlion/internal/sim/python"
)

func (w *world) fillGlob(m *python.Module) {
	w.define(m, functions{"glob iglob": func(c call) value {
		found := w.glob(w.pathArg(c, 0, "pathname"), w.Flag(c.Kwarg("recursive")), w.Flag(c.Kwarg("include_hidden")))
		return w.fact("glob.glob()", w.strings(found))
	}})
}

func (w *world) fillFileinput(m *python.Module) {
	w.define(m, functions{"input FileInput": w.concatenate})
}

func (w *world) fillShutil(m *python.Module) {
	w.define(m, functions{"disk_usage": w.diskUsage})
	w.define(m, functions{
		"copy copy2 copyfile move": func(c call) value {
			from, to := w.pathArg(c, 0, "src"), w.pathArg(c, 1, "dst")
			if c.Name != "copyfile" && w.isFolder(to+"/") {
				to = joinPath(to, baseName(from))
			}
			if c.Name == "move" {
				w.renameFile(from, to)
			} else {
				w.writeFile(to, w.text(w.read(w.readFile(from, true), -1)), false)
			}
			return w.NewStr(to)
		},
		"copyfileobj": func(c call) value {
			w.CallMethod(w.required(c, 1, "fdst"), "write", w.CallMethod(w.required(c, 0, "fsrc"), "read"))
			return nil
		},
		"copytree": func(c call) value {
			w.touchFile(effect.ReadFile, w.pathArg(c, 0, "src"), "")
			w.touchFile(effect.WriteFile, w.pathArg(c, 1, "dst"), "")
			return w.Gap("shutil.copytree()")
		},
		"rmtree": func(c call) value {
			name := w.pathArg(c, 0, "path")
			w.touchFile(effect.DeleteFile, name, "")
			if err := w.removeTree(name); !w.Flag(argument(c, 1, "ignore_errors")) {
				w.check(err, name)
			}
			return nil
		},
		"which": w.which,
	})
}

func (w *world) removeTree(name string) error {
	if !w.isFolder(name) {
		return w.Host.Remove(name)
	}
	names, err := w.readDir(name)
	for i := 0; err == nil && i < len(names); i++ {
		err = w.removeTree(joinPath(name, names[i]))
	}
	if err != nil {
		return err
	}
	return w.Host.Rmdir(name)
}

// which gives the name itself on a placeholder, so that a command built on it can be read.
func (w *world) which(c call) value {
	name := w.pathArg(c, 0, "cmd")
	if w.Host.Placeholder {
		return w.NewStr(name)
	}
	search, _ := w.Host.Getenv("PATH")
	for folder := range strings.SplitSeq(search, ":") {
		if at := w.payForLookup(joinPath(folder, name)); w.Host.Access(at, host.Execute) == nil && !w.isFolder(at) {
			return w.NewStr(at)
		}
	}
	return nil
}

func (w *world) temporaryName(c call) string {
	option := func(name, otherwise string) string {
		if v := c.Kwarg(name); python.Given(v) {
			return w.text(v)
		}
		return otherwise
	}
	w.serial++
	const scatter = 2654435761 // makes consecutive numbers look unrelated
	unique := fmt.Sprintf("%08x", uint32(w.Host.Now.Read().Unix()+int64(w.serial))*scatter)
	return w.payForLookup(path.Join(option("dir", "/tmp"), option("prefix", "tmp")+unique+option("suffix", "")))
}

func (w *world) fillTempfile(m *python.Module) {
	folder := func(c call) value {
		name := w.temporaryName(c)
		w.makeFolder(name, false, true)
		return w.NewStr(name)
	}
	m.Set("TemporaryDirectory", w.plainClass("tempfile.TemporaryDirectory", functions{
		"__init__":  func(c call) value { w.setField(c.Self, "name", folder(c)); return nil },
		"__enter__": func(c call) value { return field(c.Self, "name") },
		"cleanup":   nothing,
	}))
	w.define(m, functions{
		"gettempdir": always(python.Const("/tmp")),
		"mktemp":     func(c call) value { return w.NewStr(w.temporaryName(c)) },
		"mkdtemp":    folder,
		"mkstemp": func(c call) value {
			name := w.temporaryName(c)
			return w.NewTuple(w.newDescriptor(w.openFile(name, "w+b")), w.NewStr(name))
		},
		"NamedTemporaryFile TemporaryFile SpooledTemporaryFile": func(c call) value {
			return w.openFile(w.temporaryName(c), w.mode(argument(c, 0, "mode"), "w+b"))
		},
	})
}

func (w *world) fillLinecache(m *python.Module) {
	lines := func(c call) value {
		var all value = w.NewList()
		w.Catch(python.OSError, func() { all = w.readLines(w.readFile(w.pathArg(c, 0, "filename"), false)) })
		return all
	}
	w.define(m, functions{
		"getlines updatecache":  lines,
		"clearcache checkcache": nothing,
		"getline": func(c call) value {
			all := as[*python.List](w, w.Known(lines(c))).Items
			if n := w.Int(w.required(c, 1, "lineno")); n >= 1 && n <= len(all) {
				return all[n-1]
			}
			return python.Const("")
		},
	})
}

// concatenate returns one stream over several files.
func (w *world) concatenate(c call) value {
	all := w.newStream("", false)
	for _, name := range w.words(w.required(c, 0, "files")) {
		s := w.readFile(w.payForLookup(name), false)
		w.Budget.Alloc(len(all.data) + len(s.data))
		w.Taint(s.origin)
		if all.data = slices.Concat(all.data, s.data); s.unknown != nil {
			all.unknown = s.unknown
		}
	}
	all.origin = w.Tainted()
	return all
}
