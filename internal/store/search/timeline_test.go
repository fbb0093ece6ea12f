package search_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"antlion/capture"
	"antlion/internal/store/search"
	"antlion/internal/testkit/slow"
	"antlion/internal/testkit/storetest"
)

func TestLongTimelineKeepsItsEndsAndExploits(t *testing.T) {
	slow.Test(t)
	s := storetest.New(t)
	var events []*capture.Event
	for i := range 600 {
		e := storetest.EventFrom("203.0.113.7", time.Duration(i)*time.Second)
		e.Target = fmt.Sprint("/", i/2)
		if e.Head = []byte(e.Target); i/2 == 150 {
			e.Verdict = capture.Exploit
		}
		events = append(events, e)
	}
	s.SaveTogether(events...)
	timeline := func() (steps []search.Step, accounted int) {
		v, err := s.Search.LatestVisit(t.Context(), events[0].Source.Addr())
		if err == nil {
			steps, err = s.Search.Timeline(t.Context(), v)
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
	if len(steps) != 2*search.EndSteps+1 || accounted != 600 {
		t.Fatalf("%d steps account for %d events", len(steps), accounted)
	}
	if x := steps[search.EndSteps]; x.Event.Target != "/150" || x.Count != 2 || x.Omitted != 200 ||
		string(x.Event.ReplyBody) != "reply" {
		t.Errorf("the exploit's step is %+v", x)
	}

	// More events than are looked at, all in the middle.
	s.Exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
			INSERT INTO events
				(id, time, visit, listener, source, source_port, head, truncated, status, reply_date, outcome)
			SELECT randomblob(16), time + i, visit, listener, source, 1, head, 0, 404, 0, outcome FROM n, events
			WHERE seq = ?`, events[201].Seq)
	s.Exec(`UPDATE visits SET events = events + 20000`)
	if steps, accounted = timeline(); accounted != 20600 || steps[len(steps)-1].Event.Target != "/299" {
		t.Errorf("%d steps account for %d events", len(steps), accounted)
	}
}

func TestATimelineOfLargeExchangesIsBounded(t *testing.T) {
	const distinct = 2 * search.MaxTimelineReplies / search.MaxStepReply
	s := storetest.New(t)
	reply := []byte(strings.Repeat("x", search.MaxStepReply))
	for i := range 2 * distinct {
		e := storetest.EventFrom("203.0.113.7", time.Duration(i)*time.Second)
		e.Target = fmt.Sprint(strings.Repeat("/", search.MaxComparedLine), i/2)
		e.Head, e.ReplyBody = []byte(e.Target), reply
		s.Must(s.SaveEvent(t.Context(), e))
	}
	visit, err := s.Search.Visit(t.Context(), 1)
	s.Must(err)
	steps, err := s.Search.Timeline(t.Context(), visit)
	s.Must(err)
	held := 0
	for i, step := range steps {
		if held += len(step.Event.ReplyBody); step.Count != 2 || len(step.Event.ReplyBody) < search.MinStepReply {
			t.Errorf("step %d has %d events and %d bytes of reply", i, step.Count, len(step.Event.ReplyBody))
		}
	}
	if len(steps) != distinct || held > search.MaxTimelineReplies+distinct*search.MinStepReply {
		t.Errorf("%d steps hold %d bytes", len(steps), held)
	}
}
