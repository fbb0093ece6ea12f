package console

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"antlion/internal/query"
	"antlion/internal/store/retention"
	"antlion/internal/store/rollup"
)

const (
	// maxArrivals is as many families as one query can name.
	maxArrivals = 100
	// newsRows is how many rows each panel of new things shows.
	newsRows = 6
	// maxChartBars bounds the chart of all time.
	maxChartBars = 120
	oneDay       = 24 * time.Hour

	lowDisk  = 1 << 30
	oldGeoIP = 60 * oneDay
)

// An overviewPeriod ends now. Its length is zero for all time.
type overviewPeriod struct {
	Name         string
	length, step time.Duration
}

var overviewPeriods = []overviewPeriod{
	{"1h", time.Hour, 5 * time.Minute}, {"24h", oneDay, 30 * time.Minute},
	{"7d", 7 * oneDay, 3 * time.Hour}, {"30d", 30 * oneDay, 12 * time.Hour}, {Name: "all"},
}

type overview struct {
	Period string `json:"period"`
	// Since is the start of the hour in which the period begins.
	Since          time.Time `json:"since"`
	Events         int64     `json:"events"`
	Exploits       int64     `json:"exploits"`
	HoneytokenUses int64     `json:"honeytoken_uses"`

	NewFamilies []rollup.Arrival       `json:"new_families"`
	Novel       []rollup.Arrival       `json:"novel"`
	Honeytokens []rollup.ReturnedToken `json:"latest_honeytoken_uses"`
	Paths       []rollup.StrayPath     `json:"unrouted_paths"`

	StepSeconds int64                     `json:"step_seconds"`
	Activity    []rollup.ActivitySpan     `json:"activity"`
	Techniques  []rollup.TechniqueTraffic `json:"techniques"`
	Sources     rollup.SourceSummary      `json:"sources"`
	Health      retention.Vitals          `json:"health"`
	OnlySource  netip.Addr                `json:"only_source,omitzero"`
	GeoIPBuilt  time.Time                 `json:"geoip_built,omitzero"`

	now time.Time
}

func loadOverview(r *request) (*overview, error) {
	o := &overview{Period: cmp.Or(r.param("period"), "24h"), now: time.Now().UTC()}
	chosen := slices.IndexFunc(overviewPeriods, func(p overviewPeriod) bool { return p.Name == o.Period })
	if chosen < 0 {
		return nil, refuse(http.StatusBadRequest, "period must be 1h, 24h, 7d, 30d or all.")
	}
	var err error
	if o.Health, err = r.store.Retention.Vitals(r.Context()); err != nil {
		return nil, err
	}
	if o.OnlySource, err = r.store.Search.OnlySource(r.Context()); err != nil {
		return nil, err
	}
	if r.console.GeoIPBuilt != nil {
		o.GeoIPBuilt = r.console.GeoIPBuilt()
	}
	o.cover(overviewPeriods[chosen])
	return o, o.read(r)
}

// cover sets where the period starts and how its chart is divided.
func (o *overview) cover(p overviewPeriod) {
	o.Since = o.now.Add(-p.length).Truncate(time.Hour)
	if p.length == 0 {
		o.Since = cmp.Or(o.Health.FirstEvent, o.now).Truncate(oneDay)
		age := max(o.now.Sub(o.Since), 0)
		if p.step = (age / maxChartBars).Truncate(time.Hour) + time.Hour; p.step > oneDay/2 {
			p.step = (age / maxChartBars).Truncate(oneDay) + oneDay
		}
	}
	o.StepSeconds = int64(p.step / time.Second)
}

func (o *overview) step() time.Duration { return time.Duration(o.StepSeconds) * time.Second }

func (o *overview) read(r *request) error {
	ctx, before := r.Context(), o.Since.Add(-o.now.Sub(o.Since)).Truncate(time.Hour)
	var errs [7]error
	o.NewFamilies, errs[0] = r.store.Rollups.NewFamilies(ctx, o.Since, maxArrivals)
	o.Novel, errs[1] = r.store.Rollups.NovelArrivals(ctx, o.Since, maxArrivals)
	o.Honeytokens, errs[2] = r.store.Rollups.ReturnedTokens(ctx, o.Since, newsRows)
	o.Paths, errs[3] = r.store.Rollups.StrayPaths(ctx, before, o.Since, newsRows)
	o.Activity, errs[4] = r.store.Rollups.Activity(ctx, o.Since, o.step())
	o.Techniques, errs[5] = r.store.Rollups.TechniqueTraffic(ctx, o.Since)
	o.Sources, errs[6] = r.store.Rollups.SummariseSources(ctx, o.Since)
	for _, span := range o.Activity {
		o.Events += span.Events
		o.Exploits += span.Exploits
		o.HoneytokenUses += span.HoneytokenUses
	}
	return errors.Join(errs[:]...)
}

// Periods returns those that can be chosen.
func (*overview) Periods() []overviewPeriod { return overviewPeriods }

// Link returns the URL of a list, narrowed to the period.
func (o *overview) Link(list string, terms ...string) string {
	return linkSince(o.Since, list, terms...)
}

// SourcesLink is Link for the figures about sources, which may cover less.
func (o *overview) SourcesLink(terms ...string) string {
	return linkSince(o.Sources.Since, "/sources", terms...)
}

func linkSince(since time.Time, list string, terms ...string) string {
	return searchURL(list, append(terms, "since:"+since.Format(time.RFC3339))...)
}

// strayTerms find the requests that the panel of new paths counts.
const strayTerms = "activity:unknown is:unrouted"

// StrayLink returns the URL of all of them in the period.
func (o *overview) StrayLink() string { return o.Link("/events", strayTerms) }

// Activities returns those that the period's requests can be narrowed to.
func (*overview) Activities() []string { return query.Activities }

// PathLink returns the URL of the events behind a path's figure.
func (o *overview) PathLink(p rollup.StrayPath) string {
	terms := []string{strayTerms}
	// A leading = would ask for the whole path.
	switch part := strings.TrimLeft(p.Path, "="); {
	case !p.Clipped:
		terms = append(terms, term("path", "="+p.Path))
	case part != "":
		terms = append(terms, term("path", part))
	}
	return o.Link("/events", terms...)
}

// An arrivalPanel is a list of families as the page shows it.
type arrivalPanel struct {
	Count, Link string
	Rows        []rollup.Arrival
}

// Panel lays out families, and links to those of their payloads that match terms.
func (o *overview) Panel(all []rollup.Arrival, terms ...string) arrivalPanel {
	p := arrivalPanel{Count: fmt.Sprint(len(all)), Rows: all[:min(len(all), newsRows)]}
	if len(all) == maxArrivals {
		p.Count += "+"
	} else if len(all) > 0 {
		var families []string
		for _, a := range all {
			families = append(families, a.Family)
		}
		terms = append(terms, term("family", strings.Join(families, ",")))
	}
	p.Link = o.Link("/payloads", terms...)
	return p
}

// DiskIsLow says that the sensor may soon be unable to record.
func (o *overview) DiskIsLow() bool { return o.Health.FreeBytes < lowDisk }

// GeoIPIsOld says that newer files have long been out.
func (o *overview) GeoIPIsOld() bool { return o.now.Sub(o.GeoIPBuilt) > oldGeoIP }

// Size writes a number of bytes for people.
func (*overview) Size(bytes int64) string {
	if bytes < 1<<30 {
		return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
	}
	return fmt.Sprintf("%.1f GiB", float64(bytes)/(1<<30))
}
