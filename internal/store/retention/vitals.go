package retention

import (
	"context"
	"fmt"
	"time"

	"antlion/internal/store/db"
)

// Vitals say how a data folder is doing.
type Vitals struct {
	// FirstEvent and LastEvent are zero if there are no events.
	FirstEvent    time.Time `json:"first_event,omitzero"`
	LastEvent     time.Time `json:"last_event,omitzero"`
	DatabaseBytes int64     `json:"database_bytes"`
	FreeBytes     int64     `json:"free_bytes"`
	// BudgetBytes is 0 until a sensor has run.
	BudgetBytes   int64 `json:"budget_bytes"`
	RemovedEvents int64 `json:"removed_events"`
	// AlertBacklog counts the messages that wait to be sent.
	AlertBacklog int64 `json:"alert_backlog"`
}

// Vitals measures the store and its disk.
func (s *Store) Vitals(ctx context.Context) (Vitals, error) {
	var v Vitals
	var empty bool
	err := s.db.Row(ctx, `SELECT NOT EXISTS (SELECT 1 FROM events),
		(SELECT min(time) FROM events), (SELECT max(time) FROM events), (SELECT count(*) FROM outbox)`).
		Scan(&empty, db.Time(&v.FirstEvent), db.Time(&v.LastEvent), &v.AlertBacklog)
	if err != nil {
		return v, fmt.Errorf("read the store's vitals: %w", err)
	}
	if empty {
		v.FirstEvent, v.LastEvent = time.Time{}, time.Time{}
	}
	space, err := s.Space(ctx)
	if err != nil {
		return v, err
	}
	v.DatabaseBytes, v.FreeBytes = space.DatabaseBytes+space.WALBytes, space.FreeBytes
	v.BudgetBytes, v.RemovedEvents = space.BudgetBytes, space.RemovedEvents
	return v, nil
}
