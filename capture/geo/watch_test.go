package geo

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// settle polls often enough for any change to be seen, and reports whether a file was loaded.
func settle(t *testing.T, db *DB) (changed bool) {
	for range 3 {
		loaded, _ := db.poll(t.Context())
		changed = changed || loaded
	}
	return changed
}

func TestWatchFindsAFolderMadeLater(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "data")
	db, log := openTest(t, Config{DataDir: dir})
	if _, err := os.Stat(dir); !db.Empty() || log.Len() > 0 || err == nil {
		t.Fatalf("without files: empty %v, log %q, folder made %v", db.Empty(), log, err == nil)
	}
	write(t, dir, "city.mmdb", build(t, cityType, lund))

	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	db.interval = time.Millisecond
	var inCallback Location
	db.Watch(ctx, func() {
		inCallback = db.Lookup(visitor)
		cancel()
	})
	if inCallback != lund || db.Empty() {
		t.Errorf("the callback saw %+v, want %+v", inCallback, lund)
	}

	must(t, db.Close())
	db.Watch(t.Context(), func() { t.Error("a closed DB loaded a file") })
}

func TestOverwritingKeepsWorkingData(t *testing.T) {
	dir, next := t.TempDir(), build(t, cityType, oslo)
	path := write(t, dir, "city.mmdb", build(t, cityType, lund))
	db, log := openTest(t, Config{Files: []string{path}})
	if settle(t, db) {
		t.Error("an unchanged file was loaded again")
	}

	bad := [][]byte{nil, next[:len(next)/2], damaged(next)}
	for _, data := range bad {
		write(t, dir, "city.mmdb", data)
		if settle(t, db) {
			t.Errorf("a bad file of %d bytes was loaded", len(data))
		}
		wantAt(t, db, visitor, lund)
	}
	if got := strings.Count(log.String(), "level=WARN"); got != len(bad) {
		t.Errorf("%d warnings, want one for each bad version:\n%s", got, log)
	}

	must(t, os.Remove(path))
	settle(t, db)
	wantAt(t, db, visitor, lund)

	write(t, dir, "city.mmdb", next)
	if !settle(t, db) {
		t.Error("the good file was not reported")
	}
	wantAt(t, db, visitor, oslo)
}

func TestRenameWithTheSameSizeAndDate(t *testing.T) {
	dir, date := t.TempDir(), time.Unix(1e9, 0)
	path := write(t, dir, "city.mmdb", build(t, cityType, lund))
	next := write(t, dir, "city.mmdb.temporary", build(t, cityType, oslo))
	must(t, os.Chtimes(path, date, date))
	must(t, os.Chtimes(next, date, date))
	db, _ := openTest(t, Config{DataDir: dir})
	must(t, os.Rename(next, path))
	settle(t, db)
	wantAt(t, db, visitor, oslo)
}

func TestDeletedFileGoesOnceSuperseded(t *testing.T) {
	data, system := t.TempDir(), t.TempDir()
	old := write(t, data, "city.mmdb", build(t, cityType, lund))
	write(t, data, "asn.mmdb", build(t, asnType, carrier))
	db, _ := openTest(t, Config{DataDir: data}, system)
	must(t, os.Remove(old))
	settle(t, db)
	wantAt(t, db, visitor, onCarrier(lund))

	write(t, system, "city.mmdb", build(t, cityType, oslo))
	settle(t, db)
	wantAt(t, db, visitor, onCarrier(oslo))
}

func TestLookupsDuringReplacement(t *testing.T) {
	dir := t.TempDir()
	versions := [][]byte{build(t, cityType, oslo), build(t, cityType, lund)}
	path := write(t, dir, "city.mmdb", versions[1])
	db, _ := openTest(t, Config{DataDir: dir})

	ctx, stop := context.WithCancel(t.Context())
	var readers sync.WaitGroup
	defer readers.Wait()
	defer stop()
	for range 2 {
		readers.Go(func() {
			for ctx.Err() == nil {
				if got := db.Lookup(visitor); got != lund && got != oslo {
					t.Errorf("mid-replacement lookup gave %+v", got)
					return
				}
			}
		})
	}
	for i := range 20 {
		write(t, dir, "city.mmdb", versions[i%2])
		must(t, os.Chtimes(path, time.Time{}, time.Unix(int64(i+1), 0)))
		if !settle(t, db) {
			t.Fatalf("version %d was not loaded", i)
		}
	}
}
