// Package outbox is the store of alerts: what each channel has seen and told, and the messages that wait to be sent.
package outbox

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"antlion/internal/store/db"
)

// A Store holds the alerts of every channel.
type Store struct{ db *db.DB }

// New returns those of a database.
func New(d *db.DB) *Store { return &Store{d} }

// An Outgoing is a message in the outbox. [Store.Save] puts it there.
type Outgoing struct {
	ID      int64  // set by the store
	Channel string // each channel is a queue of its own
	Rank    int    // the lowest leaves first, and among equals the oldest
	// Subject is the key of an [AlertSubject], or empty. The message is that
	// subject's first alert unless it is a Reply.
	Subject string
	Reply   bool
	// Thread is, for a reply, where the first alert was delivered.
	Thread string
	// ReservedFor is the visitor behind a message in the outbox's reserved room.
	ReservedFor string
	// StagedBy is the visitor behind a message in the room for staging URLs.
	StagedBy string
	Body     []byte
}

func (m Outgoing) enqueue(tx *db.Tx) error {
	return tx.Exec(`INSERT INTO outbox (channel, rank, subject, reply, reserved_for, staged_by, body)
		VALUES (?, ?, ?, ?, ?, ?, ?)`, m.Channel, m.Rank, m.Subject, m.Reply, m.ReservedFor, m.StagedBy, m.Body)
}

// Next returns the message whose turn it is in a channel, or nil. It
// stays in the outbox until [Store.Finish].
func (s *Store) Next(ctx context.Context, channel string) (*Outgoing, error) {
	m := Outgoing{Channel: channel}
	err := s.db.Row(ctx, `
		SELECT id, rank, subject, reply, ifnull(thread, ''), body
		FROM outbox o LEFT JOIN alert_subjects a ON a.channel = o.channel AND key = subject AND reply
		WHERE o.channel = ? ORDER BY rank, id LIMIT 1`, channel).
		Scan(&m.ID, &m.Rank, &m.Subject, &m.Reply, &m.Thread, &m.Body)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("read the outbox: %w", err)
	}
	return &m, nil
}

// Postpone puts m behind the other messages of its channel.
func (s *Store) Postpone(ctx context.Context, m Outgoing) error {
	err := s.db.Exec(ctx, `UPDATE outbox SET rank = (SELECT max(max(rank), 0) + 1 FROM outbox WHERE channel = ?)
		WHERE id = ?`, m.Channel, m.ID)
	return db.Wrap(err, "update the outbox")
}

// Finish takes m out of the outbox. If it is a first alert and the caller
// has set its Thread, later replies get that thread.
func (s *Store) Finish(ctx context.Context, m Outgoing) error {
	err := s.db.Write(ctx, func(tx *db.Tx) error {
		if !m.Reply && m.Thread != "" {
			if err := tx.Exec(`UPDATE alert_subjects SET thread = ? WHERE channel = ? AND key = ?`,
				m.Thread, m.Channel, m.Subject); err != nil {
				return err
			}
		}
		return tx.Exec(`DELETE FROM outbox WHERE id = ?`, m.ID)
	})
	return db.Wrap(err, "update the outbox")
}
