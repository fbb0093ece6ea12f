// Package slacktest is a stand-in for Slack on a loopback port. It serves an
// incoming webhook and chat.postMessage, and can be told to fail. A message that
// breaks Slack's documented limits, or could unfurl, mention, or link to anything
// but a page of the console, is refused and fails the test.
package slacktest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// The only credentials that the server accepts. Secret is part of both the
// token and the webhook's URL, so that a test can search output for it.
const (
	Secret  = "Stand1nSecretN0tReal"
	Token   = "xoxb-" + Secret
	Channel = "C0HONEYPOT"

	webhookPath = "/services/T0/B0/" + Secret
	patience    = 30 * time.Second
)

// A Message is a post that the server accepted.
type Message struct {
	Time     time.Time
	TS       string // its id
	ThreadTS string // the id of the message that it replies to
	// Text is the notification, then the text of each block, a line apart.
	Text string
	Link string // to the console, if there is one
}

// A Failure is an answer given instead of accepting a post.
type Failure struct {
	// Status is the HTTP status. With 200, Code is sent as an API error. With
	// zero, the connection is dropped.
	Status     int
	Code       string // such as "no_service"
	RetryAfter string
	Location   string
}

// A Server is a running stand-in.
type Server struct {
	WebhookURL, APIURL string

	t        testing.TB
	mu       sync.Mutex
	messages []Message
	requests int
	next     []Failure
	outage   *Failure
}

// New starts a server that stops when the test ends.
func New(t testing.TB) *Server {
	s := &Server{t: t}
	server := httptest.NewServer(http.HandlerFunc(s.serve))
	t.Cleanup(server.Close)
	s.WebhookURL, s.APIURL = server.URL+webhookPath, server.URL+"/api/"
	return s
}

// FailNext answers the next requests with these failures, one each.
func (s *Server) FailNext(failures ...Failure) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.next = append(s.next, failures...)
}

// Fail answers every request with f until [Server.Recover].
func (s *Server) Fail(f Failure) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.outage = &f
}

// Recover ends all failures.
func (s *Server) Recover() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.outage, s.next = nil, nil
}

// Requests counts the requests so far, refused ones included.
func (s *Server) Requests() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests
}

// Messages returns the accepted messages, oldest first.
func (s *Server) Messages() []Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.messages)
}

// Wait returns the messages once there are at least n.
func (s *Server) Wait(n int) []Message {
	s.t.Helper()
	s.await(fmt.Sprintf("%d messages", n), func() bool { return len(s.Messages()) >= n })
	return s.Messages()
}

// WaitFor returns the first message that contains text, once there is one.
func (s *Server) WaitFor(text string) Message {
	s.t.Helper()
	find := func() int {
		return slices.IndexFunc(s.Messages(), func(m Message) bool { return strings.Contains(m.Text, text) })
	}
	s.await(fmt.Sprintf("a message with %q", text), func() bool { return find() >= 0 })
	return s.Messages()[find()]
}

// WaitRequests returns once n requests have arrived, accepted or not.
func (s *Server) WaitRequests(n int) {
	s.t.Helper()
	s.await(fmt.Sprintf("%d requests", n), func() bool { return s.Requests() >= n })
}

func (s *Server) await(what string, done func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.t.Fatalf("Slack did not get %s within %v; it has %+v", what, patience, s.Messages())
		}
	}
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests++
	switch {
	case len(s.next) > 0:
		f := s.next[0]
		s.next = s.next[1:]
		f.write(w)
	case s.outage != nil:
		s.outage.write(w)
	case r.Method == http.MethodPost && r.URL.Path == webhookPath:
		s.serveWebhook(w, r)
	case r.Method == http.MethodPost && r.URL.Path == "/api/chat.postMessage":
		s.serveAPI(w, r)
	default:
		Failure{Status: http.StatusNotFound, Code: "no_service"}.write(w)
	}
}

func (s *Server) serveWebhook(w http.ResponseWriter, r *http.Request) {
	var p post
	err := json.NewDecoder(r.Body).Decode(&p)
	if _, ok := s.accept(p, err); !ok {
		Failure{Status: http.StatusBadRequest, Code: "invalid_payload"}.write(w)
		return
	}
	fmt.Fprint(w, "ok")
}

func (s *Server) serveAPI(w http.ResponseWriter, r *http.Request) {
	if r.FormValue("token") != Token && r.Header.Get("Authorization") != "Bearer "+Token {
		Failure{Status: http.StatusOK, Code: "invalid_auth"}.write(w)
		return
	}
	if r.FormValue("channel") != Channel {
		Failure{Status: http.StatusOK, Code: "channel_not_found"}.write(w)
		return
	}
	m, ok := s.accept(postFromForm(r.Form))
	if !ok {
		Failure{Status: http.StatusOK, Code: "invalid_blocks"}.write(w)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"ok":true,"channel":%q,"ts":%q}`, Channel, m.TS)
}

func (s *Server) accept(p post, err error) (Message, bool) {
	if err == nil {
		err = p.check()
	}
	if err != nil {
		s.t.Errorf("Slack got a faulty message: %v\n%s", err, p.allText())
		return Message{}, false
	}
	m := Message{
		Time:     time.Now(),
		TS:       fmt.Sprintf("1700000000.%06d", len(s.messages)+1),
		ThreadTS: p.ThreadTS,
		Text:     p.allText(),
		Link:     strings.Join(linksOf(p.Blocks), ""),
	}
	s.messages = append(s.messages, m)
	return m, true
}

func (f Failure) write(w http.ResponseWriter) {
	if f.RetryAfter != "" {
		w.Header().Set("Retry-After", f.RetryAfter)
	}
	if f.Location != "" {
		w.Header().Set("Location", f.Location)
	}
	switch f.Status {
	case 0:
		panic(http.ErrAbortHandler)
	case http.StatusOK:
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"ok":false,"error":%q}`, f.Code)
	default:
		w.WriteHeader(f.Status)
		fmt.Fprint(w, f.Code)
	}
}
