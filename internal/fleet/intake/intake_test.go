package intake

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"antlion/capture"
	"antlion/internal/classify"
	"antlion/internal/store/retention"
	"antlion/internal/testkit/slow"
	"antlion/internal/testkit/workertest"
	"antlion/internal/worker"
	"antlion/storage"
)

func TestASensorsConclusionsCountForNothing(t *testing.T) {
	r := newRig(t)
	hidden, framed := event("a", "192.0.2.1", 0, escape), event("a", "192.0.2.2", 0, "good morning")
	hidden.Verdict, hidden.Submissions[0].Payload.Analysis = capture.Benign, capture.Analysis{Verdict: capture.Benign, Version: 9999}
	framed.Verdict, framed.CVEs = capture.Exploit, []string{"CVE-2000-0001"}
	framed.Submissions[0].Payload.Hash = capture.HashOf(escape)
	r.add(2, framed, hidden)
	if e := r.stored(hidden); e.Verdict != capture.Exploit || e.Submissions[0].Payload.Analysis.Version != classify.Version {
		t.Errorf("%+v", e)
	}
	if e := r.stored(framed); e.Verdict != capture.Benign || len(e.CVEs) > 0 || e.Submissions[0].Payload.Hash != capture.HashOf("good morning") {
		t.Errorf("%+v", e)
	}
}

