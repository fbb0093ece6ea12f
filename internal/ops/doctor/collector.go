package doctor

import (
	"context"
	"fmt"
	"time"

	"antlion/internal/store/sensors"
	"antlion/internal/view"
	"antlion/internal/view/fetch"
	"antlion/storage"
)

// farBehind is more than a burst explains.
const farBehind = 5 * time.Minute

// checkCollector takes the place of the checks that need a decoy.
func checkCollector(ctx context.Context, store *storage.Store, testAlert bool) []Check {
	var check Check
	switch status, err := store.Parts().Sensors.CollectorStatus(ctx); {
	case err != nil:
		check = Check{"stream", Fail, store.Explain(err).Error(), fixStore}
	case status == nil || !status.Reachable:
		check = Check{"stream", Fail, "the collector is not reading the stream", "Its log says why. Sensors keep their events meanwhile."}
	case status.Behind > farBehind:
		check = Check{"stream", Warn, fmt.Sprintf("the collector is %s behind, with %d messages waiting", status.Behind.Round(time.Second), status.Pending),
			`After an outage it catches up. Otherwise look for a flood with "antlion sensors".`}
	default:
		check = Check{"stream", OK, fmt.Sprintf("the collector is reading the stream, with %d messages waiting", status.Pending), ""}
	}
	checks := []Check{check}
	if check.Status == OK { // otherwise it could not have heard them
		checks = append(checks, checkSensors(ctx, store))
	}
	if testAlert {
		checks = append(checks, Check{"test-alert", Warn, "a collector has no decoy to ask for one through", `Run "antlion alerts test" with its settings.`})
	}
	return checks
}

func checkSensors(ctx context.Context, store *storage.Store) Check {
	fleet, err := fetch.Fleet(ctx, store.Parts().Sensors)
	if err != nil {
		return Check{"sensors", Fail, store.Explain(err).Error(), fixStore}
	}
	states := map[sensors.SensorState]int{}
	for _, s := range fleet.Sensors {
		states[s.State]++
	}
	switch heard, silent := states[sensors.SensorOK], states[sensors.SensorSilent]; {
	case silent > 0:
		return Check{"sensors", Warn, fmt.Sprintf("%s silent, and %d heard", view.Count(silent, "sensor"), heard),
			`"antlion sensors" names them. Run "antlion doctor" on each, or retire it with "antlion sensors forget NAME".`}
	case heard == 0:
		return Check{"sensors", Warn, "no sensor has been heard lately", `Start one with "antlion serve --name NAME --nats URL", and run "antlion doctor" there.`}
	default:
		return Check{"sensors", OK, view.Count(heard, "sensor") + " heard, and none silent", ""}
	}
}

// notRunning advises by what last ran in the folder, since "serve" would open decoys on a collector's machine.
func notRunning(ctx context.Context, store *sensors.Store, cause error) Check {
	if status, _ := store.CollectorStatus(ctx); status != nil {
		return Check{"sensor", Fail, "the collector is not running", `Start it with "antlion collect" or its service. Sensors keep their events meanwhile.`}
	}
	return Check{"sensor", Fail, cause.Error(), `Start it with "antlion serve" or its service, or name the running sensor's folder with --data.`}
}
