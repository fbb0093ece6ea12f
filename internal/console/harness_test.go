package console

import (
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/internal/classify"
	"antlion/internal/classify/taxonomy"
	settings "antlion/internal/config"
	"antlion/internal/feeds"
	"antlion/internal/feeds/web"
	"antlion/internal/personas"
	"antlion/internal/worker"
	"antlion/internal/worker/colour"
	"antlion/storage"
)

// A site is a console over a real store.
type site struct {
	t      testing.TB
	dir    string
	store  *storage.Store
	server *httptest.Server
	// admin and read are the secrets of the tokens named "ada" and "rae".
	admin, read string
}

func newSite(t testing.TB, changes ...func(*Config)) *site {
	t.Helper()
	s := &site{t: t, dir: t.TempDir()}
	var err error
	s.store, err = storage.Open(t.Context(), s.dir)
	s.check(err)
	t.Cleanup(func() { s.check(s.store.Close()) })
	s.admin, s.read = s.token("ada", storage.RoleAdmin), s.token("rae", storage.RoleRead)

	config := Config{
		Store: s.store, Logger: slog.New(slog.NewTextHandler(t.Output(), nil)),
		Language: QueryLanguage([]string{"agenta", "litellm", "smolagents"}),
		Analyze:  worker.Analyzer("console"), Colour: colour.For("console"),
	}
	feed, err := feeds.Own(t.Context(), s.store, settings.Settings{Feeds: settings.Feeds{IncludePrivate: true}}, personas.Redaction())
	s.check(err)
	config.Feeds = web.New(feed, config.Language, config.Logger)
	for _, change := range changes {
		change(&config)
	}
	handler, err := New(config)
	s.check(err)
	s.server = httptest.NewServer(handler)
	t.Cleanup(s.server.Close)
	s.server.Client().CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return s
}

func (s *site) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) token(name string, role storage.Role) string {
	s.t.Helper()
	secret, err := s.store.CreateAccessToken(s.t.Context(), name, role)
	s.check(err)
	return secret
}

// save stores a request from 203.0.113.7 to LiteLLM that carries text, classified
// for real. An empty text gives a request without a payload.
func (s *site) save(text string, changes ...func(*capture.Event)) *capture.Event {
	s.t.Helper()
	source := netip.MustParseAddrPort("203.0.113.7:40000")
	e := &capture.Event{
		ID: uuid.Must(uuid.NewV7()), Time: time.Now(), Sensor: "test", Persona: "litellm",
		Source: source, Peer: source, Local: netip.MustParseAddrPort("192.0.2.1:4000"),
		Method: "POST", Target: "/guardrails/test_custom_code", UserAgent: "curl/8.5.0", Body: []byte(text),
		Status: http.StatusOK, ReplyHead: []byte("HTTP/1.1 200 OK\r\n\r\n"), ReplyBody: []byte(`{"success":true}`),
	}
	if text != "" {
		payload := &capture.Payload{Hash: capture.HashOf(text), Text: text, Analysis: classify.Analyze(text)}
		e.Endpoint, e.Submissions = capture.EndpointGuardrail, []capture.Submission{{Field: "body.custom_code", Payload: payload}}
	}
	for _, change := range changes {
		change(e)
	}
	if e.Head == nil {
		e.Head = fmt.Appendf(nil, "%s %s HTTP/1.1\r\nHost: example.com\r\nUser-Agent: %s\r\n\r\n", e.Method, e.Target, e.UserAgent)
	}
	e.Conclude(taxonomy.Attribute)
	s.check(s.store.SaveEvent(s.t.Context(), e))
	return e
}

type siteReply struct {
	status int
	header http.Header
	body   string
}

// do sends a request with a token, unless that is empty, and headers written
// "Name: value". It follows no redirect.
func (s *site) do(token, method, path, body string, headers ...string) siteReply {
	s.t.Helper()
	req, err := http.NewRequestWithContext(s.t.Context(), method, s.server.URL+path, strings.NewReader(body))
	s.check(err)
	if token != "" {
		req.Header.Set("Authorization", "Bearer "+token)
	}
	for _, h := range headers {
		name, value, _ := strings.Cut(h, ": ")
		req.Header.Set(name, value)
	}
	req.Host = req.Header.Get("Host")
	resp, err := s.server.Client().Do(req)
	s.check(err)
	defer resp.Body.Close()
	content, err := io.ReadAll(resp.Body)
	s.check(err)
	return siteReply{resp.StatusCode, resp.Header, string(content)}
}

// page gets a path as the admin, and wants status 200 and each of the texts.
func (s *site) page(path string, texts ...string) string {
	s.t.Helper()
	got := s.do(s.admin, http.MethodGet, path, "")
	if got.status != http.StatusOK {
		s.t.Fatalf("GET %s: status %d\n%s", path, got.status, got.body)
	}
	for _, text := range texts {
		if !strings.Contains(got.body, text) {
			s.t.Errorf("GET %s lacks %q:\n%s", path, text, got.body)
		}
	}
	return got.body
}

// json decodes the answer to a path below /api/v1.
func (s *site) json(path string, into any) {
	s.t.Helper()
	s.check(json.Unmarshal([]byte(s.page(apiRoot+path)), into))
}
