// Package merge stores the events of other sensors, once each, and links honeytokens across them.
package merge

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/internal/store/db"
	"antlion/internal/store/record"
	"antlion/internal/store/rollup"
)

// A Store takes events in.
type Store struct {
	db      *db.DB
	records *record.Store
}

// New returns one for a database.
func New(d *db.DB, records *record.Store) *Store { return &Store{d, records} }

// budgetPerRemovedID is how many bytes of the disk budget pay for remembering one removed event.
const budgetPerRemovedID = 2048

// RememberRemoved notes a JSON list of events that are about to go, so that a repeat does not bring one back.
// A lone sensor remembers none.
func RememberRemoved(tx *db.Tx, seqs string, budget int64) error {
	err := tx.Exec(`INSERT OR IGNORE INTO merge_removed (id) SELECT id FROM events
		WHERE EXISTS (SELECT 1 FROM meta WHERE key = 'merged') AND seq`+db.InList, seqs)
	if err != nil {
		return err
	}
	return tx.Exec(`DELETE FROM merge_removed WHERE position <= (SELECT max(position) FROM merge_removed) - ?`,
		budget/budgetPerRemovedID)
}

// selectMerged takes a list from [db.HexList].
const selectMerged = `SELECT unhex(j.value) FROM json_each(?) j
	WHERE EXISTS (SELECT 1 FROM events WHERE id = unhex(j.value)) OR EXISTS (SELECT 1 FROM merge_removed
	WHERE id = unhex(j.value))`

// Incoming is another store's event, classified and concluded for this one.
type Incoming struct {
	Event *capture.Event
	// Candidates are the values in its request that have the form of a honeytoken, the likeliest first.
	Candidates []string
}

// MostUnpacked bounds the bytes of a compressed body that [Store.Merge] holds until its commit.
func (a Incoming) MostUnpacked() int { return record.MostUnpacked(a.Event) }

// An idSet holds the ids of events.
type idSet map[uuid.UUID]bool

func (set idSet) scan(rows *sql.Rows) error {
	var id uuid.UUID
	err := rows.Scan(&id)
	set[id] = true
	return err
}

// SplitRepeats tells new events from those that the store holds, or has lately
// removed, or that stand earlier in the list.
func (s *Store) SplitRepeats(
	ctx context.Context, events []*capture.Event,
) (fresh, repeats []*capture.Event, err error) {
	seen := idSet{}
	if err := s.db.Each(ctx, seen.scan, selectMerged, db.HexList(events, func(e *capture.Event) []byte {
		return e.ID[:]
	})); err != nil {
		return nil, nil, fmt.Errorf("look for repeated events: %w", err)
	}
	for _, e := range events {
		if seen[e.ID] {
			repeats = append(repeats, e)
		} else {
			fresh, seen[e.ID] = append(fresh, e), true
		}
	}
	return fresh, repeats, nil
}

// Merge stores other stores' events in one commit, links their honeytokens, and
// returns how many were new. A repeat, whichever list it is in, can only complete
// the streamed reply of the same sensor's event.
func (s *Store) Merge(ctx context.Context, incoming []Incoming, repeats []*capture.Event) (added int, err error) {
	arrivals, size := make([]arrival, len(incoming)), 0
	for i, in := range incoming {
		arrivals[i] = arrival{record.Prepare(in.Event), in.Candidates}
		size += arrivals[i].Size() + record.EventBytes
	}
	for _, e := range repeats {
		size += len(e.ReplyBody)
	}
	err = s.Write(ctx, size, func(tx *db.Tx) (err error) {
		added, err = s.merge(tx, arrivals, slices.Clip(repeats))
		return err
	})
	if err != nil {
		return 0, fmt.Errorf("merge events: %w", err)
	}
	if added > 0 {
		s.db.NewEvents.Fire()
	}
	return added, nil
}

// Write commits about size bytes: within the budget in the folder's owner, and by turns with it in any other process.
func (s *Store) Write(ctx context.Context, size int, fn func(*db.Tx) error) error {
	if s.db.Owner {
		return s.db.WriteWithin(ctx, size, fn)
	}
	return s.db.WriteInTurn(ctx, func(tx *db.Tx) error {
		tx.IDs.Purge() // the owner's retention may have removed the rows
		return fn(tx)
	})
}

type arrival struct {
	*record.Event
	candidates []string
}

// merge looks for repeats again, since an import and a collector may bring the same event at once.
func (s *Store) merge(tx *db.Tx, arrivals []arrival, repeats []*capture.Event) (added int, err error) {
	if err := tx.Exec(`INSERT OR IGNORE INTO meta (key, value) VALUES ('merged', 1)`); err != nil {
		return 0, err
	}
	seen := idSet{}
	if err := tx.Each(seen.scan, selectMerged, db.HexList(arrivals, func(a arrival) []byte {
		return a.ID[:]
	})); err != nil {
		return 0, err
	}
	tokens, err := newTokenMerge(tx, s.records.NewBatch(tx), arrivals)
	if err != nil {
		return 0, err
	}
	for _, a := range arrivals {
		if seen[a.ID] {
			repeats = append(repeats, a.Event.Event)
			continue
		}
		if err := tokens.save(a); err != nil {
			return 0, err
		}
		seen[a.ID] = true
		added++
	}
	err = tokens.finish()
	for i := 0; i < len(repeats) && err == nil; i++ {
		err = s.completeReply(tx, repeats[i])
	}
	// The owner may have stopped, and no other process follows the events by itself.
	for more := !s.db.Owner; more && err == nil; {
		more, err = rollup.Advance(tx)
	}
	return added, err
}

// completeReply takes a repeat's reply if that continues the stored one.
func (s *Store) completeReply(tx *db.Tx, e *capture.Event) error {
	if len(e.ReplyBody) == 0 {
		return nil
	}
	var seq int64
	err := tx.Row(`SELECT e.seq FROM events e
		CROSS JOIN listeners l ON l.id = e.listener LEFT JOIN blobs b ON b.id = e.reply_body
		WHERE e.id = ?1 AND l.sensor = ?2
			AND (b.id IS NULL OR length(b.data) < length(?3) AND b.data = substr(?3, 1, length(b.data)))`,
		e.ID[:], e.Sensor, e.ReplyBody).Scan(&seq)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	return s.records.ReplyReplacer(seq, e.ReplyBody)(tx)
}
