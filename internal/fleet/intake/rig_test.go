package intake

import (
	"database/sql"
	"fmt"
	"log/slog"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/internal/personas"
	"antlion/internal/text/honeytoken"
	"antlion/storage"
)

const escape = `().__class__.__base__.__subclasses__()[133].__init__.__globals__["system"]("id")`

var noon = time.Now().UTC().Truncate(time.Hour).Add(-48 * time.Hour)

// A rig is an intake on a data folder of its own.
type rig struct {
	testing.TB
	*Intake
	store *storage.Store
	dir   string
}

func newRig(t testing.TB) *rig {
	r := &rig{TB: t, dir: t.TempDir()}
	var err error
	r.store, err = storage.Open(t.Context(), r.dir)
	r.must(err)
	t.Cleanup(func() { _ = r.store.Close() })
	r.restart()
	return r
}

func (r *rig) restart() {
	r.Intake = New(Config{Store: r.store, Workers: 2, Logger: slog.New(slog.DiscardHandler)})
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) add(want int, events ...*capture.Event) {
	r.Helper()
	if added, err := r.Add(r.Context(), events); added != want || err != nil {
		r.Fatalf("added %d, want %d: %v", added, want, err)
	}
}

func (r *rig) stored(e *capture.Event) *capture.Event {
	r.Helper()
	stored, err := r.store.Event(r.Context(), e.ID.String())
	r.must(err)
	return stored
}

// rows returns the sorted rows of some queries as text.
func (r *rig) rows(queries ...string) string {
	r.Helper()
	r.store.Parts().Rollups.CatchUp(r.Context()) // or else their tables may be behind
	db, err := sql.Open("sqlite3", filepath.Join(r.dir, "antlion.db"))
	r.must(err)
	defer db.Close()
	var lines []string
	for _, query := range queries {
		rows, err := db.Query(query)
		r.must(err)
		columns, _ := rows.Columns()
		for rows.Next() {
			values := make([]any, len(columns))
			for i := range values {
				values[i] = &values[i]
			}
			r.must(rows.Scan(values...))
			lines = append(lines, fmt.Sprint(values))
		}
		r.must(rows.Err())
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func (r *rig) everything() string {
	tables := strings.Fields(strings.NewReplacer("[", "", "]", "").Replace(r.rows(`SELECT name FROM sqlite_schema WHERE type = 'table'`)))
	for i, table := range tables {
		tables[i] = `SELECT '` + table + `', * FROM ` + table
	}
	return r.rows(tables...)
}

func event(sensor, source string, after time.Duration, payloads ...string) *capture.Event {
	from := netip.AddrPortFrom(netip.MustParseAddr(source), 40000)
	e := &capture.Event{
		ID: uuid.Must(uuid.NewV7()), Time: noon.Add(after), Sensor: sensor, Persona: "litellm",
		Source: from, Peer: from, Local: netip.MustParseAddrPort("203.0.113.1:4000"),
		Method: "POST", Target: "/x", Head: []byte("POST /x HTTP/1.1\r\nHost: a\r\n\r\n"), Status: 200, ReplyBody: []byte("data: 1\n"),
	}
	for _, text := range payloads {
		e.Submissions = append(e.Submissions, capture.Submission{Field: "body.code", Payload: &capture.Payload{Text: text}})
	}
	return e
}

func mint(sensor string) *honeytoken.Mint {
	secret := capture.HashOf(sensor)
	return honeytoken.NewMint(secret[:], nil, personas.Tokens())
}

func leak(sensor, source string, after time.Duration, tokens ...string) *capture.Event {
	e := event(sensor, source, after)
	e.TokensIssued = tokens
	return e
}

func bearing(sensor, source string, after time.Duration, value string) *capture.Event {
	e := event(sensor, source, after)
	e.Head = []byte("POST /x HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer " + value + "\r\n\r\n")
	return e
}
