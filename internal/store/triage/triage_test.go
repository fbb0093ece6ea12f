package triage_test

import (
	"errors"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"antlion/capture"
	"antlion/internal/query"
	"antlion/internal/store/triage"
	"antlion/internal/testkit/slow"
	"antlion/internal/testkit/storetest"
)

// A desk is a store that someone is triaging.
type desk struct{ *storetest.Store }

func (d desk) receive(source, text, family string, version int) {
	e := storetest.EventFrom(source, 0)
	e.Submissions = []capture.Submission{{Field: "body.code", Payload: &capture.Payload{
		Hash: capture.HashOf(text), Text: text, Analysis: capture.Analysis{Version: version, Verdict: capture.Exploit,
			Family: family},
	}}}
	d.Must(d.SaveEvent(d.T.Context(), e))
}

func (d desk) say(action, kind, subject, value string) int64 {
	d.T.Helper()
	if kind == triage.AboutPayload {
		subject = capture.HashOf(subject).String()[:12]
	}
	e, err := d.Triage.Add(d.T.Context(), triage.TriageEntry{Action: action, Kind: kind, Subject: subject, Value: value,
		Author: "ada", Reason: "checked"})
	d.Must(err)
	return e.ID
}

func (d desk) undo(id int64) {
	d.T.Helper()
	_, err := d.Triage.Undo(d.T.Context(), id, "ada", "")
	d.Must(err)
}

// finds wants a query to find the events that carried these payloads.
func (d desk) finds(text string, want ...string) {
	d.T.Helper()
	q, err := query.Language{Now: time.Now()}.Parse(text)
	d.Must(err)
	for _, limit := range []int{0, 50} {
		got := storetest.Collect(d.T, d.Events(d.T.Context(), q, limit), func(e capture.Event) string {
			return e.Submissions[0].Payload.Hash.String()
		})
		var hashes []string
		for _, payload := range want {
			hashes = append(hashes, capture.HashOf(payload).String())
		}
		if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(hashes))) {
			d.T.Errorf("%s finds %.8s, want %q, which are %.8s", text, got, want, hashes)
		}
	}
}

func newDesk(t *testing.T) desk {
	d := desk{storetest.New(t)}
	d.receive("203.0.113.7", "a", "f1", 1)
	d.receive("198.51.100.9", "b", "f1", 1)
	d.receive("2001:db8::1", "c", "f2", 1)
	return d
}

func TestOverridesReplaceAndUndo(t *testing.T) {
	d := newDesk(t)
	own := d.say(triage.TriageOverride, triage.AboutPayload, "a", triage.RuledExploit)
	d.say(triage.TriageOverride, triage.AboutFamily, "f1", triage.RuledHarmless)
	d.finds("is:harmless", "b")
	d.finds("NOT is:harmless", "a", "c")
	later := d.say(triage.TriageOverride, triage.AboutPayload, "a", triage.RuledHarmless)
	d.finds("is:harmless", "a", "b")
	d.undo(later)
	about, err := d.Triage.Of(t.Context(), triage.AboutPayload, capture.HashOf("a").String())
	if err != nil || about.Override.ID != own {
		t.Errorf("after the undo: %+v, %v", about.Override, err)
	}
	d.undo(own)
	d.say(triage.TriageOverride, triage.AboutSource, "2001:db8::2", triage.RuledHarmless)
	d.finds("is:harmless", "a", "b", "c")
}

func TestTagsAndLabels(t *testing.T) {
	d := newDesk(t)
	d.say(triage.TriageTag, triage.AboutFamily, "f2", "Miner")
	first := d.say(triage.TriageTag, triage.AboutSource, "::ffff:203.0.113.7", "miner")
	d.say(triage.TriageTag, triage.AboutSource, "203.0.113.7", "miner")
	d.finds("tag:MINER", "a", "c")
	d.undo(first)
	d.finds("has:tag", "c")

	networks := []netip.Prefix{netip.MustParsePrefix("203.0.113.0/24"), netip.MustParsePrefix("203.0.113.4/32"),
		netip.MustParsePrefix("::/1")}
	_, err := d.Triage.LoadAddressList(t.Context(), "Scanners", networks, "ada", "")
	d.Must(err)
	d.finds("label:scanners", "a", "c")
	d.finds("NOT has:label", "b")
	listed, other := netip.MustParseAddr("203.0.113.7"), netip.MustParseAddr("198.51.100.9")
	rulings, err := d.Triage.Rulings(t.Context(), []netip.Addr{listed, other}, []capture.Hash{capture.HashOf("a"),
		capture.HashOf("unseen")})
	if err != nil || len(rulings.Sources) != 1 || rulings.Sources[listed] != triage.RuledHarmless ||
		len(rulings.Payloads) != 0 {
		t.Errorf("rulings: %+v, %v", rulings, err)
	}
	removal, err := d.Triage.RemoveAddressList(t.Context(), "scanners", "ada", "")
	d.Must(err)
	d.finds("label:scanners")
	d.undo(removal.ID)
	d.finds("label:scanners", "a", "c")
}

