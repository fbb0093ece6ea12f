package retention_test

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"antlion/capture"
	"antlion/internal/store/db"
	"antlion/internal/store/retention"
	"antlion/internal/store/triage"
	"antlion/internal/testkit/slow"
	"antlion/internal/testkit/storetest"
)

const smallBudget = 20 << 20

func tidyAll(t *testing.T, s *storetest.Store, k *retention.Keeper) {
	t.Helper()
	for more := true; more; {
		var err error
		if more, err = k.Tidy(t.Context()); err != nil {
			t.Fatal(err)
		}
	}
	if n := s.Count(`pragma_foreign_key_check`); n > 0 {
		t.Fatalf("%d rows refer to nothing", n)
	}
	for _, sum := range []string{`rollup_activity`, `rollup_sources`, `visits WHERE merged_into IS NULL`} {
		if s.Count(`retention WHERE (SELECT count(*) FROM events) = (SELECT total(events) FROM `+sum+`)`) != 1 {
			t.Errorf("%s disagrees with the events", sum)
		}
	}
}

func stillStored(t *testing.T, s *storetest.Store, events ...*capture.Event) int {
	var seqs []int64
	for _, e := range events {
		seqs = append(seqs, e.Seq)
	}
	return s.Count(`events WHERE seq IN (SELECT value FROM json_each('` + db.JSONList(seqs) + `'))`)
}

// A new table must be emptied with the events, or be named here.
func TestRemovingEveryEventEmptiesEveryTable(t *testing.T) {
	slow.Test(t)
	outlasting := strings.Fields(`
		listener_totals meta rollup_cursor merge_removed retention feed_progress forward_progress listeners outcomes
		technique_sets`)
	unrelated := strings.Fields(`
		sensors sensor_secrets collector_status persona_state alert_progress alert_subjects outbox access_tokens
		access_sessions staged_parts rejections rejection_counts triage triage_targets triage_ranges triage_renames
		feed_evidence feed_carried feed_names feed_run_names feed_subjects feed_ledger feed_topics feed_rulings`)
	s, payloads := storetest.New(t), storetest.Payloads()
	r := rand.New(rand.NewPCG(3, 4))
	for i := range 400 {
		e := storetest.RandomEvent(r, payloads)
		e.Time = storetest.Noon.AddDate(-1, 0, 0).Add(time.Duration(r.IntN(600)) * time.Minute)
		e.ReplyBody = fmt.Appendf(nil, "reply %d", i%7)
		storetest.AddActivity(r, e)
		s.Must(s.SaveEvent(t.Context(), e))
	}
	_, err := s.Spool.Start(t.Context())
	s.Must(err)
	s.Must(s.SaveReplyBody(t.Context(), 1, []byte("streamed before grading")))
	tidyAll(t, s, s.Retention.Keep(retention.Limits{Budget: smallBudget, MaxAge: 1000 * 24 * 100 * time.Hour}))
	s.Must(s.SaveReplyBody(t.Context(), 2, []byte("streamed after grading")))
	s.Must(s.Retention.DB().Write(t.Context(), func(tx *db.Tx) error {
		return tx.ExecEach([]string{
			`INSERT INTO unpacked_bodies SELECT body, x'61' FROM events WHERE body IS NOT NULL LIMIT 1
				ON CONFLICT DO NOTHING`,
			`INSERT INTO token_candidates SELECT seq, 1 FROM events`,
			`INSERT INTO late_token_uses (event) SELECT seq FROM events`,
			`INSERT INTO alert_subjects VALUES ('c', 'k', '', '', 0, '', 0, '', 0, '', '')`,
			`INSERT INTO alert_payloads (payload, channel, subject) SELECT id, 'c', 'k' FROM payloads`,
		})
	}))
	var tables []string
	s.Must(s.Retention.DB().Each(t.Context(), func(rows *sql.Rows) error {
		var table, parents string
		err := rows.Scan(&table, &parents)
		if !slices.Contains(outlasting, table) && !slices.Contains(unrelated, table) {
			tables = append(tables, table)
			return err
		}
		for parent := range strings.FieldsSeq(parents) {
			if !slices.Contains(outlasting, parent) && !slices.Contains(unrelated, parent) {
				t.Errorf("%s is kept, but refers to %s, which is not", table, parent)
			}
		}
		return err
	}, `SELECT name, ifnull((SELECT group_concat("table", ' ') FROM pragma_foreign_key_list(m.name)), '')
		FROM sqlite_schema m WHERE type = 'table' AND name NOT LIKE 'sqlite%'`))
	for _, table := range tables {
		if s.Count(table) == 0 {
			t.Errorf("%s is empty to begin with, so its removal is not tested", table)
		}
	}

	tidyAll(t, s, s.Retention.Keep(retention.Limits{Budget: smallBudget, MaxNoiseAge: time.Hour}))
	if n := s.Count(`events`); n == 0 || n == 400 {
		t.Errorf("%d of 400 events outlasted the limit on noise", n)
	}
	tidyAll(t, s, s.Retention.Keep(retention.Limits{Budget: smallBudget, MaxAge: time.Hour}))
	s.Must(s.SaveReplyBody(t.Context(), 3, []byte("streamed after removal")))
	for _, table := range tables {
		if n := s.Count(table); n > 0 {
			t.Errorf("%s has %d rows left", table, n)
		}
	}
	for range 20 { // the same payloads, which the writer and the recorder have cached
		s.Must(s.SaveEvent(t.Context(), storetest.RandomEvent(r, payloads)))
	}
	tidyAll(t, s, s.Retention.Keep(retention.Limits{Budget: smallBudget}))
}

