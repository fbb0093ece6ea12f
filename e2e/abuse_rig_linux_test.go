package e2e

import (
	"bufio"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"antlion/internal/ops/doctor"
)

const (
	// abuseTime is how long a scenario without an end of its own lasts.
	abuseTime = 8 * time.Second
	// memoryInterval is the time between two looks at the sensor's memory.
	memoryInterval = 50 * time.Millisecond
)

// A rawRequest is the bytes to send to a persona.
type rawRequest struct{ persona, text string }

// A rawSource makes the requests that a proxy forwards for one address.
type rawSource string

func (from rawSource) request(persona, line, body string, headers ...string) rawRequest {
	scheme := "Bearer"
	if persona == "agenta" {
		scheme = "ApiKey"
	}
	head := append([]string{
		line + " HTTP/1.1", "Host: h", "X-Forwarded-For: " + string(from), "Authorization: " + scheme + " sk-1234",
		"Content-Type: application/json", "Content-Length: " + strconv.Itoa(len(body)),
	}, headers...)
	return rawRequest{persona, strings.Join(head, "\r\n") + "\r\n\r\n" + body}
}

func (from rawSource) guardrail(code string) rawRequest {
	return from.request("litellm", "POST /guardrails/test_custom_code", guardrailBody(code))
}

func gzipped(text string) string {
	var packed strings.Builder
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return packed.String()
}

// An abused is a sensor under one scenario.
type abused struct {
	*timedServer
	data string
	// sent counts the requests that have left whole, each of which must be stored.
	sent atomic.Int64
}

func startAbused(b *testing.B, flags ...string) *abused {
	data := b.TempDir()
	args := slices.Concat([]string{"serve", "--data", data, "--trusted-proxy", "127.0.0.1", "--pace=false"}, freePorts,
		flags)
	return &abused{timedServer: startTimedServer(b, command(timedEnv, args...), "Try it"), data: data}
}

// measure runs a scenario while two ordinary visitors send new exploits, and then stops the sensor.
func (a *abused) measure(scenario func(*abused)) {
	ctx, done := context.WithCancel(a.b.Context())
	var watching sync.WaitGroup
	highest := func(interval time.Duration, unit string, sample func(i int) float64) {
		watching.Go(func() {
			most := sample(0)
			for i := 1; ctx.Err() == nil; i++ {
				time.Sleep(interval)
				most = max(most, sample(i))
			}
			a.b.ReportMetric(most, unit)
		})
	}
	padding := strings.Repeat("# "+strings.Repeat("padding ", 12)+"\n", 2000)
	highest(100*time.Millisecond, "worst-ms", func(i int) float64 { return a.visit("203.0.113.9", i, "") })
	highest(time.Second, "worst-200KB-ms", func(i int) float64 { return a.visit("203.0.113.10", i, padding) })
	highest(memoryInterval, "peak-MiB", func(int) float64 { return a.memoryMiB() })
	scenario(a)
	done()
	watching.Wait()
	a.visit("203.0.113.12", 1, "") // the count goes by the newest event, so that must be one that is kept

	note, err := doctor.ReadNote(a.data)
	if a.stop(); err != nil || !a.cmd.ProcessState.Success() {
		a.b.Fatalf("the sensor died (%v): %s", err, a.said.String())
	}
	if stored := lastSeq(a.b, a.data); stored < a.sent.Load() {
		a.b.Errorf("%d requests were sent and %d stored", a.sent.Load(), stored)
	}
	a.b.ReportMetric(float64(a.sent.Load()), "requests")
	a.b.ReportMetric(float64(note.Workers.EndedByText+note.Workers.EndedOtherwise), "workers-lost")
	a.b.ReportMetric(0, "ns/op")
}

// visit returns the milliseconds that an exploit took to succeed, with a compressed one after every other.
func (a *abused) visit(from rawSource, i int, padding string) float64 {
	request := from.guardrail(strings.Replace(timedEscape, serialMark, strconv.Itoa(i), 1) + padding)
	start := time.Now()
	a.want(request, "uid=0")
	if i%2 == 0 { // the decoy does not unpack this, but the recorder does
		a.want(from.request("litellm", "POST /anything", gzipped(fmt.Sprint("import os # ", i))), "Not Found")
	}
	return float64(time.Since(start).Milliseconds())
}

// want sends a request on a connection of its own, and returns the reply's body.
func (a *abused) want(r rawRequest, part string) string {
	c := rawClient{abused: a}
	defer c.hangUp()
	var body strings.Builder
	if err := c.roundTrip(r, &body); err != nil || !strings.Contains(body.String(), part) {
		a.b.Errorf("%.90q got %.200q, %v", r.text, body.String(), err)
	}
	return body.String()
}

// A rawClient keeps its connection for as long as it works and the persona is the same.
type rawClient struct {
	*abused
	persona string
	conn    net.Conn
	in      *bufio.Reader
}

func (c *rawClient) hangUp() {
	if c.conn != nil {
		_ = c.conn.Close()
	}
	c.persona = ""
}

func (c *rawClient) roundTrip(r rawRequest, body io.Writer) (err error) {
	if c.persona != r.persona {
		c.hangUp()
		if c.conn, err = net.Dial("tcp", c.addrs[r.persona]); err != nil {
			return err
		}
		c.persona, c.in = r.persona, bufio.NewReader(c.conn)
	}
	_ = c.conn.SetDeadline(time.Now().Add(2 * patience))
	if _, err := io.WriteString(c.conn, r.text); err != nil {
		return err
	}
	c.sent.Add(1)
	reply, err := http.ReadResponse(c.in, nil)
	if err != nil {
		return err
	}
	defer reply.Body.Close()
	if _, err = io.Copy(body, reply.Body); reply.Close {
		c.hangUp()
	}
	return err
}

// stall opens connections, a third of them from the ordinary visitor's own address, and leaves them.
func (a *abused) stall(connections int, sends func(int) string) {
	var open sync.WaitGroup
	for i := range connections {
		from := net.IPv4(127, 0, 0, 1)
		if i%3 > 0 {
			from = net.IPv4(127, 1, 0, byte(1+i%200))
		}
		conn, err := (&net.Dialer{LocalAddr: &net.TCPAddr{IP: from}}).Dial("tcp", a.addrs["litellm"])
		if err != nil {
			a.b.Error(err)
			break
		}
		open.Go(func() {
			defer conn.Close()
			_ = conn.SetDeadline(time.Now().Add(abuseTime))
			_, _ = io.WriteString(conn, sends(i))
			_, _ = io.Copy(io.Discard, conn)
		})
	}
	open.Wait()
}

// flood keeps connections busy until the time or the requests run out, and waits for the last replies.
func (a *abused) flood(connections int, limit time.Duration, requests int, request func(connection, i int) rawRequest) {
	end := time.Now().Add(limit)
	var made atomic.Int64
	var running sync.WaitGroup
	for connection := range connections {
		running.Go(func() {
			c := rawClient{abused: a}
			defer c.hangUp()
			for i := int(made.Add(1)); i <= requests && time.Now().Before(end); i = int(made.Add(1)) {
				if c.roundTrip(request(connection, i), io.Discard) != nil {
					c.hangUp()
				}
			}
		})
	}
	running.Wait()
}
