package inbox

import (
	"context"
	"strings"
	"time"

	"antlion/internal/store/db"
)

const (
	// One sensor's bad messages cannot push out another's.
	maxRejectionsPerSensor = 100
	maxRejections          = 10_000
	// maxRejectedBytes bounds each of a rejection's subject, reason and start.
	maxRejectedBytes = 512
)

// A Rejection is a message that a collector set aside.
type Rejection struct {
	// Sensor is empty if the subject names none.
	Sensor, Subject string
	StreamSeq       uint64
	// Time is when the stream took it.
	Time   time.Time
	Reason string
	// Size is the message's length, and Start its first bytes.
	Size  int
	Start []byte
}

func reject(tx *db.Tx, all []Rejection) error {
	clip := func(s string) string { return strings.ToValidUTF8(s[:min(len(s), maxRejectedBytes)], "\uFFFD") }
	added := map[string]int{}
	for _, r := range all {
		isNew, err := tx.Changes(`
			INSERT OR IGNORE INTO rejections (sensor, subject, stream_seq, time, reason, size, start)
			VALUES (?, ?, ?, ?, ?, ?, coalesce(?, x''))`,
			r.Sensor, clip(r.Subject), r.StreamSeq, r.Time.UnixMicro(), clip(r.Reason), r.Size,
			r.Start[:min(len(r.Start), maxRejectedBytes)])
		if err != nil {
			return err
		}
		if isNew {
			added[r.Sensor]++
		}
	}
	for sensor, n := range added {
		if err := tx.Exec(`INSERT INTO rejection_counts (sensor, count) VALUES (?, ?) ON CONFLICT DO UPDATE
			SET count = count + excluded.count`, sensor, n); err != nil {
			return err
		}
		if err := tx.Exec(`DELETE FROM rejections WHERE id IN (SELECT id FROM rejections WHERE sensor = ?
			ORDER BY id DESC LIMIT -1 OFFSET ?)`, sensor, maxRejectionsPerSensor); err != nil {
			return err
		}
	}
	if len(added) == 0 {
		return nil
	}
	return tx.Exec(`DELETE FROM rejections WHERE id <= (SELECT id FROM rejections ORDER BY id DESC LIMIT 1 OFFSET ?)`,
		maxRejections)
}

// Rejections returns those that are kept, the latest first.
func (s *Store) Rejections(ctx context.Context) (all []Rejection, err error) {
	err = s.db.Each(ctx, db.Into(&all, func(r *Rejection) []any {
		return []any{&r.Sensor, &r.Subject, &r.StreamSeq, db.Time(&r.Time), &r.Reason, &r.Size, &r.Start}
	}), `SELECT sensor, subject, stream_seq, time, reason, size, start FROM rejections ORDER BY id DESC`)
	return all, db.Wrap(err, "read rejected messages")
}
