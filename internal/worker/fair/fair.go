// Package fair shares a resource between sources, so that none can keep another waiting for long.
//
// Three rules do it. A source holds at most its share. Of those that wait, the one
// that has lately used least goes first. And a reserve is kept from sources that
// were lately slow to give back what they held.
package fair

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Limits size a [Semaphore].
type Limits struct {
	// Capacity is what all sources may hold together.
	Capacity int64
	// Share is what one source may hold, unless it holds a single larger claim.
	Share int64
	// Reserve is the part of Capacity that slow sources may not take. No one claim takes it either.
	Reserve int64
	// Loan is what a source may hold beyond its share, while its claims are brief and the reserve stays free.
	Loan int64
}

// A Semaphore is a weighted semaphore that knows who is asking. It is safe for concurrent use.
type Semaphore struct {
	limits Limits

	mu      sync.Mutex
	held    int64
	active  map[string]*source // those that hold or wait
	waiting []*source          // in turn: one that is served goes to the back
	history history
}

type source struct {
	name, network string
	held          int64
	brisk         bool     // the last claim that it gave back was brief
	claims        []*claim // waiting, in turn
}

type claim struct {
	size    int64
	urgent  bool
	granted chan struct{}
	since   time.Time
}

// NewSemaphore returns a semaphore of which nothing is held.
func NewSemaphore(l Limits) *Semaphore {
	return &Semaphore{limits: l, active: map[string]*source{}, history: newHistory()}
}

// Acquire waits until the named source may hold size, or ctx ends. A source is a
// visitor as capture.Visitor spells it, or any other name. If the source has to
// wait, queued is called first, unless it is nil. Call release once.
func (s *Semaphore) Acquire(ctx context.Context, name string, size int64, queued func()) (release func(), err error) {
	return s.acquire(ctx, name, &claim{size: size}, queued)
}

// AcquireNext is [Semaphore.Acquire] ahead of the same source's other claims.
func (s *Semaphore) AcquireNext(ctx context.Context, name string, size int64, queued func()) (func(), error) {
	return s.acquire(ctx, name, &claim{size: size, urgent: true}, queued)
}

func (s *Semaphore) acquire(ctx context.Context, name string, c *claim, queued func()) (release func(), err error) {
	c.size, c.granted = min(c.size, s.limits.Capacity-s.limits.Reserve), make(chan struct{})
	from := s.join(name, c)
	release = func() { s.leave(from, c) }
	select {
	case <-c.granted:
		return release, nil
	default:
	}
	if queued != nil {
		queued()
	}
	select {
	case <-c.granted:
		return release, nil
	case <-ctx.Done():
		release()
		return nil, ctx.Err()
	}
}

// Held returns what the named source holds.
func (s *Semaphore) Held(name string) int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if from := s.active[name]; from != nil {
		return from.held
	}
	return 0
}

// Waiting counts the claims that have not been granted.
func (s *Semaphore) Waiting() (claims int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, from := range s.waiting {
		claims += len(from.claims)
	}
	return claims
}

func (s *Semaphore) join(name string, c *claim) *source {
	s.mu.Lock()
	defer s.mu.Unlock()
	from := s.active[name]
	if from == nil {
		from = &source{name: name, network: networkOf(name)}
		s.active[name] = from
	}
	place := len(from.claims)
	if c.urgent {
		place = 0
	}
	if from.claims = slices.Insert(from.claims, place, c); len(from.claims) == 1 {
		s.waiting = append(s.waiting, from)
		s.grant(time.Now())
	}
	return from
}

// leave gives a claim back, or withdraws it if it is still waiting.
func (s *Semaphore) leave(from *source, c *claim) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	if c.since.IsZero() {
		s.dequeue(from, slices.Index(from.claims, c))
	} else {
		s.held, from.held = s.held-c.size, from.held-c.size
		from.brisk = now.Sub(c.since) < briefHold
		s.history.note(from, s.shares(c), now.Sub(c.since), now)
	}
	if from.held == 0 && len(from.claims) == 0 {
		delete(s.active, from.name)
	}
	s.grant(now)
}

// grant lets nothing overtake the next claim, or small ones would keep a large one out for ever.
func (s *Semaphore) grant(now time.Time) {
	for s.held < s.limits.Capacity {
		from := s.next(now)
		if from == nil || s.held+from.claims[0].size > s.limits.Capacity {
			return
		}
		c := from.claims[0]
		s.dequeue(from, 0)
		s.held, from.held, c.since = s.held+c.size, from.held+c.size, now
		close(c.granted)
	}
}

// next returns the source whose turn it is, or nil.
func (s *Semaphore) next(now time.Time) (best *source) {
	var least time.Duration
	for _, from := range s.waiting {
		c := from.claims[0]
		used, slow := s.history.of(from, now)
		share, takesReserve := s.limits.Share, s.held+c.size > s.limits.Capacity-s.limits.Reserve
		if from.brisk && !slow && !takesReserve {
			share += s.limits.Loan
		}
		if slow && takesReserve || from.held > 0 && from.held+c.size > share {
			continue
		}
		// What is asked for counts too, so that a newcomer's huge claim does not go before a small one.
		if used += time.Duration(s.shares(c) * float64(SlowHold)); best == nil || used+negligible < least {
			best, least = from, used
		}
	}
	return best
}

func (s *Semaphore) dequeue(from *source, i int) {
	from.claims = slices.Delete(from.claims, i, i+1)
	s.waiting = slices.DeleteFunc(s.waiting, func(other *source) bool { return other == from })
	if len(from.claims) > 0 {
		s.waiting = append(s.waiting, from)
	}
}

func (s *Semaphore) shares(c *claim) float64 { return float64(c.size) / float64(s.limits.Share) }
