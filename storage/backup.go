package storage

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/mattn/go-sqlite3"
)

// backupStepPages are copied between syncs. A backup that left gigabytes for
// one sync would hold up the sensor's own, and with them its replies.
const backupStepPages = 1024

// CopyDatabase copies the database of the folder from, as it is at one instant,
// into the folder to, which must have none. It checks the copy and returns the
// number of events in it. A sensor may be writing meanwhile, and is not blocked.
// An older format is copied as it is. Progress is in bytes; the check follows the last call.
func CopyDatabase(ctx context.Context, to, from string, progress func(done, total int64)) (events int64, err error) {
	source, target := filepath.Join(from, databaseName), filepath.Join(to, databaseName)
	if _, err := os.Stat(source); errors.Is(err, fs.ErrNotExist) {
		return 0, fmt.Errorf("no database in %s: name a sensor's folder with --data", from)
	}
	file, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	want, err := copySnapshot(ctx, file, source, progress)
	if err == nil {
		err = checkCopy(ctx, target, want)
	}
	if isDamage(err) {
		return 0, explain(source, err)
	} else if err != nil {
		return 0, fmt.Errorf("copy database %s: %w", source, err)
	}
	return want.events, file.Sync()
}

// A census is what a copy must share with its source.
type census struct {
	events int64
	secret string
}

func (c *census) take(ctx context.Context, conn *sql.Conn) error {
	return conn.QueryRowContext(ctx, `SELECT (SELECT count(*) FROM events), coalesce((`+selectSecret+`), '')`).Scan(&c.events, &c.secret)
}

func copySnapshot(ctx context.Context, target *os.File, source string, progress func(done, total int64)) (c census, err error) {
	db, err := openDatabase(source, readerOptions, 1)
	if err != nil {
		return c, err
	}
	defer db.Close()
	if _, err := readFormat(ctx, db); err != nil {
		return c, err
	}
	from, err := db.Conn(ctx)
	if err != nil {
		return c, err
	}
	defer from.Close()
	// Outside a transaction the copy would start again at each of the sensor's commits.
	var pageSize int64
	if _, err := from.ExecContext(ctx, `BEGIN`); err != nil {
		return c, err
	}
	if err := errors.Join(c.take(ctx, from), from.QueryRowContext(ctx, `PRAGMA page_size`).Scan(&pageSize)); err != nil {
		return c, err
	}
	return c, withConnection(ctx, target.Name(), func(to *sql.Conn) error {
		return copyPages(to, from, func(done, total int) error {
			progress(int64(done)*pageSize, int64(total)*pageSize)
			return errors.Join(ctx.Err(), target.Sync())
		})
	})
}

// copyPages keeps what VACUUM INTO would not: row ids, and the header that asks for a write-ahead log.
func copyPages(to, from *sql.Conn, stepped func(done, total int) error) error {
	return to.Raw(func(target any) error {
		return from.Raw(func(source any) error {
			backup, err := target.(*sqlite3.SQLiteConn).Backup("main", source.(*sqlite3.SQLiteConn), "main")
			if err != nil {
				return err
			}
			for done := false; !done && err == nil; {
				if done, err = backup.Step(backupStepPages); err == nil {
					err = stepped(backup.PageCount()-backup.Remaining(), backup.PageCount())
				}
			}
			if finished := backup.Finish(); err == nil {
				return finished
			}
			return err
		})
	})
}

func checkCopy(ctx context.Context, path string, want census) error {
	return withConnection(ctx, path, func(conn *sql.Conn) error {
		var report string
		if err := conn.QueryRowContext(ctx, `PRAGMA integrity_check(1)`).Scan(&report); err != nil {
			return err
		}
		if report != "ok" {
			return fmt.Errorf("%w: %q", errDamaged, report)
		}
		var got census
		if err := got.take(ctx, conn); err != nil {
			return err
		}
		if got != want {
			return fmt.Errorf("the copy differs in its secret or its events (%d of %d)", got.events, want.events)
		}
		return nil
	})
}

// withConnection opens path for writing, since only a writer removes the log files when it closes.
func withConnection(ctx context.Context, path string, use func(*sql.Conn) error) error {
	db, err := openDatabase(path, writerOptions, 1)
	if err != nil {
		return err
	}
	conn, err := db.Conn(ctx)
	if err == nil {
		err = errors.Join(use(conn), conn.Close())
	}
	return errors.Join(err, db.Close())
}
