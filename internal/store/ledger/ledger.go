// Package ledger is the store of the feeds. Events are summed up as evidence, by cursor. Changed evidence
// opens a case about an address, a name or a payload. Package feeds decides it, and the ledger keeps what is published.
package ledger

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/google/uuid"

	"antlion/internal/store/db"
)

// A Store holds the feeds' evidence, cases and entries.
type Store struct{ db *db.DB }

// New returns those of a database.
func New(d *db.DB) *Store { return &Store{d} }

// A FeedEntry is one version of a published indicator.
type FeedEntry struct {
	FeedSubject
	ID                       uuid.UUID
	Created, Modified, Added time.Time
	// Until is when it leaves the feed.
	Until            time.Time
	Revoked, Private bool
	Body             []byte // the caller's own
}

// A FeedTopic is something that entries refer to, and its place among the changes.
type FeedTopic struct {
	Kind, Name string
	// Detail is the caller's own. A topic is added again when it changes.
	Detail                   string
	Created, Modified, Added time.Time
}

// A FeedCase is a subject that waits for a judgement.
type FeedCase struct {
	FeedSubject
	Row int64
	// Entry is its entry that is not revoked, if any.
	Entry *FeedEntry

	touches, settles int64
}

// A FeedDecision settles a case.
type FeedDecision struct {
	FeedCase
	// Next, if set, is the entry's next version. The store sets its times other than Until.
	Next *FeedEntry
	// Topics are introduced before Next, if they are new.
	Topics []FeedTopic
	// Drop removes the entry without a revocation.
	Drop bool
	// HeldBack leaves the case open for those with another view.
	HeldBack bool
}

// A FeedClerk holds what a process needs in order to change the ledger.
type FeedClerk struct {
	// View is a digest of the settings that the process publishes under.
	View string
	Now  func() time.Time
	// Namespace is that of the ids of new entries.
	Namespace uuid.UUID
}

const openFeedCases = `FROM feed_subjects WHERE state != '' AND state != ?`

// CountCases counts the cases that are open to a view.
func (s *Store) CountCases(ctx context.Context, view string) (n int, err error) {
	err = s.db.Row(ctx, `SELECT count(*) `+openFeedCases, view).Scan(&n)
	return n, db.Wrap(err, "count the feed's open cases")
}

// Cases returns the next cases that are open to a view, by row.
func (s *Store) Cases(ctx context.Context, view string, after int64, limit int) (cases []FeedCase, err error) {
	var ids []int64
	ctx = context.WithoutCancel(ctx) // a page is short, and the driver then needs no goroutine for each row
	err = s.db.Each(ctx, func(rows *sql.Rows) error {
		var c FeedCase
		err := rows.Scan(&c.Row, &c.Role, &c.Key, &c.touches, &c.settles)
		cases, ids = append(cases, c), append(ids, c.Row)
		return err
	}, `SELECT id, role, key, touches, settles `+openFeedCases+` AND id > ? ORDER BY id LIMIT ?`, view, after, limit)
	if err == nil && len(cases) > 0 {
		err = s.db.Each(ctx, func(rows *sql.Rows) error {
			var i int
			e, err := scanFeedEntry(rows, &i)
			cases[i].Entry = &e
			return err
		}, `SELECT `+feedEntryColumns+`, page.key FROM json_each(?) page CROSS JOIN feed_subjects s ON s.id = page.value
			CROSS JOIN feed_ledger f ON f.role = s.role AND f.key = s.key AND f.superseded IS NULL AND NOT f.revoked`,
			db.JSONList(ids))
	}
	return cases, db.Wrap(err, "read the feed's open cases")
}

// Settle records decisions. It passes over a case that someone else has
// settled since it was read, and says whether it did. A case that has had news stays open.
func (s *Store) Settle(ctx context.Context, clerk FeedClerk, decisions []FeedDecision) (raced bool, err error) {
	err = s.writeLedger(ctx, clerk, func(l *ledgerTx) error {
		raced = false
		for _, d := range decisions {
			ours, err := l.claim(d)
			if err == nil && ours {
				err = l.record(d)
			}
			if err != nil {
				return err
			}
			raced = raced || !ours
		}
		return nil
	})
	return raced, err
}