func TestOverrideFollowsARenamedFamily(t *testing.T) {
	slow.Test(t)
	for name, c := range map[string]struct {
		families map[string]string
		harmless []string
	}{
		"renamed":             {map[string]string{"a": "g1", "b": "g1", "c": "g2"}, []string{"a", "b", "new"}},
		"split":               {map[string]string{"a": "g3", "b": "g1", "c": "f2"}, []string{"a", "b", "new"}},
		"merged with another": {map[string]string{"a": "g1", "b": "g1", "c": "g1"}, []string{"a", "b"}},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t)
			id := d.say(triage.TriageOverride, triage.AboutFamily, "f1", triage.RuledHarmless)
			d.Must(d.Revise.Reclassify(t.Context(), 2, func(text string) capture.Analysis {
				return capture.Analysis{Version: 2, Verdict: capture.Exploit, Family: c.families[text]}
			}, func(_, _ capture.Analysis) {}))
			d.receive("192.0.2.5", "new", "g1", 2)
			d.finds("is:harmless", c.harmless...)
			d.undo(id)
			d.finds("is:harmless")
		})
	}
}

func TestBadTriageIsRefused(t *testing.T) {
	d := newDesk(t)
	for want, e := range map[string]triage.TriageEntry{
		"ambiguous": {Action: triage.TriageTag, Kind: triage.AboutFamily, Subject: "f", Value: "x"},
		"one word":  {Action: triage.TriageTag, Kind: triage.AboutFamily, Subject: "f1", Value: "two words"},
		"not an address": {Action: triage.TriageTag, Kind: triage.AboutSource, Subject: "203.0.113.0/24",
			Value: "x"},
		"needs a reason": {Action: triage.TriageOverride, Kind: triage.AboutFamily, Subject: "f1",
			Value: triage.RuledHarmless},
		"the limit is 4096": {Action: triage.TriageNote, Kind: triage.AboutFamily, Subject: "f1",
			Value: strings.Repeat("x", 4097)},
	} {
		e.Author = "ada"
		if _, err := d.Triage.Add(t.Context(), e); !errors.As(err, new(triage.TriageError)) ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if n := d.Count("triage"); n != 0 {
		t.Errorf("%d entries were stored", n)
	}
}

func TestOnlyTheLatestListsKeepTheirAddresses(t *testing.T) {
	d := newDesk(t)
	load := func(label, network string) int64 {
		e, err := d.Triage.LoadAddressList(t.Context(), label, []netip.Prefix{netip.MustParsePrefix(network)}, "ada",
			"")
		d.Must(err)
		return e.ID
	}
	load("others", "2001:db8::/32")
	var ids []int64
	for _, network := range []string{"192.0.2.0/24", "192.0.2.0/25", "203.0.113.0/24", "192.0.2.0/26",
		"198.51.100.0/24"} {
		ids = append(ids, load("scanners", network))
	}
	if n := d.Count("triage_ranges"); n != triage.KeptLists+1 {
		t.Errorf("%d ranges are kept", n)
	}
	d.undo(ids[4])
	d.undo(ids[3])
	for id, want := range map[int64]string{ids[2]: "load it again", ids[4]: "already undone by ada"} {
		if _, err := d.Triage.Undo(t.Context(), id, "rae", ""); !errors.As(err, new(triage.TriageError)) ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	d.finds("label:scanners", "a")
	d.finds("label:others", "c")
	if n := d.Count("triage_ranges"); n != 2 {
		t.Errorf("%d ranges are kept after the undos", n)
	}
}
