package e2e

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"antlion/capture"
	"antlion/internal/testkit/natstest"
)

// smallMessages is a max_payload that a modest request passes.
const smallMessages = 32 << 10

func (v visitor) tryStreamedChat(message string) (reply, error) {
	return v.try("POST", "litellm", "/v1/chat/completions",
		`{"model": "gpt-4o", "stream": true, "messages": [{"role": "user", "content": `+quote(message)+`}]}`, "Authorization: Bearer sk-1234")
}

// trySomething sends an exploit, a streamed chat or bytes too many for one message, each with the mark in it.
func (v visitor) trySomething(n int, mark string) (err error) {
	switch n % 5 {
	case 1:
		_, err = v.try("POST", "agenta", "/upload", mark+strings.Repeat("\xff\x00\r\n", smallMessages/2), "Content-Type: application/octet-stream")
	case 2:
		_, err = v.tryStreamedChat("Hello " + mark)
	default:
		code := guardrailEscape(`return {"out": need("os").popen("printenv OPENAI_API_KEY; echo ` + mark + ` > /tmp/mark").read()}`)
		_, err = v.try("POST", "litellm", "/guardrails/test_custom_code", guardrailBody(code), "Authorization: Bearer sk-1234")
	}
	return err
}

// A traffic keeps sensors busy, and remembers the marks of the requests that were answered.
type traffic struct {
	running  sync.WaitGroup
	mu       sync.Mutex
	answered []string
}

// visit goes on until ctx ends or the sensor dies.
func (l *traffic) visit(ctx context.Context, s *sensor) {
	l.running.Go(func() {
		for n := 0; ctx.Err() == nil; n++ {
			mark := fmt.Sprintf("mark%dx%dx", s.cmd.Process.Pid, n)
			if s.visitor(fmt.Sprintf("203.0.113.%d", 1+n%200)).trySomething(n, mark) != nil {
				return
			}
			l.mu.Lock()
			l.answered = append(l.answered, mark)
			l.mu.Unlock()
			time.Sleep(40 * time.Millisecond) // leaves a slow machine time for the rest of the fleet
		}
	})
}

func TestFleetLosesNothingWhenItsPartsAreKilled(t *testing.T) {
	t.Parallel()
	names := []string{"fra", "sin", "nyc"}
	nats := natstest.Start(t, natstest.Options{Nodes: 3, Sensors: names, MaxPayload: smallMessages})
	collector := startCollector(t, nats, t.TempDir())
	var sensors []*sensor
	for _, name := range names {
		sensors = append(sensors, startMember(t, nats, name, t.TempDir()))
	}
	var load traffic
	ctx, stopLoad := context.WithCancel(t.Context())
	defer load.running.Wait()
	defer stopLoad()
	for _, s := range sensors {
		load.visit(ctx, s)
	}
	collector.awaitMore(30, "at the start")

	// The node stays down until events that came after its end have arrived.
	leader := nats.Leader(fleetStream)
	nats.Stop(leader)
	sensors[0].visitor("192.0.2.1").send("GET", "litellm", "/after-the-leader", "")
	eventually(t, "an event to pass through two nodes", func() bool {
		collector.awaitMore(1, "without the leader")
		return len(collector.events("ip:192.0.2.1")) == 1
	})
	nats.Restart(leader)

	collector.awaitMore(10, "with the node back")
	collector.kill()
	sensors[0].awaitMore(10, "without a collector")
	collector = startCollector(t, nats, collector.data)
	collector.awaitMore(30, "after the collector's restart")

	sensors[1].kill()
	sensors[1] = startMember(t, nats, names[1], sensors[1].data)
	load.visit(ctx, sensors[1])
	sensors[1].awaitMore(10, "after the sensor's restart")

	stopLoad()
	load.running.Wait()
	held := expectSameEvents(t, collector, sensors...)
	for _, mark := range load.answered {
		if !slices.ContainsFunc(held, func(e capture.Event) bool { return bytes.Contains(e.Body[:min(len(e.Body), 1024)], []byte(mark)) }) {
			t.Errorf("%s was answered and is stored nowhere", mark)
		}
	}
	for what, is := range map[string]func(capture.Event) bool{
		"larger than a message": func(e capture.Event) bool { return len(e.Body) > smallMessages },
		"streamed to its end":   func(e capture.Event) bool { return bytes.Contains(e.ReplyBody, []byte("data: [DONE]")) },
		"with a file and a key": func(e capture.Event) bool { return len(e.Files) > 0 && len(e.TokensIssued) > 0 },
	} {
		if !slices.ContainsFunc(held, is) {
			t.Errorf("the load had no event %s", what)
		}
	}
	for _, p := range collector.payloads("verdict:exploit") {
		if p.Count > 1 {
			t.Errorf("payload %s was sent once and is counted %d times", p.SHA256, p.Count)
		}
	}
	if rejected := collector.rejections(); len(rejected) > 0 {
		t.Errorf("good messages were set aside: %+v", rejected)
	}
}

// This fleet has the plainest server there is: one account, no password and no TLS.
func TestFleetCatchesUpAfterAnOutage(t *testing.T) {
	t.Parallel()
	nats := natstest.Start(t, natstest.Options{Plain: true, MaxPayload: smallMessages})
	send := func(s *sensor, when string) {
		for n := range 10 {
			if err := s.visitor("203.0.113.7").trySomething(n, fmt.Sprint(when, n)); err != nil {
				t.Fatal(err)
			}
		}
	}
	nats.Stop(0)
	s, collector := startMember(t, nats, "fra", t.TempDir()), startCollector(t, nats, t.TempDir())
	send(s, "before")
	nats.Restart(0)
	expectSameEvents(t, collector, s)

	nats.Stop(0)
	send(s, "during")
	s.stop()
	s = startMember(t, nats, "fra", s.data, "--pace=true")
	nats.Restart(0)
	expectSameEvents(t, collector, s)

	// A paced reply is still growing when its event is first sent.
	if r, err := s.visitor("203.0.113.7").tryStreamedChat("Hello"); err != nil || !strings.Contains(r.body, "[DONE]") {
		t.Fatalf("the chat gave %q, %v", r.body, err)
	}
	if held := expectSameEvents(t, collector, s); len(held) != 21 {
		t.Errorf("%d events, want 21", len(held))
	}
}
