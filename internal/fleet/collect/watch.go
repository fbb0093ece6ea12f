package collect

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/time/rate"

	"antlion/internal/fleet/wire"
	"antlion/internal/store/sensors"
)

const (
	watchInterval = time.Second
	// saveInterval is how often a status is saved although it says nothing new.
	saveInterval = 3 * time.Second
	// A stream that is fuller than crowded is brought down to roomy.
	crowded, roomy = 0.75, 0.5
)

// watch keeps the status fresh and the stream from staying full.
func (c *Collector) watch(ctx context.Context) {
	seldom := rate.Sometimes{Interval: logInterval}
	for saved := (sensors.CollectorStatus{}); ctx.Err() == nil; pause(ctx, watchInterval) {
		status, err := c.look(ctx)
		if ctx.Err() != nil {
			return
		}
		if err != nil {
			seldom.Do(func() { c.config.Logger.Warn("cannot make room in the stream", "error", err) })
		}
		c.count(func(s *Stats) {
			if status.Since = s.Since; status.Reachable != s.Reachable {
				status.Since = status.Checked
			}
			s.CollectorStatus = status
		})
		if status.Reachable == saved.Reachable && status.Pending == saved.Pending && status.Checked.Sub(saved.Checked) < saveInterval {
			continue
		}
		if err := c.sensors.SaveCollectorStatus(ctx, status); err == nil {
			saved = status
		} else if ctx.Err() == nil {
			c.config.StoreFailed(err)
		}
	}
}

// look fails only at making room. A stream that does not answer is a status.
func (c *Collector) look(ctx context.Context) (status sensors.CollectorStatus, _ error) {
	place := c.reading.Load()
	status.Checked = time.Now()
	if place == nil {
		return status, nil
	}
	stream, err := c.js.Stream(ctx, wire.Stream)
	if err != nil || !stream.CachedInfo().Created.Equal(place.Created) || stream.CachedInfo().State.LastSeq < place.Seq {
		return status, nil //nolint:nilerr // consume meets the same trouble, and logs it
	}
	info := stream.CachedInfo()
	status.Reachable, status.Pending = true, int64(min(info.State.LastSeq-place.Seq, info.State.Msgs))
	if status.Pending > 0 {
		if oldest, err := stream.GetMsg(ctx, max(place.Seq+1, info.State.FirstSeq)); err == nil {
			status.Behind = max(info.TimeStamp.Sub(oldest.Time), 0)
		}
	}
	c.count(func(s *Stats) {
		s.StreamBytes, s.StreamMaxBytes = int64(info.State.Bytes), max(info.Config.MaxBytes, 0)
	})
	return status, c.makeRoom(ctx, stream, place.Seq)
}

// makeRoom purges the oldest messages of a crowded stream, but only those that
// every collector has. Other consumers get as long as its size allows.
func (c *Collector) makeRoom(ctx context.Context, stream jetstream.Stream, collected uint64) error {
	limits, state := stream.CachedInfo().Config, stream.CachedInfo().State
	// A limit of -1 is none. The largest message must always fit.
	fill := max(float64(state.Bytes+uint64(c.config.Conn.MaxPayload()))/float64(limits.MaxBytes), float64(state.Msgs)/float64(limits.MaxMsgs))
	if limits.Discard != jetstream.DiscardNew || fill < crowded || collected < state.FirstSeq {
		return nil
	}
	consumers := stream.ListConsumers(ctx)
	laggard := ""
	for other := range consumers.Info() {
		if strings.HasPrefix(other.Name, consumerPrefix) && other.Name != c.consumer {
			if has := max(other.AckFloor.Stream, max(other.Config.OptStartSeq, 1)-1); has < collected {
				collected, laggard = has, other.Name
			}
		}
	}
	if err := consumers.Err(); err != nil {
		return fmt.Errorf("list its consumers: %w", err)
	}
	if collected < state.FirstSeq {
		return fmt.Errorf("consumer %s has yet to read its oldest messages; if that collector is gone, this ends within %s", laggard, abandonedAfter)
	}
	// Messages differ in size, so this may take a few rounds.
	surplus := uint64(float64(state.LastSeq-state.FirstSeq)*(1-roomy/fill)) + 1
	return stream.Purge(ctx, jetstream.WithPurgeSequence(min(state.FirstSeq+surplus, collected+1)))
}
