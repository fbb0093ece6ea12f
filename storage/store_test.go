package storage_test

import (
	"bytes"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"antlion/internal/testkit/slow"
	"antlion/internal/testkit/storetest"
	"antlion/storage"

	"antlion/capture"
	"antlion/internal/store/db"
	"antlion/internal/store/record"
)

func TestOpenRefusesAndChangesNothing(t *testing.T) {
	slow.Test(t)
	run := func(sql string) func(*testing.T, string) {
		return func(t *testing.T, path string) {
			db, err := storage.OpenWriter(path)
			if err == nil {
				_, err = db.Exec(sql)
			}
			if err := errors.Join(err, db.Close()); err != nil {
				t.Fatal(err)
			}
		}
	}
	edit := func(change func([]byte) []byte) func(*testing.T, string) {
		return func(t *testing.T, path string) {
			data, _ := os.ReadFile(path)
			if err := os.WriteFile(path, change(data), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	for name, c := range map[string]struct {
		spoil func(t *testing.T, path string)
		want  string
	}{
		"in use": {func(t *testing.T, path string) { storetest.Open(t, filepath.Dir(path)) },
			"another running sensor"},
		"newer":      {run(`PRAGMA user_version = 999`), "newer version"},
		"foreign":    {run(`PRAGMA application_id = 0`), "another program"},
		"not SQLite": {edit(func([]byte) []byte { return []byte(strings.Repeat("text ", 999)) }), "is corrupt"},
		"cut short":  {edit(func(b []byte) []byte { return b[:len(b)/2] }), "is corrupt"},
		"damaged page": {edit(func(b []byte) []byte {
			copy(b[len(b)/2&^4095:], bytes.Repeat([]byte{0xff}, 4096))
			return b
		}), "is corrupt"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			if err := storetest.Open(t, dir).Close(); err != nil {
				t.Fatal(err)
			}
			c.spoil(t, filepath.Join(dir, storage.DatabaseName))
			before := snapshot(t, dir)
			if _, err := storage.Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), c.want) ||
				!strings.Contains(err.Error(), dir) {
				t.Errorf("got %v, want %q and the path", err, c.want)
			}
			if after := snapshot(t, dir); after != before {
				t.Errorf("the folder was\n%s\nand is now\n%s", before, after)
			}
		})
	}
}

func snapshot(t *testing.T, dir string) string {
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	var list strings.Builder
	for _, entry := range entries {
		data, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
		fmt.Fprintln(&list, entry.Name(), capture.HashOf(string(data)))
	}
	return list.String()
}

func TestFilesArePrivateAndCommitsDurable(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "odd ?#% name")
	s := storetest.Open(t, dir)
	for _, name := range []string{".", storage.DatabaseName, storage.DatabaseName + "-wal", storage.DatabaseName +
		"-shm"} {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
	var synchronous, vacuum int
	err := s.DB().Write(t.Context(), func(tx *db.Tx) error {
		return tx.Row(`SELECT * FROM pragma_synchronous, pragma_auto_vacuum`).Scan(&synchronous, &vacuum)
	})
	if err != nil || synchronous != 2 || vacuum != 2 {
		t.Errorf("synchronous %d, auto_vacuum %d, %v", synchronous, vacuum, err)
	}
}

func TestSecretLastsAndDiffers(t *testing.T) {
	dir := t.TempDir()
	first := storetest.Open(t, dir)
	_ = first.Close()
	if again := storetest.Open(t, dir).Secret(); len(again) != storage.SecretSize ||
		!bytes.Equal(again, first.Secret()) {
		t.Error("the secret changed")
	}
	if bytes.Equal(storetest.New(t).Secret(), first.Secret()) {
		t.Error("two installs share a secret")
	}
}

func TestRepeatsAreStoredOnceAndABadWriteFailsAlone(t *testing.T) {
	slow.Test(t)
	s := storetest.New(t)
	const events = 200
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	errBad := errors.New("bad write")
	var writers sync.WaitGroup
	for i := range events {
		writers.Go(func() {
			if err := s.SaveEvent(t.Context(),
				storetest.RepeatedEvent(start.Add(time.Duration(i)*time.Minute))); err != nil {
				t.Error(err)
			}
		})
		if i%20 == 0 {
			writers.Go(func() {
				err := s.DB().Write(t.Context(), func(tx *db.Tx) error {
					_ = s.Records.NewBatch(tx).Save(record.Prepare(&capture.Event{
						Source: netip.MustParseAddrPort("192.0.2.1:1"), Body: []byte("rolled back")}))
					return errBad
				})
				if !errors.Is(err, errBad) {
					t.Errorf("got %v", err)
				}
			})
		}
	}
	writers.Wait()
	seen := fmt.Sprintf("payloads WHERE count = %d AND first_seen = %d AND last_seen = %d",
		events, start.UnixMicro(), start.Add((events-1)*time.Minute).UnixMicro())
	for from, want := range map[string]int{
		"events": events, "event_honeytokens": events, "heads": 1, "blobs": 3, "sources": 1, "credentials": 1, seen: 1,
		"payload_texts WHERE text = x'6100ff'": 1, "pragma_foreign_key_check": 0,
	} {
		if got := s.Count(from); got != want {
			t.Errorf("%s: %d rows, want %d", from, got, want)
		}
	}
}
