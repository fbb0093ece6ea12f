// Package sensor puts a running honeypot together: listeners, personas, store,
// GeoIP, classifier and the outlets. A fleet's [Collector] is the same without decoys.
package sensor

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log/slog"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"antlion/alerts"
	"antlion/capture"
	"antlion/capture/geo"
	"antlion/emulators"
	"antlion/emulators/bait"
	"antlion/internal/config"
	"antlion/internal/fleet/forward"
	"antlion/internal/personas"
)

// A stop takes under five seconds: these for the requests in progress, and the rest for the last alerts.
const (
	shutdownTimeout = 3 * time.Second
	// workersTimeout leaves time to record the requests whose jobs it cuts short.
	workersTimeout = 2250 * time.Millisecond
)

// Config is what a sensor or a collector is started with.
type Config struct {
	Settings config.Settings
	Alerts   alerts.Config
	Version  string
	Logger   *slog.Logger
	// Exploits gets a line for each exploit.
	Exploits io.Writer
	// Notice, if set, is shown at the top of every page of the console.
	Notice string
	// Now and Locate, if set, replace the clock and the GeoIP files, for made-up traffic.
	Now    func() time.Time
	Locate func(netip.Addr) geo.Location
}

// A Sensor holds its ports and its data folder from Open until Close.
type Sensor struct {
	station
	listeners []Listener
	baits     *bait.Folder
	ticker    *ticker
	forwarder *forward.Forwarder // nil for a lone sensor
	// certificate is nil unless a decoy port speaks TLS.
	certificate func(*tls.ClientHelloInfo) (*tls.Certificate, error)
}

// Open takes everything the sensor needs. The data folder comes last, so that
// a mistake in anything else leaves it untouched.
func Open(ctx context.Context, c Config) (_ *Sensor, err error) {
	s := &Sensor{station: station{config: c}, ticker: newTicker(c.Exploits, c.Settings.Log.JSON)}
	defer func() {
		if err != nil {
			_ = s.Close()
		}
	}()
	limitMemory()
	if c.Alerts.Enabled() {
		if err := c.Alerts.Validate(); err != nil {
			return nil, err
		}
	}
	if err := s.checkFleet(); err != nil {
		return nil, err
	}
	if err := s.loadGivenCertificate(); err != nil {
		return nil, err
	}
	if s.listeners, err = listen(ctx, c.Settings); err != nil {
		return nil, err
	}
	if err := s.open(ctx); err != nil {
		return nil, err
	}
	if err := s.loadOwnCertificate(); err != nil {
		return nil, err
	}
	if err := s.prepareForwarder(ctx); err != nil {
		return nil, err
	}
	s.baits = bait.OpenFolder(c.Settings.Baits, personas.Names(), c.Logger)
	if err := s.prepareOutlets(ctx); err != nil {
		return nil, err
	}
	_ = s.notebook.Write(s.note()) // keepNote tries again, and says why not
	return s, nil
}

// Listeners returns the open decoy ports.
func (s *Sensor) Listeners() []Listener { return s.listeners }

// Run serves until ctx ends, then answers the requests in progress.
func (s *Sensor) Run(ctx context.Context) error {
	defer s.startBackground()()

	settings := s.config.Settings
	install := emulators.NewInstall(s.store.Secret(), settings.Honeytokens, s.config.Logger, personas.All...)
	count := s.outlets.metrics.CountEvents(personas.Names())
	recording := install.RecorderConfig(eventStore{s.store, s.outlets.workers})
	recording.Sensor, recording.Locate, recording.StoreFailed = settings.Name, s.locator(), s.storeFailed
	recording.Recognise = personas.Recogniser(s.signatures)
	recording.Lineage = s.store.Parts().Records
	recording.Recorded = func(e *capture.Event) {
		count(e)
		s.noteUnfinished(e)
		s.ticker.note(e)
	}
	server := &capture.Server{
		Now:            s.config.Now,
		TrustedProxies: settings.TrustedProxies,
		ReadTimeout:    settings.ReadTimeout,
		Limits:         s.limits(),
		Recorder:       capture.NewRecorder(recording),
		Divert:         s.divertProbes(recording),
	}
	s.outlets.metrics.Add(reportLoad(server))
	serving, ctx := errgroup.WithContext(ctx)
	decoys := map[string]capture.Decoy{} // a persona's ports share its sessions and fake files
	for _, l := range s.listeners {
		decoy, made := decoys[l.Persona]
		if !made {
			env := install.Env(l.Persona, newReportingState(s.store.State(l.Persona), s.storeFailed))
			env.Bait, env.Options = s.baits.Hook(l.Persona, env.Sandbox), emulators.Options(settings.Decoys)
			decoy = personas.Named(l.Persona).New(env)
			decoys[l.Persona] = decoy
		}
		serving.Go(func() error { return server.Serve(l.socket, s.onPort(l, decoy)) })
	}
	serving.Go(func() error { return s.outlets.Serve(ctx) })
	<-ctx.Done()

	limit, cancel := context.WithTimeout(context.Background(), shutdownTimeout)
	defer cancel()
	if err := server.Shutdown(limit); err != nil {
		s.config.Logger.Warn("stopping with requests still unanswered", "waited", shutdownTimeout)
	}
	return serving.Wait()
}

// startBackground starts the work beside the request path. It is stopped only
// after the last request, so that it sees that one too.
func (s *Sensor) startBackground() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { s.ticker.run(ctx) })
	running.Go(func() { s.warnOfHiddenSources(ctx) })
	running.Go(func() { s.baits.Watch(ctx) })
	running.Go(func() { s.forward(ctx) })
	running.Go(func() { s.keepUp(ctx, s.note) })
	return func() {
		cancel()
		running.Wait()
	}
}

// Close releases the ports and the data folder.
func (s *Sensor) Close() error {
	closeListeners(s.listeners)
	if err := s.close(); err != nil {
		return fmt.Errorf("close sensor: %w", err)
	}
	return nil
}
