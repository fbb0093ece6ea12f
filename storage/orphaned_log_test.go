package storage

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"antlion/internal/store/db"
)

// afterKill returns a folder with the files that path's owner would leave if it were killed now.
func afterKill(t *testing.T, path string) string {
	t.Helper()
	dir := t.TempDir()
	for _, suffix := range []string{"", "-wal"} {
		data, err := os.ReadFile(path + suffix)
		if err == nil {
			err = os.WriteFile(filepath.Join(dir, databaseName+suffix), data, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestALogWithoutItsDatabaseIsLeftAlone(t *testing.T) {
	s := mustOpen(t, t.TempDir())
	saveTogether(t, s, repeatedEvent(noon))
	for name, spoil := range map[string]func(path string) error{
		"empty":    func(path string) error { return os.Truncate(path, 0) },
		"one byte": func(path string) error { return os.Truncate(path, 1) },
		"missing":  os.Remove,
	} {
		t.Run(name, func(t *testing.T) {
			dir := afterKill(t, s.db.Path)
			path := filepath.Join(dir, databaseName)
			if err := spoil(path); err != nil {
				t.Fatal(err)
			}
			before := snapshot(t, dir)
			_, serving := Open(t.Context(), dir)
			_, reading := OpenReadOnly(t.Context(), dir)
			for _, err := range []error{serving, reading} {
				if err == nil || !strings.Contains(err.Error(), databaseName+"-wal away") {
					t.Errorf("got %v", err)
				}
			}
			if _, err := CopyDatabase(t.Context(), t.TempDir(), dir, func(_, _ int64) {}); err == nil {
				t.Error("a backup succeeded")
			}
			if after := snapshot(t, dir); after != before {
				t.Errorf("the folder was\n%s\nand is now\n%s", before, after)
			}
			if err := os.Remove(path + "-wal"); err != nil {
				t.Fatal(err)
			}
			mustOpen(t, dir)
		})
	}
}

func TestAnInterruptedFirstStartStartsAgain(t *testing.T) {
	path := filepath.Join(t.TempDir(), databaseName)
	if err := errors.Join(createPrivate(path), createPrivate(path+"-wal")); err != nil {
		t.Fatal(err)
	}
	mustOpen(t, afterKill(t, path))

	raw, err := openDatabase(path, writerOptions, 1)
	if err != nil {
		t.Fatal(err)
	}
	defer raw.Close()
	// The small cache makes the unfinished transaction spill into the log.
	if _, err := raw.Exec(`PRAGMA journal_mode = WAL; PRAGMA cache_size = 1;
		BEGIN; CREATE TABLE half AS SELECT zeroblob(500000)`); err != nil || db.FileSize(path+"-wal") == 0 {
		t.Fatalf("nothing in the log: %v", err)
	}
	mustOpen(t, afterKill(t, path))
}
