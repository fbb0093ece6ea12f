package storage

import (
	"cmp"
	"fmt"
	"iter"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"antlion/capture"
	"antlion/capture/geo"
	"antlion/internal/query"
)

var searchLanguage = query.Language{
	Now:        time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC),
	Techniques: []string{"frame-walk", "direct-import"},
	Intents:    []string{"probe", "download"},
	Personas:   []string{"agenta", "litellm"},
}

var searchTerms = append(strings.Fields(`
	technique:frame-walk technique:direct-import intent:probe intent:download cve:2026-40217 cve:2026-4021
	verdict:exploit verdict:benign is:mention severity:>=high severity:none family:ab family:abc indicator:EXAMPLE.com
	indicator:=example.com hash:8 hash:a,b,c,d persona:agenta sensor:NORTH sensor:nor country:SE city:örebro org:[x] org:*
	org:=example asn:64496 ip:203.0.113.0/24 ip:203.0.113.255 ip:::/0 ip:0.0.0.0/0 ip:2001:db8::/32 port:4000
	source_port:>1000 method:post path:/chat path:=/ path:_ status:4xx status:0 agent:CURL agent:% credential:sk-
	credential:=admin credential:= honeytoken:tok fault:timeout since:24h until:2d since:2026-03-09 is:truncated is:proxied is:unrouted
	is:novel is:partial is:unanalysed has:payload has:cve has:indicator has:credential has:honeytoken has:fault has:location
	header:x-PROBE header:chat header:% body:AFTER body:1_00 body:é body:chat tag:unused label:unused * [a] \
	file:cron file:=/tmp/a file:ca978112ca has:file ja4:T13d ja4:_8daa ja4:=t13 has:ja4 header_order:0,1,2,3,4,5,6,7 gap:nma has:gap visit:v1
	% _ a_b 100% IMPORT ÅNGSTRÖM after ';-- x-probe text:=`), "\"\x00\"", "\"l\x00a\"", "\xff", "\xa9")

func searchPayloads() []*capture.Payload {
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
			Techniques: []string{"direct-import"}, Intents: []string{"download"}, Indicators: []string{"http://example.com/x"},
		}),
		payload("ångström a_b", capture.Analysis{Verdict: capture.Mention, Version: 1}),
		payload("nul\x00after \xff", capture.Analysis{Verdict: capture.Benign, Version: 1}),
		payload("axb 1000 \xfe ';--", capture.Analysis{}),
	}
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func randomEvent(r *rand.Rand, payloads []*capture.Payload) *capture.Event {
	e := &capture.Event{
		ID:      uuid.Must(uuid.NewV7()),
		Time:    searchLanguage.Now.Add(-time.Duration(r.IntN(8)) * 12 * time.Hour),
		Sensor:  oneOf(r, "north", "south"),
		Persona: oneOf(r, "agenta", "litellm"),
		Source: netip.AddrPortFrom(netip.MustParseAddr(oneOf(r, "203.0.113.0", "203.0.113.255", "198.51.100.7", "2001:db8::1")),
			oneOf[uint16](r, 1000, 1001)),
		Local: netip.MustParseAddrPort(oneOf(r, "192.0.2.1:4000", "192.0.2.1:8000")),
		Geo: oneOf(r, geo.Location{}, geo.Location{Country: "SE", City: "Örebro", ASN: 64496, Org: "Example"},
			geo.Location{Country: "NO", Latitude: 60, Longitude: 10, Org: "Example [x]"}),
		Method: oneOf(r, "GET", "POST"), Target: oneOf(r, "/", "/chat", "/a_b", "/?q=/chat"),
		UserAgent: oneOf(r, "", "curl/8", "100%"), Truncated: r.IntN(4) == 0, Unrouted: r.IntN(3) == 0,
		Fault: oneOf(r, "", capture.FaultTimeout), Status: oneOf(r, 0, 200, 404),
		Body:    oneOf(r, nil, []byte("nul\x00After"), []byte("é\xff"), []byte("1000")),
		Verdict: oneOf(r, capture.Benign, capture.Exploit, capture.Mention), Severity: capture.Severity(r.IntN(5)),
		CVEs:        oneOf(r, []string{}, []string{"CVE-2026-40217"}),
		Findings:    oneOf(r, []capture.Finding{}, []capture.Finding{{Name: "host", Severity: capture.SeverityLow}}),
		Credentials: oneOf(r, nil, []capture.Credential{{Kind: "bearer", Secret: "sk-1234"}}, []capture.Credential{{Kind: "basic", Username: "admin", Secret: "x"}}),
		TokensUsed:  oneOf(r, nil, []string{"token-1"}), TokensIssued: oneOf(r, nil, []string{"token-2"}),
		Gaps: oneOf(r, nil, []capture.Gap{{Kind: "shell", Name: "nmap"}}),
	}
	for range r.IntN(3) {
		content := oneOf(r, "a", "b")
		e.Files = append(e.Files, capture.File{Path: oneOf(r, "/tmp/a", "/etc/cron.d/a"), Hash: capture.HashOf(content), Data: []byte(content)})
	}
	e.Head = fmt.Appendf(nil, "%s %s HTTP/1.1\r\nUser-Agent: %s\r\n%s\r\n", e.Method, e.Target, e.UserAgent, oneOf(r, "", "X-Probe: 1\r\n"))
	e.HeaderOrder, e.JA4 = capture.HeaderOrder(string(e.Head)), oneOf(r, "", "t13d1516h2_8daaf6152771_e5627efa2ab1")
	if e.Peer = e.Source; r.IntN(4) == 0 {
		e.Peer, e.Claimed = netip.MustParseAddrPort("192.0.2.9:7"), e.Source.Addr()
	}
	for range r.IntN(3) {
		e.Submissions = append(e.Submissions, capture.Submission{Field: oneOf(r, "body.code", "query.q"), Payload: oneOf(r, payloads...)})
	}
	return e
}

