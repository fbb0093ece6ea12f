package revise_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"antlion/capture"
	"antlion/internal/query"
	"antlion/internal/store/db"
	"antlion/internal/store/record"
	"antlion/internal/store/revise"
	"antlion/internal/testkit/storetest"
)

func judged(version int) capture.Analysis {
	if version == 1 {
		return capture.Analysis{Version: 1, Verdict: capture.Benign}
	}
	return capture.Analysis{Version: version, Verdict: capture.Exploit, Severity: capture.SeverityHigh,
		Layers: []capture.Layer{{Text: "Hidden"}}}
}

func secondClassifier(string) capture.Analysis { return judged(2) }

func byEndpoint(_ capture.Analysis, e capture.Endpoint) []string { return []string{"CVE-" + string(e)} }

func sighting(text string, version int) *capture.Event {
	e := storetest.RepeatedEvent(time.Now())
	e.Endpoint, e.Submissions[0].Payload = "a", &capture.Payload{Hash: capture.HashOf(text), Text: text,
		Analysis: judged(version)}
	e.Conclude(byEndpoint)
	return e
}

// saveAll saves n events in one transaction.
func saveAll(t testing.TB, s *storetest.Store, n int, event func(int) *capture.Event) {
	t.Helper()
	err := s.Revise.DB().Write(t.Context(), func(tx *db.Tx) (err error) {
		batch := s.Records.NewBatch(tx)
		for i := 0; i < n && err == nil; i++ {
			err = batch.Add(record.Prepare(event(i)))
		}
		return errors.Join(err, batch.Flush())
	})
	if err != nil {
		t.Fatal(err)
	}
}

const exploitEvents = `events e JOIN outcomes o ON o.id = e.outcome WHERE verdict = 'exploit' AND severity = 3
	AND cves = '["CVE-a"]'`

func TestReclassifyResumesBesideASensor(t *testing.T) {
	const payloads, repeats = revise.ReclassifyBatch + 5, 3 * revise.RefreshPage
	dir := t.TempDir()
	sensor := storetest.Open(t, dir)
	saveAll(t, sensor, payloads+repeats, func(i int) *capture.Event {
		return sighting(fmt.Sprint(min(i, payloads-1)), 1)
	})
	saveAll(t, sensor, 1, func(int) *capture.Event { return sighting("from the future", 3) })
	s := storetest.OpenForUpkeep(t, dir)

	// Each run is interrupted after its first commit.
	redone, changed := 0, 0
	var err error
	for err = context.Canceled; errors.Is(err, context.Canceled); {
		ctx, interrupt := context.WithCancel(t.Context())
		err = s.Revise.Reclassify(ctx, 2, secondClassifier, func(_, _ capture.Analysis) { redone++; interrupt() })
		if err == nil {
			err = s.Revise.RefreshEvents(ctx, byEndpoint, func(_, n int) { changed += n; interrupt() })
		}
		interrupt()
	}
	if err != nil || redone != payloads || changed != payloads+repeats {
		t.Fatalf("redid %d payloads and changed %d events, with error %v", redone, changed, err)
	}
	if b, err := s.Revise.Backlog(t.Context(), 2); err != nil || b != (revise.Backlog{Newer: 1}) {
		t.Errorf("backlog = %+v, %v", b, err)
	}
	if got := s.Count(exploitEvents); got != payloads+repeats+1 {
		t.Errorf("%d events are exploits, want all", got)
	}
	found := 0
	for _, err := range s.Payloads(t.Context(), query.Term{Field: query.Text, Text: "hidden"}, 0) {
		if err != nil {
			t.Fatal(err)
		}
		found++
	}
	if found != payloads+1 {
		t.Errorf("a search of the layers found %d payloads, want all", found)
	}
}

func TestEventsFollowTheNewestAnalysisInEitherOrder(t *testing.T) {
	for _, versions := range [][]int{{1, 2}, {2, 1}, {1, 2, 1}} {
		s := storetest.New(t)
		for _, version := range versions {
			saveAll(t, s, 1, func(int) *capture.Event { return sighting("text", version) })
		}
		if err := s.Revise.RefreshEvents(t.Context(), byEndpoint, func(int, int) {}); err != nil {
			t.Fatal(err)
		}
		if got := s.Count(exploitEvents); got != len(versions) {
			t.Errorf("after versions %v, %d events are exploits", versions, got)
		}
	}
}

func TestRefreshKeepsWhatDidNotComeFromThePayload(t *testing.T) {
	s := storetest.New(t)
	e := sighting("text", 1)
	e.Fault, e.Findings = capture.FaultTimeout,
		[]capture.Finding{{Name: "n", CVE: "CVE-b", Severity: capture.SeverityCritical}}
	saveAll(t, s, 2, func(i int) *capture.Event { return []*capture.Event{e, sighting("text", 2)}[i] })
	err := s.Revise.RefreshEvents(t.Context(), byEndpoint, func(int, int) {})
	got, readErr := s.Event(t.Context(), e.ID.String())
	if err := errors.Join(err, readErr); err != nil {
		t.Fatal(err)
	}
	if got.Fault != e.Fault || got.Severity != capture.SeverityCritical ||
		!slices.Equal(got.CVEs, []string{"CVE-a", "CVE-b"}) {
		t.Errorf("got %+v", got)
	}
}

// BenchmarkRefreshBesideASensor reports the longest that a request waits while
// the events of one payload are updated.
func BenchmarkRefreshBesideASensor(b *testing.B) {
	const events = 200_000
	dir := b.TempDir()
	sensor := storetest.Open(b, dir)
	s := storetest.OpenForUpkeep(b, dir)
	var longest time.Duration
	for b.Loop() {
		b.StopTimer()
		text := time.Now().String()
		saveAll(b, sensor, events+1, func(i int) *capture.Event { return sighting(text, 1+i/events) })
		b.StartTimer()
		done := make(chan error, 1)
		go func() { done <- s.Revise.RefreshEvents(b.Context(), byEndpoint, func(int, int) {}) }()
		for ; len(done) == 0; time.Sleep(5 * time.Millisecond) {
			start := time.Now()
			saveAll(b, sensor, 1, func(int) *capture.Event { return sighting("other", 2) })
			longest = max(longest, time.Since(start))
		}
		if err := <-done; err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(events*b.N)/b.Elapsed().Seconds(), "events/s")
	b.ReportMetric(float64(longest.Milliseconds()), "longest-wait-ms")
}
