package retention_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/mattn/go-sqlite3"

	"antlion/internal/store/db"
	"antlion/internal/store/retention"
	"antlion/internal/testkit/storetest"
)

// A noting connector records each statement that is prepared, with its number of parameters.
type noting struct {
	driver.Conn
	statements map[string]int
}

func (n noting) Connect(context.Context) (driver.Conn, error) { return n, nil }

func (noting) Driver() driver.Driver { return &sqlite3.SQLiteDriver{} }

func (n noting) Prepare(statement string) (driver.Stmt, error) {
	prepared, err := n.Conn.Prepare(statement)
	if err == nil {
		n.statements[statement] = prepared.NumInput()
	}
	return prepared, err
}

// statementsOfARemoval returns all that it takes to count, grade and remove events, in whichever package.
func statementsOfARemoval(t *testing.T, s *storetest.Store) map[string]int {
	file, err := (&sqlite3.SQLiteDriver{}).Open(s.Path)
	s.Must(err)
	notes := noting{file, map[string]int{}}
	pool := sql.OpenDB(notes)
	defer pool.Close()
	conn, err := pool.Conn(t.Context())
	s.Must(err)
	tx := db.NewTx(conn)
	defer tx.Close()

	var seqs string
	s.Must(tx.Row(`SELECT json_group_array(seq) FROM events`).Scan(&seqs))
	s.Must(tx.Begin(), tx.Exec(`DELETE FROM counted_techniques`))
	s.Must(tx.Exec(`UPDATE rollup_cursor SET event = 0, payload = 0`))
	clear(notes.statements)
	_, err = retention.GradePage(tx, 1<<20)
	s.Must(err, retention.RemoveEvents(tx, seqs, true, smallBudget), tx.Exec(`ROLLBACK`))
	return notes.statements
}

// Without its index, a step of removal would read a whole table while replies wait.
func TestRemovalScansNoTable(t *testing.T) {
	s, _ := storetest.Fill(t, 30)
	// These are lists that were passed in, results of subqueries, and tables of one row.
	harmless := regexp.MustCompile(
		`VIRTUAL TABLE|^SCAN (d|g|gone|retention|rollup_cursor|\(subquery-\d+\)|CONSTANT ROW)$|retention_unused`)
	statements := statementsOfARemoval(t, s)
	all := strings.Join(slices.Collect(maps.Keys(statements)), "\n")
	for _, table := range strings.Fields(`events rollup_paths indicator_totals feed_ledger merge_removed`) {
		if !strings.Contains(all, "DELETE FROM "+table) {
			t.Errorf("no statement removes from %s", table)
		}
	}
	for statement, parameters := range statements {
		s.Must(s.Retention.DB().Each(t.Context(), func(rows *sql.Rows) error {
			var step string
			err := rows.Scan(new(int), new(int), new(int), &step)
			scans := strings.HasPrefix(step, "SCAN") || strings.Contains(step, "AUTOMATIC") ||
				strings.HasSuffix(step, "(role=?)") || strings.HasSuffix(step, "(kind=?)")
			if scans && !harmless.MatchString(step) {
				t.Errorf("%s in %s", step, strings.Join(strings.Fields(statement), " "))
			}
			return err
		}, `EXPLAIN QUERY PLAN `+statement, slices.Repeat([]any{"[1]"}, parameters)...))
	}
}
