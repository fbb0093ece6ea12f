package webserver

import (
	"crypto/tls"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync"

	"antlion/capture"
)

const (
	maxAddressConnections = 32
	// maxLocalConnections is for localhost, behind which a tunnel or proxy may put everyone.
	maxLocalConnections = maxConnections - maxAddressConnections
)

// A crowd keeps one address from taking all of a server's connections.
type crowd struct {
	mu   sync.Mutex
	open map[string][]guest // oldest first
}

type guest struct {
	conn   net.Conn
	active bool
}

// track is an [http.Server.ConnState]. Past the cap it closes the address's oldest
// connection that has no request in progress, which may be the new one.
func (c *crowd) track(conn net.Conn, state http.ConnState) {
	addr := conn.RemoteAddr().(*net.TCPAddr).AddrPort().Addr().Unmap()
	who, most := capture.Visitor(addr), maxAddressConnections
	if addr == netip.IPv6Loopback() || addr == netip.AddrFrom4([4]byte{127, 0, 0, 1}) {
		most = maxLocalConnections
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	guests := c.open[who]
	switch at := slices.IndexFunc(guests, func(g guest) bool { return g.conn == conn }); {
	case state == http.StateNew:
		if guests = append(guests, guest{conn: conn}); len(guests) > most {
			at = slices.IndexFunc(guests, func(g guest) bool { return !g.active })
			cutOff(guests[at].conn)
			guests = slices.Delete(guests, at, at+1)
		}
	case at < 0:
	case state == http.StateActive || state == http.StateIdle:
		guests[at].active = state == http.StateActive
	default:
		guests = slices.Delete(guests, at, at+1)
	}
	if c.open[who] = guests; len(guests) == 0 {
		delete(c.open, who)
	}
}

// cutOff closes without TLS's close_notify alert, which can block.
func cutOff(conn net.Conn) {
	if secured, ok := conn.(*tls.Conn); ok {
		conn = secured.NetConn()
	}
	_ = conn.Close()
}
