package capture_test

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"antlion/capture"
	"antlion/internal/sensor/decoycert"
	"antlion/internal/testkit/slow"
)

func startSecured(t *testing.T, limits capture.Limits) *sensor {
	pair, err := decoycert.Load(t.TempDir(), []byte("seed"))
	if err != nil {
		t.Fatal(err)
	}
	return startSensor(t, options{
		certificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return pair, nil },
		server:      func(s *capture.Server) { s.Limits, s.TrustedProxies, s.ReadTimeout = limits, loopback, time.Hour },
	})
}

// open returns what to write to. The client's replies come by the same transport. Version 0 is no TLS.
func (c *client) open(before string, version uint16) net.Conn {
	c.send(before)
	if version == 0 {
		return c
	}
	conn := tls.Client(c, &tls.Config{InsecureSkipVerify: true, MaxVersion: version, DynamicRecordSizingDisabled: true}) //nolint:gosec // self-signed
	c.in = bufio.NewReader(conn)
	return conn
}

func TestEveryTransportCarriesRequestsThroughTheMeter(t *testing.T) {
	slow.Test(t)
	for _, before := range []string{"", proxyHeader("2001:db8::1")} {
		for _, version := range []uint16{0, tls.VersionTLS12, tls.VersionTLS13} {
			t.Run(fmt.Sprintf("proxy %t, TLS %x", before != "", version), func(t *testing.T) {
				s := startSecured(t, capture.Limits{})
				c := s.dial()
				conn := c.open(before, version)
				for _, size := range []int{1, 20_000, 300_000} {
					body := strings.Repeat("a", size)
					request := post("", body)
					_, _ = io.WriteString(conn, request[:len(request)-1])
					s.awaitLoad("each byte to count once", func(l capture.Load) bool {
						return l.BytesInFlight >= int64(len(request)) && l.BytesInFlight < int64(len(request))+300
					})
					_, _ = io.WriteString(conn, "a")
					if _, got := c.reply(); got != body {
						t.Fatalf("%d of %d bytes came back", len(got), size)
					}
					if e := s.nextEvent(); string(e.Body) != body || (e.JA4 != "") != (version != 0) || e.Source.Addr().Is6() != (before != "") {
						t.Errorf("stored %d bytes from %s with JA4 %q", len(e.Body), e.Source, e.JA4)
					}
				}
			})
		}
	}
}

func TestAStalledHandshakeIsMeteredAndRecorded(t *testing.T) {
	slow.Test(t)
	s := startSecured(t, capture.Limits{})
	hello := "\x16\x03\x01\x3e\x80" + strings.Repeat("\x01", 12_000)
	c := s.dial()
	c.send(hello)
	s.awaitLoad("the handshake to count", func(l capture.Load) bool { return l.BytesInFlight == int64(len(hello)) })
	_ = c.CloseWrite()
	c.rest()
	if e := s.nextEvent(); e.Fault != capture.FaultHandshake || string(e.Head) != hello {
		t.Errorf("stored %d bytes with the fault %q", len(e.Head), e.Fault)
	}
}

func TestHandshakesCountTowardsTheRate(t *testing.T) {
	s := startSecured(t, capture.Limits{SourceRate: 1})
	for range 30 {
		c := s.dial()
		c.send("\x16\x03\x01")
		_ = c.CloseWrite()
	}
	s.awaitLoad("slowing", func(l capture.Load) bool { return l.Slowed["rate"] > 0 })
}

func TestAnOverlongHandshakeIsCutOff(t *testing.T) {
	s := startSecured(t, capture.Limits{})
	c := s.dial()
	c.send("\x16\x03\x01\x40\x00\x01\x00\xff\xff" + strings.Repeat("\x00", 17_000))
	_, _ = io.Copy(io.Discard, c) // may end with a reset
	if e := s.nextEvent(); e.Fault != capture.FaultHandshake || !e.Truncated || len(e.Head) != 16<<10 {
		t.Errorf("stored %d bytes with the fault %q", len(e.Head), e.Fault)
	}
}
