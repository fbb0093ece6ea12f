// Package alerts tells the operator of new exploits, in Slack.
//
// An [Alerter] has two halves that meet in the store's outbox. The watcher reads
// events by a cursor and decides what deserves a message. The courier delivers
// the outbox at the pace Slack allows. Neither is on the path of a request, and
// both resume after a restart.
package alerts

import (
	"context"
	"fmt"
	"sync"
	"time"

	"antlion/storage"
)

// shutdownGrace is how long Run goes on delivering after it is told to stop.
const shutdownGrace = 3 * time.Second

// An Alerter turns a store's events into messages.
type Alerter struct {
	watcher *watcher
	courier *courier
}

// New checks cfg and returns an Alerter that covers every event saved from now
// on. If the store has had one before, it continues where that one stopped.
func New(cfg Config, store *storage.Store) (*Alerter, error) {
	cfg, err := cfg.resolve()
	if err != nil {
		return nil, err
	}
	if err := store.StartAlerts(context.Background()); err != nil {
		return nil, err
	}
	c := newCourier(cfg, store)
	return &Alerter{watcher: &watcher{cfg: cfg, store: store, courier: c}, courier: c}, nil
}

// Run sends alerts until ctx ends, then makes a last attempt of a few seconds.
// Close the store only after it returns.
func (a *Alerter) Run(ctx context.Context) {
	// A post that is cut off may have arrived, and would be sent twice.
	work, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	watched := make(chan struct{})
	var halves sync.WaitGroup
	halves.Go(func() {
		defer close(watched)
		a.watcher.run(work, ctx.Done())
	})
	halves.Go(func() { a.courier.run(work, watched) })

	<-ctx.Done()
	defer time.AfterFunc(shutdownGrace, cancel).Stop()
	halves.Wait()
}

// StoreFailed tells the operator that the store cannot write, without using the
// store. It never blocks, and may be called for every failed write.
func (a *Alerter) StoreFailed(err error) { a.courier.storeFailed(err, time.Now()) }

// SendTest posts one message and returns an error that says what to fix.
func SendTest(ctx context.Context, cfg Config) error {
	cfg, err := cfg.resolve()
	if err != nil {
		return err
	}
	if _, failed := newSlackClient(cfg).post(ctx, testMessage(cfg, time.Now()).forSlack(cfg.ConsoleURL), ""); failed != nil {
		return fmt.Errorf("send a test alert: %w", failed)
	}
	return nil
}
