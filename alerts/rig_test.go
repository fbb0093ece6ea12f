package alerts

import (
	"bytes"
	"fmt"
	"log/slog"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/capture/geo"
	"antlion/internal/testkit/slacktest"
	"antlion/storage"
)

// A rig is an alerter between real SQLite and a stand-in for Slack. Its tests
// drive both halves by hand, on a clock of their own.
type rig struct {
	*Alerter
	pipeline // the first channel's
	t        testing.TB
	dir      string
	cfg      Config
	store    *storage.Store
	slack    *slacktest.Server
	log      bytes.Buffer
	now      time.Time
}

func withToken(r *rig) {
	r.cfg.Webhook, r.cfg.Token, r.cfg.Channel, r.cfg.APIURL = "", slacktest.Token, slacktest.Channel, r.slack.APIURL
}

func withWebhook(*rig) {}

func newRig(t testing.TB, prepare ...func(*rig)) *rig {
	r := &rig{t: t, dir: t.TempDir(), slack: slacktest.New(t), now: time.Now()}
	r.cfg = Config{Webhook: r.slack.WebhookURL, Sensor: "pit-1", Logger: slog.New(slog.NewTextHandler(&r.log, nil))}
	r.open()
	t.Cleanup(func() {
		r.store.Close()
		if strings.Contains(r.log.String(), slacktest.Secret) {
			t.Errorf("the secret is in the log:\n%s", &r.log)
		}
	})
	for _, f := range prepare {
		f(r)
	}
	r.start()
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) open() {
	var err error
	r.store, err = storage.Open(r.t.Context(), r.dir)
	r.must(err)
}

func (r *rig) start() {
	var err error
	r.Alerter, err = New(r.cfg, r.store)
	r.must(err)
	r.pipeline = r.pipelines[0]
}

func (r *rig) restart() {
	r.must(r.store.Close())
	r.open()
	r.start()
}

func (r *rig) save(events ...*capture.Event) {
	r.t.Helper()
	for _, e := range events {
		r.must(r.store.SaveEvent(r.t.Context(), e))
	}
}

// saveMany saves from many goroutines, so that commits are shared.
func (r *rig) saveMany(n int, event func(i int) *capture.Event) {
	const writers = 250
	var wg sync.WaitGroup
	for first := range writers {
		wg.Go(func() {
			for i := first; i < n; i += writers {
				if err := r.store.SaveEvent(r.t.Context(), event(i)); err != nil {
					r.t.Error(err)
				}
			}
		})
	}
	wg.Wait()
}

// watch moves the clock on and lets the watcher catch up.
func (r *rig) watch(after time.Duration) {
	r.t.Helper()
	r.now = r.now.Add(after)
	r.must(r.watcher.catchUp(r.t.Context(), func() time.Time { return r.now }))
}

// deliver watches, empties the outbox and returns the messages that arrived.
func (r *rig) deliver(after time.Duration) []slacktest.Message {
	r.t.Helper()
	before := len(r.slack.Messages())
	r.watch(after)
	for steps := 0; r.sender.step(r.t.Context()) > 0; steps++ {
		if steps > 2*maxOutbox {
			r.t.Fatalf("the outbox does not empty; log:\n%s", &r.log)
		}
	}
	return r.slack.Messages()[before:]
}

// expect delivers, and wants one message for each text, containing it.
func (r *rig) expect(after time.Duration, texts ...string) []slacktest.Message {
	r.t.Helper()
	got := r.deliver(after)
	if len(got) != len(texts) {
		r.t.Fatalf("got %d messages, want %q: %+v", len(got), texts, got)
	}
	for i, text := range texts {
		wantText(r.t, got[i].Text, text)
	}
	return got
}

func wantText(t testing.TB, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("no %q in:\n%s", part, got)
		}
	}
}

const (
	alice = "203.0.113.7"
	bob   = "198.51.100.9"
)

func visit(source string) *capture.Event {
	from := netip.AddrPortFrom(netip.MustParseAddr(source), 40000)
	return &capture.Event{
		ID: uuid.Must(uuid.NewV7()), Time: time.Now(), Sensor: "pit-1", Persona: "litellm",
		Source: from, Peer: from, Local: netip.MustParseAddrPort("192.0.2.1:4000"),
		Geo:    geo.Location{Country: "SE", City: "Linköping", ASN: 64500, Org: "Example Net"},
		Method: "POST", Target: "/guardrails/test_custom_code", Head: []byte("POST / HTTP/1.1\r\n\r\n"),
		Status: 200, Verdict: capture.Benign,
	}
}

func attack(source, family, text string) *capture.Event {
	e := visit(source)
	e.Verdict, e.Severity, e.CVEs = capture.Exploit, capture.SeverityHigh, []string{"CVE-2099-0001"}
	e.Submissions = []capture.Submission{{Field: "body.custom_code", Payload: &capture.Payload{
		Hash: capture.HashOf(text), Text: text,
		Analysis: capture.Analysis{
			Verdict: capture.Exploit, Severity: capture.SeverityHigh, Family: family,
			Techniques: []string{"frame-walk"}, Version: 1,
		},
	}}}
	return e
}

// numbered is an attack with a family of its own.
func numbered(source string, i int) *capture.Event {
	return attack(source, fmt.Sprint("f", i), fmt.Sprintf("echo(%d)", i))
}
