package host

import (
	"iter"
	"maps"
	"slices"
)

// The limits on an overlay. Past them, the disk is full.
const (
	MaxChanges     = 256
	MaxOverlaySize = 1 << 20
)

// An Overlay holds changes to an image's files. The zero value has none. One
// host uses it at a time.
type Overlay struct {
	files map[string]*File // nil for one that was removed
	size  int
}

// Size returns the bytes of paths and content that it holds.
func (o *Overlay) Size() int { return o.size }

// Files yields what has been made or changed, by path.
func (o *Overlay) Files() iter.Seq2[string, File] {
	return func(yield func(string, File) bool) {
		for _, name := range slices.Sorted(maps.Keys(o.files)) {
			if f := o.files[name]; f != nil && !yield(name, *f) {
				return
			}
		}
	}
}

func (o *Overlay) put(name string, f *File) error {
	size := o.size + footprint(name, f)
	old, replacing := o.files[name]
	if replacing {
		size -= footprint(name, old)
	}
	if size > MaxOverlaySize || !replacing && len(o.files) >= MaxChanges {
		return ErrNoSpace
	}
	if o.files == nil {
		o.files = map[string]*File{}
	}
	o.files[name], o.size = f, size
	return nil
}

// forget removes the overlay's entry for a path.
func (o *Overlay) forget(name string) {
	o.size -= footprint(name, o.files[name])
	delete(o.files, name)
}

func footprint(name string, f *File) int {
	if f == nil {
		return len(name)
	}
	return len(name) + len(f.Data)
}
