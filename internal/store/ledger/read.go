package ledger

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"time"

	"antlion/internal/query"
	"antlion/internal/store/db"
	"antlion/internal/store/search"
	"antlion/internal/store/triage"
)

const feedEntryColumns = `f.role, f.key, f.id, f.created, f.modified, f.added, f.until, f.revoked, f.private, f.body`

func scanFeedEntry(rows *sql.Rows, more ...any) (e FeedEntry, err error) {
	err = rows.Scan(append([]any{&e.Role, &e.Key, &e.ID, db.Time(&e.Created), db.Time(&e.Modified), db.Time(&e.Added),
		db.Time(&e.Until), &e.Revoked, &e.Private, &e.Body}, more...)...)
	return e, err
}

// Clock returns the stamp of the latest change, and the next time after now at which an entry leaves the feed.
func (s *Store) Clock(ctx context.Context, now time.Time) (latest, nextLapse time.Time, err error) {
	err = s.db.Row(ctx, `SELECT clock, (SELECT until FROM feed_ledger WHERE until > ? AND +superseded IS NULL
		ORDER BY until LIMIT 1)
		FROM feed_progress`, now.UnixMicro()).Scan(db.Time(&latest), db.Time(&nextLapse))
	if err != nil {
		err = fmt.Errorf("read the feed's clock: %w", err)
	}
	return latest, nextLapse, err
}

// A FeedListing asks for a page of the ledger. A zero field sets no bound.
type FeedListing struct {
	// AsOf is the latest stamp to know of, from [Store.Clock]. It is required.
	AsOf                       time.Time
	AddedAfter, UntilAfter     time.Time
	CreatedFrom, CreatedBefore time.Time
	IDPrefix                   []byte
	Subject                    FeedSubject
	// Query keeps the entries that a matching event is evidence for.
	Query query.Node
	// Private admits the private entries.
	Private bool
	Limit   int
}

// Entries returns a page of the ledger as it was at one moment, in the order of Added.
func (s *Store) Entries(ctx context.Context, l FeedListing) (entries []FeedEntry, err error) {
	from := "feed_ledger f NOT INDEXED"
	conditions := []db.Clause{db.Bind("f.added <= ? AND ifnull(f.superseded > ?, 1) AND f.private <= ?",
		l.AsOf.UnixMicro(), l.AsOf.UnixMicro(), l.Private)}
	for test, bound := range map[string]time.Time{
		"f.added > ?": l.AddedAfter, "f.until > ?": l.UntilAfter, "f.created >= ?": l.CreatedFrom,
		"f.created < ?": l.CreatedBefore,
	} {
		if !bound.IsZero() {
			conditions = append(conditions, db.Bind(test, bound.UnixMicro()))
		}
	}
	if len(l.IDPrefix) > 0 {
		from = "feed_ledger f INDEXED BY feed_ledger_by_id"
		conditions = append(conditions, db.Bind("f.id BETWEEN ? AND ?", l.IDPrefix, append(bytes.Clone(l.IDPrefix),
			bytes.Repeat([]byte{0xff}, 16)...)))
	}
	if l.Subject.Role != "" {
		from = "feed_ledger f INDEXED BY feed_ledger_by_subject"
		conditions = append(conditions, db.Bind("f.role = ? AND f.key = ? AND f.superseded IS NULL", l.Subject.Role,
			l.Subject.Key))
	}
	if search.HasTerms(l.Query) {
		conditions = append(conditions, backedBy(l.Query))
	}
	statement := db.Compose("SELECT "+feedEntryColumns+" FROM "+from+" WHERE %s ORDER BY f.added LIMIT %s",
		db.AllOf(conditions...), db.Bind("?", db.OrAll(l.Limit)))
	err = s.db.Each(ctx, func(rows *sql.Rows) error {
		e, err := scanFeedEntry(rows)
		entries = append(entries, e)
		return err
	}, statement.Text, statement.Args...)
	return entries, db.Wrap(err, "read the feed's ledger")
}

// backedBy is the condition under which a matching event is evidence for entry f.
func backedBy(q query.Node) db.Clause {
	matches := search.EventMatches(q)
	return db.Compose(`CASE f.role WHEN 'source' THEN EXISTS (
			SELECT 1 FROM sources sender CROSS JOIN events e ON e.source = sender.id WHERE sender.ip = f.key AND %s
				AND (f.revoked
				OR (SELECT verdict FROM outcomes WHERE id = e.outcome) = 'exploit'
				OR `+triage.AnyRuledExploit+` AND ((SELECT `+triage.SourceOverride+`
				FROM (SELECT sender.ip AS ip) s) IS 'exploit' OR EXISTS (
					SELECT 1 FROM event_payloads ep CROSS JOIN payloads p ON p.id = ep.payload WHERE ep.event = e.seq
						AND `+triage.PayloadRuling+` IS 'exploit'))))
		ELSE EXISTS (
			SELECT 1 FROM event_payloads carrier CROSS JOIN events e ON e.seq = carrier.event WHERE carrier.payload IN (
				SELECT id FROM payloads WHERE sha256 = f.key UNION ALL SELECT payload FROM feed_names
				WHERE value = f.key) AND %s)
		OR EXISTS (SELECT 1 FROM feed_run_names n CROSS JOIN event_runs er USING (run)
			CROSS JOIN events e ON e.seq = er.event WHERE n.value = f.key AND %s) END`, matches, matches, matches)
}

// Topics returns the topics in the order of Added, with or without those that only private entries have.
func (s *Store) Topics(ctx context.Context, private bool) (topics []FeedTopic, err error) {
	err = s.db.Each(ctx, db.Into(&topics, func(t *FeedTopic) []any {
		return []any{&t.Kind, &t.Name, &t.Detail, db.Time(&t.Created), db.Time(&t.Modified), db.Time(&t.Added)}
	}), `SELECT kind, name, detail, created, modified, min(added) AS first FROM feed_topics WHERE private <= ?
		GROUP BY kind, name ORDER BY first`, private)
	return topics, db.Wrap(err, "read the feed's topics")
}
