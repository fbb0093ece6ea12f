// Package storage keeps a sensor's events in SQLite. All SQL lives here.
//
// [Open] is for the one sensor that owns a data folder, [OpenReadOnly] for
// everything that reads beside it, and [OpenForUpkeep] for reclassifying. Writes go through a single goroutine that
// commits whatever is waiting as one transaction, so many requests share each
// fsync. A write returns only once it is durable.
package storage

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"

	_ "github.com/mattn/go-sqlite3" // the database/sql driver
)

const (
	databaseName = "antlion.db"
	maxReaders   = 4
	secretSize   = 32

	readerOptions = "mode=ro&_busy_timeout=5000"
	// The driver's default of NORMAL would lose the last commits in a power cut.
	writerOptions = "mode=rw&_busy_timeout=5000&_synchronous=FULL&_txlock=immediate&_cache_size=-8192"

	selectSecret = `SELECT value FROM meta WHERE key = 'secret'`
)

// A Store is an open data folder. It is safe for concurrent use.
type Store struct {
	path   string
	db     *sql.DB // readers
	writer *writer // nil if read-only
	lock   *os.File
	secret []byte
	events signal
	keeper atomic.Pointer[Keeper] // nil without limits
	spared atomic.Pointer[int64]
	reads  openReads
}

// Open opens dir for a sensor, creating or upgrading its database. It fails,
// leaving the data as it is, if another sensor has the folder or the database
// is damaged or from a newer release.
func Open(ctx context.Context, dir string) (_ *Store, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("create data folder: %w", err)
	}
	s := &Store{}
	defer func() {
		if err != nil {
			_ = s.Close()
		}
	}()
	if s.lock, err = lockFolder(dir); err != nil {
		return nil, err
	}
	path := filepath.Join(dir, databaseName)
	s.path = path
	if err := checkOrphanedLog(path); err != nil {
		return nil, err
	}
	dropBallastIfFull(dir)
	if err := createPrivate(path); err != nil {
		return nil, err
	}
	if err := prepare(ctx, path); err != nil {
		return nil, explain(path, err)
	}
	if s.writer, err = startWriter(ctx, path); err != nil {
		return nil, explain(path, err)
	}
	if s.db, err = openDatabase(path, readerOptions, maxReaders); err != nil {
		return nil, err
	}
	spillInto(ctx, s.db, dir)
	if err := s.loadSecret(ctx); err != nil {
		return nil, explain(path, err)
	}
	return s, nil
}

// OpenReadOnly opens the database in dir, whether or not a sensor is writing to it.
func OpenReadOnly(ctx context.Context, dir string) (*Store, error) {
	path := filepath.Join(dir, databaseName)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, cmp.Or(checkOrphanedLog(path), fmt.Errorf(
			"no database in %s: name a sensor's folder with --data, or start one with \"antlion serve\"", dir))
	} else if err != nil {
		return nil, err
	}
	db, err := openDatabase(path, readerOptions, maxReaders)
	if err != nil {
		return nil, err
	}
	if err := requireCurrentFormat(ctx, db); err != nil {
		return nil, errors.Join(explain(path, err), db.Close())
	}
	s := &Store{path: path, db: db}
	spillInto(ctx, db, dir)
	// The row is missing only until a sensor's first start has finished.
	if err := db.QueryRowContext(ctx, selectSecret).Scan(&s.secret); err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, errors.Join(explain(path, err), db.Close())
	}
	return s, nil
}

// OpenForUpkeep opens the database in dir for [Store.Reclassify] and
// [Store.RefreshEvents], whether or not a sensor is writing to it.
func OpenForUpkeep(ctx context.Context, dir string) (*Store, error) {
	s, err := OpenReadOnly(ctx, dir)
	if err != nil {
		return nil, err
	}
	if s.writer, err = startWriter(ctx, s.path); err != nil {
		return nil, errors.Join(explain(s.path, err), s.Close())
	}
	return s, nil
}

// Explain adds the file's name and the way out to an error that comes of damage
// to the database. It returns any other error as it is.
func (s *Store) Explain(err error) error {
	if isDamage(err) {
		return explain(s.path, err)
	}
	return err
}

// Close waits for the write in progress and releases the folder.
func (s *Store) Close() error {
	var errs []error
	// The writer closes last: only it can fold the write-ahead log into the database.
	if s.db != nil {
		errs = append(errs, s.db.Close())
	}
	if s.writer != nil {
		errs = append(errs, s.writer.close())
	}
	if s.lock != nil {
		_ = s.lock.Close()
	}
	return errors.Join(errs...)
}

// Secret returns the random bytes that this install's names and keys come from.
func (s *Store) Secret() []byte { return s.secret }

// Changed returns a channel that is closed when this Store next commits an event.
func (s *Store) Changed() <-chan struct{} { return s.events.next() }

func (s *Store) loadSecret(ctx context.Context) error {
	fresh := make([]byte, secretSize)
	rand.Read(fresh)
	return s.write(ctx, func(tx *writeTx) error {
		if _, err := tx.exec(`INSERT OR IGNORE INTO meta (key, value) VALUES ('secret', ?)`, fresh); err != nil {
			return err
		}
		return tx.queryRow(selectSecret).Scan(&s.secret)
	})
}

// createPrivate makes the file before SQLite can, which would let others read
// it. The write-ahead log and its index copy these permissions.
func createPrivate(path string) error {
	f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("create database: %w", err)
	}
	return f.Close()
}

// checkOrphanedLog refuses a write-ahead log whose database is empty or missing, since SQLite would delete it,
// even to read. An interrupted first start never leaves one: [prepare] commits a page before it turns the log on.
func checkOrphanedLog(path string) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target // where SQLite keeps the log
	}
	log := path + "-wal"
	// The log is measured first, since a sensor may be starting. SQLite takes a file of one byte for an empty one.
	if size := fileSize(log); size > 0 && fileSize(path) <= 1 {
		return fmt.Errorf("database %s is empty or missing, but its write-ahead log holds %d bytes: "+
			"put the database back, or move %s away and then restore a backup or start afresh", path, size, log)
	}
	return nil
}

func openDatabase(path, options string, connections int) (*sql.DB, error) {
	if err := checkOrphanedLog(path); err != nil {
		return nil, err
	}
	abs, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// As a URI, so that a ? or # in the folder's name is not read as an option.
	uri := url.URL{Scheme: "file", Path: abs, RawQuery: options}
	db, err := sql.Open("sqlite3", uri.String())
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	return db, nil
}
