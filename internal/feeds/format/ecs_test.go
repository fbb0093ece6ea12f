package format

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/capture/geo"
	"antlion/internal/store/triage"
	"antlion/internal/testkit/feedtest"
	"antlion/internal/testkit/slow"
)

func ecsExport(t *testing.T) Export {
	return Export{Feed: feedtest.New(t).Feed, Progress: func() {}}
}

func saveRequest(t *testing.T, e Export, edit func(*capture.Event)) {
	source := netip.MustParseAddrPort("203.0.113.7:4711")
	event := &capture.Event{
		ID: uuid.Must(uuid.NewV7()), Time: time.Date(2026, 5, 1, 12, 0, 0, 0, time.UTC), Sensor: "edge", Persona: "litellm",
		Source: source, Peer: source, Local: netip.MustParseAddrPort("192.0.2.1:4000"),
		Method: "POST", Target: "/a?b=1", Head: []byte("POST /a?b=1 HTTP/1.1\r\n\r\n"), Status: 200,
	}
	edit(event)
	event.Conclude(func(capture.Analysis, capture.Endpoint) []string { return []string{"CVE-2026-40217"} })
	if err := e.Feed.Store.SaveEvent(t.Context(), event); err != nil {
		t.Fatal(err)
	}
}

func submitAs(verdict capture.Verdict, severity capture.Severity, text string) func(*capture.Event) {
	return func(e *capture.Event) {
		e.Body = []byte(text)
		e.Submissions = []capture.Submission{{Field: "body", Payload: &capture.Payload{Hash: capture.HashOf(text), Text: text,
			Analysis: capture.Analysis{Version: 1, Verdict: verdict, Severity: severity, Intents: []string{"probe"}}}}}
	}
}

func ecsLinesAfter(t *testing.T, e Export, after int64) (lines []string, last int64) {
	var out bytes.Buffer
	last, err := Events(t.Context(), e, &out, after)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(out.String()) {
		if !utf8.ValidString(line) || !json.Valid([]byte(line)) {
			t.Fatalf("bad line %q", line)
		}
		lines = append(lines, line)
	}
	return lines, last
}

func wantInLine(t *testing.T, line string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(line, part) {
			t.Errorf("no %s in %.2000s", part, line)
		}
	}
}

func TestECSFields(t *testing.T) {
	e := ecsExport(t)
	saveRequest(t, e, func(e *capture.Event) {
		submitAs(capture.Exploit, capture.SeverityHigh, "a\n\xff")(e)
		e.Geo = geo.Location{Country: "SE", Latitude: 58.4, ASN: 29518, Org: "Bredband2"}
		e.Credentials = []capture.Credential{{Kind: "bearer", Secret: "sk-1234"}}
	})
	saveRequest(t, e, func(e *capture.Event) { e.Body = bytes.Repeat([]byte("€"), 100_000) })
	saveRequest(t, e, func(e *capture.Event) {
		e.Target, e.Head = "http://example.com/a?b", []byte("POST / HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n")
		e.Body = []byte("2\r\nab\r\n1\r\nc\r\n0\r\n\r\n")
	})
	saveRequest(t, e, func(e *capture.Event) {
		e.Head, e.Method, e.Target, e.Status, e.Fault = []byte("\x16\x03"), "", "", 0, capture.FaultMalformed
	})
	lines, _ := ecsLinesAfter(t, e, 0)
	wantInLine(t, lines[0], `"@timestamp":"2026-05-01T12:00:00.000000Z"`, `"sequence":1,"kind":"alert"`, `"severity":73`,
		`"source":{"ip":"203.0.113.7","port":4711,"geo":{"country_iso_code":"SE","location":{"lat":58.4,"lon":0}},"as":{"number":29518,`,
		`"url":{"original":"/a?b=1","path":"/a","query":"b=1"}`, `"body":{"content":"a\n\ufffd","bytes":3}`, `"secret":"sk-1234"`,
		`"technique":{"id":["T1595"],"subtechnique":{"id":["T1595.002"]}}`, `"vulnerability":{"id":["CVE-2026-40217"]`)
	wantInLine(t, lines[1], `"kind":"event"`, `"bytes":300000`, `"clipped":true`)
	if len(lines[1]) > 2*maxECSText {
		t.Errorf("a line of %d bytes", len(lines[1]))
	}
	wantInLine(t, lines[2], `"content":"abc"`, `"path":"/a"`)
	if wantInLine(t, lines[3], `"fault":"malformed"`); strings.Contains(lines[3], `"http"`) {
		t.Errorf("empty fields in %s", lines[3])
	}
}

