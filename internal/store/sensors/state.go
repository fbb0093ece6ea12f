package sensors

import "time"

const (
	// DefaultSensorSilence is how long a sensor may go unheard.
	DefaultSensorSilence = 10 * time.Minute
	// A collector that has not looked at its stream for collectorPause was not running.
	collectorPause = time.Minute
	// reconnectGrace is how long sensors get to be heard again after the collector's own trouble.
	reconnectGrace = 2 * time.Minute
)

// A SensorState says whether a sensor is being heard. One that is not streamed has its origin for a state.
type SensorState string

// The states of a streamed sensor.
const (
	SensorOK      SensorState = "ok"
	SensorSilent  SensorState = "silent"
	SensorUnknown SensorState = "unknown" // the collector could not have heard it
	SensorRetired SensorState = "retired"
)

// State calls a sensor silent only if the collector, which may be nil, has read the stream
// to more than limit after its last status. So the collector's own trouble blames no sensor.
func (s Sensor) State(c *CollectorStatus, now time.Time, limit time.Duration) SensorState {
	switch {
	case s.Retired:
		return SensorRetired
	case s.Origin != SensorStreamed:
		return SensorState(s.Origin)
	case s.Received.IsZero(): // all that it sent was set aside
		return SensorUnknown
	case now.Sub(s.Received) <= limit:
		return SensorOK
	case c != nil && c.Reachable && c.Checked.Sub(c.Since) >= min(limit, reconnectGrace) &&
		c.Checked.Add(-c.Behind).Sub(s.Received) > limit:
		return SensorSilent
	}
	return SensorUnknown
}

// Skew is how far the sensor's clock is ahead of the stream's.
func (s SensorStatus) Skew() time.Duration {
	if s.Sent.IsZero() {
		return 0
	}
	return s.Sent.Sub(s.Heard)
}

// Lag is how long its oldest unsent event had waited, by its own clock.
func (s SensorStatus) Lag() time.Duration {
	if s.Unsent == 0 || s.OldestUnsent.IsZero() {
		return 0
	}
	return max(s.Sent.Sub(s.OldestUnsent), 0)
}

// Running reports whether the collector has looked at its stream lately.
func (c CollectorStatus) Running(now time.Time) bool { return now.Sub(c.Checked) <= collectorPause }
