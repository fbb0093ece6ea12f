package db

import (
	"context"
	"database/sql"
)

// MaxReaders is how many queries run at once.
const MaxReaders = 4

// Row runs a statement that has one row.
func (d *DB) Row(ctx context.Context, statement string, args ...any) *sql.Row {
	return d.Readers.QueryRowContext(ctx, statement, args...)
}

// Each calls scan on each row of a statement. scan must not query the store,
// since the statement holds one of its few connections.
func (d *DB) Each(ctx context.Context, scan func(*sql.Rows) error, statement string, args ...any) error {
	// A context that cannot end is left so: its owner chose speed, for a short query.
	if ctx.Done() != nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithCancel(ctx)
		d.reads.Store(ctx, cancel)
		defer d.reads.Delete(ctx)
		defer cancel()
	}
	rows, err := d.Readers.QueryContext(ctx, statement, args...)
	if err != nil {
		return err
	}
	return scanRows(rows, scan)
}

// InterruptReads ends this process's queries in progress.
func (d *DB) InterruptReads() {
	for _, cancel := range d.reads.Range {
		cancel.(context.CancelFunc)()
	}
}

func scanRows(rows *sql.Rows, scan func(*sql.Rows) error) error {
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// Into returns a scan function that adds an item to list for each row. columns says where in it they go.
func Into[T any](list *[]T, columns func(*T) []any) func(*sql.Rows) error {
	return func(rows *sql.Rows) error {
		var item T
		err := rows.Scan(columns(&item)...)
		*list = append(*list, item)
		return err
	}
}

// Values is [Into] for rows of one column.
func Values[T any](list *[]T) func(*sql.Rows) error {
	return Into(list, func(value *T) []any { return []any{value} })
}

// Rows returns a statement's rows as a list, which is never nil. An error names what they are.
func Rows[T any](
	ctx context.Context, d *DB, what string, columns func(*T) []any, statement string, args ...any,
) ([]T, error) {
	items := []T{}
	if err := d.Each(ctx, Into(&items, columns), statement, args...); err != nil {
		return nil, Wrap(err, "read %s", what)
	}
	return items, nil
}

// IDs runs a statement whose rows are one integer each.
func (d *DB) IDs(ctx context.Context, statement string, args ...any) (ids []int64, err error) {
	err = d.Each(ctx, Values(&ids), statement, args...)
	return ids, err
}

// Only returns the one row that was asked for, or [ErrNotFound].
func Only[T any](rows []T, err error) (*T, error) {
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, ErrNotFound
	}
	return &rows[0], nil
}
