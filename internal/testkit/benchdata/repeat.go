package benchdata

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
)

// changes gives, by column, the value of a row's copy in round r. Other columns are copied as they are.
type changes map[string]string

var ofEvent = changes{"event": "event + r.events"}

// repeated lists the tables of facts that gain rows with each round.
var repeated = []struct {
	table string
	changes
}{
	{"visits", changes{"id": "id + r.visits", "merged_into": "merged_into + r.visits", "first_seen": "first_seen + r.shift", "last_seen": "last_seen + r.shift"}},
	{"events", changes{"seq": "seq + r.events", "time": "time + r.shift", "visit": "visit + r.visits",
		"id": "unhex(format('%012x%s', (time + r.shift) / 1000, hex(substr(id, 7))))"}},
	{"event_payloads", ofEvent}, {"event_credentials", ofEvent}, {"event_files", ofEvent}, {"event_gaps", ofEvent},
}

// repeat adds the later rounds to a closed folder that holds the first.
func (t *Traffic) repeat(ctx context.Context, dir string) (err error) {
	path, err := filepath.Abs(filepath.Join(dir, "antlion.db"))
	if err != nil || t.rounds == 1 {
		return err
	}
	uri := url.URL{Scheme: "file", Path: path, RawQuery: "mode=rw&_journal_mode=OFF&_synchronous=OFF&_cache_size=-262144"}
	db, err := sql.Open("sqlite3", uri.String())
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	db.SetMaxOpenConns(1) // temporary tables belong to a connection

	script := []string{"PRAGMA threads = 2", fmt.Sprintf(`CREATE TEMP TABLE rounds AS
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < %d)
		SELECT i * %d AS shift, i * (SELECT max(seq) FROM events) AS events, i * (SELECT max(id) FROM visits) AS visits FROM n`,
		t.rounds, t.span.Microseconds())}
	for _, r := range repeated {
		statements, err := copyRows(ctx, db, r.table, r.changes)
		if err != nil {
			return fmt.Errorf("read the schema of %s: %w", r.table, err)
		}
		script = append(script, statements...)
	}
	for _, table := range []string{"payloads", "files"} {
		script = append(script, fmt.Sprintf("UPDATE %s SET count = count * %d, last_seen = last_seen + (SELECT max(shift) FROM rounds)", table, t.rounds))
	}
	for _, statement := range append(script, "PRAGMA journal_mode = WAL") {
		if _, err := db.ExecContext(ctx, statement); err != nil {
			return fmt.Errorf("%s: %w", statement, err)
		}
	}
	return nil
}

// copyRows returns the statements that repeat a table's rows. Its indexes are built anew, which is quicker than keeping them up.
func copyRows(ctx context.Context, db *sql.DB, table string, changed changes) ([]string, error) {
	var columns, drop, create string
	err := db.QueryRowContext(ctx, `SELECT (SELECT group_concat(name, ' ' ORDER BY cid) FROM pragma_table_info(?1)),
			ifnull(group_concat('DROP INDEX ' || name, ';'), ''), ifnull(group_concat(sql, ';'), '')
		FROM sqlite_schema WHERE type = 'index' AND tbl_name = ?1 AND sql IS NOT NULL`, table).Scan(&columns, &drop, &create)
	var values []string
	for column := range strings.FieldsSeq(columns) {
		values = append(values, cmp.Or(changed[column], `original."`+column+`"`))
	}
	return []string{
		drop,
		"CREATE TEMP TABLE original AS SELECT * FROM " + table,
		"INSERT INTO " + table + " SELECT " + strings.Join(values, ", ") + " FROM rounds r CROSS JOIN original",
		"DROP TABLE original",
		create,
	}, err
}
