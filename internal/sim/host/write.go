package host

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

const umask = 0o022

// WriteFile replaces a file's content with a copy of data, making the file if need be.
func (h *Host) WriteFile(name string, data []byte) error { return h.write(name, data, false) }

// AppendFile adds to a file, making it if need be.
func (h *Host) AppendFile(name string, data []byte) error { return h.write(name, data, true) }

func (h *Host) write(name string, data []byte, keep bool) error {
	if h.Placeholder {
		h.assumeFolder(path.Dir(h.Abs(name)))
	}
	at, old, err := h.locate(name, true)
	switch {
	case err != nil:
		return err
	case len(data) > MaxOverlaySize:
		return ErrNoSpace
	case old == nil:
		data = slices.Clone(data)
		return h.report(at, data, h.create(at, 0o666&^umask, data))
	case old.Mode.IsDir():
		return ErrIsDir
	case !h.may(old, Write):
		return ErrAccess
	case old.Mode&fs.ModeDevice != 0:
		return nil
	}
	f := File{Mode: old.Mode, UID: old.UID, GID: old.GID, Modified: h.Now.Read()}
	if keep && old.Generate == nil && h.overlay.files[at] != nil {
		f.Data = old.Data // grows in place, beyond what any reader holds
	} else if keep {
		f.Data = h.Content(*old)
	}
	if len(f.Data)+len(data) > MaxOverlaySize {
		return ErrNoSpace
	}
	f.Data = append(f.Data, data...)
	return h.report(at, f.Data, h.change(at, &f))
}

// assumeFolder makes a folder that a placeholder lacks, since the real machine may have it.
func (h *Host) assumeFolder(at string) {
	const deepest = 16
	if !h.Placeholder || strings.Count(at, "/") > deepest || at == "/" || h.at(at) != nil {
		return
	}
	h.assumeFolder(path.Dir(at))
	_ = h.Mkdir(at, fs.ModePerm) // if it fails, so does what needed it
}

func (h *Host) change(at string, f *File) error {
	h.Witness.Note()
	return h.overlay.put(at, f)
}

func (h *Host) report(path string, content []byte, err error) error {
	if err == nil && h.Wrote != nil {
		h.Wrote(path, content)
	}
	return err
}

func (h *Host) create(at string, mode fs.FileMode, data []byte) error {
	if err := h.mayAlter(at); err != nil {
		return err
	}
	return h.change(at, &File{Mode: mode, UID: h.User.UID, GID: h.User.GID, Modified: h.Now.Read(), Data: data})
}

// mayAlter checks that the user may make, replace or remove an entry of a folder.
func (h *Host) mayAlter(at string) error {
	switch parent, f := h.at(path.Dir(at)), h.at(at); {
	case at == "/" || !h.may(parent, Write|Execute):
		return ErrAccess
	case f != nil && parent.Mode&fs.ModeSticky != 0 && !h.owns(*f) && !h.owns(*parent):
		return ErrNotPermitted
	}
	return nil
}

func (h *Host) owns(f File) bool { return h.User.UID == 0 || h.User.UID == f.UID }

func (h *Host) createNew(name string, mode fs.FileMode, data []byte) error {
	at, old, err := h.locate(name, false)
	if err != nil {
		return err
	}
	if old != nil {
		return ErrExist
	}
	return h.create(at, mode, data)
}

// Mkdir makes a folder.
func (h *Host) Mkdir(name string, perm fs.FileMode) error {
	return h.createNew(name, fs.ModeDir|perm.Perm()&^umask, nil)
}

// Symlink makes name a link to target.
func (h *Host) Symlink(target, name string) error {
	switch {
	case target == "":
		return ErrNotExist
	case len(target) > MaxPath:
		return ErrNameTooLong
	}
	return h.createNew(name, fs.ModeSymlink|0o777, []byte(target))
}

// Chmod sets a file's permission bits.
func (h *Host) Chmod(name string, perm fs.FileMode) error {
	at, f, err := h.find(name, true, 0)
	if err != nil {
		return err
	}
	if !h.owns(f) {
		return ErrNotPermitted
	}
	f = h.dated(f)
	f.Mode, f.Data = f.Mode&^fs.ModePerm|perm.Perm(), slices.Clip(f.Data)
	return h.change(at, &f)
}

// Remove removes anything but a folder.
func (h *Host) Remove(name string) error {
	at, f, err := h.find(name, false, 0)
	if err != nil {
		return err
	}
	if f.Mode.IsDir() {
		return ErrIsDir
	}
	return h.unlink(at)
}

// Rmdir removes an empty folder.
func (h *Host) Rmdir(name string) error {
	at, f, err := h.find(name, false, 0)
	switch {
	case err != nil:
		return err
	case !f.Mode.IsDir():
		return ErrNotDir
	case len(h.children(at)) > 0:
		return ErrNotEmpty
	}
	return h.unlink(at)
}

func (h *Host) unlink(at string) error {
	if err := h.mayAlter(at); err != nil {
		return err
	}
	if h.image.files[at] != nil {
		return h.change(at, nil)
	}
	h.Witness.Note()
	h.overlay.forget(at)
	return nil
}

// Rename moves a file or link. As on overlayfs, moving a folder is a cross-device error.
func (h *Host) Rename(from, to string) error {
	source, f, err := h.find(from, false, 0)
	if err != nil {
		return err
	}
	h.assumeFolder(path.Dir(h.Abs(to)))
	target, old, err := h.locate(to, false)
	switch {
	case err != nil || source == target:
		return err
	case f.Mode.IsDir():
		return ErrCrossDevice
	case old != nil && old.Mode.IsDir():
		return ErrIsDir
	}
	for _, at := range []string{source, target} {
		if err := h.mayAlter(at); err != nil {
			return err
		}
	}
	f = h.dated(f)
	f.Data = slices.Clip(f.Data)
	if err := h.change(target, &f); err != nil {
		return err
	}
	return h.unlink(source)
}
