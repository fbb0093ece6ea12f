package intake

import (
	"database/sql"
	"fmt"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"antlion/capture"
	"antlion/internal/testkit/slow"
	"antlion/internal/worker"
)

func TestAnEventFromTheFutureIsDatedByItsArrival(t *testing.T) {
	r, start := newRig(t), time.Now().Truncate(time.Microsecond)
	fast, far := event("a", "192.0.2.1", 0), event("taken", "192.0.2.1", 0, escape)
	fast.Time, far.Time = start.Add(maxLead-time.Hour), start.AddDate(100, 0, 0)
	r.add(2, fast, far)
	r.add(0, far)
	if got := r.stored(far).Time; got.Before(start) || got.After(time.Now()) || !r.stored(fast).Time.Equal(fast.Time) || far.Time.Year() < 2100 {
		t.Errorf("stored at %s and %s", got, r.stored(fast).Time)
	}
	if got, want := r.rows(`SELECT last_seen FROM payloads`), fmt.Sprint([]int64{r.stored(far).Time.UnixMicro()}); got != want {
		t.Errorf("the payload was last seen at %s, want %s", got, want)
	}
}

func TestASensorCannotInventListenersWithoutEnd(t *testing.T) {
	slow.Test(t)
	r := newRig(t)
	at := func(sensor, persona string, port int) *capture.Event {
		e := event(sensor, "192.0.2.1", 0)
		e.Persona, e.Local = persona, netip.AddrPortFrom(e.Local.Addr(), uint16(port))
		return e
	}
	var events []*capture.Event
	for i := range 4300 {
		events = append(events, at("taken", fmt.Sprint("p", i), i))
	}
	r.add(len(events), events...)
	known, honest := at("taken", "p7", 7), at("a", "litellm", 1)
	r.add(2, known, honest)
	if got := r.rows(`SELECT sensor, count(*) FROM listeners GROUP BY 1`); got != "[a 1]\n[taken 4161]" {
		t.Error(got)
	}
	for e, want := range map[*capture.Event]string{
		known: "p7 7", honest: "litellm 1", events[4095]: "p4095 4095", events[4096]: "p4096 0", events[4299]: "other 0",
	} {
		if got := r.stored(e); fmt.Sprint(got.Persona, " ", got.Local.Port()) != want {
			t.Errorf("%s at %s, want %s", got.Persona, got.Local, want)
		}
	}
}

func TestASensorCannotInventFindingsWithoutEnd(t *testing.T) {
	r := newRig(t)
	flagged := func(sensor string, n int) *capture.Event {
		e := event(sensor, "192.0.2.1", 0)
		for i := range 64 {
			e.Findings = append(e.Findings, capture.Finding{Name: fmt.Sprintf("f%060d", i), CVE: fmt.Sprintf("CVE-2026-%05d", n), Severity: capture.SeverityHigh})
		}
		return e
	}
	var events []*capture.Event
	for n := range 200 {
		events = append(events, flagged("taken", n))
	}
	r.add(len(events), events...)
	known, honest, thief := flagged("taken", 0), flagged("a", 999), flagged("taken", 998)
	thief.MarkTokenUse("token")
	r.add(3, known, honest, thief)
	if got := r.rows(`SELECT sum(length(findings)) / 100000 FROM outcomes`); got != "[10]" {
		t.Errorf("%s times 100 kB of findings", got)
	}
	for _, e := range []*capture.Event{known, honest} {
		if !slices.Equal(r.stored(e).Findings, e.Findings) {
			t.Errorf("the findings of %s changed", e.Sensor)
		}
	}
	for e, want := range map[*capture.Event]capture.Finding{
		events[199]: {Name: "other", Severity: capture.SeverityHigh}, thief: {Name: capture.FindingStolenKey, Severity: capture.SeverityCritical},
	} {
		if got := r.stored(e); !slices.Equal(got.Findings, []capture.Finding{want}) || len(got.CVEs) > 0 || got.Verdict != capture.Exploit {
			t.Errorf("%v, %v, %s", got.Findings, got.CVEs, got.Verdict)
		}
	}
}

func TestLargeAnalysesAreCommittedBeforeMoreAreMade(t *testing.T) {
	slow.Test(t)
	r := newRig(t)
	bulk := strings.Repeat("x", maxHeldBytes/wavePayloads/wavePayloads)
	var analyses atomic.Int64
	var before string
	r.analyse = func(c *worker.Client, text string) (capture.Analysis, error) {
		analyses.Add(1)
		a, err := c.Analyze(text)
		if text == "last" {
			before = r.rows(`SELECT count(*) FROM events`)
		} else if text != escape {
			a.Effects = slices.Repeat([]capture.Effect{{Detail: bulk}}, wavePayloads+2)
		}
		return a, err
	}
	events := []*capture.Event{event("a", "192.0.2.1", 0, escape)}
	for i := range wavePayloads - 1 {
		events = append(events, event("a", "192.0.2.1", 0, fmt.Sprint("large ", i)))
	}
	last := event("a", "192.0.2.1", 0, "last", escape)
	completed := *last
	completed.ReplyBody = []byte("data: 1\ndata: 2\n")
	r.add(wavePayloads+1, append(events, last, &completed)...)
	if before != fmt.Sprint([]int{wavePayloads}) || analyses.Load() != wavePayloads+1 {
		t.Errorf("%s events were stored before the last of %d analyses", before, analyses.Load())
	}
	if got := r.stored(last); got.Verdict != capture.Exploit || string(got.ReplyBody) != string(completed.ReplyBody) {
		t.Errorf("%s, %q", got.Verdict, got.ReplyBody)
	}
}

func TestADamagedAnalysisCostsNoEvent(t *testing.T) {
	r := newRig(t)
	r.add(1, event("a", "192.0.2.1", 0, escape))
	db, err := sql.Open("sqlite3", filepath.Join(r.dir, "antlion.db"))
	r.must(err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), `UPDATE payload_analyses SET analysis = '{'`)
	r.must(err)
	r.restart()
	r.add(1, event("b", "192.0.2.1", 0, escape))
	if got := r.rows(`SELECT verdict FROM events JOIN outcomes o ON o.id = outcome`); got != "[exploit]\n[exploit]" {
		t.Error(got)
	}
}
