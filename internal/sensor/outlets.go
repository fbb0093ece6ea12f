package sensor

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/time/rate"

	"antlion/alerts"
	"antlion/internal/config"
	"antlion/internal/console"
	"antlion/internal/feeds"
	"antlion/internal/feeds/web"
	"antlion/internal/ops/metrics"
	"antlion/internal/personas"
	"antlion/internal/store/retention"
	"antlion/internal/store/sensors"
	"antlion/internal/webserver"
	"antlion/internal/worker"
	"antlion/internal/worker/colour"
	"antlion/storage"
)

// Outlets are everything that reads a store: the console, the feeds and the alerts.
// They need no decoy, but do need the workers, and so keep them.
type Outlets struct {
	// Console and Feeds are nil when they are off.
	Console *console.Server
	Feeds   *webserver.Server

	settings config.Settings
	logger   *slog.Logger
	feed     *feeds.Feed
	alerter  *alerts.Alerter // nil without a channel
	store    *storage.Store
	owner    bool
	health   storeHealth
	metrics  *metrics.Registry
	workers  *worker.Pool
}

// OutletConfig is what outlets work with.
type OutletConfig struct {
	Store *storage.Store
	// Owner says that this process fills the store, so its settings become the feeds' policy.
	Owner  bool
	Alerts alerts.Config
	// Version names the release in the metrics.
	Version string
	// GeoIPBuilt and Notice are as in [console.Config].
	GeoIPBuilt func() time.Time
	Notice     string
}

// ListenOutlets takes their ports and starts the workers, before the data folder is touched.
func ListenOutlets(ctx context.Context, settings config.Settings, logger *slog.Logger) (*Outlets, error) {
	o := &Outlets{settings: settings, logger: logger}
	o.health.log.Interval = time.Minute
	var err error
	if settings.Console.Addr != "" {
		o.Console, err = console.Listen(ctx, settings.Console)
	}
	if f := settings.Feeds; f.Addr != "" && err == nil {
		o.Feeds, err = webserver.Listen(ctx, webserver.Settings{
			Name: "the feed server", Flag: "feeds", Addr: f.Addr, Cert: f.Cert, Key: f.Key, Insecure: f.Insecure,
		})
	}
	if err == nil {
		o.workers, err = worker.Start(worker.Config{Unconfined: !settings.Confine, Logger: logger})
	}
	if err != nil {
		o.Close()
		return nil, err
	}
	return o, nil
}

// Prepare gives the outlets their store. It may make the first token, so nothing that can fail should follow it.
func (o *Outlets) Prepare(ctx context.Context, c OutletConfig) (err error) {
	o.store, o.owner, o.metrics = c.Store, c.Owner, metrics.New(c.Version, o.logger)
	o.addMetrics(c)
	open := feeds.Open
	if c.Owner {
		open = feeds.Own
	}
	collector, err := c.Store.Parts().Sensors.CollectorStatus(ctx)
	if c.Alerts.Collector = collector != nil; err != nil {
		return err
	}
	if c.Owner && collector == nil {
		// The secrets are for whoever imports this folder.
		secrets := personas.Redaction().Own(c.Store.Secret(), o.settings)
		own := sensors.SensorStatus{Name: o.settings.Name, Origin: sensors.SensorLocal, Secrets: secrets}
		if err := c.Store.Parts().Sensors.SaveStatus(ctx, own); err != nil {
			return err
		}
	}
	if o.feed, err = open(ctx, c.Store, o.settings, personas.Redaction()); err != nil {
		return err
	}
	if c.Alerts.Enabled() {
		c.Alerts.Logger, c.Alerts.Guard = o.logger, guardOf(o.feed, o.logger)
		if c.Alerts.ConsoleURL == "" && o.Console != nil {
			c.Alerts.ConsoleURL = o.Console.URL()
		}
		if o.alerter, err = alerts.New(c.Alerts, c.Store); err != nil {
			return err
		}
	}
	if err := o.watchWorkers(ctx); err != nil {
		return err
	}
	service, feedsURL := web.New(o.feed, QueryLanguage, o.logger), ""
	if o.Feeds != nil {
		o.Feeds.Handle(service.Public(), o.logger)
		feedsURL = o.Feeds.URL()
	}
	if o.Console == nil {
		return nil
	}
	// Under one name the console has one worker at a time, and the sensor the rest.
	const source = "console"
	return o.Console.Prepare(ctx, console.Config{
		Store: c.Store, Language: QueryLanguage, GeoIPBuilt: c.GeoIPBuilt, Notice: c.Notice, Logger: o.logger,
		Feeds: service, FeedsURL: feedsURL, Healthy: o.health.ok, Metrics: o.metrics.Handler(),
		Analyze: worker.Analyzer(source), Colour: colour.For(source),
	})
}

// Serve answers on their ports until ctx ends. It fails if workers can no longer be had, which a restart mends.
func (o *Outlets) Serve(ctx context.Context) error {
	serving, ctx := errgroup.WithContext(ctx)
	// This outlasts Serve, since the jobs of alerts and upkeep would hold a stop up as long as a request's.
	context.AfterFunc(ctx, func() { time.AfterFunc(workersTimeout, o.workers.Stop) })
	serving.Go(func() error { return o.workers.Wait(ctx) })
	if o.Console != nil {
		serving.Go(func() error { return o.Console.Serve(ctx) })
	}
	if o.Feeds != nil {
		serving.Go(func() error { return o.Feeds.Serve(ctx) })
	}
	return serving.Wait()
}

// Follow keeps the alerts, the feed and health up with the store until ctx ends. That is
// best after the store's last write, so that they see that one too.
func (o *Outlets) Follow(ctx context.Context) {
	var running sync.WaitGroup
	if o.alerter != nil {
		running.Go(func() { o.alerter.Run(ctx) })
	}
	if o.owner {
		running.Go(func() { o.watchStore(ctx) })
		keeper := o.store.Parts().Retention.Keep(retention.Limits(o.settings.Disk))
		running.Go(func() { o.keepDisk(ctx, keeper) })
	}
	seldom := rate.Sometimes{Interval: time.Minute}
	o.feed.Run(ctx, func(err error) {
		seldom.Do(func() { o.logger.Error("cannot update the feeds", "error", err) })
	})
	running.Wait()
}

// Close releases the ports and ends the workers.
func (o *Outlets) Close() {
	if o.workers != nil {
		o.workers.Stop()
	}
	if o.Console != nil {
		o.Console.Close()
	}
	if o.Feeds != nil {
		o.Feeds.Close()
	}
}
