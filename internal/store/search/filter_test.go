package search_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"antlion/capture"
	"antlion/internal/query"
	"antlion/internal/store/search"
	"antlion/internal/testkit/slow"
	"antlion/internal/testkit/storetest"
	"antlion/storage"
)

var searchLanguage = query.Language{
	Now:        storetest.Now,
	Techniques: []string{"frame-walk", "direct-import"},
	Intents:    []string{"probe", "download", "host-recon"},
	Personas:   []string{"agenta", "litellm"},
}

var searchTerms = append(strings.Fields(`
	technique:frame-walk technique:direct-import intent:probe intent:download cve:2026-40217 cve:2026-4021
	verdict:exploit verdict:benign is:mention severity:>=high severity:none family:ab family:abc
	indicator:EXAMPLE.com indicator:=example.com hash:8 hash:a,b,c,d persona:agenta sensor:NORTH sensor:nor
	country:SE city:örebro org:[x] org:* org:=example asn:64496 ip:203.0.113.0/24 ip:203.0.113.255 ip:::/0
	ip:0.0.0.0/0 ip:2001:db8::/32 port:4000 source_port:>1000 method:post path:/chat path:=/ path:_ status:4xx
	status:0 agent:CURL agent:% credential:sk- credential:=admin credential:= honeytoken:tok fault:timeout
	since:24h until:2d since:2026-03-09 is:truncated is:proxied is:unrouted is:novel is:partial is:unanalysed
	has:payload has:cve has:indicator has:credential has:honeytoken has:fault has:location header:x-PROBE
	header:chat header:% body:AFTER body:1_00 body:é body:chat tag:unused label:unused * [a] \ file:cron
	file:=/tmp/a file:ca978112ca has:file ja4:T13d ja4:_8daa ja4:=t13 has:ja4 header_order:0,1,2,3,4,5,6,7
	activity:key-abuse activity:unknown,code-execution activity:probe signature:ENV signature:=env signature:CVE
	has:signature model:gpt-4O model:=GPT-4o model:a,b has:model has:effect intent:host-recon indicator:x86_64
	indicator:=RAN.example bot.X86
	gap:nma has:gap visit:v1 % _ a_b 100% IMPORT ÅNGSTRÖM after ';-- x-probe text:=`),
	"\"\x00\"", "\"l\x00a\"", "\xff", "\xa9")

func evaluate(node query.Node, term func(query.Term) bool) bool {
	switch n := node.(type) {
	case query.And:
		return !slices.ContainsFunc(n, func(n query.Node) bool { return !evaluate(n, term) })
	case query.Or:
		return slices.ContainsFunc(n, func(n query.Node) bool { return evaluate(n, term) })
	case query.Not:
		return !evaluate(n.Node, term)
	}
	return term(node.(query.Term))
}

var foldASCII = func() func(string) string {
	var pairs []string
	for c := 'A'; c <= 'Z'; c++ {
		pairs = append(pairs, string(c), strings.ToLower(string(c)))
	}
	return strings.NewReplacer(pairs...).Replace
}()

func anyMatches(t query.Term, fold func(string) string, values ...string) bool {
	return slices.ContainsFunc(values, func(v string) bool {
		return fold(v) == fold(t.Text) || !t.Exact && strings.Contains(fold(v), fold(t.Text))
	})
}

func termKey(t query.Term) string {
	if t.Field == query.Is || t.Field == query.Has {
		return string(t.Field) + ":" + t.Text
	}
	return string(t.Field)
}

func inRange(t query.Term, n int64) bool { return t.Min <= n && n <= t.Max }

// payloadHolds and eventHolds are the plain reading of docs/queries.md.
func payloadHolds(p *capture.Payload, t query.Term) (holds, applies bool) {
	a := p.Analysis
	holds, applies = map[string]bool{
		"text":          foldedContains(p.Text, t.Text),
		"technique":     slices.Contains(a.Techniques, t.Text),
		"intent":        slices.Contains(a.Intents, t.Text),
		"cve":           slices.Contains(a.CVEs, t.Text),
		"indicator":     anyMatches(t, foldASCII, a.Indicators...),
		"verdict":       string(a.Verdict) == t.Text,
		"severity":      inRange(t, int64(a.Severity)),
		"family":        strings.HasPrefix(a.Family, t.Text),
		"hash":          strings.HasPrefix(p.Hash.String(), t.Text),
		"is:novel":      a.Novel,
		"is:partial":    a.Partial,
		"is:unanalysed": a.Version == 0,
		"has:payload":   true,
		"has:cve":       len(a.CVEs) > 0,
		"has:indicator": len(a.Indicators) > 0,
	}[termKey(t)]
	return holds, applies
}

