package record

import (
	"context"
	"database/sql"
	"errors"

	"antlion/capture"
	"antlion/internal/store/db"
)

// Visitors choose the names of gaps, and can invent any number.
const (
	maxGapName      = 100 // bytes
	maxGapsPerEvent = 32
	maxSoleGaps     = 128 // names that only one visitor has needed, for each visitor
	maxGaps         = 10_000
)

func (b *Batch) addGaps(e *Event) error {
	for _, gap := range e.Gaps[:min(len(e.Gaps), maxGapsPerEvent)] {
		id, err := gapID(b.tx, gap, e.Visitor)
		if err == nil && id != 0 {
			err = b.tx.Exec(`INSERT OR IGNORE INTO event_gaps (event, gap) VALUES (?, ?)`, e.Seq, id)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// gapID is zero for a gap that is past a limit.
func gapID(tx *db.Tx, gap capture.Gap, visitor string) (id int64, err error) {
	if len(gap.Name) > maxGapName {
		return 0, nil
	}
	var sole sql.NullString
	err = tx.Row(`SELECT id, sole_visitor FROM gaps WHERE kind = ? AND name = ?`, gap.Kind, gap.Name).Scan(&id, &sole)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return addGap(tx, gap, visitor)
	case err == nil && sole.Valid && sole.String != visitor:
		err = tx.Exec(`UPDATE gaps SET sole_visitor = NULL WHERE id = ?`, id)
	}
	return id, err
}

func addGap(tx *db.Tx, gap capture.Gap, visitor string) (int64, error) {
	var own, all int
	err := tx.Row(`SELECT count(*), (SELECT count(*) FROM gaps) FROM gaps WHERE sole_visitor = ?`, visitor).
		Scan(&own, &all)
	if err != nil || own >= maxSoleGaps {
		return 0, err
	}
	if all >= maxGaps {
		if err := dropGap(tx); err != nil {
			return 0, err
		}
	}
	return tx.Insert(`INSERT INTO gaps (kind, name, sole_visitor) VALUES (?, ?, ?)`, gap.Kind, gap.Name, visitor)
}

// dropGap removes the oldest name that only one visitor needed, or else the newest of all.
func dropGap(tx *db.Tx) error {
	var id int64
	err := tx.Row(`DELETE FROM gaps WHERE id = ifnull(
		(SELECT id FROM gaps NOT INDEXED WHERE sole_visitor IS NOT NULL ORDER BY id LIMIT 1), (SELECT max(id)
		FROM gaps)) RETURNING id`).Scan(&id)
	if err == nil {
		err = tx.Exec(`DELETE FROM event_gaps WHERE gap = ?`, id)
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