func TestECSShowsOverrides(t *testing.T) {
	e := ecsExport(t)
	saveRequest(t, e, submitAs(capture.Exploit, capture.SeverityHigh, "one"))
	saveRequest(t, e, submitAs(capture.Benign, capture.SeverityNone, "two"))
	rule := func(kind, subject, ruling string) []string {
		entry := triage.TriageEntry{Author: "test", Action: triage.TriageOverride, Kind: kind, Subject: subject,
			Value: ruling, Reason: "checked"}
		if _, err := e.Feed.Store.Parts().Triage.Add(t.Context(), entry); err != nil {
			t.Fatal(err)
		}
		lines, _ := ecsLinesAfter(t, e, 0)
		return lines
	}
	wantInLine(t, rule(triage.AboutPayload, capture.HashOf("one").String(), triage.RuledHarmless)[0],
		`"kind":"event"`, `"litellm","verdict":"exploit","severity":"high","override":"harmless"`)
	wantInLine(t, rule(triage.AboutPayload, capture.HashOf("two").String(), triage.RuledExploit)[1],
		`"kind":"alert"`, `"litellm","verdict":"benign","severity":"none","override":"exploit"`)
	wantInLine(t, rule(triage.AboutSource, "203.0.113.7", triage.RuledHarmless)[1],
		`"kind":"event"`, `"litellm","verdict":"benign","severity":"none","override":"harmless"`)
}

// A fillingDisk takes so many writes.
type fillingDisk int

var errDiskFull = errors.New("disk full")

func (d *fillingDisk) Write(p []byte) (int, error) {
	if *d--; *d < 0 {
		return 0, errDiskFull
	}
	return len(p), nil
}

func TestECSResumesWhereItStopped(t *testing.T) {
	slow.Test(t)
	e := ecsExport(t)
	if lines, last := ecsLinesAfter(t, e, 0); len(lines) != 0 || last != 0 {
		t.Fatalf("an empty store gave %q, %d", lines, last)
	}
	const total = ecsPage + 10
	for range total {
		saveRequest(t, e, func(*capture.Event) {})
	}
	all, last := ecsLinesAfter(t, e, 0)
	if len(all) != total || last != total {
		t.Fatalf("%d lines up to %d", len(all), last)
	}
	last, err := Events(t.Context(), e, new(fillingDisk(5)), 0)
	if last != 5 || !errors.Is(err, errDiskFull) {
		t.Fatalf("stopped at %d with %v", last, err)
	}
	if rest, _ := ecsLinesAfter(t, e, last); !slices.Equal(rest, all[5:]) {
		t.Errorf("the %d lines that follow differ", len(rest))
	}
}

func TestECSSaysAsMuchAsTheEvent(t *testing.T) {
	e := ecsExport(t)
	saveRequest(t, e, func(e *capture.Event) {
		submitAs(capture.Mention, capture.SeverityNone, "do not run this")(e)
		e.Run = capture.Run{
			Severity: capture.SeverityCritical, Intents: []string{"download"}, Commands: []string{"wget x"},
			Indicators: []string{"http://203.0.113.9/x"},
			Effects:    []capture.Effect{{Kind: "command", Subject: "wget x"}},
		}
	})
	saveRequest(t, e, func(e *capture.Event) {
		e.Signatures = []capture.Signature{{Name: "log4shell", CVE: "CVE-2021-44228", Severity: capture.SeverityHigh}}
	})
	saveRequest(t, e, func(e *capture.Event) { e.Signatures = []capture.Signature{{Name: "env-file"}} })
	saveRequest(t, e, func(e *capture.Event) { e.KeyAbuse, e.Model = true, "gpt-4o" })
	lines, _ := ecsLinesAfter(t, e, 0)
	wantInLine(t, lines[0], `"kind":"alert"`, `"severity":99`, `"id":["T1105"]`, `"activity":"code-execution"`,
		`"run":{"severity":"critical","effects":[{"kind":"command","subject":"wget x"`,
		`"intents":["download"],"commands":["wget x"],"indicators":["http://203.0.113.9/x"]}`)
	wantInLine(t, lines[1], `"kind":"alert"`, `"severity":73`, `"id":["T1190"]`, `"id":["CVE-2021-44228"]`,
		`"activity":"web-exploit","signatures":["log4shell"]`)
	wantInLine(t, lines[2], `"kind":"event"`, `"activity":"probe","signatures":["env-file"],"head"`)
	wantInLine(t, lines[3], `"kind":"event"`, `"activity":"key-abuse","model":"gpt-4o"`)
}
