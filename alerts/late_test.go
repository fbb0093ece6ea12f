package alerts

import (
	"fmt"
	"testing"
	"time"

	"antlion/internal/store/merge"
	"antlion/internal/store/sensors"
)

func TestAUseAlertsWhenItsLeakArrivesFromAnotherSensor(t *testing.T) {
	r := newRig(t)
	arrive := func(in merge.Incoming) {
		_, err := r.store.Parts().Merge.Merge(t.Context(), []merge.Incoming{in}, nil)
		r.must(err)
	}
	arrive(merge.Incoming{Event: visit(bob), Candidates: []string{stolenKey}})
	r.expect(0)
	leak := leaking(alice, 72*time.Hour, stolenKey)
	leak.Sensor = "lisbon"
	arrive(merge.Incoming{Event: leak})
	wantText(t, fmt.Sprintf("%+v", r.expect(0, "stolen by "+alice+", used by "+bob+" 3 days later")), "at sensor lisbon")
	r.restart()
	r.expect(0)
}

func TestImportedHistoryLeavesTheQuotaToThePresent(t *testing.T) {
	r := newRig(t)
	r.must(r.store.Parts().Sensors.SaveStatus(t.Context(), sensors.SensorStatus{Name: "lisbon",
		Origin: sensors.SensorImported}))
	for i := range 40 {
		e := numbered(fmt.Sprint("192.0.2.", i), i)
		e.Sensor, e.Time = "lisbon", e.Time.AddDate(0, -1, 0)
		r.save(e)
	}
	r.save(numbered(bob, 99))
	r.expect(0, "exploit", "exploit", "exploit", "exploit")
}
