// Package storage keeps a sensor's events and payloads in SQLite.
//
// [Open] is for the one sensor that owns a data folder, [OpenReadOnly] for everything that reads beside it, and
// [OpenForUpkeep] for a command that also writes. Save with [Store.SaveEvent], and search with [ParseQuery] and
// [Store.Events]. Writes go through a single goroutine that commits whatever is waiting as one transaction, so
// many requests share each fsync. A write returns only once it is durable.
//
// The types and methods for events and payloads are current. The many for triage, feeds, alerts, the fleet and the
// console are deprecated: they keep working, but serve Antlion's own features and have no public replacement.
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
	"slices"
	"sync"
	"syscall"

	"github.com/mattn/go-sqlite3"

	"antlion/internal/store"
	"antlion/internal/store/db"
	"antlion/internal/store/retention"
)

const (
	databaseName = "antlion.db"
	secretSize   = 32

	// Compiling a small statement costs more than running it.
	readerOptions = "mode=ro&_busy_timeout=5000&_stmt_cache_size=16"
	// The driver's default of NORMAL would lose the last commits in a power cut.
	writerOptions = "mode=rw&_busy_timeout=5000&_synchronous=FULL&_txlock=immediate&_cache_size=-8192"

	selectSecret = `SELECT value FROM meta WHERE key = 'secret'`
)

// A Store is an open data folder. It is safe for concurrent use.
type Store struct {
	db     *db.DB
	parts  *store.Parts
	writer *writer // nil if read-only
	secret []byte
	format int // only a reader meets one that is not the current
	// Only the folder's owner has these.
	lock          *os.File
	stopFollowing func()
}

func newStore(dir string) *Store {
	d := &db.DB{Writer: db.ReadOnly{}, Path: filepath.Join(dir, databaseName)}
	return &Store{db: d, parts: store.New(d), format: currentFormat}
}

// Open opens dir for a sensor, creating or upgrading its database. It fails,
// leaving the data as it is, if another sensor has the folder or the database
// is damaged or from a newer release.
func Open(ctx context.Context, dir string) (_ *Store, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("create data folder: %w", err)
	}
	s := newStore(dir)
	defer func() {
		if err != nil {
			_ = s.Close()
		}
	}()
	if s.lock, err = lockFolder(dir); err != nil {
		return nil, err
	}
	s.db.Owner = true
	path := s.db.Path
	if err := checkOrphanedLog(path); err != nil {
		return nil, err
	}
	retention.DropBallastIfFull(dir)
	if err := createPrivate(path); err != nil {
		return nil, err
	}
	if err := prepare(ctx, path); err != nil {
		return nil, explain(path, err)
	}
	if err := s.startWriter(ctx); err != nil {
		return nil, explain(path, err)
	}
	if s.db.Readers, err = openDatabase(path, readerOptions, db.MaxReaders); err != nil {
		return nil, err
	}
	spillInto(ctx, s.db.Readers, dir)
	if err := s.loadSecret(ctx); err != nil {
		return nil, explain(path, err)
	}
	s.follow(ctx)
	return s, nil
}

// OpenReadOnly opens the database in dir, whether or not a sensor is writing to it.
// It reads an older format as it is.
func OpenReadOnly(ctx context.Context, dir string) (*Store, error) {
	s := newStore(dir)
	path := s.db.Path
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, cmp.Or(checkOrphanedLog(path), fmt.Errorf(
			"no database in %s: name a sensor's folder with --data, or start one with \"antlion serve\"", dir))
	} else if err != nil {
		return nil, err
	}
	readers, err := openDatabase(path, readerOptions, db.MaxReaders)
	if err != nil {
		return nil, err
	}
	s.db.Readers = readers
	if s.format, err = readFormat(ctx, readers); err == nil && s.format == 0 {
		err = errors.New(`it is not set up yet: start "antlion serve" on this folder once`)
	}
	if err != nil {
		return nil, errors.Join(explain(path, err), s.Close())
	}
	spillInto(ctx, readers, dir)
	if s.format == 1 {
		if err := s.reopenReaders(formatOneDriver); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	// The row is missing only until a sensor's first start has finished.
	if err := s.db.Row(ctx, selectSecret).Scan(&s.secret); err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, errors.Join(explain(path, err), s.Close())
	}
	return s, nil
}

