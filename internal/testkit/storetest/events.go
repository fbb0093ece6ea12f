package storetest

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"testing"
	"time"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/capture/geo"
)

// Now is when the last random event happens.
var Now = time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)

// Noon is what [EventFrom] counts from.
var Noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// RepeatedEvent returns an event that differs from the others only in its id and time.
func RepeatedEvent(at time.Time) *capture.Event {
	return &capture.Event{
		ID: uuid.Must(uuid.NewV7()), Time: at, Source: netip.MustParseAddrPort("203.0.113.7:1"),
		Head: []byte("head"), Body: []byte("body"), ReplyBody: []byte("reply"),
		ReplyHead: []byte("HTTP/1.1 200 OK\r\ndate: " + at.UTC().Format("Mon, 02 Jan 2006 15:04:05 GMT") +
			"\r\n\r\n"),
		Credentials: []capture.Credential{{Kind: "bearer", Secret: "k"}},
		TokensUsed:  []string{"token"},
		Submissions: []capture.Submission{{Field: "body", Payload: &capture.Payload{
			Hash: capture.HashOf("a\x00\xff"), Text: "a\x00\xff", Analysis: capture.Analysis{Version: 1,
				Techniques: []string{"t"}},
		}}},
	}
}

// EventFrom is a [RepeatedEvent] from a source, without the honeytoken.
func EventFrom(source string, afterNoon time.Duration) *capture.Event {
	e := RepeatedEvent(Noon.Add(afterNoon))
	e.Source, e.TokensUsed = netip.AddrPortFrom(netip.MustParseAddr(source), 1), nil
	return e
}

// Bulky is the nth request of a source, with no payload and a distinct body of about size bytes.
func Bulky(source string, n, size int) *capture.Event {
	e := EventFrom(source, time.Duration(n)*time.Second)
	e.Submissions, e.Body = nil, fmt.Appendf(bytes.Repeat([]byte("x"), size), "%s %d", source, n)
	return e
}

// OfFamily makes e an exploit.
func OfFamily(e *capture.Event, text, family string) *capture.Event {
	e.Verdict = capture.Exploit
	e.Submissions = []capture.Submission{{Field: "body", Payload: &capture.Payload{
		Hash: capture.HashOf(text), Text: text, Analysis: capture.Analysis{Version: 1, Verdict: capture.Exploit,
			Family: family},
	}}}
	return e
}

