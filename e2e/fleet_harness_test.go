package e2e

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/internal/testkit/natstest"
	"antlion/storage"
)

const fleetStream = "ANTLION"

func collectFlags(nats *natstest.Cluster, data string) []string {
	return append([]string{"collect", "--data", data, "--console", "127.0.0.1:0"}, nats.Flags(natstest.Collector)...)
}

// startCollector returns a sensor without decoys.
func startCollector(t *testing.T, nats *natstest.Cluster, data string, env ...string) *sensor {
	t.Helper()
	s := &sensor{t: t, data: data, cmd: command(env, collectFlags(nats, data)...)}
	s.start()
	eventually(t, "the collector's welcome", func() bool { return strings.Contains(s.stderr.String(), "is collecting") })
	return s
}

func startMember(t *testing.T, nats *natstest.Cluster, name, data string, flags ...string) *sensor {
	t.Helper()
	return startSensor(t, data, nil, append(nats.Flags(name), flags...)...)
}

func (s *sensor) openStore() *storage.Store {
	s.t.Helper()
	store, err := storage.OpenReadOnly(s.t.Context(), s.data)
	if err != nil {
		s.t.Fatal(err)
	}
	return store
}

func (s *sensor) lastSeq() int64 {
	s.t.Helper()
	store := s.openStore()
	defer store.Close()
	seq, err := store.LastSeq(s.t.Context())
	if err != nil {
		s.t.Fatal(err)
	}
	return seq
}

// awaitMore waits until it has stored n events more.
func (s *sensor) awaitMore(n int64, when string) {
	s.t.Helper()
	want := s.lastSeq() + n
	eventually(s.t, "more events "+when, func() bool { return s.lastSeq() >= want })
}

func wholeEventsAfter(tb testing.TB, data string, seq int64) (all []capture.Event) {
	tb.Helper()
	store, err := storage.OpenReadOnly(tb.Context(), data)
	if err != nil {
		tb.Fatal(err)
	}
	defer store.Close()
	for {
		events, err := store.Parts().Records.WholeEventsAfter(tb.Context(), seq, 256, 16<<20)
		if err != nil {
			tb.Fatal(err)
		}
		if len(events) == 0 {
			return all
		}
		all, seq = append(all, events...), events[len(events)-1].Seq
	}
}

// expectSameEvents waits until the collector holds exactly what the sensors hold, and returns that.
func expectSameEvents(t *testing.T, collector *sensor, sensors ...*sensor) (held []capture.Event) {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(200 * time.Millisecond) {
		held = nil
		for _, s := range sensors {
			held = append(held, wholeEventsAfter(t, s.data, 0)...)
		}
		err := compareEvents(wholeEventsAfter(t, collector.data, 0), held)
		if err == nil {
			return held
		}
		if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

func compareEvents(collected, held []capture.Event) error {
	awaited := map[uuid.UUID]capture.Event{}
	for _, e := range held {
		awaited[e.ID] = e
	}
	for _, got := range collected {
		want, ok := awaited[got.ID]
		if !ok {
			return fmt.Errorf("the collector has %s twice, or no sensor has it", got.ID)
		}
		delete(awaited, got.ID)
		if err := compareEvent(got, want); err != nil {
			return fmt.Errorf("%s %s of %s: %w", got.ID, got.Target, got.Sensor, err)
		}
	}
	var missing []string
	for _, e := range awaited {
		missing = append(missing, fmt.Sprintf("%s/%d", e.Sensor, e.Seq))
	}
	if len(missing) > 0 {
		return fmt.Errorf("the collector lacks %d of %d events: %.300s", len(missing), len(held), strings.Join(missing, " "))
	}
	return nil
}

// compareEvent leaves out only what each store works out from its other events.
func compareEvent(got, want capture.Event) error {
	want.Seq, want.Visit, want.Leaks = got.Seq, got.Visit, got.Leaks
	var errs []error
	wanted := reflect.ValueOf(want)
	for field, value := range reflect.ValueOf(got).Fields() {
		if g, w := value.Interface(), wanted.FieldByIndex(field.Index).Interface(); !reflect.DeepEqual(g, w) {
			errs = append(errs, fmt.Errorf("%s is %.200s, want %.200s", field.Name, fmt.Sprint(g), fmt.Sprint(w)))
		}
	}
	return errors.Join(errs...)
}
