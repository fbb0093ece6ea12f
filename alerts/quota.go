package alerts

import (
	"slices"
	"time"

	"antlion/internal/store/outbox"
)

const quotaWindow = time.Hour

// A quota lists the messages of one kind that were allowed in the past hour.
type quota []grant

type grant struct {
	Time    time.Time `json:"time"`
	Visitor string    `json:"visitor,omitempty"`
}

// expire also drops grants from the future, which a clock set back leaves behind.
func (q *quota) expire(now time.Time) {
	*q = slices.DeleteFunc(*q, func(g grant) bool { return now.Sub(g.Time).Abs() >= quotaWindow })
}

// take allows a visitor another alert while it has had fewer than are left. One
// flooding source thus gets half of the limit, a second a quarter, and the last
// place goes only to a newcomer. It returns how many the visitor had before.
func (q *quota) take(visitor string, limit int, now time.Time) (had int, ok bool) {
	for _, g := range *q {
		if g.Visitor == visitor {
			had++
		}
	}
	if had >= limit-len(*q) {
		return had, false
	}
	*q = append(*q, grant{Time: now, Visitor: visitor})
	return had, true
}

// admit gives an alert a rank in the outbox, if the quotas allow it. Ranking by
// the visitor's earlier alerts lets a newcomer overtake a flooding source.
func (p *pass) admit(visitor string, rare bool) (place outbox.Outgoing, ok bool) {
	if rare && roomFor(visitor, p.update.Progress.Reserved, reservedOutbox) {
		if had, ok := p.saved.Reserved.take(visitor, reservedPerHour, p.now); ok {
			return outbox.Outgoing{Rank: had - reservedPerHour, ReservedFor: visitor}, true
		}
	}
	if !p.outboxFull() {
		place.Rank, ok = p.saved.Alerts.take(visitor, p.cfg.MaxPerHour, p.now)
	}
	return place, ok
}

// roomFor shares a part of the outbox between visitors as take shares a quota, since an outage
// can outlast many hours' quotas.
func roomFor(visitor string, waiting []string, size int) bool {
	had := 0
	for _, v := range waiting {
		if v == visitor {
			had++
		}
	}
	return had < size-len(waiting)
}
