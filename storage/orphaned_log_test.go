package storage_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"antlion/internal/testkit/storetest"
	"antlion/storage"

	"antlion/internal/store/db"
)

// afterKill returns a folder with the files that path's owner would leave if it were killed now.
func afterKill(t *testing.T, path string) string {
	t.Helper()
	dir := t.TempDir()
	for _, suffix := range []string{"", "-wal"} {
		data, err := os.ReadFile(path + suffix)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, storage.DatabaseName+suffix), data, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestALogWithoutItsDatabaseIsLeftAlone(t *testing.T) {
	s := storetest.New(t)
	s.SaveTogether(storetest.RepeatedEvent(storetest.Noon))
	for name, spoil := range map[string]func(path string) error{
		"empty":    func(path string) error { return os.Truncate(path, 0) },
		"one byte": func(path string) error { return os.Truncate(path, 1) },
		"missing":  os.Remove,
	} {
		t.Run(name, func(t *testing.T) {
			dir := afterKill(t, s.Path)
			path := filepath.Join(dir, storage.DatabaseName)
			if err := spoil(path); err != nil {
				t.Fatal(err)
			}
			before := snapshot(t, dir)
			_, serving := storage.Open(t.Context(), dir)
			_, reading := storage.OpenReadOnly(t.Context(), dir)
			for _, err := range []error{serving, reading} {
				if err == nil || !strings.Contains(err.Error(), storage.DatabaseName+"-wal away") {
					t.Errorf("got %v", err)
				}
			}
			if _, err := storage.CopyDatabase(t.Context(), t.TempDir(), dir, func(_, _ int64) {}); err == nil {
				t.Error("a backup succeeded")
			}
			if after := snapshot(t, dir); after != before {
				t.Errorf("the folder was\n%s\nand is now\n%s", before, after)
			}
			if err := os.Remove(path + "-wal"); err != nil {
				t.Fatal(err)
			}
			storetest.Open(t, dir)
		})
	}
}

func TestAnInterruptedFirstStartStartsAgain(t *testing.T) {
	path := filepath.Join(t.TempDir(), storage.DatabaseName)
	if err := errors.Join(storage.CreatePrivate(path), storage.CreatePrivate(path+"-wal")); err != nil {
		t.Fatal(err)
	}
	storetest.Open(t, afterKill(t, path))

	raw, err := storage.OpenWriter(path)
	if err != nil {
		t.Fatal(err)
	}
	defer raw.Close()
	// The small cache makes the unfinished transaction spill into the log.
	if _, err := raw.Exec(`PRAGMA journal_mode = WAL; PRAGMA cache_size = 1;
		BEGIN; CREATE TABLE half AS SELECT zeroblob(500000)`); err != nil || db.FileSize(path+"-wal") == 0 {
		t.Fatalf("nothing in the log: %v", err)
	}
	storetest.Open(t, afterKill(t, path))
}
