package host

import (
	"io/fs"
	"maps"
	"slices"
	"time"
)

// A Change is an entry of an [Overlay] as plain data, which can leave the process.
type Change struct {
	Path     string
	Removed  bool
	Mode     fs.FileMode
	UID, GID int
	Modified time.Time
	Data     []byte
	// Origin is the path in the image of a generated file that was moved or given another mode.
	Origin string
}

// Changes returns all that the overlay holds, by path.
func (o *Overlay) Changes() (changes []Change) {
	for _, name := range slices.Sorted(maps.Keys(o.files)) {
		c := Change{Path: name, Removed: true}
		if f := o.files[name]; f != nil {
			c = Change{name, false, f.Mode, f.UID, f.GID, f.Modified, f.Data, f.origin}
		}
		changes = append(changes, c)
	}
	return changes
}

// Restore makes the overlay that had these changes to the image. It leaves out what is past the limits.
func (im *Image) Restore(changes []Change) *Overlay {
	o := &Overlay{}
	for _, c := range changes {
		var f *File
		if !c.Removed {
			f = &File{Mode: c.Mode, UID: c.UID, GID: c.GID, Modified: c.Modified, Data: c.Data}
			if generated := im.files[c.Origin]; generated != nil {
				f.Generate, f.origin = generated.Generate, c.Origin
			}
		}
		_ = o.put(c.Path, f)
	}
	return o
}
