package capture_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"antlion/capture"
	"antlion/internal/testkit/slow"
)

// heldWork starts a sensor whose handler holds each request to /hold until the test ends.
func heldWork(t *testing.T) (s *sensor, held chan struct{}) {
	held = make(chan struct{}, 2)
	s = startSensor(t, options{
		server: func(s *capture.Server) { s.TrustedProxies = loopback },
		handler: func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/hold" {
				held <- struct{}{}
				<-t.Context().Done()
			}
			_, _ = io.WriteString(w, "served")
		},
	})
	return s, held
}

func postFrom(source, path, body string) string {
	return fmt.Sprintf("POST %s HTTP/1.1\r\nHost: h\r\nX-Forwarded-For: %s\r\nConnection: close\r\n"+
		"Content-Length: %d\r\n\r\n%s", path, source, len(body), body)
}

func TestALargeRequestBehindItsOwnSourceHoldsUpNobody(t *testing.T) {
	slow.Test(t)
	s, held := heldWork(t)
	large := strings.Repeat("a", 3<<20)
	s.dial().send(postFrom("192.0.2.1", "/hold", ""))
	<-held
	s.dial().send(postFrom("192.0.2.1", "/hold", large))
	s.awaitLoad("the wait", func(l capture.Load) bool { return l.Slowed["bytes"] > 0 })
	if got := s.exchange(postFrom("198.51.100.1", "/", large)); !strings.Contains(got, "served") {
		t.Errorf("another source got %q", got)
	}
}

func TestASmallCompressedRequestDoesNotWaitForLargeOnes(t *testing.T) {
	slow.Test(t)
	s, held := heldWork(t)
	s.dial().send(postFrom("192.0.2.1", "/hold", strings.Repeat("a", 4<<20)))
	<-held
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, "hello")
	_ = w.Close()
	if got := s.exchange(postFrom("198.51.100.1", "/", packed.String())); !strings.Contains(got, "served") {
		t.Errorf("another source got %q", got)
	}
}

// illiterate can read nothing.
type illiterate struct{}

func (illiterate) Analyze(string) (capture.Analysis, bool) { return capture.Analysis{}, false }

func (illiterate) FindCode(texts []string) (found, unread []int) {
	for i := range texts {
		unread = append(unread, i)
	}
	return nil, unread
}

func TestWhatCouldNotBeSearchedIsKeptAsAPayload(t *testing.T) {
	s := startSensor(t, options{recorder: func(c *capture.RecorderConfig) {
		c.Examine = func(*capture.Exchange) capture.Examiner { return illiterate{} }
	}})
	s.exchange(post("Cookie: session=secret\r\n", `{"a": "import os"}`))
	got := s.nextEvent().Submissions
	if len(got) != 1 {
		t.Fatalf("kept %+v", got)
	}
	if text := got[0].Payload.Text; !strings.Contains(text, "import os") || strings.Contains(text, "secret") {
		t.Errorf("kept %q", text)
	}
}
