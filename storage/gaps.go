package storage

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/internal/query"
)

// Visitors choose the names of gaps, and can invent any number.
const (
	maxGapName      = 100 // bytes
	maxGapsPerEvent = 32
	maxSoleGaps     = 128 // names that only one visitor has needed, for each visitor
	maxGaps         = 10_000
)

// A GapRecord is a gap and the tally of the events that met it.
type GapRecord struct {
	capture.Gap
	Visitors, Count int
	LastSeen        time.Time
	Example         uuid.UUID // the latest event
}

func (r *eventRow) linkGaps(tx *writeTx) error {
	for _, gap := range r.Gaps[:min(len(r.Gaps), maxGapsPerEvent)] {
		id, err := tx.gapID(gap, r.visitor)
		if err == nil && id != 0 {
			_, err = tx.exec(`INSERT OR IGNORE INTO event_gaps (event, gap) VALUES (?, ?)`, r.Seq, id)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// gapID is zero for a gap that is past a limit.
func (tx *writeTx) gapID(gap capture.Gap, visitor string) (id int64, err error) {
	if len(gap.Name) > maxGapName {
		return 0, nil
	}
	var sole sql.NullString
	err = tx.queryRow(`SELECT id, sole_visitor FROM gaps WHERE kind = ? AND name = ?`, gap.Kind, gap.Name).Scan(&id, &sole)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return tx.addGap(gap, visitor)
	case err == nil && sole.Valid && sole.String != visitor:
		_, err = tx.exec(`UPDATE gaps SET sole_visitor = NULL WHERE id = ?`, id)
	}
	return id, err
}

func (tx *writeTx) addGap(gap capture.Gap, visitor string) (int64, error) {
	var own, all int
	err := tx.queryRow(`SELECT count(*), (SELECT count(*) FROM gaps) FROM gaps WHERE sole_visitor = ?`, visitor).Scan(&own, &all)
	if err != nil || own >= maxSoleGaps {
		return 0, err
	}
	if all >= maxGaps {
		if err := tx.dropGap(); err != nil {
			return 0, err
		}
	}
	return tx.insert(`INSERT INTO gaps (kind, name, sole_visitor) VALUES (?, ?, ?)`, gap.Kind, gap.Name, visitor)
}

// dropGap removes the oldest name that only one visitor needed, or else the newest of all.
func (tx *writeTx) dropGap() error {
	var id int64
	err := tx.queryRow(`DELETE FROM gaps WHERE id = ifnull(
		(SELECT id FROM gaps NOT INDEXED WHERE sole_visitor IS NOT NULL ORDER BY id LIMIT 1), (SELECT max(id) FROM gaps)) RETURNING id`).Scan(&id)
	if err == nil {
		_, err = tx.exec(`DELETE FROM event_gaps WHERE gap = ?`, id)
	}
	return err
}

func (s *Store) attachGaps(ctx context.Context, events eventsBySeq, seqs string) error {
	return attachRows(ctx, s, events,
		func(g *capture.Gap) []any { return []any{&g.Kind, &g.Name} },
		func(e *capture.Event, g capture.Gap) { e.Gaps = append(e.Gaps, g) },
		`SELECT eg.event, g.kind, g.name FROM event_gaps eg CROSS JOIN gaps g ON g.id = eg.gap
		WHERE eg.event IN (SELECT value FROM json_each(?)) ORDER BY eg.event, eg.gap`, seqs)
}

// Gaps yields the gaps of the events that match q, ranked by distinct visitors
// and then by count: limit of them, or all if it is zero.
func (s *Store) Gaps(ctx context.Context, q query.Node, limit int) iter.Seq2[GapRecord, error] {
	matching := translate(q, func(t query.Term) clause {
		if t.Field == query.Gap { // about the gap listed, not the others that its event met
			return compose("met.gap IN (SELECT id FROM gaps WHERE %s)", matches("name", t))
		}
		return eventFilter(t, rowsFirst)
	})
	// SQLite takes the bare e.id from the row that has the max.
	c := compose(`SELECT g.kind, g.name, visitors, count, last_seen, example FROM (
			SELECT met.gap, count(DISTINCT v.visitor) AS visitors, count(*) AS count, max(e.time) AS last_seen, e.id AS example
			FROM event_gaps met CROSS JOIN events e ON e.seq = met.event CROSS JOIN visits v ON v.id = e.visit
			WHERE %s GROUP BY +met.gap)
		CROSS JOIN gaps g ON g.id = gap
		ORDER BY visitors DESC, count DESC, last_seen DESC, g.name %s`, matching, bind("LIMIT ?", orAll(limit)))
	return func(yield func(GapRecord, error) bool) {
		var gaps []GapRecord
		err := s.eachRow(ctx, func(rows *sql.Rows) error {
			var g GapRecord
			err := rows.Scan(&g.Kind, &g.Name, &g.Visitors, &g.Count, timeColumn{&g.LastSeen}, &g.Example)
			gaps = append(gaps, g)
			return err
		}, c.text, c.args...)
		if err != nil {
			yield(GapRecord{}, fmt.Errorf("rank gaps: %w", err))
			return
		}
		for _, g := range gaps {
			if !yield(g, nil) {
				return
			}
		}
	}
}
