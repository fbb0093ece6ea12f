package sensor

import (
	"context"
	"fmt"
	"time"

	"antlion/internal/fleet"
	"antlion/internal/fleet/forward"
	"antlion/internal/fleet/wire"
	"antlion/internal/ops/doctor"
	"antlion/internal/ops/metrics"
	"antlion/internal/personas"
)

// usualLag is how long an event may wait before the note tells of it. Any less, and a busy sensor would write one every second.
const usualLag = time.Minute

// checkFleet needs neither the data folder nor the network.
func (s *Sensor) checkFleet() error {
	settings := s.config.Settings
	if settings.Fleet.URL == "" {
		return nil
	}
	if err := wire.CheckName(settings.Name); err != nil {
		return fmt.Errorf("%w; give --name the one that the sensor's NATS credential was made for", err)
	}
	return fleet.Check(settings.Fleet, settings.Name)
}

func (s *Sensor) prepareForwarder(ctx context.Context) (err error) {
	if settings := s.config.Settings; settings.Fleet.URL != "" {
		s.forwarder, err = forward.New(ctx, forward.Config{
			Records: s.store.Parts().Records, Spool: s.store.Parts().Spool,
			Fleet: settings.Fleet, Name: settings.Name, Version: s.config.Version,
			Secrets: personas.Redaction().Own(s.store.Secret(), settings), Logger: s.config.Logger,
		})
	}
	return err
}

// Fleet returns the NATS servers that the sensor forwards to, without any secret, or "" for a lone sensor.
func (s *Sensor) Fleet() string { return fleet.Servers(s.config.Settings.Fleet) }

func (s *Sensor) forward(ctx context.Context) {
	if s.forwarder != nil {
		s.outlets.metrics.Add(s.reportForwarding)
		s.forwarder.Run(ctx)
	}
}

func (s *Sensor) reportForwarding(m metrics.Scrape) {
	state := s.forwarder.State()
	m.Counter("forwarded_events_total", "Events that the fleet's stream has acknowledged.", float64(state.Sent))
	m.Gauge("forward_unsent_events", "Events that wait to be sent to the fleet.", float64(state.Unsent))
	m.Gauge("forward_lag_seconds", "Age of the first of them, or 0.", lagOf(state).Seconds())
	m.Counter("forward_dropped_events_total", "Events given up unsent since the database was made.", float64(state.Dropped))
	for _, t := range forward.Troubles() {
		m.Flag("forward_failing", "Whether forwarding is held up, by reason.", state.Trouble == t, label("reason", t.Kind))
	}
}

func lagOf(state forward.State) time.Duration {
	if state.Unsent == 0 {
		return 0
	}
	return max(0, time.Since(state.Oldest))
}

func (s *Sensor) forwardingNote() *doctor.Forwarding {
	if s.forwarder == nil {
		return nil
	}
	state := s.forwarder.State()
	n := &doctor.Forwarding{
		Servers: s.Fleet(), Name: s.config.Settings.Name, Acknowledged: state.Acknowledged,
		Cause: state.Cause, Advice: state.Trouble.Advice, Dropped: state.Dropped,
	}
	if n.Cause != "" || lagOf(state) > usualLag {
		n.Unsent, n.Oldest = state.Unsent, state.Oldest
	}
	return n
}
