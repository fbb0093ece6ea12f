package search_test

import (
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"antlion/capture"
	"antlion/internal/query"
	"antlion/internal/store/search"
	"antlion/internal/testkit/slow"
	"antlion/internal/testkit/storetest"
	"antlion/storage"
)

func TestPayloadWithoutAnEventIsFound(t *testing.T) {
	s := storetest.New(t)
	p := &capture.Payload{Hash: capture.HashOf("fatal"), Text: "fatal"}
	if err := s.SavePayload(t.Context(), p, storetest.Now.Add(-time.Hour)); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]int{
		"": 1, "FATAL is:unanalysed": 1, "since:2h": 1, "-persona:agenta": 1, "since:1m": 0, "persona:agenta": 0,
	} {
		q, err := searchLanguage.Parse(text)
		got := storetest.Collect(t, s.Payloads(t.Context(), q, 0), func(p storage.PayloadRecord) string {
			return p.Text
		})
		if err != nil || len(got) != want {
			t.Errorf("%q found %q, %v; want %d", text, got, err, want)
		}
	}
}

func TestLongListsLoseNothingBetweenPages(t *testing.T) {
	slow.Test(t)
	const total = search.SearchPage + 3
	s := storetest.New(t)
	if err := s.SaveEvent(t.Context(), storetest.RepeatedEvent(storetest.Now)); err != nil {
		t.Fatal(err)
	}
	// All at one time, so that only the sequence number tells the pages apart.
	s.Exec(`
			WITH RECURSIVE n(i) AS (SELECT 2 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
			INSERT INTO events
				(id, time, visit, listener, source, source_port, head, truncated, status, reply_date, outcome)
			SELECT randomblob(16), time, visit, listener, source, 1, head, 0, 200, 0, outcome
			FROM n, (SELECT * FROM events WHERE seq = 1)`, total)
	newestFirst := storetest.Collect(t, s.Events(t.Context(), nil, total-1), seqOf)
	oldestFirst := storetest.Collect(t, s.EventsBetween(t.Context(), nil, 1, total), seqOf)
	slices.Reverse(newestFirst)
	if len(oldestFirst) != total-1 || !slices.Equal(newestFirst, oldestFirst) {
		t.Errorf("got %d and %d events, want the same %d", len(newestFirst), len(oldestFirst), total-1)
	}
}

// The newest window is filled with later events that a query's last term rules
// out, so that each match has to be found through the indexes.
func TestSearchFindsEventsBeyondTheNewest(t *testing.T) {
	slow.Test(t)
	reader, events := storetest.Fill(t, 30)
	reader.Exec(`
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
		INSERT INTO events
				(id, time, visit, listener, source, source_port, head, truncated, status, reply_date, outcome)
		SELECT randomblob(16), ? + i, 1, 1, 1, 1, 1, 0, 599, 0, 1 FROM n`, search.NewestWindow,
		storetest.Now.UnixMicro())
	// Half of the events are as yet unknown to the tables that follow them.
	reader.Exec(`DELETE FROM head_events WHERE event > 15; UPDATE rollup_cursor SET event = 15`)
	check := func(f storetest.Failer, text string) {
		q, err := searchLanguage.Parse("-status:599 " + text)
		if err != nil {
			f.Fatalf("%v", err)
		}
		var want []int64
		for _, e := range events {
			if evaluate(q, func(term query.Term) bool { return eventHolds(e, term) }) {
				want = append(want, e.Seq)
			}
		}
		got := storetest.Collect(f, reader.Events(t.Context(), q, len(events)), seqOf)
		if slices.Sort(got); !slices.Equal(got, want) {
			f.Fatalf("%q: got %v, want %v", text, got, want)
		}
	}
	for _, term := range searchTerms {
		check(t, term)
	}
	rapid.Check(t, func(rt *rapid.T) { check(rt, drawQuery(rt, 0)+" "+drawQuery(rt, 1)) })
}

// A page of one takes the plan for common terms whenever two sources match, and a long page never does.
func TestSourcesAreFoundByEitherPlan(t *testing.T) {
	slow.Test(t)
	reader, events := storetest.Fill(t, 30)
	check := func(f storetest.Failer, text string) {
		q, err := searchLanguage.Parse(text)
		if err != nil {
			f.Fatalf("%v", err)
		}
		var want []netip.Addr
		for _, e := range events {
			if evaluate(q, func(term query.Term) bool { return eventHolds(e, term) }) {
				want = append(want, e.Source.Addr())
			}
		}
		slices.SortFunc(want, netip.Addr.Compare)
		want = slices.Compact(want)
		for _, limit := range []int{1, len(events)} {
			var got []netip.Addr
			for after, more := (search.Bookmark{}), true; more; more = after != (search.Bookmark{}) {
				var page []search.SourceRecord
				if page, after, err = reader.Search.SourcePage(t.Context(), q, after, limit); err != nil {
					f.Fatalf("%q: %v", text, err)
				}
				for _, source := range page {
					got = append(got, source.IP)
				}
			}
			if slices.SortFunc(got, netip.Addr.Compare); !slices.Equal(got, want) {
				f.Fatalf("%q in pages of %d: got %v, want %v", text, limit, got, want)
			}
		}
	}
	for _, term := range searchTerms {
		check(t, term)
	}
	rapid.Check(t, func(rt *rapid.T) { check(rt, drawQuery(rt, 0)+" "+drawQuery(rt, 1)) })
}

func TestLongVisitsShortenTheirPage(t *testing.T) {
	s := storetest.New(t)
	e := storetest.RandomEvent(rand.New(rand.NewPCG(1, 2)), storetest.Payloads())
	for range 4 {
		e.ID, e.Time = uuid.New(), e.Time.Add(time.Hour)
		if err := s.SaveEvent(t.Context(), e); err != nil {
			t.Fatal(err)
		}
	}
	s.Exec(`UPDATE visits SET events = ? WHERE id = 2`, search.MaxPageEvents+1)
	var got [][]capture.VisitID
	for after, more := (search.Bookmark{}), true; more; more = after != (search.Bookmark{}) {
		var page []search.Visit
		var err error
		if page, after, err = s.Search.VisitPage(t.Context(), e.Source.Addr(), after, 10); err != nil {
			t.Fatal(err)
		}
		var ids []capture.VisitID
		for _, v := range page {
			ids = append(ids, v.ID)
		}
		got = append(got, ids)
	}
	if want := [][]capture.VisitID{{4, 3}, {2}, {1}}; !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got pages %v, want %v", got, want)
	}
}
