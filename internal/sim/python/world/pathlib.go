package world

import (
	"path"
	"slices"
	"strings"

	"antlion/internal/lists"
	"antlion/internal/sim/effect"
	"antlion/internal/sim/python"
)

func (w *world) fillPathlib(m *python.Module) {
	m.SetEach("Path PosixPath PurePath PurePosixPath", w.pathClass())
}

// A filePath is a pathlib path, and serves as an os.DirEntry too.
type filePath struct {
	instance
	name *python.Str
}

// FilePath tells an observer which file is meant.
func (p *filePath) FilePath() string { return p.name.Text }

func (w *world) newPath(name string) value {
	w.Budget.Step(len(name))
	parts := pathParts(name)
	if name = strings.Join(parts, "/"); len(parts) > 1 && parts[0] == "/" {
		name = name[1:]
	} else if name == "" {
		name = "."
	}
	return &filePath{instance{w.pathClass()}, w.NewStr(name)}
}

func pathParts(name string) (parts []string) {
	if path.IsAbs(name) {
		parts = []string{"/"}
	}
	for part := range strings.SplitSeq(name, "/") {
		if part != "" && part != "." {
			parts = append(parts, part)
		}
	}
	return parts
}

func (w *world) paths(names []string) value {
	return w.Iter(w.NewList(lists.Map(names, w.newPath)...))
}

// entries returns the paths in a folder.
func (w *world) entries(folder string) value {
	names, known := w.listFolder(folder)
	if !known {
		return w.unknown("os.scandir()")
	}
	return w.paths(lists.Map(names, func(name string) string { return joinPath(folder, name) }))
}

// selfPath returns the text of the path whose method is called.
func (w *world) selfPath(c call) string { return w.payForLookup(w.text(as[*filePath](w, c.Self).name)) }

func (w *world) pathClass() *python.Type {
	return w.class("pathlib.PosixPath", func(t *python.Type) {
		w.construct(t, func(c call) value { return w.newPath(w.joinPaths(c.Args)) })
		t.StaticMethods(w.natives(functions{
			"home": func(call) value { return w.newPath(w.expandUser("~")) },
			"cwd":  func(call) value { return w.newPath(w.absolute(".")) },
		}))
		t.Methods(w.natives(w.purePathMethods())).Methods(w.natives(w.filePathMethods()))
		attributesOf(t, w.pathAttribute)
	})
}

func (w *world) purePathMethods() functions {
	self := w.selfPath
	return functions{
		"__str__ __fspath__ as_posix": func(c call) value { return w.NewStr(self(c)) },
		"__repr__":                    func(c call) value { return w.NewStr("PosixPath(" + w.Repr(w.NewStr(self(c))) + ")") },
		"__hash__":                    func(c call) value { return python.Int(w.Hash(w.NewStr(self(c)))) },
		"__eq__ __lt__": func(c call) value {
			other, ok := c.Arg(0).(*filePath)
			if !ok {
				return python.NotImplemented
			}
			order := strings.Compare(self(c), other.name.Text)
			return python.Bool(order == 0 && c.Name == "__eq__" || order < 0 && c.Name == "__lt__")
		},
		"__truediv__ joinpath": func(c call) value { return w.newPath(w.joinPaths(slices.Concat([]value{c.Self}, c.Args))) },
		"__rtruediv__":         func(c call) value { return w.newPath(joinPath(w.pathArg(c, 0, "other"), self(c))) },
		"is_absolute":          func(c call) value { return python.Bool(path.IsAbs(self(c))) },
		"with_name":            func(c call) value { return w.newPath(joinPath(path.Dir(self(c)), w.pathArg(c, 0, "name"))) },
		"with_suffix": func(c call) value {
			stem, _ := splitExtension(self(c))
			return w.newPath(stem + w.pathArg(c, 0, "suffix"))
		},
	}
}