func TestARepeatChangesNothingButItsOwnStreamedReply(t *testing.T) {
	r := newRig(t)
	e := event("a", "192.0.2.1", 0, escape)
	e.TokensIssued, e.Files = []string{mint("a").Token("HF_TOKEN", "x")}, []capture.File{{Path: "/tmp/x", Data: []byte("x")}}
	variant := func(sensor, reply string) *capture.Event {
		other := event(sensor, "192.0.2.9", time.Hour, "print('another')")
		other.ID, other.ReplyBody = e.ID, []byte(reply)
		return other
	}
	r.add(1, e, e, variant("b", "data: 1\nforged"))
	before := r.everything()
	r.restart()
	r.add(0, e, variant("b", "data: 1\nforged"), variant("a", "data: 2\ndata: 3\n"), variant("a", "data"), variant("a", ""))
	if after := r.everything(); after != before || strings.Contains(r.rows(`SELECT CAST(text AS TEXT) FROM payload_texts`), "another") {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
	r.add(0, variant("a", "data: 1\ndata: 2\n"), e)
	if got := r.stored(e); string(got.ReplyBody) != "data: 1\ndata: 2\n" || got.Source != e.Source {
		t.Errorf("%+v", got)
	}
}

func TestAnImportAndACollectorMayBringTheSameEventsAtOnce(t *testing.T) {
	r := newRig(t)
	beside, err := storage.OpenForUpkeep(t.Context(), r.dir)
	r.must(err)
	defer beside.Close()
	var events []*capture.Event
	for i := range 60 {
		events = append(events, event("a", "192.0.2.1", time.Duration(i), fmt.Sprint(escape, "#", i%20)))
	}
	var total atomic.Int64
	var both sync.WaitGroup
	for _, in := range []*Intake{r.Intake, New(Config{Store: beside})} {
		both.Go(func() {
			for i := 0; i < len(events); i += 10 {
				added, err := in.Add(t.Context(), events[i:i+10])
				if total.Add(int64(added)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	both.Wait()
	if got := r.rows(`SELECT (SELECT sum(count) FROM payloads), sum(events), sum(exploits) FROM rollup_activity`); got != "[60 60 60]" || total.Load() != 60 {
		t.Errorf("added %d, counted %s", total.Load(), got)
	}
}

func TestARemovedEventDoesNotComeBack(t *testing.T) {
	r := newRig(t)
	e := event("a", "192.0.2.1", 0)
	r.add(1, e)
	keeper := r.store.Parts().Retention.Keep(retention.Limits{Budget: 64 << 20, MaxAge: time.Hour})
	for more := true; more; {
		var err error
		more, err = keeper.Tidy(t.Context())
		r.must(err)
	}
	r.add(0, e)
	if got := r.rows(`SELECT count(*) FROM events`); got != "[0]" {
		t.Error(got)
	}
}

func TestAPayloadIsAnalysedOnce(t *testing.T) {
	r := newRig(t)
	pool := workertest.Start(t, r.store.State(worker.ShelfName))
	for range 2 {
		r.restart()
		e := event("b", "192.0.2.1", 0, escape, "good morning")
		if r.add(2, event("a", "192.0.2.1", 0, escape), e); r.stored(e).Verdict != capture.Exploit {
			t.Error("no verdict")
		}
	}
	if jobs := pool.Status().Jobs; jobs != 2 {
		t.Errorf("%d jobs for 2 payloads", jobs)
	}
}

func TestAPayloadThatEndsAWorkerMarksEachOfItsEvents(t *testing.T) {
	const killer = "print('harmless to the scan')"
	r := newRig(t)
	shelf := r.store.State(worker.ShelfName)
	workertest.Condemn(t, shelf, killer)
	workertest.Start(t, shelf)
	first, innocent := event("a", "192.0.2.1", 0, killer), event("a", "192.0.2.1", 0, escape)
	r.add(2, first, innocent)
	later, marked := event("b", "192.0.2.1", 0, escape, killer), event("b", "192.0.2.1", 0, killer)
	marked.Fault, marked.Findings = capture.FaultWorkerTimeout, []capture.Finding{worker.Finding}
	r.add(2, later, marked)

	for e, fault := range map[*capture.Event]capture.Fault{
		first: capture.FaultWorkerCrash, later: capture.FaultWorkerCrash, marked: capture.FaultWorkerTimeout,
	} {
		got := r.stored(e)
		if got.Fault != fault || got.Verdict != capture.Exploit || !slices.Equal(got.Findings, marked.Findings) {
			t.Errorf("fault %q, verdict %s, findings %v", got.Fault, got.Verdict, got.Findings)
		}
	}
	if a := r.stored(first).Submissions[0].Payload.Analysis; !a.Partial || a.Version != classify.Version {
		t.Errorf("%+v", a)
	}
	if got := r.stored(innocent); got.Fault != "" || len(got.Findings) > 0 || first.Fault != "" {
		t.Errorf("the mark has spread: %q, %v, %q", got.Fault, got.Findings, first.Fault)
	}
}

func TestWithoutWorkersABatchIsLeftForAnotherTry(t *testing.T) {
	slow.Test(t)
	r := newRig(t)
	shelf, e := r.store.State(worker.ShelfName), event("a", "192.0.2.1", 0, escape)
	workertest.Start(t, shelf).Stop()
	if added, err := r.Add(t.Context(), []*capture.Event{e}); added != 0 || !errors.Is(err, ErrNoWorker) {
		t.Fatalf("added %d: %v", added, err)
	}
	workertest.Start(t, shelf)
	if r.add(1, e); r.stored(e).Verdict != capture.Exploit {
		t.Error("no verdict")
	}
}

func TestAWorkerKilledFromOutsideIsNotHeldAgainstThePayload(t *testing.T) {
	r := newRig(t)
	r.analyse = func(*worker.Client, string) (capture.Analysis, error) {
		r.analyse = (*worker.Client).Analyze
		return capture.Analysis{Version: classify.Version - 1}, &worker.Loss{Cause: worker.CauseKilled}
	}
	e := event("a", "192.0.2.1", 0, escape)
	r.add(1, e)
	if got := r.stored(e); got.Verdict != capture.Exploit || got.Fault != "" || len(got.Findings) > 0 {
		t.Errorf("verdict %s, fault %q, findings %v", got.Verdict, got.Fault, got.Findings)
	}
}

func BenchmarkDistinctPayloads(b *testing.B) {
	r := newRig(b)
	_, err := worker.Start(worker.Config{}) // as a collector does
	r.must(err)
	b.ResetTimer()
	const batch = 500
	for n := 0; n < b.N; n += batch {
		var events []*capture.Event
		for i := n; i < min(n+batch, b.N); i++ {
			text := fmt.Sprintf("x = %d\n%s", i, escape)
			e := event(fmt.Sprint("s", i%20), fmt.Sprint("192.0.2.", i%200), time.Duration(i)*time.Millisecond, text)
			e.Body = fmt.Appendf(nil, `{"code": %q}`, text)
			events = append(events, e)
		}
		r.add(len(events), events...)
	}
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "events/s")
}
