package forward

import (
	"context"
	"errors"
	"slices"
	"time"

	"antlion/capture"
	"antlion/internal/fleet"
	"antlion/internal/fleet/wire"
	"antlion/internal/store/spool"
)

const (
	// A batch is read into memory at once. One event may be larger than maxBatchBytes.
	maxBatch      = 1024
	maxBatchBytes = 2 << 20
	// gatherTime lets a batch form, which costs capture less than sending events one by one.
	gatherTime = 25 * time.Millisecond
	// pollInterval is how soon a completed reply or a restored connection is noticed.
	pollInterval = 250 * time.Millisecond
)

// A sender is the one goroutine that publishes.
type sender struct {
	*Forwarder
	link     *link
	failures int
	// statusAt is when the last status was acknowledged, and behind says that it told of unsent events.
	statusAt    time.Time
	behind      bool
	leftOutTold bool
	told        map[fleet.Trouble]time.Time
}

func newSender(f *Forwarder) *sender {
	return &sender{Forwarder: f, link: newLink(f), told: map[fleet.Trouble]time.Time{}}
}

// run returns when ctx ends, or once stopping is closed and nothing more can be sent.
func (s *sender) run(ctx context.Context, stopping <-chan struct{}) {
	defer s.link.close()
	for last := false; ctx.Err() == nil; {
		changed := s.config.Records.Changed()
		sent, err := s.round(ctx)
		s.settle(ctx, err)
		wait := pollInterval
		switch {
		case last && err != nil:
			return
		case last && sent == 0:
			_ = s.sendStatus(ctx) // the events are what matters
			return
		case errors.Is(err, errOffline):
			changed = nil
		case err != nil:
			wait, changed = fleet.Backoff(s.failures), nil
		case sent >= maxBatch/4:
			wait = 0
		case sent > 0:
			wait, changed = gatherTime, nil
		}
		select {
		case <-stopping:
			last = true
		case <-changed:
		case <-time.After(wait):
		}
	}
}

// round sends what is due, and counts the events that it dealt with.
func (s *sender) round(ctx context.Context) (int, error) {
	if err := s.link.ready(); err != nil {
		return 0, err
	}
	// After a failure a status goes first, as a small way to see whether the stream takes anything.
	if s.failures > 0 || time.Since(s.statusAt) >= wire.StatusInterval {
		if err := s.sendStatus(ctx); err != nil {
			return 0, err
		}
	}
	replies, err := s.sendReplies(ctx)
	if err != nil {
		return 0, err
	}
	events, err := s.sendEvents(ctx)
	if err == nil && events == 0 && s.behind && time.Since(s.statusAt) > lookInterval {
		err = s.sendStatus(ctx) // the collector should not go on showing a lag
	}
	return replies + events, err
}

func (s *sender) sendEvents(ctx context.Context) (int, error) {
	events, err := s.config.Records.WholeEventsAfter(ctx, s.current().Sent, maxBatch, maxBatchBytes)
	if err != nil || len(events) == 0 {
		return 0, fromStore(err)
	}
	done, skipped, err := s.publish(ctx, events)
	if done > 0 {
		s.update(func() {
			s.progress.Sent, s.progress.Skipped = events[done-1].Seq, s.progress.Skipped+skipped
			s.state.Sent += int64(done) - skipped
		})
	}
	s.followStream()
	return done, errors.Join(err, fromStore(s.config.Spool.SpareUnsent(ctx, s.current())))
}

// sendReplies sends again the events whose replies have ended since they were sent.
func (s *sender) sendReplies(ctx context.Context) (int, error) {
	defer s.followStream()
	progress := s.current()
	replies, err := s.config.Spool.CompletedReplies(ctx, progress.Reply, maxBatch)
	if err != nil || len(replies) == 0 {
		return 0, fromStore(err)
	}
	var seqs []int64
	for _, r := range replies {
		if r.Seq <= progress.Sent { // a later one is yet to be read, and will be whole then
			seqs = append(seqs, r.Seq)
		}
	}
	for len(seqs) > 0 {
		events, err := s.config.Records.WholeEventsAmong(ctx, seqs, maxBatchBytes)
		if err != nil {
			return 0, fromStore(err)
		}
		if _, _, err := s.publish(ctx, events); err != nil {
			return 0, err
		}
		seqs = slices.DeleteFunc(seqs, func(seq int64) bool { return len(events) == 0 || seq <= events[len(events)-1].Seq })
	}
	s.update(func() { s.progress.Reply = replies[len(replies)-1].ID })
	return len(replies), nil
}

