package e2e

import (
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"time"

	"antlion/internal/testkit/natstest"
)

func TestForwardingTroubleIsToldWithoutThePassword(t *testing.T) {
	t.Parallel()
	nats := natstest.Start(t, natstest.Options{Sensors: []string{"fra-1"}})
	password := nats.Fleet("fra-1").Password
	s := startMember(t, nats, "fra-1", t.TempDir(), "--name", "ams-1")
	s.visitor("192.0.2.1").testGuardrail("print(1)")
	// The server's certificate was read under confinement, or the trouble would be another.
	eventually(t, "the metric", func() bool { return s.scrape()[`antlion_forward_failing{reason="permission"}`] == "1" })
	eventually(t, "the doctor's word", func() bool {
		stdout, _, _ := run(t, "doctor", "--data", s.data)
		return strings.Contains(stdout, "--name must be")
	})
	_, report := s.doctor(1)
	s.stop()
	said := s.stderr.String()
	if !strings.Contains(said, ", as ams-1") || !strings.Contains(said, "--name must be") {
		t.Error("the welcome or the log does not tell of the fleet")
	}
	if all := said + report; strings.Contains(all, password) || strings.Contains(strings.ToLower(all), "slack") {
		t.Errorf("the password or Slack is mentioned:\n%s", all)
	}
	for _, flags := range [][]string{{"--name", "a.example", "--nats", "127.0.0.1:1"}, {"--name", "a", "--nats", "tls://a:hunter2 x@127.0.0.1:1"}} {
		_, stderr, status := run(t, append(append([]string{"serve", "--data", t.TempDir()}, freePorts...), flags...)...)
		if status != 2 || strings.Contains(stderr, "hunter2") || !strings.Contains(stderr, "want ") {
			t.Errorf("%q: exit %d, %s", flags, status, stderr)
		}
	}
}

func TestForwardingCarriesOddRequestsExactly(t *testing.T) {
	t.Parallel()
	nats := natstest.Start(t, natstest.Options{Sensors: []string{"fra-1"}, MaxPayload: 64 << 10})
	collector, s := startCollector(t, nats, t.TempDir()), startMember(t, nats, "fra-1", t.TempDir())
	post := func(path, header, body string) string {
		return fmt.Sprintf("POST %s HTTP/1.1\r\nHost: h\r\nConnection: close\r\n%sContent-Length: %d\r\n\r\n%s", path, header, len(body), body)
	}
	var form strings.Builder
	for i := range 40 {
		fmt.Fprintf(&form, "f%d%%ff=__import__('os').system('echo+%d%%ff')&k%d%%fe_token=%%ff%d&", i, i, i, i)
	}
	for _, request := range []string{
		"\x16\x03\x01\xff\x00", "\r\n\r\n", "!#$ /\xff\x00 HTTP/9\r\nUser-Agent: \xc3\x28\r\nAuthorization: \xff \xfe\r\n\r\n",
		"GET /" + strings.Repeat("\xff", 70<<10), post("/", "", form.String()), post("/", "", strings.Repeat("\x00", 4<<20)),
		post("/gradio_api/upload", "Content-Type: multipart/form-data; boundary=b\r\n",
			"--b\r\nContent-Disposition: form-data; name=\"files\"; filename=\"empty\"\r\n\r\n\r\n--b--\r\n"),
	} {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(s.urls["smolagents"], "http://"))
		if err != nil {
			t.Fatal(err)
		}
		_ = conn.SetDeadline(time.Now().Add(patience))
		_, _ = io.WriteString(conn, request)
		_ = conn.(*net.TCPConn).CloseWrite()
		_, _ = io.Copy(io.Discard, conn)
		_ = conn.Close()
	}
	payloads, files := 0, 0
	held := expectSameEvents(t, collector, s)
	for _, e := range held {
		payloads, files = max(payloads, len(e.Submissions)), files+len(e.Files)
	}
	if len(held) < 7 || payloads != 32 || files != 1 {
		t.Errorf("the sensor holds %d events, with at most %d payloads, and %d files", len(held), payloads, files)
	}
	eventually(t, "the doctor's approval", func() bool {
		stdout, _, _ := run(t, "doctor", "--data", s.data)
		return strings.Contains(stdout, "events go to")
	})
}
