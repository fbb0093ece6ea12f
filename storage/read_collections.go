package storage

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"antlion/capture"
	"antlion/internal/query"
)

// maxListedCredential is how many bytes of a user name or a secret a list holds.
const maxListedCredential = 4096

// A Bookmark is a place in a list that runs from the latest to the earliest.
// The zero Bookmark is its start, and also what follows its last page.
type Bookmark struct{ Micros, Row int64 }

// pageAfter returns the ids of one page of a table t, ordered by a column of times.
func (s *Store) pageAfter(ctx context.Context, table, column string, where clause, after Bookmark, limit int) (ids []int64, next Bookmark, err error) {
	if after != (Bookmark{}) {
		where = allOf(bind("t."+column+" <= ? AND (t."+column+" < ? OR t.id < ?)", after.Micros, after.Micros, after.Row), where)
	}
	c := compose("SELECT t."+column+", t.id FROM "+table+" t WHERE %s ORDER BY 1 DESC, 2 DESC %s", where, bind("LIMIT ?", limit+1))
	var last Bookmark
	err = s.eachRow(ctx, func(rows *sql.Rows) error {
		if len(ids) == limit {
			next = last
			return nil
		}
		err := rows.Scan(&last.Micros, &last.Row)
		ids = append(ids, last.Row)
		return err
	}, c.text, c.args...)
	if err != nil {
		return nil, next, fmt.Errorf("search %s: %w", table, err)
	}
	return ids, next, nil
}

// collectRows scans each row of a statement into the columns of a new T. The list is never nil.
func collectRows[T any](ctx context.Context, s *Store, what string, columns func(*T) []any, statement string, args ...any) ([]T, error) {
	items := []T{}
	err := s.eachRow(ctx, func(rows *sql.Rows) error {
		var item T
		err := rows.Scan(columns(&item)...)
		items = append(items, item)
		return err
	}, statement, args...)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", what, err)
	}
	return items, nil
}

// An IndicatorRecord is a URL, domain or address, and the tally of the payloads that name it.
type IndicatorRecord struct {
	Value               string
	Payloads            int
	FirstSeen, LastSeen time.Time
}

// IndicatorPage returns a page of the indicators that contain part, the most recently seen first.
func (s *Store) IndicatorPage(ctx context.Context, part string, after Bookmark, limit int) ([]IndicatorRecord, Bookmark, error) {
	where := always
	if part != "" {
		where = matches("t.value", query.Term{Text: part})
	}
	ids, next, err := s.pageAfter(ctx, "indicator_totals", "last_seen", where, after, limit)
	if err != nil {
		return nil, next, err
	}
	found, err := collectRows(ctx, s, "indicators", func(i *IndicatorRecord) []any {
		return []any{&i.Value, &i.Payloads, timeColumn{&i.FirstSeen}, timeColumn{&i.LastSeen}}
	}, `SELECT t.value, t.count, t.first_seen, t.last_seen FROM json_each(?) wanted CROSS JOIN indicator_totals t ON t.id = wanted.value`, idList(ids))
	return found, next, err
}

// A CredentialRecord is a credential and the tally of the events that tried it.
type CredentialRecord struct {
	capture.Credential
	// Truncated says that only the start of the user name or the secret is here.
	Truncated           bool
	Honeytoken          bool
	Count               int
	FirstSeen, LastSeen time.Time
}

// CredentialPage returns a page of the credentials whose user name or secret
// contains part, the most recently tried first.
func (s *Store) CredentialPage(ctx context.Context, part string, after Bookmark, limit int) ([]CredentialRecord, Bookmark, error) {
	where := always
	if t := (query.Term{Text: part}); part != "" {
		where = eventsFirst.refers("t.id", "credentials c", "c.id", anyOf(matches("c.username", t), matches("c.secret", t)))
	}
	ids, next, err := s.pageAfter(ctx, "credential_totals", "last_seen", where, after, limit)
	if err != nil {
		return nil, next, err
	}
	found, err := collectRows(ctx, s, "credentials", func(c *CredentialRecord) []any {
		return []any{&c.Kind, &c.Username, &c.Secret, &c.Truncated, &c.Honeytoken, &c.Count, timeColumn{&c.FirstSeen}, timeColumn{&c.LastSeen}}
	}, `SELECT c.kind, ifnull(substr(CAST(c.username AS BLOB), 1, ?1), ''), ifnull(substr(CAST(c.secret AS BLOB), 1, ?1), ''),
			max(octet_length(c.username), octet_length(c.secret)) > ?1,
			EXISTS (SELECT 1 FROM honeytokens WHERE value IN (c.secret, c.username)), t.count, t.first_seen, t.last_seen
		FROM json_each(?2) wanted CROSS JOIN credential_totals t ON t.id = wanted.value CROSS JOIN credentials c ON c.id = t.id`,
		maxListedCredential, idList(ids))
	return found, next, err
}

// FilePage returns a page of what [Store.Files] yields.
func (s *Store) FilePage(ctx context.Context, q query.Node, after Bookmark, limit int) ([]FileRecord, Bookmark, error) {
	ids, next, err := s.pageAfter(ctx, "files", "last_seen", fileFilter("t", q), after, limit)
	if err != nil {
		return nil, next, err
	}
	files, err := s.loadFiles(ctx, ids)
	return files, next, err
}

// GapTotals returns the gaps whose name contains part, in no order, each
// counted over all events. The store keeps only so many gaps.
func (s *Store) GapTotals(ctx context.Context, part string) ([]GapRecord, error) {
	where := always
	if part != "" {
		where = matches("g.name", query.Term{Text: part})
	}
	c := compose(`SELECT g.kind, g.name, t.visitors, t.count, t.last_seen, t.example FROM gap_totals t CROSS JOIN gaps g USING (id) WHERE %s`, where)
	return collectRows(ctx, s, "gaps", func(g *GapRecord) []any {
		return []any{&g.Kind, &g.Name, &g.Visitors, &g.Count, timeColumn{&g.LastSeen}, &g.Example}
	}, c.text, c.args...)
}

// StepPayloadStarts returns the first size bytes of each payload in a timeline.
func (s *Store) StepPayloadStarts(ctx context.Context, steps []Step, size int) (map[capture.Hash]string, error) {
	var seqs []int64
	for _, step := range steps {
		seqs = append(seqs, step.Event.Seq)
	}
	found, err := collectRows(ctx, s, "a visit's payloads", func(p *capture.Payload) []any { return []any{hashColumn{&p.Hash}, &p.Text} },
		`SELECT p.sha256, ifnull(substr(t.text, 1, ?), '') FROM payloads p CROSS JOIN payload_texts t ON t.payload = p.id
		WHERE p.id IN (SELECT payload FROM event_payloads WHERE event IN (SELECT value FROM json_each(?)))`, size, idList(seqs))
	starts := map[capture.Hash]string{}
	for _, p := range found {
		starts[p.Hash] = p.Text
	}
	return starts, err
}
