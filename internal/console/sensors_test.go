package console

import (
	"net/netip"
	"strings"
	"testing"
	"time"

	"antlion/capture"
	"antlion/internal/store/sensors"
	"antlion/internal/view"
)

func TestALoneSensorsPagesNameNoSensors(t *testing.T) {
	s := newSite(t)
	s.save("__import__('os').system('id')")
	for _, path := range []string{"/events", "/payloads", "/sources", "/sources/203.0.113.7", "/visits/v1"} {
		if page := s.page(path); strings.Contains(page, "Sensor") || strings.Contains(page, "Seen by") {
			t.Errorf("%s speaks of sensors:\n%s", path, page)
		}
	}
}

func TestAFleetsPagesNameItsSensors(t *testing.T) {
	s := newSite(t)
	const code = "__import__('os').system('id')"
	at := func(name string) func(*capture.Event) { return func(e *capture.Event) { e.Sensor = name } }
	hash := s.save(code, at("north")).Submissions[0].Payload.Hash.String()
	s.save(code, at("south"))
	s.save("print(7*7)", at("south"), func(e *capture.Event) { e.Source = netip.MustParseAddrPort("198.51.100.9:1") })
	now := time.Now()
	s.check(s.store.Parts().Sensors.SaveCollectorStatus(t.Context(), sensors.CollectorStatus{Checked: now,
		Reachable: true, Pending: 12, Behind: 5 * time.Second}))
	s.check(s.store.Parts().Sensors.SaveStatus(t.Context(), sensors.SensorStatus{
		Name: "north", Heard: now, Sent: now.Add(-5 * time.Minute), Version: "<b>\x1b" + strings.Repeat("x", 500),
		Unsent: 40, OldestUnsent: now.Add(-185 * time.Minute), Dropped: 3,
		Secrets: sensors.SensorSecrets{Keys: []string{"a"}},
	}))
	s.check(s.store.Parts().Sensors.SaveStatus(t.Context(), sensors.SensorStatus{Name: "north",
		Heard: now.Add(-time.Minute), Version: "delivered late"}))

	s.page("/sensors", `href="/sensors"`, "5 s behind, with 12 messages", "40 events, 3 h", "-5 min", `&lt;b&gt;\x1b`, "imported", "1 not hidden")
	var fleet view.Fleet
	s.json("/sensors", &fleet)
	if n := fleet.Sensors; len(n) != 2 || n[0].State != sensors.SensorOK || n[0].Skew != -300 || n[0].Dropped != 3 ||
		len(n[0].Version) > 70 || n[1].Events != 2 {
		t.Errorf("%+v", n)
	}
	s.page("/events", "<th>Sensor</th>")
	for _, path := range []string{"/payloads", "/sources"} {
		s.page(path, `title="north, south">2 sensors`)
	}
	for _, path := range []string{"/payloads/" + hash, "/sources/203.0.113.7", "/visits/v1"} {
		s.page(path, ">north</a>", ">south</a>")
	}
	for _, list := range []string{"/events", "/payloads", "/sources"} {
		for sensor, want := range map[string]int{"north": 1, "south": 2, "east": 0} {
			var found struct{ Items []struct{} }
			if s.json(list+"?q=sensor:"+sensor, &found); len(found.Items) != want {
				t.Errorf("%s has %d for %s, want %d", list, len(found.Items), sensor, want)
			}
		}
	}
}
