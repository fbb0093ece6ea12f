package revise_test

import (
	"slices"
	"testing"
	"time"

	"antlion/capture"
	"antlion/internal/feeds"
	"antlion/internal/store/revise"
	"antlion/internal/testkit/feedtest"
)

func TestRecogniseNamesStoredEventsEverywhere(t *testing.T) {
	r := feedtest.New(t, feedtest.IncludePrivate)
	parts, ctx := r.Store.Parts(), t.Context()
	stray := func(path string) func(*capture.Event) {
		return func(e *capture.Event) { e.Target, e.Unrouted = path, true }
	}
	r.Send("192.0.2.1", "", stray("/.env"))
	r.Send("192.0.2.2", "", stray("/router"))
	r.Send("192.0.2.3", "", stray("/new"))
	r.Send("192.0.2.4", "", func(e *capture.Event) { e.Target = "/chat" })
	r.Send("192.0.2.5", "again()", func(e *capture.Event) {
		e.Run = capture.Run{Severity: capture.SeverityHigh, Intents: []string{"host-recon"}}
		e.Signatures = []capture.Signature{{Name: "withdrawn"}}
	})
	r.Refresh()

	catalogue := map[string][]capture.Signature{
		"/.env": {{Name: "env-file"}}, "/router": {{Name: "router", Severity: capture.SeverityHigh}},
	}
	recognise := func(digest string, wantSeen, wantChanged int) {
		t.Helper()
		var seen, changed int
		err := parts.Revise.Recognise(ctx, revise.Recogniser{Digest: digest, Recognise: func(e *capture.Event) {
			if e.Signatures, e.KeyAbuse = catalogue[e.Target], e.Target == "/chat"; e.KeyAbuse {
				e.Model = "gpt-4o"
			}
		}}, func(s, c int) { seen, changed = seen+s, changed+c })
		if err != nil || seen != wantSeen || changed != wantChanged {
			t.Fatalf("read %d and changed %d: %v", seen, changed, err)
		}
	}
	check := func(activities []capture.Activity, paths, listed []string) {
		t.Helper()
		events, err := parts.Records.EventsAfter(ctx, 0, 10)
		if err != nil || events[3].Model != "gpt-4o" || !slices.EqualFunc(events, activities,
			func(e capture.Event, a capture.Activity) bool { return e.Activity == a }) {
			t.Errorf("%+v, %v", events, err)
		}
		hour := r.Now().Truncate(time.Hour)
		strays, err := parts.Rollups.StrayPaths(ctx, hour, hour, 10)
		var gotPaths, gotListed []string
		for _, p := range strays {
			gotPaths = append(gotPaths, p.Path)
		}
		for _, i := range r.Indicators() {
			if i.Role == feeds.Source && !i.Revoked {
				gotListed = append(gotListed, i.Value)
			}
		}
		slices.Sort(gotPaths)
		if slices.Sort(gotListed); err != nil || !slices.Equal(gotPaths, paths) || !slices.Equal(gotListed, listed) {
			t.Errorf("the new paths are %q and the sources %q: %v", gotPaths, gotListed, err)
		}
	}

	recognise("first", 5, 4)
	check([]capture.Activity{"probe", "web-exploit", "unknown", "key-abuse", "code-execution"},
		[]string{"/new"}, []string{"192.0.2.2", "192.0.2.5"})
	recognise("first", 0, 0)

	delete(catalogue, "/router")
	recognise("second", 5, 1)
	check([]capture.Activity{"probe", "unknown", "unknown", "key-abuse", "code-execution"},
		[]string{"/new", "/router"}, []string{"192.0.2.5"})
}
