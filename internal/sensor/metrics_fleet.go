package sensor

import (
	"antlion/internal/ops/metrics"
	"antlion/internal/store/sensors"
	"antlion/internal/view"
	"antlion/internal/view/fetch"
)

// reportFleet has nothing for a lone sensor. A sensor's name comes from its credential, and its version is left out.
func (o *Outlets) reportFleet(s metrics.Scrape) {
	var fleet view.Fleet
	scope, err := o.store.Parts().Sensors.Scope(s)
	if err == nil && scope.Fleet {
		fleet, err = fetch.Fleet(s, o.store.Parts().Sensors)
	}
	if err != nil {
		s.Fail(err)
		return
	}
	for _, n := range fleet.Sensors {
		if n.State == sensors.SensorRetired {
			continue
		}
		name := label("sensor", n.Name)
		s.Counter("sensor_events_total", "Events of a sensor that have been stored.", float64(n.Events), name)
		s.Counter("sensor_rejected_total", "Its messages that were set aside.", float64(n.Rejected), name)
		if !n.Heard() {
			continue
		}
		s.Flag("sensor_silent", "Whether it has gone unheard while the collector was listening.",
			n.State == sensors.SensorSilent, name)
		s.Gauge("sensor_last_contact_timestamp_seconds", "Time of its latest status.", float64(n.LastContact.Unix()), name)
		s.Gauge("sensor_unsent_events", "Events that wait at the sensor.", float64(n.Unsent), name)
		s.Gauge("sensor_lag_seconds", "Age of the oldest of them.", n.Lag, name)
		s.Gauge("sensor_clock_skew_seconds", "How far its clock is ahead of the stream's.", n.Skew, name)
		s.Counter("sensor_dropped_total", "Events that it removed before they could be sent.", float64(n.Dropped), name)
	}
}
