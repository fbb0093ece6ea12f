// Package collect reads a fleet's stream into a store.
//
// The store, not the server, knows how far it has read. Messages are dealt with
// in the stream's order, the place is committed after each batch, and whenever
// the server's consumer disagrees with it, the consumer is made anew. So nothing
// waits for a redelivery, and a restored folder gets what it lacks.
package collect

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/time/rate"

	"antlion/capture"
	"antlion/internal/config"
	"antlion/internal/store/inbox"
	"antlion/internal/store/sensors"
	"antlion/storage"
)

const (
	consumerPrefix = "collector-"
	retryInterval  = 500 * time.Millisecond
	// requestTimeout ends a request that a change of leader has lost.
	requestTimeout = 5 * time.Second
	// logInterval is the least time between two lines about one lasting trouble.
	logInterval = time.Minute
	// A flood of bad messages must not fill the log.
	rejectionLogBurst = 20
)

// Config is what a Collector works with.
type Config struct {
	Conn   *nats.Conn
	Stream config.Stream
	Store  *storage.Store
	// Add stores events durably and idempotently, and says how many were new.
	Add func(context.Context, []*capture.Event) (int, error)
	// StoreFailed is told of each write that fails through no fault of a message.
	StoreFailed func(error)
	Logger      *slog.Logger
}

// A Collector is safe to ask for its Stats while it runs.
type Collector struct {
	config   Config
	inbox    *inbox.Store
	sensors  *sensors.Store
	js       jetstream.JetStream
	consumer string

	// These belong to the goroutine that consumes.
	place        inbox.StreamPlace
	fewPeers     time.Time // since when three replicas have been refused
	checkedRisks bool
	troubles     *rate.Sometimes
	rejectionLog *rate.Limiter

	// reading is the committed place, and nil while the stream is not being read.
	reading atomic.Pointer[inbox.StreamPlace]
	mu      sync.Mutex
	stats   Stats
}

// Stats are counts since the start, and how the stream was last found.
type Stats struct {
	sensors.CollectorStatus
	Messages, Events, Rejected int64
	// Missed counts the messages that left the stream before they were read.
	Missed                      int64
	StreamBytes, StreamMaxBytes int64
}

// New does not touch the network.
func New(ctx context.Context, config Config) (*Collector, error) {
	js, err := jetstream.New(config.Conn, jetstream.WithDefaultTimeout(requestTimeout))
	if err != nil {
		return nil, err
	}
	name := hmac.New(sha256.New, config.Store.Secret())
	name.Write([]byte("consumer"))
	c := &Collector{
		config: config, js: js, consumer: fmt.Sprintf("%s%x", consumerPrefix, name.Sum(nil)[:6]),
		inbox: config.Store.Parts().Inbox, sensors: config.Store.Parts().Sensors,
		troubles: &rate.Sometimes{Interval: logInterval}, rejectionLog: rate.NewLimiter(rate.Every(time.Second), rejectionLogBurst),
	}
	c.stats.Checked, c.stats.Since = time.Now(), time.Now()
	c.place, err = c.inbox.Place(ctx)
	return c, err
}

// Consumer names this data folder's consumer.
func (c *Collector) Consumer() string { return c.consumer }

// Stats returns the present figures.
func (c *Collector) Stats() Stats {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.stats
}

func (c *Collector) count(change func(*Stats)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.stats)
}

// Run collects until ctx ends, whatever fails meanwhile.
func (c *Collector) Run(ctx context.Context) {
	var watching sync.WaitGroup
	defer watching.Wait()
	watching.Go(func() { c.watch(ctx) })
	for ctx.Err() == nil {
		if !c.config.Conn.IsConnected() { // the connection logs its own troubles
			pause(ctx, retryInterval/5)
			continue
		}
		err := c.consume(ctx)
		c.reading.Store(nil)
		if ctx.Err() == nil {
			c.troubles.Do(func() { c.config.Logger.Warn("cannot read the stream, and will keep trying", "error", err) })
			pause(ctx, retryInterval)
		}
	}
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}
