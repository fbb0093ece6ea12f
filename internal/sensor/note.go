package sensor

import (
	"context"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"antlion/capture"
	"antlion/internal/ops/confine"
	"antlion/internal/ops/doctor"
)

// noteInterval is how often the note is compared with the sensor. It is written only if they differ.
const noteInterval = time.Second

func (s *station) note() doctor.Note {
	n := doctor.Note{
		StoreTrouble: s.outlets.health.trouble(),
		Channels:     s.outlets.alerter.Status(),
		GeoIPBuilt:   s.geo.Built(),
		MaxDisk:      s.config.Settings.Disk.Budget,
		Confinement:  restraints(confine.Current()),
		Signatures:   s.ownSignatures,
		Workers:      s.outlets.workersNote(),
	}
	if c := s.outlets.Console; c != nil {
		n.Console = &doctor.Port{Addr: c.Addr(), TLS: strings.HasPrefix(c.URL(), "https:")}
	}
	return n
}

func (s *Sensor) note() doctor.Note {
	n := s.station.note()
	n.Forwarding = s.forwardingNote()
	for _, l := range s.listeners {
		n.Decoys = append(n.Decoys, doctor.Port{Persona: l.Persona, Addr: l.Addr().AddrPort(), TLS: l.TLS})
	}
	return n
}

func restraints(c confine.Status) []doctor.Restraint {
	return []doctor.Restraint{
		{Name: "seccomp", On: c.Seccomp.On, Why: c.Seccomp.Reason},
		{Name: "Landlock", On: c.Landlock.On, Why: c.Landlock.Reason},
	}
}

// keepNote goes on after a failure: a sensor with a full disk must still run.
func (s *station) keepNote(ctx context.Context, note func() doctor.Note) {
	seldom := rate.Sometimes{Interval: time.Hour}
	tick := time.NewTicker(noteInterval)
	defer tick.Stop()
	for {
		if err := s.notebook.Write(note()); err != nil {
			seldom.Do(func() { s.config.Logger.Warn("cannot update the note that antlion doctor reads", "error", err) })
		}
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
	}
}

// divertProbes gives each of the doctor's probes a recorder of its own. That has
// no cache, tells nobody of the event, and writes to a store that rolls it back.
func (s *Sensor) divertProbes(usual capture.RecorderConfig) func(*capture.Event) *capture.Recorder {
	gate := doctor.NewGate(s.store.Secret(), s.notebook.Run())
	return func(e *capture.Event) *capture.Recorder {
		id, ok := gate.Admit(e.Persona, e.Head, e.Body)
		if !ok {
			return nil
		}
		if doctor.WantsAlert(e.Head) && s.outlets.alerter != nil {
			s.outlets.alerter.Test()
		}
		config := usual
		config.Store, config.Recorded = s.store.Parts().Health.Probe(id), nil
		return capture.NewRecorder(config)
	}
}