func TestAFloodCostsOnlyItsSender(t *testing.T) {
	slow.Test(t)
	for name, flood := range map[string]struct{ events, size int }{"large": {16, 4 << 20}, "many": {600, 40 << 10}} {
		t.Run(name, func(t *testing.T) {
			s := storetest.New(t)
			k := s.Retention.Keep(retention.Limits{Budget: smallBudget})
			history := []*capture.Event{storetest.OfFamily(storetest.Bulky("2001:db8::1", 0, 10), "before the flood",
				"early")}
			for i := range 50 {
				history = append(history, storetest.Bulky(fmt.Sprintf("198.51.100.%d", i), i, 1000))
			}
			s.SaveTogether(history...)
			var senders sync.WaitGroup
			for sender := range 8 {
				senders.Go(func() {
					for i := sender; i < flood.events; i += 8 {
						name := fmt.Sprint("new", i)
						e := storetest.OfFamily(storetest.Bulky(fmt.Sprintf("2001:db8::%x", i), 100+i, flood.size),
							name, name)
						e.Target, e.Head, e.Unrouted, e.TokensIssued = "/"+name, []byte(name), true, []string{name}
						s.SaveTogether(e)
						if space, err := s.Retention.Space(t.Context()); err != nil ||
							space.DatabaseBytes+space.WALBytes > smallBudget {
							t.Errorf("over budget: %+v, %v", space, err)
						}
					}
				})
			}
			senders.Wait()
			tidyAll(t, s, k)
			if n := stillStored(t, s, history...); n != len(history) {
				t.Errorf("%d of %d earlier events are left", n, len(history))
			}
			if space, _ := s.Retention.Space(t.Context()); space.RemovedEvents == 0 || space.RemovedKeepsakes > 0 {
				t.Errorf("%+v", space)
			}
		})
	}
}

