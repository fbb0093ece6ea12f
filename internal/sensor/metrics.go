package sensor

import (
	"strings"
	"time"

	"antlion/capture"
	"antlion/internal/ops/confine"
	"antlion/internal/ops/metrics"
)

func label(name, value string) metrics.Label { return metrics.Label{Name: name, Value: value} }

// addMetrics adds those that need no decoy.
func (o *Outlets) addMetrics(c OutletConfig) {
	o.metrics.Add(o.reportStore)
	o.metrics.Add(o.reportSpace)
	o.metrics.Add(o.reportAlerts)
	o.metrics.Add(o.reportFleet)
	o.metrics.Add(reportConfinement)
	o.metrics.Add(o.reportWorkers)
	o.metrics.Add(func(s metrics.Scrape) {
		if c.GeoIPBuilt == nil {
			return
		}
		built := c.GeoIPBuilt()
		s.Flag("geoip_loaded", "Whether a GeoIP file is in use.", !built.IsZero())
		if !built.IsZero() {
			s.Gauge("geoip_age_seconds", "Age of the oldest GeoIP file in use.", time.Since(built).Seconds())
		}
	})
	if c.Owner {
		o.metrics.Add(func(s metrics.Scrape) {
			s.Flag("store_writable", "Whether the store can write.", o.health.ok())
			s.Counter("store_failures_total", "Writes that failed, trial writes included.", float64(o.health.failures.Load()))
		})
	}
}

func (o *Outlets) reportStore(s metrics.Scrape) {
	v, err := o.store.Parts().Retention.Vitals(s)
	if err != nil {
		s.Fail(err)
		return
	}
	s.Gauge("outbox_messages", "Alerts that wait to be sent.", float64(v.AlertBacklog))
	if !v.LastEvent.IsZero() {
		s.Gauge("last_event_timestamp_seconds", "Time of the newest event.", float64(v.LastEvent.Unix()))
	}
}

func (o *Outlets) reportAlerts(s metrics.Scrape) {
	for _, c := range o.alerter.Status() {
		channel := label("channel", c.Channel)
		s.Counter("alerts_delivered_total", "Messages that a channel accepted.", float64(c.Delivered), channel)
		s.Counter("alert_failures_total", "Attempts at delivery that failed.", float64(c.Failed), channel)
		s.Flag("alert_channel_failing", "Whether the latest attempt failed.", c.Trouble != "", channel)
	}
}

func (o *Outlets) reportSpace(s metrics.Scrape) {
	v, err := o.store.Parts().Retention.Space(s)
	if err != nil {
		s.Fail(err)
		return
	}
	s.Gauge("database_bytes", "Size of the database file.", float64(v.DatabaseBytes))
	s.Gauge("wal_bytes", "Size of its write-ahead log.", float64(v.WALBytes))
	s.Gauge("disk_free_bytes", "Free space on the data folder's disk.", float64(v.FreeBytes))
	s.Gauge("disk_budget_bytes", "The max-disk setting, or 0 for none.", float64(v.BudgetBytes))
	s.Counter("retention_removed_events_total", "Events removed since the database was made.", float64(v.RemovedEvents))
	s.Counter("retention_removed_keepsakes_total", "Those that were removed only because nothing else was left.", float64(v.RemovedKeepsakes))
}

func reportConfinement(s metrics.Scrape) {
	for _, r := range restraints(confine.Current()) {
		s.Flag("confined", "Whether a kind of confinement is on.", r.On, label("mechanism", strings.ToLower(r.Name)))
	}
}

func reportLoad(server *capture.Server) func(metrics.Scrape) {
	return func(s metrics.Scrape) {
		load := server.Load()
		s.Gauge("connections", "Open connections to the decoys.", float64(load.Connections))
		s.Gauge("bytes_in_flight", "Bytes of requests that are being read or answered.", float64(load.BytesInFlight))
		for reason, n := range load.Slowed {
			s.Counter("slowed_total", "Waits that a limit imposed.", float64(n), label("reason", reason))
		}
		for reason, n := range load.Shed {
			s.Counter("shed_total", "What a limit closed or left out.", float64(n), label("reason", reason))
		}
	}
}
