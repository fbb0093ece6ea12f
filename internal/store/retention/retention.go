// Package retention holds a database within its disk budget and age limits.
//
// New events are graded by cursor and put in lots: a few events of one visitor and one grade. When
// room is needed the lowest lots go, with every row that only their events referred to.
package retention

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"antlion/internal/store/db"
	"antlion/internal/store/ledger"
)

// A Store measures a database, and starts its [Keeper].
type Store struct {
	db     *db.DB
	spared atomic.Pointer[int64]
}

// New returns one for a database.
func New(d *db.DB) *Store { return &Store{db: d} }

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
	sweptOutcome       int64
	heldSince, lastTry time.Time
}

// Keep puts the store under limits. From now on a write that would pass the
// budget first makes room. Call [Keeper.Tidy] every second, and on [Keeper.Wake], to spare writes that wait.
func (s *Store) Keep(l Limits) *Keeper {
	reserve := min(max(l.Budget/8, minReserve), maxReserve, l.Budget*5/8)
	k := &Keeper{store: s, limits: l, target: l.Budget - reserve, slack: reserve / 16, maxLog: reserve / 8,
		wake: make(chan struct{}, 1)}
	k.small, k.large = semaphore.NewWeighted(k.slack), semaphore.NewWeighted(k.slack)
	gate := db.Gate(k.admit)
	s.db.Gate.Store(&gate)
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
	err = k.store.db.Alone(ctx, func(tx *db.Tx) (err error) {
		p, err = k.turn(tx, 0)
		return err
	})
	return p.worked, db.Wrap(err, "keep the store within its limits")
}

func (k *Keeper) maxLotBytes() int64 { return k.slack / 8 }

// pages are the database's bytes, counting those still in the log.
type pages struct{ used, free, size int64 }

func measure(tx *db.Tx) (p pages, err error) {
	err = tx.Row(`SELECT (page_count - freelist_count) * page_size, freelist_count * page_size, page_size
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
func (k *Keeper) turn(tx *db.Tx, cost int64) (p progress, err error) {
	if err := k.configure(tx); err != nil {
		return p, err
	}
	if p.held, err = k.boundLog(tx, cost); err != nil || p.held {
		k.credit.Store(0)
		return p, err
	}
	size, err := measure(tx)
	// Grading starts only when it may be needed.
	if err == nil && (size.used+size.free > k.target/4 || k.limits.MaxAge > 0 || k.limits.MaxNoiseAge > 0) {
		if err = tx.Begin(); err == nil {
			p.worked, err = k.work(tx)
			err = tx.End(err)
		}
		if err == nil {
			size, err = measure(tx)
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

func (k *Keeper) configure(tx *db.Tx) error {
	if k.configured {
		return nil
	}
	if err := tx.Pragma(fmt.Sprintf(`journal_size_limit = %d`, k.maxLog)); err != nil {
		return err
	}
	err := tx.Exec(`UPDATE retention SET budget = ?1 WHERE budget != ?1`, k.limits.Budget)
	k.configured = err == nil
	return err
}

// work reports whether it stopped for lack of time.
func (k *Keeper) work(tx *db.Tx) (more bool, err error) {
	if err := lowerAfterUndo(tx); err != nil {
		return false, err
	}
	if err := k.sweepOutcomes(tx); err != nil {
		return false, err
	}
	for start := time.Now(); ; {
		graded, err := gradePage(tx, k.maxLotBytes())
		if more = !graded; err == nil && graded {
			more, err = k.step(tx)
		}
		if err != nil || !more || time.Since(start) > retentionTurn {
			return more, err
		}
	}
}

// step removes a few events or returns a few pages, and reports whether there were any.
func (k *Keeper) step(tx *db.Tx) (bool, error) {
	size, err := measure(tx)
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
			c.lots, err = readByFeed(tx, c.lots)
		}
	}
	switch {
	case err != nil:
		return false, err
	case len(c.lots) > 0:
		return true, k.removeLots(tx, c)
	case size.free >= vacuumPages*size.size:
		if err := tx.Pragma(fmt.Sprintf(`incremental_vacuum(%d)`, vacuumPages)); err != nil {
			return false, err
		}
		after, err := measure(tx)
		return after.free < size.free, err
	}
	return false, nil
}

// readByFeed leaves out the new lots that are not yet in the feed's evidence.
func readByFeed(tx *db.Tx, lots []lot) ([]lot, error) {
	cursor, err := ledger.Cursor(tx)
	recent := time.Now().Add(-followerGrace).UnixMicro()
	return slices.DeleteFunc(lots, func(l lot) bool { return l.lastSeq > cursor && l.newest > recent }), err
}
