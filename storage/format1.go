package storage

import (
	"database/sql"
	_ "embed"

	"github.com/mattn/go-sqlite3"
)

// formatOneDriver reads format 1, which a released sensor may be writing, with the statements of the current one.
const formatOneDriver = "antlion-format-1"

//go:embed format1.sql
var formatOneViews string

func init() {
	sql.Register(formatOneDriver, &sqlite3.SQLiteDriver{ConnectHook: func(conn *sqlite3.SQLiteConn) error {
		_, err := conn.Exec(formatOneViews, nil)
		return err
	}})
}
