package capture

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"errors"
	"io"
	"net"
)

const (
	// maxHandshake bounds what a visitor may send before TLS is established.
	maxHandshake = 16 << 10
	// maxWithoutText bounds what may then arrive without yielding a byte, which is a little over
	// one record. The library would gather a late handshake message of 256 KiB, unseen by the meter.
	maxWithoutText = 20 << 10
)

// startsTLS looks for a handshake record of SSL 3 or any TLS.
func startsTLS(in *bufio.Reader) bool { return startsWith(in, []byte{0x16, 0x03}) }

// A tlsWire is what TLS runs over. It keeps what arrives until the handshake is done.
type tlsWire struct {
	net.Conn
	in          io.Reader
	room        int
	handshake   []byte
	established bool
}

func (w *tlsWire) Read(p []byte) (int, error) {
	if w.room == 0 {
		return 0, errTooLarge
	}
	n, err := w.in.Read(p[:min(len(p), w.room)])
	if w.room -= n; !w.established {
		w.handshake = append(w.handshake, p[:n]...)
	}
	return n, err
}

// A securedConn gives its wire new room for each read.
type securedConn struct {
	*tls.Conn
	wire *tlsWire
}

func (s securedConn) Read(p []byte) (int, error) {
	s.wire.room = maxWithoutText
	return s.Conn.Read(p)
}

// acceptTLS says whether a request follows the handshake. If none does, the
// handshake itself is recorded, since that is all that many scanners send.
func (c *conn) acceptTLS(t transport) bool {
	hello := &request{}
	c.startMeter(hello)
	// What c.in holds already goes to TLS, and c.in starts afresh above it.
	early := bytes.NewBuffer(make([]byte, c.in.Buffered()))
	_, _ = c.in.Read(early.Bytes())
	wire := &tlsWire{Conn: t.Conn, in: io.MultiReader(early, meter{c, t.Conn}), room: maxHandshake}
	// No ALPN, as from uvicorn, so nobody tries HTTP/2. No tickets, since resuming changes a client's JA4.
	secured := tls.Server(wire, &tls.Config{
		MinVersion:             tls.VersionTLS12,
		SessionTicketsDisabled: true,
		GetCertificate:         c.decoy.Certificate,
		GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
			t.ja4 = ja4(hello, wire.handshake)
			return nil, nil
		},
	})
	_ = c.send() // sets the deadline for writing
	err := secured.Handshake()
	c.reading, hello.head, hello.truncated = nil, wire.handshake, errors.Is(err, errTooLarge)
	wire.in, wire.handshake, wire.established = io.MultiReader(early, t.Conn), nil, true
	if err == nil {
		t.Conn = securedConn{secured, wire}
		c.in.Reset(meter{c, t.Conn})
	}
	c.useTransport(t)
	if err == nil && c.awaitByte() {
		return true
	}
	if !t.healthCheck {
		x := c.newExchange(hello)
		x.event.Fault = FaultHandshake
		c.admitWork(x)
		_ = x.commit()
	}
	return false
}
