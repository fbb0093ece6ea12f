package console

import (
	"fmt"
	"strings"
	"testing"

	"antlion/internal/store/rollup"
)

// filled applies the even-odd rule to an SVG path of polygons.
func filled(t *testing.T, path string, at string) (inside bool) {
	t.Helper()
	point := func(pair string) (x, y float64) {
		if _, err := fmt.Sscanf(pair, "%g,%g", &x, &y); err != nil {
			t.Fatalf("point %q: %v", pair, err)
		}
		return x, y
	}
	x, y := point(at)
	for outline := range strings.SplitSeq(strings.Trim(path, "MZ"), "ZM") {
		corners := strings.Fields(outline)
		for i := range corners {
			ax, ay := point(corners[i])
			bx, by := point(corners[(i+1)%len(corners)])
			if (ay > y) != (by > y) && x < ax+(bx-ax)*(y-ay)/(by-ay) {
				inside = !inside
			}
		}
	}
	return inside
}

func TestMapDotsFallOnLandAndSea(t *testing.T) {
	for _, place := range []struct {
		name                string
		latitude, longitude float64
		land                bool
	}{
		{"Ashburn", 39.04, -77.49, true}, {"San Jose", 37.34, -121.89, true}, {"Toronto", 43.65, -79.38, true},
		{"Mexico City", 19.43, -99.13, true}, {"São Paulo", -23.55, -46.63, true}, {"Santiago", -33.45, -70.67, true},
		{"London", 51.51, -0.13, true}, {"Amsterdam", 52.37, 4.90, true}, {"Stockholm", 59.33, 18.07, true},
		{"Madrid", 40.42, -3.70, true}, {"Rome", 41.90, 12.50, true}, {"Moscow", 55.76, 37.62, true},
		{"Cairo", 30.04, 31.24, true}, {"Lagos", 6.52, 3.38, true}, {"Johannesburg", -26.20, 28.05, true},
		{"Mumbai", 19.08, 72.88, true}, {"Singapore", 1.35, 103.82, true}, {"Jakarta", -6.21, 106.85, true},
		{"Beijing", 39.90, 116.41, true}, {"Seoul", 37.57, 126.98, true}, {"Tokyo", 35.68, 139.69, true},
		{"Sydney", -33.87, 151.21, true}, {"Christchurch", -43.53, 172.64, true},
		{"Gulf of Guinea", 0, 0, false}, {"Atlantic", 35, -40, false}, {"Pacific", -10, -140, false},
		{"Indian Ocean", -20, 80, false}, {"Hudson Bay", 60, -86, false}, {"Gulf of Mexico", 25, -90, false},
		{"North Sea", 56, 3, false}, {"Baltic Sea", 57, 19.8, false}, {"Mediterranean", 35, 18, false},
		{"Black Sea", 43, 34, false}, {"Caspian Sea", 42, 50.5, false}, {"Red Sea", 20, 38.7, false},
		{"Sea of Japan", 40, 135, false}, {"Tasman Sea", -38, 160, false},
	} {
		var o overview
		o.Sources.Places = []rollup.Origin{{Latitude: place.latitude, Longitude: place.longitude, Sources: 1}}
		land, err := o.Land()
		if err != nil {
			t.Fatal(err)
		}
		dot := o.Dots()[0]
		if got := filled(t, land, dot.X+","+dot.Y); got != place.land {
			t.Errorf("%s is on land: %v, want %v", place.name, got, place.land)
		}
	}
}
