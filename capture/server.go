package capture

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/netip"
	"sync"
	"time"
)

// DefaultReadTimeout is how long a visitor may take over one request.
const DefaultReadTimeout = 30 * time.Second

const (
	defaultIdleTimeout = 5 * time.Second
	writeTimeout       = 30 * time.Second
	// acceptBackoff is the pause after a failure such as running out of descriptors.
	acceptBackoff = 100 * time.Millisecond
	// drainTimeout is how long a request in progress gets once the server is stopping.
	drainTimeout = 2 * time.Second
)

// A Server reads the connections of any number of decoys. Set its fields
// before the first call to Serve.
type Server struct {
	Recorder *Recorder
	// Divert, if set, sees each request before it is served, and may name another recorder for it.
	Divert func(*Event) *Recorder
	// TrustedProxies are the peers whose PROXY header and X-Forwarded-For are believed.
	TrustedProxies []netip.Prefix
	// ReadTimeout defaults to DefaultReadTimeout.
	ReadTimeout time.Duration
	Limits      Limits
	// Now, if set, replaces the clock that events are timed by.
	Now func() time.Time

	mu       sync.Mutex
	stopping context.Context
	stop     context.CancelFunc
	running  sync.WaitGroup
	limiter  *limiter
}

// Serve answers l's connections as d. It returns nil after Shutdown, and always closes l.
func (s *Server) Serve(l net.Listener, d Decoy) error {
	defer l.Close()
	stopping, ok := s.enter()
	if !ok {
		return nil
	}
	defer s.running.Done()
	defer context.AfterFunc(stopping, func() { _ = l.Close() })()

	d.IdleTimeout = cmp.Or(d.IdleTimeout, defaultIdleTimeout)
	if d.Refuse == nil {
		d.Refuse = plainRefusal
	}
	for failing := false; ; {
		socket, err := l.Accept()
		switch {
		case err == nil:
			failing = false
			c := newConn(stopping, s, &d, socket)
			s.limiter.admit(c)
			s.running.Go(c.serve)
		case stopping.Err() != nil:
			return nil
		case errors.Is(err, net.ErrClosed):
			return err
		default:
			if !failing {
				s.Recorder.config.Logger.Warn("cannot accept connections", "persona", d.Name, "error", err)
			}
			failing = true
			time.Sleep(acceptBackoff)
		}
	}
}

// Shutdown stops listening, ends idle connections and streams, and waits until
// the requests in progress are answered and recorded. One that is still
// arriving after a short wait is recorded as far as it got.
func (s *Server) Shutdown(ctx context.Context) error {
	s.mu.Lock()
	s.init()
	s.stop()
	s.mu.Unlock()

	done := make(chan struct{})
	go func() {
		s.running.Wait()
		close(done)
	}()
	select {
	case <-done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// enter counts a listener as running, unless the server has been shut down.
func (s *Server) enter() (stopping context.Context, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.init(); s.stopping.Err() != nil {
		return nil, false
	}
	s.running.Add(1)
	return s.stopping, true
}

func (s *Server) init() {
	if s.stopping == nil {
		s.stopping, s.stop = context.WithCancel(context.Background())
		s.limiter = newLimiter(s.Limits, s.TrustedProxies)
	}
}
