package storage

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"antlion/internal/query"
)

// The newest window is filled with later events that a query's last term rules
// out, so that each match has to be found through the indexes.
func TestSearchFindsEventsBeyondTheNewest(t *testing.T) {
	reader, events := fillStore(t, 30)
	db, err := openDatabase(reader.path, writerOptions, 1)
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
