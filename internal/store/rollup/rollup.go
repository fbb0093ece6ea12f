// Package rollup keeps the tables that are derived from events, and answers from them: the overview's figures by
// time, and running totals for addresses, listeners, credentials, gaps and indicators.
//
// None of this is on a request's path. It follows the events by a cursor that is committed with the figures,
// so they are exact up to the cursor however the process ends, and the next one goes on from there.
package rollup

import (
	"context"
	"time"

	"antlion/internal/store/db"
)

const (
	// interval is how often a sensor catches up.
	interval = 250 * time.Millisecond
	// page bounds the events, and the payloads, of one transaction, since requests wait behind it.
	page = 4096
)

// A Store holds the roll-ups.
type Store struct{ db *db.DB }

// New returns the roll-ups of a database.
func New(d *db.DB) *Store { return &Store{d} }

// Follow keeps up with the events until ctx ends.
func (s *Store) Follow(ctx context.Context) {
	ticker := time.NewTicker(interval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			s.CatchUp(ctx)
		case <-ctx.Done():
			return
		}
	}
}

// CatchUp counts the events that have been stored so far. If it cannot write, the figures
// stay behind until it can: a store that fails is reported by the writes that matter more.
func (s *Store) CatchUp(ctx context.Context) {
	var behind bool
	err := s.db.Row(ctx, `SELECT event < (SELECT ifnull(max(seq), 0) FROM events)
		OR payload < (SELECT ifnull(max(id), 0) FROM payloads) FROM rollup_cursor`).Scan(&behind)
	for err == nil && behind {
		err = s.db.Write(ctx, func(tx *db.Tx) (err error) {
			behind, err = Advance(tx)
			return err
		})
	}
}

// Refresh comes before a query of the roll-ups. The folder's owner catches up, and so reads its own
// writes. Any other process would have to fight it for the write lock, and reads what is there.
func (s *Store) Refresh(ctx context.Context) {
	if s.db.Owner {
		s.CatchUp(ctx)
	}
}

func (s *Store) current(ctx context.Context) *db.DB {
	s.Refresh(ctx)
	return s.db
}

// Advance counts the next page of payloads and of events, and reports whether there may be more.
func Advance(tx *db.Tx) (more bool, err error) {
	for _, follower := range []struct {
		next, advance string
		count         func(tx *db.Tx, list string) error
	}{
		{`SELECT id FROM payloads WHERE id > (SELECT payload FROM rollup_cursor)`,
			`UPDATE rollup_cursor SET payload = ?`, addIndicators},
		{`SELECT seq AS id FROM events WHERE seq > (SELECT event FROM rollup_cursor)`,
			`UPDATE rollup_cursor SET event = ?`, addEvents},
	} {
		var list string
		var n, last int64
		err = tx.Row(`SELECT json_group_array(id), count(*), ifnull(max(id), 0) FROM (`+follower.next+`
			ORDER BY 1 LIMIT ?)`,
			page).Scan(&list, &n, &last)
		if err == nil && n > 0 {
			if err = tx.Exec(follower.advance, last); err == nil {
				err = follower.count(tx, list)
			}
		}
		if err != nil {
			return false, err
		}
		more = more || n == page
	}
	return more, nil
}

func addEvents(tx *db.Tx, seqs string) error {
	if err := tally(tx, seqs); err != nil {
		return err
	}
	return tx.ExecEach(addToTotals, seqs)
}

// Amend runs change, which gives events another outcome, analysis or honeytoken, and moves them in the figures.
func Amend(tx *db.Tx, seqs []int64, change func() error) error {
	var counted string // the others are counted as they will be
	err := tx.Row(`SELECT json_group_array(DISTINCT value) FROM json_each(?)
		WHERE value <= (SELECT event FROM rollup_cursor)`, db.JSONList(seqs)).Scan(&counted)
	if err == nil {
		err = Withdraw(tx, counted)
	}
	if err == nil {
		err = change()
	}
	if err != nil {
		return err
	}
	return tally(tx, counted)
}
