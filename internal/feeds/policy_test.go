package feeds_test

import (
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"antlion/capture"
	"antlion/capture/geo"
	"antlion/internal/classify"
	"antlion/internal/classify/indicator"
	"antlion/internal/classify/taxonomy"
	"antlion/internal/config"
	"antlion/internal/feeds"
	"antlion/internal/query"
	"antlion/internal/store/triage"
	"antlion/internal/testkit/feedtest"
	"antlion/internal/testkit/slow"
)

// Stored as sources only. Nothing contacts them.
const (
	alice = "89.160.20.112"
	bob   = "89.160.20.113"
	day   = 24 * time.Hour
)

var probe = feedtest.Command("id")

// expect compares indicators with values, in which # is any hash and a leading - means revoked.
func expect(t *testing.T, got []feeds.Indicator, want string) {
	t.Helper()
	var values []string
	for _, i := range got {
		if i.Type == indicator.SHA256 {
			i.Value = "#"
		}
		if i.Revoked {
			i.Value = "-" + i.Value
		}
		values = append(values, i.Value)
	}
	slices.Sort(values)
	if wanted := slices.Sorted(strings.FieldsSeq(want)); !slices.Equal(values, wanted) {
		t.Errorf("got  %q\nwant %q", values, wanted)
	}
}

func find(t *testing.T, all []feeds.Indicator, value string) feeds.Indicator {
	t.Helper()
	for _, i := range all {
		if i.Value == value && !i.Revoked {
			return i
		}
	}
	t.Fatalf("%s is not in %v", value, all)
	return feeds.Indicator{}
}

func only(addr string) netip.Prefix { return netip.MustParsePrefix(addr + "/32") }

func allow(addr string) feedtest.Option {
	return func(s *config.Settings) { s.Feeds.Allow = append(s.Feeds.Allow, config.Host{Network: only(addr)}) }
}

func finding(name string) func(*capture.Event) {
	return func(e *capture.Event) {
		e.Findings = append(e.Findings, capture.Finding{Name: name, Severity: capture.SeverityMedium})
	}
}

func TestOnlyAnExploitOrAHoneytokenListsASource(t *testing.T) {
	r := feedtest.New(t)
	r.Send("89.160.20.1", "")
	r.Send("89.160.20.2", "print(1 + 1)")
	r.Send("89.160.20.3", "", finding("gradio-file-read"))
	r.Send("89.160.20.4", "", finding(capture.FindingStolenKey))
	r.Send("89.160.20.5", "print(2)", finding("admin-creation"))
	r.Exploit(alice, probe)
	expect(t, r.Indicators(), "89.160.20.4 89.160.20.5 # "+alice)
}

func TestACDNOrCrawlerIsNotListedForWhatItRelays(t *testing.T) {
	r := feedtest.New(t)
	for _, relay := range []string{"172.64.0.1", "2a06:98c0:3600::103", "146.75.0.1", "66.249.66.1", "157.55.39.1"} {
		r.Exploit(relay, probe)
		if e, err := r.Feed.Explain(t.Context(), relay); err != nil || e.Listed || !strings.Contains(e.Reasons[0], "shared network") {
			t.Errorf("%s: %+v, %v", relay, e, err)
		}
	}
	r.Exploit(alice, probe)
	expect(t, r.Indicators(), "# "+alice)
}

func TestAnOlderProcessDoesNotRevokeTheSensorsOwnAddress(t *testing.T) {
	r := feedtest.New(t)
	r.Exploit(bob, probe)
	console := r.Beside()
	expect(t, r.Select(console, feeds.Selection{}), "# "+bob)
	r.Restart(func(s *config.Settings) { s.Feeds.Public = []config.Host{{Network: only(bob)}} })
	expect(t, r.Select(console, feeds.Selection{}), "#")
}

func TestFiguresFollowSightings(t *testing.T) {
	r := feedtest.New(t)
	start := r.Now()
	r.Exploit(alice, probe)
	first, version := find(t, r.Indicators(), alice), r.Refresh()
	r.Send(alice, "")
	if r.Refresh() != version {
		t.Error("a visit changed the version")
	}
	r.Advance(day)
	r.Exploit(alice, probe, func(e *capture.Event) {
		other := feedtest.Command("whoami")
		e.Submissions = append(e.Submissions, capture.Submission{Payload: &capture.Payload{Hash: capture.HashOf(other), Text: other, Analysis: classify.Analyze(other)}})
		e.Sensor = "second-sensor"
	})
	i := find(t, r.Indicators(), alice)
	if i.ID != first.ID || i.Count != 2 || i.Sensors != 2 || i.Confidence <= first.Confidence || len(i.Topics) == 0 || !i.Blockable ||
		!i.FirstSeen.Equal(start) || !i.LastSeen.Equal(start.Add(day)) || !i.Expires.Equal(start.Add(8*day)) {
		t.Errorf("was %+v\nis %+v", first, i)
	}
	if _, err := r.Store.Parts().Revise.Locate(t.Context(), func(netip.Addr) geo.Location {
		return geo.Location{Country: "SE"}
	}); err != nil {
		t.Fatal(err)
	}
	if at := find(t, r.Indicators(), alice).Geo; at.Country != "SE" {
		t.Errorf("located at %v", at)
	}
	version = r.Refresh()
	r.Advance(7 * day)
	if r.Refresh() == version {
		t.Error("an expiry left the version as it was")
	}
	expect(t, r.Indicators(), "# #")
	expect(t, r.Select(r.Feed, feeds.Selection{Lapsed: true}), "# # "+alice)
	r.Advance(121 * day)
	expect(t, r.Select(r.Feed, feeds.Selection{Lapsed: true}), "")
}

