package capture_test

import (
	"context"
	"fmt"
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"pgregory.net/rapid"

	"antlion/capture"
	"antlion/internal/testkit/slow"
)

func TestEveryRequestIsKeptExactly(t *testing.T) {
	const chunkedHead = "POST / HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\n\r\n"
	s := startSensor(t, options{})
	for _, c := range []struct {
		name, wire string
		status     int
		fault      capture.Fault
		truncated  bool
	}{
		{"order, case and bad UTF-8", post("zeta: 1\r\nALPHA:\xff\xfe\r\nzeta: 2\r\n", "\x00\xff"), 200, "", false},
		{"Host with a path", "GET / HTTP/1.1\r\nHost: a/b?c\r\n\r\n", 200, "", false},
		{"bad percent escape", "GET /%zz%?%=% HTTP/1.1\r\nHost: h\r\n\r\n", 200, "", false},
		{"bare line feeds and folding", "GET / HTTP/1.1\nHost: h\nX: a\n b\n\n", 200, "", false},
		{"HTTP/1.0 without Host", "GET / HTTP/1.0\r\n\r\n", 200, "", false},
		{"chunk extension and trailer", chunkedHead + "2;x=y\r\nab\r\n0\r\nT: v\r\n\r\n", 200, "", false},
		{"no Host", "GET / HTTP/1.1\r\n\r\n", 400, capture.FaultMalformed, false},
		{"two Hosts", "GET / HTTP/1.1\r\nHost: a\r\nHost: b\r\n\r\n", 400, capture.FaultMalformed, false},
		{"no colon, with a body", post("nonsense\r\n", "kept"), 400, capture.FaultMalformed, false},
		{"negative length", "POST / HTTP/1.1\r\nHost: h\r\nContent-Length: -1\r\n\r\nab", 400, capture.FaultMalformed, false},
		{"two lengths", post("Content-Length: 1\r\n", "ab"), 400, capture.FaultMalformed, false},
		{"bad chunk size", chunkedHead + "zz\r\nab\r\n0\r\n\r\n", 400, capture.FaultMalformed, false},
		{"space in the target", "GET /a b HTTP/1.1\r\nHost: h\r\n\r\n", 400, capture.FaultMalformed, false},
		{"TLS", "\x16\x03\x01\x02\x00\x01\x00\x01\xfc", 400, capture.FaultMalformed, false},
		{"SSH", "SSH-2.0-OpenSSH_9.6\r\n", 400, capture.FaultMalformed, false},
		{"head cut short", "GET / HTTP/1.1\r\nHo", 0, capture.FaultIncomplete, true},
		{"body cut short", "POST / HTTP/1.1\r\nHost: h\r\nContent-Length: 9\r\n\r\nabc", 0, capture.FaultIncomplete, true},
		{"chunk cut short", chunkedHead + "9\r\nabc", 0, capture.FaultIncomplete, true},
	} {
		reply := s.exchange(c.wire)
		e := s.nextEvent()
		if got := string(e.Head) + string(e.Body); got != c.wire {
			t.Errorf("%s: kept %q, sent %q", c.name, got, c.wire)
		}
		if e.Status != c.status || e.Fault != c.fault || e.Truncated != c.truncated {
			t.Errorf("%s: status %d, fault %q, truncated %v", c.name, e.Status, e.Fault, e.Truncated)
		}
		if kept := string(e.ReplyHead) + string(e.ReplyBody); kept != reply {
			t.Errorf("%s: kept the reply %q, sent %q", c.name, kept, reply)
		}
		if e.Local.String() != s.addr || !e.Source.Addr().IsLoopback() || e.Source.Port() == 0 {
			t.Errorf("%s: from %v to %v", c.name, e.Source, e.Local)
		}
	}
}

func TestNoByteIsLostHoweverItArrives(t *testing.T) {
	s := startSensor(t, options{})
	fragments := rapid.SampledFrom([]string{
		"GET / HTTP/1.1\r\n", "POST /a HTTP/1.1\r\n", "Host: h\r\n", "Content-Length: 3\r\n", "Transfer-Encoding: chunked\r\n",
		"POST / HTTP/1.1\r\nHost: h\r\n", "\r\n", "\n", "3\r\n", "abc", "0\r\n\r\n", "\x00", " ", "print(1)",
	})
	rapid.Check(t, func(t *rapid.T) {
		parts := rapid.SliceOfN(fragments, 1, 12).Draw(t, "parts")
		c := s.dial()
		defer c.Close()
		for _, part := range parts {
			c.send(part)
		}
		_ = c.CloseWrite()
		c.rest()
		events, err := s.store.EventsAfter(context.Background(), s.seq, len(parts))
		if err != nil {
			t.Fatal(err)
		}
		var kept strings.Builder
		for range events {
			e := s.nextEvent()
			kept.WriteString(string(e.Head) + string(e.Body))
		}
		if sent := strings.Join(parts, ""); kept.String() != sent {
			t.Fatalf("kept %q, sent %q", kept.String(), sent)
		}
	})
}

