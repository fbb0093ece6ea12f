// Package search turns queries into SQL, and reads the lists and details that a researcher browses.
package search

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"antlion/capture"
	"antlion/internal/query"
	"antlion/internal/store/db"
	"antlion/internal/store/record"
	"antlion/internal/store/rollup"
)

// A Store answers questions about events and payloads. It writes nothing.
type Store struct {
	db      *db.DB
	records *record.Store
	rollups *rollup.Store
}

// New returns the searches of a database.
func New(d *db.DB, records *record.Store, rollups *rollup.Store) *Store {
	return &Store{d, records, rollups}
}

// Lists are read in pieces, and no statement stays open while the caller works:
// a list left in a pager would otherwise keep the write-ahead log growing.
const (
	searchPage  = 20_000 // matches found by one statement
	eventPage   = 256    // events loaded at a time
	payloadPage = 16     // payloads loaded at a time, each of up to a whole body
)

// Events yields the events that match q, newest first: limit of them, or all if
// it is zero. They lack raw bytes, and their payloads lack text.
func (s *Store) Events(ctx context.Context, q query.Node, limit int) iter.Seq2[capture.Event, error] {
	return func(yield func(capture.Event, error) bool) {
		var after Position
		for left := db.OrAll(limit); left > 0; left -= searchPage {
			n := min(left, searchPage)
			found, err := s.findEvents(ctx, eventSearch{query: q, after: after, need: n, want: n})
			if err != nil {
				yield(capture.Event{}, err)
				return
			}
			if !s.yieldEvents(ctx, rowsAt(found), yield) || len(found) < searchPage {
				return
			}
			after = found[len(found)-1]
		}
	}
}

// EventsBetween is like [Store.Events] for the sequence numbers above after and
// up to last, in the order in which the events were stored.
func (s *Store) EventsBetween(ctx context.Context, q query.Node, after, last int64) iter.Seq2[capture.Event, error] {
	return func(yield func(capture.Event, error) bool) {
		for after := after; after < last; {
			filter := eventFilter(q, rowsFirst)
			if last-after <= eventPage {
				filter = eventFilter(q, eventsFirst)
			}
			c := db.Compose("SELECT e.seq FROM events e NOT INDEXED WHERE %s AND %s ORDER BY e.seq %s",
				db.Bind("e.seq > ? AND e.seq <= ?", after, last), filter, db.Bind("LIMIT ?", searchPage))
			seqs, err := s.db.IDs(ctx, c.Text, c.Args...)
			if err != nil {
				yield(capture.Event{}, fmt.Errorf("search events: %w", err))
				return
			}
			if !s.yieldEvents(ctx, seqs, yield) || len(seqs) < searchPage {
				return
			}
			after = seqs[len(seqs)-1]
		}
	}
}

// SeqBefore returns where to start [Store.EventsBetween] so that it yields the
// last n matches up to last.
func (s *Store) SeqBefore(ctx context.Context, q query.Node, last int64, n int) (int64, error) {
	c := db.Compose("SELECT e.seq FROM events e WHERE %s AND %s ORDER BY e.seq DESC %s",
		db.Bind("e.seq <= ?", last), eventFilter(q, rowsFirst), db.Bind("LIMIT 1 OFFSET ?", n))
	seqs, err := s.db.IDs(ctx, c.Text, c.Args...)
	if err != nil {
		return 0, fmt.Errorf("search events: %w", err)
	}
	if len(seqs) == 0 {
		return 0, nil
	}
	return seqs[0], nil
}

// Payloads yields the payloads that match q, the most recently seen first:
// limit of them, or all if it is zero.
func (s *Store) Payloads(ctx context.Context, q query.Node, limit int) iter.Seq2[record.PayloadRecord, error] {
	c := db.Compose("SELECT p.id FROM payloads p WHERE %s ORDER BY p.last_seen DESC, p.id DESC %s",
		payloadFilter(q), db.Limit(limit))
	return listRows(ctx, s, "payloads", c, payloadPage, func(ctx context.Context, page []int64) ([]record.PayloadRecord,
		error) {
		return s.records.Payloads(ctx, page, record.WithText)
	})
}

// listRows yields the rows whose ids a search selects. A new sighting moves a row
// in the order of these lists, so one statement settles it.
func listRows[T any](
	ctx context.Context, s *Store, what string, search db.Clause, pageSize int, load func(context.Context,
		[]int64) ([]T, error),
) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		ids, err := s.db.IDs(ctx, search.Text, search.Args...)
		if err != nil {
			var none T
			yield(none, fmt.Errorf("search %s: %w", what, err))
			return
		}
		yieldPages(ids, pageSize, yield, func(page []int64) ([]T, error) { return load(ctx, page) })
	}
}

func (s *Store) yieldEvents(ctx context.Context, seqs []int64, yield func(capture.Event, error) bool) bool {
	return yieldPages(seqs, eventPage, yield, func(page []int64) ([]capture.Event, error) {
		return s.records.Events(ctx, page, record.WithoutText)
	})
}

// yieldPages loads and yields rows a page at a time, and reports whether to go on.
func yieldPages[T any](ids []int64, size int, yield func(T, error) bool, load func([]int64) ([]T, error)) bool {
	for page := range slices.Chunk(ids, size) {
		rows, err := load(page)
		if err != nil {
			var none T
			yield(none, err)
			return false
		}
		for _, row := range rows {
			if !yield(row, nil) {
				return false
			}
		}
	}
	return true
}