func TestNamedValues(t *testing.T) {
	slow.Test(t)
	for url, want := range map[string]string{
		"http://Stage.made-up-host.net/A.sh":        "http://stage.made-up-host.net/A.sh stage.made-up-host.net",
		"ftp://user:pass@made-up-host.net/a":        "ftp://made-up-host.net/a made-up-host.net",
		"https://raw.githubusercontent.com/a/b/c":   "https://raw.githubusercontent.com/a/b/c",
		"http://abc.oast.fun/":                      "http://abc.oast.fun/ abc.oast.fun",
		"https://webhook.site/abc":                  "https://webhook.site/abc",
		"http://made-up-host.net/?h=10.9.8.7":       "made-up-host.net",
		"http://made-up-host.net/sensor-under-test": "made-up-host.net",
		"https://github.com/":                       "", "https://GitHub.com./?q=1": "", "https://pastebin.com/x/%2e%2e/": "",
		"http://8.8.8.8": "", "http://0x08080808/": "", "http://co.uk/": "", "http://10.1.1.1/a": "", "http://0300.0250.1.1/a": "",
		"http://[::ffff:10.0.0.1]/a": "", "http://[64:ff9b::a00:1]/a": "", "http://[2002:a00:1::]/a": "", "http://[fe80::1]/a": "",
		"http://localhost/a": "", "http://db/a": "", "http://db.internal/a": "", "http://a.example.com/a": "",
		"http://169.254.169.254/latest": "", "http://168.63.129.16/a": "", "http://metadata.goog/a": "",
	} {
		t.Run(url, func(t *testing.T) {
			r := feedtest.New(t)
			r.Exploit("127.0.0.1", feedtest.Fetching(url))
			expect(t, r.Indicators(), "# "+want)
		})
	}
}

func TestNamedAddressesAreWeakAndCanBeCleared(t *testing.T) {
	r := feedtest.New(t)
	r.Exploit(alice, feedtest.Fetching("http://"+bob+"/a"))
	all := r.Indicators()
	if named := find(t, all, bob); named.Blockable || named.Confidence >= find(t, all, alice).Confidence {
		t.Errorf("%+v", named)
	}
	blocking := r.Beside(func(s *config.Settings) { s.Feeds.BlockNamedHosts = true })
	if !find(t, r.Select(blocking, feeds.Selection{}), bob).Blockable || find(t, r.Indicators(), bob).Blockable {
		t.Error("the flag must hold for that export, and only for it")
	}
	if _, err := r.Store.Parts().Triage.LoadAddressList(t.Context(), "crawlers", []netip.Prefix{only(bob)}, "test",
		""); err != nil {
		t.Fatal(err)
	}
	expect(t, r.Indicators(), "# "+alice+" -"+bob+" -http://"+bob+"/a")
}

func TestOverridesRevokeOnlyWhatWasPublished(t *testing.T) {
	r := feedtest.New(t)
	code := feedtest.Fetching("https://github.com/a/b")
	r.Exploit(alice, code)
	was := find(t, r.Indicators(), alice)
	r.Exploit(bob, code)
	entry := r.Rule(triage.AboutPayload, capture.HashOf(code).String(), triage.RuledHarmless)
	revoked := "-# -https://github.com/a/b -" + alice
	expect(t, r.Indicators(), revoked)
	if _, err := r.Store.Parts().Triage.Undo(t.Context(), entry, "test", ""); err != nil {
		t.Fatal(err)
	}
	expect(t, r.Indicators(), revoked+" # https://github.com/a/b "+alice+" "+bob)
	if find(t, r.Indicators(), alice).ID == was.ID {
		t.Error("a revoked id came back")
	}
}

func TestRulingsOfExploit(t *testing.T) {
	r := feedtest.New(t)
	r.Send(alice, "")
	r.Send(bob, "print(1)")
	expect(t, r.Indicators(), "")
	r.Rule(triage.AboutSource, alice, triage.RuledExploit)
	r.Rule(triage.AboutPayload, capture.HashOf("print(1)").String(), triage.RuledExploit)
	expect(t, r.Indicators(), "# "+alice+" "+bob)
	expect(t, r.Select(r.Feed, feeds.Selection{Query: mustParse(t, "since:1h")}), "# "+alice+" "+bob)
}

