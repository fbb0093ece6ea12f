// Package storetest opens real stores for the tests of package storage and its parts, and makes events to fill them.
package storetest

import (
	"database/sql"
	"errors"
	"iter"
	"net/url"
	"path/filepath"
	"sync"
	"testing"

	"antlion/capture"
	"antlion/internal/store"
	"antlion/storage"
)

// A Store is an open data folder with its parts. Its own methods end the test if they fail.
type Store struct {
	*storage.Store
	*store.Parts
	T testing.TB
	// Path is the database's file, and SQL another program's connection to it.
	Path string
	SQL  *sql.DB
}

// New opens an empty store until the test ends.
func New(t testing.TB) *Store {
	t.Helper()
	return Open(t, t.TempDir())
}

// Open opens dir as its sensor until the test ends.
func Open(t testing.TB, dir string) *Store {
	t.Helper()
	s, err := storage.Open(t.Context(), dir)
	Must(t, err)
	return adopt(t, s, dir)
}

// OpenReadOnly opens dir as a command does, until the test ends.
func OpenReadOnly(t testing.TB, dir string) *Store {
	t.Helper()
	s, err := storage.OpenReadOnly(t.Context(), dir)
	Must(t, err)
	return adopt(t, s, dir)
}

// OpenForUpkeep opens dir as a command that writes does, until the test ends.
func OpenForUpkeep(t testing.TB, dir string) *Store {
	t.Helper()
	s, err := storage.OpenForUpkeep(t.Context(), dir)
	Must(t, err)
	return adopt(t, s, dir)
}

func adopt(t testing.TB, s *storage.Store, dir string) *Store {
	t.Cleanup(func() { _ = s.Close() })
	return &Store{s, s.Parts(), t, Path(dir), OpenSQL(t, dir)}
}

// Path names the database in dir.
func Path(dir string) string { return filepath.Join(dir, "antlion.db") }

// OpenSQL connects to the database in dir at its first use, whatever its format.
func OpenSQL(t testing.TB, dir string) *sql.DB {
	t.Helper()
	uri := url.URL{Scheme: "file", Path: Path(dir), RawQuery: "_busy_timeout=60000"}
	db, err := sql.Open("sqlite3", uri.String())
	Must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// Must ends the test if any of errs is not nil.
func Must(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// Must is the function [Must].
func (s *Store) Must(errs ...error) {
	s.T.Helper()
	Must(s.T, errs...)
}

// Column returns the one column of a query's rows.
func Column(t testing.TB, db *sql.DB, query string) (values []string) {
	t.Helper()
	rows, err := db.Query(query)
	Must(t, err)
	defer rows.Close()
	for rows.Next() {
		var value string
		Must(t, rows.Scan(&value))
		values = append(values, value)
	}
	Must(t, rows.Err())
	return values
}

// Count counts the rows of a table, or of whatever else may follow FROM, once the roll-ups have caught up.
func (s *Store) Count(from string) (n int) {
	s.T.Helper()
	s.Rollups.CatchUp(s.T.Context())
	s.Must(s.SQL.QueryRow(`SELECT count(*) FROM ` + from).Scan(&n))
	return n
}

// Exec runs statements behind the store's back.
func (s *Store) Exec(statements string, args ...any) {
	s.T.Helper()
	_, err := s.SQL.Exec(statements, args...)
	s.Must(err)
}

// Save saves events one after another.
func (s *Store) Save(events ...*capture.Event) {
	s.T.Helper()
	for _, e := range events {
		s.Must(s.SaveEvent(s.T.Context(), e))
	}
}

// SaveTogether saves all the events at once, so that they share transactions in any order.
// Any goroutine may call it: a failure does not end the test.
func (s *Store) SaveTogether(events ...*capture.Event) {
	var saving sync.WaitGroup
	for _, e := range events {
		saving.Go(func() {
			if err := s.SaveEvent(s.T.Context(), e); err != nil {
				s.T.Error(err)
			}
		})
	}
	saving.Wait()
}

// A Failer is a test, or one run of a property.
type Failer interface{ Fatalf(string, ...any) }

// Collect returns the key of each row.
func Collect[T, Key any](t Failer, rows iter.Seq2[T, error], key func(T) Key) (keys []Key) {
	for row, err := range rows {
		if err != nil {
			t.Fatalf("%v", err)
		}
		keys = append(keys, key(row))
	}
	return keys
}
