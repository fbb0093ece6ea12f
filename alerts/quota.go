package alerts

import (
	"slices"
	"time"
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
