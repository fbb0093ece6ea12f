// Package forward sends a sensor's events from its store to a fleet's stream.
//
// The store is the spool, and a cursor passes only what the stream has acknowledged.
// The cursor is saved once a second, so after a crash a few events are sent twice.
package forward

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"antlion/internal/config"
	"antlion/internal/fleet"
	"antlion/internal/store/record"
	"antlion/internal/store/sensors"
	"antlion/internal/store/spool"
)

const (
	// flushTimeout bounds the last flush, within the time that a shutdown has.
	flushTimeout = 1500 * time.Millisecond
	// lookInterval is the time between two savings of the cursor.
	lookInterval = time.Second
	// countingShare keeps the counting of a long backlog to one part in so many of the time.
	countingShare = 50
	// repeatInterval is how often a trouble that lasts is logged again.
	repeatInterval = 10 * time.Minute
	// For this long, one server's refusal is shown rather than that another is unreachable.
	refusalMemory = time.Minute
)

// Config is what a Forwarder works with.
type Config struct {
	Records *record.Store
	Spool   *spool.Store
	Fleet   config.Fleet
	// Name is the sensor's, and Version its release.
	Name, Version string
	Secrets       sensors.SensorSecrets
	Logger        *slog.Logger
}

// State says how forwarding is going.
type State struct {
	// Trouble is zero while all is well. Cause is the error behind it.
	Trouble fleet.Trouble
	Cause   string
	// Acknowledged says that the stream has taken something since the start, and Sent counts the events.
	Acknowledged bool
	Sent         int64
	// Unsent events wait, of which the first has the time Oldest.
	Unsent int64
	Oldest time.Time
	// Dropped counts those that have ever been given up unsent.
	Dropped int64
}

// A Forwarder is safe for concurrent use.
type Forwarder struct {
	config Config

	mu       sync.Mutex
	progress spool.Forwarding
	state    State
	// troubleSeen is when the state's trouble was last met.
	troubleSeen time.Time

	// Only New and Run touch these.
	saved             spool.Forwarding
	nextCount         time.Time
	droppedTold       int64
	losses, storeLogs rate.Sometimes
}

// New keeps retention from removing unsent events, so call it before retention starts. It does not use the network.
func New(ctx context.Context, c Config) (*Forwarder, error) {
	if err := fleet.Check(c.Fleet, c.Name); err != nil {
		return nil, err
	}
	saved, err := c.Spool.Start(ctx)
	if err != nil {
		return nil, err
	}
	f := &Forwarder{config: c, saved: saved, progress: saved}
	f.losses.Interval, f.storeLogs.Interval = time.Minute, repeatInterval
	if c.Fleet.Resend != "" && c.Fleet.Resend != saved.Resend {
		c.Logger.Info("sending every stored event again, as --resend asks")
		f.progress.Sent, f.progress.Position, f.progress.Resend = 0, 0, c.Fleet.Resend
	}
	if err := c.Spool.SpareUnsent(ctx, f.progress); err != nil {
		return nil, err
	}
	if err := f.count(ctx); err != nil {
		return nil, err
	}
	f.droppedTold = f.state.Dropped
	return f, nil
}

// State is at most a few seconds old.
func (f *Forwarder) State() State {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.state
}

// Run forwards until ctx ends, and then for a moment more if there is anything left.
func (f *Forwarder) Run(ctx context.Context) {
	lasting := context.WithoutCancel(ctx)
	sending, stop := context.WithCancel(lasting)
	defer stop()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(flushTimeout, stop) })()
	// The library can be stuck in a dial or a write, so the sender is not waited for beyond its time.
	go func() {
		defer stop()
		newSender(f).run(sending, ctx.Done())
	}()
	for tick := time.Tick(lookInterval); sending.Err() == nil; f.look(lasting) {
		select {
		case <-tick:
		case <-sending.Done():
			f.nextCount, f.losses = time.Time{}, rate.Sometimes{}
		}
	}
	if unsent := f.State().Unsent; unsent > 0 {
		f.config.Logger.Info("stopping with events unsent, which the next start sends", "events", unsent)
	}
}

// look saves the cursor, and logs the events that were dropped unsent.
func (f *Forwarder) look(ctx context.Context) {
	now := f.current()
	err := f.config.Spool.SpareUnsent(ctx, now)
	if err == nil && time.Now().After(f.nextCount) {
		err = f.count(ctx)
	}
	if err == nil && now != f.saved {
		if err = f.config.Spool.Save(ctx, now); err == nil {
			f.saved = now
		}
	}
	if err != nil {
		f.storeLogs.Do(func() { f.config.Logger.Error("cannot keep track of forwarding", "error", err) })
	}
	if dropped := f.State().Dropped; dropped > f.droppedTold {
		f.losses.Do(func() {
			f.config.Logger.Warn("events were dropped before they reached the fleet: raise max-disk to outlast a longer outage",
				"events", dropped-f.droppedTold, "total", dropped)
			f.droppedTold = dropped
		})
	}
}

func (f *Forwarder) count(ctx context.Context) error {
	start, progress := time.Now(), f.current()
	backlog, err := f.config.Spool.Measure(ctx, progress.Sent)
	if err != nil {
		return err
	}
	f.nextCount = start.Add(countingShare * time.Since(start))
	f.update(func() {
		f.state.Unsent, f.state.Oldest, f.state.Dropped = backlog.Unsent, backlog.Oldest, backlog.Removed+progress.Skipped
	})
	return nil
}

func (f *Forwarder) current() spool.Forwarding {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.progress
}

func (f *Forwarder) update(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
}

func (f *Forwarder) setTrouble(t fleet.Trouble, cause error) {
	f.update(func() {
		refused := f.state.Trouble == fleet.Credential || f.state.Trouble == fleet.BadTLS
		if t != fleet.Unreachable || !refused || time.Since(f.troubleSeen) > refusalMemory {
			f.state.Trouble, f.state.Cause, f.troubleSeen = t, fmt.Sprintf("%.300s", cause), time.Now()
		}
	})
}
