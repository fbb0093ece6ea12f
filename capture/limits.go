package capture

import (
	"cmp"
	"net/netip"
	"sync/atomic"

	"golang.org/x/time/rate"

	"antlion/internal/worker/fair"
)

// The caps of a [Limits] that names none.
const (
	DefaultConnections       = 2048
	DefaultSourceConnections = 256
)

// Limits bound what visitors can take of a [Server]. A source is an address, or for IPv6 its /64.
type Limits struct {
	// Connections and SourceConnections cap those open in all and from one
	// source. An eighth more than Connections may be open while room is made.
	Connections, SourceConnections int
	// SourceRate is the requests a second that one source is slowed to. Zero is unlimited.
	SourceRate int
}

// Load is what a [Server] holds now, and what its limits have done since it started.
type Load struct {
	Connections   int
	BytesInFlight int64
	// Slowed counts waits and Shed counts what was closed or left out, by reason.
	// Every reason is present, even at zero.
	Slowed, Shed map[string]uint64
}

// Load is safe to call at any time.
func (s *Server) Load() Load {
	s.mu.Lock()
	s.init()
	s.mu.Unlock()
	l := s.limiter
	load := Load{
		Slowed: map[string]uint64{
			"rate": l.slowedByRate.Load(), "bytes": l.slowedByBytes.Load(), "connections": l.slowedByConnections.Load(),
		},
		Shed: map[string]uint64{
			"connections": l.shedForConnections.Load(), "source-connections": l.shedForSource.Load(),
			"bytes": l.shedForBytes.Load(), "silent": l.silentLeftOut.Load(),
		},
	}
	load.Connections, load.BytesInFlight = l.held()
	return load
}

// A limiter holds what all of a server's connections share.
type limiter struct {
	Limits
	proxies []netip.Prefix
	connTable

	// These bound the bytes in flight. A request reserves all it can come to at once,
	// and takes medium before large before work, so waiting cannot go in a circle.
	medium, large lane
	work          struct{ own, small, medium, large, stored *fair.Semaphore }
	replies       atomic.Int64

	requests, silences sourceRates
	allSilences        *rate.Limiter

	slowedByRate, slowedByBytes, slowedByConnections               atomic.Uint64
	shedForConnections, shedForSource, shedForBytes, silentLeftOut atomic.Uint64
}

func newLimiter(limits Limits, proxies []netip.Prefix) *limiter {
	limits.Connections = cmp.Or(limits.Connections, DefaultConnections)
	limits.SourceConnections = cmp.Or(limits.SourceConnections, DefaultSourceConnections)
	l := &limiter{
		Limits: limits, proxies: proxies,
		medium: lane{room: fair.NewSemaphore(mediumRoom)}, large: lane{room: fair.NewSemaphore(largeRoom)},
		requests:    newSourceRates(rate.Limit(limits.SourceRate), limits.SourceRate*burstSeconds),
		silences:    newSourceRates(rate.Every(silentInterval), silentBurst),
		allSilences: rate.NewLimiter(rate.Every(allSilentInterval), allSilentBurst),
	}
	l.work.own, l.work.small = fair.NewSemaphore(ownWork), fair.NewSemaphore(smallWork)
	l.work.medium, l.work.large = fair.NewSemaphore(mediumWork), fair.NewSemaphore(largeWork)
	l.work.stored = fair.NewSemaphore(storedWork)
	l.open, l.perSource, l.left.L = map[*conn]struct{}{}, map[netip.Addr]int{}, &l.mu
	return l
}

// cappedSource is the source whose connections addr counts towards, or the zero
// address for a proxy, which speaks for many.
func (l *limiter) cappedSource(addr netip.Addr) netip.Addr {
	if within(l.proxies, addr) {
		return netip.Addr{}
	}
	return sourceOf(addr)
}

// sourceOf is [Visitor] without the allocation.
func sourceOf(addr netip.Addr) netip.Addr {
	if addr.Is6() {
		return netip.PrefixFrom(addr, 64).Masked().Addr()
	}
	return addr
}
