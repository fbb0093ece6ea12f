package world

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"antlion/internal/sim/effect"
	"antlion/internal/sim/host"
	"antlion/internal/sim/python"
)

const (
	// maxDetail is how much of what is written goes into the effect.
	maxDetail = 1024
	// lookupSteps is the price of finding a file among real paths; deep ones cost their length too.
	lookupSteps = 50
	// linkSteps is added once the code has made a link, which can lead anywhere.
	linkSteps = 2000
)

// pathArg reads an argument that names a file, and pays for finding it.
func (w *world) pathArg(c call, i int, name string) string {
	return w.payForLookup(w.text(w.required(c, i, name)))
}

func (w *world) payForLookup(name string) string {
	w.Budget.Step(lookupSteps + 4*(len(name)+len(w.Host.Dir())))
	if w.linked {
		w.Budget.Step(linkSteps)
	}
	return name
}

// touchFile reports an effect on a file. A placeholder's working folder stays out of it.
func (w *world) touchFile(kind effect.Kind, name, detail string) {
	switch {
	case !w.Host.Placeholder:
		name = w.Host.Abs(name)
	case w.movedTo != "" && !path.IsAbs(name) && !strings.HasPrefix(name, "~"):
		name = path.Join(w.movedTo, name)
	}
	w.Cause(kind, name, detail)
}

// readFile returns a stream over a file's content.
func (w *world) readFile(name string, binary bool) *stream {
	w.touchFile(effect.ReadFile, name, "")
	if strings.HasPrefix(name, "/proc/") && strings.HasSuffix(name, "/environ") {
		w.Cause(effect.ReadEnv, "", "")
	}
	data, err := w.Host.ReadFile(name)
	w.check(err, name)
	s := w.newStream(name, binary)
	origin := w.written[w.Host.Abs(name)]
	if _, own := w.Host.Written(name); w.Host.Placeholder && !own {
		s.unknown = w.unknown("open().read()")
	} else {
		s.data, s.origin = data, origin
	}
	return s
}

// writeFile puts what the running function has read in a file, or adds it at the end.
func (w *world) writeFile(name, data string, add bool) {
	w.touchFile(effect.WriteFile, name, strings.ToValidUTF8(data[:min(len(data), maxDetail)], ""))
	w.noteSaved()
	w.store(name, data, add)
}

// store is writeFile without the effects.
func (w *world) store(name, data string, add bool) {
	w.Budget.Alloc(python.ObjectSize + len(name) + len(w.Host.Dir()) + 2*len(data))
	at, write := w.Host.Abs(name), w.Host.WriteFile
	if add {
		write = w.Host.AppendFile
		w.Taint(w.written[at])
	}
	if old, _ := w.Host.Stat(name); (!add || len(old.Data) == 0) && host.IsDownload([]byte(data)) {
		write = w.Host.SaveDownload
	}
	w.check(write(name, []byte(data)), name)
	w.written[at] = w.Tainted()
}

// noteSaved reports a download if the running function has read something remote.
func (w *world) noteSaved() {
	if remote := w.Tainted().Remote; remote != "" {
		w.Cause(effect.Download, remote, "")
	}
}

// listFolder returns the names in a folder, or nil and false if they are not known.
func (w *world) listFolder(name string) (names []string, known bool) {
	w.touchFile(effect.ListFolder, name, "")
	if w.Host.Placeholder {
		return nil, false
	}
	names, err := w.readDir(name)
	w.check(err, name)
	return names, true
}

func (w *world) readDir(name string) ([]string, error) {
	w.Budget.Step(host.MaxChanges)
	names, err := w.Host.ReadDir(w.payForLookup(name))
	w.Budget.Step(4 * len(names))
	return names, err
}

func (w *world) isFolder(name string) bool {
	f, err := w.Host.Lstat(w.payForLookup(name))
	return err == nil && f.Mode.IsDir()
}

func (w *world) removeFile(name string, remove func(string) error) {
	w.Budget.Step(host.MaxChanges)
	w.touchFile(effect.DeleteFile, name, "")
	w.check(remove(name), name)
}

