package inbox

import (
	"context"
	"time"

	"antlion/internal/store/db"
)

// What one sensor's unfinished events may hold. Past a limit its oldest go.
const (
	maxStagedBytes = 128 << 20
	// leastPartCost bounds the number of parts too.
	leastPartCost   = 4 << 10
	maxStagedWholes = 256
	// maxStagedAge is by the stream's clock, so it does not pass while the collector is off.
	maxStagedAge = 7 * 24 * time.Hour
)

// A Whole names the parts that belong together.
type Whole struct{ Sensor, Key string }

// A Part is one of Count pieces of an event. Count must follow from the Key, and be 2 or more.
type Part struct {
	Whole
	Index, Count int
	Subject      string
	StreamSeq    uint64
	Time         time.Time
	Data         []byte
}

// StageParts keeps parts, in any order, and ignores those that it has or has joined. For each
// it reports whether it is the message that completed its whole.
func (s *Store) StageParts(ctx context.Context, parts []Part) (completes []bool, err error) {
	if len(parts) == 0 {
		return nil, nil
	}
	size := 0
	for _, p := range parts {
		size += len(p.Data)
	}
	err = s.db.WriteWithin(ctx, size, func(tx *db.Tx) error {
		completes = make([]bool, len(parts))
		for _, p := range parts {
			// A copy takes the first one's place in the stream, which may be a stream that is gone.
			if err := tx.Exec(`
				INSERT INTO staged_parts (sensor, whole, part, subject, stream_seq, time, size, data)
				SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, coalesce(?8, x'')
				WHERE NOT EXISTS (SELECT 1 FROM staged_parts WHERE sensor = ?1 AND whole = ?2 AND part < 0)
				ON CONFLICT DO UPDATE SET stream_seq = ?5, time = ?6 WHERE stream_seq != ?5`,
				p.Sensor, p.Key, p.Index, p.Subject, p.StreamSeq, p.Time.UnixMicro(), len(p.Data), p.Data); err != nil {
				return err
			}
		}
		type tally struct {
			parts   int
			lastSeq uint64
		}
		tallies := map[Whole]tally{}
		for i, p := range parts {
			t, counted := tallies[p.Whole]
			if !counted {
				if err := tx.Row(`SELECT count(*), stream_seq, max(id) FROM staged_parts WHERE sensor = ?
					AND whole = ?`, p.Sensor, p.Key).Scan(&t.parts, &t.lastSeq, new(int64)); err != nil {
					return err
				}
				tallies[p.Whole] = t
			}
			completes[i] = t.parts >= p.Count && t.lastSeq == p.StreamSeq
		}
		return nil
	})
	return completes, db.Wrap(err, "stage parts")
}

// StagedParts returns the bytes of w's parts in order.
func (s *Store) StagedParts(ctx context.Context, w Whole) (parts [][]byte, err error) {
	err = s.db.Each(ctx, db.Values(&parts), `SELECT data FROM staged_parts WHERE sensor = ? AND whole = ?
		ORDER BY part`, w.Sensor, w.Key)
	return parts, db.Wrap(err, "read staged parts")
}

func unstage(tx *db.Tx, w Whole) error {
	return tx.Exec(`DELETE FROM staged_parts WHERE sensor = ? AND whole = ?`, w.Sensor, w.Key)
}

// markJoined leaves one row in place of w's parts, so that late copies of them are known.
func markJoined(tx *db.Tx, w Whole, now time.Time) error {
	err := unstage(tx, w)
	if err == nil {
		err = tx.Exec(`INSERT INTO staged_parts (sensor, whole, part, subject, stream_seq, time, size, data)
			VALUES (?, ?, -1, '', 0, ?, 0, x'')`, w.Sensor, w.Key, now.UnixMicro())
	}
	return err
}

// A staged is the parts of one event, or the row that a joined event leaves.
type staged struct {
	Rejection
	key    string
	cost   int
	joined bool
}

// overQuota returns those that must go. It takes them the latest first.
func overQuota(all []staged, now time.Time) (over []staged) {
	type share struct {
		sensor string
		joined bool
	}
	wholes, bytes := map[share]int{}, map[share]int{}
	for _, s := range all {
		of := share{s.Sensor, s.joined}
		wholes[of]++
		bytes[of] += s.cost
		if wholes[of] > maxStagedWholes || bytes[of] > maxStagedBytes || now.Sub(s.Time) > maxStagedAge {
			over = append(over, s)
		}
	}
	return over
}

// trimStaged returns the events that it gave up on.
func trimStaged(tx *db.Tx, now time.Time) (lost []Rejection, err error) {
	var all []staged
	// SQLite takes the bare columns from the row that has the max.
	err = tx.Each(db.Into(&all, func(s *staged) []any {
		return []any{new(int64), &s.Sensor, &s.key, &s.Subject, &s.StreamSeq, db.Time(&s.Time), &s.Size, &s.cost,
			&s.joined}
	}), `SELECT max(id), sensor, whole, subject, stream_seq, time, sum(size), sum(max(size, ?)), part < 0
		FROM staged_parts GROUP BY sensor, whole ORDER BY 1 DESC`, leastPartCost)
	if err != nil {
		return nil, err
	}
	for _, s := range overQuota(all, now) {
		if err := unstage(tx, Whole{s.Sensor, s.key}); err != nil {
			return nil, err
		}
		if s.Reason = "some parts of the set " + s.key + " never came"; !s.joined {
			lost = append(lost, s.Rejection)
		}
	}
	return lost, nil
}