func mustParse(t *testing.T, text string) query.Node {
	t.Helper()
	q, err := query.Language{Now: time.Now()}.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return q
}

func TestAQuerySelects(t *testing.T) {
	r := feedtest.New(t)
	r.Exploit(alice, feedtest.Fetching("https://github.com/a/b"))
	r.Exploit(bob, probe)
	for _, text := range []string{"ip:" + alice, "curl", "-ip:" + bob} {
		expect(t, r.Select(r.Feed, feeds.Selection{Query: mustParse(t, text)}), "# https://github.com/a/b "+alice)
	}
	id := find(t, r.Indicators(), bob).ID
	expect(t, r.Select(r.Feed, feeds.Selection{IDPrefix: id[:6]}), bob)
}

func TestReclassifyingIsFollowed(t *testing.T) {
	r := feedtest.New(t)
	r.Exploit(alice, feedtest.Fetching("https://github.com/a/b"))
	r.Send(bob, "print(1)")
	r.Refresh()
	swapped := func(text string) capture.Analysis {
		a := classify.Analyze(map[bool]string{true: feedtest.Fetching("https://github.com/c/d"), false: "1"}[text == "print(1)"])
		a.Version++
		return a
	}
	if err := r.Store.Parts().Revise.Reclassify(t.Context(), classify.Version+1, swapped,
		func(_, _ capture.Analysis) {}); err != nil {
		t.Fatal(err)
	}
	if err := r.Store.Parts().Revise.RefreshEvents(t.Context(), taxonomy.Attribute, func(int, int) {}); err != nil {
		t.Fatal(err)
	}
	expect(t, r.Indicators(), "-# -https://github.com/a/b -"+alice+" # https://github.com/c/d "+bob)
}

func TestAnExportFollowsTheSensorAndChangesNothingForIt(t *testing.T) {
	r := feedtest.New(t, allow("89.160.20.1"), func(s *config.Settings) {
		s.TrustedProxies, s.Feeds.TLP = []netip.Prefix{only("89.160.20.2")}, "amber"
		s.Feeds.Public = []config.Host{{Network: only("89.160.20.3")}}
	})
	r.Exploit("89.160.20.1", feedtest.Command("uname"))
	for _, source := range []string{"89.160.20.2", "89.160.20.3", "127.0.0.1", alice} {
		r.Exploit(source, probe)
	}
	r.Send("192.0.2.1", "", finding(capture.FindingStolenKey))
	plain, all := r.Beside(), feeds.Selection{}
	expect(t, r.Select(plain, all), "# "+alice)
	if plain.TLP != "amber" || plain.Namespace != r.Feed.Namespace {
		t.Errorf("%+v", plain)
	}
	expect(t, r.Select(r.Beside(feedtest.IncludePrivate), all), "# 127.0.0.1 192.0.2.1 "+alice)
	topics, err := plain.TopicEntries(t.Context())
	if err != nil || topics[0].Kind != feeds.Publisher ||
		slices.ContainsFunc(topics, func(i feeds.TopicEntry) bool { return i.Kind == feeds.Finding }) {
		t.Errorf("topics: %v, %v", topics, err)
	}

	r.Exploit(bob, feedtest.Command("whoami"))
	for range 2 {
		expect(t, r.Select(r.Beside(allow(alice), allow(bob)), all), "# -"+alice)
	}
	expect(t, r.Indicators(), "# # "+alice+" "+bob)

	r.Restart(allow(bob), func(s *config.Settings) { s.Feeds.Public = []config.Host{{Network: only(alice)}} })
	expect(t, r.Indicators(), "# # -# 89.160.20.1 89.160.20.2 89.160.20.3 -"+bob)
}

func TestExplain(t *testing.T) {
	r := feedtest.New(t, allow(bob))
	code := feedtest.Fetching("https://github.com/a/b")
	for _, source := range []string{alice, bob, "10.0.0.1"} {
		r.Exploit(source, code)
	}
	r.Send("89.160.20.1", "")
	for value, want := range map[string]string{
		"89.160.20[.]112": "Listed as a source", "hxxps://github[.]com/a/b": "not in the blocklist", capture.HashOf(code).String(): "Listed as a payload",
		bob: "allow list", "10.0.0.1": "--include-private", "github.com": "shared", "89.160.20.1": "only a visit", "89.160.20.2": "no exploit",
	} {
		e, err := r.Feed.Explain(t.Context(), value)
		if err != nil || !strings.Contains(strings.Join(e.Reasons, " "), want) || e.Listed != strings.HasPrefix(e.Reasons[0], "Listed") {
			t.Errorf("%s: %+v, %v", value, e, err)
		}
	}
	if _, err := r.Feed.Explain(t.Context(), "two words"); err == nil {
		t.Error("explained what is no value")
	}
	r.Rule(triage.AboutSource, alice, triage.RuledHarmless)
	expect(t, r.Indicators(), "# https://github.com/a/b") // no revocation, since Explain published nothing
}
