package capture

import (
	"cmp"
	"errors"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// sweepInterval is how often stalled connections are looked for while a cap is exceeded.
	sweepInterval = 20 * time.Millisecond
	// A connection is not shed until it has stalled this long: briefly when others
	// are kept out by it, and longer when only its own source is over the cap.
	urgentGrace  = 100 * time.Millisecond
	patientGrace = time.Second
	// urgentQueue is the number waiting for memory from which that is urgent.
	urgentQueue = 32
)

// errShed is the cause with which a connection's context ends when it must make room.
var errShed = errors.New("shed")

// A connTable lists the open connections. Nobody is turned away at a cap: the
// newcomer is let in, and a stalled connection makes room.
type connTable struct {
	mu   sync.Mutex
	left sync.Cond
	open map[*conn]struct{}
	// live and perSource leave out those that are shed and still being recorded.
	live      int
	perSource map[netip.Addr]int
	sweepDue  bool
}

// A connStatus is a connection's place in the connTable.
type connStatus struct {
	source netip.Addr // guarded by the connTable, as is shed
	shed   bool
	// stalledSince is on the clock of uptime, and zero while the server is at work on a request.
	stalledSince atomic.Int64
	// queued says that the request is whole, and it is the server that makes it wait.
	queued atomic.Bool
}

var started = time.Now()

func uptime() int64 { return int64(time.Since(started)) + 1 }

func (s *connStatus) stall() { s.stalledSince.Store(uptime()) }
func (s *connStatus) work()  { s.stalledSince.Store(0) }

// admit waits only if too few connections are stalled to make room.
func (l *limiter) admit(c *conn) {
	slack := l.Connections/8 + 1
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.open) >= l.Connections+slack {
		l.slowedByConnections.Add(1)
	}
	for len(l.open) >= l.Connections+slack {
		l.left.Wait()
	}
	c.stall()
	l.open[c] = struct{}{}
	l.count(c, l.cappedSource(addrPort(c.socket.RemoteAddr()).Addr()))
	if l.live == l.Connections+slack/2+1 {
		l.sweep()
	}
}

// recount files a connection under the source that its handshake named.
func (l *limiter) recount(c *conn, addr netip.Addr) {
	source := l.cappedSource(addr)
	l.mu.Lock()
	defer l.mu.Unlock()
	if !c.shed && source != c.source {
		l.uncount(c)
		l.count(c, source)
	}
}

func (l *limiter) leave(c *conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if delete(l.open, c); !c.shed {
		l.uncount(c)
	}
	l.left.Signal()
}

func (l *limiter) count(c *conn, source netip.Addr) {
	c.source = source
	if l.live++; source.IsValid() {
		l.perSource[source]++
	}
	if l.live > l.Connections || l.perSource[source] > l.SourceConnections {
		l.sweepSoon()
	}
}

func (l *limiter) uncount(c *conn) {
	l.live--
	if l.perSource[c.source]--; l.perSource[c.source] <= 0 {
		delete(l.perSource, c.source)
	}
}

func (l *limiter) held() (connections int, bytes int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for c := range l.open {
		bytes += c.received.Load() + c.replyHeld.Load()
	}
	return len(l.open), bytes
}

// needMemory starts the sweeps on behalf of a connection that found too little.
func (l *limiter) needMemory() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sweepSoon()
}

func (l *limiter) sweepSoon() {
	if l.sweepDue {
		return
	}
	l.sweepDue = true
	time.AfterFunc(sweepInterval, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.sweepDue = false
		if l.sweep(); l.overCap() {
			l.sweepSoon()
		}
	})
}

func (l *limiter) overCap() bool {
	for _, n := range l.perSource {
		if n > l.SourceConnections {
			return true
		}
	}
	return l.live > l.Connections || l.medium.waiting.Load()+l.large.waiting.Load() > 0 ||
		l.replies.Load() > maxReplyBytes
}

// sweep sheds what the caps call for: the greediest source first, and its longest stall first.
func (l *limiter) sweep() {
	type candidate struct {
		*conn
		siblings int
		stalled  time.Duration
	}
	var candidates []candidate
	now := uptime()
	for c := range l.open {
		if since := c.stalledSince.Load(); !c.shed && since != 0 && now-since >= int64(urgentGrace) {
			candidates = append(candidates, candidate{c, max(1, l.perSource[c.source]), time.Duration(now - since)})
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.siblings, a.siblings), cmp.Compare(b.stalled, a.stalled))
	})
	mediumWanted, largeWanted := l.medium.waiting.Load(), l.large.waiting.Load()
	excessReplies := l.replies.Load() - maxReplyBytes
	for _, c := range candidates {
		blocks := func(held *atomic.Int64, wanted int64) bool {
			return wanted > 0 && held.Load() > 0 && !c.queued.Load() && (wanted >= urgentQueue || c.stalled >= patientGrace/2)
		}
		switch {
		case l.live > l.Connections:
			l.shedForConnections.Add(1)
		case l.perSource[c.source] > l.SourceConnections && c.stalled >= patientGrace:
			l.shedForSource.Add(1)
		case blocks(&c.mediumHeld, mediumWanted):
			mediumWanted--
			l.shedForBytes.Add(1)
		case blocks(&c.largeHeld, largeWanted):
			largeWanted--
			l.shedForBytes.Add(1)
		case excessReplies > 0 && c.replyHeld.Load() > 0:
			excessReplies -= c.replyHeld.Load()
			l.shedForBytes.Add(1)
		default:
			continue
		}
		c.shed = true
		l.uncount(c.conn)
		c.end(errShed)
	}
}
