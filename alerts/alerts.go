// Package alerts tells the operator of new exploits, in Slack and by a signed webhook.
//
// Each channel of an [Alerter] has two halves that meet in the store's outbox. The
// watcher reads events by a cursor and decides what deserves a message. The sender
// delivers the outbox at the pace the channel allows. Neither is on the path of a
// request, both resume after a restart, and no channel waits for another.
package alerts

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"antlion/storage"
)

// shutdownGrace is how long Run goes on delivering after it is told to stop.
const shutdownGrace = 1500 * time.Millisecond

// An Alerter turns a store's events into messages.
type Alerter struct{ pipelines []pipeline }

// A pipeline is the two halves of one channel.
type pipeline struct {
	watcher *watcher
	sender  *sender
}

// New checks cfg and returns an Alerter that covers every event saved from now
// on. If the store has had one before, it continues where that one stopped.
func New(cfg Config, store *storage.Store) (*Alerter, error) {
	parts := store.Parts()
	cfg, err := cfg.resolve()
	if err != nil {
		return nil, err
	}
	if cfg.SignedWebhook.URL != "" && !cfg.Guard.complete() {
		return nil, errors.New("the signed webhook needs every function of its Guard")
	}
	a := new(Alerter)
	for _, ch := range cfg.channels() {
		if err := parts.Outbox.Start(context.Background(), ch.traits().key); err != nil {
			return nil, err
		}
		c := newSender(cfg, parts.Outbox, ch)
		w := &watcher{
			cfg: cfg, channel: ch.traits(), sender: c, events: parts.Records,
			outbox: parts.Outbox, triage: parts.Triage, rollups: parts.Rollups, sensors: parts.Sensors,
		}
		a.pipelines = append(a.pipelines, pipeline{w, c})
	}
	return a, nil
}

// Run sends alerts until ctx ends, then makes a last attempt of a few seconds.
// Close the store only after it returns.
func (a *Alerter) Run(ctx context.Context) {
	// A post that is cut off may have arrived, and would be sent twice.
	work, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	var halves sync.WaitGroup
	for _, l := range a.pipelines {
		watched := make(chan struct{})
		halves.Go(func() {
			defer close(watched)
			l.watcher.run(work, ctx.Done())
		})
		halves.Go(func() { l.sender.run(work, watched) })
	}

	<-ctx.Done()
	defer time.AfterFunc(shutdownGrace, cancel).Stop()
	halves.Wait()
}

// Notify sends a notice in every channel, ahead of the outbox and without using the
// store, so one that is undelivered at shutdown is lost. It never blocks, and drops
// a notice that comes within 15 minutes of another of its kind.
func (a *Alerter) Notify(n Notice) {
	for _, l := range a.pipelines {
		l.sender.raise(n, time.Now())
	}
}

// Test queues the message of [SendTest] in every channel, however recent the last one.
// [Alerter.Status] then says how it went.
func (a *Alerter) Test() {
	for _, l := range a.pipelines {
		c, now := l.sender, time.Now()
		c.mu.Lock()
		delete(c.nextNotice, NoticeTest)
		c.mu.Unlock()
		c.raise(testNotice(c.cfg, now).Notice, now)
	}
}

// StoreFailed tells the operator that the store cannot write. It may be called
// for every failed write.
func (a *Alerter) StoreFailed(err error) {
	if err != nil {
		a.Notify(storeFailure(err))
	}
}

// SendTest posts one message in each channel. It returns the names of those that
// accepted it, and an error that says what to fix in the others.
func SendTest(ctx context.Context, cfg Config) (accepted []string, err error) {
	if cfg, err = cfg.resolve(); err != nil {
		return nil, err
	}
	var errs []error
	for _, ch := range cfg.channels() {
		body, err := ch.encode(testNotice(cfg, time.Now()))
		if err != nil {
			return accepted, err
		}
		if _, failed := ch.deliver(ctx, attempt{body: body}); failed != nil {
			errs = append(errs, fmt.Errorf("send a test alert: %w", failed))
		} else {
			accepted = append(accepted, ch.traits().name)
		}
	}
	return accepted, errors.Join(errs...)
}
