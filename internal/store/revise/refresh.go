package revise

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"antlion/capture"
	"antlion/internal/store/db"
	"antlion/internal/store/record"
	"antlion/internal/store/rollup"
)

const (
	// refreshTurn is about how long a refresh holds the write lock at a time.
	refreshTurn = 10 * time.Millisecond
	refreshPage = 64 // events read by one statement
)

// RefreshEvents concludes again, as [capture.Event.Conclude] does, the events
// whose payloads have had a newer analysis. After each commit it tells progress
// how many more sightings it has looked at, and how many events that changed.
// If it is stopped, another call goes on from there.
func (s *Store) RefreshEvents(
	ctx context.Context, attribute func(capture.Analysis, capture.Endpoint) []string, progress func(seen, changed int),
) error {
	for {
		var r refresh
		stale, err := s.db.IDs(ctx, `SELECT id FROM payloads WHERE stale_after IS NOT NULL LIMIT 1`)
		if err == nil && len(stale) > 0 {
			err = s.db.WriteInTurn(ctx, func(tx *db.Tx) error {
				r = refresh{tx: tx, attribute: attribute, deadline: time.Now().Add(refreshTurn),
					outcomes: map[premises]int64{}}
				return r.run()
			})
		}
		if err != nil {
			return fmt.Errorf("update events: %w", err)
		}
		if len(stale) == 0 {
			return nil
		}
		progress(r.seen, r.changed)
	}
}

// A refresh is one transaction's work. It reads inside the transaction, so that
// it cannot write a conclusion that another process has just made stale.
type refresh struct {
	tx            *db.Tx
	attribute     func(capture.Analysis, capture.Endpoint) []string
	deadline      time.Time
	outcomes      map[premises]int64
	seen, changed int
}

// premises are all that an event's new outcome depends on.
type premises struct {
	outcome  int64
	payloads string // their ids, in JSON
}

type staleEvent struct {
	seq int64
	premises
}

func (r *refresh) run() error {
	r.tx.IDs.Purge() // the sensor's retention may have removed the rows
	for first := true; first || time.Now().Before(r.deadline); first = false {
		var payload, after int64
		err := r.tx.Row(`SELECT id, stale_after FROM payloads WHERE stale_after IS NOT NULL LIMIT 1`).
			Scan(&payload, &after)
		if errors.Is(err, sql.ErrNoRows) {
			return nil
		}
		if err == nil {
			err = r.page(payload, after)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// page refreshes a payload's next events, and saves how far it came.
func (r *refresh) page(payload, after int64) error {
	events, err := r.staleEvents(payload, after)
	if err != nil {
		return err
	}
	next := sql.NullInt64{Valid: len(events) == refreshPage}
	var seqs []int64
	for _, e := range events {
		if len(seqs) > 0 && time.Now().After(r.deadline) {
			next.Valid = true
			break
		}
		if r.outcomes[e.premises] == 0 {
			if r.outcomes[e.premises], err = r.conclude(e.seq); err != nil {
				return err
			}
		}
		seqs, next.Int64 = append(seqs, e.seq), e.seq
	}
	err = rollup.Amend(r.tx, seqs, func() (err error) {
		for _, e := range events[:len(seqs)] {
			if r.seen++; err == nil && r.outcomes[e.premises] != e.outcome {
				r.changed++
				err = r.tx.Exec(`UPDATE events SET outcome = ? WHERE seq = ?`, r.outcomes[e.premises], e.seq)
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	return r.tx.Exec(`UPDATE payloads SET stale_after = ? WHERE id = ?`, next, payload)
}

func (r *refresh) staleEvents(payload, after int64) (events []staleEvent, err error) {
	err = r.tx.Each(db.Into(&events, func(e *staleEvent) []any {
		return []any{&e.seq, &e.outcome, &e.payloads}
	}), `SELECT e.seq, e.outcome, (SELECT json_group_array(payload) FROM event_payloads WHERE event = e.seq)
		FROM event_payloads ep CROSS JOIN events e ON e.seq = ep.event
		WHERE ep.payload = ? AND ep.event > ? ORDER BY ep.event LIMIT ?`, payload, after, refreshPage)
	return events, err
}

// conclude returns the id of the outcome that follows from the stored analyses.
func (r *refresh) conclude(seq int64) (int64, error) {
	e, err := storedPremises(r.tx, seq)
	if err != nil {
		return 0, err
	}
	e.Conclude(r.attribute)
	return record.OutcomeID(r.tx, &e)
}

// storedPremises returns an event with no more than it takes to conclude it.
func storedPremises(tx *db.Tx, seq int64) (capture.Event, error) {
	e, err := record.OutcomeOfEvent(tx, seq)
	if err != nil {
		return e, err
	}
	err = tx.Each(func(rows *sql.Rows) error {
		p := new(capture.Payload)
		e.Submissions = append(e.Submissions, capture.Submission{Payload: p})
		return rows.Scan(db.JSON(&p.Analysis))
	}, `SELECT analysis FROM event_payloads CROSS JOIN payload_analyses USING (payload) WHERE event = ?`, seq)
	return e, err
}
