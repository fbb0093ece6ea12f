package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"antlion/capture"
	"antlion/internal/worker/fair"
)

// A Client runs jobs for one source, which has its share of the workers. It is not safe for concurrent use.
type Client struct {
	ctx    context.Context
	source string
	// exchange is nil unless the jobs are for a visitor's request.
	exchange *capture.Exchange
	// spent is the worker time that its jobs have taken.
	spent  time.Duration
	locked bool
}

// For returns a client for work of the program's own, such as "console". It waits for workers until ctx ends.
func For(ctx context.Context, source string) *Client { return &Client{ctx: ctx, source: source} }

// ForRequest returns a client for a visitor's request. A job that fails is noted on the event.
func ForRequest(x *capture.Exchange) *Client { return &Client{source: x.Visitor(), exchange: x} }

// Lock waits until no other client of the same source holds the lock. It is for jobs that must not overlap.
// From then on the client's jobs go before that source's others, since more may be waiting for the lock.
func (c *Client) Lock() (unlock func(), err error) {
	p, err := currentPool()
	if err == nil {
		unlock, err = c.await(p.locks)
	}
	c.locked = err == nil
	return unlock, c.failed(err)
}

func (c *Client) await(turns *fair.Semaphore) (release func(), err error) {
	ctx := c.ctx
	if c.exchange != nil {
		queued, done := c.exchange.Queue()
		defer done()
		limited, cancel := context.WithTimeout(queued, maxWait)
		defer cancel()
		ctx = limited
	}
	acquire := turns.Acquire
	if c.locked {
		acquire = turns.AcquireNext
	}
	if release, err = acquire(ctx, c.source, 1, nil); err != nil {
		return nil, fmt.Errorf("wait for a worker: %w", err)
	}
	return release, nil
}

func (c *Client) run(name string, in any, accept func(answer []byte) error) error {
	if offered[name] == nil {
		panic("the job " + name + " has not been offered")
	}
	p, err := currentPool()
	if err != nil {
		return err
	}
	release, err := c.await(p.turns)
	if err != nil {
		return err
	}
	defer release()
	// Only now, since the job that was just ahead may have been the same.
	if loss := p.killers.recall(name, in); loss != nil {
		return loss
	}
	job, err := frames(name, in)
	if err != nil {
		return err
	}
	took, err := p.do(job, p.turns.Held(c.source) > 1, accept)
	c.spent += took
	if loss, lost := errors.AsType[*Loss](err); lost {
		if p.noteLoss(name, c.source, loss, loss.Blamed() && c.exchange != nil); loss.Blamed() {
			p.killers.add(c.source, name, in, loss.Cause)
		}
	}
	return err
}

func (c *Client) failed(err error) error {
	if err != nil && c.exchange != nil {
		if c.exchange.Fail(FaultOf(err), Blamed(err)); Blamed(err) {
			c.exchange.Flag(Finding)
		}
	}
	return err
}
