package view

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"antlion/internal/store/sensors"
)

// Sensor is a sensor in JSON. The figures from Version to Dropped are as the sensor reports them.
type Sensor struct {
	Name        string              `json:"name"`
	State       sensors.SensorState `json:"state"`
	LastContact time.Time           `json:"last_contact,omitzero"`
	Version     string              `json:"version"`
	Skew        float64             `json:"clock_skew_seconds"`
	Unsent      int64               `json:"unsent"`
	Lag         float64             `json:"lag_seconds"`
	Dropped     int64               `json:"dropped"`
	Events      int64               `json:"events"`
	LastEvent   time.Time           `json:"last_event,omitzero"`
	Rejected    int64               `json:"rejected"`
	// NotHidden counts what it asked the feeds to hide, and was too common or too wide.
	NotHidden int `json:"not_hidden"`
}

// Collector is the state of the collector and its stream, in JSON.
type Collector struct {
	Running   bool      `json:"running"`
	Reachable bool      `json:"nats_reachable"`
	Checked   time.Time `json:"checked"`
	Since     time.Time `json:"since"`
	Pending   int64     `json:"pending"`
	Behind    float64   `json:"behind_seconds"`
}

// Fleet is every sensor, and the collector if the folder has had one.
type Fleet struct {
	Collector *Collector `json:"collector"`
	Sensors   []Sensor   `json:"items"`
}

// Summary says in a sentence how the collector is doing.
func (c Collector) Summary() string {
	switch {
	case !c.Running:
		return "The collector is not running. It last looked at " + timestamp(c.Checked) + " UTC."
	case !c.Reachable:
		return "The collector has not reached NATS since " + timestamp(c.Since) + " UTC."
	case c.Pending > 0:
		return fmt.Sprintf("The collector is %s behind, with %s to read.", roughly(c.Behind), Count(int(c.Pending), "message"))
	}
	return "The collector is up to date."
}

// Heard reports whether it has ever sent a status.
func (s Sensor) Heard() bool { return !s.LastContact.IsZero() }

// LagText says what waits at the sensor.
func (s Sensor) LagText() string {
	if s.Unsent == 0 {
		return "none"
	}
	return Count(int(s.Unsent), "event") + ", " + roughly(s.Lag)
}

// SkewText has a plus sign for a clock that is ahead.
func (s Sensor) SkewText() string {
	switch {
	case s.Skew >= 1:
		return "+" + roughly(s.Skew)
	case s.Skew <= -1:
		return "-" + roughly(-s.Skew)
	}
	return roughly(0)
}

// roughly writes seconds in the largest unit of which there are two or more.
func roughly(seconds float64) string {
	const minute, hour, day = 60, 60 * 60, 24 * 60 * 60
	switch {
	case seconds < 2*minute:
		return fmt.Sprintf("%.0f s", seconds)
	case seconds < 2*hour:
		return fmt.Sprintf("%.0f min", seconds/minute)
	case seconds < 2*day:
		return fmt.Sprintf("%.0f h", seconds/hour)
	}
	return fmt.Sprintf("%.0f days", seconds/day)
}

// NewSensorTable returns a table with a row for each sensor.
func NewSensorTable(s *Screen) *Table[*Sensor] {
	type sensor = *Sensor
	said := func(cell func(sensor) string) func(sensor) string {
		return func(s sensor) string {
			if !s.Heard() {
				return ""
			}
			return cell(s)
		}
	}
	return &Table[sensor]{screen: s, columns: []column[sensor]{
		{title: "SENSOR", cell: func(s sensor) string { return s.Name }},
		{title: "STATE", cell: func(s sensor) string { return string(s.State) }},
		{title: "LAST CONTACT (UTC)", cell: said(func(s sensor) string { return timestamp(s.LastContact) })},
		{title: "LAG", cell: said(sensor.LagText)},
		{title: "SKEW", cell: said(sensor.SkewText), spare: 1},
		{title: "EVENTS", cell: func(s sensor) string { return strconv.FormatInt(s.Events, 10) }},
		{title: "DROPPED", cell: said(func(s sensor) string { return strconv.FormatInt(s.Dropped, 10) }), spare: 2},
		{title: "REJECTED", cell: func(s sensor) string { return strconv.FormatInt(s.Rejected, 10) }, spare: 3},
		{title: "VERSION", cell: func(s sensor) string { return s.Version }, elastic: true, spare: 4},
	}}
}

// withSensors adds a column before the last, if the screen names sensors.
func (t *Table[T]) withSensors(title string, names func(T) []string) *Table[T] {
	if t.screen.Sensors {
		t.columns = slices.Insert(t.columns, len(t.columns)-1, column[T]{title: title, cell: func(row T) string { return firstOf(names(row)) }, spare: 1})
	}
	return t
}

func (s *Screen) sensorsField(names []string) {
	if s.Sensors {
		s.field("Sensors", strings.Join(names, ", "))
	}
}
