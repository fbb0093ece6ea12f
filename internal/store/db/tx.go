package db

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/mattn/go-sqlite3"
)

// maxCachedIDs bounds the memory that saves look-ups of repeated rows.
const maxCachedIDs = 8192

// A Tx is the writer's connection, usually inside a transaction. It prepares each
// statement once, so statements must be constants.
type Tx struct {
	Conn       *sql.Conn
	statements map[string]*sql.Stmt
	// IDs maps a comparable description of a row to its id. Whoever deletes or changes such rows must purge it.
	IDs *simplelru.LRU[any, int64]
}

// NewTx takes over a connection.
func NewTx(conn *sql.Conn) *Tx {
	ids, _ := simplelru.NewLRU[any, int64](maxCachedIDs, nil) // fails only for a size below 1
	return &Tx{conn, map[string]*sql.Stmt{}, ids}
}

// Begin takes the write lock.
func (tx *Tx) Begin() error { return tx.Exec(`BEGIN IMMEDIATE`) }

// End commits, or rolls back if err is set or the commit fails.
// No statement may follow a failed one: SQLite may have rolled back, and would then commit each alone.
func (tx *Tx) End(err error) error {
	if err == nil {
		err = tx.Exec(`COMMIT`)
	}
	if err != nil {
		_ = tx.Exec(`ROLLBACK`) // SQLite may have done so already
		tx.IDs.Purge()
	}
	return err
}

// Close gives the connection back.
func (tx *Tx) Close() {
	for _, stmt := range tx.statements {
		_ = stmt.Close()
	}
	_ = tx.Conn.Close()
}

func (tx *Tx) prepare(statement string) (*sql.Stmt, error) {
	if stmt, ok := tx.statements[statement]; ok {
		return stmt, nil
	}
	stmt, err := tx.Conn.PrepareContext(context.Background(), statement)
	if err == nil {
		tx.statements[statement] = stmt
	}
	return stmt, err
}

func (tx *Tx) exec(statement string, args []any, outcome func(sql.Result) (int64, error)) (int64, error) {
	stmt, err := tx.prepare(statement)
	if err != nil {
		return 0, err
	}
	result, err := stmt.Exec(args...)
	if err != nil {
		return 0, err
	}
	return outcome(result)
}

// Exec runs a statement.
func (tx *Tx) Exec(statement string, args ...any) error {
	_, err := tx.Changes(statement, args...)
	return err
}

// ExecEach runs statements in order, all with the same parameters.
func (tx *Tx) ExecEach(statements []string, args ...any) error {
	for _, statement := range statements {
		if err := tx.Exec(statement, args...); err != nil {
			return err
		}
	}
	return nil
}

// Insert runs an INSERT and returns the new row's id.
func (tx *Tx) Insert(statement string, args ...any) (int64, error) {
	return tx.exec(statement, args, sql.Result.LastInsertId)
}

// Changes runs a statement and reports whether it changed a row.
func (tx *Tx) Changes(statement string, args ...any) (bool, error) {
	changed, err := tx.exec(statement, args, sql.Result.RowsAffected)
	return changed > 0, err
}

// A Row is a [sql.Row], or the error that came in its place.
type Row interface{ Scan(into ...any) error }

type noRow struct{ err error }

func (r noRow) Scan(...any) error { return r.err }

// Row runs a statement that has one row.
func (tx *Tx) Row(statement string, args ...any) Row {
	stmt, err := tx.prepare(statement)
	if err != nil {
		return noRow{err}
	}
	return stmt.QueryRow(args...)
}

// Each calls scan on each row of a statement.
func (tx *Tx) Each(scan func(*sql.Rows) error, statement string, args ...any) error {
	stmt, err := tx.prepare(statement)
	if err != nil {
		return err
	}
	rows, err := stmt.Query(args...)
	if err != nil {
		return err
	}
	return scanRows(rows, scan)
}

// Pragma steps through every row, since some do their work a row at a time.
// It is not prepared for reuse: others take effect as they are compiled.
func (tx *Tx) Pragma(text string) error {
	rows, err := tx.Conn.QueryContext(context.Background(), `PRAGMA `+text)
	if err != nil {
		return err
	}
	return scanRows(rows, func(*sql.Rows) error { return nil })
}

// Briefly runs fn with only a short wait for other processes' locks, since replies wait meanwhile.
func (tx *Tx) Briefly(fn func() error) error {
	if err := tx.Pragma(`busy_timeout = 20`); err != nil {
		return err
	}
	return errors.Join(fn(), tx.Pragma(`busy_timeout = 5000`))
}

// IsBusy reports whether err says that another process holds the lock.
func IsBusy(err error) bool {
	cause, _ := errors.AsType[sqlite3.Error](err)
	return cause.Code == sqlite3.ErrBusy
}

// A Distinct table holds each distinct row once.
type Distinct struct {
	// Find takes the columns that identify a row, and Insert those and then the rest.
	Find, Insert string
}

// Find returns the id of the row that key describes, or 0.
// Each table's keys must have a type of their own. A cached row costs no allocation.
func Find[K comparable](tx *Tx, table Distinct, key K, columns func() []any) (int64, error) {
	if id, ok := tx.IDs.Get(key); ok {
		return id, nil
	}
	var id int64
	err := tx.Row(table.Find, columns()[:strings.Count(table.Find, "?")]...).Scan(&id)
	if errors.Is(err, sql.ErrNoRows) {
		return 0, nil
	} else if err == nil {
		tx.IDs.Add(key, id)
	}
	return id, err
}

// Intern is [Find], but adds the row if it is new.
func Intern[K comparable](tx *Tx, table Distinct, key K, columns func() []any) (int64, error) {
	id, err := Find(tx, table, key, columns)
	if err == nil && id == 0 {
		if id, err = tx.Insert(table.Insert, columns()...); err == nil {
			tx.IDs.Add(key, id)
		}
	}
	return id, err
}
