package alerts

import (
	"context"
	"sync"
	"time"

	"antlion/internal/store/outbox"
)

const (
	sendInterval = time.Second // Slack's limit for a channel
	// Retries double from sendInterval up to promptRetry, and slow down to
	// patientRetry once an outage is no longer a short one.
	promptRetry  = 10 * time.Second
	promptTries  = 30
	patientRetry = time.Minute

	// maxOwnFailures is how often a message may fail after others have passed it.
	maxOwnFailures = 5
)

// A sender delivers a channel's outbox, one message at a time. It keeps its waits in
// memory, so a restart tries again at once.
type sender struct {
	cfg     Config
	outbox  *outbox.Store
	channel channel
	wake    chan struct{}

	failures   int    // in a row
	lastReason string // logged once
	// refused is the message that was rejected, to be tried as bare text.
	refused int64
	// sent is a message that has left but is still in the outbox.
	sent *outbox.Outgoing
	// suspects are the messages that may be the cause of their own failure.
	suspects  map[int64]suspect
	delivered int

	mu         sync.Mutex
	status     ChannelStatus
	notices    []pendingNotice
	nextNotice map[NoticeKind]time.Time
}

type suspect struct {
	delivered   int // the sender's count when it first failed
	ownFailures int
}

func newSender(cfg Config, box *outbox.Store, ch channel) *sender {
	return &sender{
		cfg: cfg, outbox: box, channel: ch, wake: make(chan struct{}, 1),
		suspects: map[int64]suspect{}, nextNotice: map[NoticeKind]time.Time{},
	}
}

func (c *sender) notify() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// run delivers until ctx ends or, once last is closed, until there is nothing
// more that it can deliver in time.
func (c *sender) run(ctx context.Context, last <-chan struct{}) {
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
func (c *sender) worthWaiting(ctx context.Context, wait time.Duration, ready <-chan time.Time) bool {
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
func (c *sender) step(ctx context.Context) time.Duration {
	if n, ok := c.takeNotice(); ok {
		return c.sendNotice(ctx, n)
	}
	if !c.removeSent(ctx) {
		return sendInterval
	}
	next, err := c.outbox.Next(ctx, c.channel.traits().key)
	if err != nil {
		c.reportStoreError(ctx, err)
		return sendInterval
	}
	if next == nil {
		return 0
	}
	return c.send(ctx, next)
}

func (c *sender) send(ctx context.Context, m *outbox.Outgoing) time.Duration {
	thread, failed := c.channel.deliver(ctx, attempt{body: m.Body, thread: m.Thread, bare: m.ID == c.refused})
	c.noteAttempt(failed)
	switch {
	case failed == nil:
		m.Thread, c.sent = thread, m
		c.removeSent(ctx)
		return c.succeeded()
	case failed.kind == unclear:
		return c.setAside(ctx, m, failed)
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

// setAside lets the other messages go first. Only their passing shows that the fault
// is this message's and not the receiver's, so until then it is never discarded.
func (c *sender) setAside(ctx context.Context, m *outbox.Outgoing, failed *failure) time.Duration {
	s, known := c.suspects[m.ID]
	if !known {
		s.delivered = c.delivered
	} else if c.delivered > s.delivered {
		s.ownFailures++
	}
	if c.suspects[m.ID] = s; s.ownFailures >= maxOwnFailures {
		return c.discard(ctx, m, failed)
	}
	if err := c.outbox.Postpone(ctx, *m); err != nil {
		c.reportStoreError(ctx, err)
	}
	return c.backOff(failed)
}

func (c *sender) discard(ctx context.Context, m *outbox.Outgoing, why error) time.Duration {
	c.cfg.Logger.Error("an alert was discarded", "error", why)
	m.Thread, c.sent = "", m
	c.removeSent(ctx)
	return sendInterval
}

// removeSent takes the sent message out of the outbox. Until that works nothing else
// is taken from there, or a full disk would repeat one message for ever.
func (c *sender) removeSent(ctx context.Context) bool {
	if c.sent == nil {
		return true
	}
	if err := c.outbox.Finish(context.WithoutCancel(ctx), *c.sent); err != nil {
		c.reportStoreError(ctx, err)
		return false
	}
	delete(c.suspects, c.sent.ID)
	c.sent = nil
	return true
}

func (c *sender) succeeded() time.Duration {
	if c.failures > 0 {
		c.cfg.Logger.Info("alerts are reaching " + c.channel.traits().name + " again")
	}
	c.failures, c.lastReason = 0, ""
	c.delivered++
	return c.channel.traits().pace
}

func (c *sender) backOff(f *failure) time.Duration {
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

// reportStoreError reports an error that the alerter itself got from the store.
func (c *sender) reportStoreError(ctx context.Context, err error) {
	if ctx.Err() == nil && c.raise(storeFailure(err), time.Now()) {
		c.cfg.Logger.Error("alerts cannot use the store", "error", err)
	}
}
