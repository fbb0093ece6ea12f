package storage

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
	"antlion/internal/store/db"
)

// The newest window is filled with later events that a query's last term rules
// out, so that each match has to be found through the indexes.
func TestSearchFindsEventsBeyondTheNewest(t *testing.T) {
	reader, events := fillStore(t, 30)
	db, err := openDatabase(reader.db.Path, writerOptions, 1)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.ExecContext(t.Context(), `
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
		INSERT INTO events (id, time, visit, listener, source, source_port, head, truncated, status, reply_date, outcome)
		SELECT randomblob(16), ? + i, 1, 1, 1, 1, 1, 0, 599, 0, 1 FROM n`, newestWindow, searchLanguage.Now.UnixMicro()); err != nil {
		t.Fatal(err)
	}
	check := func(f failer, text string) {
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
		got := collect(f, reader.Events(t.Context(), q, len(events)), seqOf)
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
	reader, events := fillStore(t, 30)
	check := func(f failer, text string) {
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
			for after, more := (Bookmark{}), true; more; more = after != (Bookmark{}) {
				var page []SourceRecord
				if page, after, err = reader.SourcePage(t.Context(), q, after, limit); err != nil {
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
	s, err := Open(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	e := randomEvent(rand.New(rand.NewPCG(1, 2)), searchPayloads())
	for range 4 {
		e.ID, e.Time = uuid.New(), e.Time.Add(time.Hour)
		if err := s.SaveEvent(t.Context(), e); err != nil {
			t.Fatal(err)
		}
	}
	if err := s.db.Write(t.Context(), func(tx *db.Tx) error {
		err := tx.Exec(`UPDATE visits SET events = ? WHERE id = 2`, maxPageEvents+1)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	var got [][]capture.VisitID
	for after, more := (Bookmark{}), true; more; more = after != (Bookmark{}) {
		var page []Visit
		if page, after, err = s.VisitPage(t.Context(), e.Source.Addr(), after, 10); err != nil {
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
