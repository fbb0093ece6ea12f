// Package rollup keeps the tables that are derived from events, and answers from them: the overview's figures by
// time, and running totals for addresses, listeners, credentials, gaps and indicators.
//
// None of this is on a request's path. It follows the events by a cursor that is committed with the figures,
// so they are exact up to the cursor however the process ends, and the next one goes on from there.
package rollup

import (
	"context"
	"log/slog"
	"time"

	"golang.org/x/time/rate"

	"antlion/internal/store/db"
)

const (
	// interval is how often a sensor catches up.
	interval = 500 * time.Millisecond
	// maxPage bounds the events, and the payloads, of one transaction, since requests wait behind it.
	maxPage = 4096
)

// A Store holds the roll-ups.
type Store struct {
	db       *db.DB
	failures rate.Sometimes
}

// New returns the roll-ups of a database.
func New(d *db.DB) *Store { return &Store{db: d, failures: rate.Sometimes{Interval: time.Hour}} }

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

// CatchUp counts the events that have been stored so far. If it cannot write, the figures stay behind until it can.
// It does not wait for another process, which would hold up replies, a page of the console or a stop.
// It comes before each query of the roll-ups, so that a process which can write reads them up to date.
func (s *Store) CatchUp(ctx context.Context) {
	var err error
	for more := true; more && err == nil; {
		err = s.db.Alone(ctx, func(tx *db.Tx) error {
			err := tx.Row(`SELECT event < (SELECT ifnull(max(seq), 0) FROM events)
				OR payload < (SELECT ifnull(max(id), 0) FROM payloads) FROM rollup_cursor`).Scan(&more)
			if err != nil || !more {
				return err
			}
			if err := tx.Briefly(tx.Begin); err != nil {
				return err
			}
			more, err = Advance(tx)
			return tx.End(err)
		})
	}
	if err != nil && ctx.Err() == nil && !db.IsBusy(err) && s.db.Owner {
		s.failures.Do(func() { slog.Error("cannot update the overview and the totals", "error", err) })
	}
}

func (s *Store) current(ctx context.Context) *db.DB {
	s.CatchUp(ctx)
	return s.db
}

// Advance counts the next page of payloads and of events, and reports whether there may be more.
func Advance(tx *db.Tx) (more bool, err error) {
	payloads, err := nextPage(tx, "payloads", "payload")
	if err == nil && payloads.size > 0 {
		err = addIndicators(tx, payloads.list)
	}
	if err != nil {
		return false, err
	}
	events, err := nextPage(tx, "events", "event")
	if err == nil && events.size > 0 {
		if err = tally(tx, events.list); err == nil {
			err = tx.ExecEach(addToTotals, events.first, events.last)
		}
	}
	return max(payloads.size, events.size) == maxPage, err
}

// A page is some rows of a table, as a JSON list and as a range.
type page struct {
	list              string
	size, first, last int64
}

// nextPage moves a cursor over a table's next rows.
func nextPage(tx *db.Tx, table, cursor string) (p page, err error) {
	err = tx.Row(`SELECT json_group_array(id), count(*), ifnull(min(id), 0), ifnull(max(id), 0) FROM (
		SELECT rowid AS id FROM `+table+` WHERE rowid > (SELECT `+cursor+` FROM rollup_cursor) ORDER BY 1 LIMIT ?)`,
		maxPage).Scan(&p.list, &p.size, &p.first, &p.last)
	if err == nil && p.size > 0 {
		err = tx.Exec(`UPDATE rollup_cursor SET `+cursor+` = ?`, p.last)
	}
	return p, err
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
