package capture

import (
	"net"
	"net/netip"
)

// A transport is a connection that began with a PROXY header, TLS or both. Its
// addresses are those of the header.
type transport struct {
	net.Conn
	peer, source, local netip.AddrPort
	// healthCheck says that a proxy opened the connection for itself.
	healthCheck bool
	ja4         string
}

func (t *transport) RemoteAddr() net.Addr { return net.TCPAddrFromAddrPort(t.source) }

func (t *transport) LocalAddr() net.Addr { return net.TCPAddrFromAddrPort(t.local) }

func (t *transport) CloseWrite() error {
	if half, ok := t.Conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return nil
}

// openTransport reads what precedes HTTP, and says whether requests may follow.
// Whatever it does not recognise is left to be read as a request.
func (c *conn) openTransport() bool {
	peer := addrPort(c.socket.RemoteAddr())
	trusted := within(c.server.TrustedProxies, peer.Addr())
	if !trusted && c.decoy.Certificate == nil {
		return true
	}
	t := transport{Conn: c.socket, peer: peer, source: peer, local: addrPort(c.socket.LocalAddr())}
	if trusted && c.awaitByte() && t.readProxyHeader(c.in) {
		c.useTransport(t)
		c.limiter.recount(c, t.source.Addr()) // before a handshake can stall
	}
	if c.decoy.Certificate != nil && c.awaitByte() && startsTLS(c.in) {
		return c.acceptTLS(t)
	}
	return !t.healthCheck || c.awaitByte()
}

// awaitByte waits for a byte within the deadline that is set. A shutdown need not wait for it.
func (c *conn) awaitByte() bool {
	c.setIdle(true)
	defer c.setIdle(false)
	_, err := c.in.Peek(1)
	return err == nil
}

func (c *conn) useTransport(t transport) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.socket = &t
}

// describeOrigin says who sent e, whose Peer is still the socket's remote address.
func (c *conn) describeOrigin(e *Event, h Header) {
	// After a PROXY header that is the address it named, whose own X-Forwarded-For counts only if it is trusted too.
	e.Source, e.Claimed = forwardedSource(e.Peer, h, c.server.TrustedProxies)
	if t, ok := c.socket.(*transport); ok {
		e.Peer, e.JA4 = t.peer, t.ja4
	}
}

// Scheme returns "https" if the request came over TLS, and otherwise "http".
func (x *Exchange) Scheme() string {
	if x.event.JA4 != "" {
		return "https"
	}
	return "http"
}
