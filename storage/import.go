package storage

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"antlion/internal/store/db"
)

// OpenForImport opens dir, creating it if need be, or joins the process that has it.
func OpenForImport(ctx context.Context, dir string) (*Store, error) {
	s, err := Open(ctx, dir)
	if errors.Is(err, errInUse) {
		return OpenForUpkeep(ctx, dir)
	}
	return s, err
}

// OpenForeignCopy opens a scratch copy of a database that may come from a taken
// sensor. It changes the copy: it drops its triggers.
func OpenForeignCopy(ctx context.Context, dir string) (*Store, error) {
	path := filepath.Join(dir, databaseName)
	err := withConnection(ctx, path, func(conn *sql.Conn) error { return disarm(ctx, conn) })
	if err != nil {
		return nil, fmt.Errorf("read database %s: %w", path, err)
	}
	s, err := OpenReadOnly(ctx, dir)
	if err != nil {
		return nil, err
	}
	if err := checkPages(ctx, s.db.Readers); err != nil {
		return nil, errors.Join(fmt.Errorf("read database %s: %w", path, err), s.Close())
	}
	return s, nil
}

// disarm leaves no SQL of the file's own that reading it would run.
func disarm(ctx context.Context, conn *sql.Conn) error {
	var triggers []string
	var hasEvents, hasViews bool
	err := conn.QueryRowContext(ctx, `SELECT json_group_array(name) FILTER (WHERE type = 'trigger'),
		count(*) FILTER (WHERE name = 'events') > 0,
		count(*) FILTER (WHERE type != 'trigger' AND NOT ifnull(rootpage, 0)) > 0
		FROM sqlite_schema`).Scan(db.JSON(&triggers), &hasEvents, &hasViews)
	switch {
	case err != nil:
		return err
	case !hasEvents || hasViews:
		return errors.New("it does not have the tables that Antlion writes")
	}
	drops := []string{`BEGIN`}
	for _, name := range triggers {
		drops = append(drops, `DROP TRIGGER "`+strings.ReplaceAll(name, `"`, `""`)+`"`)
	}
	_, err = conn.ExecContext(ctx, strings.Join(append(drops, `COMMIT`), ";"))
	return err
}
