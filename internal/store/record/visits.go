package record

import (
	"math"
	"time"

	"antlion/capture"
	"antlion/internal/store/db"
)

// maxPause is the longest silence within one visit, in microseconds.
const maxPause = int64(30 * time.Minute / time.Microsecond)

// A visitSpan is a row of visits while it is being written.
type visitSpan struct {
	id                  capture.VisitID
	first, last, events int64
}

func (v *visitSpan) add(other visitSpan) {
	v.first, v.last, v.events = min(v.first, other.first), max(v.last, other.last), v.events+other.events
}

// joinVisit counts an event into its visit. Nearly always that is the visitor's
// latest, which costs one look-up and one update a batch.
func (b *Batch) joinVisit(e *Event) (err error) {
	at := e.Time.UnixMicro()
	event := visitSpan{first: at, last: at, events: 1}
	if b.visits[e.Visitor] == nil {
		spans, err := visitsBefore(b.tx, e.Visitor, math.MaxInt64)
		if err != nil {
			return err
		}
		if len(spans) > 0 {
			b.visits[e.Visitor] = &spans[0]
		}
	}
	if latest := b.visits[e.Visitor]; latest != nil {
		if latest.first <= at && at <= latest.last+maxPause {
			latest.add(event)
			e.Visit = latest.id
			return nil
		}
		delete(b.visits, e.Visitor)
		if err := saveVisit(b.tx, latest); err != nil {
			return err
		}
	}
	e.Visit, err = b.placeInVisit(e.Visitor, event)
	return err
}

// placeInVisit takes an event that starts a visit, or that was stored out of
// order and so may extend an older visit or join two.
func (b *Batch) placeInVisit(visitor string, event visitSpan) (capture.VisitID, error) {
	near, err := visitsBefore(b.tx, visitor, event.first+maxPause)
	if err != nil {
		return 0, err
	}
	joined := event
	for _, v := range near {
		if v.last+maxPause < event.first {
			break
		}
		if joined.id != 0 {
			if err := b.mergeVisit(joined.id, v.id); err != nil {
				return 0, err
			}
		}
		joined.id = v.id
		joined.add(v)
	}
	if joined.id != 0 {
		return joined.id, saveVisit(b.tx, &joined)
	}
	id, err := b.tx.Insert(`INSERT INTO visits (visitor, first_seen, last_seen, events) VALUES (?1, ?2, ?2, 1)`,
		visitor, event.first)
	return capture.VisitID(id), err
}

// visitsBefore returns a visitor's last two visits that began by a time, the latest first.
// The limit is no parameter, since SQLite compiles a statement again whenever that is bound.
func visitsBefore(tx *db.Tx, visitor string, by int64) (spans []visitSpan, err error) {
	err = tx.Each(db.Into(&spans, func(v *visitSpan) []any {
		return []any{&v.id, &v.first, &v.last, &v.events}
	}), `SELECT id, first_seen, last_seen, events FROM visits
		WHERE visitor = ? AND first_seen <= ? AND merged_into IS NULL ORDER BY first_seen DESC LIMIT 2`, visitor, by)
	return spans, err
}

func (b *Batch) mergeVisit(from, into capture.VisitID) error {
	if err := b.flushRows(); err != nil {
		return err
	}
	// OR FAIL needs no statement journal, which would hold a long visit in memory.
	err := b.tx.Exec(`UPDATE OR FAIL events SET visit = ?2 WHERE visit = ?1`, from, into)
	if err == nil {
		err = b.tx.Exec(`UPDATE visits SET merged_into = ?2
			WHERE visitor = (SELECT visitor FROM visits WHERE id = ?1) AND ?1 IN (id, merged_into)`, from, into)
	}
	return err
}

func saveVisit(tx *db.Tx, v *visitSpan) error {
	return tx.Exec(`UPDATE visits SET first_seen = ?, last_seen = ?, events = ? WHERE id = ?`,
		v.first, v.last, v.events, v.id)
}

func (b *Batch) flushVisits() error {
	defer clear(b.visits)
	for _, v := range b.visits {
		if err := saveVisit(b.tx, v); err != nil {
			return err
		}
	}
	return nil
}
