package storage

import (
	"fmt"
	"net/netip"
	"slices"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"antlion/capture"
	"antlion/internal/store/db"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func eventFrom(source string, afterNoon time.Duration) *capture.Event {
	e := repeatedEvent(noon.Add(afterNoon))
	e.Source, e.TokensUsed = netip.AddrPortFrom(netip.MustParseAddr(source), 1), nil
	return e
}

// saveTogether saves all the events at once, so that they share transactions in any order.
func saveTogether(t *testing.T, s *Store, events ...*capture.Event) {
	var wg sync.WaitGroup
	for _, e := range events {
		wg.Go(func() {
			if err := s.SaveEvent(t.Context(), e); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
}

func TestVisitsFollowPausesInAnyOrderOfArrival(t *testing.T) {
	s, network := mustOpen(t, t.TempDir()), 0
	rapid.Check(t, func(rt *rapid.T) {
		network++
		var events []*capture.Event
		for _, batch := range rapid.SliceOfN(rapid.SliceOfN(rapid.IntRange(0, 16), 1, 4), 1, 3).Draw(rt, "quarter hours") {
			start := len(events)
			for _, quarters := range batch {
				events = append(events, eventFrom(fmt.Sprintf("2001:db8:%x::%x", network, len(events)), time.Duration(quarters)*15*time.Minute))
			}
			saveTogether(t, s, events[start:]...)
		}
		slices.SortFunc(events, func(a, b *capture.Event) int { return a.Time.Compare(b.Time) })
		for len(events) > 0 {
			n := 1
			for n < len(events) && events[n].Time.Sub(events[n-1].Time) <= 30*time.Minute {
				n++
			}
			for _, e := range events[:n] { // the id it was given when saved is still good
				v, err := s.Visit(t.Context(), e.Visit)
				if err != nil || v.Events != n || !v.FirstSeen.Equal(events[0].Time) || !v.LastSeen.Equal(events[n-1].Time) ||
					countRows(t, s, fmt.Sprintf("events WHERE visit = %d", v.ID)) != n {
					rt.Fatalf("got %+v, %v; want %d events from %v", v, err, n, events[0].Time)
				}
			}
			events = events[n:]
		}
	})
}

func TestLongTimelineKeepsItsEndsAndExploits(t *testing.T) {
	s := mustOpen(t, t.TempDir())
	var events []*capture.Event
	for i := range 600 {
		e := eventFrom("203.0.113.7", time.Duration(i)*time.Second)
		e.Target = fmt.Sprint("/", i/2)
		if e.Head = []byte(e.Target); i/2 == 150 {
			e.Verdict = capture.Exploit
		}
		events = append(events, e)
	}
	saveTogether(t, s, events...)
	timeline := func() (steps []Step, accounted int) {
		v, err := s.LatestVisit(t.Context(), events[0].Source.Addr())
		if err == nil {
			steps, err = s.Timeline(t.Context(), v)
		}
		if err != nil {
			t.Fatal(err)
		}
		for _, step := range steps {
			accounted += step.Count + step.Omitted
		}
		return steps, accounted
	}
	steps, accounted := timeline()
	if len(steps) != 2*endSteps+1 || accounted != 600 {
		t.Fatalf("%d steps account for %d events", len(steps), accounted)
	}
	if x := steps[endSteps]; x.Event.Target != "/150" || x.Count != 2 || x.Omitted != 200 || string(x.Event.ReplyBody) != "reply" {
		t.Errorf("the exploit's step is %+v", x)
	}

	// More events than are looked at, all in the middle.
	err := s.db.Write(t.Context(), func(tx *db.Tx) error {
		err := tx.Exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
			INSERT INTO events (id, time, visit, listener, source, source_port, head, truncated, status, reply_date, outcome)
			SELECT randomblob(16), time + i, visit, listener, source, 1, head, 0, 404, 0, outcome FROM n, events WHERE seq = ?`, events[201].Seq)
		if err == nil {
			err = tx.Exec(`UPDATE visits SET events = events + 20000`)
		}
		return err
	})
	if steps, accounted = timeline(); err != nil || accounted != 20600 || steps[len(steps)-1].Event.Target != "/299" {
		t.Errorf("%d steps account for %d events, %v", len(steps), accounted, err)
	}
}
