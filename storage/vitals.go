package storage

import (
	"context"
	"fmt"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Vitals say how a data folder is doing.
type Vitals struct {
	// FirstEvent and LastEvent are zero if there are no events.
	FirstEvent    time.Time `json:"first_event,omitzero"`
	LastEvent     time.Time `json:"last_event,omitzero"`
	DatabaseBytes int64     `json:"database_bytes"`
	FreeBytes     int64     `json:"free_bytes"`
	// AlertBacklog counts the messages that wait to be sent.
	AlertBacklog int64 `json:"alert_backlog"`
}

// Vitals measures the store and its disk.
func (s *Store) Vitals(ctx context.Context) (Vitals, error) {
	var v Vitals
	var empty bool
	err := s.db.QueryRowContext(ctx, `SELECT NOT EXISTS (SELECT 1 FROM events),
		(SELECT min(time) FROM events), (SELECT max(time) FROM events), (SELECT count(*) FROM outbox)`).
		Scan(&empty, timeColumn{&v.FirstEvent}, timeColumn{&v.LastEvent}, &v.AlertBacklog)
	if err != nil {
		return v, fmt.Errorf("read the store's vitals: %w", err)
	}
	if empty {
		v.FirstEvent, v.LastEvent = time.Time{}, time.Time{}
	}
	for _, file := range []string{s.path, s.path + "-wal"} {
		if info, err := os.Stat(file); err == nil { // there is not always a log
			v.DatabaseBytes += info.Size()
		}
	}
	var disk unix.Statfs_t
	if err := unix.Statfs(s.path, &disk); err != nil {
		return v, fmt.Errorf("measure free disk: %w", err)
	}
	v.FreeBytes = int64(disk.Bavail * uint64(disk.Bsize))
	return v, nil
}
