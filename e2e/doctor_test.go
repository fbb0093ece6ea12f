package e2e

import (
	"database/sql"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"antlion/internal/testkit/slacktest"
)

type checkup struct{ Check, Status, Detail, Fix string }

// doctor returns the statuses of the checks of each name, with spaces between.
func (s *sensor) doctor(wantExit int, flags ...string) (statuses map[string]string, all string) {
	s.t.Helper()
	stdout, stderr, exit := run(s.t, append([]string{"doctor", "--data", s.data, "--json"}, flags...)...)
	if exit != wantExit {
		s.t.Fatalf("doctor exited with %d, want %d:\n%s%s", exit, wantExit, stdout, stderr)
	}
	statuses = map[string]string{}
	for line := range strings.Lines(stdout) {
		var c checkup
		if err := json.Unmarshal([]byte(line), &c); err != nil || (c.Fix == "") != (c.Status == "ok") {
			s.t.Fatalf("%v in %s", err, line)
		}
		statuses[c.Check] = strings.TrimSpace(statuses[c.Check] + " " + c.Status)
	}
	return statuses, stdout
}

func (s *sensor) wantChecks(exit int, want map[string]string, flags ...string) (all string) {
	s.t.Helper()
	got, all := s.doctor(exit, flags...)
	for name, status := range want {
		if got[name] != status {
			s.t.Errorf("%s is %q, want %q:\n%s", name, got[name], status, all)
		}
	}
	return all
}

// execute reaches the database behind the sensor's back.
func (s *sensor) execute(statement string, results ...any) {
	s.t.Helper()
	db, err := sql.Open("sqlite3", filepath.Join(s.data, "antlion.db"))
	if err != nil {
		s.t.Fatal(err)
	}
	defer db.Close()
	if len(results) > 0 {
		err = db.QueryRow(statement).Scan(results...)
	} else {
		_, err = db.Exec(statement)
	}
	if err != nil {
		s.t.Fatal(err)
	}
}

func TestDoctorPassesALiveSensorAndLeavesNoTrace(t *testing.T) {
	t.Parallel()
	slack := slacktest.New(t)
	s := startSensor(t, t.TempDir(), []string{"ANTLION_SLACK_WEBHOOK=" + slack.WebhookURL})
	s.wantChecks(0, map[string]string{
		"sensor": "ok", "litellm": "ok", "agenta": "ok", "smolagents": "ok", "capture": "ok ok ok", "health": "ok", "slack": "warn", "bind": "warn",
	})
	s.wantChecks(0, map[string]string{"slack": "ok"}, "--test-alert")
	for _, table := range []string{"events", "payloads", "sources", "visits", "heads", "blobs", "rollup_activity", "rollup_techniques", "rollup_sources"} {
		var rows int
		if s.execute("SELECT count(*) FROM "+table, &rows); rows != 0 {
			t.Errorf("the probes left %d rows in %s", rows, table)
		}
	}
	if got := s.scrape()[`antlion_events_total{persona="litellm",verdict="exploit"}`]; got != "0" || s.stdout.String() != "" || len(slack.Messages()) != 1 {
		t.Errorf("the probes counted as %s exploits, printed %q and sent %+v", got, s.stdout.String(), slack.Messages())
	}
	if note, err := os.ReadFile(filepath.Join(s.data, "sensor.json")); err != nil || strings.Contains(string(note), slacktest.Secret) {
		t.Errorf("the note: %v\n%s", err, note)
	}

	// No cache may take the probe's payload for stored, and its looks must hide nobody.
	const code = "print(().__class__.__base__.__subclasses__())"
	s.visitor("203.0.113.7").send("GET", "litellm", "/health/liveliness", `{"code": `+quote(code)+`}`, "X-Request-Id: "+strings.Repeat("0", 112))
	if p := s.payloads(); len(p) != 1 || p[0].Text != code || p[0].Count != 1 || p[0].Verdict != "exploit" {
		t.Errorf("after a visitor sent the same: %+v", p)
	}
}

func TestDoctorProbesAmongVisitorsLoseNoEvent(t *testing.T) {
	t.Parallel()
	s := startSensor(t, t.TempDir(), nil, "--source-rate", "0")
	const visitors = 4
	stop, answered := make(chan struct{}), make(chan int)
	for range visitors {
		go func() {
			for n := 0; ; n++ {
				select {
				case <-stop:
				default:
					if r, err := s.visitor("203.0.113.7").try("GET", "litellm", "/health/liveliness", ""); err == nil && r.status == http.StatusOK {
						continue
					}
					n = -1 << 30
				}
				answered <- n
				return
			}
		}()
	}
	s.wantChecks(0, map[string]string{"capture": "ok ok ok"})
	close(stop)
	want := 0
	for range visitors {
		want += <-answered
	}
	var stored, counted int
	eventually(t, "the roll-ups", func() bool {
		s.execute("SELECT (SELECT count(*) FROM events), (SELECT ifnull(sum(events), 0) FROM rollup_activity)",
			&stored, &counted)
		return counted >= stored
	})
	if stored != want || counted != want {
		t.Errorf("%d were answered, %d stored and %d counted", want, stored, counted)
	}
}

func TestDoctorAndHealthFollowAFailingStore(t *testing.T) {
	t.Parallel()
	s := startSensor(t, t.TempDir(), nil)
	healthIs := func(status, exit int) bool {
		_, _, got := run(t, "health", "--data", s.data)
		answer, _ := s.getConsole("/healthz", "")
		return answer == status && got == exit
	}
	if !healthIs(http.StatusOK, 0) {
		t.Error("unhealthy at the start")
	}
	s.execute(`CREATE TRIGGER broken BEFORE INSERT ON events BEGIN SELECT RAISE(ABORT, 'no room left'); END`)
	s.wantChecks(1, map[string]string{"litellm": "fail", "capture": "fail fail fail", "health": "fail"})
	if _, body := s.getConsole("/healthz", ""); !healthIs(http.StatusServiceUnavailable, 1) || body != "failing\n" {
		t.Errorf("with a broken store, /healthz says %q", body)
	}
	if m := s.scrape(); m["antlion_store_writable"] != "0" || m["antlion_store_failures_total"] == "0" {
		t.Errorf("with a broken store: %v", m)
	}
	s.execute(`DROP TRIGGER broken`)
	eventually(t, "health to return without a visitor", func() bool { return healthIs(http.StatusOK, 0) })
	if events := s.events(); len(events) != 0 {
		t.Errorf("the trials left %+v", events)
	}
}

func TestDoctorSaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	slack := slacktest.New(t)
	s := startSensor(t, t.TempDir(), []string{"ANTLION_SLACK_WEBHOOK=" + slack.WebhookURL + "-mistyped"}, "--console", "off", "--confine=false")
	all := s.wantChecks(1, map[string]string{"slack": "fail", "health": "ok", "confinement": "warn warn"}, "--test-alert")
	if strings.Contains(all, slacktest.Secret) {
		t.Errorf("the secret is shown:\n%s", all)
	}
	s.kill()
	if all := s.wantChecks(1, map[string]string{"sensor": "fail"}); !strings.Contains(all, "stale") {
		t.Errorf("after a kill:\n%s", all)
	}
	var exits []int
	for _, args := range [][]string{{"health", "--data", s.data}, {"health", "--data", t.TempDir()}, {"doctor", "--data", t.TempDir()}} {
		_, _, exit := run(t, args...)
		exits = append(exits, exit)
	}
	if !slices.Equal(exits, []int{1, 1, 2}) {
		t.Errorf("without a sensor, the exits are %v", exits)
	}
}
