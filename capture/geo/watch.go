package geo

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A slot is a path that has held, or should hold, a GeoIP file.
type slot struct {
	path  string
	rank  int         // the position of the named file, or of the folder
	file  *file       // the last version that worked, if any did
	seen  os.FileInfo // at the last poll; nil if the path was missing
	tried os.FileInfo // at the last attempt to load
	gone  bool
}

// Watch loads files that are replaced or appear, and calls changed, from its own
// goroutine, once their data is in use. A file that does not load leaves its
// earlier data in place. Watch returns when ctx ends or the DB is closed.
func (db *DB) Watch(ctx context.Context, changed func()) {
	ticker := time.NewTicker(db.interval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		loaded, closed := db.poll(ctx)
		if closed {
			return
		}
		if loaded && changed != nil {
			changed()
		}
	}
}

func (db *DB) poll(ctx context.Context) (loaded, closed bool) {
	db.reload.Lock()
	defer db.reload.Unlock()
	if db.closed {
		return false, true
	}
	for _, s := range db.slots {
		s.gone = true
	}
	for rank, path := range db.candidates() {
		if s := db.slotFor(path, rank); s.settled() && db.replace(ctx, s) {
			loaded = true
		}
	}
	db.dropSuperseded()
	return loaded, false
}

// settled reports whether the path holds an untried version that has not
// changed since the last poll, and so is probably written in full.
func (s *slot) settled() bool {
	now, before := stat(s.path), s.seen
	s.seen, s.gone = now, now == nil
	return sameVersion(now, before) && !sameVersion(now, s.tried)
}

func (db *DB) replace(ctx context.Context, s *slot) bool {
	fresh, err := openFile(ctx, s.path, db.dataDir, fullCheck)
	if err != nil && ctx.Err() != nil {
		return false
	}
	s.tried = s.seen
	if err != nil {
		db.log.Warn("GeoIP file skipped; the data loaded before stays in use", "file", s.path, "error", err)
		return false
	}
	db.swap(s, fresh)
	db.log.Info("GeoIP file loaded", "file", s.path, "type", fresh.kind())
	return true
}

// dropSuperseded forgets a deleted file once others answer the same questions.
// Until then its data is better than none.
func (db *DB) dropSuperseded() {
	var places, networks bool
	for _, s := range db.slots {
		if !s.gone && s.file != nil {
			places, networks = places || s.file.hasPlaces, networks || s.file.hasNetworks
		}
	}
	for path, s := range db.slots {
		if !s.gone {
			continue
		}
		if s.file == nil {
			delete(db.slots, path)
		} else if (places || !s.file.hasPlaces) && (networks || !s.file.hasNetworks) {
			db.swap(s, nil)
			delete(db.slots, path)
		}
	}
}

func (db *DB) swap(s *slot, fresh *file) {
	old := s.file
	s.file = fresh
	db.publish()
	if old == nil {
		return
	}
	if err := old.close(); err != nil {
		db.log.Warn("GeoIP file not released", "file", s.path, "error", err)
	}
}

// publish hands the slots' files to Lookup. When it returns, no lookup is
// reading any other.
func (db *DB) publish() {
	loaded := slices.DeleteFunc(slices.Collect(maps.Values(db.slots)), func(s *slot) bool { return s.file == nil })
	slices.SortFunc(loaded, func(a, b *slot) int {
		return cmp.Or(cmp.Compare(a.rank, b.rank), b.file.built().Compare(a.file.built()), cmp.Compare(a.path, b.path))
	})
	active := make([]*file, len(loaded))
	for i, s := range loaded {
		active[i] = s.file
	}
	db.mu.Lock()
	defer db.mu.Unlock()
	db.active = active
}

func (db *DB) slotFor(path string, rank int) *slot {
	if db.slots[path] == nil {
		db.slots[path] = &slot{path: path, rank: rank}
	}
	return db.slots[path]
}

// candidates yields the rank and path of each file that should be in use.
func (db *DB) candidates() iter.Seq2[int, string] {
	if len(db.named) > 0 {
		return slices.All(db.named)
	}
	return func(yield func(int, string) bool) {
		// Distributions link one folder's files into another.
		var distinct []os.FileInfo
		for rank, folder := range db.folders {
			for _, path := range filesIn(folder) {
				info := stat(path)
				if info == nil || slices.ContainsFunc(distinct, func(d os.FileInfo) bool { return os.SameFile(d, info) }) {
					continue
				}
				distinct = append(distinct, info)
				if !yield(rank, path) {
					return
				}
			}
		}
	}
}

func filesIn(folder string) []string {
	entries, _ := os.ReadDir(folder) // most of the folders do not exist
	var paths []string
	for _, entry := range entries {
		if name := entry.Name(); strings.EqualFold(filepath.Ext(name), ".mmdb") && !strings.HasPrefix(name, ".") {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	return paths
}

func stat(path string) os.FileInfo {
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	return info
}

// sameVersion asks for equal times rather than later ones, since updaters may
// give a file the server's date.
func sameVersion(a, b os.FileInfo) bool {
	return a != nil && b != nil && os.SameFile(a, b) &&
		a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
}
