package alerts

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"antlion/capture"
	"antlion/internal/store/outbox"
	records "antlion/internal/store/record"
	"antlion/internal/store/rollup"
	"antlion/internal/store/sensors"
	"antlion/internal/store/triage"
)

const (
	// eventsPerPass bounds memory, and passInterval how often the watcher asks
	// the writer for a commit while it is keeping up.
	eventsPerPass = 2000
	passInterval  = 200 * time.Millisecond
	// idleInterval is how often a quiet sensor checks whether a digest is due.
	idleInterval = time.Second

	// With maxOutbox messages waiting, alerts are held back and digests put off.
	maxOutbox = 200
	// Novel code and honeytoken uses have a quota and room in the outbox that nothing else can use.
	reservedPerHour = 10
	reservedOutbox  = 50
	// forgetAfter is how long a subject must go unseen to count as new again.
	forgetAfter = 90 * 24 * time.Hour
)

// A watcher fills a channel's outbox. All that it knows is in the store, so a pass that
// fails is simply made again.
type watcher struct {
	cfg     Config
	events  *records.Store
	outbox  *outbox.Store
	triage  *triage.Store
	rollups *rollup.Store
	sensors *sensors.Store
	channel channelTraits
	sender  *sender
	// fleetChecked is when it last looked at the fleet.
	fleetChecked time.Time
}

// A savedState is what the watcher carries from one pass to the next.
type savedState struct {
	Alerts       quota        `json:"alerts"`
	Reserved     quota        `json:"reserved"`
	URLs         quota        `json:"urls"`
	EarlyDigests quota        `json:"early_digests"`
	History      quota        `json:"history,omitempty"`
	LateUses     int64        `json:"late_uses,omitempty"` // a position in the store
	Unreported   tally        `json:"unreported"`
	Summaries    summaryState `json:"summaries,omitzero"`
	Fleet        fleetState   `json:"fleet,omitzero"`
}

// A pass gathers changes that are then committed together.
type pass struct {
	*watcher
	now    time.Time
	saved  savedState
	update outbox.AlertUpdate
	known  map[string]outbox.AlertSubject // those that the pass's events concern
	urls   map[capture.Hash][]string      // the staging URLs of their payloads and runs
}

// run watches until stop is closed, and then catches up once more.
func (w *watcher) run(ctx context.Context, stop <-chan struct{}) {
	for stopped := false; ; {
		changed := w.events.Changed()
		rest := time.After(passInterval)
		if err := w.catchUp(ctx, time.Now); err != nil {
			w.sender.reportStoreError(ctx, err)
		}
		if stopped {
			return
		}
		select {
		case <-changed:
		case <-time.After(idleInterval):
		case <-stop:
		}
		select {
		case <-rest:
		case <-stop:
			stopped = true
		}
	}
}

// catchUp considers every event past the cursor, and queues a digest or summary that is due.
func (w *watcher) catchUp(ctx context.Context, now func() time.Time) error {
	for more := true; more; {
		p, err := w.begin(ctx, now())
		if err != nil {
			return err
		}
		// The digest comes first, since it reads the repeats that are committed.
		if due, early := p.digestDue(); due {
			err = p.digest(ctx, early)
		} else if at, pending := p.summaryDue(); pending {
			err = p.summarise(ctx, at)
		} else if p.now.Sub(w.fleetChecked).Abs() >= idleInterval {
			err = p.checkFleet(ctx)
		} else {
			more, err = p.scan(ctx)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *watcher) begin(ctx context.Context, now time.Time) (*pass, error) {
	progress, err := w.outbox.Progress(ctx, w.channel.key)
	if err != nil {
		return nil, err
	}
	p := &pass{watcher: w, now: now, urls: map[capture.Hash][]string{}, update: outbox.AlertUpdate{Progress: progress}}
	if len(progress.State) > 0 {
		if err := json.Unmarshal(progress.State, &p.saved); err != nil {
			return nil, fmt.Errorf("read the state of alerts: %w", err)
		}
	}
	p.saved.Alerts.expire(now)
	p.saved.Reserved.expire(now)
	p.saved.URLs.expire(now)
	p.saved.History.expire(now)
	p.saved.EarlyDigests.expire(now)
	return p, nil
}

func (p *pass) outboxFull() bool {
	return p.update.Progress.Waiting >= maxOutbox
}

// queue adds an alert to the outbox.
func (p *pass) queue(a alert, out outbox.Outgoing) (err error) {
	out.Channel = p.channel.key
	out.Body, err = p.sender.channel.encode(a)
	p.update.Outgoing = append(p.update.Outgoing, out)
	switch waiting := &p.update.Progress; {
	case out.ReservedFor != "":
		waiting.Reserved = append(waiting.Reserved, out.ReservedFor)
	case out.StagedBy != "":
		waiting.Staged = append(waiting.Staged, out.StagedBy)
	default:
		waiting.Waiting++
	}
	return err
}

func (p *pass) commit(ctx context.Context) (err error) {
	if p.update.Progress.State, err = json.Marshal(p.saved); err != nil {
		return err
	}
	// A write that was given up on could still commit, behind the next pass's back.
	if err := p.outbox.Save(context.WithoutCancel(ctx), p.update); err != nil {
		return err
	}
	if len(p.update.Outgoing) > 0 {
		p.sender.notify()
	}
	return nil
}
