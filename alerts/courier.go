package alerts

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"antlion/storage"
)

const (
	sendInterval = time.Second // Slack's limit for a channel
	// Retries double from sendInterval up to promptRetry, and slow down to
	// patientRetry once an outage is no longer a short one.
	promptRetry  = 10 * time.Second
	promptTries  = 30
	patientRetry = time.Minute

	storeAlarmInterval = 15 * time.Minute
)

// A courier delivers the outbox, one message at a time. It keeps its waits in
// memory, so a restart tries again at once.
type courier struct {
	cfg   Config
	store *storage.Store
	slack *slackClient
	wake  chan struct{}

	failures   int    // in a row
	lastReason string // logged once
	// refused is the message that Slack rejected, to be tried as bare text.
	refused int64
	// sent is a message that has left but is still in the outbox.
	sent *storage.Outgoing

	mu        sync.Mutex
	alarm     *slackPost // about the store, and not yet delivered
	nextAlarm time.Time
}

func newCourier(cfg Config, store *storage.Store) *courier {
	return &courier{cfg: cfg, store: store, slack: newSlackClient(cfg), wake: make(chan struct{}, 1)}
}

func (c *courier) notify() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// run delivers until ctx ends or, once last is closed, until there is nothing
// more that it can deliver in time.
func (c *courier) run(ctx context.Context, last <-chan struct{}) {
	for ctx.Err() == nil {
		wait := c.step(ctx)
		if last == nil && (wait == 0 || c.failures > 0) {
			return
		}
		var wake <-chan struct{}
		var ready <-chan time.Time
		if wait == 0 {
			wake = c.wake
		} else {
			ready = time.After(wait)
		}
		select {
		case <-wake:
		case <-ready:
		case <-ctx.Done():
		case <-last:
			last = nil
			if ready != nil && !c.worthWaiting(ctx, wait, ready) {
				return
			}
		}
	}
}

// worthWaiting sits out the rest of a wait at shutdown, if a post may follow it.
func (c *courier) worthWaiting(ctx context.Context, wait time.Duration, ready <-chan time.Time) bool {
	if wait >= shutdownGrace {
		return false
	}
	select {
	case <-ready:
		return true
	case <-ctx.Done():
		return false
	}
}

// step makes at most one post. It returns the time to leave before the next, or
// zero if there was nothing to send.
func (c *courier) step(ctx context.Context) time.Duration {
	if alarm := c.pendingAlarm(); alarm != nil {
		return c.sendAlarm(ctx, *alarm)
	}
	if !c.settle(ctx) {
		return sendInterval
	}
	next, err := c.store.NextOutgoing(ctx, slackChannel)
	if err != nil {
		c.storeTrouble(ctx, err)
		return sendInterval
	}
	if next == nil {
		return 0
	}
	return c.send(ctx, next)
}

func (c *courier) send(ctx context.Context, m *storage.Outgoing) time.Duration {
	var p slackPost
	if err := json.Unmarshal(m.Body, &p); err != nil {
		return c.discard(ctx, m, err)
	}
	if m.ID == c.refused {
		p, m.Thread = slackPost{Text: p.Text}, ""
	}
	thread, failed := c.slack.post(ctx, p, m.Thread)
	switch {
	case failed == nil:
		m.Thread, c.sent = thread, m
		c.settle(ctx)
		return c.succeeded()
	case failed.kind != rejected:
		return c.backOff(failed)
	case m.ID == c.refused:
		return c.discard(ctx, m, failed)
	default:
		c.cfg.Logger.Warn("an alert will be sent again as bare text", "error", failed)
		c.refused = m.ID
		return sendInterval
	}
}

func (c *courier) discard(ctx context.Context, m *storage.Outgoing, why error) time.Duration {
	c.cfg.Logger.Error("an alert was discarded", "error", why)
	m.Thread, c.sent = "", m
	c.settle(ctx)
	return sendInterval
}

// settle takes the sent message out of the outbox. Until that works nothing else
// is taken from there, or a full disk would repeat one message for ever.
func (c *courier) settle(ctx context.Context) bool {
	if c.sent == nil {
		return true
	}
	if err := c.store.FinishOutgoing(context.WithoutCancel(ctx), *c.sent); err != nil {
		c.storeTrouble(ctx, err)
		return false
	}
	c.sent = nil
	return true
}

func (c *courier) succeeded() time.Duration {
	if c.failures > 0 {
		c.cfg.Logger.Info("alerts are reaching Slack again")
	}
	c.failures, c.lastReason = 0, ""
	return sendInterval
}

func (c *courier) backOff(f *failure) time.Duration {
	if f.reason != c.lastReason && (c.failures < promptTries || f.kind == misconfigured) {
		c.cfg.Logger.Warn("alerts are waiting in the outbox", "error", f)
		c.lastReason = f.reason
	}
	c.failures++
	switch {
	case f.retryAfter > 0:
		return max(f.retryAfter, sendInterval)
	case f.kind == misconfigured, c.failures > promptTries:
		return patientRetry
	}
	return min(sendInterval<<(c.failures-1), promptRetry)
}

// storeTrouble reports an error that the alerter itself got from the store.
func (c *courier) storeTrouble(ctx context.Context, err error) {
	if ctx.Err() == nil && c.storeFailed(err, time.Now()) {
		c.cfg.Logger.Error("alerts cannot use the store", "error", err)
	}
}

// storeFailed raises the alarm, unless it was raised lately.
func (c *courier) storeFailed(err error, now time.Time) (raised bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil || now.Before(c.nextAlarm) {
		return false
	}
	c.alarm, c.nextAlarm = new(storeFailureMessage(c.cfg, err, now).forSlack("")), now.Add(storeAlarmInterval)
	c.notify()
	return true
}

func (c *courier) pendingAlarm() *slackPost {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.alarm
}

func (c *courier) sendAlarm(ctx context.Context, alarm slackPost) time.Duration {
	_, failed := c.slack.post(ctx, alarm, "")
	if failed == nil || failed.kind == rejected {
		c.mu.Lock()
		c.alarm = nil
		c.mu.Unlock()
	}
	if failed != nil {
		return c.backOff(failed)
	}
	return c.succeeded()
}
