package e2e

import (
	"database/sql"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	_ "github.com/mattn/go-sqlite3"

	"antlion/internal/testkit/slacktest"
)

func TestSIGKILLUnderLoadLosesNoAnsweredRequest(t *testing.T) {
	t.Parallel()
	const rounds, clients, perRound = 3, 16, 300
	data := t.TempDir()
	var answered sync.Map // target to code
	var next atomic.Int64

	for range rounds {
		s := startSensor(t, data, nil)
		var replies atomic.Int64
		var load sync.WaitGroup
		for range clients {
			load.Go(func() {
				for {
					n := next.Add(1)
					target := "/guardrails/test_custom_code?n=" + strconv.FormatInt(n, 10)
					code := fmt.Sprintf("%s# %d", frameWalk, n/2)
					r, err := s.visitor("203.0.113.7").try("POST", "litellm", target, guardrailBody(code), "Authorization: Bearer sk-1234")
					if r.status != 0 {
						answered.Store(target, code)
						replies.Add(1)
					}
					if err != nil {
						return
					}
				}
			})
		}
		eventually(t, "load", func() bool { return replies.Load() >= perRound })
		s.kill()
		load.Wait()
	}

	s := startSensor(t, data, nil)
	stored := map[string]event{}
	for _, e := range s.events() {
		stored[e.Target] = e
	}
	for target, code := range answered.Range {
		if e := stored[target.(string)]; e.Status != 200 || !slices.Equal(e.Payloads, []string{hash(code.(string))}) {
			t.Fatalf("%s was answered, but the store has %+v", target, e)
		}
	}
	for _, p := range s.payloads() {
		if p.Verdict != "exploit" {
			t.Fatalf("a payload caught mid-request was left as %+v", p)
		}
	}
}

func TestAStoreThatCannotWriteGivesThe500AndAnAlert(t *testing.T) {
	t.Parallel()
	slack := slacktest.New(t)
	s := startSensor(t, t.TempDir(), []string{"ANTLION_SLACK_WEBHOOK=" + slack.WebhookURL})
	db, err := sql.Open("sqlite3", filepath.Join(s.data, "antlion.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	execute := func(statement string) {
		if _, err := db.Exec(statement); err != nil {
			t.Fatal(err)
		}
	}
	v := s.visitor("203.0.113.7")

	execute(`CREATE TRIGGER broken BEFORE INSERT ON events BEGIN SELECT RAISE(ABORT, 'no room left'); END`)
	for persona := range s.urls {
		if r := v.send("GET", persona, "/api/health", ""); r.status != 500 || strings.Contains(r.body, "no room") {
			t.Errorf("%s answered %d %s", persona, r.status, r.body)
		}
	}
	slack.WaitFor("no room left")

	execute(`DROP TRIGGER broken`)
	if r := v.testGuardrail(frameWalk); r.status != 200 || len(s.events()) != 1 {
		t.Errorf("after the fault ended: %d %s", r.status, r.body)
	}
}

func TestAlertsAndAccountsOutliveAnOutageAndAKill(t *testing.T) {
	t.Parallel()
	slack, data := slacktest.New(t), t.TempDir()
	env := []string{"ANTLION_SLACK_WEBHOOK=" + slack.WebhookURL}
	slack.Fail(slacktest.Failure{Status: 503})
	first := startSensor(t, data, env)
	key := first.visitor("203.0.113.7").agentaKey()
	first.visitor("203.0.113.7").testGuardrail(frameWalk)
	slack.WaitRequests(1)
	first.kill()

	slack.Recover()
	second := startSensor(t, data, env)
	slack.WaitFor("frame-walk")
	if r := second.visitor("198.51.100.1").runEvaluator(key, "def evaluate(a, b, c, d):\n    return 1.0\n"); r.body != `{"outputs":{"score":1.0}}` {
		t.Errorf("the key from before the restart got %d %s", r.status, r.body)
	}
}

func TestStartUpNamesWhatIsInTheWay(t *testing.T) {
	t.Parallel()
	running := startSensor(t, t.TempDir(), nil)
	_, stderr, status := run(t, append([]string{"serve", "--data", running.data}, freePorts...)...)
	if status != 2 || !strings.Contains(stderr, "another running sensor") {
		t.Errorf("a second sensor: status %d, %s", status, stderr)
	}

	_, port, _ := net.SplitHostPort(strings.TrimPrefix(running.urls["agenta"], "http://"))
	fresh := filepath.Join(t.TempDir(), "data")
	_, stderr, status = run(t, slices.Concat([]string{"serve", "--data", fresh}, freePorts, []string{"--agenta-port", port})...)
	if status != 2 || !strings.Contains(stderr, port) || !strings.Contains(stderr, "--agenta-port") {
		t.Errorf("a taken port: status %d, %s", status, stderr)
	}
	if _, err := os.Stat(fresh); err == nil {
		t.Error("a failed start made the data folder")
	}
}
