package world

import (
	"fmt"
	"strconv"
	"strings"

	"antlion/internal/sim/effect"
	"antlion/internal/sim/python"
)

func (w *world) fillGetpass(m *python.Module) {
	w.define(m, functions{"getuser": w.identify(m, python.Const(w.Host.User.Name))})
}

// identify returns a function of m that gives a fact about the user or the machine, and reports the question.
func (w *world) identify(m *python.Module, answer value) func(call) value {
	return w.identifyBy(m, func(call) value { return answer })
}

func (w *world) identifyBy(m *python.Module, answer func(call) value) func(call) value {
	return func(c call) value {
		name := m.Name + "." + c.Name
		w.Cause(effect.Identify, name, "")
		if w.Host.Placeholder {
			return w.unknown(name + "()")
		}
		return answer(c)
	}
}

func (w *world) identityFunctions(m *python.Module) functions {
	h := w.Host
	return functions{
		"getuid geteuid": w.identify(m, python.Int(h.User.UID)),
		"getgid getegid": w.identify(m, python.Int(h.User.GID)),
		"getlogin":       w.identify(m, python.Const(h.User.Name)),
		"getgroups":      w.identifyBy(m, w.groups),
		"getcwd":         w.identifyBy(m, func(call) value { return w.NewStr(h.Dir()) }),
		"uname": w.identifyBy(m, func(call) value {
			return w.uname("posix.uname_result", "sysname nodename release version machine")
		}),
		"getpid getppid": func(c call) value {
			if c.Name == "getppid" {
				return w.fact("os.getppid()", python.Int(min(h.PID-1, 1)))
			}
			return w.fact("os.getpid()", python.Int(h.PID))
		},
		"cpu_count": w.cpuCount, "getloadavg": w.loadAverage, "times": w.times, "statvfs": w.statvfs,
	}
}

func (w *world) groups(call) value {
	list := w.NewList()
	for _, g := range w.Host.System.Groups {
		list.Items = append(list.Items, python.Int(g.GID))
	}
	return list
}

func (w *world) cpuCount(call) value { return w.fact("os.cpu_count()", python.Int(w.Host.CPUs)) }

func (w *world) uname(class, fields string) value {
	k := w.Host.Kernel
	return w.record(class, fields, w.strings([]string{k.System, w.Host.Name, k.Release, k.Version, k.Machine}).Items...)
}

func (w *world) fillPlatform(m *python.Module) {
	k := w.Host.Kernel
	fixed := func(text string) func(call) value { return w.identify(m, python.Const(text)) }
	w.define(m, functions{
		"system": fixed(k.System), "node": fixed(w.Host.Name), "release": fixed(k.Release), "version": fixed(k.Version),
		"machine": fixed(k.Machine), "processor": fixed(""),
		"platform":              fixed(fmt.Sprintf("%s-%s-%s-with-glibc%s", k.System, k.Release, k.Machine, w.Host.System.Libc)),
		"python_implementation": always(python.Const("CPython")),
		"python_version": func(call) value {
			version, _, _ := strings.Cut(w.text(w.Attr(w.FindModule("sys"), "version")), " ")
			return w.NewStr(version)
		},
		"architecture": w.identifyBy(m, func(call) value { return w.NewTuple(python.Const("64bit"), python.Const("ELF")) }),
		"uname": w.identifyBy(m, func(call) value {
			return w.uname("platform.uname_result", "system node release version machine")
		}),
	})
}

func (w *world) fillPwd(m *python.Module) {
	w.define(m, functions{
		"getpwall": w.identifyBy(m, func(call) value { return w.NewList(w.accounts()...) }),
		"getpwuid": w.identifyBy(m, w.findEntry(w.accounts, "pw_uid", "uid")),
		"getpwnam": w.identifyBy(m, w.findEntry(w.accounts, "pw_name", "name")),
	})
}

// findEntry returns a function that looks an account or group up by one of its fields.
func (w *world) findEntry(entries func() []value, by, noun string) func(call) value {
	return func(c call) value {
		key := w.required(c, 0, "key")
		for _, entry := range entries() {
			if w.Equal(field(entry, by), key) {
				return entry
			}
		}
		w.Raise(python.KeyError, "%s(): %s not found: %s", c.Name, noun, w.Repr(key))
		return nil
	}
}

// table returns the lines of a file that have so many fields between colons.
func (w *world) table(name string, fields int) (rows [][]string) {
	data, _ := w.Host.ReadFile(name)
	w.Budget.Step(len(data))
	for line := range strings.Lines(string(data)) {
		if parts := strings.SplitN(strings.TrimSpace(line), ":", fields); len(parts) == fields {
			rows = append(rows, parts)
		}
	}
	return rows
}

func (w *world) accounts() (accounts []value) {
	for _, parts := range w.table("/etc/passwd", 7) {
		items := w.strings(parts).Items
		for i := 2; i <= 3; i++ {
			id, _ := strconv.Atoi(parts[i])
			items[i] = python.Int(id)
		}
		accounts = append(accounts, w.record("pwd.struct_passwd", "pw_name pw_passwd pw_uid pw_gid pw_gecos pw_dir pw_shell", items...))
	}
	return accounts
}
