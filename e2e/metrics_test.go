package e2e

import (
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"antlion/internal/testkit/slacktest"
)

func (s *sensor) getConsole(path, token string) (status int, body string) {
	s.t.Helper()
	req, err := http.NewRequest(http.MethodGet, s.console+path, nil)
	if err != nil {
		s.t.Fatal(err)
	}
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	resp, err := s.client.Do(req)
	if err != nil {
		s.t.Fatal(err)
	}
	defer resp.Body.Close()
	b, _ := io.ReadAll(resp.Body)
	return resp.StatusCode, string(b)
}

// scrape returns each sample's value, by its name and labels.
func (s *sensor) scrape() map[string]string {
	s.t.Helper()
	token := regexp.MustCompile(`login\?token=([^\s"]+)`).FindStringSubmatch(s.stderr.String())[1]
	status, body := s.getConsole("/metrics", token)
	if status != http.StatusOK {
		s.t.Fatalf("/metrics: %d %s", status, body)
	}
	samples := map[string]string{}
	for line := range strings.Lines(body) {
		if at := strings.LastIndexByte(line, ' '); line[0] != '#' {
			samples[line[:at]] = strings.TrimSpace(line[at:])
		}
	}
	return samples
}

func TestMetricsCountEventsForAnyToken(t *testing.T) {
	t.Parallel()
	s := startSensor(t, t.TempDir(), nil, "--max-disk", "1GiB")
	before := len(s.scrape())
	v := s.visitor("203.0.113.7")
	v.testGuardrail(frameWalk)
	v.testGuardrail(frameWalk)
	v.send("GET", "agenta", "/chosen-by-a-visitor", "")
	got := s.scrape()
	for name, want := range map[string]string{
		`antlion_events_total{persona="litellm",verdict="exploit"}`: "2", `antlion_events_total{persona="agenta",verdict="benign"}`: "1",
		`antlion_events_total{persona="smolagents",verdict="exploit"}`: "0", "antlion_store_writable": "1", "antlion_outbox_messages": "0",
		"antlion_disk_budget_bytes": "1.073741824e+09", "antlion_retention_removed_events_total": "0",
	} {
		if got[name] != want {
			t.Errorf("%s is %q, want %s", name, got[name], want)
		}
	}
	if len(got) != before+1 { // the time of the last event
		t.Errorf("visitors took the series from %d to %d", before, len(got))
	}
	feedToken, _, _ := run(t, "token", "create", "scraper", "--role", "feed", "--data", s.data)
	for token, want := range map[string]int{"": http.StatusUnauthorized, "wrong": http.StatusUnauthorized, strings.TrimSpace(feedToken): http.StatusOK} {
		if status, body := s.getConsole("/metrics", token); status != want || strings.Contains(body, "antlion_events") != (want == http.StatusOK) {
			t.Errorf("with the token %q: %d %.200s", token, status, body)
		}
	}
}

func TestLogsInJSONAreAllJSON(t *testing.T) {
	t.Parallel()
	type record struct {
		Time       time.Time
		Level, Msg string
		LoginLink  string `json:"login_link"`
		SourceIP   string `json:"source_ip"`
		Decoys     map[string][]string
	}
	parse := func(text string) map[string]record {
		records := map[string]record{}
		for line := range strings.Lines(text) {
			var r record
			if err := json.Unmarshal([]byte(line), &r); err != nil || r.Time.IsZero() || r.Level == "" {
				t.Fatalf("%v in %s", err, line)
			}
			records[r.Msg] = r
		}
		return records
	}
	s := &sensor{t: t, data: t.TempDir(), client: &http.Client{Timeout: patience}}
	args := append([]string{"serve", "--data", s.data, "--log-format", "json", "--log-level", "error"}, freePorts...)
	s.cmd = command(nil, args...)
	s.cmd.Stdout, s.cmd.Stderr = &s.stdout, &s.stderr
	if err := s.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer s.kill()
	eventually(t, "the welcome", func() bool { return strings.Contains(s.stderr.String(), `"listening"`) })
	welcome := parse(s.stderr.String())["listening"]
	if !strings.Contains(welcome.LoginLink, "/login?token=") {
		t.Errorf("no login link in %s", s.stderr.String())
	}
	s.urls = map[string]string{"litellm": welcome.Decoys["litellm"][0]}
	s.visitor("203.0.113.7").testGuardrail(frameWalk)
	for _, mistake := range [][]string{nil, {"--read-timeout", "soon"}} { // the first finds the folder in use
		if _, stderr, exit := run(t, append(args, mistake...)...); exit != 2 || parse(stderr)["cannot run"].Level != "ERROR" {
			t.Errorf("a start that fails gave %d: %s", exit, stderr)
		}
	}
	s.stop()
	if parse(s.stdout.String() + s.stderr.String())["exploit"].SourceIP != "127.0.0.1" {
		t.Errorf("no exploit in %s", s.stdout.String())
	}
}

func TestASummaryMissedWhileStoppedIsSentAtTheStart(t *testing.T) {
	t.Parallel()
	slack := slacktest.New(t)
	env, at := []string{"ANTLION_SLACK_WEBHOOK=" + slack.WebhookURL}, func(ago time.Duration) string { return time.Now().UTC().Add(-ago).Format("15:04") }
	s := startSensor(t, t.TempDir(), env, "--daily-summary", at(2*time.Hour))
	s.stop()
	startSensor(t, s.data, env, "--daily-summary", at(time.Hour))
	slack.WaitFor("Daily summary: no requests")
}