func TestEventsGoInOrderOfWorth(t *testing.T) {
	slow.Test(t)
	s := storetest.New(t)
	const each = 12
	var noted, firsts, repeats, noise, spared []*capture.Event
	n := 0
	add := func(group *[]*capture.Event, text string) {
		n++
		e := storetest.Bulky(fmt.Sprintf("192.0.2.%d", 100+n), n, 300<<10)
		if text != "" {
			storetest.OfFamily(e, text, text)
		}
		s.Must(s.SaveEvent(t.Context(), e))
		*group = append(*group, e)
	}
	add(&noted, "")
	for i := range each {
		add(&firsts, fmt.Sprint("family", i))
		add(&repeats, fmt.Sprint("family", i))
		add(&noise, "")
	}
	s.SpareAfter(noise[each-1].Seq)
	add(&spared, "")
	add(&spared, "")
	tidyAll(t, s, s.Retention.Keep(retention.Limits{Budget: 40 << 20}))
	_, err := s.Triage.Add(t.Context(), triage.TriageEntry{Action: triage.TriageNote, Kind: triage.AboutSource,
		Subject: noted[0].Source.Addr().String(), Value: "after grading", Author: "ada"})
	s.Must(err)

	groups := [][]*capture.Event{noise, repeats, firsts, spared, noted}
	for budget := int64(22 << 20); stillStored(t, s, spared...) > 0; budget -= 128 << 10 {
		// Only the target falls: a smaller budget would also make flooders of these visitors.
		k := s.Retention.Keep(retention.Limits{Budget: 22 << 20})
		k.SetTarget(budget - retention.MinReserve)
		tidyAll(t, s, k)
		for i := 1; i < len(groups); i++ {
			if stillStored(t, s, groups[i]...) < len(groups[i]) && stillStored(t, s, groups[i-1]...) > 0 {
				t.Fatalf("group %d lost events before group %d was gone", i, i-1)
			}
		}
	}
	space, err := s.Retention.Space(t.Context())
	if err != nil || space.RemovedSpared != 2 || space.RemovedKeepsakes < each {
		t.Errorf("%+v, %v", space, err)
	}
	s.Must(s.Retention.DB().Alone(t.Context(), func(tx *db.Tx) error { return tx.Pragma(`wal_checkpoint(TRUNCATE)`) }))
	if size := db.FileSize(s.Path); size > 2<<20 {
		t.Errorf("the file still has %d bytes", size)
	}
}

func TestTheLogIsBoundedUnderLongReaders(t *testing.T) {
	slow.Test(t)
	t.Run("foreign", func(t *testing.T) {
		s := storetest.New(t)
		k := s.Retention.Keep(retention.Limits{Budget: smallBudget})
		rows, err := s.SQL.Query(`SELECT name FROM sqlite_schema`)
		if err != nil || !rows.Next() || rows.Err() != nil {
			t.Fatal(err)
		}
		for i := 0; i < 100 && err == nil; i++ {
			err = s.SaveEvent(t.Context(), storetest.Bulky("192.0.2.1", i, 1<<20))
		}
		space, _ := s.Retention.Space(t.Context())
		size := space.DatabaseBytes + space.WALBytes
		if !errors.Is(err, retention.ErrLogHeld) || !k.Overrun() || size > retention.MaxOverrun*smallBudget ||
			size <= smallBudget && space.FreeBytes > retention.LowDisk {
			t.Fatalf("%+v, overrun %t, %v", space, k.Overrun(), err)
		}
		_ = rows.Close()
		deadline := time.Now().Add(time.Minute)
		for ; s.SaveEvent(t.Context(), storetest.Bulky("192.0.2.1", 0, 10)) != nil; time.Sleep(retention.LogRetry) {
			if time.Now().After(deadline) {
				t.Fatal("no recovery")
			}
		}
		// A turn empties the log before it writes, so only one with nothing left to do is sure to leave it small.
		tidyAll(t, s, k)
		time.Sleep(retention.LogRetry) // the least between two tries to empty the log
		if tidyAll(t, s, k); k.Overrun() || db.FileSize(s.Path+"-wal") > k.MaxLog() {
			t.Errorf("the log still has %d bytes", db.FileSize(s.Path+"-wal"))
		}
	})
	t.Run("own", func(t *testing.T) {
		s := storetest.New(t)
		s.Retention.Keep(retention.Limits{Budget: smallBudget})
		reading, ended := make(chan struct{}), make(chan error, 1)
		started := sync.OnceFunc(func() { close(reading) })
		go func() {
			ended <- s.Retention.DB().Each(t.Context(), func(*sql.Rows) error {
				started()
				time.Sleep(time.Millisecond)
				return nil
			},
				`WITH RECURSIVE n(i) AS (SELECT count(*) FROM events UNION ALL SELECT i + 1 FROM n) SELECT i FROM n`)
		}()
		<-reading
		for i := range 14 {
			s.SaveTogether(storetest.Bulky("192.0.2.1", i, 1<<20))
		}
		if err := <-ended; !errors.Is(err, context.Canceled) {
			t.Error(err)
		}
	})
}
