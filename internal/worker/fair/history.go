package fair

import (
	"math"
	"net/netip"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const (
	// maxRemembered is how many sources and networks have a history. The longest quiet is forgotten.
	maxRemembered = 8192
	// Use counts half after halfLife. Sources whose use differs by less than negligible take turns.
	halfLife   = 10 * time.Second
	negligible = 20 * time.Millisecond
	// leastNoted spares ordinary requests the bookkeeping.
	leastNoted = 2 * time.Millisecond
	briefHold  = 10 * time.Millisecond
	// SlowHold is the time for which a source must hold a claim to count as slow, which it then does for slowMemory.
	SlowHold   = 500 * time.Millisecond
	slowMemory = time.Minute
)

// A history says who has used how much. A source's network counts too, since fresh addresses within one are cheap.
type history struct {
	records *simplelru.LRU[string, record]
}

type record struct {
	// used is the time for which a whole share was held, as it counted at noted.
	used      time.Duration
	noted     time.Time
	slowUntil time.Time
}

func (r record) usedAt(now time.Time) time.Duration {
	return time.Duration(float64(r.used) * math.Exp2(-now.Sub(r.noted).Seconds()/halfLife.Seconds()))
}

func newHistory() history {
	records, _ := simplelru.NewLRU[string, record](maxRemembered, nil) // fails only for a size below 1
	return history{records}
}

func (h history) note(from *source, shares float64, held time.Duration, now time.Time) {
	used := time.Duration(shares * float64(held))
	if used < leastNoted {
		return
	}
	for _, name := range []string{from.name, from.network} {
		r, _ := h.records.Peek(name)
		if r.used, r.noted = r.usedAt(now)+used, now; held >= SlowHold {
			r.slowUntil = now.Add(slowMemory)
		}
		h.records.Add(name, r)
	}
}

// of calls a source slow only for its own doing, so that a neighbour cannot take the reserve from it.
func (h history) of(from *source, now time.Time) (used time.Duration, slow bool) {
	own, _ := h.records.Peek(from.name)
	network, _ := h.records.Peek(from.network)
	return own.usedAt(now) + network.usedAt(now), now.Before(own.slowUntil)
}

// networkOf widens an IPv4 address to its /16, and an IPv6 /64 to its /32. All other names share one network.
func networkOf(name string) string {
	if addr, err := netip.ParseAddr(name); err == nil {
		return netip.PrefixFrom(addr, 16).Masked().String()
	}
	prefix, _ := netip.ParsePrefix(name)
	return netip.PrefixFrom(prefix.Addr(), 32).Masked().String()
}
