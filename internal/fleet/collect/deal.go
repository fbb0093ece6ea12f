package collect

import (
	"context"
	"errors"
	"fmt"

	"antlion/internal/fleet/intake"
	"antlion/internal/store/inbox"
	"antlion/storage"
)

const (
	// After the collector has crashed this often in one batch, its messages are taken one at a time.
	deathsToDoubt = 2
	// After this many in a row at one message, it is set aside unread.
	deathsToReject = 4
	// failuresToReject is how often a message may fail in a store that takes others.
	failuresToReject = 3
)

// deal commits and acknowledges every message of a batch, or sets it aside. It
// waits for as long as the store or the workers are failing, so its only error is that of ctx.
func (c *Collector) deal(ctx context.Context, batch []delivery) error {
	if c.place.Tries >= deathsToDoubt && c.place.Doubt <= c.place.Seq {
		c.place.Doubt = batch[len(batch)-1].seq
	}
	if len(batch) > 1 && c.place.Doubt > c.place.Seq {
		return c.dealHalves(ctx, batch)
	}
	refusal := ""
	if c.place.Tries >= deathsToReject {
		refusal = fmt.Sprintf("the collector died %d times while reading it", c.place.Tries)
	}
	for failures := 0; ; {
		var err error
		if refusal != "" {
			err = c.settle(ctx, batch, inbox.Settlement{Rejected: []inbox.Rejection{batch[0].rejection(refusal)}})
		} else {
			err = c.attempt(ctx, batch)
		}
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return ctx.Err()
		case errors.Is(err, intake.ErrNoWorker):
			c.troubles.Do(func() {
				c.config.Logger.Warn("cannot analyse payloads, and will keep trying", "error", err)
			})
			pause(ctx, retryInterval)
		case refusal != "" || storage.IsOutage(err) || c.config.Store.Parts().Health.TryRecording(ctx) != nil:
			c.config.StoreFailed(c.config.Store.Explain(err))
			pause(ctx, retryInterval)
		case len(batch) > 1:
			return c.dealHalves(ctx, batch)
		default:
			if failures++; failures == failuresToReject {
				refusal = err.Error()
			}
		}
	}
}

func (c *Collector) dealHalves(ctx context.Context, batch []delivery) error {
	if err := c.deal(ctx, batch[:len(batch)/2]); err != nil {
		return err
	}
	return c.deal(ctx, batch[len(batch)/2:])
}

// attempt counts the try in the store first, so that a crash during it is known at the next start.
func (c *Collector) attempt(ctx context.Context, batch []delivery) error {
	marked := c.place
	marked.Tries++
	if err := c.inbox.SavePlace(ctx, marked); err != nil {
		return err
	}
	rest, err := c.store(ctx, batch)
	if err == nil {
		err = c.settle(ctx, batch, rest)
	}
	if err != nil {
		_ = c.inbox.SavePlace(context.WithoutCancel(ctx), c.place) // or else the next attempt does
	}
	return err
}

// settle moves the place past a batch, and only then tells the server.
func (c *Collector) settle(ctx context.Context, batch []delivery, rest inbox.Settlement) error {
	last := batch[len(batch)-1]
	rest.Place = inbox.StreamPlace{Created: c.place.Created, Seq: last.seq, Time: last.time, Doubt: c.place.Doubt}
	rejected, err := c.inbox.Settle(ctx, rest)
	if err != nil {
		return err
	}
	c.place = rest.Place
	c.reading.Store(new(c.place))
	c.count(func(s *Stats) { s.Messages, s.Rejected = s.Messages+int64(len(batch)), s.Rejected+int64(len(rejected)) })
	bad := map[uint64]bool{}
	for _, r := range rejected {
		bad[r.StreamSeq] = true
		if c.rejectionLog.Allow() {
			c.config.Logger.Warn(`set a message aside; see "antlion collect --rejected"`, "sensor", r.Sensor, "stream_seq", r.StreamSeq, "reason", r.Reason)
		}
	}
	// An answer that is lost costs nothing: the next one covers all before it.
	for _, d := range batch {
		if bad[d.seq] {
			_ = d.Term()
		}
	}
	if !bad[last.seq] {
		_ = last.Ack()
	}
	return nil
}
