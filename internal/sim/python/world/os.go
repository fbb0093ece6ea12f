package world

import (
	"path"
	"strings"
	"sync"

	"antlion/internal/sim/effect"
	"antlion/internal/sim/host"
	"antlion/internal/sim/python"
)

// Most payloads import os, so it is built once and borrowed.
// osModule fills os or posix from one original, which is too large to make for each interpreter.
func osModule(name string) func(*world, *python.Module) {
	original := sync.OnceValue(func() *python.Module { return newOS(name) })
	return func(w *world, m *python.Module) {
		m.Dict, m.Python = original().Dict.Borrow(), original().Python
		w.setEnviron(m)
	}
}

func newOS(name string) *python.Module {
	m := python.NewModule(name)
	m.Functions(shared((*world).processFunctions))
	defineEnviron(m)
	m.Functions(shared(func(w *world) functions { return w.identityFunctions(m) }))
	m.Functions(shared((*world).fileFunctions))
	m.Functions(shared((*world).descriptorFunctions))
	setInts(m, map[string]int{
		"F_OK": 0, "X_OK": 1, "W_OK": 2, "R_OK": 4, "P_WAIT": 0, "P_NOWAIT": 1, "WNOHANG": 1, "SEEK_SET": 0, "SEEK_CUR": 1, "SEEK_END": 2,
		"O_RDONLY": 0, "O_WRONLY": openWrite, "O_RDWR": openBoth, "O_CREAT": openCreate, "O_EXCL": 0o200, "O_TRUNC": openTruncate,
		"O_APPEND": openAppend, "O_NONBLOCK": 0o4000,
	})
	m.Set("error", python.OSError)
	if m.Name != "os" {
		return m
	}
	m.Set("name", python.Const("posix"))
	m.Set("linesep", python.Const("\n"))
	setSeparators(m)
	m.Python = true
	m.Functions(shared((*world).wrapperFunctions))
	return m
}

// wrapperFunctions are those that os adds to posix.
func (w *world) wrapperFunctions() functions {
	return functions{
		"popen":  w.popen,
		"fdopen": w.open,
		"walk":   w.walk,
		"makedirs": func(c call) value {
			w.makeFolder(w.pathArg(c, 0, "name"), true, w.Flag(argument(c, 2, "exist_ok")))
			return nil
		},
		"fsencode": func(c call) value { return w.NewBytes([]byte(w.text(w.required(c, 0, "filename")))) },
		"fsdecode": func(c call) value {
			return w.NewStr(strings.ToValidUTF8(w.text(w.required(c, 0, "filename")), "\uFFFD"))
		},
	}
}

func (w *world) fileFunctions() functions {
	name := func(c call) string { return w.pathArg(c, 0, "path") }
	return functions{
		"fspath": func(c call) value { return w.NewStr(name(c)) },
		"chdir":  func(c call) value { w.chdir(name(c)); return nil },
		"listdir": func(c call) value {
			names, _ := w.listFolder(w.folderArg(c))
			return w.fact("os.listdir()", w.strings(names))
		},
		"scandir":       func(c call) value { return w.entries(w.folderArg(c)) },
		"stat lstat":    func(c call) value { return w.stat(name(c), c.Name == "stat") },
		"mkdir":         func(c call) value { w.makeFolder(name(c), false, false); return nil },
		"remove unlink": func(c call) value { w.removeFile(name(c), w.Host.Remove); return nil },
		"rmdir":         func(c call) value { w.removeFile(name(c), w.Host.Rmdir); return nil },
		"chmod":         func(c call) value { return w.chmod(name(c), w.required(c, 1, "mode")) },
		"rename replace": func(c call) value {
			w.renameFile(w.pathArg(c, 0, "src"), w.pathArg(c, 1, "dst"))
			return nil
		},
		"symlink": func(c call) value {
			target, link := w.pathArg(c, 0, "src"), w.pathArg(c, 1, "dst")
			w.touchFile(effect.WriteFile, link, "")
			w.linked = true
			w.check(w.Host.Symlink(target, link), link)
			return nil
		},
		"readlink": func(c call) value {
			link := name(c)
			target, err := w.Host.Readlink(link)
			w.check(err, link)
			return w.fact("os.readlink()", w.NewStr(target))
		},
		"access": func(c call) value {
			err := w.Host.Access(name(c), host.Permission(w.Int(w.required(c, 1, "mode"))&7))
			return w.fact("os.access()", python.Bool(err == nil))
		},
		"urandom":          func(call) value { return w.unknown("os.urandom()") },
		"utime sync fsync": nothing,
		"umask":            always(python.Int(0o22)),
	}
}

