package capture_test

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"time"

	"antlion/capture"
	"antlion/internal/testkit/slow"
)

var loopback = []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}

func startLimited(t *testing.T, limits capture.Limits, proxies []netip.Prefix) *sensor {
	return startSensor(t, options{server: func(s *capture.Server) {
		s.Limits, s.TrustedProxies, s.ReadTimeout = limits, proxies, time.Hour
	}})
}

func (s *sensor) awaitLoad(what string, reached func(capture.Load) bool) {
	s.t.Helper()
	for deadline := time.Now().Add(time.Minute); !reached(s.server.Load()); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("still waiting for %s: %+v", what, s.server.Load())
		}
	}
}

// stall leaves a request unfinished, once the server has read it.
func (s *sensor) stall(prefix, head string) *client {
	s.t.Helper()
	before, c := s.server.Load().BytesInFlight, s.dial()
	c.send(prefix + head)
	s.awaitLoad("the stall to be read", func(l capture.Load) bool { return l.BytesInFlight > before })
	return c
}

func proxyHeader(addr string) string { return "PROXY TCP6 " + addr + " 2001:db8:f::1 5000 80\r\n" }

func TestTheGreediestSourcesOldestStallMakesRoom(t *testing.T) {
	slow.Test(t)
	s := startLimited(t, capture.Limits{Connections: 3}, loopback)
	medium := s.stall(proxyHeader("2001:db8:1::1"), "GET /modest HTTP/1.1\r\n")
	oldest := s.stall(proxyHeader("2001:db8:2::1"), "GET /oldest HTTP/1.1\r\n")
	s.stall(proxyHeader("2001:db8:2::2"), "GET /newer HTTP/1.1\r\n")
	time.Sleep(150 * time.Millisecond) // the least that counts as a stall

	newcomer := s.dial()
	if got := oldest.rest(); got != "" {
		t.Errorf("the shed connection was sent %q", got)
	}
	if e := s.nextEvent(); e.Target != "/oldest" || e.Fault != capture.FaultTimeout || !e.Truncated {
		t.Errorf("recorded %s with fault %q", e.Target, e.Fault)
	}
	newcomer.send(post("", "hello"))
	medium.send("Host: h\r\n\r\n")
	for _, c := range []*client{newcomer, medium} {
		if status, _ := c.reply(); status != http.StatusOK {
			t.Errorf("status %d", status)
		}
	}
	if shed := s.server.Load().Shed["connections"]; shed != 1 {
		t.Errorf("%d were shed", shed)
	}
}

func TestASourceIsTrimmedToItsCapAndStillServed(t *testing.T) {
	slow.Test(t)
	s := startLimited(t, capture.Limits{SourceConnections: 2}, nil)
	for range 6 {
		s.dial().send("GET /")
	}
	s.awaitLoad("trimming", func(l capture.Load) bool { return l.Connections == 2 && l.Shed["source-connections"] == 4 })
	if got := s.exchange(post("", "hello")); !strings.HasSuffix(got, "hello") {
		t.Errorf("got %q", got)
	}
}

func TestAProxyIsNotCappedAsOneSource(t *testing.T) {
	slow.Test(t)
	s := startLimited(t, capture.Limits{SourceConnections: 1}, loopback)
	own := []*client{s.stall("", "GET / HTTP/1.1\r\n"), s.stall("", "GET / HTTP/1.1\r\n")}
	first := s.stall(proxyHeader("2001:db8::1"), "GET /")
	s.stall(proxyHeader("2001:db8::2"), "GET /")
	first.rest()
	for _, c := range own {
		c.send("Host: h\r\n\r\n")
		c.reply()
	}
}

func TestSilentConnectionsAreRecordedUpToALimit(t *testing.T) {
	s := startSensor(t, options{server: func(s *capture.Server) { s.ReadTimeout = 50 * time.Millisecond }})
	var silent []*client
	for range 100 {
		silent = append(silent, s.dial())
	}
	for _, c := range silent {
		c.rest()
	}
	events, err := s.store.EventsAfter(t.Context(), 0, 1000)
	if left := int(s.server.Load().Shed["silent"]); err != nil || left == 0 || len(events)+left != len(silent) {
		t.Fatalf("%d events, %d left out: %v", len(events), left, err)
	}
	if e := s.nextEvent(); e.Fault != capture.FaultSilent || len(e.Head) != 0 || e.Status != 0 {
		t.Errorf("got %+v", e)
	}
}

