package emulators_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"time"

	"antlion/capture"
	"antlion/emulators"
	"antlion/internal/personas"
	"antlion/internal/text/pyjson"
	"antlion/storage"
)

// A sensor is one persona on a loopback port, with a real database.
type sensor struct {
	t     testing.TB
	addr  string
	store *storage.Store
	stop  func()
}

func start(t testing.TB, persona func(emulators.Env) capture.Decoy, dir string) *sensor {
	t.Helper()
	return startRecording(t, persona, dir, func(whole capture.RecorderConfig) capture.RecorderConfig {
		return capture.RecorderConfig{Store: whole.Store, FindTokens: whole.FindTokens}
	})
}

// startWhole starts a sensor that also classifies.
func startWhole(t testing.TB, p emulators.Persona, adjust func(*emulators.Env)) *sensor {
	t.Helper()
	persona := func(env emulators.Env) capture.Decoy {
		if env.Sandbox != nil {
			adjust(&env)
		}
		return p.New(env)
	}
	return startRecording(t, persona, t.TempDir(), func(c capture.RecorderConfig) capture.RecorderConfig { return c })
}

func startRecording(
	t testing.TB, persona func(emulators.Env) capture.Decoy, dir string,
	choose func(capture.RecorderConfig) capture.RecorderConfig,
) *sensor {
	t.Helper()
	store, err := storage.Open(t.Context(), dir)
	must(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	install, env := installed(t, persona, store.Secret(), store)
	server := &capture.Server{
		Recorder: capture.NewRecorder(choose(install.RecorderConfig(store))),
		// X-Forwarded-For lets a test be several visitors.
		TrustedProxies: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")},
	}
	decoy := persona(env)
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener, decoy) })
	stop := sync.OnceFunc(func() {
		must(t, server.Shutdown(context.Background()))
		serving.Wait()
		must(t, store.Close())
	})
	t.Cleanup(stop)
	return &sensor{t, listener.Addr().String(), store, stop}
}

func installed(
	t testing.TB, persona func(emulators.Env) capture.Decoy, secret []byte, store *storage.Store,
) (*emulators.Install, emulators.Env) {
	install := emulators.NewInstall(secret, nil, slog.New(slog.NewTextHandler(failOnWrite{t}, nil)), personas.All...)
	// Only a decoy knows its name, which chooses the sandbox.
	name := persona(emulators.Env{Secret: secret}).Name
	return install, install.Env(name, store.State("test"))
}

// failOnWrite makes a test fail if the sandbox logs a bug.
type failOnWrite struct{ t testing.TB }

func (w failOnWrite) Write(line []byte) (int, error) {
	w.t.Errorf("%s", line)
	return len(line), nil
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type reply struct {
	status int
	reason string
	header capture.Header
	body   string
	cut    bool // the stream ended without its last chunk
}

// wire spells a request. Each field is a whole "Name: value" line.
func wire(method, target, body string, fields ...string) string {
	head := strings.Join(append([]string{method + " " + target + " HTTP/1.1"}, fields...), "\r\n") + "\r\n"
	if !strings.Contains(head, "\r\nHost: ") {
		head += "Host: localhost\r\n"
	}
	if body != "" || method == http.MethodPost {
		head += fmt.Sprintf("Content-Length: %d\r\n", len(body))
	}
	return head + "\r\n" + body
}

func (s *sensor) get(target string, fields ...string) reply {
	s.t.Helper()
	return s.send(wire("GET", target, "", fields...))
}

func (s *sensor) post(target, body string, fields ...string) reply {
	s.t.Helper()
	return s.send(wire("POST", target, body, fields...))
}

func (s *sensor) send(request string) reply {
	s.t.Helper()
	r, readBody := s.open(request)
	return readBody(r)
}

// open sends a request on a new connection and reads the head of the reply.
func (s *sensor) open(request string) (head reply, readBody func(reply) reply) {
	s.t.Helper()
	conn, err := net.Dial("tcp", s.addr)
	must(s.t, err)
	s.t.Cleanup(func() { conn.Close() })
	must(s.t, conn.SetDeadline(time.Now().Add(30*time.Second)))
	_, err = io.WriteString(conn, request)
	must(s.t, err)

	var raw strings.Builder
	method, _, _ := strings.Cut(request, " ")
	response, err := http.ReadResponse(bufio.NewReader(io.TeeReader(conn, &raw)), &http.Request{Method: method}) //nolint:bodyclose // readBody or the clean-up closes it
	must(s.t, err)
	head = reply{status: response.StatusCode, reason: response.Status[4:]}
	lines, _, _ := strings.Cut(raw.String(), "\r\n\r\n")
	for _, line := range strings.Split(lines, "\r\n")[1:] {
		name, value, _ := strings.Cut(line, ":")
		head.header.Add(name, strings.TrimSpace(value))
	}
	return head, func(r reply) reply {
		s.t.Helper()
		defer conn.Close()
		defer response.Body.Close()
		body, err := io.ReadAll(response.Body)
		if r.body, r.cut = string(body), errors.Is(err, io.ErrUnexpectedEOF); !r.cut {
			must(s.t, err)
		}
		return r
	}
}

func (s *sensor) lastEvent() capture.Event {
	s.t.Helper()
	last, err := s.store.LastSeq(s.t.Context())
	must(s.t, err)
	events, err := s.store.EventsAfter(s.t.Context(), last-1, 1)
	must(s.t, err)
	return events[0]
}

// wantSubmitted checks that the last request was aimed at endpoint with exactly this code.
func (s *sensor) wantSubmitted(endpoint capture.Endpoint, field, code string) {
	s.t.Helper()
	e := s.lastEvent()
	if e.Endpoint != endpoint || len(e.Submissions) != 1 || e.Submissions[0].Field != field || e.Submissions[0].Payload.Text != code {
		s.t.Errorf("%s: endpoint %q with %+v, want %q with %q in %s", e.Target, e.Endpoint, e.Submissions, endpoint, code, field)
	}
}

func (r reply) want(t testing.TB, status int, part string) {
	t.Helper()
	if r.status != status || !strings.Contains(r.body, part) {
		t.Errorf("got %d %.600s\nwant %d with %s", r.status, r.body, status, part)
	}
}

func (r reply) wantField(t testing.TB, name, value string) {
	t.Helper()
	if got := r.header.Get(name); got != value {
		t.Errorf("%s: %q, want %q", name, got, value)
	}
}

func decode(t testing.TB, text string) any {
	t.Helper()
	v, err := pyjson.Decoder{}.Decode(text)
	if err != nil {
		t.Fatalf("%v in %.200q", err, text)
	}
	return v
}

func object(t testing.TB, pairs ...any) string {
	t.Helper()
	text, err := pyjson.Encoder{}.Append(nil, pyjson.Obj(pairs...))
	must(t, err)
	return string(text)
}
