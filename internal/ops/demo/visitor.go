package demo

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/netip"
	"strings"
	"time"
)

// A Visitor sends one visit's requests, a few seconds apart.
type Visitor struct {
	// Agent is its User-Agent.
	Agent string
	// Stolen is where a persona's visitors leave a key for later ones.
	Stolen *string

	traffic *Traffic
	ctx     context.Context
	play    func(*Visitor)
	persona string
	addr    netip.Addr
	at      time.Time
}

// Send takes a request such as "GET /", and returns the reply's header and body.
// Headers are written "Name: value".
func (v *Visitor) Send(request, body string, headers ...string) (http.Header, string) {
	v.at = v.at.Add(time.Duration(300+v.traffic.random.IntN(9000)) * time.Millisecond)
	v.traffic.past.Store(v.at.UnixNano())
	method, path, _ := strings.Cut(request, " ")
	req, err := http.NewRequestWithContext(v.ctx, method, v.traffic.urls[v.persona]+path, strings.NewReader(body))
	if err != nil {
		v.traffic.err = err
		return nil, ""
	}
	req.Host = "demo.example"
	req.Header.Set("User-Agent", v.Agent)
	req.Header.Set("X-Forwarded-For", v.addr.String())
	if body != "" {
		req.Header.Set("Content-Type", "application/json")
	}
	for _, h := range headers {
		name, value, _ := strings.Cut(h, ": ")
		req.Header.Set(name, value)
	}
	resp, err := v.traffic.client.Do(req)
	if err != nil {
		v.traffic.err = err
		return nil, ""
	}
	defer resp.Body.Close()
	reply, _ := io.ReadAll(resp.Body) // the request is stored whatever becomes of its reply
	return resp.Header, string(reply)
}

// Pick chooses at random, but the same on every run.
func (v *Visitor) Pick(choices ...string) string { return choices[v.traffic.random.IntN(len(choices))] }

// Quote returns text as a JSON string.
func Quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}
