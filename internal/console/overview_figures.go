package console

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"antlion/internal/store/rollup"
)

const techniqueRows = 10

// An activityChart is drawn in a box that is one unit wide for each bar, and 100 high.
type activityChart struct {
	Width int
	Peak  int64
	Step  string
	Ticks []string
	Bars  []activityBar
}

type activityBar struct {
	rollup.ActivitySpan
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
			linkSince(span.Start, "/events", until), linkSince(span.Start, "/events", "is:exploit", until),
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
	Rows     [][]rollup.TechniqueTraffic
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
		var row []rollup.TechniqueTraffic
		for _, persona := range m.Personas {
			row = append(row, rollup.TechniqueTraffic{Technique: name, Persona: persona,
				Events: counts[[2]string{name, persona}]})
		}
		m.Rows = append(m.Rows, row)
	}
	return m
}