func foldedContains(text, part string) bool {
	return strings.Contains(foldASCII(text), foldASCII(strings.NewReplacer("Å", "å", "Ö", "ö").Replace(part)))
}

func eventHolds(e *capture.Event, t query.Term) bool {
	path, _, _ := strings.Cut(e.Target, "?")
	texts := append([]string{string(e.Head), string(e.Body)}, e.Run.Indicators...)
	holds, own := map[string]bool{
		"text":        anyMatches(t, foldASCII, texts...),
		"cve":         slices.Contains(e.CVEs, t.Text),
		"verdict":     string(e.Verdict) == t.Text,
		"severity":    inRange(t, int64(e.Severity)),
		"persona":     e.Persona == t.Text,
		"sensor":      anyMatches(t, strings.ToLower, e.Sensor),
		"country":     e.Geo.Country == t.Text,
		"city":        anyMatches(t, strings.ToLower, e.Geo.City),
		"org":         anyMatches(t, strings.ToLower, e.Geo.Org),
		"asn":         inRange(t, int64(e.Geo.ASN)),
		"ip":          t.Network.Contains(e.Source.Addr()),
		"port":        inRange(t, int64(e.Local.Port())),
		"source_port": inRange(t, int64(e.Source.Port())),
		"method":      strings.EqualFold(e.Method, t.Text),
		"path":        anyMatches(t, foldASCII, path),
		"status":      inRange(t, int64(e.Status)),
		"header":      anyMatches(t, foldASCII, strings.SplitN(string(e.Head), "\n", 2)[1]),
		"body":        e.Body != nil && anyMatches(t, foldASCII, string(e.Body)),
		"agent":       anyMatches(t, foldASCII, e.UserAgent),
		"credential": slices.ContainsFunc(e.Credentials, func(c capture.Credential) bool {
			return anyMatches(t, foldASCII, c.Username, c.Secret)
		}),
		"honeytoken":     anyMatches(t, foldASCII, slices.Concat(e.TokensUsed, e.TokensIssued)...),
		"fault":          string(e.Fault) == t.Text,
		"since":          inRange(t, e.Time.UnixMicro()),
		"until":          inRange(t, e.Time.UnixMicro()),
		"is:truncated":   e.Truncated,
		"is:unrouted":    e.Unrouted,
		"is:proxied":     e.Peer != e.Source,
		"has:cve":        len(e.CVEs) > 0,
		"has:credential": len(e.Credentials) > 0,
		"file": slices.ContainsFunc(e.Files, func(f capture.File) bool {
			return anyMatches(t, foldASCII, f.Path) || len(t.Text) >= 8 && strings.HasPrefix(f.Hash.String(), t.Text)
		}),
		"gap": slices.ContainsFunc(e.Gaps, func(g capture.Gap) bool {
			return anyMatches(t, foldASCII, g.Name)
		}),
		"visit":          int64(e.Visit) == t.Min,
		"ja4":            anyMatches(t, foldASCII, e.JA4),
		"has:ja4":        e.JA4 != "",
		"header_order":   strings.HasPrefix(e.HeaderOrder, t.Text),
		"has:file":       len(e.Files) > 0,
		"has:gap":        len(e.Gaps) > 0,
		"has:honeytoken": len(e.TokensUsed) > 0,
		"has:fault":      e.Fault != "",
		"has:location":   e.Geo.Country != "",
		"activity":       string(e.Activity) == t.Text,
		"signature": slices.ContainsFunc(e.Signatures, func(s capture.Signature) bool {
			return anyMatches(t, foldASCII, s.Name)
		}),
		"has:signature": len(e.Signatures) > 0,
		"model":         anyMatches(t, foldASCII, e.Model),
		"has:model":     e.Model != "",
		"has:effect":    len(e.Run.Effects) > 0,
		"intent":        slices.Contains(e.Run.Intents, t.Text),
		"indicator":     anyMatches(t, foldASCII, e.Run.Indicators...),
		"has:indicator": len(e.Run.Indicators) > 0,
	}[termKey(t)]
	if own && !slices.Contains([]string{"text", "intent", "indicator", "has:indicator"}, termKey(t)) {
		return holds
	}
	return holds || slices.ContainsFunc(e.Submissions, func(s capture.Submission) bool {
		holds, _ := payloadHolds(s.Payload, t)
		return holds
	})
}

func seqOf(e capture.Event) int64 { return e.Seq }