func TestKeepAliveAndPipelining(t *testing.T) {
	s := startSensor(t, options{})
	c := s.dial()
	c.send(post("", "one") + "POST / HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nt\r\n2\r\nwo\r\n0\r\n\r\n")
	c.send(post("Connection: close\r\n", "three"))
	for _, want := range []string{"one", "two", "three"} {
		if _, body := c.reply(); body != want {
			t.Errorf("got %q, want %q", body, want)
		}
		if e := s.nextEvent(); string(capture.Content(e.Head, e.Body)) != want {
			t.Errorf("kept %q, want %q", e.Body, want)
		}
	}
	if rest := c.rest(); rest != "" {
		t.Errorf("after the last reply: %q", rest)
	}
}

func TestExpectContinue(t *testing.T) {
	c := startSensor(t, options{}).dial()
	c.send("POST / HTTP/1.1\r\nHost: h\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n")
	if status, _ := c.reply(); status != 100 {
		t.Fatalf("got %d before the body", status)
	}
	c.send("ok")
	if _, body := c.reply(); body != "ok" {
		t.Errorf("got %q", body)
	}
}

// None of these visitors finishes or hangs up, so a refusal cannot have waited for that.
func TestLimitsRefuseAtOnce(t *testing.T) {
	slow.Test(t)
	s := startSensor(t, options{server: func(s *capture.Server) { s.ReadTimeout = time.Hour }})
	huge := fmt.Sprintf("POST / HTTP/1.1\r\nHost: h\r\nContent-Length: %d\r\n", capture.MaxBody+1)
	chunked := "POST / HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: chunked\r\n\r\n"
	for _, c := range []struct {
		name, wire string
		status     int
		kept       int
	}{
		{"head", "GET / HTTP/1.1\r\nX: " + strings.Repeat("a", capture.MaxHead), 431, capture.MaxHead},
		{"length", huge + "\r\nprint(1)", 413, len(huge) + 10},
		{"length, expecting", huge + "Expect: 100-continue\r\n\r\n", 413, len(huge) + 24},
		{"chunks", chunked + "500000\r\n" + strings.Repeat("a", capture.MaxBody+9), 413, len(chunked) + 8 + capture.MaxBody},
	} {
		client := s.dial()
		client.send(c.wire)
		status, _ := client.reply()
		e := s.nextEvent()
		if kept := string(e.Head) + string(e.Body); status != c.status || !e.Truncated || kept != c.wire[:c.kept] {
			t.Errorf("%s: status %d, truncated %v, kept %d bytes", c.name, status, e.Truncated, len(kept))
		}
		_ = client.Close()
	}
	if s.exchange(post("", strings.Repeat("a", capture.MaxBody))); s.nextEvent().Truncated {
		t.Error("a body of exactly MaxBody was cut")
	}
}

func TestStalledRequestIsKept(t *testing.T) {
	slow.Test(t)
	s := startSensor(t, options{server: func(s *capture.Server) { s.ReadTimeout = 300 * time.Millisecond }})
	c := s.dial()
	c.send("POST / HTTP/1.1\r\nHost: h\r\nContent-Length: 99\r\n\r\n{\"code\": \"print(1)")
	if reply := c.rest(); reply != "" {
		t.Errorf("got %q", reply)
	}
	if e := s.nextEvent(); e.Fault != capture.FaultTimeout || !e.Truncated || len(e.Submissions) != 1 {
		t.Errorf("got %+v", e)
	}
}

func TestReplyKeepsHeaderOrderAndCase(t *testing.T) {
	s := startSensor(t, options{handler: func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Go", "never sent")
		capture.ExchangeOf(r).SetReplyHeader("Odd", capture.Header{{Name: "zeta", Value: r.URL.Path}, {Name: "ALPHA", Value: "2"}})
		w.WriteHeader(http.StatusTeapot)
		fmt.Fprint(w, "tea")
	}})
	const head = "HTTP/1.1 418 Odd\r\nzeta: /x: y\r\nALPHA: 2\r\n"
	for request, want := range map[string]string{
		"GET /%0d%0ax:%20y HTTP/1.1\r\nHost: h\r\n\r\n": head + "Transfer-Encoding: chunked\r\n\r\n3\r\ntea\r\n0\r\n\r\n",
		"HEAD /x:%20y HTTP/1.1\r\nHost: h\r\n\r\n":      head + "Transfer-Encoding: chunked\r\n\r\n",
		"GET /x:%20y HTTP/1.0\r\n\r\n":                  head + "Connection: close\r\n\r\ntea",
	} {
		if got := s.exchange(request); got != want {
			t.Errorf("%q got %q, want %q", request, got, want)
		}
	}
}

