package console

import (
	"html"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"antlion/capture"
	"antlion/internal/query"
)

const plantedMarkup = `<img src=x>`

func ranDownload(e *capture.Event) {
	e.Run = capture.Run{
		Severity: capture.SeverityCritical, Intents: []string{"download"}, Commands: []string{plantedMarkup},
		Indicators: []string{"http://203.0.113.45/bot.x86_64"},
		Effects:    []capture.Effect{{Kind: "write-file", Subject: plantedMarkup, Detail: plantedMarkup}},
	}
}

func probes(name string) func(*capture.Event) {
	return func(e *capture.Event) { e.Unrouted, e.Signatures = true, []capture.Signature{{Name: name}} }
}

func asksFor(model string) func(*capture.Event) {
	return func(e *capture.Event) { e.KeyAbuse, e.Model = true, model }
}

// follow counts the events behind the link on a page that has this text.
func (s *site) follow(path, text string) int {
	s.t.Helper()
	link := regexp.MustCompile(`href="(/events\?[^"]*)"[^>]*>` + regexp.QuoteMeta(text) + `</a>`)
	found := link.FindStringSubmatch(s.page(path))
	if found == nil {
		s.t.Fatalf("%s has no link %q", path, text)
	}
	return len(s.walkList(html.UnescapeString(found[1])))
}

func TestPagesShowTheActivity(t *testing.T) {
	s := newSite(t)
	s.save("", probes("env-file"))
	abuse := s.save("", asksFor(plantedMarkup))
	for _, path := range []string{"/events", "/visits/v1", "/sources", "/sources/203.0.113.7", "/"} {
		if s.follow(path, "probe") != 1 || s.follow(path, "key-abuse") != 1 {
			t.Errorf("the activities on %s do not lead to their events", path)
		}
	}
	for _, path := range []string{"/events", "/visits/v1", "/events/" + abuse.ID.String()} {
		if page := s.page(path, html.EscapeString(plantedMarkup)); strings.Contains(page, plantedMarkup) {
			t.Errorf("%s takes the model for markup", path)
		}
	}
	if s.follow("/events", "env-file") != 1 || s.follow("/events/"+abuse.ID.String(), "&lt;img src=x&gt;") != 1 {
		t.Error("the signature or the model does not lead to its event")
	}
}

func TestPagesShowWhatReallyRan(t *testing.T) {
	s := newSite(t)
	e := s.save("hello", ranDownload)
	for _, path := range []string{"/events/" + e.ID.String(), "/payloads/" + capture.HashOf("hello").String()} {
		page := s.page(path, "The payload alone is not an exploit", "write-file", html.EscapeString(plantedMarkup))
		if strings.Contains(page, plantedMarkup) || s.follow(path, "download") != 1 {
			t.Errorf("%s takes the run for markup, or its intent leads nowhere", path)
		}
	}
	if page := s.page("/visits/v1", "write-file", "Command"); strings.Contains(page, plantedMarkup) {
		t.Error("the visit takes the run for markup")
	}
	if s.follow("/indicators", "only in a run") != 1 {
		t.Error("the indicator does not lead to its event")
	}

	s.save("good day", ranDownload, func(e *capture.Event) { e.Source = netip.MustParseAddrPort("198.51.100.9:1") })
	var source struct {
		Tied []tiedSource `json:"tied_sources"`
	}
	s.json("/sources/203.0.113.7", &source)
	want := tieReason{"indicator", e.Run.Indicators[0]}
	if len(source.Tied) != 1 || !slices.Contains(source.Tied[0].Reasons, want) {
		t.Errorf("the ties are %+v, want %v", source.Tied, want)
	}
}

func TestEventFacetsEqualTheirLists(t *testing.T) {
	s := newSite(t)
	for _, change := range []func(*capture.Event){
		probes("env"), probes("env-file"), asksFor("gpt-4o"), asksFor("GPT-4o"), asksFor("gpt-4o-mini"),
		asksFor(`a, "b"`), ranDownload,
	} {
		s.save("", change)
	}
	var answer listAnswer
	s.json("/events", &answer)
	offered := map[query.Field]int{}
	for _, facet := range answer.Facets.Fields {
		offered[facet.Field] = len(facet.Values)
		for _, v := range facet.Values {
			if got := len(s.walkList("/events?q=" + url.QueryEscape(v.Query))); got != v.Count {
				t.Errorf("%s counts %d, and lists %d", v.Query, v.Count, got)
			}
		}
	}
	wanted := map[query.Field]int{query.Activity: 3, query.Signature: 2, query.Model: 3, query.Intent: 1}
	for field, want := range wanted {
		if offered[field] != want {
			t.Errorf("%d values of %s are offered, want %d", offered[field], field, want)
		}
	}
}

func TestNewPathsLeadOnlyToWhatIsUnknown(t *testing.T) {
	s := newSite(t)
	s.save("", probes("env-file"))
	s.save("", func(e *capture.Event) { e.Unrouted = true })
	if s.follow("/", "All such requests") != 1 || s.follow("/", "/guardrails/test_custom_code") != 1 {
		t.Error("a link of the panel lists the probe too")
	}
}
