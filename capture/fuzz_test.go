package capture

import (
	"bytes"
	"context"
	"crypto/tls"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"
)

// A script is a socket whose input arrives in pieces of one size, and then ends.
type script struct {
	net.Conn
	input []byte
	piece int
}

func (s *script) Read(p []byte) (int, error) {
	if len(s.input) == 0 {
		return 0, io.EOF
	}
	n := copy(p[:min(len(p), s.piece)], s.input)
	s.input = s.input[n:]
	return n, nil
}

func (*script) Write(p []byte) (int, error)      { return len(p), nil }
func (*script) Close() error                     { return nil }
func (*script) SetReadDeadline(time.Time) error  { return nil }
func (*script) SetWriteDeadline(time.Time) error { return nil }
func (s *script) LocalAddr() net.Addr            { return s.RemoteAddr() }
func (*script) RemoteAddr() net.Addr {
	return net.TCPAddrFromAddrPort(netip.MustParseAddrPort("192.0.2.1:80"))
}

type eventList []Event

func (*eventList) SavePayload(context.Context, *Payload, time.Time) error { return nil }
func (*eventList) SaveReplyBody(context.Context, int64, []byte) error     { return nil }
func (l *eventList) SaveEvent(_ context.Context, e *Event) error {
	*l = append(*l, *e)
	return nil
}

// FuzzConnection checks that the events are the input, in order and however it
// is split, and that the connection leaves nothing behind.
func FuzzConnection(f *testing.F) {
	const start = "POST /a?b=%7B HTTP/1.1\r\nHost: h\r\n"
	for _, seed := range []string{
		"", "\x16\x03\x01\x00", start + "\r\n" + start + "Cookie: token=a\r\n b\r\n\r\n",
		"PROXY TCP4 203.0.113.7 192.0.2.1 1 80\r\n" + start + "\r\n", "\r\n\r\n\x00\r\nQUIT\n\x21\x11\x00\x0c0123456789ab\x16\x03\x01",
		"\x16\x03\x01\x00\x2f\x01\x00\x00\x2b\x03\x03" + strings.Repeat("r", 32) + "\x00\x00\x02\xc0\x2b\x01\x00\x00\x00",
		start + "Content-Length: 9\r\nExpect: 100-continue\r\n\r\n{\"a\":\"(\"}",
		start + "Transfer-Encoding: chunked\r\n\r\n3;x\r\na=(\r\n0\r\nT: 1\r\n\r\n",
		start + "Content-Encoding: gzip\r\nConnection: close\r\nContent-Length: 2\r\n\r\n\x1f\x8bmore",
		start + "Content-Type: multipart/form-data; boundary=b\r\nContent-Length: 99\r\n\r\n--b\r\nA: b\r\n\r\n(\r\n--b--",
		start + strings.Repeat("a:\n", 200) + "Content-Length: 200000\r\n\r\nx",
	} {
		f.Add([]byte(seed), uint8(6))
	}
	f.Fuzz(func(t *testing.T, input []byte, piece uint8) {
		// A transport takes bytes off the input, so there it is enough that nothing panics or is kept.
		serveScript(t, input, piece, []netip.Prefix{netip.MustParsePrefix("192.0.2.1/32")},
			func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return nil, io.EOF })
		events := serveScript(t, input, piece, nil, nil)
		rest, gaveUp := input, false
		for _, e := range events {
			var found bool
			if rest, found = bytes.CutPrefix(rest, slices.Concat(e.Head, e.Body)); !found {
				t.Fatalf("%q and %q are not what came next: %q", e.Head, e.Body, rest)
			}
			gaveUp = e.Truncated || e.Fault == FaultAfterClose
		}
		if len(bytes.TrimSpace(rest)) > 0 && !gaveUp {
			t.Errorf("%q was not recorded", rest)
		}
	})
}

func serveScript(t *testing.T, input []byte, piece uint8, proxies []netip.Prefix, certificate func(*tls.ClientHelloInfo) (*tls.Certificate, error)) eventList {
	var events eventList
	var log bytes.Buffer
	s := &Server{TrustedProxies: proxies, Recorder: NewRecorder(RecorderConfig{
		Store: &events, Logger: slog.New(slog.NewTextHandler(&log, nil)),
		LooksLikeCode: func(text string) bool { return strings.Contains(text, "(") },
	})}
	s.init()
	defer s.stop()
	c := newConn(s.stopping, s, &Decoy{
		Handler:     http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) }),
		Certificate: certificate,
		Refuse:      func(Fault) Reply { return Reply{Status: http.StatusBadRequest} },
	}, &script{input: input, piece: int(piece) + 1})
	s.limiter.admit(c)
	c.serve()

	if log.Len() > 0 {
		t.Fatal(log.String())
	}
	l := s.limiter
	if len(l.open)+len(l.perSource)+l.live+len(c.room)+len(c.working) != 0 || l.replies.Load() != 0 {
		t.Error("the connection kept some of its claims")
	}
	return events
}
