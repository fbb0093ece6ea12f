package capture

import (
	"bytes"
	"context"
	"math"

	"antlion/internal/worker/fair"
)

// Decoding, analysis and the store copy bytes many times over, so only this many are worked on at once.
var (
	// ownWork comes first. A request that is not small takes its source's whole share,
	// so that it never holds a lane while it queues behind that source's other requests.
	ownWork    = fair.Limits{Capacity: math.MaxInt64, Share: 128 << 10}
	smallWork  = fair.Limits{Capacity: 4 << 20, Share: ownWork.Share}
	mediumWork = fair.Limits{Capacity: 5 * maxMediumRequest, Share: maxMediumRequest, Reserve: maxMediumRequest}
	largeWork  = fair.Limits{Capacity: MaxBody + 1<<20, Share: 1 << 20, Reserve: 1 << 20}
	// storedWork is for what a handler reads of earlier requests. It is taken last.
	storedWork = fair.Limits{Capacity: 2 << 20, Share: 512 << 10, Reserve: 512 << 10}
)

// startWork waits until there is room to decode the request. If none comes, only its raw bytes are recorded.
func (c *conn) startWork(x *Exchange) bool {
	size, lanes := c.received.Load(), &c.limiter.work
	if x.request.compressed() {
		size = max(size, x.request.decodedSize())
	}
	own, lane := size, lanes.small
	if size > maxMediumRequest {
		own, lane = ownWork.Share, lanes.large
	} else if size > freeBytes {
		own, lane = ownWork.Share, lanes.medium
	}
	if !c.holdWork(x, lanes.own, own) || !c.holdWork(x, lane, size) {
		x.request.content = nil
		return false
	}
	return true
}

func (c *conn) holdWork(x *Exchange, lane *fair.Semaphore, size int64) bool {
	release, err := c.awaitWork(x, lane, size)
	if err == nil {
		c.working = append(c.working, release)
	}
	return err == nil
}

func (c *conn) awaitWork(x *Exchange, lane *fair.Semaphore, size int64) (release func(), err error) {
	done := func() {}
	defer func() { done() }()
	return lane.Acquire(c.queueing, x.Visitor(), size, func() {
		c.limiter.slowedByBytes.Add(1)
		done = c.queue()
	})
}

// A storedRoom is the room that a request has for stored bytes.
type storedRoom struct {
	size    int64
	release func()
}

// Admit waits until the request whose context this is may decode size more bytes,
// such as what its visitor stored earlier. Call it before reading them. The room lasts
// until the event is committed. For any other context it does nothing.
func Admit(ctx context.Context, size int64) error {
	x, _ := ctx.Value(exchangeKey{}).(*Exchange)
	// A handler reads one thing after another, so the largest is what counts.
	if x == nil || size <= freeBytes || size <= 2*x.storedRoom.size {
		return nil
	}
	if x.storedRoom.release == nil {
		x.conn.working = append(x.conn.working, func() { x.storedRoom.release() })
	} else {
		x.storedRoom.release() // waiting with it could go in a circle
	}
	x.storedRoom = storedRoom{release: func() {}}
	release, err := x.conn.awaitWork(x, x.conn.limiter.work.stored, size)
	if err != nil {
		x.Fail(FaultShed, false)
		return err
	}
	x.storedRoom = storedRoom{size, release}
	return nil
}

func (r *request) compressed() bool {
	_, coded := r.header.Lookup("Content-Encoding")
	return coded && len(r.content) > 0 || bytes.HasPrefix(r.content, []byte("\x1f\x8b"))
}
