package capture

import (
	"net/netip"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"
)

const (
	// burstSeconds is how many seconds' worth of requests a source may send at once.
	burstSeconds = 2
	// maxRatedSources is how many sources' allowances are remembered. The longest quiet one is forgotten.
	maxRatedSources = 8192
	// A silent connection costs its visitor nothing, so only so many become events.
	silentBurst, silentInterval       = 64, 10 * time.Second
	allSilentBurst, allSilentInterval = 4096, 100 * time.Millisecond
)

// sourceRates holds a token bucket for each recent source.
type sourceRates struct {
	buckets *lru.Cache[netip.Addr, *rate.Limiter]
	rate    rate.Limit
	burst   int
}

func newSourceRates(r rate.Limit, burst int) sourceRates {
	buckets, _ := lru.New[netip.Addr, *rate.Limiter](maxRatedSources) // fails only for a size below 1
	return sourceRates{buckets, r, burst}
}

func (a sourceRates) of(addr netip.Addr) *rate.Limiter {
	source := sourceOf(addr)
	if bucket, ok := a.buckets.Get(source); ok {
		return bucket
	}
	bucket := rate.NewLimiter(a.rate, a.burst)
	if earlier, ok, _ := a.buckets.PeekOrAdd(source, bucket); ok {
		return earlier
	}
	return bucket
}

// throttle waits until the source's rate allows x. It fails only if the connection is shed meanwhile.
func (c *conn) throttle(x *Exchange) bool {
	if c.limiter.SourceRate == 0 || c.stopping.Err() != nil {
		return true
	}
	turn := c.limiter.requests.of(x.event.Source.Addr()).Reserve()
	wait := turn.Delay()
	if wait == 0 {
		return true
	}
	c.limiter.slowedByRate.Add(1)
	defer c.queue()()
	if c.waitUntil(time.Now().Add(wait)); c.wasShed() {
		turn.Cancel()
		return false
	}
	x.Delay(wait) // so that the reply's date and pace count from here
	return true
}

// recordSilence notes a connection that is being closed without having sent a byte.
func (c *conn) recordSilence() {
	if !c.limiter.silences.of(addrPort(c.socket.RemoteAddr()).Addr()).Allow() || !c.limiter.allSilences.Allow() {
		c.limiter.silentLeftOut.Add(1)
		return
	}
	c.work()
	x := c.newExchange(&request{})
	x.event.Fault = FaultSilent
	_ = x.commit()
}
