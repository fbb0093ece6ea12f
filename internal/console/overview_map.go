package console

import (
	_ "embed"
	"fmt"
	"math"
	"strings"
	"sync"

	"antlion/internal/store/rollup"
)

// The radii of the map's dots, in degrees.
const smallestDot, largestDot = 1.2, 4.5

//go:embed overview_map.txt
var coastlines string

// project places a point on a map whose units are degrees, with north up.
func project(longitude, latitude float64) (x, y float64) { return longitude, -latitude }

var landPath = sync.OnceValues(func() (string, error) {
	var path strings.Builder
	for line := range strings.Lines(coastlines) {
		line, _, _ = strings.Cut(line, "#")
		for word := range strings.FieldsSeq(line) {
			if !strings.Contains(word, ",") {
				if path.Len() > 0 {
					path.WriteString("Z")
				}
				path.WriteString("M")
				continue
			}
			var longitude, latitude float64
			if _, err := fmt.Sscanf(word, "%g,%g", &longitude, &latitude); err != nil {
				return "", fmt.Errorf("coastline point %q: %w", word, err)
			}
			x, y := project(longitude, latitude)
			fmt.Fprintf(&path, " %g,%g", x, y)
		}
	}
	return path.String() + "Z", nil
})

// Land returns the coastlines as an SVG path, to be filled by the even-odd rule.
func (*overview) Land() (string, error) { return landPath() }

// A mapDot is a place that sources came from.
type mapDot struct {
	rollup.Origin
	X, Y, Radius string
	Link         string
}

// Dots lays out the places, largest first so that none is hidden. A dot's area grows with its sources.
func (o *overview) Dots() (dots []mapDot) {
	tenths := func(v float64) string { return fmt.Sprintf("%.1f", v) }
	for _, p := range o.Sources.Places {
		terms := []string{term("country", p.Country)}
		if p.Country == "" {
			terms[0] = "NOT has:location"
		}
		if p.City != "" {
			terms = append(terms, term("city", p.City))
		}
		radius := max(smallestDot, largestDot*math.Sqrt(float64(p.Sources)/float64(o.Sources.Places[0].Sources)))
		x, y := project(p.Longitude, p.Latitude)
		dots = append(dots, mapDot{p, tenths(x), tenths(y), tenths(radius), o.SourcesLink(terms...)})
	}
	return dots
}