func (w *world) folderArg(c call) string {
	if !python.Given(argument(c, 0, "path")) {
		return "."
	}
	return w.pathArg(c, 0, "path")
}

func (w *world) chdir(name string) {
	w.check(w.Host.Chdir(name), name)
	if !path.IsAbs(name) && !strings.HasPrefix(name, "~") {
		name = path.Join(w.movedTo, name)
	}
	w.movedTo = name[:min(len(name), host.MaxPath)]
}

func (w *world) walk(c call) value {
	top := w.pathArg(c, 0, "top")
	if w.touchFile(effect.ListFolder, top, ""); w.Host.Placeholder {
		return w.unknown("os.walk()")
	}
	var levels []value
	w.descend(top, func(folder string, folders, files []string) {
		levels = append(levels, w.NewTuple(w.NewStr(folder), w.strings(folders), w.strings(files)))
	})
	return w.Iter(w.NewList(levels...))
}

// descend visits a folder and then those below it, passing over what cannot be read.
func (w *world) descend(folder string, visit func(folder string, folders, files []string)) {
	names, err := w.readDir(folder)
	if err != nil {
		return
	}
	var folders, files []string
	for _, name := range names {
		if w.isFolder(joinPath(folder, name)) {
			folders = append(folders, name)
		} else {
			files = append(files, name)
		}
	}
	visit(folder, folders, files)
	for _, name := range folders {
		w.descend(joinPath(folder, name), visit)
	}
}

// The flags of os.open.
const (
	openWrite    = 0o1
	openBoth     = 0o2
	openCreate   = 0o100
	openTruncate = 0o1000
	openAppend   = 0o2000
)

// firstDescriptor is the one after standard input, output and error.
const firstDescriptor = 3

// newDescriptor returns the number of a stream or socket, which it gives one if need be.
func (w *world) newDescriptor(open value) value {
	w.Budget.Step(len(w.descriptors) / 8)
	for i, known := range w.descriptors {
		if known == open {
			return python.Int(firstDescriptor + i)
		}
	}
	w.descriptors = append(w.descriptors, open)
	return python.Int(firstDescriptor + len(w.descriptors) - 1)
}

// descriptor returns the stream or socket that v is or numbers, or else v.
func (w *world) descriptor(v value) value {
	if n, ok := v.(python.Int); ok && n >= firstDescriptor && int(n-firstDescriptor) < len(w.descriptors) {
		return w.descriptors[n-firstDescriptor]
	}
	return python.Unwrap(v)
}

func (w *world) descriptorFunctions() functions {
	return functions{
		"open": func(c call) value {
			mode := "rb"
			switch flags, _ := w.required(c, 1, "flags").(python.Int); {
			case flags&openTruncate != 0:
				mode = "wb+"
			case flags&(openWrite|openCreate|openAppend) != 0:
				mode = "ab+"
			case flags&openBoth != 0:
				mode = "rb+"
			}
			return w.newDescriptor(w.openFile(w.pathArg(c, 0, "path"), mode))
		},
		"read": func(c call) value {
			switch open := w.descriptor(w.required(c, 0, "fd")).(type) {
			case *stream:
				return w.read(open, w.Int(w.required(c, 1, "length")))
			case *socket:
				return w.receive(open)
			}
			return w.unknown("os.read()")
		},
		"write": func(c call) value {
			data := w.required(c, 1, "data")
			if open, ok := w.descriptor(c.Arg(0)).(*stream); ok {
				return w.write(open, data)
			}
			return python.Int(len(w.text(data)))
		},
		"dup": func(c call) value { return w.required(c, 0, "fd") },
		"dup2": func(c call) value {
			target := w.required(c, 1, "fd2")
			if n, _ := target.(python.Int); n < firstDescriptor {
				w.attach(w.required(c, 0, "fd"))
			}
			return target
		},
		"close closerange set_inheritable": nothing,
	}
}
