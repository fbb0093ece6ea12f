// Package webserver holds what the console and the feeds share: a listener that
// needs TLS beyond loopback, and the check of those tokens.
package webserver

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"syscall"
	"time"

	"golang.org/x/net/netutil"
	"golang.org/x/time/rate"
)

const (
	maxConnections  = 256
	maxHeaderBytes  = 64 << 10
	headerTimeout   = 10 * time.Second
	requestTimeout  = time.Minute
	replyTimeout    = 2 * time.Minute
	idleTimeout     = time.Minute
	shutdownTimeout = 2 * time.Second
)

// Settings say where and how to listen.
type Settings struct {
	// Name is for messages, as in "the console". Flag is the setting that gave
	// Addr, and starts the names of the others.
	Name, Flag string
	Addr       string
	Cert, Key  string
	// Insecure allows plain HTTP beyond loopback.
	Insecure bool
	// Hosts are the operator's own names for it.
	Hosts []string
}

// A Server holds a port from [Listen] until Close.
type Server struct {
	name   string
	socket net.Listener
	cert   *certificate // nil without TLS
	hosts  []string
	url    url.URL
	http   http.Server
}

// Listen takes the port. It is apart from Handle so that a mistake in the
// settings is found before the data folder is touched.
func Listen(ctx context.Context, settings Settings) (*Server, error) {
	s := &Server{name: settings.Name, hosts: slices.Clone(settings.Hosts), url: url.URL{Scheme: "http"}}
	var leaf *x509.Certificate
	if settings.Cert != "" {
		s.cert = &certificate{certFile: settings.Cert, keyFile: settings.Key}
		if err := s.cert.reload(); err != nil {
			return nil, fmt.Errorf("load %s's certificate %s and key %s: %w", s.name, settings.Cert, settings.Key, err)
		}
		leaf = s.cert.pair.Leaf
		s.url.Scheme, s.hosts = "https", append(s.hosts, leaf.DNSNames...)
	}
	addr, err := net.ResolveTCPAddr("tcp", settings.Addr)
	if err != nil {
		return nil, settings.explain(err)
	}
	if !addr.IP.IsLoopback() && s.cert == nil && !settings.Insecure {
		return nil, fmt.Errorf("%s on %s would send tokens over the network in the clear: "+
			"give --%[3]s-cert and --%[3]s-key for TLS, or --%[3]s-insecure if something else protects it", s.name, settings.Addr, settings.Flag)
	}
	socket, err := new(net.ListenConfig).Listen(ctx, "tcp", addr.String())
	if err != nil {
		return nil, settings.explain(err)
	}
	if s.socket = netutil.LimitListener(socket, maxConnections); s.cert != nil {
		s.socket = tls.NewListener(s.socket, &tls.Config{GetCertificate: s.cert.current, MinVersion: tls.VersionTLS12})
	}

	host, _, _ := net.SplitHostPort(settings.Addr) // it has been resolved
	wildcard := addr.IP == nil || addr.IP.IsUnspecified()
	if !wildcard {
		s.hosts = append(s.hosts, host)
	}
	host = linkHost(host, wildcard, settings.Hosts, leaf)
	s.hosts = append(s.hosts, host)
	s.url.Host = net.JoinHostPort(host, strconv.Itoa(socket.Addr().(*net.TCPAddr).Port))
	return s, nil
}

func (s Settings) explain(err error) error {
	hint := "check --" + s.Flag
	if errors.Is(err, syscall.EADDRINUSE) {
		hint = "is another sensor or console running? Stop what has the port, or choose another with --" + s.Flag
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		err = op.Err
	}
	return fmt.Errorf("%s cannot listen on %s (%w): %s", s.Name, s.Addr, err, hint)
}

// Handle says what to serve. It comes before Serve.
func (s *Server) Handle(handler http.Handler, logger *slog.Logger) {
	s.http = http.Server{
		Handler: handler, MaxHeaderBytes: maxHeaderBytes,
		ConnState:         (&crowd{open: map[string][]guest{}}).track,
		ReadHeaderTimeout: headerTimeout, ReadTimeout: requestTimeout, WriteTimeout: replyTimeout, IdleTimeout: idleTimeout,
		ErrorLog: log.New(&errorLog{logger: logger, handshakes: rate.Sometimes{Interval: time.Minute}}, "", 0),
	}
	if s.cert != nil {
		s.cert.logger = logger
	}
}

// An errorLog thins out failed handshakes, with which anyone could fill the log.
type errorLog struct {
	logger     *slog.Logger
	handshakes rate.Sometimes
}

func (l *errorLog) Write(line []byte) (int, error) {
	warn := func() { l.logger.Warn(string(bytes.TrimSpace(line))) }
	if bytes.Contains(line, []byte("TLS handshake error")) {
		l.handshakes.Do(warn)
	} else {
		warn()
	}
	return len(line), nil
}

// Hosts returns the names that the server is known by.
func (s *Server) Hosts() []string { return s.hosts }

// URL returns where the server is, without a final slash.
func (s *Server) URL() string { return s.url.String() }

// Addr returns where it listens.
func (s *Server) Addr() netip.AddrPort { return s.socket.Addr().(*net.TCPAddr).AddrPort() }

// Serve answers until ctx ends, and then briefly waits for the requests in progress.
func (s *Server) Serve(ctx context.Context) error {
	s.http.BaseContext = func(net.Listener) context.Context { return ctx }
	failed := make(chan error, 1)
	go func() { failed <- s.http.Serve(s.socket) }()
	select {
	case err := <-failed:
		return fmt.Errorf("serve %s: %w", s.name, err)
	case <-ctx.Done():
	}
	limit, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownTimeout)
	defer cancel()
	_ = s.http.Shutdown(limit) // Close cuts off whatever is left
	return nil
}

// Close releases the port.
func (s *Server) Close() {
	_ = s.http.Close()
	_ = s.socket.Close()
}
