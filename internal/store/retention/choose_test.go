package retention_test

import (
	"fmt"
	"testing"

	"antlion/capture"
	"antlion/internal/store/retention"
	"antlion/internal/testkit/slow"
	"antlion/internal/testkit/storetest"
)

// staging is an exploit of a known family that names a URL.
func staging(e *capture.Event, text, url string) *capture.Event {
	storetest.OfFamily(e, text, "fetch").Submissions[0].Payload.Analysis.Indicators = []string{url}
	return e
}

// stagers are ten exploits of one source, each with its own URL.
func stagers(size int) (events []*capture.Event) {
	for i := range 10 {
		url := fmt.Sprintf("http://203.0.113.5/%d", i)
		events = append(events, staging(storetest.Bulky("192.0.2.1", i, size), "curl "+url, url))
	}
	return events
}

// freeRequests each make an event the first of something, with no new code.
var freeRequests = map[string]func(e *capture.Event, name string){
	"new paths": func(e *capture.Event, name string) { e.Target, e.Head, e.Unrouted = "/"+name, []byte(name), true },
	"findings": func(e *capture.Event, name string) {
		e.Verdict, e.Findings = capture.Exploit, []capture.Finding{{Name: name}}
	},
	"leaks": func(e *capture.Event, name string) { e.TokensIssued = []string{name} },
	"uses":  func(e *capture.Event, name string) { e.TokensUsed = []string{name} },
}

// flood saves more than smallBudget has room for. Each event has a source of its own unless one is given.
func flood(t *testing.T, s *storetest.Store, source string, shape func(*capture.Event, string)) {
	t.Helper()
	var events []*capture.Event
	for i := range 50 {
		from := source
		if from == "" {
			from = fmt.Sprint("198.51.100.", i)
		}
		events = append(events, storetest.Bulky(from, 100+i, 256<<10))
		shape(events[i], fmt.Sprint("flood", i))
	}
	s.SaveTogether(events...)
}

func wantKept(t *testing.T, s *storetest.Store, events ...*capture.Event) {
	t.Helper()
	tidyAll(t, s, s.Retention.Keep(retention.Limits{Budget: smallBudget}))
	if space, err := s.Retention.Space(t.Context()); err != nil || space.RemovedEvents == 0 {
		t.Fatalf("nothing was removed: %v", err)
	}
	if n := stillStored(t, s, events...); n != len(events) {
		t.Errorf("%d of %d events are left", n, len(events))
	}
}

func TestFreeRequestsDoNotPushOutDistinctExploits(t *testing.T) {
	slow.Test(t)
	for name, shape := range freeRequests {
		for senders, source := range map[string]string{"many sources": "", "the same source": "192.0.2.1"} {
			t.Run(name+" from "+senders, func(t *testing.T) {
				s := storetest.New(t)
				// Their size makes a flooder of their source.
				exploits := stagers(smallBudget / retention.FloodShare / 5)
				exploits = append(exploits, storetest.OfFamily(storetest.Bulky("192.0.2.1", 10, 10), "id", "fetch"))
				s.SaveTogether(exploits...)
				flood(t, s, source, shape)
				wantKept(t, s, exploits...)
			})
		}
	}
}

func TestCheapVariantsDoNotPushOutNewIndicatorsOrFamilies(t *testing.T) {
	slow.Test(t)
	for senders, source := range map[string]string{"many sources": "", "the same source": "192.0.2.1"} {
		t.Run(senders, func(t *testing.T) {
			s := storetest.New(t)
			const url = "http://203.0.113.5/late"
			harmless := staging(storetest.Bulky("192.0.2.2", 0, 10), "see "+url, url)
			harmless.Verdict, harmless.Submissions[0].Payload.Analysis.Verdict = capture.Benign, capture.Benign
			early := stagers(smallBudget / retention.FloodShare / 5)
			s.SaveTogether(append(early, harmless)...)
			flood(t, s, source, func(e *capture.Event, name string) {
				staging(e, "curl # "+name, "http://203.0.113.5/0")
			})
			late := []*capture.Event{
				staging(storetest.Bulky("192.0.2.1", 200, 10), "curl "+url, url),
				storetest.OfFamily(storetest.Bulky("192.0.2.1", 201, 10), "id", "other"),
			}
			s.SaveTogether(late...)
			wantKept(t, s, append(early, late...)...)
		})
	}
}

func TestNewPathsDoNotPushOutAHoneytokenUse(t *testing.T) {
	s := storetest.New(t)
	use := storetest.Bulky("192.0.2.1", 0, 512<<10)
	use.TokensUsed = []string{"token"}
	s.SaveTogether(use)
	flood(t, s, "", freeRequests["new paths"])
	wantKept(t, s, use)
}
