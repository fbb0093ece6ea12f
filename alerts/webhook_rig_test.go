package alerts

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync"

	"antlion/capture"
	"antlion/internal/config"
	"antlion/internal/personas"
	"antlion/internal/redact"
	"antlion/internal/testkit/slacktest"
)

// A hook is a rig's receiver of the signed webhook.
type hook struct {
	*rig
	mu       sync.Mutex
	status   func(body string) int // zero for success
	attempts []received
}

type received struct {
	record
	body   string
	status int
}

func newHook(r *rig, withSlack bool) *hook {
	h := &hook{rig: r, status: func(string) int { return 0 }}
	server := httptest.NewServer(h)
	r.t.Cleanup(server.Close)
	redactor, err := redact.New(r.t.Context(), r.store.Secret(), r.store.Parts().Search, r.store.Parts().Sensors,
		config.Settings{Name: "pit-1"}, personas.Redaction())
	r.must(err)
	r.cfg.SignedWebhook = SignedWebhook{URL: server.URL + "/in/" + slacktest.Secret, Secret: "raw-" + slacktest.Secret}
	r.cfg.Guard = Guard{
		Reload: redactor.Reload, Text: redactor.Safe,
		Request: func(e *capture.Event) (string, []capture.Payload) {
			safe, err := redactor.Request(r.t.Context(), e)
			r.must(err)
			return safe.Head, safe.Payloads
		},
		Fetchable: func(url string) bool { return !strings.Contains(url, "refused") },
		Allowed:   func(netip.Addr) bool { return false },
	}
	if !withSlack {
		r.cfg.Webhook = ""
	}
	r.start()
	return h
}

func (h *hook) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	defer h.mu.Unlock()
	body, _ := io.ReadAll(r.Body)
	got := received{body: string(body), status: cmp.Or(h.status(string(body)), http.StatusNoContent)}
	if err := json.Unmarshal(body, &got.record); err != nil || got.Version != recordVersion || got.ID != r.Header.Get("Webhook-Id") {
		h.t.Errorf("not a record with the header's id (%v): %s", err, body)
	}
	if r.Header.Get("Webhook-Signature") != h.cfg.SignedWebhook.sign(got.ID, r.Header.Get("Webhook-Timestamp"), body) {
		h.t.Errorf("a bad signature on %s", body)
	}
	h.attempts = append(h.attempts, got)
	w.Header().Set("Location", "/elsewhere")
	if got.status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "42")
	}
	w.WriteHeader(got.status)
}

func (h *hook) answer(status func(body string) int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.status = status
}

// take returns the attempts since it was last called.
func (h *hook) take() (got []received) {
	h.mu.Lock()
	defer h.mu.Unlock()
	got, h.attempts = h.attempts, nil
	return got
}

// drain makes the webhook the rig's channel, delivers, and returns the accepted bodies by type.
func (h *hook) drain() map[string][]string {
	h.t.Helper()
	h.pipeline = h.pipelines[len(h.pipelines)-1]
	h.deliver(0)
	bodies := map[string][]string{}
	for _, got := range h.take() {
		if got.status == http.StatusNoContent {
			bodies[got.Type] = append(bodies[got.Type], got.body)
		}
	}
	return bodies
}

// staging is an attack of one family that names URLs.
func staging(source string, urls ...string) *capture.Event {
	e := attack(source, "loader", "echo("+strings.Join(urls, " ")+")")
	e.Submissions[0].Payload.Analysis.Indicators = urls
	return e
}
