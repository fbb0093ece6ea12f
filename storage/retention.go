package storage

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// The reserve is the part of the budget that is kept for the log and for writes in progress.
	minReserve, maxReserve = 10 << 20, 256 << 20
	// retentionTurn is about how long the write lock is held at a time.
	retentionTurn = 10 * time.Millisecond
	// followerGrace is how long a new event waits for the feed to read it, while there is room.
	followerGrace = 3 * time.Second
	// vacuumPages are returned to the system in one step, and fewer are left for reuse.
	vacuumPages = 64
)

// Limits say how much history a store keeps. An age of 0 is no limit.
type Limits struct {
	// Budget is in bytes, for the database and its log together.
	Budget              int64
	MaxAge, MaxNoiseAge time.Duration
}

// A Keeper holds a store within its limits.
type Keeper struct {
	store  *Store
	limits Limits
	// Events are removed while the data exceeds target. Writes wait when it does so by more than slack.
	target, slack, maxLog int64

	// credit is how much may be written before the store is measured again.
	credit       atomic.Int64
	small, large *semaphore.Weighted
	wake         chan struct{}
	overrun      atomic.Bool

	// Only the writer's goroutine touches these.
	configured         bool
	heldSince, lastTry time.Time
}

// Keep puts the store under limits. From now on a write that would pass the
// budget first makes room. Call [Keeper.Tidy] every second, and on [Keeper.Wake], to spare writes that wait.
func (s *Store) Keep(l Limits) *Keeper {
	reserve := min(max(l.Budget/8, minReserve), maxReserve, l.Budget*5/8)
	k := &Keeper{store: s, limits: l, target: l.Budget - reserve, slack: reserve / 16, maxLog: reserve / 8, wake: make(chan struct{}, 1)}
	k.small, k.large = semaphore.NewWeighted(k.slack), semaphore.NewWeighted(k.slack)
	s.keeper.Store(k)
	return k
}

// SpareAfter has the events after seq kept for as long as possible: no age limit
// takes them, and for room they go after all other events but the annotated.
// [Space] counts those that went all the same. The mark lasts until the store is closed.
func (s *Store) SpareAfter(seq int64) { s.spared.Store(&seq) }

func (s *Store) sparedAfter() int64 {
	if seq := s.spared.Load(); seq != nil {
		return *seq
	}
	return math.MaxInt64
}

// Wake yields when the store has grown enough to want tidying.
func (k *Keeper) Wake() <-chan struct{} { return k.wake }

// Tidy works towards the limits for a moment, and reports whether there is more to do.
func (k *Keeper) Tidy(ctx context.Context) (more bool, err error) {
	var p progress
	err = k.store.alone(ctx, func(tx *writeTx) (err error) {
		p, err = k.turn(tx, 0)
		return err
	})
	if err != nil {
		return false, fmt.Errorf("keep the store within its limits: %w", err)
	}
	return p.worked, nil
}

func (k *Keeper) maxLotBytes() int64 { return k.slack / 8 }

// pages are the database's bytes, counting those still in the log.
type pages struct{ used, free, size int64 }

func (tx *writeTx) measure() (p pages, err error) {
	err = tx.queryRow(`SELECT (page_count - freelist_count) * page_size, freelist_count * page_size, page_size
		FROM pragma_page_count, pragma_freelist_count, pragma_page_size`).Scan(&p.used, &p.free, &p.size)
	return p, err
}

// progress is what a turn came to.
type progress struct {
	worked bool
	// crowded says that the database is too large for more writes, and held that the log is.
	crowded, held bool
}

// turn does a moment's work, for a write of cost bytes or for none. What goes
// depends on the budget alone: a disk that others have filled costs no history.
func (k *Keeper) turn(tx *writeTx, cost int64) (p progress, err error) {
	if err := k.configure(tx); err != nil {
		return p, err
	}
	if p.held, err = k.boundLog(tx, cost); err != nil || p.held {
		k.credit.Store(0)
		return p, err
	}
	size, err := tx.measure()
	// Grading starts only when it may be needed.
	if err == nil && (size.used+size.free > k.target/4 || k.limits.MaxAge > 0 || k.limits.MaxNoiseAge > 0) {
		if err = tx.begin(); err == nil {
			p.worked, err = k.work(tx)
			err = tx.end(err)
		}
		if err == nil {
			size, err = tx.measure()
		}
	}
	if err != nil {
		return p, err
	}
	room := k.target + k.slack - size.used - size.free
	k.credit.Store(min(room, k.maxLog/2))
	p.crowded = room < 0
	return p, nil
}

func (k *Keeper) configure(tx *writeTx) error {
	if k.configured {
		return nil
	}
	if err := tx.pragma(fmt.Sprintf(`journal_size_limit = %d`, k.maxLog)); err != nil {
		return err
	}
	if err := tx.lowerOldGrades(); err != nil {
		return err
	}
	_, err := tx.exec(`UPDATE retention SET budget = ?1 WHERE budget != ?1`, k.limits.Budget)
	k.configured = err == nil
	return err
}

// work reports whether it stopped for lack of time.
func (k *Keeper) work(tx *writeTx) (more bool, err error) {
	for start := time.Now(); ; {
		graded, err := tx.gradePage(k.maxLotBytes())
		if more = !graded; err == nil && graded {
			more, err = k.step(tx)
		}
		if err != nil || !more || time.Since(start) > retentionTurn {
			return more, err
		}
	}
}

// step removes a few events or returns a few pages, and reports whether there were any.
func (k *Keeper) step(tx *writeTx) (bool, error) {
	size, err := tx.measure()
	if err != nil {
		return false, err
	}
	c, err := k.chooseAged(tx)
	if excess := size.used - k.target; err == nil && len(c.lots) == 0 && excess > 0 {
		if shed, err := k.shedUnowned(tx); err != nil || shed {
			return shed, err
		}
		c, err = k.chooseForRoom(tx, min(excess, k.slack))
		if err == nil && excess < k.slack/2 {
			c.lots, err = tx.readByFeed(c.lots)
		}
	}
	switch {
	case err != nil:
		return false, err
	case len(c.lots) > 0:
		return true, k.removeLots(tx, c)
	case size.free >= vacuumPages*size.size:
		if err := tx.pragma(fmt.Sprintf(`incremental_vacuum(%d)`, vacuumPages)); err != nil {
			return false, err
		}
		after, err := tx.measure()
		return after.free < size.free, err
	}
	return false, nil
}

// readByFeed leaves out the new lots that are not yet in the feed's evidence.
func (tx *writeTx) readByFeed(lots []lot) ([]lot, error) {
	var cursor int64
	err := tx.queryRow(`SELECT cursor FROM feed_progress`).Scan(&cursor)
	recent := time.Now().Add(-followerGrace).UnixMicro()
	return slices.DeleteFunc(lots, func(l lot) bool { return l.lastSeq > cursor && l.newest > recent }), err
}

// pragma steps through every row, since some do their work a row at a time.
// It is not prepared for reuse: others take effect as they are compiled.
func (tx *writeTx) pragma(text string) error {
	rows, err := tx.conn.QueryContext(context.Background(), `PRAGMA `+text)
	if err != nil {
		return err
	}
	return scanRows(rows, func(*sql.Rows) error { return nil })
}
