package fetch

import (
	"context"
	"time"

	"antlion/internal/redact"
	"antlion/internal/store/sensors"
	"antlion/internal/view"
)

// Fleet reads the state of every sensor. A sensor counts as silent by its collector's own limit.
func Fleet(ctx context.Context, store *sensors.Store) (f view.Fleet, err error) {
	silence, err := store.Silence(ctx)
	if err != nil {
		return f, err
	}
	c, err := store.CollectorStatus(ctx)
	if err != nil {
		return f, err
	}
	secrets, err := store.Secrets(ctx)
	if err != nil {
		return f, err
	}
	now := time.Now()
	if c != nil {
		f.Collector = &view.Collector{
			Running: c.Running(now), Reachable: c.Reachable, Checked: c.Checked, Since: c.Since,
			Pending: c.Pending, Behind: c.Behind.Seconds(),
		}
	}
	sensors, err := store.All(ctx)
	f.Sensors = make([]view.Sensor, len(sensors))
	for i, s := range sensors {
		f.Sensors[i] = view.Sensor{
			Name: s.Name, State: s.State(c, now, silence), LastContact: s.Heard, Version: s.Version,
			Skew: s.Skew().Seconds(), Unsent: s.Unsent, Lag: s.Lag().Seconds(), Dropped: s.Dropped, Events: s.Events,
			LastEvent: s.LastEvent, Rejected: s.Rejected, NotHidden: redact.Vet(secrets[s.Name]).Refused,
		}
	}
	return f, err
}
