package storage_test

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"antlion/internal/testkit/slow"
	"antlion/storage"

	"antlion/internal/ops/confine"
)

func TestALargeSortSpillsIntoTheDataFolderWhenConfined(t *testing.T) {
	slow.Test(t)
	dir := os.Getenv("SPILL_TEST_DIR")
	if dir == "" {
		dir = t.TempDir() + "/it's data"
		for _, opener := range []string{"sensor", "reader"} {
			child := exec.Command(os.Args[0], "-test.run", "^"+t.Name()+"$")
			child.Env = append(os.Environ(), "SPILL_TEST_DIR="+dir, "SPILL_TEST_OPENER="+opener)
			if out, err := child.CombinedOutput(); err != nil {
				t.Fatalf("%s: %v\n%s", opener, err, out)
			}
		}
		return
	}
	open := storage.Open
	if os.Getenv("SPILL_TEST_OPENER") == "reader" {
		open = storage.OpenReadOnly
	}
	s, err := open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	if status := confine.Apply(confine.Policy{Write: []string{dir}}); !status.Landlock.On {
		t.Fatal(status)
	}
	const sort = `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
		SELECT count(DISTINCT randomblob(500)) FROM n`
	var n int
	if err := s.DB().Readers.QueryRow(sort).Scan(&n); err != nil || n != 20000 {
		t.Fatalf("%d rows: %v", n, err)
	}
	// With SQLite's own choice of folder it fails, so it does spill.
	if _, err := s.DB().Readers.Exec(`PRAGMA temp_store_directory = ''`); err != nil {
		t.Fatal(err)
	}
	if err := s.DB().Readers.QueryRow(sort).Scan(&n); err == nil || !strings.Contains(err.Error(), "unable to open") {
		t.Fatalf("outside the data folder: %v", err)
	}
	syscall.Exit(0) // before the test runner writes coverage or its like
}
