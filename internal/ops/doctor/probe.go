package doctor

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"time"
)

const (
	probeTimeout = 15 * time.Second
	maxReply     = 1 << 20
	// probeBody is an escape that only lists classes. The routes that it is sent to run nothing.
	probeBody = `{"code": "print(().__class__.__base__.__subclasses__())"}`
	// alertQuery, in a sealed request, asks the sensor for a test alert.
	alertQuery = "?notify"
)

// A Signature is a path of a persona that changes nothing, and a part of what the real product says there.
type Signature struct{ Product, Path, Reply string }

// WantsAlert reports whether an admitted probe asks for a test alert.
func WantsAlert(head []byte) bool { return bytes.Contains(head, []byte(alertQuery+" ")) }

type reply struct {
	status int
	body   []byte
}

// probe sends one sealed request, and returns the id under which its result is stored.
func (k sealKey) probe(ctx context.Context, p Port, target string) (id string, r reply, err error) {
	fields := fmt.Appendf(nil, "GET %s HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: %d\r\n",
		target, len(probeBody))
	id, head := k.seal(p.Persona, fields, []byte(probeBody), time.Now())
	r, err = p.ask(ctx, append(head, probeBody...))
	return id, r, err
}

// ask uses no proxy and follows no redirect, so it reaches only this port.
func (p Port) ask(ctx context.Context, request []byte) (r reply, err error) {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	socket, err := new(net.Dialer).DialContext(ctx, "tcp", p.local().String())
	if err != nil {
		return r, err
	}
	defer socket.Close()
	defer context.AfterFunc(ctx, func() { _ = socket.SetDeadline(time.Now()) })()
	conn := socket
	if p.TLS {
		// The certificate is often self-signed, or for a public name. No secret is sent.
		conn = tls.Client(socket, &tls.Config{InsecureSkipVerify: true}) //nolint:gosec // see above
	}
	if _, err := conn.Write(request); err != nil {
		return r, err
	}
	response, err := http.ReadResponse(bufio.NewReader(io.LimitReader(conn, maxReply)), nil)
	if err != nil {
		return r, err
	}
	defer response.Body.Close()
	r.status = response.StatusCode
	r.body, err = io.ReadAll(response.Body)
	return r, err
}

// local is where this machine reaches the port. "::" takes IPv4 too, and a host may lack ::1.
func (p Port) local() netip.AddrPort {
	addr := p.Addr.Addr().Unmap()
	if addr.IsUnspecified() {
		addr = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	return netip.AddrPortFrom(addr, p.Addr.Port())
}

// Health returns nil if the sensor in dir is running and can write. It asks
// /healthz, or goes by the note if the console is off.
func Health(ctx context.Context, dir string) error {
	note, err := ReadNote(dir)
	if err != nil {
		return err
	}
	return note.health(ctx)
}

func (n Note) health(ctx context.Context) error {
	failing := n.StoreTrouble != ""
	if n.Console != nil {
		r, err := n.Console.ask(ctx, []byte("GET /healthz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"))
		if err != nil {
			return fmt.Errorf("the console does not answer: %w", err)
		}
		if failing = r.status == http.StatusServiceUnavailable; !failing && r.status != http.StatusOK {
			return fmt.Errorf("the console answers /healthz with status %d", r.status)
		}
	}
	if failing {
		return fmt.Errorf("the store cannot write: %s", cmp.Or(n.StoreTrouble, "the sensor's log has the cause"))
	}
	return nil
}