// IntroduceTopic adds a topic that no entry brings in, or changes its detail.
// The others depend on it, so they are then added again behind it, in their order.
func (s *Store) IntroduceTopic(ctx context.Context, clerk FeedClerk, topic FeedTopic) error {
	return s.writeLedger(ctx, clerk, func(l *ledgerTx) error {
		before := l.clock
		if err := l.introduce(topic, false); err != nil || l.clock == before {
			return err
		}
		err := l.Exec(`UPDATE feed_topics SET modified = max(?1, modified + ?2), added = ?3 + older.place * ?2
			FROM (SELECT added AS was, row_number() OVER (ORDER BY added) AS place FROM feed_topics
			WHERE added < ?3) older
			WHERE added = older.was`, l.now, millisecond, l.clock)
		if err != nil {
			return err
		}
		return l.Row(`SELECT max(added) FROM feed_topics`).Scan(&l.clock)
	})
}

// A ledgerTx stamps changes under the write lock, so that stamps are in the order of commits.
type ledgerTx struct {
	*db.Tx
	clerk      FeedClerk
	now, clock int64
	introduced map[FeedTopic]bool // in public
}

const millisecond = 1000 // in the database's unit

func (s *Store) writeLedger(ctx context.Context, clerk FeedClerk, fn func(*ledgerTx) error) error {
	return s.writeFeed(ctx, "write the feed's ledger", func(tx *db.Tx) error {
		l := &ledgerTx{Tx: tx, clerk: clerk, now: clerk.Now().UnixMilli() * millisecond,
			introduced: map[FeedTopic]bool{}}
		err := tx.Row(`SELECT clock FROM feed_progress`).Scan(&l.clock)
		if err == nil {
			err = fn(l)
		}
		if err == nil {
			err = tx.Exec(`UPDATE feed_progress SET clock = ?`, l.clock)
		}
		return err
	})
}

func (l *ledgerTx) stamp() int64 {
	l.clock = max(l.now, l.clock+millisecond)
	return l.clock
}

func (l *ledgerTx) claim(d FeedDecision) (ours bool, err error) {
	state := ""
	if d.HeldBack {
		state = l.clerk.View
	}
	// RETURNING would cost a temporary table each time.
	ours, err = l.Changes(`UPDATE feed_subjects SET settles = settles + 1, state = iif(touches = ?, ?, 'due')
		WHERE id = ? AND settles = ?`, d.touches, state, d.Row, d.settles)
	if err != nil || !ours {
		return false, err
	}
	listed := d.Entry != nil && !d.Drop
	if d.Next != nil {
		listed = !d.Next.Revoked
	}
	if !listed {
		err = l.Exec(`DELETE FROM feed_subjects WHERE id = ? AND state = ''`, d.Row)
	}
	return true, err
}

func (l *ledgerTx) record(d FeedDecision) error {
	if d.Next == nil && !d.Drop {
		return nil
	}
	for _, topic := range d.Topics {
		if err := l.introduce(topic, d.Next.Private); err != nil {
			return err
		}
	}
	added, created, modified := l.stamp(), l.now, l.now
	// The stamp is in the id because what is revoked may not come back under the same one.
	id := uuid.NewSHA1(l.clerk.Namespace, fmt.Appendf(nil, "%s %x %d", d.Role, d.Key, added))
	if was := d.Entry; was != nil {
		id, created, modified = was.ID, was.Created.UnixMicro(), max(l.now, was.Modified.UnixMicro()+millisecond)
		if err := l.Exec(`UPDATE feed_ledger SET superseded = ? WHERE added = ?`, added,
			was.Added.UnixMicro()); err != nil || d.Drop {
			return err
		}
	}
	return l.Exec(`INSERT INTO feed_ledger (added, id, role, key, created, modified, until, revoked, private, body)
		VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
		added, id[:], d.Role, d.Key, created, modified, d.Next.Until.UnixMicro(), d.Next.Revoked, d.Next.Private,
		d.Next.Body)
}

func (l *ledgerTx) introduce(t FeedTopic, private bool) error {
	if l.introduced[t] {
		return nil
	}
	var known bool
	err := l.Row(`SELECT EXISTS (SELECT 1 FROM feed_topics WHERE kind = ? AND name = ? AND private <= ?
		AND detail = ?)`, t.Kind, t.Name, private, t.Detail).Scan(&known)
	if err == nil && !known {
		err = l.Exec(`
			INSERT INTO feed_topics (kind, name, private, detail, created, modified, added)
			SELECT ?1, ?2, ?3, ?4, ifnull(min(created), ?5), ifnull(max(modified), ?5), ?6 FROM feed_topics
			WHERE kind = ?1 AND name = ?2
			ON CONFLICT DO UPDATE SET detail = ?4, modified = max(?5, modified + ?7), added = ?6`,
			t.Kind, t.Name, private, t.Detail, l.now, l.stamp(), millisecond)
	}
	l.introduced[t] = !private
	return err
}
