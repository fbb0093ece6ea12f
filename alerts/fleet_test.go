package alerts

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"antlion/capture"
	"antlion/internal/store/sensors"
	"antlion/internal/testkit/slacktest"
)

func asCollector(r *rig) {
	r.cfg.Collector = true
	r.must(r.store.Parts().Sensors.SaveCollectorStatus(r.t.Context(), sensors.CollectorStatus{Checked: r.now,
		Reachable: true}))
}

func seenAt(sensor string, e *capture.Event) *capture.Event {
	e.Sensor = sensor
	return e
}

func (r *rig) hear(status sensors.SensorStatus) {
	status.Heard, status.Sent = time.Now(), time.Now()
	r.must(r.store.Parts().Sensors.SaveStatus(r.t.Context(), status))
}

// collect lets time pass while the collector finds its stream the same.
func (r *rig) collect(d time.Duration, status sensors.CollectorStatus) {
	for end := r.now.Add(d); r.now.Before(end); {
		r.now = r.now.Add(time.Minute)
		status.Checked = r.now
		r.must(r.store.Parts().Sensors.SaveCollectorStatus(r.t.Context(), status))
	}
}

var upToDate = sensors.CollectorStatus{Reachable: true}

func whole(m slacktest.Message) string { return fmt.Sprintf("%+v", m) }

func TestAFamilyAlertsOnceForAFleet(t *testing.T) {
	r := newRig(t, asCollector)
	r.save(seenAt("north", attack(alice, "f", "echo(1)")), seenAt("south", attack(bob, "f", "echo(2)")))
	wantText(t, whole(r.expect(0, "exploit")[0]), "Sensor: north (seen by 2 sensors so far)", "Antlion sensor north")

	r.save(seenAt("east", attack(bob, "f", "echo(1)")), seenAt("south", attack(bob, "f", "echo(1)")))
	r.expect(0)
	wantText(t, whole(r.expect(time.Hour, "3 repeats")[0]), "seen by 3 sensors", "Antlion collector ·")
}

func TestALoneSensorCountsNoSensors(t *testing.T) {
	r := newRig(t)
	r.save(attack(alice, "f", "echo(1)"))
	if got := whole(r.expect(0, "exploit")[0]); strings.Contains(got, "seen by") {
		t.Error(got)
	}
}

func TestACaughtUpEventAlertsAndSaysItIsLate(t *testing.T) {
	r := newRig(t, asCollector)
	old, repeat := seenAt("north", attack(alice, "", "echo(1)")), seenAt("south", attack(alice, "", "echo(1)"))
	old.Time, repeat.Time = r.now.Add(-3*day-time.Minute), r.now.Add(-100*day)
	r.save(old)
	wantText(t, whole(r.expect(0, "exploit")[0]), "captured 3 days ago", "seen by 1 sensor so far")
	r.save(repeat)
	r.expect(0)
	r.expect(time.Hour, "1 repeat")
	r.save(seenAt("east", attack(alice, "", "echo(1)")))
	r.expect(0) // the old repeat did not make it forgotten
}

func TestTheWebhookCountsSensorsAndNamesNone(t *testing.T) {
	h := newHook(newRig(t, asCollector), false)
	h.hear(sensors.SensorStatus{Name: "north"})
	h.save(seenAt("north", attack(alice, "f", "echo(1)")), seenAt("south", attack(bob, "f", "echo(2)")))
	h.watch(0)
	h.collect(61*time.Minute, upToDate)
	bodies := h.drain()
	for kind, want := range map[string]string{"exploit.seen": `"sensors":2`, "digest.made": `"sensors":2`, "sensor.notice": `"sensors":1`} {
		got := strings.Join(bodies[kind], "")
		if wantText(t, got, want); strings.Contains(got, "north") || strings.Contains(got, "south") {
			t.Errorf("a sensor is named in %s", got)
		}
	}
}

func TestSilenceIsToldOnceAndSoIsTheReturn(t *testing.T) {
	r := newRig(t, asCollector)
	for _, name := range []string{"north", "south", "<!channel>", "gone"} {
		r.hear(sensors.SensorStatus{Name: name})
	}
	r.hear(sensors.SensorStatus{Name: "carried", Origin: sensors.SensorImported})
	r.must(r.store.Parts().Sensors.Retire(t.Context(), "gone", false))
	r.collect(9*time.Minute, upToDate)
	r.expect(0)
	r.collect(3*time.Minute, upToDate)
	wantText(t, whole(r.expect(0, "3 sensors went silent")[0]), "north: last heard", "south: last heard", "[!]channel")
	r.restart()
	r.collect(20*time.Minute, upToDate)
	r.expect(0)

	// Two messages of one kind, seconds apart.
	for _, name := range []string{"north", "south"} {
		r.hear(sensors.SensorStatus{Name: name, Unsent: 7})
		r.now = time.Now()
		wantText(t, whole(r.expect(0, "1 sensor came back")[0]), name+": unheard", "7 events to send")
		r.expect(time.Minute)
	}
}

func TestTheCollectorsTroubleBlamesNoSensor(t *testing.T) {
	for title, trouble := range map[string]func(*rig){
		"cannot reach NATS": func(r *rig) { r.collect(30*time.Minute, sensors.CollectorStatus{}) },
		"30 minutes behind": func(r *rig) {
			r.collect(30*time.Minute, sensors.CollectorStatus{Reachable: true, Pending: 9, Behind: 30 * time.Minute})
		},
		"stopped for 30 minutes": func(r *rig) {
			r.now = r.now.Add(29 * time.Minute)
			r.collect(time.Minute, upToDate)
		},
	} {
		t.Run(title, func(t *testing.T) {
			r := newRig(t, asCollector)
			r.hear(sensors.SensorStatus{Name: "north"})
			trouble(r)
			r.expect(0, title)
			r.restart()
			r.expect(0)

			// The sensor stays unheard, and now that is its own doing.
			r.collect(5*time.Minute, upToDate)
			if strings.HasPrefix(title, "stopped") {
				r.expect(0, "1 sensor went silent")
			} else {
				r.expect(0, "up to date again", "1 sensor went silent")
			}
		})
	}
}

func TestDroppedEventsAreToldHourly(t *testing.T) {
	r := newRig(t, asCollector)
	r.hear(sensors.SensorStatus{Name: "north", Dropped: 40})
	wantText(t, whole(r.expect(0, "dropped events")[0]), "north: 40 events")
	r.hear(sensors.SensorStatus{Name: "north", Dropped: 45})
	r.expect(time.Minute)
	wantText(t, whole(r.expect(time.Hour, "dropped events")[0]), "north: 5 events")
	r.expect(2 * time.Hour)
}
