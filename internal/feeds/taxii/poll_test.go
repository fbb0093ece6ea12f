package taxii

import (
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"antlion/capture"
	"antlion/internal/config"
	"antlion/internal/testkit/feedtest"
	"antlion/internal/testkit/slow"
)

// A poller keeps a copy of a collection.
type poller struct {
	// advance sets the query that follows a page.
	advance func(query url.Values, page reply)
	query   url.Values
	copy    map[string]item
}

func pollers() map[string]*poller {
	fresh := func(advance func(url.Values, reply)) *poller {
		return &poller{advance, url.Values{}, map[string]item{}}
	}
	// Each goes by next within a poll, and keeps its cursor in the precision of a layout.
	byNext := func(layout string) *poller {
		return fresh(func(query url.Values, page reply) {
			if query.Set("next", page.Next); !page.More {
				last, _ := time.Parse(time.RFC3339, page.header.Get(addedLast))
				query.Set("added_after", last.Format(layout))
			}
		})
	}
	return map[string]*poller{
		"added_after": fresh(func(query url.Values, page reply) { query.Set("added_after", page.header.Get(addedLast)) }),
		"next":        byNext(time.RFC3339Nano),
		"OpenCTI":     byNext("2006-01-02T15:04:05.000Z"),
	}
}

func (p *poller) page(t rapid.TB, r *rig, limit int) reply {
	p.query.Set("limit", fmt.Sprint(limit))
	page := r.get(t, all+"objects/?"+p.query.Encode())
	for _, o := range page.Objects {
		if old, ok := p.copy[o.ID]; ok && o.Modified <= old.Modified && !reflect.DeepEqual(o, old) {
			t.Fatalf("%v follows %v", o, old)
		}
		p.copy[o.ID] = o
	}
	p.advance(p.query, page)
	return page
}

func (p *poller) catchUp(t rapid.TB, r *rig) {
	for more := true; more; {
		more = p.page(t, r, maxPage).More
	}
}

func TestPollersMissNothingWhileEventsArrive(t *testing.T) {
	slow.Test(t)
	r, clients := newRig(t), pollers()
	payloads := []string{
		feedtest.Command("id"), feedtest.Command("cat /etc/passwd"), feedtest.Fetching("http://203.0.113.7/a"),
		"().__class__.__base__.__subclasses__()", "eval(\"__import__('os').getenv('HOME')\")",
	}
	r.Refresh()
	r.Advance(-time.Hour) // versions must rise even when the clock has been set back
	// The cases share one feed, so pollers that lag behind meet many changes at once.
	rapid.Check(t, func(t *rapid.T) {
		r.Advance(time.Duration(rapid.IntRange(-1, 2).Draw(t, "seconds")) * time.Second)
		r.Exploit(fmt.Sprint("192.0.2.", rapid.IntRange(1, 8).Draw(t, "source")), rapid.SampledFrom(payloads).Draw(t, "payload"))
		clients[rapid.SampledFrom([]string{"added_after", "next", "OpenCTI"}).Draw(t, "client")].page(t, r, rapid.IntRange(1, 150).Draw(t, "limit"))
	})
	want := r.get(t, all+"objects/").Objects
	for name, client := range clients {
		client.catchUp(t, r)
		for _, o := range want {
			if !reflect.DeepEqual(client.copy[o.ID], o) {
				t.Errorf("%s has %v, want %v", name, client.copy[o.ID], o)
			}
			for _, ref := range append([]string{o.Of, o.Source, o.Target}, o.Markings...) {
				if client.copy[ref].ID != ref {
					t.Errorf("%s lacks %s", name, ref)
				}
			}
		}
		for range 2 {
			if again := client.page(t, r, maxPage); again.text != "{}" {
				t.Errorf("%s is sent %d objects again", name, len(again.Objects))
			}
		}
	}
}

func TestAWithdrawalEndsAllThatWasFetched(t *testing.T) {
	r, client := newRig(t), pollers()["OpenCTI"]
	r.Exploit("192.0.2.1", feedtest.Command("id"))
	mistake := r.Exploit("192.0.2.1", feedtest.Fetching("http://203.0.113.7/a"))
	client.catchUp(t, r)
	// The source first loses some of its topics, whose relationships can only run out, and then its listing.
	r.Rule("payload", mistake.Submissions[0].Payload.Hash.String(), "harmless")
	client.catchUp(t, r)
	r.Rule("source", "192.0.2.1", "harmless")
	client.catchUp(t, r)
	parts := 0
	for _, o := range client.copy {
		if o.Name == "192.0.2.1" || client.copy[o.Of+o.Source].Name == "192.0.2.1" {
			target := client.copy[o.Target].Name
			lost := target == "callback (intent)" || target == "Application Layer Protocol"
			if parts++; !o.Revoked && (!lost || o.Stop == "") {
				t.Errorf("%s to %q goes on", o.ID, target)
			}
		}
	}
	if parts < 3 {
		t.Errorf("the source has %d objects", parts)
	}
}

func TestANewTLPReachesPollers(t *testing.T) {
	r, client := newRig(t), pollers()["next"]
	// More shared objects than fit in one millisecond.
	r.Exploit("192.0.2.1", feedtest.Command("id"), func(e *capture.Event) {
		for n := range 350 {
			e.Findings = append(e.Findings, capture.Finding{Name: fmt.Sprint("bait-", n), Severity: capture.SeverityLow})
		}
	})
	client.catchUp(t, r)
	r.Restart(feedtest.IncludePrivate, func(s *config.Settings) { s.Feeds.TLP = "red" })
	client.catchUp(t, r)
	if len(client.copy) < 3*350 {
		t.Errorf("the poller has %d objects", len(client.copy))
	}
	for _, o := range client.copy {
		if o.Type != "marking-definition" && !slices.ContainsFunc(o.Markings, func(id string) bool { return client.copy[id].Name == "TLP:RED" }) {
			t.Errorf("%s is still marked %v", o.ID, o.Markings)
		}
	}
}
