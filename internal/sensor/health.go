package sensor

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

const (
	// A store is tried now and then, so that health follows it without a visitor.
	healthyTrial = 30 * time.Second
	failingTrial = 2 * time.Second
)

// storeHealth says whether a store can write.
type storeHealth struct {
	failures atomic.Int64
	cause    atomic.Pointer[string] // nil while it can
	log      rate.Sometimes
}

// trouble is empty while the store can write.
func (h *storeHealth) trouble() string {
	if cause := h.cause.Load(); cause != nil {
		return *cause
	}
	return ""
}

func (h *storeHealth) ok() bool { return h.cause.Load() == nil }

// StoreFailed reports a failed write in the log, the alerts, the metrics and /healthz. It never blocks.
func (o *Outlets) StoreFailed(err error) {
	o.health.failures.Add(1)
	o.health.cause.Store(new(err.Error()))
	o.health.log.Do(func() { o.logger.Error("cannot store requests, so they are refused", "error", err) })
	if o.alerter != nil {
		o.alerter.StoreFailed(err)
	}
}

func (o *Outlets) watchStore(ctx context.Context) {
	tick := time.NewTicker(failingTrial)
	defer tick.Stop()
	for tried := time.Now(); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		cause, try := o.health.cause.Load(), o.store.Parts().Health.TryRecording
		if cause == nil {
			if time.Since(tried) < healthyTrial {
				continue
			}
			try = o.store.Parts().Health.TryWrite
		}
		tried = time.Now()
		// A failure that came during the trial still counts.
		if err := try(ctx); err != nil && ctx.Err() == nil {
			o.StoreFailed(err)
		} else if err == nil && cause != nil && o.health.cause.CompareAndSwap(cause, nil) {
			o.logger.Info("the store can write again")
			o.tellRecovered()
		}
	}
}
