package storage

import (
	"errors"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"antlion/capture"
	"antlion/internal/store/db"
)

func TestEventsComeBackAsSaved(t *testing.T) {
	s, events := fillStore(t, 30)
	listed, err := s.EventsAfter(t.Context(), 5, 20)
	if err != nil || len(listed) != 20 {
		t.Fatalf("EventsAfter gave %d events, %v", len(listed), err)
	}
	for i, want := range events[5:25] {
		for j := range want.Files {
			want.Files[j].Data = nil // Store.File has the bytes
		}
		got, err := s.Event(t.Context(), strings.ToUpper(want.ID.String()[:33]))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("Event = %+v, %v\nwant %+v", got, err, want)
		}
		if want.Head, want.Body = nil, nil; !reflect.DeepEqual(&listed[i], want) {
			t.Errorf("EventsAfter gave %+v\nwant %+v", listed[i], want)
		}
	}
}

func TestResolve(t *testing.T) {
	s, events := fillStore(t, 30)
	hash := searchPayloads()[0].Hash.String()
	for _, prefix := range []string{hash[:7], hash} {
		if name, err := s.Resolve(t.Context(), prefix); err != nil || name.Kind != KindPayload || name.Full != hash {
			t.Errorf("Resolve(%s) = %v, %v", prefix, name, err)
		}
	}
	for _, prefix := range []string{"", "-", "%", "xyz", "ffffffff", hash + "0"} {
		if _, err := s.Resolve(t.Context(), prefix); !errors.Is(err, ErrNotFound) {
			t.Errorf("Resolve(%q): %v, want ErrNotFound", prefix, err)
		}
	}
	_, err := s.Resolve(t.Context(), events[0].ID.String()[:3])
	if _, ok := errors.AsType[*AmbiguousError](err); !ok {
		t.Errorf("a shared prefix gave %v", err)
	}
}

func TestPayloadWithoutAnEventIsFound(t *testing.T) {
	s := mustOpen(t, t.TempDir())
	p := &capture.Payload{Hash: capture.HashOf("fatal"), Text: "fatal"}
	if err := s.SavePayload(t.Context(), p, searchLanguage.Now.Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]int{
		"": 1, "FATAL is:unanalysed": 1, "since:2h": 1, "-persona:agenta": 1, "since:1m": 0, "persona:agenta": 0,
	} {
		q, err := searchLanguage.Parse(text)
		if got := collect(t, s.Payloads(t.Context(), q, 0), func(p PayloadRecord) string { return p.Text }); err != nil || len(got) != want {
			t.Errorf("%q found %q, %v; want %d", text, got, err, want)
		}
	}
}

func TestLongListsLoseNothingBetweenPages(t *testing.T) {
	const total = searchPage + 3
	s := mustOpen(t, t.TempDir())
	if err := s.SaveEvent(t.Context(), repeatedEvent(searchLanguage.Now)); err != nil {
		t.Fatal(err)
	}
	// All at one time, so that only the sequence number tells the pages apart.
	err := s.db.Write(t.Context(), func(tx *db.Tx) error {
		err := tx.Exec(`
			WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
			INSERT INTO events (id, time, visit, listener, source, source_port, head, truncated, status, reply_date, outcome)
			SELECT randomblob(16), time, visit, listener, source, 1, head, 0, 200, 0, outcome FROM n, (SELECT * FROM events WHERE seq = 1)`, total)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	newestFirst := collect(t, s.Events(t.Context(), nil, total-1), seqOf)
	oldestFirst := collect(t, s.EventsBetween(t.Context(), nil, 1, total), seqOf)
	slices.Reverse(newestFirst)
	if len(oldestFirst) != total-1 || !slices.Equal(newestFirst, oldestFirst) {
		t.Errorf("got %d and %d events, want the same %d", len(newestFirst), len(oldestFirst), total-1)
	}
}
