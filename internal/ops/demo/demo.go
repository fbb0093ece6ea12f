// Package demo makes up a few weeks of traffic and sends it to a sensor on
// loopback, so that it goes through the same pipeline as the real thing. Every
// address is a documentation address, and every action harmless.
package demo

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync/atomic"
	"time"
)

// history is how far back the traffic goes.
const history = 21 * 24 * time.Hour

// Traffic is the made-up past of one sensor, which must take its time from
// [Traffic.Now] and trust loopback as a proxy.
type Traffic struct {
	// past is the time of the request being sent, or zero once the present is reached.
	past   atomic.Int64
	random *rand.Rand
	end    time.Time
	urls   map[string]string
	client *http.Client
	// stolen is the last master key that a visitor took.
	stolen string
	err    error
}

// New returns traffic that is the same on every run, apart from its dates.
func New() *Traffic {
	// The transport has no proxy, so nothing can leave the machine.
	return &Traffic{random: rand.New(rand.NewPCG(27952, 40217)), client: &http.Client{Transport: &http.Transport{}}}
}

// Now is the sensor's clock.
func (t *Traffic) Now() time.Time {
	if past := t.past.Load(); past != 0 {
		return time.Unix(0, past)
	}
	return time.Now()
}

// Send plays the traffic, oldest first, to the personas at these URLs.
func (t *Traffic) Send(ctx context.Context, urls map[string]string) error {
	defer t.client.CloseIdleConnections()
	defer t.past.Store(0)
	t.urls, t.end = urls, time.Now()

	type appointment struct {
		ago  time.Duration
		play func(*visitor)
		from netip.Addr
	}
	var diary []appointment
	for _, c := range campaigns {
		for range c.visits {
			ago := c.until + time.Duration(t.random.Int64N(int64(c.since-c.until)))
			diary = append(diary, appointment{ago, c.play, t.address(c.networks)})
		}
	}
	slices.SortFunc(diary, func(a, b appointment) int { return int((b.ago - a.ago) / time.Second) })
	for _, a := range diary {
		if a.play(&visitor{Traffic: t, ctx: ctx, addr: a.from, at: t.end.Add(-a.ago)}); t.err != nil {
			return fmt.Errorf("send the made-up traffic: %w", t.err)
		}
	}
	return nil
}

// A visitor sends one visit's requests, a few seconds apart.
type visitor struct {
	*Traffic
	ctx   context.Context
	addr  netip.Addr
	at    time.Time
	agent string
}

// send returns the reply's header and body. Headers are written "Name: value".
func (v *visitor) send(persona, request, body string, headers ...string) (http.Header, string) {
	v.at = v.at.Add(time.Duration(300+v.random.IntN(9000)) * time.Millisecond)
	v.past.Store(v.at.UnixNano())
	method, path, _ := strings.Cut(request, " ")
	req, err := http.NewRequestWithContext(v.ctx, method, v.urls[persona]+path, strings.NewReader(body))
	if err != nil {
		v.err = err
		return nil, ""
	}
	req.Host = "demo.example"
	req.Header.Set("User-Agent", v.agent)
	req.Header.Set("X-Forwarded-For", v.addr.String())
	if body != "" {
		req.Header.Set("Content-Type", "application/json")
	}
	for _, h := range headers {
		name, value, _ := strings.Cut(h, ": ")
		req.Header.Set(name, value)
	}
	resp, err := v.client.Do(req)
	if err != nil {
		v.err = err
		return nil, ""
	}
	defer resp.Body.Close()
	reply, _ := io.ReadAll(resp.Body) // the request is stored whatever becomes of its reply
	return resp.Header, string(reply)
}

func (t *Traffic) pick(choices ...string) string { return choices[t.random.IntN(len(choices))] }
