package benchdata

import (
	"database/sql"
	"path/filepath"
	"strings"
	"testing"
)

// A new table or column that the writer derives from events fails this test until repeat knows of it.
func TestRepeatedRoundsAreWhatTheWriterStores(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	traffic, written, copied := NewTraffic(180, 30), t.TempDir(), t.TempDir()
	check(traffic.write(t.Context(), written, traffic.Len(), 1))
	check(traffic.write(t.Context(), copied, traffic.round, 1))
	check(traffic.repeat(t.Context(), copied))
	check(traffic.write(t.Context(), copied, 0, 0))

	db, err := sql.Open("sqlite3", filepath.Join(written, "antlion.db"))
	check(err)
	defer db.Close()
	db.SetMaxOpenConns(1)
	_, err = db.ExecContext(t.Context(), "ATTACH ? AS copied", filepath.Join(copied, "antlion.db"))
	check(err)
	var tables string
	check(db.QueryRowContext(t.Context(), `SELECT group_concat(name, ' ') FROM sqlite_schema
		WHERE type = 'table' AND name != 'meta'`).Scan(&tables))
	selections := map[string]string{"sqlite_schema": "name, sql"}
	for table := range strings.FieldsSeq(tables) {
		selections[table] = "*"
	}
	for table, columns := range selections {
		want, got := "SELECT "+columns+" FROM main."+table, "SELECT "+columns+" FROM copied."+table
		var missing, extra int
		check(db.QueryRowContext(t.Context(), "SELECT (SELECT count(*) FROM ("+want+" EXCEPT "+got+")), (SELECT count(*) FROM ("+got+" EXCEPT "+want+"))").Scan(&missing, &extra))
		if missing+extra > 0 {
			t.Errorf("%s lacks %d rows and has %d others", table, missing, extra)
		}
	}
}
