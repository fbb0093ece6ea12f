package retention

import (
	"context"
	"time"

	"antlion/internal/store/db"
	"antlion/internal/store/record"
)

const (
	// Large writes queue apart, so that small ones do not wait behind a flood of them.
	largeWrite = 64 << 10
	// maxRoomWait bounds a large write's wait for room, which is long after a budget is lowered.
	maxRoomWait = 10 * time.Second
)

// admit is the database's [db.Gate]. It reacts to growth at once, so that no flood outruns the budget.
func (k *Keeper) admit(ctx context.Context, size int, write func() error) error {
	cost, lane := int64(size)+record.EventBytes, k.small
	if cost >= largeWrite {
		lane = k.large
	}
	if err := lane.Acquire(ctx, min(cost, k.slack)); err != nil {
		return err
	}
	defer lane.Release(min(cost, k.slack))
	if k.credit.Load() < cost {
		if err := k.makeRoom(ctx, cost); err != nil {
			return err
		}
	}
	err := write()
	if k.credit.Add(-cost) < k.slack/2 {
		select {
		case k.wake <- struct{}{}:
		default:
		}
	}
	return err
}

// makeRoom deals with earlier writes only: removing events ahead of this one
// would take from others what its own sender should give up.
func (k *Keeper) makeRoom(ctx context.Context, cost int64) error {
	for start := time.Now(); ; {
		var p progress
		err := k.store.db.Alone(ctx, func(tx *db.Tx) (err error) {
			if k.credit.Load() < cost {
				p, err = k.turn(tx, cost)
			}
			return err
		})
		switch {
		case p.held && err != nil:
			return err
		case p.held:
			time.Sleep(logRetry)
		case err != nil, !p.worked, !p.crowded, cost < largeWrite, time.Since(start) > maxRoomWait:
			// Tidy reports a failure. The write may succeed all the same.
			return ctx.Err()
		}
	}
}
