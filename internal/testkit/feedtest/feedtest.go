// Package feedtest gives tests a feed on a real store, with a clock that they set.
package feedtest

import (
	"fmt"
	"net/netip"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/internal/classify"
	"antlion/internal/classify/taxonomy"
	"antlion/internal/config"
	"antlion/internal/feeds"
	"antlion/internal/personas"
	"antlion/internal/store/triage"
	"antlion/storage"
)

// A Rig is a sensor's data folder and its feed. Its methods fail the test on any error.
type Rig struct {
	Dir      string
	Store    *storage.Store
	Feed     *feeds.Feed
	Settings config.Settings

	tb    testing.TB
	clock atomic.Int64
}

// An Option changes the settings.
type Option = func(*config.Settings)

// IncludePrivate lists documentation addresses and names, which are reserved.
func IncludePrivate(s *config.Settings) { s.Feeds.IncludePrivate = true }

// New starts the clock at the present. It moves only when it is told to.
func New(tb testing.TB, options ...Option) *Rig {
	tb.Helper()
	r := &Rig{Dir: tb.TempDir(), tb: tb}
	r.SetNow(time.Now().Truncate(time.Second))
	var err error
	r.Store, err = storage.Open(tb.Context(), r.Dir)
	r.must(err)
	tb.Cleanup(func() { _ = r.Store.Close() })
	r.Restart(options...)
	return r
}

func (r *Rig) must(err error) {
	r.tb.Helper()
	if err != nil {
		r.tb.Fatal(err)
	}
}

func (r *Rig) settings(options []Option) config.Settings {
	s := config.Settings{Data: r.Dir, Name: "sensor-under-test"}
	for _, option := range options {
		option(&s)
	}
	return s
}

// Restart replaces Feed, as a sensor that starts with other settings does.
func (r *Rig) Restart(options ...Option) {
	r.tb.Helper()
	var err error
	r.Settings = r.settings(options)
	r.Feed, err = feeds.Own(r.tb.Context(), r.Store, r.Settings, personas.Redaction())
	r.must(err)
	r.Feed.Now = r.Now
}

// Beside opens the folder a second time, as an export does.
func (r *Rig) Beside(options ...Option) *feeds.Feed {
	r.tb.Helper()
	store, err := storage.OpenForUpkeep(r.tb.Context(), r.Dir)
	r.must(err)
	r.tb.Cleanup(func() { _ = store.Close() })
	feed, err := feeds.Open(r.tb.Context(), store, r.settings(options), personas.Redaction())
	r.must(err)
	feed.Now = r.Now
	return feed
}

// Now reads the clock.
func (r *Rig) Now() time.Time { return time.UnixMicro(r.clock.Load()).UTC() }

// SetNow sets the clock.
func (r *Rig) SetNow(t time.Time) { r.clock.Store(t.UnixMicro()) }

// Advance moves the clock.
func (r *Rig) Advance(d time.Duration) { r.clock.Add(d.Microseconds()) }

// Command returns an exploit that would run a shell command.
func Command(line string) string { return fmt.Sprintf("__import__('os').system(%q)", line) }

// Fetching returns an exploit that names a URL.
func Fetching(url string) string { return Command("curl '" + url + "'") }

// Send stores a request that submits code now, or a plain visit if code is empty.
// The edits come before the event is concluded.
func (r *Rig) Send(source, code string, edits ...func(*capture.Event)) *capture.Event {
	r.tb.Helper()
	peer := netip.AddrPortFrom(netip.MustParseAddr(source), 40000)
	e := &capture.Event{
		ID: uuid.Must(uuid.NewV7()), Time: r.Now(), Sensor: r.Settings.Name, Persona: "litellm",
		Source: peer, Peer: peer, Local: netip.MustParseAddrPort("10.9.8.7:4000"), Method: "GET", Target: "/", Status: 200,
	}
	if code != "" {
		e.Method, e.Target, e.Endpoint, e.Body = "POST", "/guardrails/test_custom_code", capture.EndpointGuardrail, []byte(code)
		payload := &capture.Payload{Hash: capture.HashOf(code), Text: code, Analysis: classify.Analyze(code)}
		e.Submissions = []capture.Submission{{Field: "body.custom_code", Payload: payload}}
	}
	e.Head = fmt.Appendf(nil, "%s %s HTTP/1.1\r\nHost: 10.9.8.7:4000\r\nContent-Length: %d\r\n\r\n", e.Method, e.Target, len(e.Body))
	for _, edit := range edits {
		edit(e)
	}
	e.Conclude(taxonomy.Attribute)
	r.must(r.Store.SaveEvent(r.tb.Context(), e))
	return e
}

// Exploit is Send for code that must be classified as an exploit.
func (r *Rig) Exploit(source, code string, edits ...func(*capture.Event)) *capture.Event {
	r.tb.Helper()
	e := r.Send(source, code, edits...)
	if e.Verdict != capture.Exploit {
		r.tb.Fatalf("%q is not an exploit", code)
	}
	return e
}

// Rule overrides a source, payload or family, and returns the entry's id.
func (r *Rig) Rule(kind, subject, ruling string) int64 {
	r.tb.Helper()
	entry, err := r.Store.Parts().Triage.Add(r.tb.Context(), triage.TriageEntry{
		Action: triage.TriageOverride, Kind: kind, Subject: subject, Value: ruling, Author: "test", Reason: "test",
	})
	r.must(err)
	return entry.ID
}

// Refresh refreshes Feed and returns its version.
func (r *Rig) Refresh() string {
	r.tb.Helper()
	version, err := r.Feed.Refresh(r.tb.Context(), nil)
	r.must(err)
	return version
}

// Indicators refreshes Feed and returns all of it.
func (r *Rig) Indicators() []feeds.Indicator {
	r.tb.Helper()
	return r.Select(r.Feed, feeds.Selection{})
}

// Select refreshes a feed and returns a selection from it.
func (r *Rig) Select(feed *feeds.Feed, s feeds.Selection) (all []feeds.Indicator) {
	r.tb.Helper()
	_, err := feed.Refresh(r.tb.Context(), nil)
	r.must(err)
	for i, err := range feed.Indicators(r.tb.Context(), s) {
		r.must(err)
		all = append(all, i)
	}
	return all
}
