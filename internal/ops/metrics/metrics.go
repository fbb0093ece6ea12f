// Package metrics serves a process's figures to Prometheus. Events are counted
// as they are committed, and everything else is asked of its owner at a scrape.
// No label's value comes from a visitor.
package metrics

import (
	"context"
	"log/slog"
	"net/http"
	"runtime"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"antlion/capture"
)

const (
	prefix     = "antlion_"
	maxScrapes = 4 // at one time
	// readTimeout is within Prometheus's default of ten seconds for a scrape.
	readTimeout = 5 * time.Second
)

// A Registry holds the metrics of one process.
type Registry struct {
	registry *prometheus.Registry
	logger   *slog.Logger
}

// New starts with the build, Go's runtime and the process.
func New(version string, logger *slog.Logger) *Registry {
	r := &Registry{prometheus.NewRegistry(), logger}
	r.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	r.Add(func(s Scrape) {
		s.Gauge("build_info", "The release that is running.", 1, Label{"version", version}, Label{"goversion", runtime.Version()})
	})
	return r
}

// Handler serves what it can, even if a source fails.
func (r *Registry) Handler() http.Handler {
	return promhttp.HandlerFor(r.registry, promhttp.HandlerOpts{
		MaxRequestsInFlight: maxScrapes, ErrorHandling: promhttp.ContinueOnError,
		ErrorLog: slog.NewLogLogger(r.logger.Handler(), slog.LevelWarn),
	})
}

// Add has report called at every scrape.
func (r *Registry) Add(report func(Scrape)) { r.registry.MustRegister(source(report)) }

type source func(Scrape)

func (source) Describe(chan<- *prometheus.Desc) {}

func (report source) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), readTimeout)
	defer cancel()
	report(Scrape{ctx, out})
}

// A Scrape takes samples. Its context ends when a source has taken too long.
type Scrape struct {
	context.Context
	out chan<- prometheus.Metric
}

// A Label tells the samples of one metric apart.
type Label struct{ Name, Value string }

// Gauge reports a value that can fall.
func (s Scrape) Gauge(name, help string, value float64, labels ...Label) {
	s.sample(prometheus.GaugeValue, name, help, value, labels)
}

// Flag is a gauge of 1 or 0.
func (s Scrape) Flag(name, help string, on bool, labels ...Label) {
	value := 0.0
	if on {
		value = 1
	}
	s.Gauge(name, help, value, labels...)
}

// Counter reports a value that only rises.
func (s Scrape) Counter(name, help string, value float64, labels ...Label) {
	s.sample(prometheus.CounterValue, name, help, value, labels)
}

// Fail logs why a source has no samples.
func (s Scrape) Fail(err error) {
	s.out <- prometheus.NewInvalidMetric(prometheus.NewInvalidDesc(err), err)
}

func (s Scrape) sample(kind prometheus.ValueType, name, help string, value float64, labels []Label) {
	fixed := prometheus.Labels{}
	for _, l := range labels {
		fixed[l.Name] = l.Value
	}
	m, err := prometheus.NewConstMetric(prometheus.NewDesc(prefix+name, help, nil, fixed), kind, value)
	if err != nil {
		s.Fail(err)
		return
	}
	s.out <- m
}

// CountEvents returns a function to call with each committed event. Every series
// starts at zero, so that a rate sees the first event too.
func (r *Registry) CountEvents(personas []string) func(*capture.Event) {
	verdicts := []capture.Verdict{capture.Benign, capture.Mention, capture.Exploit}
	options := prometheus.CounterOpts{Name: prefix + "events_total", Help: "Events stored since the start."}
	counts := prometheus.NewCounterVec(options, []string{"persona", "verdict"})
	for _, persona := range personas {
		for _, verdict := range verdicts {
			counts.WithLabelValues(persona, string(verdict))
		}
	}
	r.registry.MustRegister(counts)
	return func(e *capture.Event) {
		if slices.Contains(personas, e.Persona) && slices.Contains(verdicts, e.Verdict) {
			counts.WithLabelValues(e.Persona, string(e.Verdict)).Inc()
		}
	}
}
