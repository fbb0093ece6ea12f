package retention

import (
	"context"
	"errors"
	"time"

	"antlion/internal/store/db"
)

const (
	logRetry = 100 * time.Millisecond
	// Readers that keep a log too large are interrupted if they are ours. For others the budget is overrun.
	interruptAfter = time.Second
	overrunAfter   = 3 * time.Second
	// An overrun ends at so many budgets in all, or when the disk is down to [LowDisk].
	maxOverrun = 2
)

// ErrLogHeld says that the log has used up the budget and its overrun, and cannot be emptied.
var ErrLogHeld = errors.New("another program has kept a read transaction open on the database, " +
	"and the write-ahead log has used up the disk budget: end that program, such as an sqlite3 shell")

// Overrun reports whether another program's reader has made the log outgrow the budget.
func (k *Keeper) Overrun() bool { return k.overrun.Load() }

// boundLog empties a log that a write of cost bytes would make too large. It
// reports whether readers prevent that and nothing more may be written.
func (k *Keeper) boundLog(tx *db.Tx, cost int64) (held bool, err error) {
	log := db.FileSize(k.store.db.Path + "-wal")
	if log == 0 || log+cost <= k.maxLog {
		k.logFreed()
		return false, nil
	}
	size, err := measure(tx)
	if err != nil {
		return false, err
	}
	needed := size.used + size.free + log + 2*cost + k.maxLog
	full := needed > k.limits.Budget
	if k.heldSince.IsZero() || time.Since(k.lastTry) >= logRetry {
		if emptied, err := emptyLog(tx); err != nil || emptied {
			k.logFreed()
			return false, err
		}
		if k.lastTry = time.Now(); k.heldSince.IsZero() {
			k.heldSince = k.lastTry
		}
	}
	waited := k.lastTry.Sub(k.heldSince)
	if waited > interruptAfter && (full || log > 2*k.maxLog) {
		k.store.db.InterruptReads()
	}
	if !full || waited <= overrunAfter {
		return full, nil
	}
	k.overrun.Store(true)
	if free, err := db.FreeBytes(k.store.db.Path); err != nil || free < LowDisk || needed > maxOverrun*k.limits.Budget {
		return true, errors.Join(ErrLogHeld, err)
	}
	return false, nil
}

func (k *Keeper) logFreed() {
	k.heldSince = time.Time{}
	k.overrun.Store(false)
}

func emptyLog(tx *db.Tx) (emptied bool, err error) {
	var busy, frames, moved int
	err = tx.Briefly(func() error {
		return tx.Conn.QueryRowContext(context.Background(), `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, &frames,
			&moved)
	})
	return busy == 0, err
}
