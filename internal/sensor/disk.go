package sensor

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/time/rate"

	"antlion/alerts"
	"antlion/internal/store/retention"
)

const (
	tidyInterval = time.Second
	// diskNoticeInterval is the least time between two notices of a trouble that lasts.
	diskNoticeInterval = 24 * time.Hour
)

// keepDisk holds the store within its limits until ctx ends.
func (o *Outlets) keepDisk(ctx context.Context, keeper *retention.Keeper) {
	ticker := time.NewTicker(tidyInterval)
	defer ticker.Stop()
	failures, looks := rate.Sometimes{Interval: time.Minute}, rate.Sometimes{Interval: tidyInterval / 2}
	watch := diskWatch{outlets: o, keeper: keeper}
	for ctx.Err() == nil {
		looks.Do(func() { watch.look(ctx) })
		start := time.Now()
		more, err := keeper.Tidy(ctx)
		if err != nil && ctx.Err() == nil {
			failures.Do(func() { o.logger.Error("cannot remove old events", "error", err) })
		}
		if more {
			time.Sleep(min(time.Since(start), tidyInterval)) // leave the write lock free for as long
			continue
		}
		select {
		case <-ticker.C:
		case <-keeper.Wake():
		case <-ctx.Done():
		}
	}
}

// A diskWatch tells the operator of low space and of losses.
type diskWatch struct {
	outlets *Outlets
	keeper  *retention.Keeper
	// told is what had been removed at the start, or at the last notice.
	told *retention.Removed
	next map[alerts.NoticeKind]time.Time
}

func (w *diskWatch) look(ctx context.Context) {
	store := w.outlets.store
	space, err := store.Parts().Retention.Space(ctx)
	if err != nil {
		return // a store that fails is reported by watchStore
	}
	if w.told == nil {
		w.told, w.next = &space.Removed, map[alerts.NoticeKind]time.Time{}
	}
	if err := store.Parts().Retention.HoldBallast(); err != nil {
		w.outlets.logger.Debug("cannot set space aside", "error", err)
	}
	if mayGrow := w.outlets.settings.Disk.Budget - space.DatabaseBytes; space.FreeBytes < min(retention.LowDisk,
		mayGrow) {
		w.tell(alerts.Notice{
			Kind: alerts.NoticeDiskLow, Title: "Antlion's disk is nearly full",
			Text: fmt.Sprintf("%d MiB is free. Recording stops when it is full. Free some space, or lower max-disk.", space.FreeBytes>>20),
		})
	}
	if w.keeper.Overrun() {
		w.tell(alerts.Notice{
			Kind: alerts.NoticeLogHeld, Title: "Another program is making Antlion's database outgrow max-disk",
			Text: "A program such as an sqlite3 shell has kept a read transaction open, so the write-ahead log cannot be emptied. " +
				"End it. Recording stops at twice max-disk, or when the disk is nearly full.",
		})
	}
	if lost := space.RemovedKeepsakes - w.told.RemovedKeepsakes; lost > 0 && w.tell(alerts.Notice{
		Kind: alerts.NoticeHistoryLost, Title: "Antlion is removing events that it keeps longest",
		Text: fmt.Sprintf("To stay within max-disk, %d first examples, honeytoken links or annotated events were removed. Raise it to keep more.", lost),
	}) {
		w.told = &space.Removed
	}
}

func (w *diskWatch) tell(n alerts.Notice) (told bool) {
	if time.Now().Before(w.next[n.Kind]) {
		return false
	}
	w.next[n.Kind] = time.Now().Add(diskNoticeInterval)
	w.outlets.logger.Warn(n.Title, "detail", n.Text)
	if w.outlets.alerter != nil {
		w.outlets.alerter.Notify(n)
	}
	return true
}

func (o *Outlets) tellRecovered() {
	if o.alerter != nil {
		o.alerter.Notify(alerts.Notice{Kind: alerts.NoticeRecovered, Title: "Antlion is recording again", Text: "Its database accepts writes once more."})
	}
}
