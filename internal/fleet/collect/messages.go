package collect

import (
	"context"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"antlion/capture"
	"antlion/internal/fleet/wire"
	"antlion/internal/personas"
	"antlion/internal/store/inbox"
	"antlion/internal/store/sensors"
)

// maxStatusWrites is how many statuses share a commit.
const maxStatusWrites = 64

// store commits what a batch's messages hold, and returns what is left to settle. It can be repeated.
func (c *Collector) store(ctx context.Context, batch []delivery) (rest inbox.Settlement, err error) {
	defer func() {
		if p := recover(); p != nil {
			if err = fmt.Errorf("it made the collector panic: %v", p); len(batch) == 1 && c.rejectionLog.Allow() {
				c.config.Logger.Error("panic while reading a message", "stream_seq", batch[0].seq, "panic", p, "stack", string(debug.Stack()))
			}
		}
	}()
	var events []*capture.Event
	var statuses []sensors.SensorStatus
	var parts []inbox.Part
	var places []int // for each part, the number of events before it
	for _, d := range batch {
		switch m, err := wire.Parse(d.Subject, d.Header, d.Data, personas.Endpoints()); {
		case err != nil:
			rest.Rejected = append(rest.Rejected, d.rejection(err.Error()))
		case m.Event != nil:
			events = append(events, m.Event)
		case m.Part != nil:
			parts, places = append(parts, d.part(m.Sensor, m.Part)), append(places, len(events))
		default:
			statuses = append(statuses, d.status(m.Sensor, m.Status))
		}
	}
	// First, so that a sensor's secrets are known before a feed can show its events.
	if err := c.saveStatuses(ctx, statuses); err != nil {
		return rest, err
	}
	completes, err := c.inbox.StageParts(ctx, parts)
	if err != nil {
		return rest, err
	}
	added := 0
	for i, p := range parts {
		if !completes[i] {
			continue
		}
		// One at a time, since each may be far larger than the batch.
		if err := c.addJoined(ctx, events[added:places[i]], p, &rest); err != nil {
			return rest, err
		}
		added = places[i]
	}
	return rest, c.add(ctx, events[added:])
}

// addJoined stores the event that last completes, after those that came before it.
func (c *Collector) addJoined(
	ctx context.Context, before []*capture.Event, last inbox.Part, rest *inbox.Settlement,
) error {
	pieces, err := c.inbox.StagedParts(ctx, last.Whole)
	if err != nil {
		return err
	}
	e, err := wire.Join(last.Sensor, pieces, personas.Endpoints())
	if err != nil {
		rest.Unjoinable = append(rest.Unjoinable, last.Whole)
		rest.Rejected = append(rest.Rejected, inbox.Rejection{
			Sensor: last.Sensor, Subject: last.Subject, StreamSeq: last.StreamSeq, Time: last.Time,
			Reason: "joined parts: " + err.Error(), Size: len(last.Data), Start: pieces[0],
		})
		return c.add(ctx, before)
	}
	rest.Joined = append(rest.Joined, last.Whole)
	return c.add(ctx, append(slices.Clip(before), e))
}

func (c *Collector) add(ctx context.Context, events []*capture.Event) error {
	added, err := c.config.Add(ctx, events)
	c.count(func(s *Stats) { s.Events += int64(added) })
	return err
}

// saveStatuses saves each sensor's latest last. The earlier ones may hold other secrets.
func (c *Collector) saveStatuses(ctx context.Context, statuses []sensors.SensorStatus) error {
	var earlier []sensors.SensorStatus
	latest := map[string]sensors.SensorStatus{}
	for _, s := range statuses {
		if before, ok := latest[s.Name]; ok {
			earlier = append(earlier, before)
		}
		latest[s.Name] = s
	}
	var saving errgroup.Group
	saving.SetLimit(maxStatusWrites)
	for _, wave := range [][]sensors.SensorStatus{earlier, slices.Collect(maps.Values(latest))} {
		for _, s := range wave {
			saving.Go(func() error { return c.sensors.SaveStatus(ctx, s) })
		}
		if err := saving.Wait(); err != nil {
			return err
		}
	}
	return nil
}

func (d delivery) status(sensor string, s *wire.Status) sensors.SensorStatus {
	secrets := sensors.SensorSecrets{Hosts: s.Hosts, Keys: s.Keys, Proxies: s.Proxies}
	return sensors.SensorStatus{
		Name: sensor, Heard: d.time, Sent: s.Sent, Version: s.Version,
		Unsent: s.Unsent, OldestUnsent: s.OldestUnsent, Dropped: s.Dropped, Secrets: secrets,
	}
}

func (d delivery) part(sensor string, p *wire.Part) inbox.Part {
	return inbox.Part{
		Whole: inbox.Whole{Sensor: sensor, Key: fmt.Sprintf("%s/%d", p.ID, p.Count)},
		Index: p.Index, Count: p.Count, Subject: d.Subject, StreamSeq: d.seq, Time: d.time, Data: p.Data,
	}
}

// rejection reads nothing but the subject, since reading the rest may be what crashed the collector.
func (d delivery) rejection(reason string) inbox.Rejection {
	r := inbox.Rejection{Subject: d.Subject, StreamSeq: d.seq, Time: d.time, Reason: reason, Size: len(d.Data),
		Start: d.Data}
	if tokens := strings.SplitN(d.Subject, ".", 4); len(tokens) > 2 && wire.CheckName(tokens[2]) == nil {
		r.Sensor = tokens[2]
	}
	return r
}
