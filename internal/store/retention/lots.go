package retention

import (
	"antlion/internal/store/db"
	"antlion/internal/store/record"
	"antlion/internal/store/rollup"
)

const (
	gradingPage  = 256
	maxLotEvents = 64
)

// countUses adds the events in ?1 to retention_uses ?2 times: 1, or -1 to take them back.
const countUses = `INSERT INTO retention_uses SELECT kind, id, count(*) * ?2 FROM (
		SELECT 'blobs' kind, reply_head id FROM events WHERE seq` + db.InList + `
		UNION ALL SELECT 'blobs', reply_body FROM events WHERE seq` + db.InList + `
		UNION ALL SELECT 'fields', field FROM event_payloads WHERE event` + db.InList + `)
	WHERE id IS NOT NULL GROUP BY kind, id ON CONFLICT DO UPDATE SET uses = uses + excluded.uses`

// gradePage puts the next new events into lots, and reports whether they were the last.
func gradePage(tx *db.Tx, maxLotBytes int64) (done bool, err error) {
	// Grades read the roll-ups, and only an event that is counted there may be removed.
	if more, err := rollup.Advance(tx); err != nil || more {
		return false, err
	}
	var seqs string
	var n, last int64
	err = tx.Row(`SELECT json_group_array(seq), count(*), ifnull(max(seq), 0) FROM (
		SELECT seq FROM events WHERE seq > (SELECT cursor FROM retention) ORDER BY seq LIMIT ?)`,
		gradingPage).Scan(&seqs, &n, &last)
	if err != nil || n == 0 {
		return true, err
	}
	if err := tx.Exec(countUses, seqs, 1); err != nil {
		return false, err
	}
	if err := tx.Exec(`INSERT OR IGNORE INTO retention_paths SELECT e.seq, u.id FROM json_each(?) page
		CROSS JOIN events e ON e.seq = page.value CROSS JOIN outcomes o ON o.id = e.outcome AND `+rollup.Stray+`
		CROSS JOIN heads h ON h.id = e.head CROSS JOIN unrouted_paths u ON u.path = `+rollup.Path, seqs); err != nil {
		return false, err
	}
	if err := tx.Exec(`UPDATE retention SET cursor = ?`, last); err != nil {
		return false, err
	}
	events, err := gradeEvents(tx, seqs)
	if err != nil {
		return false, err
	}
	return n < gradingPage, saveLots(tx, events, maxLotBytes)
}

type lotKey struct {
	visitor string
	grade   grade
	hour    int64 // so that an age limit is at most an hour late
}

type lot struct {
	lotKey
	id, newest, lastSeq, bytes int64
	seqs                       []int64
	charged                    map[part]bool
}

// saveLots charges each lot once for all that its events hold, even if another
// lot holds it too. Otherwise a visitor could hide bytes by sending them twice.
func saveLots(tx *db.Tx, events []gradedEvent, maxLotBytes int64) error {
	var lots []*lot
	open := map[lotKey]*lot{}
	for _, e := range events {
		key := lotKey{e.visitor, e.grade, e.time / db.Hour}
		l := open[key]
		if l == nil || len(l.seqs) == maxLotEvents || l.bytes+l.charge(e) > maxLotBytes {
			l = &lot{lotKey: key, charged: map[part]bool{}}
			open[key], lots = l, append(lots, l)
		}
		l.bytes += l.charge(e)
		for _, p := range e.parts {
			l.charged[p] = true
		}
		l.seqs, l.newest, l.lastSeq = append(l.seqs, e.seq), max(l.newest, e.time), max(l.lastSeq, e.seq)
	}
	for _, l := range lots {
		if err := tx.Exec(`INSERT INTO retention_lots (visitor, grade, newest, last_seq, bytes, events)
			VALUES (?, ?, ?, ?, ?, ?)`,
			l.visitor, int(l.grade), l.newest, l.lastSeq, l.bytes, db.JSONList(l.seqs)); err != nil {
			return err
		}
	}
	return nil
}

func (l *lot) charge(e gradedEvent) int64 {
	bytes := record.EventBytes + e.ownBytes
	for _, p := range e.parts {
		if !l.charged[p] {
			bytes += p.bytes
		}
	}
	return bytes
}

// MoveReply keeps retention_uses true when an event's reply grows. It is one of [record.Hooks].
func MoveReply(tx *db.Tx, seq, oldBlob, newBlob int64) error {
	// The old blob gets a row even if its event is not graded yet, so that it is found to be unused.
	const add = `INSERT INTO retention_uses SELECT 'blobs', ?1, ?2 * (?3 <= cursor) FROM retention WHERE ?1 != 0
		ON CONFLICT DO UPDATE SET uses = uses + excluded.uses`
	if err := tx.Exec(add, oldBlob, -1, seq); err != nil {
		return err
	}
	return tx.Exec(add, newBlob, 1, seq)
}

// LowerNamed lowers the lots whose events may count as noise, now that they have been named.
// The others rise again when their turn comes.
func LowerNamed(tx *db.Tx) error {
	return tx.Exec(`UPDATE retention_lots SET grade = ?1 WHERE grade > ?1 AND grade < ?2`,
		int(gradeNoise), int(gradeAnnotated))
}

// lowerAfterUndo lowers every lot that an annotation may have raised, if one has been undone since its last call.
// Those that are still annotated rise again when their turn comes.
func lowerAfterUndo(tx *db.Tx) error {
	const undone = `(SELECT count(*) FROM triage WHERE undone_at IS NOT NULL)`
	changed, err := tx.Changes(`UPDATE retention SET undone = ` + undone + ` WHERE undone != ` + undone)
	if err != nil || !changed {
		return err
	}
	return tx.Exec(`UPDATE retention_lots SET grade = ? WHERE grade >= ?`, int(gradeNoise), int(gradeAnnotated))
}
