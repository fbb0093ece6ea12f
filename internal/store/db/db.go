// Package db is what the packages of the store share: an open database's readers, the way to its one writer,
// and helpers to build statements and scan rows.
package db

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

// ErrNotFound means that nothing has the id or hash asked for.
var ErrNotFound = errors.New("not found")

// ErrReadOnly is the answer to a write on a [DB] that has no [Writer].
var ErrReadOnly = errors.New("the store is open read-only")

// A Writer owns the only connection that writes.
type Writer interface {
	// Write runs fn in a transaction that it may share with other writes, and returns after the commit.
	// fn runs again if a neighbour fails, so it must be safe to repeat. Once fn is accepted, ctx no longer matters.
	Write(ctx context.Context, fn func(*Tx) error) error
	// Alone runs fn between two transactions.
	Alone(ctx context.Context, fn func(*Tx) error) error
}

// A Gate runs a write of about size bytes, once there is room for it.
type Gate func(ctx context.Context, size int, write func() error) error

// A DB is an open database. It is safe for concurrent use.
type DB struct {
	Writer
	Path    string
	Readers *sql.DB
	// Owner says that this process holds the folder's lock: it is the sensor, and not a command beside it.
	Owner bool
	// Gate is nil unless there is a disk budget.
	Gate atomic.Pointer[Gate]
	// NewEvents fires after each commit of events by this process.
	NewEvents Signal
	// reads holds the function that cancels each query in progress.
	reads sync.Map
}

// ReadOnly is the [Writer] that refuses every write.
type ReadOnly struct{}

// Write fails.
func (ReadOnly) Write(context.Context, func(*Tx) error) error { return ErrReadOnly }

// Alone fails.
func (ReadOnly) Alone(context.Context, func(*Tx) error) error { return ErrReadOnly }

const (
	// LastCounted is an expression for the last event that is in the roll-ups.
	LastCounted = `(SELECT event FROM rollup_cursor)`
	// HeadEvents is a table of each head and event, in which a head is quickly found.
	HeadEvents = `(SELECT head, event FROM head_events UNION ALL SELECT head, seq FROM events WHERE seq > ` +
		LastCounted + `)`
)

// Wrap says what was being done when err happened. It is nil if err is.
func Wrap(err error, doing string, args ...any) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", fmt.Sprintf(doing, args...), err)
}

// Exec commits one statement.
func (d *DB) Exec(ctx context.Context, statement string, args ...any) error {
	return d.Write(ctx, func(tx *Tx) error { return tx.Exec(statement, args...) })
}

// Admit takes a write of what visitors send through the [Gate].
func (d *DB) Admit(ctx context.Context, size int, write func() error) error {
	if gate := d.Gate.Load(); gate != nil {
		return (*gate)(ctx, size, write)
	}
	return write()
}

// WriteWithin is Write by way of [DB.Admit].
func (d *DB) WriteWithin(ctx context.Context, size int, fn func(*Tx) error) error {
	return d.Admit(ctx, size, func() error { return d.Write(ctx, fn) })
}

// WriteInTurn is Write for work that can wait. SQLite keeps no queue for its
// lock, so this stays away for as long as it held it, and outwaits a busy sensor.
func (d *DB) WriteInTurn(ctx context.Context, fn func(*Tx) error) error {
	var locked time.Time
	for {
		err := d.Write(ctx, func(tx *Tx) error {
			locked = time.Now()
			return fn(tx)
		})
		if err == nil {
			break
		}
		if !IsBusy(err) {
			return err
		}
	}
	select {
	case <-time.After(time.Since(locked)):
	case <-ctx.Done():
	}
	return nil
}

// FileSize is 0 for a missing file: there is not always a write-ahead log.
func FileSize(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

// FreeBytes is what is left on the disk that holds path.
func FreeBytes(path string) (int64, error) {
	var disk unix.Statfs_t
	err := unix.Statfs(path, &disk)
	return int64(disk.Bavail * uint64(disk.Bsize)), err
}
