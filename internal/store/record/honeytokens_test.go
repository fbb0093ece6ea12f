package record_test

import (
	"slices"
	"testing"
	"time"

	"antlion/capture"
	"antlion/internal/testkit/storetest"
)

func TestUseIsLinkedToTheMostFittingLeak(t *testing.T) {
	const a, b, c, d = "203.0.113.1", "203.0.113.2", "203.0.113.3", "203.0.113.4"
	s := storetest.New(t)
	var events []*capture.Event
	const unknown, leaks = -1, -2
	for i, step := range []struct {
		source           string
		leak, recipients int
	}{
		{d, unknown, 0},
		{a, leaks, 0}, {a, leaks, 0}, {b, 1, 1},
		{b, leaks, 0}, {b, 1, 1}, // shown what it brought, b is still not the thief
		{c, leaks, 0}, {d, 6, 2}, {a, 1, 2},
	} {
		e := storetest.EventFrom(step.source, time.Duration(i)*time.Hour)
		if e.TokensUsed = []string{"key"}; step.leak == leaks {
			e.TokensUsed, e.TokensIssued = nil, e.TokensUsed
		}
		s.SaveTogether(e)
		events = append(events, e)
		var want []capture.Leak
		if step.leak >= 0 {
			leak := events[step.leak]
			want = []capture.Leak{{Token: "key", Event: leak.ID, Time: leak.Time, Source: leak.Source.Addr(),
				Recipients: step.recipients}}
		}
		if got, err := s.Event(t.Context(), e.ID.String()); err != nil || !slices.Equal(got.Leaks, want) {
			t.Errorf("event %d: got %+v, %v; want %+v", i, got.Leaks, err, want)
		}
	}
}
