package capture

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"math"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"antlion/internal/worker/fair"
)

const (
	// freeBytes of a request or a reply are covered by the cap on connections.
	freeBytes = 8 << 10
	// Longer requests go by one of two lanes, so that the largest hold up only each other.
	maxMediumRequest = 128 << 10
	// maxReplyBytes bounds the replies that are held back or not being taken.
	maxReplyBytes = 16 << 20

	// parsedLineSize is what a line of a head takes once it is parsed.
	parsedLineSize = 48
	// timePerByte makes a request stalled as far as it falls behind 250 kB a second.
	timePerByte = 4 * time.Microsecond
)

// These bound the bytes of requests that are arriving.
var (
	mediumRoom = fair.Limits{Capacity: 8 << 20, Share: 2 << 20}
	largeRoom  = fair.Limits{Capacity: 24 << 20, Share: 8 << 20}
)

// A lane is the room for requests of one range of sizes.
type lane struct {
	room    *fair.Semaphore
	waiting atomic.Int64
}

// A reservation is the memory that a connection's present request holds.
type reservation struct {
	reading           *request // nil except while it arrives
	allowed, headSize int64
	// These release what it holds for reading and for work.
	room, working []func()

	received, mediumHeld, largeHeld, replyHeld atomic.Int64
}

// A meter reads a TLS handshake or a request's own bytes no faster than there is room.
type meter struct {
	*conn
	wire io.Reader
}

func (m meter) Read(p []byte) (int, error) {
	if m.reading == nil {
		return m.wire.Read(p)
	}
	if err := m.reserve(); err != nil {
		return 0, err
	}
	n, err := m.wire.Read(p)
	m.received.Add(int64(n))
	m.stalledSince.Store(min(uptime(), m.stalledSince.Load()+int64(n)*int64(timePerByte)))
	return n, err
}

// startMeter gives back what the last request held and starts counting for r.
func (c *conn) startMeter(r *request) {
	c.release()
	c.stall()
	c.reading, c.allowed = r, freeBytes
	c.received.Store(int64(c.in.Buffered()))
}

// reserveForHead counts what parsing a head will take.
func (c *conn) reserveForHead(head []byte) error {
	parsed := int64(bytes.Count(head, []byte("\n"))) * parsedLineSize
	c.headSize = int64(len(head)) + parsed
	c.received.Add(parsed)
	return c.reserve()
}

// reserve waits until there is room for the request to go on.
func (c *conn) reserve() error {
	received, r := c.received.Load(), c.reading
	if received <= c.allowed {
		return nil
	}
	size, allowed := int64(2*MaxBody), int64(math.MaxInt64) // chunks are kept with and without their framing
	if r.fault == "" && !r.chunked && r.length > 0 {
		size = c.headSize + r.length
	} else if received <= maxMediumRequest {
		size, allowed = maxMediumRequest, maxMediumRequest
	}
	lane, held := &c.limiter.large, &c.largeHeld
	if size <= maxMediumRequest {
		lane, held = &c.limiter.medium, &c.mediumHeld
	}
	if held.Load() == 0 {
		if !c.takeRoom(lane, size) {
			return os.ErrDeadlineExceeded
		}
		c.stall() // the wait was not the visitor's doing
		held.Store(size)
	}
	c.allowed = allowed
	return nil
}

func (c *conn) takeRoom(lane *lane, size int64) bool {
	// Until the head is whole, a trusted proxy stands for its visitor.
	source, _ := forwardedSource(addrPort(c.socket.RemoteAddr()), c.reading.header, c.server.TrustedProxies)
	ctx, cancel := context.WithTimeout(c.stopping, cmp.Or(c.server.ReadTimeout, DefaultReadTimeout))
	defer cancel()
	waited := false
	release, err := lane.room.Acquire(ctx, Visitor(source.Addr()), size, func() {
		waited = true
		c.limiter.slowedByBytes.Add(1)
		lane.waiting.Add(1)
		c.limiter.needMemory()
	})
	if waited {
		lane.waiting.Add(-1)
	}
	if err == nil {
		c.room = append(c.room, release)
	}
	return err == nil
}

func releaseAll(releases *[]func()) {
	for _, release := range *releases {
		release()
	}
	*releases = slices.Delete(*releases, 0, len(*releases))
}

// holdReply notes that the request is committed, and all that is left is to deliver size bytes.
func (c *conn) holdReply(size int) {
	releaseAll(&c.working)
	c.stall()
	if size > freeBytes && c.replyHeld.CompareAndSwap(0, int64(size)) && c.limiter.replies.Add(int64(size)) > maxReplyBytes {
		c.limiter.needMemory()
	}
}

func (c *conn) release() {
	releaseAll(&c.working)
	c.received.Store(0)
	releaseAll(&c.room)
	c.mediumHeld.Store(0)
	c.largeHeld.Store(0)
	if n := c.replyHeld.Swap(0); n > 0 {
		c.limiter.replies.Add(-n)
	}
}
