// Package spool keeps track of which events a sensor has yet to send to its fleet's stream.
package spool

import (
	"context"
	"fmt"
	"time"

	"antlion/internal/store/db"
	"antlion/internal/store/retention"
)

// A Store holds how far forwarding has got.
type Store struct {
	db        *db.DB
	retention *retention.Store
}

// New returns the spool of a database. It asks r to spare what is unsent.
func New(d *db.DB, r *retention.Store) *Store { return &Store{d, r} }

// Forwarding is how far a sensor has got in sending its events to a fleet's stream.
type Forwarding struct {
	// Sent is the event up to which all are acknowledged, and Reply the same among [CompletedReply] ids.
	Sent, Reply int64
	// Position is the stream's own number for the latest message.
	Position int64
	// Skipped counts the events that the format could not carry.
	Skipped int64
	// Resend is the last request to send everything again.
	Resend string
}

// Start returns what was last saved. From its first call on, the folder lists completed replies.
func (s *Store) Start(ctx context.Context) (f Forwarding, err error) {
	err = s.db.Write(ctx, func(tx *db.Tx) error {
		if err := tx.Exec(`INSERT OR IGNORE INTO forward_progress (id) VALUES (1)`); err != nil {
			return err
		}
		return tx.Row(`SELECT sent, position, skipped, resend FROM forward_progress`).
			Scan(&f.Sent, &f.Position, &f.Skipped, &f.Resend)
	})
	return f, db.Wrap(err, "start forwarding")
}

// Save records f, and forgets the completed replies up to f.Reply.
func (s *Store) Save(ctx context.Context, f Forwarding) error {
	err := s.db.Write(ctx, func(tx *db.Tx) error {
		err := tx.Exec(`UPDATE forward_progress SET sent = ?, position = ?, skipped = ?, resend = ?`,
			f.Sent, f.Position, f.Skipped, f.Resend)
		if err == nil {
			err = tx.Exec(`DELETE FROM forward_replies WHERE id <= ?`, f.Reply)
		}
		return err
	})
	return db.Wrap(err, "save how far forwarding has got")
}

// A CompletedReply says that the reply of the event Seq has grown since the event was committed.
type CompletedReply struct{ ID, Seq int64 }

// CompletedReplies returns up to limit of those after an id, in the order of their completion.
func (s *Store) CompletedReplies(ctx context.Context, id int64, limit int) ([]CompletedReply, error) {
	return db.Rows(ctx, s.db, "completed replies", func(r *CompletedReply) []any { return []any{&r.ID, &r.Seq} },
		`SELECT id, event FROM forward_replies WHERE id > ? ORDER BY id LIMIT ?`, id, limit)
}

// SpareUnsent is [retention.Store.SpareAfter] for the events that f has yet to send, or to send again.
func (s *Store) SpareUnsent(ctx context.Context, f Forwarding) error {
	waiting, err := s.db.IDs(ctx, `SELECT event FROM forward_replies WHERE event <= ? AND +id > ?
		ORDER BY event LIMIT 1`, f.Sent, f.Reply)
	if err != nil {
		return fmt.Errorf("find the oldest unsent reply: %w", err)
	}
	if len(waiting) > 0 {
		f.Sent = waiting[0] - 1
	}
	s.retention.SpareAfter(f.Sent)
	return nil
}

// A Spool is what waits to be sent.
type Spool struct {
	// LastStored is the sequence number of the newest event that was ever stored.
	LastStored, Unsent int64
	// Oldest is the time of the first that waits, or zero.
	Oldest time.Time
	// Removed counts those that retention has ever taken while they were spared.
	Removed int64
}

// Measure counts the events after seq, in time that grows with their number.
func (s *Store) Measure(ctx context.Context, seq int64) (b Spool, err error) {
	err = s.db.Row(ctx, `SELECT ifnull((SELECT seq FROM sqlite_sequence WHERE name = 'events'), 0),
		(SELECT count(*) FROM events WHERE seq > ?1), (SELECT time FROM events WHERE seq > ?1 ORDER BY seq LIMIT 1),
		removed_spared FROM retention`, seq).Scan(&b.LastStored, &b.Unsent, db.OptionalTime(&b.Oldest), &b.Removed)
	return b, db.Wrap(err, "count unsent events")
}
