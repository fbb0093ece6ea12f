package search

import (
	"context"
	"database/sql"
	"time"

	"antlion/capture"
	"antlion/internal/query"
	"antlion/internal/store/db"
)

// maxListedCredential is how many bytes of a user name or a secret a list holds.
const maxListedCredential = 4096

// A Bookmark is a place in a list that runs from the latest to the earliest.
// The zero Bookmark is its start, and also what follows its last page.
type Bookmark struct{ Micros, Row int64 }

// pageAfter returns the ids of one page of a table t, ordered by a column of times.
func (s *Store) pageAfter(
	ctx context.Context, table, column string, where db.Clause, after Bookmark, limit int,
) (ids []int64, next Bookmark, err error) {
	if after != (Bookmark{}) {
		where = db.AllOf(db.Bind("t."+column+" <= ? AND (t."+column+" < ? OR t.id < ?)", after.Micros, after.Micros,
			after.Row), where)
	}
	c := db.Compose("SELECT t."+column+", t.id FROM "+table+" t WHERE %s ORDER BY 1 DESC, 2 DESC %s", where,
		db.Bind("LIMIT ?", limit+1))
	var last Bookmark
	err = s.db.Each(ctx, func(rows *sql.Rows) error {
		if len(ids) == limit {
			next = last
			return nil
		}
		err := rows.Scan(&last.Micros, &last.Row)
		ids = append(ids, last.Row)
		return err
	}, c.Text, c.Args...)
	return ids, next, db.Wrap(err, "search %s", table)
}

// An IndicatorRecord is a URL, domain or address, and the tally of the payloads that name it.
type IndicatorRecord struct {
	Value               string
	Payloads            int
	FirstSeen, LastSeen time.Time
}

// IndicatorPage returns a page of the indicators that contain part, the most recently seen first.
func (s *Store) IndicatorPage(
	ctx context.Context, part string, after Bookmark, limit int,
) ([]IndicatorRecord, Bookmark, error) {
	where := db.Always
	if part != "" {
		where = matches("t.value", query.Term{Text: part})
	}
	s.rollups.CatchUp(ctx)
	ids, next, err := s.pageAfter(ctx, "indicator_totals", "last_seen", where, after, limit)
	if err != nil {
		return nil, next, err
	}
	found, err := db.Rows(ctx, s.db, "indicators", func(i *IndicatorRecord) []any {
		return []any{&i.Value, &i.Payloads, db.Time(&i.FirstSeen), db.Time(&i.LastSeen)}
	}, `SELECT t.value, t.count, t.first_seen, t.last_seen FROM json_each(?) wanted CROSS JOIN indicator_totals t
		ON t.id = wanted.value`, db.JSONList(ids))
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
func (s *Store) CredentialPage(
	ctx context.Context, part string, after Bookmark, limit int,
) ([]CredentialRecord, Bookmark, error) {
	where := db.Always
	if t := (query.Term{Text: part}); part != "" {
		where = eventsFirst.refers("t.id", "credentials c", "c.id", db.AnyOf(matches("c.username", t),
			matches("c.secret", t)))
	}
	s.rollups.CatchUp(ctx)
	ids, next, err := s.pageAfter(ctx, "credential_totals", "last_seen", where, after, limit)
	if err != nil {
		return nil, next, err
	}
	found, err := db.Rows(ctx, s.db, "credentials", func(c *CredentialRecord) []any {
		return []any{&c.Kind, &c.Username, &c.Secret, &c.Truncated, &c.Honeytoken, &c.Count, db.Time(&c.FirstSeen),
			db.Time(&c.LastSeen)}
	}, `SELECT c.kind, ifnull(substr(CAST(c.username AS BLOB), 1, ?1), ''),
		ifnull(substr(CAST(c.secret AS BLOB), 1, ?1), ''),
			max(octet_length(c.username), octet_length(c.secret)) > ?1,
			EXISTS (SELECT 1 FROM honeytokens WHERE value IN (c.secret, c.username)), t.count, t.first_seen, t.last_seen
		FROM json_each(?2) wanted CROSS JOIN credential_totals t ON t.id = wanted.value CROSS JOIN credentials c
			ON c.id = t.id`, maxListedCredential, db.JSONList(ids))
	return found, next, err
}
