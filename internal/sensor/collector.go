package sensor

import (
	"context"
	"fmt"
	"sync"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/errgroup"

	"antlion/internal/fleet"
	"antlion/internal/fleet/collect"
	"antlion/internal/fleet/intake"
	"antlion/internal/fleet/wire"
	"antlion/internal/ops/metrics"
)

// A Collector fills its data folder from a fleet's stream. It holds the folder
// and the outlets' ports from OpenCollector until Close.
type Collector struct {
	station
	conn   *nats.Conn
	stream *collect.Collector
}

// OpenCollector succeeds while NATS is down, but not with settings that could never reach it.
func OpenCollector(ctx context.Context, config Config) (_ *Collector, err error) {
	c := &Collector{station: station{config: config}}
	defer func() {
		if err != nil {
			_ = c.Close()
		}
	}()
	if c.conn, err = fleet.Connect(config.Settings.Fleet, "collector", config.Logger); err != nil {
		return nil, err
	}
	if err := c.open(ctx); err != nil {
		return nil, err
	}
	c.stream, err = collect.New(ctx, collect.Config{
		Conn: c.conn, Stream: config.Settings.Stream, Store: c.store, StoreFailed: c.storeFailed, Logger: config.Logger,
		Add: intake.New(intake.Config{
			Store: c.store, Locate: c.locator(), Signatures: c.signatures, Logger: config.Logger,
			Workers: c.outlets.workers.Status().Size - 1, // one is left for the console and the feeds
		}).Add,
	})
	if err != nil {
		return nil, err
	}
	// Before the outlets, which ask whether the folder is a collector's.
	if err := c.store.Parts().Sensors.SaveCollectorStatus(ctx, c.stream.Stats().CollectorStatus); err != nil {
		return nil, err
	}
	silence := config.Settings.Alerts.SensorSilence
	if err := c.store.Parts().Sensors.SaveSilence(ctx, silence); err != nil {
		return nil, err
	}
	if silence <= wire.StatusInterval {
		config.Logger.Warn("alert-sensor-silence is no longer than the time between a sensor's reports, so healthy sensors will be called silent",
			"silence", silence.String(), "reports_every", wire.StatusInterval.String())
	}
	if err := c.prepareOutlets(ctx); err != nil {
		return nil, err
	}
	c.outlets.metrics.Add(c.reportStream)
	_ = c.notebook.Write(c.note()) // keepNote tries again, and says why not
	return c, nil
}

// Consumer names the data folder's consumer of the stream.
func (c *Collector) Consumer() string { return c.stream.Consumer() }

// Run collects and serves until ctx ends.
func (c *Collector) Run(ctx context.Context) error {
	// The upkeep stops after the last batch, so that it sees that one too.
	upkeep, stop := context.WithCancel(context.Background())
	var keeping sync.WaitGroup
	keeping.Go(func() { c.keepUp(upkeep, c.note) })
	defer keeping.Wait()
	defer stop()

	running, ctx := errgroup.WithContext(ctx)
	running.Go(func() error { return c.outlets.Serve(ctx) })
	c.stream.Run(ctx)
	return running.Wait()
}

func (c *Collector) reportStream(s metrics.Scrape) {
	v := c.stream.Stats()
	s.Flag("collect_stream_reachable", "Whether the stream is being read.", v.Reachable)
	s.Counter("collect_messages_total", "Messages dealt with since the start.", float64(v.Messages))
	s.Counter("collect_events_total", "New events stored since the start.", float64(v.Events))
	s.Counter("collect_rejected_total", "Messages set aside since the start.", float64(v.Rejected))
	s.Counter("collect_missed_total", "Messages that left the stream before they were read.", float64(v.Missed))
	if v.Reachable {
		s.Gauge("collect_pending_messages", "Messages in the stream that are yet to be stored.", float64(v.Pending))
		s.Gauge("collect_behind_seconds", "Age of the oldest of them.", v.Behind.Seconds())
		s.Gauge("collect_stream_bytes", "Size of the stream.", float64(v.StreamBytes))
		s.Gauge("collect_stream_max_bytes", "Its limit, or 0 for none.", float64(v.StreamMaxBytes))
	}
}

// Close releases the connection, the ports and the data folder.
func (c *Collector) Close() error {
	if c.conn != nil {
		c.conn.Close()
	}
	if err := c.close(); err != nil {
		return fmt.Errorf("close collector: %w", err)
	}
	return nil
}