func TestStreamIsCommittedFirstAndCompletedLater(t *testing.T) {
	proceed := make(chan struct{})
	s := startSensor(t, options{handler: func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(w, "first")
		w.(http.Flusher).Flush()
		<-proceed
		fmt.Fprintln(w, "second")
		w.(http.Flusher).Flush()
		fmt.Fprintln(w, "third")
	}})
	c := s.dial()
	c.send(post("", ""))
	if _, err := c.in.Peek(1); err != nil {
		t.Fatal(err)
	}
	if e := s.nextEvent(); string(e.ReplyBody) != "first\n" {
		t.Errorf("kept %q at first", e.ReplyBody)
	}
	close(proceed)
	const whole = "first\nsecond\nthird\n"
	if _, body := c.reply(); body != whole {
		t.Errorf("got %q", body)
	}
	if s.seq = 0; string(s.nextEvent().ReplyBody) != whole {
		t.Error("the rest of the stream was not kept")
	}
	c.send(post("", ""))
	if _, body := c.reply(); body != whole {
		t.Errorf("the next request on the connection got %q", body)
	}
}

func TestStreamEndsWhenTheVisitorLeaves(t *testing.T) {
	ended := make(chan struct{})
	s := startSensor(t, options{handler: func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
		close(ended)
	}})
	c := s.dial()
	c.send(post("", ""))
	_, _ = c.in.Peek(1)
	_ = c.Close()
	select {
	case <-ended:
	case <-time.After(time.Minute):
		t.Error("the handler is still streaming")
	}
}

func TestPanicGivesTheProductsErrorAndAnEvent(t *testing.T) {
	s := startSensor(t, options{handler: func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "half an answer")
		panic("bug")
	}})
	reply := s.exchange(post("", "print(1)"))
	if e := s.nextEvent(); !strings.HasPrefix(reply, "HTTP/1.1 500") || strings.Contains(reply, "half") || e.Fault != capture.FaultInternal || len(e.Submissions) != 1 {
		t.Errorf("got %q and %+v", reply, e)
	}
}

func TestNothingIsAnsweredThatWasNotStored(t *testing.T) {
	var failures atomic.Int32
	s := startSensor(t, options{recorder: func(c *capture.RecorderConfig) {
		c.StoreFailed = func(error) { failures.Add(1) }
	}})
	if err := s.store.Close(); err != nil {
		t.Fatal(err)
	}
	requests := []string{post("", "plain"), post("", "print(1)"), "garbage\r\n\r\n"}
	for _, request := range requests {
		if reply := s.exchange(request); !strings.HasPrefix(reply, "HTTP/1.1 500") {
			t.Errorf("%q got %q", request, reply)
		}
	}
	if int(failures.Load()) != len(requests) {
		t.Errorf("the operator was told %d times", failures.Load())
	}
}

func TestShutdownDrains(t *testing.T) {
	slow.Test(t)
	entered := make(chan struct{})
	s := startSensor(t, options{
		server: func(s *capture.Server) { s.ReadTimeout = time.Hour },
		handler: func(w http.ResponseWriter, r *http.Request) {
			close(entered)
			<-r.Context().Done()
			echo(w, r)
		},
	})
	idle, stalled, busy := s.dial(), s.dial(), s.dial()
	stalled.send("GET /stalled HTTP/1.1\r\n")
	busy.send(post("", "answered"))
	<-entered
	if err := s.server.Shutdown(t.Context()); err != nil {
		t.Fatal(err)
	}
	if _, body := busy.reply(); body != "answered" || idle.rest() != "" {
		t.Errorf("the request in progress got %q", body)
	}
	if first, second := s.nextEvent(), s.nextEvent(); first.Target != "/stalled" && second.Target != "/stalled" {
		t.Error("the stalled request was not kept")
	}
}

func TestForwardedFor(t *testing.T) {
	direct := startSensor(t, options{})
	proxied := startSensor(t, options{server: func(s *capture.Server) {
		s.TrustedProxies = []netip.Prefix{netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("192.0.2.0/24")}
	}})
	for _, c := range []struct {
		sensor                  *sensor
		header, source, claimed string
	}{
		{direct, "203.0.113.7", "127.0.0.1", "203.0.113.7"},
		{proxied, "203.0.113.7", "203.0.113.7", "203.0.113.7"},
		{proxied, "198.51.100.1, 203.0.113.7, 192.0.2.9", "203.0.113.7", "203.0.113.7"},
		{proxied, "198.51.100.1\r\nx-forwarded-for: [2001:db8::1]:443", "2001:db8::1", "2001:db8::1"},
		{proxied, "::ffff:203.0.113.7", "203.0.113.7", "203.0.113.7"},
		{proxied, "198.51.100.1, unknown", "127.0.0.1", "invalid IP"},
	} {
		c.sensor.exchange(post("X-Forwarded-For: "+c.header+"\r\n", ""))
		e := c.sensor.nextEvent()
		if e.Source.Addr().String() != c.source || e.Claimed.String() != c.claimed || !e.Peer.Addr().IsLoopback() {
			t.Errorf("%q: source %v, claimed %v, peer %v", c.header, e.Source, e.Claimed, e.Peer)
		}
	}
}
