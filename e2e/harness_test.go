package e2e

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"antlion/internal/testkit/slow"
)

// patience is how long a test waits for something that should happen at once.
const patience = time.Minute

var binary string

func TestMain(m *testing.M) {
	// These need no binary, which takes long to link. The scripts of cmd/antlion run the command under -short.
	if slow.AllBut("TestDocs", "TestTheAPICheck") {
		m.Run()
		return
	}
	dir, err := os.MkdirTemp("", "antlion-e2e")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "antlion")
	args := append(append([]string{"build", "-o", binary}, buildFlags...), "antlion/cmd/antlion")
	if out, err := exec.Command("go", args...).CombinedOutput(); err != nil {
		panic(fmt.Sprintf("go build: %v\n%s", err, out))
	}
	m.Run()
}

// command ignores the ANTLION_* variables of whoever runs the tests.
func command(env []string, args ...string) *exec.Cmd {
	cmd := exec.Command(binary, args...)
	cmd.Env = append([]string{"GORACE=atexit_sleep_ms=0 halt_on_error=1"}, env...)
	return cmd
}

func run(t *testing.T, args ...string) (stdout, stderr string, status int) {
	t.Helper()
	cmd := command(nil, args...)
	var out, errOut bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &errOut
	if err := cmd.Run(); err != nil && !errors.As(err, new(*exec.ExitError)) {
		t.Fatal(err)
	}
	return out.String(), errOut.String(), cmd.ProcessState.ExitCode()
}

// An output can be read while a process writes to it.
type output struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buf.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buf.String()
}

// A sensor is a running "antlion serve".
type sensor struct {
	t              *testing.T
	data           string
	cmd            *exec.Cmd
	stdout, stderr output
	urls           map[string]string // by persona
	console, feeds string
	client         *http.Client
}

var (
	freePorts   = []string{"--litellm-port", "0", "--agenta-port", "0", "--smolagents-port", "0", "--console", "127.0.0.1:0"}
	listenLines = regexp.MustCompile(`(?m)^  (\w+) +(https?://\S+)$`)
)

// startSensor trusts loopback as a proxy, so that a test can be any visitor.
func startSensor(t *testing.T, data string, env []string, flags ...string) *sensor {
	t.Helper()
	return startProgram(t, binary, data, env, flags...)
}

func startProgram(t *testing.T, program, data string, env []string, flags ...string) *sensor {
	t.Helper()
	s := &sensor{t: t, data: data, urls: map[string]string{}}
	s.client = &http.Client{Timeout: patience, Transport: &http.Transport{MaxIdleConnsPerHost: 64}}
	args := append([]string{"serve", "--data", data, "--trusted-proxy", "127.0.0.1", "--pace=false"}, freePorts...)
	s.cmd = command(env, append(args, flags...)...)
	s.cmd.Path = program
	s.start()
	eventually(t, "the welcome", func() bool { return strings.Contains(s.stderr.String(), "curl ") })
	for _, m := range listenLines.FindAllStringSubmatch(s.stderr.String(), -1) {
		s.urls[m[1]] = m[2]
	}
	s.console, s.feeds = s.urls["console"], s.urls["feeds"]
	delete(s.urls, "feeds")
	delete(s.urls, "console")
	return s
}

func (s *sensor) start() {
	t := s.t
	t.Helper()
	s.cmd.Stdout, s.cmd.Stderr = &s.stdout, &s.stderr
	if err := s.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if s.cmd.ProcessState == nil {
			s.stop()
		}
		if t.Failed() {
			t.Logf("the sensor said:\n%s", s.stderr.String())
		}
	})
}

func (s *sensor) stop() {
	s.t.Helper()
	_ = s.cmd.Process.Signal(syscall.SIGTERM)
	if err := s.cmd.Wait(); err != nil {
		s.t.Errorf("after SIGTERM: %v", err)
	}
}

func (s *sensor) kill() {
	_ = s.cmd.Process.Kill()
	_ = s.cmd.Wait()
}

