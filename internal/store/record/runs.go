package record

import (
	"context"
	"encoding/json"

	"antlion/capture"
	"antlion/internal/store/db"
)

var (
	distinctRuns = db.Distinct{
		Find:   `SELECT id FROM runs WHERE sha256 = ?`,
		Insert: `INSERT INTO runs (sha256, data) VALUES (?, ?)`}
	insertRuns          = newBulkInsert(`INSERT OR FAIL INTO event_runs`, `event, run`)
	insertRunIndicators = newBulkInsert(`INSERT OR IGNORE INTO run_indicators`, `run, value`)
)

type runKey capture.Hash

// A storedRun is the part of a run that is not in its event's outcome.
type storedRun struct {
	Effects    []capture.Effect `json:"effects,omitempty"`
	Commands   []string         `json:"commands,omitempty"`
	Indicators []string         `json:"indicators,omitempty"`
}

// encodeRun gives an empty blob for a run that did nothing.
func encodeRun(r capture.Run) blob {
	if len(r.Effects)+len(r.Commands)+len(r.Indicators) == 0 {
		return blob{}
	}
	data, _ := json.Marshal(storedRun{r.Effects, r.Commands, r.Indicators}) // plain values cannot fail
	return newBlob(data)
}

func (b *Batch) addRun(e *Event) error {
	if len(e.run.data) == 0 {
		return nil
	}
	columns := func() []any { return []any{e.run.hash[:], string(e.run.data)} }
	id, err := db.Find(b.tx, distinctRuns, runKey(e.run.hash), columns)
	if err == nil && id == 0 {
		if id, err = b.tx.Insert(distinctRuns.Insert, columns()...); err != nil {
			return err
		}
		var indicators []any
		for _, value := range e.Run.Indicators {
			indicators = append(indicators, id, value)
		}
		err = insertRunIndicators.run(b.tx, indicators)
	}
	b.runs = append(b.runs, e.Seq, id)
	return err
}

func (s *Store) attachRuns(ctx context.Context, events eventsBySeq, seqs string) error {
	return attachRows(ctx, s, events,
		func(r *storedRun) []any { return []any{db.JSON(r)} },
		func(e *capture.Event, r storedRun) {
			e.Run.Effects, e.Run.Commands, e.Run.Indicators = r.Effects, r.Commands, r.Indicators
		},
		`SELECT er.event, r.data FROM event_runs er CROSS JOIN runs r ON r.id = er.run WHERE er.event`+db.InList, seqs)
}
