package bait

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"antlion/capture"
	"antlion/internal/worker/sandbox"
)

const (
	// pollInterval is how often the files are read. Unlike notifications, that works on every kind of mount.
	pollInterval = time.Second
	maxBaits     = 256
)

// A Folder holds the last good version of each bait file in a folder.
type Folder struct {
	dir      string
	personas []string
	log      *slog.Logger

	files   map[string]*version // by path
	problem string              // the folder's own, as last reported
	baits   atomic.Pointer[[]*Bait]
}

// A version is what is known of one file.
type version struct {
	data    []byte
	problem string // as last reported
	good    *Bait
}

// OpenFolder loads the baits in dir, which need not exist. Bad files are logged and passed over.
func OpenFolder(dir string, personas []string, log *slog.Logger) *Folder {
	f := &Folder{dir: dir, personas: personas, log: log, files: map[string]*version{}}
	f.baits.Store(new([]*Bait))
	f.refresh()
	return f
}

// Watch follows new, changed and removed files until ctx ends.
func (f *Folder) Watch(ctx context.Context) {
	for tick := time.Tick(pollInterval); ; {
		select {
		case <-tick:
			f.refresh()
		case <-ctx.Done():
			return
		}
	}
}

// Hook returns the Bait of a persona's emulators.Env. Baits are tried in the order of their files' names.
func (f *Folder) Hook(persona string, box *sandbox.Sandbox) func(*http.Request) *capture.Reply {
	return func(r *http.Request) *capture.Reply {
		for _, b := range *f.baits.Load() {
			if a := b.answer(persona, box, r); a != nil && a.Reply != nil {
				return a.Reply
			}
		}
		return nil
	}
}

func (f *Folder) refresh() {
	paths, err := f.list()
	if f.report(&f.problem, "cannot read the bait folder, so nothing changes", err) {
		return
	}
	for _, path := range slices.Sorted(maps.Keys(f.files)) {
		if !slices.Contains(paths, path) {
			f.log.Info("bait removed", "file", path)
			delete(f.files, path)
		}
	}
	var baits []*Bait
	for _, path := range paths {
		if b := f.load(path); b != nil {
			baits = append(baits, b)
		}
	}
	f.baits.Store(&baits)
}

// list leaves out the hidden files that editors keep beside the real ones.
func (f *Folder) list() (paths []string, err error) {
	entries, err := os.ReadDir(f.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if name := entry.Name(); strings.EqualFold(filepath.Ext(name), ".toml") && !strings.HasPrefix(name, ".") {
			paths = append(paths, filepath.Join(f.dir, name))
		}
	}
	if len(paths) > maxBaits {
		return nil, fmt.Errorf("%s holds more than the limit of %d baits", f.dir, maxBaits)
	}
	return paths, err
}

// load returns the last good version of a file, or nil.
func (f *Folder) load(path string) *Bait {
	v := f.files[path]
	if v == nil {
		v = &version{}
		f.files[path] = v
	}
	data, err := readFile(path)
	if err == nil && v.data != nil && bytes.Equal(data, v.data) {
		return v.good
	}
	var b *Bait
	if v.data = nil; err == nil {
		v.data = data
		b, err = parse(path, data, f.personas)
	}
	if !f.report(&v.problem, "bad bait file, so nothing changes", err) {
		v.good = b
		f.log.Info("bait loaded", "name", b.Name(), "file", path)
	}
	return v.good
}

// report logs an error unless it is the last one over again, and says whether there is one.
func (f *Folder) report(last *string, message string, err error) bool {
	switch {
	case err == nil:
		*last = ""
	case err.Error() != *last:
		*last = err.Error()
		f.log.Error(message, "error", err)
	}
	return err != nil
}
