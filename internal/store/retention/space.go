package retention

import (
	"context"

	"antlion/internal/store/db"
)

// LowDisk is the free space below which a disk counts as nearly full.
const LowDisk = 512 << 20

// Space says how much disk a store takes, and what it has given up to stay in its budget.
type Space struct {
	DatabaseBytes, WALBytes int64
	// FreeBytes is what is left on the disk.
	FreeBytes int64
	// BudgetBytes is that of the last sensor to run, or 0.
	BudgetBytes int64
	Removed
}

// Removed counts the events that have been removed since the database was made.
type Removed struct {
	RemovedEvents int64
	// RemovedKeepsakes are first examples, honeytoken links and annotated events
	// that went because nothing else was left.
	RemovedKeepsakes int64
	// RemovedSpared were beyond the mark of [Store.SpareAfter].
	RemovedSpared int64
}

// Space measures the store and its disk.
func (s *Store) Space(ctx context.Context) (Space, error) {
	v := Space{DatabaseBytes: db.FileSize(s.db.Path), WALBytes: db.FileSize(s.db.Path + "-wal")}
	err := s.db.Row(ctx, `SELECT budget, removed, removed_keepsakes, removed_spared FROM retention`).
		Scan(&v.BudgetBytes, &v.RemovedEvents, &v.RemovedKeepsakes, &v.RemovedSpared)
	if err == nil {
		v.FreeBytes, err = db.FreeBytes(s.db.Path)
	}
	return v, db.Wrap(err, "measure the store")
}
