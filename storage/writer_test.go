package storage_test

import (
	"errors"
	"net/netip"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/internal/store/db"
	"antlion/internal/testkit/storetest"
)

// saveInOneBatch holds the writer up until all the events wait, so that they share a transaction.
func saveInOneBatch(t *testing.T, s *storetest.Store, events []*capture.Event) []error {
	t.Helper()
	errs := make([]error, len(events))
	var saving sync.WaitGroup
	err := s.DB().Alone(t.Context(), func(*db.Tx) error {
		for i, e := range events {
			saving.Go(func() { errs[i] = s.SaveEvent(t.Context(), e) })
			for s.Waiting() <= i {
				time.Sleep(50 * time.Microsecond)
			}
		}
		return nil
	})
	saving.Wait()
	if err != nil {
		t.Fatal(err)
	}
	return errs
}

func TestQueuedRows(t *testing.T) {
	s := storetest.New(t)
	start := time.Now()
	p := &capture.Payload{Hash: capture.HashOf("x"), Text: "x", Analysis: capture.Analysis{Version: 1,
		Techniques: []string{"t"}}}
	key := capture.Credential{Kind: "bearer", Secret: "k"}
	event := func(minutes int) *capture.Event {
		return &capture.Event{
			ID: uuid.New(), Time: start.Add(time.Duration(minutes) * time.Minute),
			Source:      netip.MustParseAddrPort("192.0.2.1:1"),
			Submissions: []capture.Submission{{Field: "f", Payload: p}}, Credentials: []capture.Credential{key, key},
		}
	}
	expect := func(want int) {
		t.Helper()
		s.Rollups.CatchUp(t.Context())
		for _, query := range []string{
			`SELECT count(*) FROM events WHERE visit = 1`, `SELECT max(seq) FROM events`, `SELECT count(*)
				FROM event_payloads`,
			`SELECT count(*) FROM event_credentials`, `SELECT count(*) FROM counted_techniques`, `SELECT count
				FROM payloads`,
			`SELECT count FROM credential_totals`, `SELECT events FROM visits WHERE id = 1`,
		} {
			var got int
			if err := s.DB().Readers.QueryRowContext(t.Context(), query).Scan(&got); err != nil || got != want {
				t.Errorf("%s gives %d, %v; want %d", query, got, err, want)
			}
		}
	}

	// The third joins the visits of the first two, while those are still queued.
	events := []*capture.Event{event(0), event(50), event(25)}
	for range 63 {
		events = append(events, event(26))
	}
	if err := errors.Join(saveInOneBatch(t, s, events)...); err != nil {
		t.Fatal(err)
	}
	expect(66)

	// A bad row shows only once its neighbours have run, and must not cost them.
	errs := saveInOneBatch(t, s, []*capture.Event{event(27), events[0], event(28)})
	if errs[0] != nil || errs[1] == nil || errs[2] != nil {
		t.Errorf("a repeated id between two good events gives %v", errs)
	}
	expect(68)
}

func TestNewerAnalysisReplacesQueuedLabels(t *testing.T) {
	s := storetest.New(t)
	var events []*capture.Event
	for i, indicator := range []string{"old.example", "new.example"} {
		p := &capture.Payload{Hash: capture.HashOf("x"), Text: "x", Analysis: capture.Analysis{Version: i + 1,
			Indicators: []string{indicator}}}
		events = append(events, &capture.Event{
			ID: uuid.New(), Time: time.Now(), Source: netip.MustParseAddrPort("192.0.2.1:1"),
			Submissions: []capture.Submission{{Field: "f", Payload: p}},
		})
	}
	if err := errors.Join(saveInOneBatch(t, s, events)...); err != nil {
		t.Fatal(err)
	}
	s.Rollups.CatchUp(t.Context())
	for query, want := range map[string]string{
		`SELECT group_concat(value) FROM payload_labels`:   "new.example",
		`SELECT group_concat(value) FROM indicator_totals`: "new.example",
		`SELECT text FROM payload_search`:                  "x\nnew.example",
		`SELECT count || ' ' || stale_after FROM payloads`: "2 0",
	} {
		var got string
		if err := s.DB().Readers.QueryRowContext(t.Context(), query).Scan(&got); err != nil || got != want {
			t.Errorf("%s gives %q, %v; want %q", query, got, err, want)
		}
	}
}
