package storage

import (
	"context"
	"database/sql"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path/filepath"
	"strings"
	"time"

	"github.com/mattn/go-sqlite3"
)

// The folder migrations/N makes format N from the one before. Its files, one for
// each topic, run in the order of their names. A released folder never changes.
//
//go:embed migrations/*/*.sql
var migrationFiles embed.FS

const (
	currentFormat = 2
	upgradeWait   = 3 * time.Second
	// applicationID marks the file as ours: "Antl".
	applicationID = 0x416e746c
	// maxCheckTime bounds the search for damage at start-up, which would keep a
	// sensor with gigabytes of history off the network for minutes.
	maxCheckTime = 3 * time.Second
)

var errDamaged = errors.New("damaged pages")

// prepare checks the database and then brings it up to the current format.
func prepare(ctx context.Context, path string) (err error) {
	db, err := openDatabase(path, writerOptions, 1)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	format, err := readFormat(ctx, db)
	if err != nil {
		return err
	}
	if err := checkPages(ctx, db); err != nil {
		return err
	}
	setup := `PRAGMA journal_mode = WAL`
	if format == 0 { // space can be returned to the system only if that is chosen before the first table
		setup = fmt.Sprintf(`PRAGMA auto_vacuum = INCREMENTAL; PRAGMA application_id = %d; %s`, applicationID, setup)
	}
	if _, err := db.ExecContext(ctx, setup); err != nil {
		return err
	}
	for existed := format > 0; format < currentFormat; format++ {
		if existed {
			slog.Info("upgrading the database, after which older releases refuse it", "path", path, "format", format+1)
		}
		if err := migrateTo(ctx, db, format+1); err != nil {
			return fmt.Errorf("upgrade from format %d, which needs about 25 bytes of free disk for each event: %w",
				format, err)
		}
	}
	return nil
}

// upgrade is prepare for a process that does not own the folder. Whoever has it may be upgrading it too.
func (s *Store) upgrade(ctx context.Context) error {
	for deadline := time.Now().Add(upgradeWait); s.format < currentFormat; time.Sleep(upgradeWait / 100) {
		lock, err := lockFolder(filepath.Dir(s.db.Path))
		switch {
		case err == nil:
			err = errors.Join(prepare(ctx, s.db.Path), lock.Close())
		case errors.Is(err, errInUse) && time.Now().Before(deadline):
			err = nil
		case errors.Is(err, errInUse):
			err = errors.New("it has an older format, and another process has the folder: " +
				"if that is a sensor of an older release, restart it with this one")
		}
		if err == nil {
			err = s.reopenReaders(plainDriver)
		}
		if err == nil {
			s.format, err = readFormat(ctx, s.db.Readers)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// migrateTo commits one format's migrations together with its number.
func migrateTo(ctx context.Context, db *sql.DB, format int) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	names, _ := fs.Glob(migrationFiles, fmt.Sprintf("migrations/%d/*.sql", format)) // fails only for a bad pattern
	for _, name := range names {
		script, err := migrationFiles.ReadFile(name)
		if err == nil {
			_, err = tx.ExecContext(ctx, string(script))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	if _, err := tx.ExecContext(ctx, fmt.Sprintf(`PRAGMA user_version = %d`, format)); err != nil {
		return err
	}
	return tx.Commit()
}

// readFormat refuses a database that this release must not touch. It writes nothing.
func readFormat(ctx context.Context, db *sql.DB) (format int, err error) {
	var application, tables int
	var hasEvents bool
	err = db.QueryRowContext(ctx, `SELECT (SELECT * FROM pragma_application_id), (SELECT * FROM pragma_user_version),
		count(*), count(*) FILTER (WHERE name = 'events') FROM sqlite_schema`).
		Scan(&application, &format, &tables, &hasEvents)
	switch {
	case err != nil:
		return 0, err
	case application != applicationID && tables > 0, format < 0:
		return 0, errors.New("it belongs to another program: choose another folder with --data")
	case format > currentFormat:
		return 0, fmt.Errorf("it was written by a newer version of Antlion (format %d; this one reads up to %d): "+
			"upgrade Antlion", format, currentFormat)
	case format == 0 && hasEvents:
		return 1, nil // the first release wrote the number after the commit, and may have been stopped between them
	}
	return format, nil
}

func checkPages(ctx context.Context, db *sql.DB) error {
	limited, cancel := context.WithTimeout(ctx, maxCheckTime)
	defer cancel()
	var report string
	switch err := db.QueryRowContext(limited, `PRAGMA quick_check(1)`).Scan(&report); {
	case err != nil && limited.Err() != nil:
		return ctx.Err()
	case err != nil:
		return err
	case report != "ok":
		return fmt.Errorf("%w: %s", errDamaged, strings.Join(strings.Fields(report), " "))
	}
	return nil
}

func isDamage(err error) bool {
	cause, _ := errors.AsType[sqlite3.Error](err)
	_, garbled := errors.AsType[*json.SyntaxError](err) // SQLite does not check the inside of a value
	return garbled || errors.Is(err, errDamaged) || cause.Code == sqlite3.ErrCorrupt || cause.Code == sqlite3.ErrNotADB
}

// explain names the file and, for damage, the way out.
func explain(path string, err error) error {
	if isDamage(err) {
		return fmt.Errorf("database %s is corrupt (%w): restore a backup, or move the file away to start afresh", path, err)
	}
	return fmt.Errorf("open database %s: %w", path, err)
}