// OpenForUpkeep opens the database in dir for a command that writes, whether or not a sensor is writing to it.
// It upgrades an older format.
func OpenForUpkeep(ctx context.Context, dir string) (*Store, error) {
	s, err := OpenReadOnly(ctx, dir)
	if err != nil {
		return nil, err
	}
	if err = s.upgrade(ctx); err == nil {
		err = s.startWriter(ctx)
	}
	if err != nil {
		return nil, errors.Join(explain(s.db.Path, err), s.Close())
	}
	s.parts.Rollups.CatchUp(ctx) // for those who only read, in case the sensor was killed
	return s, nil
}

// Explain adds the file's name and the way out to an error that comes of damage
// to the database. It returns any other error as it is.
func (s *Store) Explain(err error) error {
	if isDamage(err) {
		return explain(s.db.Path, err)
	}
	return err
}

// IsOutage reports whether a write failed because of the disk or the database, whatever it was that it wrote.
func IsOutage(err error) bool {
	if cause, ok := errors.AsType[sqlite3.Error](err); ok {
		ofTheWrite := []sqlite3.ErrNo{sqlite3.ErrConstraint, sqlite3.ErrTooBig, sqlite3.ErrMismatch, sqlite3.ErrError}
		return !slices.Contains(ofTheWrite, cause.Code)
	}
	_, system := errors.AsType[syscall.Errno](err)
	return system || errors.Is(err, retention.ErrLogHeld) || errors.Is(err, errClosed) ||
		errors.Is(err, db.ErrReadOnly) || isDamage(err)
}

// follow keeps the roll-ups up with the events until the store is closed.
func (s *Store) follow(ctx context.Context) {
	ctx = context.WithoutCancel(ctx)
	following, stop := context.WithCancel(ctx)
	var running sync.WaitGroup
	running.Go(func() { s.parts.Rollups.Follow(following) })
	s.stopFollowing = sync.OnceFunc(func() {
		stop()
		running.Wait()
		s.parts.Rollups.CatchUp(ctx)
	})
}

// Close waits for the write in progress and releases the folder.
func (s *Store) Close() error {
	if s.stopFollowing != nil {
		s.stopFollowing()
	}
	var errs []error
	// The writer closes last: only it can fold the write-ahead log into the database.
	if s.db.Readers != nil {
		errs = append(errs, s.db.Readers.Close())
	}
	if s.writer != nil {
		errs = append(errs, s.writer.close())
	}
	if s.lock != nil {
		_ = s.lock.Close()
	}
	return errors.Join(errs...)
}

// Parts is for Antlion's own packages, and may change in any release.
func (s *Store) Parts() *store.Parts { return s.parts }

// Secret returns the random bytes that this install's names and keys come from.
func (s *Store) Secret() []byte { return s.secret }

func (s *Store) loadSecret(ctx context.Context) error {
	fresh := make([]byte, secretSize)
	rand.Read(fresh)
	if err := s.db.Exec(ctx, `INSERT OR IGNORE INTO meta (key, value) VALUES ('secret', ?)`, fresh); err != nil {
		return err
	}
	return s.db.Row(ctx, selectSecret).Scan(&s.secret)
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
	if size := db.FileSize(log); size > 0 && db.FileSize(path) <= 1 {
		return fmt.Errorf("database %s is empty or missing, but its write-ahead log holds %d bytes: "+
			"put the database back, or move %s away and then restore a backup or start afresh", path, size, log)
	}
	return nil
}

func (s *Store) reopenReaders(driver string) error {
	readers, err := openWith(driver, s.db.Path, readerOptions, db.MaxReaders)
	if err != nil {
		return err
	}
	readers, s.db.Readers = s.db.Readers, readers
	return readers.Close()
}

const plainDriver = "sqlite3"

func openDatabase(path, options string, connections int) (*sql.DB, error) {
	return openWith(plainDriver, path, options, connections)
}

func openWith(driver, path, options string, connections int) (*sql.DB, error) {
	if err := checkOrphanedLog(path); err != nil {
		return nil, err
	}
	abs, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	// As a URI, so that a ? or # in the folder's name is not read as an option.
	uri := url.URL{Scheme: "file", Path: abs, RawQuery: options}
	pool, err := sql.Open(driver, uri.String())
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	return pool, nil
}