func eventually(t *testing.T, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !happened(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

type reply struct {
	status int
	header http.Header
	body   string
}

// A visitor sends requests from one documentation address.
type visitor struct {
	*sensor
	addr string
}

func (s *sensor) visitor(addr string) visitor { return visitor{s, addr} }

// try sends a request whose headers are written "Name: value".
func (v visitor) try(method, persona, path, body string, headers ...string) (reply, error) {
	req, err := http.NewRequest(method, v.urls[persona]+path, strings.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("X-Forwarded-For", v.addr)
	for _, h := range headers {
		name, value, _ := strings.Cut(h, ": ")
		req.Header.Set(name, value)
	}
	resp, err := v.client.Do(req)
	if err != nil {
		return reply{}, err
	}
	defer resp.Body.Close()
	b, err := io.ReadAll(resp.Body)
	return reply{resp.StatusCode, resp.Header, string(b)}, err
}

func (v visitor) send(method, persona, path, body string, headers ...string) reply {
	v.t.Helper()
	r, err := v.try(method, persona, path, body, headers...)
	if err != nil {
		v.t.Fatal(err)
	}
	return r
}

func quote(text string) string {
	b, _ := json.Marshal(text)
	return string(b)
}

func guardrailBody(code string) string {
	return `{"custom_code": ` + quote(code) + `, "test_input": {"texts": ["hello"]}}`
}

func (v visitor) testGuardrail(code string) reply {
	v.t.Helper()
	return v.send("POST", "litellm", "/guardrails/test_custom_code", guardrailBody(code), "Authorization: Bearer sk-1234")
}

// agentaKey signs up and makes an API key.
func (v visitor) agentaKey() string {
	v.t.Helper()
	signUp := v.send("POST", "agenta", "/api/auth/signup",
		`{"formFields": [{"id": "email", "value": "visitor@example.com"}, {"id": "password", "value": "Passw0rd123"}]}`)
	made := v.send("POST", "agenta", "/api/keys", "", "Authorization: Bearer "+signUp.header.Get("St-Access-Token"))
	var key string
	if err := json.Unmarshal([]byte(made.body), &key); err != nil {
		v.t.Fatalf("sign-up gave %s, then %s", signUp.body, made.body)
	}
	return key
}

func (v visitor) runEvaluator(key, code string) reply {
	v.t.Helper()
	return v.send("POST", "agenta", "/api/evaluators/auto_custom_code_run/run",
		`{"inputs": {"app_config": {}, "prediction": "Paris", "ground_truth": "Paris"}, "settings": {"code": `+quote(code)+`}}`,
		"Authorization: ApiKey "+key)
}

func (v visitor) chat(message string) reply {
	v.t.Helper()
	return v.send("POST", "smolagents", "/chat", `{"message": `+quote(message)+`}`)
}

// The JSON that scripts depend on.
type (
	event struct {
		ID, Sensor, Persona, Method, Target, Verdict string
		SourceIP                                     string `json:"source_ip"`
		Status                                       int
		Truncated                                    bool
		CVEs, Payloads, Honeytokens                  []string
		Geo                                          struct {
			Country, City, Org string
			ASN                int
		}
	}
	payload struct {
		SHA256, Text, Verdict, Severity, Family   string
		Count                                     int
		Techniques, Intents, Commands, Indicators []string
	}
)

func list[T any](s *sensor, what string, query []string) []T {
	s.t.Helper()
	stdout, stderr, status := run(s.t, append([]string{what, "--data", s.data, "--json", "--limit", "0"}, query...)...)
	if status != 0 {
		s.t.Fatalf("antlion %s: %s", what, stderr)
	}
	var items []T
	for line := range strings.Lines(stdout) {
		var item T
		if err := json.Unmarshal([]byte(line), &item); err != nil {
			s.t.Fatalf("%v in %s", err, line)
		}
		items = append(items, item)
	}
	return items
}

func (s *sensor) events(query ...string) []event {
	s.t.Helper()
	return list[event](s, "events", query)
}

func (s *sensor) payloads(query ...string) []payload {
	s.t.Helper()
	return list[payload](s, "payloads", query)
}

func hash(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
