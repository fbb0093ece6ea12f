package sensor

import (
	"context"
	"crypto/tls"
	"fmt"
	"slices"
	"strings"
	"time"

	"antlion/capture"
	"antlion/internal/config"
	"antlion/internal/sensor/decoycert"
	"antlion/internal/webserver"
)

// sourcesInterval is the time between looks at whether visitors' addresses are hidden.
const sourcesInterval = 3 * time.Second

// loadGivenCertificate comes before the outlets, which must keep its names out of what they publish.
func (s *Sensor) loadGivenCertificate() error {
	settings := &s.config.Settings
	if settings.TLS.Cert == "" {
		return nil
	}
	current, leaf, err := webserver.FollowCertificate(settings.TLS.Cert, settings.TLS.Key, s.config.Logger)
	if err != nil {
		return fmt.Errorf("load the decoys' certificate %s and key %s: %w", settings.TLS.Cert, settings.TLS.Key, err)
	}
	s.certificate = current
	names := slices.Clone(leaf.DNSNames)
	if name := leaf.Subject.CommonName; name != "" && !strings.Contains(name, " ") {
		names = append(names, name)
	}
	settings.Feeds.Public = slices.Clone(settings.Feeds.Public)
	for _, name := range names {
		settings.Feeds.Public = append(settings.Feeds.Public, config.Host{Name: strings.ToLower(strings.TrimPrefix(name, "*."))})
	}
	return nil
}

// loadOwnCertificate needs the store, for the install's secret.
func (s *Sensor) loadOwnCertificate() error {
	if s.certificate != nil || len(s.config.Settings.TLS.Ports) == 0 {
		return nil
	}
	pair, err := decoycert.Load(s.config.Settings.Data, s.store.Secret())
	s.certificate = func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return pair, nil }
	return err
}

// onPort returns a persona's decoy as one of its ports serves it.
func (s *Sensor) onPort(l Listener, decoy capture.Decoy) capture.Decoy {
	if l.TLS {
		decoy.Certificate = s.certificate
	}
	return decoy
}

// warnOfHiddenSources returns once it has warned. It waits for a new event, since
// the operator may have restarted the sensor to fix just this.
func (s *Sensor) warnOfHiddenSources(ctx context.Context) {
	checked, _ := s.store.LastSeq(ctx)
	for ticks := time.Tick(sourcesInterval); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		last, err := s.store.LastSeq(ctx)
		if err != nil || last == checked { // a failing store is reported elsewhere
			continue
		}
		checked = last
		if only, _ := s.store.Parts().Search.OnlySource(ctx); only.IsValid() {
			s.config.Logger.Warn("every recent request comes from one private address, so Docker or a proxy is probably hiding the visitors",
				"address", only,
				"fix", "name the proxy with --trusted-proxy and have it send the PROXY protocol or X-Forwarded-For, or give the container the host's network")
			return
		}
	}
}