func TestTheRateSlowsOneForwardedSourceWithoutErrors(t *testing.T) {
	slow.Test(t)
	s := startLimited(t, capture.Limits{SourceRate: 10}, loopback)
	ask := func(source func(int) string) {
		var clients []*client
		for i := range 30 {
			clients = append(clients, s.dial())
			clients[i].send(post("X-Forwarded-For: "+source(i)+"\r\n", "x"))
		}
		for _, c := range clients {
			if status, _ := c.reply(); status != http.StatusOK {
				t.Fatalf("status %d", status)
			}
		}
	}
	ask(func(i int) string { return fmt.Sprint("192.0.2.", i) })
	if slowed := s.server.Load().Slowed["rate"]; slowed != 0 {
		t.Errorf("%d requests from different sources were slowed", slowed)
	}
	start := time.Now()
	ask(func(i int) string { return fmt.Sprint("2001:db8::", i) })
	if took := time.Since(start); took < 900*time.Millisecond {
		t.Errorf("ten past the burst took only %v", took)
	}
}

func TestARequestThatIsShedWhileSlowedIsRecorded(t *testing.T) {
	slow.Test(t)
	s := startLimited(t, capture.Limits{SourceRate: 1, SourceConnections: 1}, nil)
	var clients []*client
	for i := range 30 {
		clients = append(clients, s.dial())
		clients[i].send(post("Connection: close\r\n", "kept"))
	}
	s.awaitLoad("shedding", func(l capture.Load) bool { return l.Connections <= 1 && l.Shed["source-connections"] > 0 })
	shed := 0
	for range len(clients) - 1 {
		if e := s.nextEvent(); e.Fault == capture.FaultShed && string(e.Body) == "kept" {
			shed++
		}
	}
	if shed == 0 {
		t.Error("no request was recorded as shed")
	}
}

func TestStalledBodiesMakeRoomAndGiveAllMemoryBack(t *testing.T) {
	slow.Test(t)
	s := startLimited(t, capture.Limits{}, loopback)
	large := post("", strings.Repeat("a", capture.MaxBody))
	var stalled []*client
	for i := range 12 {
		stalled = append(stalled, s.dial())
		stalled[i].send(large[:20_000])
	}
	s.awaitLoad("shedding", func(l capture.Load) bool { return l.Shed["bytes"] > 0 })
	if e := s.exchange(post("", strings.Repeat("b", 50_000))); !strings.HasSuffix(e, "bbb") {
		t.Errorf("a modest request got %.40q", e)
	}
	for _, c := range stalled {
		_ = c.Close()
	}
	s.awaitLoad("the end", func(l capture.Load) bool { return l.Connections == 0 })

	var uploads sync.WaitGroup
	for i := range 5 { // as many as the lane holds, each within its source's share
		uploads.Go(func() {
			conn, err := net.Dial("tcp", s.addr)
			if err != nil {
				t.Error(err)
				return
			}
			defer conn.Close()
			_, _ = io.WriteString(conn, proxyHeader(fmt.Sprintf("2001:db8:%d::1", i+1))+large)
			if _, err := io.CopyN(io.Discard, conn, capture.MaxBody); err != nil {
				t.Error(err)
			}
		})
	}
	uploads.Wait()
}

func TestHeldBackRepliesAreSentEarlyPastTheirLimit(t *testing.T) {
	slow.Test(t)
	const size = 10 << 20
	s := startSensor(t, options{handler: func(w http.ResponseWriter, r *http.Request) {
		capture.ExchangeOf(r).Delay(time.Hour)
		_, _ = w.Write(make([]byte, size))
	}})
	s.dial().send(post("", ""))
	s.dial().send(post("", ""))
	s.awaitLoad("shedding", func(l capture.Load) bool { return l.Shed["bytes"] > 0 && l.Connections < 2 })
}