func checkSearch(t storetest.Failer, test *testing.T, s *storetest.Store, events []*capture.Event, text string) {
	q, err := searchLanguage.Parse(text)
	if err != nil {
		t.Fatalf("%v", err)
	}
	var seqs []int64
	var hashes []string
	for i, e := range events {
		if evaluate(q, func(term query.Term) bool { return eventHolds(e, term) }) {
			seqs = append(seqs, int64(i+1))
		}
		for _, sub := range e.Submissions {
			if evaluate(q, func(term query.Term) bool {
				holds, applies := payloadHolds(sub.Payload, term)
				return holds || !applies && eventHolds(e, term)
			}) {
				hashes = append(hashes, sub.Payload.Hash.String())
			}
		}
	}
	followed := storetest.Collect(t, s.EventsBetween(test.Context(), q, 0, int64(len(events))), seqOf)
	if !slices.Equal(followed, seqs) {
		t.Fatalf("following %q: got %v, want %v", text, followed, seqs)
	}
	slices.SortFunc(seqs, func(a, b int64) int {
		return cmp.Or(events[b-1].Time.Compare(events[a-1].Time), cmp.Compare(b, a))
	})
	if got := storetest.Collect(t, s.Events(test.Context(), q, 0), seqOf); !slices.Equal(got, seqs) {
		t.Fatalf("events %q: got %v, want %v", text, got, seqs)
	}
	newest := storetest.Collect(t, s.Events(test.Context(), q, 3), seqOf)
	if !slices.Equal(newest, seqs[:min(3, len(seqs))]) {
		t.Fatalf("newest events %q: got %v, want the start of %v", text, newest, seqs)
	}
	got := storetest.Collect(t, s.Payloads(test.Context(), q, 0), func(p storage.PayloadRecord) string {
		return p.Hash.String()
	})
	slices.Sort(got)
	slices.Sort(hashes)
	if hashes = slices.Compact(hashes); !slices.Equal(got, hashes) {
		t.Fatalf("payloads %q: got %.8s, want %.8s", text, got, hashes)
	}
	for _, byFamily := range []bool{false, true} { // no two of these payloads share a family
		list, err := s.Search.ListPayloads(test.Context(), search.PayloadListing{Query: q, Order: search.ByLastSeen,
			ByFamily: byFamily, Limit: 10})
		got = nil
		for _, g := range list.Groups {
			got = append(got, g.Newest.Hash.String())
		}
		if slices.Sort(got); err != nil || !slices.Equal(got, hashes) {
			t.Fatalf("payload list %q: got %.8s, %v; want %.8s", text, got, err, hashes)
		}
	}
}

func drawQuery(t *rapid.T, depth int) string {
	switch rapid.IntRange(0, min(3*depth, 3)).Draw(t, "kind") {
	case 1:
		return "NOT " + drawQuery(t, depth-1)
	case 2:
		return "(" + drawQuery(t, depth-1) + " " + drawQuery(t, depth-1) + ")"
	case 3:
		return "(" + drawQuery(t, depth-1) + " OR " + drawQuery(t, depth-1) + ")"
	}
	return rapid.SampledFrom(searchTerms).Draw(t, "term")
}

func TestSearchAgreesWithPlainGo(t *testing.T) {
	slow.Test(t)
	s, events := storetest.Fill(t, 30)
	for _, term := range searchTerms {
		checkSearch(t, t, s, events, term)
		checkSearch(t, t, s, events, "-"+term)
	}
	rapid.Check(t, func(rt *rapid.T) { checkSearch(rt, t, s, events, drawQuery(rt, 3)+" "+drawQuery(rt, 1)) })
}

func TestSearchTermsCoverTheLanguage(t *testing.T) {
	for _, f := range query.Fields() {
		if !strings.Contains(" "+strings.Join(searchTerms, " "), " "+string(f.Field)+":") {
			t.Errorf("no term tests %s:", f.Field)
		}
	}
	for _, c := range slices.Concat(searchLanguage.Complete("is:"), searchLanguage.Complete("has:")) {
		if q, _ := searchLanguage.Parse(c.Word); !search.HasFilter(q.(query.Term)) {
			t.Errorf("%s has no filter", c.Word)
		}
	}
}

func TestLargestQueryCompiles(t *testing.T) {
	slow.Test(t)
	s, events := storetest.Fill(t, 3)
	text := strings.Repeat("(a OR persona:agenta ", query.MaxDepth) +
		strings.Repeat("b ", query.MaxTerms-2*query.MaxDepth)
	checkSearch(t, t, s, events, text+strings.Repeat(")", query.MaxDepth))
}
