package host

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// The limits on finding a file. They are lower than Linux's, to keep a look-up cheap.
const (
	MaxPath  = 1024
	maxLinks = 8
	maxParts = 128
)

// A Permission is a set of things to do to a file.
type Permission fs.FileMode

// The permissions, with the values that access(2) gives them.
const (
	Execute Permission = 1 << iota
	Write
	Read
)

// Abs returns a clean absolute path, without following links.
func (h *Host) Abs(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join(h.dir, name)
}

// Shown is Abs, except that a placeholder's first working folder, which is only a guess, stays out of it.
func (h *Host) Shown(name string) string {
	if h.Placeholder && !h.moved {
		return path.Clean(name)
	}
	return h.Abs(name)
}

func (h *Host) at(name string) *File {
	if f, changed := h.overlay.files[name]; changed {
		return f
	}
	return h.image.files[name]
}

func (h *Host) may(f *File, want Permission) bool {
	bits := f.Mode.Perm()
	switch {
	case h.User.UID == 0:
		return want&Execute == 0 || f.Mode.IsDir() || bits&0o111 != 0
	case h.User.UID == f.UID:
		bits >>= 6
	case h.User.GID == f.GID:
		bits >>= 3
	}
	return Permission(bits)&want == want
}

// locate returns where name leads and what is there, which is nil if only the
// last part is missing. follow says whether that part may be a link to go through.
func (h *Host) locate(name string, follow bool) (string, *File, error) {
	switch {
	case name == "":
		return "", nil, ErrNotExist
	case len(name) > MaxPath:
		return "", nil, ErrNameTooLong
	case !path.IsAbs(name):
		name = h.dir + "/" + name
	}
	at, f := "/", h.at("/")
	for links, parts, rest := 0, 0, name; strings.Trim(rest, "/") != ""; parts++ {
		switch {
		case f == nil:
			return "", nil, ErrNotExist
		case !f.Mode.IsDir():
			return "", nil, ErrNotDir
		case !h.may(f, Execute):
			return "", nil, ErrAccess
		case parts == maxParts || len(at) > MaxPath:
			return "", nil, ErrNameTooLong
		}
		part, after, more := strings.Cut(strings.TrimLeft(rest, "/"), "/")
		at, rest = child(at, part), after
		if f = h.at(at); f == nil || f.Mode&fs.ModeSymlink == 0 || !follow && !more {
			continue
		}
		if links++; links > maxLinks {
			return "", nil, ErrLoop
		}
		if at, rest = path.Dir(at), string(f.Data)+"/"+rest; path.IsAbs(rest) {
			at = "/"
		}
		f = h.at(at)
	}
	if f != nil && strings.HasSuffix(name, "/") && !f.Mode.IsDir() {
		return "", nil, ErrNotDir
	}
	return at, f, nil
}

// child is path.Join for a clean folder and one part of a path.
func child(folder, part string) string {
	switch {
	case part == "." || part == "..":
		return path.Join(folder, part)
	case folder == "/":
		return "/" + part
	}
	return folder + "/" + part
}

// find is locate for a file that must exist and allow want.
func (h *Host) find(name string, follow bool, want Permission) (string, File, error) {
	at, f, err := h.locate(name, follow)
	switch {
	case err != nil:
		return "", File{}, err
	case f == nil:
		return "", File{}, ErrNotExist
	case !h.may(f, want):
		return "", File{}, ErrAccess
	}
	return at, *f, nil
}

// dated gives a file that has no time of its own that of the container's start.
func (h *Host) dated(f File) File {
	if f.Modified.IsZero() {
		f.Modified = h.Started.Read()
	}
	return f
}

func (h *Host) stat(name string, follow bool) (File, error) {
	_, f, err := h.find(name, follow, 0)
	if err != nil {
		return File{}, err
	}
	return h.dated(f), nil
}

// Resolve returns the path that name leads to. Its last part need not exist.
func (h *Host) Resolve(name string) (string, error) {
	at, _, err := h.locate(name, true)
	return at, err
}

// Stat describes the file that name leads to.
func (h *Host) Stat(name string) (File, error) { return h.stat(name, true) }

// Lstat is Stat, but describes a link itself.
func (h *Host) Lstat(name string) (File, error) { return h.stat(name, false) }

// Access checks that the file exists and that the user may do this to it.
func (h *Host) Access(name string, want Permission) error {
	_, _, err := h.find(name, true, want)
	return err
}

// Content returns a file's bytes, which the caller must not change.
func (h *Host) Content(f File) []byte {
	if f.Generate != nil {
		return slices.Clip(f.Generate(h))
	}
	return slices.Clip(f.Data)
}

// ReadFile returns the content of a file that the user may read.
func (h *Host) ReadFile(name string) ([]byte, error) {
	_, f, err := h.find(name, true, Read)
	if err == nil && f.Mode.IsDir() {
		return nil, ErrIsDir
	}
	return h.Content(f), err
}

// Readlink returns a link's target.
func (h *Host) Readlink(name string) (string, error) {
	f, err := h.Lstat(name)
	if err == nil && f.Mode&fs.ModeSymlink == 0 {
		return "", ErrInvalid
	}
	return string(h.Content(f)), err
}

// ReadDir returns the sorted names in a folder.
func (h *Host) ReadDir(name string) ([]string, error) {
	at, err := h.folder(name, Read)
	if err != nil {
		return nil, err
	}
	return h.children(at), nil
}

// Chdir changes the working folder.
func (h *Host) Chdir(name string) error {
	h.assumeFolder(h.Abs(name))
	at, err := h.folder(name, Execute)
	if err == nil {
		h.dir, h.moved = at, true
	}
	return err
}

func (h *Host) folder(name string, want Permission) (string, error) {
	at, f, err := h.find(name, true, 0)
	switch {
	case err != nil:
		return "", err
	case !f.Mode.IsDir():
		return "", ErrNotDir
	case !h.may(&f, want):
		return "", ErrAccess
	}
	return at, nil
}

func (h *Host) children(folder string) []string {
	prefix := strings.TrimSuffix(folder, "/") + "/"
	names := slices.DeleteFunc(slices.Clone(h.image.names[folder]), func(name string) bool {
		_, changed := h.overlay.files[prefix+name]
		return changed
	})
	for at, f := range h.overlay.files {
		if name, ok := strings.CutPrefix(at, prefix); ok && f != nil && name != "" && !strings.Contains(name, "/") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
