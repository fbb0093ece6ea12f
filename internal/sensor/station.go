package sensor

import (
	"context"
	"errors"
	"net/netip"
	"sync"
	"sync/atomic"

	"antlion/capture/geo"
	"antlion/internal/classify/signature"
	"antlion/internal/ops/doctor"
	"antlion/storage"
)

// A station is what a sensor and a collector have in common: a data folder of
// its own, with its upkeep and its outlets.
type station struct {
	config     Config
	outlets    *Outlets
	geo        *geo.DB
	store      *storage.Store
	notebook   *doctor.Notebook
	signatures *signature.Catalogue
	// ownSignatures is nil unless the operator names files of them.
	ownSignatures *doctor.Signatures
	// unfinished says that the store may have work for finishAnalyses.
	unfinished atomic.Bool
}

// open takes the outlets' ports, and then the data folder.
func (s *station) open(ctx context.Context) (err error) {
	settings := s.config.Settings
	if s.outlets, err = ListenOutlets(ctx, settings, s.config.Logger); err != nil {
		return err
	}
	if s.geo, err = geo.Open(geo.Config{Files: settings.GeoIP, DataDir: settings.Data, Logger: s.config.Logger}); err != nil {
		return err
	}
	s.loadSignatures()
	if s.store, err = storage.Open(ctx, settings.Data); err != nil {
		return err
	}
	if s.notebook, err = doctor.OpenNotebook(settings.Data); err != nil {
		return err
	}
	return s.store.Parts().Records.MarkPlanted(ctx, settings.Honeytokens)
}

// loadSignatures runs before confinement, so the files need not stay within reach.
func (s *station) loadSignatures() {
	var report signature.Report
	if s.signatures, report = signature.Load(s.config.Settings.Signatures); s.config.Settings.Signatures == nil {
		return
	}
	for _, err := range report.Skipped {
		s.config.Logger.Warn("skipped a bad signature file", "error", err)
	}
	s.config.Logger.Info("signatures loaded",
		"added", report.Added, "passed_over", report.PassedOver, "bad_files", len(report.Skipped),
		"replaced", len(report.Replaced))
	s.ownSignatures = &doctor.Signatures{Added: report.Added, BadFiles: len(report.Skipped)}
}

// prepareOutlets comes last, so that a start that fails never makes a token that nobody sees.
func (s *station) prepareOutlets(ctx context.Context) error {
	c := s.config
	return s.outlets.Prepare(ctx, OutletConfig{Store: s.store, Owner: true, Alerts: c.Alerts, GeoIPBuilt: s.geo.Built, Notice: c.Notice, Version: c.Version})
}

// Locates reports whether there is a GeoIP file to locate visitors with.
func (s *station) Locates() bool { return !s.geo.Empty() }

func (s *station) locator() func(netip.Addr) geo.Location {
	if s.config.Locate != nil {
		return s.config.Locate
	}
	return s.geo.Lookup
}

// keepUp does the work that follows the store, until ctx ends.
func (s *station) keepUp(ctx context.Context, note func() doctor.Note) {
	var running sync.WaitGroup
	running.Go(func() { paceGarbage(ctx) })
	running.Go(func() { s.keepNote(ctx, note) })
	running.Go(func() { s.finishAnalyses(ctx) })
	running.Go(func() { s.refreshEvents(ctx) })
	running.Go(func() {
		s.locateEarlierEvents(ctx)
		s.geo.Watch(ctx, func() { s.locateEarlierEvents(ctx) })
	})
	s.outlets.Follow(ctx)
	running.Wait()
}

func (s *station) locateEarlierEvents(ctx context.Context) {
	if s.geo.Empty() {
		return
	}
	switch located, err := s.store.Parts().Revise.Locate(ctx, s.geo.Lookup); {
	case err != nil && ctx.Err() == nil:
		s.config.Logger.Error("cannot locate earlier events", "error", err)
	case located > 0:
		s.config.Logger.Info("located earlier events", "addresses", located)
	}
}

func (s *station) storeFailed(err error) { s.outlets.StoreFailed(err) }

// close releases whatever open took, even if it failed.
func (s *station) close() error {
	if s.notebook != nil {
		s.notebook.Close()
	}
	if s.outlets != nil {
		s.outlets.Close()
	}
	var errs []error
	if s.geo != nil {
		errs = append(errs, s.geo.Close())
	}
	if s.store != nil {
		errs = append(errs, s.store.Close())
	}
	return errors.Join(errs...)
}
