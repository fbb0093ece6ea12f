package sensor

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"syscall"

	"antlion/internal/config"
)

// A Listener is a persona's open port.
type Listener struct {
	Persona string
	TLS     bool
	socket  net.Listener
}

// Addr returns where the persona listens.
func (l Listener) Addr() *net.TCPAddr { return l.socket.Addr().(*net.TCPAddr) }

// URL returns where the persona listens, without a final slash.
func (l Listener) URL() string { return l.urlAt(l.Addr()) }

// LocalURL is like URL, but names loopback in place of every address.
func (l Listener) LocalURL() string {
	addr := *l.Addr()
	if addr.IP.IsUnspecified() {
		addr.IP = net.IPv4(127, 0, 0, 1) // "::" takes IPv4 too, and a host may lack ::1
	}
	return l.urlAt(&addr)
}

func (l Listener) urlAt(addr *net.TCPAddr) string {
	u := url.URL{Scheme: "http", Host: addr.String()}
	if l.TLS {
		u.Scheme = "https"
	}
	return u.String()
}

// networkOf keeps 0.0.0.0 to IPv4, where Go would open IPv6 too, past a firewall that was written for IPv4.
func networkOf(bind string) string {
	if addr, err := netip.ParseAddr(bind); err == nil && addr.Is4() {
		return "tcp4"
	}
	return "tcp"
}

func listen(ctx context.Context, settings config.Settings) ([]Listener, error) {
	// Go would turn both on, and a scanner can see either. The real servers use neither.
	options := net.ListenConfig{KeepAlive: -1}
	options.SetMultipathTCP(false)

	var listeners []Listener
	for _, p := range settings.Personas {
		for _, port := range p.Ports {
			addr := net.JoinHostPort(settings.Bind, strconv.Itoa(port))
			socket, err := options.Listen(ctx, networkOf(settings.Bind), addr)
			if err != nil {
				closeListeners(listeners)
				return nil, explainListen(p.Name, addr, err)
			}
			listeners = append(listeners, Listener{p.Name, slices.Contains(settings.TLS.Ports, port), socket})
		}
	}
	return listeners, nil
}

func explainListen(persona, addr string, err error) error {
	hint := "check --bind"
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		hint = fmt.Sprintf("is another sensor running? Stop what has the port, or choose another with --%s-port", persona)
	case errors.Is(err, syscall.EACCES):
		hint = fmt.Sprintf("a port below 1024 needs CAP_NET_BIND_SERVICE; choose another with --%s-port", persona)
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		err = op.Err
	}
	return fmt.Errorf("the %s decoy cannot listen on %s (%w): %s", persona, addr, err, hint)
}

func closeListeners(listeners []Listener) {
	for _, l := range listeners {
		_ = l.socket.Close()
	}
}
