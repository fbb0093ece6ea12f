package record_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"antlion/capture"
	"antlion/internal/testkit/storetest"
)

func TestVisitsFollowPausesInAnyOrderOfArrival(t *testing.T) {
	s, network := storetest.New(t), 0
	rapid.Check(t, func(rt *rapid.T) {
		network++
		var events []*capture.Event
		batches := rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, 16), 1, 4), 1, 3).Draw(rt, "quarter hours")
		for _, batch := range batches {
			start := len(events)
			for _, quarters := range batch {
				events = append(events, storetest.EventFrom(fmt.Sprintf("2001:db8:%x::%x", network, len(events)),
					time.Duration(quarters)*15*time.Minute))
			}
			s.SaveTogether(events[start:]...)
		}
		slices.SortFunc(events, func(a, b *capture.Event) int { return a.Time.Compare(b.Time) })
		for len(events) > 0 {
			n := 1
			for n < len(events) && events[n].Time.Sub(events[n-1].Time) <= 30*time.Minute {
				n++
			}
			for _, e := range events[:n] { // the id it was given when saved is still good
				v, err := s.Search.Visit(t.Context(), e.Visit)
				if err != nil || v.Events != n || !v.FirstSeen.Equal(events[0].Time) ||
					!v.LastSeen.Equal(events[n-1].Time) ||
					s.Count(fmt.Sprintf("events WHERE visit = %d", v.ID)) != n {
					rt.Fatalf("got %+v, %v; want %d events from %v", v, err, n, events[0].Time)
				}
			}
			events = events[n:]
		}
	})
}