func (w *world) filePathMethods() functions {
	self := w.selfPath
	return functions{
		"exists": w.fileQuestion("exists", self), "is_file": w.fileQuestion("isfile", self),
		"is_dir": w.fileQuestion("isdir", self), "is_symlink": w.fileQuestion("islink", self),

		"expanduser":           func(c call) value { return w.newPath(w.expandUser(self(c))) },
		"absolute":             func(c call) value { return w.newPath(w.absolute(self(c))) },
		"resolve":              func(c call) value { return w.newPath(w.realPath(self(c))) },
		"open":                 func(c call) value { return w.openFile(self(c), w.mode(argument(c, 0, "mode"), "r")) },
		"read_text read_bytes": func(c call) value { return w.read(w.readFile(self(c), c.Name == "read_bytes"), -1) },
		"write_text":           func(c call) value { return w.write(w.openFile(self(c), "w"), w.required(c, 0, "data")) },
		"write_bytes":          func(c call) value { return w.write(w.openFile(self(c), "wb"), w.required(c, 0, "data")) },
		"touch":                func(c call) value { w.openFile(self(c), "a"); return nil },
		"iterdir":              func(c call) value { return w.entries(self(c)) },
		"stat lstat":           func(c call) value { return w.stat(self(c), c.Name == "stat") },
		"chmod":                func(c call) value { return w.chmod(self(c), w.required(c, 0, "mode")) },
		"rmdir":                func(c call) value { w.removeFile(self(c), w.Host.Rmdir); return nil },
		"unlink": func(c call) value {
			if name := self(c); w.Host.Placeholder || !w.Flag(argument(c, 0, "missing_ok")) || w.Host.Access(name, 0) == nil {
				w.removeFile(name, w.Host.Remove)
			}
			return nil
		},
		"mkdir": func(c call) value {
			w.makeFolder(self(c), w.Flag(argument(c, 1, "parents")), w.Flag(argument(c, 2, "exist_ok")))
			return nil
		},
		"rename replace": func(c call) value {
			target := w.pathArg(c, 0, "target")
			w.renameFile(self(c), target)
			return w.newPath(target)
		},
		"glob rglob": func(c call) value {
			pattern := w.pathArg(c, 0, "pattern")
			if c.Name == "rglob" {
				pattern = "**/" + pattern
			}
			return w.fact("glob()", w.paths(w.glob(joinPath(self(c), pattern), true, true)))
		},
	}
}

func (w *world) pathAttribute(p *filePath, attribute string) value {
	name := p.name.Text
	w.Budget.Step(len(name))
	folder, base := splitPath(name)
	if base == "." {
		base = ""
	}
	stem, suffix := splitExtension(base)
	switch attribute {
	case "parent":
		parent := w.newPath(folder)
		parent.(*filePath).name.Origin = p.name.Origin
		return parent
	case "parts":
		return w.NewTuple(w.strings(pathParts(name)).Items...)
	}
	if text, ok := map[string]string{"name": base, "stem": stem, "suffix": suffix, "path": name}[attribute]; ok {
		return w.str(text, p.name.Origin)
	}
	return nil
}

// glob returns the paths that match a pattern. recursive gives ** its meaning,
// and hidden lets a wildcard match a leading dot.
func (w *world) glob(pattern string, recursive, hidden bool) []string {
	if w.touchFile(effect.ListFolder, pattern, ""); w.Host.Placeholder {
		return nil
	}
	found := []string{""}
	for _, part := range pathParts(pattern) {
		var next []string
		for _, folder := range found {
			next = append(next, w.globPart(folder, part, recursive, hidden)...)
		}
		found = next
	}
	return slices.DeleteFunc(found, func(name string) bool { return name == "" })
}

func (w *world) globPart(folder, part string, recursive, hidden bool) (found []string) {
	keep := func(name string) {
		w.Budget.Alloc(python.SlotSize + len(name))
		found = append(found, name)
	}
	if !strings.ContainsAny(part, "*?[") {
		if _, err := w.Host.Lstat(w.payForLookup(joinPath(folder, part))); err == nil {
			keep(joinPath(folder, part))
		}
		return found
	}
	names, err := w.readDir(joinPath(folder, "."))
	deep := recursive && part == "**"
	if deep && (err == nil || folder != "") {
		keep(folder)
	}
	for _, name := range names {
		w.Budget.Step(len(part) * len(name))
		matches, _ := path.Match(strings.ReplaceAll(part, "[!", "[^"), name)
		switch at := joinPath(folder, name); {
		case !matches || !hidden && name[0] == '.' && part[0] != '.':
		case deep && w.isFolder(at):
			found = append(found, w.globPart(at, part, true, hidden)...)
		default:
			keep(at)
		}
	}
	return found
}