// fillStore returns a read-only store beside its writer, and the events in it.
func fillStore(t testing.TB, n int) (*Store, []*capture.Event) {
	t.Helper()
	dir := t.TempDir()
	writer, err := Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { writer.Close() })
	r, payloads := rand.New(rand.NewPCG(1, 2)), searchPayloads()
	events := make([]*capture.Event, n)
	for i := range events {
		events[i] = randomEvent(r, payloads)
		if err := writer.SaveEvent(t.Context(), events[i]); err != nil {
			t.Fatal(err)
		}
	}
	writer.parts.Rollups.CatchUp(t.Context())
	reader, err := OpenReadOnly(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { reader.Close() })
	return reader, events
}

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
	holds, own := map[string]bool{
		"text":        anyMatches(t, foldASCII, string(e.Head), string(e.Body)),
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
		"gap":            slices.ContainsFunc(e.Gaps, func(g capture.Gap) bool { return anyMatches(t, foldASCII, g.Name) }),
		"visit":          int64(e.Visit) == t.Min,
		"ja4":            anyMatches(t, foldASCII, e.JA4),
		"has:ja4":        e.JA4 != "",
		"header_order":   strings.HasPrefix(e.HeaderOrder, t.Text),
		"has:file":       len(e.Files) > 0,
		"has:gap":        len(e.Gaps) > 0,
		"has:honeytoken": len(e.TokensUsed) > 0,
		"has:fault":      e.Fault != "",
		"has:location":   e.Geo.Country != "",
	}[termKey(t)]
	if own && t.Field != query.Text {
		return holds
	}
	return holds || slices.ContainsFunc(e.Submissions, func(s capture.Submission) bool {
		holds, _ := payloadHolds(s.Payload, t)
		return holds
	})
}

type failer interface{ Fatalf(string, ...any) }

func collect[T, Key any](t failer, rows iter.Seq2[T, error], key func(T) Key) []Key {
	var keys []Key
	for row, err := range rows {
		if err != nil {
			t.Fatalf("%v", err)
		}
		keys = append(keys, key(row))
	}
	return keys
}

func seqOf(e capture.Event) int64 { return e.Seq }

func checkSearch(t failer, test *testing.T, s *Store, events []*capture.Event, text string) {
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
	if got := collect(t, s.EventsBetween(test.Context(), q, 0, int64(len(events))), seqOf); !slices.Equal(got, seqs) {
		t.Fatalf("following %q: got %v, want %v", text, got, seqs)
	}
	slices.SortFunc(seqs, func(a, b int64) int { return cmp.Or(events[b-1].Time.Compare(events[a-1].Time), cmp.Compare(b, a)) })
	if got := collect(t, s.Events(test.Context(), q, 0), seqOf); !slices.Equal(got, seqs) {
		t.Fatalf("events %q: got %v, want %v", text, got, seqs)
	}
	if got := collect(t, s.Events(test.Context(), q, 3), seqOf); !slices.Equal(got, seqs[:min(3, len(seqs))]) {
		t.Fatalf("newest events %q: got %v, want the start of %v", text, got, seqs)
	}
	got := collect(t, s.Payloads(test.Context(), q, 0), func(p PayloadRecord) string { return p.Hash.String() })
	slices.Sort(got)
	slices.Sort(hashes)
	if hashes = slices.Compact(hashes); !slices.Equal(got, hashes) {
		t.Fatalf("payloads %q: got %.8s, want %.8s", text, got, hashes)
	}
	for _, byFamily := range []bool{false, true} { // no two of these payloads share a family
		list, err := s.ListPayloads(test.Context(), PayloadListing{Query: q, Order: ByLastSeen, ByFamily: byFamily, Limit: 10})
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
	s, events := fillStore(t, 30)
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
}

func TestLargestQueryCompiles(t *testing.T) {
	s, events := fillStore(t, 3)
	text := strings.Repeat("(a OR persona:agenta ", query.MaxDepth) + strings.Repeat("b ", query.MaxTerms-2*query.MaxDepth)
	checkSearch(t, t, s, events, text+strings.Repeat(")", query.MaxDepth))
}