// Payloads returns a few that differ in everything that a search can ask about.
func Payloads() []*capture.Payload {
	payload := func(text string, a capture.Analysis) *capture.Payload {
		return &capture.Payload{Hash: capture.HashOf(text), Text: text, Analysis: a}
	}
	return []*capture.Payload{
		payload("g.gi_frame # 100%", capture.Analysis{
			Verdict: capture.Exploit, Severity: capture.SeverityHigh, Family: "abc", Version: 1, Partial: true,
			Techniques: []string{"frame-walk"}, Intents: []string{"probe"}, CVEs: []string{"CVE-2026-40217"},
		}),
		payload("import os # http://example.com/x", capture.Analysis{
			Verdict: capture.Exploit, Severity: capture.SeverityLow, Family: "abd", Version: 1, Novel: true,
			Techniques: []string{"direct-import"}, Intents: []string{"download"},
			Indicators: []string{"http://example.com/x"},
		}),
		payload("ångström a_b", capture.Analysis{Verdict: capture.Mention, Version: 1}),
		payload("nul\x00after \xff", capture.Analysis{Verdict: capture.Benign, Version: 1}),
		payload("axb 1000 \xfe ';--", capture.Analysis{}),
	}
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// RandomEvent draws each field from a few values, so that events overlap.
func RandomEvent(r *rand.Rand, payloads []*capture.Payload) *capture.Event {
	e := &capture.Event{
		ID:      uuid.Must(uuid.NewV7()),
		Time:    Now.Add(-time.Duration(r.IntN(8)) * 12 * time.Hour),
		Sensor:  oneOf(r, "north", "south"),
		Persona: oneOf(r, "agenta", "litellm"),
		Source: netip.AddrPortFrom(netip.MustParseAddr(oneOf(r, "203.0.113.0", "203.0.113.255", "198.51.100.7",
			"2001:db8::1")),
			oneOf[uint16](r, 1000, 1001)),
		Local: netip.MustParseAddrPort(oneOf(r, "192.0.2.1:4000", "192.0.2.1:8000")),
		Geo: oneOf(r, geo.Location{}, geo.Location{Country: "SE", City: "Örebro", ASN: 64496, Org: "Example"},
			geo.Location{Country: "NO", Latitude: 60, Longitude: 10, Org: "Example [x]"}),
		Method: oneOf(r, "GET", "POST"), Target: oneOf(r, "/", "/chat", "/a_b", "/?q=/chat"),
		UserAgent: oneOf(r, "", "curl/8", "100%"), Truncated: r.IntN(4) == 0, Unrouted: r.IntN(3) == 0,
		Fault: oneOf(r, "", capture.FaultTimeout), Status: oneOf(r, 0, 200, 404),
		Body:    oneOf(r, nil, []byte("nul\x00After"), []byte("é\xff"), []byte("1000")),
		Verdict: oneOf(r, capture.Benign, capture.Exploit, capture.Mention), Severity: capture.Severity(r.IntN(5)),
		CVEs:     oneOf(r, []string{}, []string{"CVE-2026-40217"}),
		Findings: oneOf(r, []capture.Finding{}, []capture.Finding{{Name: "host", Severity: capture.SeverityLow}}),
		Credentials: oneOf(r, nil, []capture.Credential{{Kind: "bearer", Secret: "sk-1234"}},
			[]capture.Credential{{Kind: "basic", Username: "admin", Secret: "x"}}),
		TokensUsed: oneOf(r, nil, []string{"token-1"}), TokensIssued: oneOf(r, nil, []string{"token-2"}),
		Gaps: oneOf(r, nil, []capture.Gap{{Kind: "shell", Name: "nmap"}}),
	}
	for range r.IntN(3) {
		content := oneOf(r, "a", "b")
		e.Files = append(e.Files, capture.File{Path: oneOf(r, "/tmp/a", "/etc/cron.d/a"), Hash: capture.HashOf(content),
			Data: []byte(content)})
	}
	e.Head = fmt.Appendf(nil, "%s %s HTTP/1.1\r\nUser-Agent: %s\r\n%s\r\n", e.Method, e.Target, e.UserAgent,
		oneOf(r, "", "X-Probe: 1\r\n"))
	e.HeaderOrder, e.JA4 = capture.HeaderOrder(string(e.Head)), oneOf(r, "", "t13d1516h2_8daaf6152771_e5627efa2ab1")
	if e.Peer = e.Source; r.IntN(4) == 0 {
		e.Peer, e.Claimed = netip.MustParseAddrPort("192.0.2.9:7"), e.Source.Addr()
	}
	for range r.IntN(3) {
		e.Submissions = append(e.Submissions, capture.Submission{Field: oneOf(r, "body.code", "query.q"),
			Payload: oneOf(r, payloads...)})
	}
	return e
}

// AddActivity gives a random event an activity, a model, signatures and a run.
func AddActivity(r *rand.Rand, e *capture.Event) {
	e.Activity = oneOf(r, capture.ActivityCodeExecution, capture.ActivityKeyAbuse, capture.ActivityUnknown)
	e.Model = oneOf(r, "", "gpt-4o", "GPT-4o-mini", "a,b")
	e.Signatures = oneOf(r, nil, []capture.Signature{{Name: "env-file"}},
		[]capture.Signature{{Name: "log4shell", CVE: "CVE-2021-44228", Severity: capture.SeverityHigh}, {Name: "env"}})
	e.Run = oneOf(r, capture.Run{}, capture.Run{Severity: capture.SeverityCritical},
		capture.Run{
			Severity: capture.SeverityHigh, Intents: []string{"host-recon"}, Commands: []string{"uname -m"},
			Effects: []capture.Effect{{Kind: "command", Subject: "uname -m"}},
		},
		capture.Run{
			Severity: capture.SeverityCritical, Intents: []string{"download", "host-recon"},
			Indicators: []string{"http://example.com/bot.x86_64", "ran.example"},
			Effects:    []capture.Effect{{Kind: "download", Subject: "http://example.com/bot.x86_64"}},
		})
}

// Fill returns a read-only store beside its writer, and the n random events in it.
func Fill(t testing.TB, n int) (*Store, []*capture.Event) {
	t.Helper()
	dir := t.TempDir()
	writer, r, payloads := Open(t, dir), rand.New(rand.NewPCG(1, 2)), Payloads()
	events := make([]*capture.Event, n)
	for i := range events {
		events[i] = RandomEvent(r, payloads)
	}
	for _, e := range events {
		AddActivity(r, e)
	}
	writer.Save(events...)
	writer.Rollups.CatchUp(t.Context())
	return OpenReadOnly(t, dir), events
}