func (w *world) renameFile(from, to string) {
	w.Taint(w.written[w.Host.Abs(from)])
	w.touchFile(effect.WriteFile, to, "")
	err := w.Host.Rename(from, to)
	if w.check(err, from); err == nil {
		w.Budget.Alloc(python.ObjectSize + len(to) + len(w.Host.Dir()))
		if _, own := w.written[w.Host.Abs(from)]; own {
			w.written[w.Host.Abs(to)] = w.Tainted()
		}
	}
}

func (w *world) makeFolder(name string, parents, mayExist bool) {
	err := w.Host.Mkdir(w.payForLookup(name), fs.ModePerm)
	if parent := path.Dir(path.Clean(name)); parents && errors.Is(err, host.ErrNotExist) && len(parent) < len(name) {
		level := w.Budget.Enter()
		w.makeFolder(parent, true, true)
		w.Budget.Leave(level)
		err = w.Host.Mkdir(name, fs.ModePerm)
	}
	if !mayExist || !errors.Is(err, host.ErrExist) {
		w.check(err, name)
	}
}

func (w *world) chmod(name string, mode value) value {
	w.check(w.Host.Chmod(name, fs.FileMode(w.Int(mode)&0o777)), name)
	return nil
}

// fileQuestion returns the test that os.path has by that name, for the file that subject picks.
func (w *world) fileQuestion(test string, subject func(call) string) func(call) value {
	return func(c call) value {
		stat := w.Host.Stat
		if test == "lexists" || test == "islink" {
			stat = w.Host.Lstat
		}
		f, err := stat(subject(c))
		kind, matters := map[string]fs.FileMode{"isfile": 0, "isdir": fs.ModeDir, "islink": fs.ModeSymlink}[test]
		return w.fact("os.path."+test+"()", python.Bool(err == nil && (!matters || f.Mode.Type() == kind)))
	}
}

// The bits of st_mode that give a file's kind.
var kindBits = map[fs.FileMode]int{0: 0o100000, fs.ModeDir: 0o40000, fs.ModeSymlink: 0o120000, fs.ModeDevice | fs.ModeCharDevice: 0o20000}

func (w *world) stat(name string, follow bool) value {
	stat := w.Host.Lstat
	if follow {
		stat = w.Host.Stat
	}
	f, err := stat(name)
	w.check(err, name)
	mode, size := kindBits[f.Mode.Type()]|int(f.Mode.Perm()), len(w.Host.Content(f))
	if f.Mode&fs.ModeSticky != 0 {
		mode |= 0o1000
	}
	if f.Mode.IsDir() {
		size = 4096
	}
	changed := python.Int(f.Modified.Unix())
	return w.fact("os.stat()", w.record("os.stat_result", "st_mode st_ino st_dev st_nlink st_uid st_gid st_size st_atime st_mtime st_ctime",
		python.Int(mode), python.Int(w.Hash(w.NewStr(w.Host.Abs(name)))&0xfffff), python.Int(64), python.Int(1),
		python.Int(f.UID), python.Int(f.GID), python.Int(size), changed, changed, changed))
}

// record returns a tuple whose items also have names.
func (w *world) record(class, names string, items ...value) value {
	w.Budget.Step(len(names))
	fields := strings.Fields(names)
	if w.classes[class] == nil {
		w.classes[class] = python.NewType(class, python.TupleType).Methods(w.natives(functions{"__repr__": func(c call) value {
			var parts []string
			for i, item := range as[*python.Tuple](w, c.Self).Items {
				if i < len(fields) {
					parts = append(parts, fields[i]+"="+w.Repr(item))
				}
			}
			return w.NewStr(class + "(" + w.join(parts, ", ") + ")")
		}}))
	}
	o := w.NewObject(w.classes[class])
	o.Base = w.NewTuple(items...)
	for i, name := range fields {
		w.setField(o, name, items[i])
	}
	return o
}
