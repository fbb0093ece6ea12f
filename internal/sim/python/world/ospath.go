package world

import (
	"path"
	"strings"

	"antlion/internal/sim/python"
)

func setSeparators(m *python.Module) {
	for _, constant := range [][2]string{{"sep", "/"}, {"pathsep", ":"}, {"curdir", "."}, {"pardir", ".."}, {"extsep", "."}, {"devnull", "/dev/null"}} {
		m.Set(constant[0], python.Const(constant[1]))
	}
}

func (w *world) fillOSPath(m *python.Module) {
	setSeparators(m)
	name := func(c call) string { return w.pathArg(c, 0, "path") }
	rewrite := func(fn func(string) string) func(call) value {
		return func(c call) value { return w.NewStr(fn(name(c))) }
	}
	divide := func(fn func(string) (string, string)) func(call) value {
		return func(c call) value {
			head, tail := fn(name(c))
			return w.NewTuple(w.NewStr(head), w.NewStr(tail))
		}
	}
	for _, test := range []string{"exists", "lexists", "isfile", "isdir", "islink"} {
		w.define(m, functions{test: w.fileQuestion(test, name)})
	}
	w.define(m, functions{
		"join":       func(c call) value { w.required(c, 0, "a"); return w.NewStr(w.joinPaths(c.Args)) },
		"split":      divide(splitPath),
		"splitext":   divide(splitExtension),
		"basename":   rewrite(baseName),
		"dirname":    rewrite(func(p string) string { head, _ := splitPath(p); return head }),
		"normpath":   rewrite(path.Clean),
		"normcase":   rewrite(func(p string) string { return p }),
		"abspath":    rewrite(w.absolute),
		"realpath":   rewrite(w.realPath),
		"expanduser": rewrite(w.expandUser),
		"expandvars": rewrite(w.expandVariables),
		"isabs":      func(c call) value { return python.Bool(path.IsAbs(name(c))) },
		"getsize":    func(c call) value { return w.Attr(w.stat(name(c), true), "st_size") },
		"getmtime":   func(c call) value { return w.Attr(w.stat(name(c), true), "st_mtime") },
	})
}

func joinPath(head, tail string) string {
	switch {
	case path.IsAbs(tail):
		return tail
	case head == "" || strings.HasSuffix(head, "/"):
		return head + tail
	}
	return head + "/" + tail
}

func (w *world) joinPaths(parts []value) (joined string) {
	for _, part := range parts {
		text := w.text(part)
		w.Budget.Alloc(len(joined) + len(text))
		joined = joinPath(joined, text)
	}
	return joined
}

func splitPath(name string) (head, tail string) {
	head, tail = path.Split(name)
	if trimmed := strings.TrimRight(head, "/"); trimmed != "" {
		head = trimmed
	}
	return head, tail
}

func baseName(name string) string {
	_, tail := path.Split(name)
	return tail
}

func splitExtension(name string) (stem, extension string) {
	extension = path.Ext(strings.TrimLeft(baseName(name), "."))
	return strings.TrimSuffix(name, extension), extension
}

// absolute leaves a relative path as it is on a placeholder, whose working folder is made up.
func (w *world) absolute(name string) string {
	if w.Host.Placeholder {
		return path.Clean(name)
	}
	return w.Host.Abs(name)
}

func (w *world) realPath(name string) string {
	if at, err := w.Host.Resolve(name); err == nil && !w.Host.Placeholder {
		return at
	}
	return w.absolute(name)
}

// expandUser likewise leaves the tilde on a placeholder.
func (w *world) expandUser(name string) string {
	first, _, _ := strings.Cut(name, "/")
	if w.Host.Placeholder || first != "~" && first != "~"+w.Host.User.Name {
		return name
	}
	return w.Host.User.Home + name[len(first):]
}

const wordCharacters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

func (w *world) expandVariables(text string) string {
	var parts []string
	for {
		w.Budget.Step(callSteps)
		before, after, found := strings.Cut(text, "$")
		if parts = append(parts, before); !found {
			return w.join(parts, "")
		}
		inner, braced := strings.CutPrefix(after, "{")
		text = strings.TrimLeft(inner, wordCharacters)
		name, closed := inner[:len(inner)-len(text)], true
		if braced {
			text, closed = strings.CutPrefix(text, "}")
		}
		replacement := "$" + after[:len(after)-len(text)]
		if name != "" && closed {
			if v := w.getenv(w.NewStr(name)); v != nil {
				replacement = w.text(v)
			}
		}
		parts = append(parts, replacement)
	}
}
