package console

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"antlion/storage"
)

const (
	techniqueRows = 10
	// The radii of the map's dots, in degrees.
	smallestDot, largestDot = 1.2, 6.0
)

// An activityChart is drawn in a box that is one unit wide for each bar, and 100 high.
type activityChart struct {
	Width int
	Peak  int64
	Step  string
	Ticks []string
	Bars  []activityBar
}

type activityBar struct {
	storage.ActivitySpan
	X int
	// Top and ExploitTop are where all the events and the exploits reach, measured from above.
	Top, ExploitTop   float64
	Link, ExploitLink string
}

// Chart lays out the period's activity.
func (o *overview) Chart() activityChart {
	step := o.step()
	chart := activityChart{Width: int(o.now.Sub(o.Since)/step) + 1, Peak: 1, Step: fmt.Sprintf("%d h", step/time.Hour)}
	if step < time.Hour {
		chart.Step = fmt.Sprintf("%d min", step/time.Minute)
	}
	for _, span := range o.Activity {
		chart.Peak = max(chart.Peak, span.Events)
	}
	// However small a count is beside the peak, it stays visible.
	top := func(n int64) float64 { return 100 - max(math.Round(float64(100*n)/float64(chart.Peak)), 1) }
	for _, span := range o.Activity {
		until := "until:" + span.Start.Add(step).Format(time.RFC3339)
		chart.Bars = append(chart.Bars, activityBar{
			span, int(span.Start.Sub(o.Since) / step), top(span.Events), top(span.Exploits),
			o.linkSince(span.Start, "/events", []string{until}), o.linkSince(span.Start, "/events", []string{"is:exploit", until}),
		})
	}
	const gaps = 3
	for i := range gaps {
		chart.Ticks = append(chart.Ticks, o.Since.Add(step*time.Duration(chart.Width*i)/gaps).Format("2 Jan 15:04"))
	}
	chart.Ticks = append(chart.Ticks, "now")
	return chart
}

// A techniqueMatrix has a row for each of the commonest techniques, and a column for each persona.
type techniqueMatrix struct {
	Personas []string
	Rows     [][]storage.TechniqueTraffic
	Peak     int64
}

// Matrix lays out techniques by persona.
func (o *overview) Matrix() (m techniqueMatrix) {
	totals, counts := map[string]int64{}, map[[2]string]int64{}
	for _, t := range o.Techniques {
		totals[t.Technique] += t.Events
		counts[[2]string{t.Technique, t.Persona}] = t.Events
		m.Personas, m.Peak = append(m.Personas, t.Persona), max(m.Peak, t.Events)
	}
	slices.Sort(m.Personas)
	m.Personas = slices.Compact(m.Personas)
	names := slices.SortedFunc(maps.Keys(totals), func(a, b string) int { return cmp.Or(cmp.Compare(totals[b], totals[a]), cmp.Compare(a, b)) })
	for _, name := range names[:min(len(names), techniqueRows)] {
		var row []storage.TechniqueTraffic
		for _, persona := range m.Personas {
			row = append(row, storage.TechniqueTraffic{Technique: name, Persona: persona, Events: counts[[2]string{name, persona}]})
		}
		m.Rows = append(m.Rows, row)
	}
	return m
}

// A mapDot is a place on a map whose units are degrees, with north up.
type mapDot struct {
	storage.Origin
	X, Y, Radius string
	Link         string
	// Labelled is set on the largest place of each top country.
	Labelled bool
}

// Dots lays out the places, largest first so that none is hidden. A dot's area grows with its sources.
func (o *overview) Dots() (dots []mapDot) {
	tenths := func(v float64) string { return fmt.Sprintf("%.1f", v) }
	unlabelled := map[string]bool{}
	for _, c := range o.Sources.Countries {
		unlabelled[c.Country] = true
	}
	for _, p := range o.Sources.Places {
		terms := []string{term("country", p.Country)}
		if p.Country == "" {
			terms[0] = "NOT has:location"
		}
		if p.City != "" {
			terms = append(terms, term("city", p.City))
		}
		radius := max(smallestDot, largestDot*math.Sqrt(float64(p.Sources)/float64(o.Sources.Places[0].Sources)))
		dots = append(dots, mapDot{p, tenths(p.Longitude), tenths(-p.Latitude), tenths(radius), o.SourcesLink(terms...), unlabelled[p.Country]})
		delete(unlabelled, p.Country)
	}
	return dots
}

// Graticule returns the path of the map's lines of latitude and longitude.
func (*overview) Graticule() string {
	const apart = 30
	var path strings.Builder
	for x := -180; x <= 180; x += apart {
		fmt.Fprintf(&path, "M%d -90V90", x)
	}
	for y := -90; y <= 90; y += apart {
		fmt.Fprintf(&path, "M-180 %dH180", y)
	}
	return path.String()
}
