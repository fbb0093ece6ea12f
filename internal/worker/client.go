package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"antlion/capture"
)

// A Client runs jobs for one source, which has one worker at a time. It is not safe for concurrent use.
type Client struct {
	ctx    context.Context
	source string
	// exchange is nil unless the jobs are for a visitor's request.
	exchange *capture.Exchange
	// spent is the worker time that its jobs have taken.
	spent time.Duration
}

// For returns a client for work of the program's own, such as "console". It waits for workers until ctx ends.
func For(ctx context.Context, source string) *Client { return &Client{ctx: ctx, source: source} }

// ForRequest returns a client for a visitor's request. A job that fails is noted on the event.
func ForRequest(x *capture.Exchange) *Client { return &Client{source: x.Visitor(), exchange: x} }

// A Turn is a source's right to a worker. No other turn of that source overlaps it.
type Turn struct {
	// End gives the right up. Call it once.
	End func()

	client *Client
	pool   *Pool
}

// Turn waits for one.
func (c *Client) Turn() (_ *Turn, err error) {
	t := &Turn{client: c}
	if t.pool, err = currentPool(); err != nil {
		return nil, c.failed(err)
	}
	ctx := c.ctx
	if c.exchange != nil {
		queued, done := c.exchange.Queue()
		defer done()
		limited, cancel := context.WithTimeout(queued, maxWait)
		defer cancel()
		ctx = limited
	}
	if t.End, err = t.pool.turns.Acquire(ctx, c.source, 1, nil); err != nil {
		return nil, c.failed(fmt.Errorf("wait for a worker: %w", err))
	}
	return t, nil
}

func (t *Turn) run(name string, in any, accept func(answer []byte) error) error {
	c, p := t.client, t.pool
	if offered[name] == nil {
		panic("the job " + name + " has not been offered")
	}
	if loss := p.killers.recall(name, in); loss != nil {
		return c.failed(loss)
	}
	job, err := frames(name, in)
	if err != nil {
		return c.failed(err)
	}
	took, err := p.do(job, accept)
	c.spent += took
	if loss, lost := errors.AsType[*Loss](err); lost {
		if p.noteLoss(name, loss, loss.Blamed() && c.exchange != nil); loss.Blamed() {
			p.killers.add(c.source, name, in, loss.Cause)
		}
	}
	return c.failed(err)
}

func (c *Client) failed(err error) error {
	if err != nil && c.exchange != nil {
		if c.exchange.Fail(FaultOf(err)); Blamed(err) {
			c.exchange.Flag(Finding)
		}
	}
	return err
}