// publish returns how many of the events, from the first on, need not be sent again.
func (s *sender) publish(ctx context.Context, events []capture.Event) (done int, skipped int64, err error) {
	flight := s.link.start(ctx)
	var unfit []int
	for i := range events {
		messages, err := wire.Encode(s.config.Name, &events[i], s.link.maxPayload)
		if err != nil {
			s.config.Logger.Error("skipping an event that the fleet's format cannot carry", "error", err)
			unfit = append(unfit, i)
		}
		if !flight.send(messages...) {
			break
		}
	}
	done, err = flight.finish()
	passed, _ := slices.BinarySearch(unfit, done)
	return done, int64(passed), err
}

func (s *sender) sendStatus(ctx context.Context) error {
	defer s.followStream()
	progress := s.current()
	backlog, err := s.config.Spool.Measure(ctx, progress.Sent)
	if err != nil {
		return fromStore(err)
	}
	message, leftOut, err := wire.EncodeStatus(s.config.Name, s.status(progress, backlog), s.link.maxPayload)
	if err != nil {
		s.config.Logger.Error("cannot make a status for the collector", "error", err)
		s.statusAt, s.behind = time.Now(), false // the events may pass all the same
		return nil
	}
	if leftOut > 0 && !s.leftOutTold {
		s.leftOutTold = true
		s.config.Logger.Warn("some of this sensor's names and keys do not fit in a status, so the collector cannot redact them", "left_out", leftOut)
	}
	flight := s.link.start(ctx)
	flight.send(message)
	if _, err = flight.finish(); err == nil {
		s.statusAt, s.behind = time.Now(), backlog.Unsent > 0
	}
	return err
}

func (s *sender) status(progress spool.Forwarding, backlog spool.Spool) wire.Status {
	own := s.config.Secrets
	return wire.Status{
		Sent: time.Now(), Version: s.config.Version, LastStored: backlog.LastStored, LastSent: progress.Sent,
		Unsent: backlog.Unsent, OldestUnsent: backlog.Oldest, Dropped: backlog.Removed + progress.Skipped,
		Hosts: own.Hosts, Keys: own.Keys, Proxies: own.Proxies,
	}
}

// followStream sends everything again if the stream was replaced. A sensor may not read the stream's
// identity, but a sequence number that goes backwards shows that the stream has lost messages.
func (s *sender) followStream() {
	lowest, highest := s.link.takePositions()
	if highest == 0 {
		return
	}
	anew := lowest <= s.current().Position
	if anew {
		s.config.Logger.Warn("the stream is not the one that had this sensor's events, so all are sent again")
	}
	s.update(func() {
		s.progress.Position, s.state.Acknowledged = highest, true
		if anew {
			s.progress.Sent = 0
		}
	})
}

// settle notes how a round went.
func (s *sender) settle(ctx context.Context, err error) {
	switch {
	case ctx.Err() != nil:
	case err == nil:
		if len(s.told) > 0 {
			s.config.Logger.Info("forwarding again")
			clear(s.told)
		}
		s.failures = 0
		s.update(func() { s.state.Trouble, s.state.Cause = fleet.Trouble{}, "" })
	case errors.Is(err, errOffline): // the connection tells why
		s.failures = 1
	default:
		s.failures++
		t := troubleOf(err)
		s.setTrouble(t, err)
		if toldByConnection := t == fleet.Permission || t == fleet.Unreachable; !toldByConnection && time.Since(s.told[t]) > repeatInterval {
			s.told[t] = time.Now()
			s.config.Logger.Warn(t.Advice, "error", err)
		}
	}
}
