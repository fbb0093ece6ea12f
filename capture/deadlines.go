package capture

import "time"

// waitUntil holds only this connection's goroutine, and ends early for a shutdown.
func (c *conn) waitUntil(due time.Time) {
	if wait := time.Until(due); wait > 0 {
		select {
		case <-time.After(wait):
		case <-c.stopping.Done():
		}
	}
}

func (c *conn) setIdle(idle bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.idle = idle; idle && !c.drainBy.IsZero() {
		c.setReadDeadline(c.drainBy)
	}
}

func (c *conn) setReadTimeout(timeout time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.setReadDeadline(time.Now().Add(timeout))
}

func (c *conn) setReadDeadline(deadline time.Time) {
	if !c.drainBy.IsZero() {
		limit := c.drainBy
		if c.idle {
			// Long enough to notice a request that has already arrived.
			limit = time.Now().Add(10 * time.Millisecond)
		}
		if limit.Before(deadline) {
			deadline = limit
		}
	}
	_ = c.socket.SetReadDeadline(deadline)
}

// drain shortens the deadlines once the server is stopping or the connection is shed.
func (c *conn) drain() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.drainBy = time.Now(); !c.wasShed() {
		c.drainBy = c.drainBy.Add(drainTimeout)
	}
	c.setReadDeadline(c.drainBy)
	if c.wasShed() && c.queued.Load() {
		c.stopQueueing()
	} else {
		time.AfterFunc(drainTimeout, c.stopQueueing) // what has arrived is still worth a look
	}
	_ = c.socket.SetWriteDeadline(time.Now().Add(c.lastWriteTimeout()))
}

func (c *conn) lastWriteTimeout() time.Duration {
	if c.wasShed() {
		return urgentGrace
	}
	return drainTimeout
}
