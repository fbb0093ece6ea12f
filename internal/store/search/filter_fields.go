package search

import (
	"net/netip"
	"strings"
	"unicode"

	"go4.org/netipx"

	"antlion/internal/query"
	"antlion/internal/store/db"
	"antlion/internal/store/record"
	"antlion/internal/store/triage"
)

type (
	eventTest   func(lookup, query.Term) db.Clause // a condition on events e
	payloadTest func(query.Term) db.Clause         // a condition on payloads p
)

// A fieldFilter says how a field tests an event, a payload, or both.
type fieldFilter struct {
	event   eventTest
	payload payloadTest
	// summed says that an event's own value already covers its payloads.
	summed bool
}

// fieldFilters has a row for each field, and for each value of is: and has:.
var fieldFilters = map[query.Field]fieldFilter{
	query.Text:      {event: requestContains, payload: payloadContains},
	query.Technique: {payload: label("technique", equal)},
	query.Intent:    {event: via("outcome", "run_intents", lists), payload: label("intent", equal)},
	query.Indicator: {event: runNames(matches), payload: label("indicator", matches)},
	query.Family:    {payload: onPayload("p.family", startsWith)},
	query.Hash:      {payload: onPayload("p.sha256", startsWithHex)},

	query.CVE:     {event: via("outcome", "cves", lists), payload: label("cve", equal), summed: true},
	query.Verdict: {event: via("outcome", "verdict", equal), payload: onPayload("p.verdict", equal), summed: true},
	query.Severity: {event: via("outcome", "severity", between), payload: onPayload("p.severity", between),
		summed: true},

	query.Persona:    {event: via("listener", "persona", equal)},
	query.Sensor:     {event: via("listener", "sensor", matchesName)},
	query.Port:       {event: via("listener", "port", between)},
	query.IP:         {event: via("source", "ip", within)},
	query.Country:    {event: via("source", "country", equal)},
	query.City:       {event: via("source", "city", matchesName)},
	query.ASN:        {event: via("source", "asn", between)},
	query.Org:        {event: via("source", "org", matchesName)},
	query.Method:     {event: via("head", "method", matches)},
	query.Path:       {event: via("head", "path", matches)},
	query.Agent:      {event: via("head", "user_agent", matches)},
	query.Header:     {event: headerContains},
	query.Body:       {event: bodyContains},
	query.Fault:      {event: via("outcome", "fault", equal)},
	query.Activity:   {event: via("outcome", "activity", equal)},
	query.Signature:  {event: via("outcome", "signatures", listsName)},
	query.Model:      {event: askedFor(matches)},
	query.SourcePort: {event: onEvent("e.source_port", between)},
	query.Status:     {event: onEvent("e.status", between)},
	query.Since:      {event: onEvent("e.time", between)},
	query.Until:      {event: onEvent("e.time", between)},
	query.Credential: {event: linked("credential", "username", "secret")},
	query.Honeytoken: {event: linked("honeytoken", "value")},
	query.File:       {event: wroteFile},
	query.Gap:        {event: linked("gap", "name")},
	query.Visit:      {event: inVisit},

	query.JA4:         {event: onEvent("ifnull(e.ja4, '')", matches)},
	query.HeaderOrder: {event: via("head", "header_order", startsWith)},

	query.Tag:      triaged(triage.TriageTag, equal),
	query.Label:    {event: listed(equal)},
	"is:harmless":  triaged(triage.TriageOverride, equal),
	"has:tag":      triaged(triage.TriageTag, filled),
	"has:override": triaged(triage.TriageOverride, filled),
	"has:label":    {event: listed(filled)},

	"is:truncated":   {event: eventIs("e.truncated")},
	"is:unrouted":    {event: via("outcome", "unrouted", isTrue)},
	"is:proxied":     {event: eventIs("e.peer_ip IS NOT NULL")},
	"is:unanalysed":  {payload: payloadIs("p.version = 0")},
	"is:novel":       {payload: payloadIs("p.novel")},
	"is:partial":     {payload: payloadIs("p.partial")},
	"has:payload":    {payload: payloadIs("1")},
	"has:cve":        {event: via("outcome", "cves", listsAny), payload: label("cve", filled), summed: true},
	"has:indicator":  {event: runNames(filled), payload: label("indicator", filled)},
	"has:fault":      {event: via("outcome", "fault", filled)},
	"has:ja4":        {event: eventIs("e.ja4 IS NOT NULL")},
	"has:location":   {event: via("source", "country", filled)},
	"has:credential": {event: eventIs("e.seq IN (SELECT event FROM event_credentials)")},
	"has:file":       {event: eventIs("e.seq IN (SELECT event FROM event_files)")},
	"has:signature":  {event: via("outcome", "signatures", listsAny)},
	"has:model":      {event: askedFor(filled)},
	"has:effect":     {event: eventIs("e.seq IN (SELECT event FROM event_runs)")},
	"has:gap":        {event: eventIs("e.seq IN (SELECT event FROM event_gaps)")},
	"has:honeytoken": {event: eventIs("e.seq IN (SELECT event FROM event_honeytokens WHERE used)")},
}

func filterFor(t query.Term) fieldFilter { return fieldFilters[filterKey(t)] }

func filterKey(t query.Term) query.Field {
	if t.Field == query.Is || t.Field == query.Has {
		return t.Field + ":" + query.Field(t.Text)
	}
	return t.Field
}

func eventIs(cond string) eventTest {
	return func(lookup, query.Term) db.Clause { return db.Bind(cond) }
}

func payloadIs(cond string) payloadTest {
	return func(query.Term) db.Clause { return db.Bind(cond) }
}

func onEvent(column string, test comparison) eventTest {
	return func(_ lookup, t query.Term) db.Clause { return test(column, t) }
}

func onPayload(column string, test comparison) payloadTest {
	return func(t query.Term) db.Clause { return test(column, t) }
}

// via tests a column of the row that an event refers to: e.source leads to sources.
func via(reference, column string, test comparison) eventTest {
	return func(l lookup, t query.Term) db.Clause {
		return l.refers("e."+reference, reference+"s r", "r.id", test("r."+column, t))
	}
}

// linked tests the rows that a table such as event_credentials ties to an event.
func linked(kind string, columns ...string) eventTest {
	return func(l lookup, t query.Term) db.Clause {
		var ways []db.Clause
		for _, column := range columns {
			ways = append(ways, matches("r."+column, t))
		}
		return db.Compose("EXISTS (SELECT 1 FROM event_"+kind+"s link WHERE link.event = e.seq AND %s)",
			l.refers("+link."+kind, kind+"s r", "r.id", db.AnyOf(ways...)))
	}
}

func askedFor(test comparison) eventTest {
	return func(l lookup, t query.Term) db.Clause {
		return l.refers("e.seq", "event_models r", "r.event", test("r.model", t))
	}
}

// runNames tests the indicators of an event's run.
func runNames(test comparison) eventTest {
	return func(l lookup, t query.Term) db.Clause {
		return l.refers("e.seq", "event_runs ran", "ran.event",
			l.refers("ran.run", "run_indicators r", "r.run", test("r.value", t)))
	}
}

func wroteFile(_ lookup, t query.Term) db.Clause {
	return db.Compose("EXISTS (SELECT 1 FROM event_files written WHERE written.event = e.seq AND %s)", namesFile(t))
}

// namesFile tests the event_files row called written, by part of its path or the start of its hash.
func namesFile(t query.Term) db.Clause {
	const shortestHash = 8 // or words such as "add" would match by chance
	ways := []db.Clause{matches("written.path", t)}
	if _, _, ok := record.HexRange(t.Text); ok && len(t.Text) >= shortestHash {
		ways = append(ways, db.Compose("written.file IN (SELECT id FROM files WHERE %s)", startsWithHex("sha256", t)))
	}
	return db.AnyOf(ways...)
}

func inVisit(_ lookup, t query.Term) db.Clause {
	return db.Bind("e.visit = ifnull((SELECT merged_into FROM visits WHERE id = ?), ?)", t.Min, t.Min)
}

func label(kind string, test comparison) payloadTest {
	return func(t query.Term) db.Clause {
		return db.Compose("p.id IN (SELECT payload FROM payload_labels WHERE %s AND %s)", db.Bind("kind = ?", kind),
			test("value", t))
	}
}

// A comparison holds a column against a term.
type comparison func(column string, t query.Term) db.Clause

func equal(column string, t query.Term) db.Clause { return db.Bind(column+" = ?", t.Text) }

func filled(column string, _ query.Term) db.Clause { return db.Bind(column + " != ''") }

func isTrue(column string, _ query.Term) db.Clause { return db.Bind(column) }

func between(column string, t query.Term) db.Clause {
	return db.Bind(column+" BETWEEN ? AND ?", t.Min, t.Max)
}

func lists(column string, t query.Term) db.Clause {
	return db.Bind("? IN (SELECT value FROM json_each("+column+") WHERE type = 'text')", t.Text)
}

func listsName(column string, t query.Term) db.Clause {
	return db.Compose("EXISTS (SELECT 1 FROM json_each("+column+") WHERE %s)", matches("(value ->> 'name')", t))
}

func listsAny(column string, _ query.Term) db.Clause {
	return db.Bind("json_array_length(" + column + ") > 0")
}

func startsWith(column string, t query.Term) db.Clause {
	return db.Bind(column+" >= ? AND "+column+" < ?", t.Text, t.Text+"\xff")
}

func startsWithHex(column string, t query.Term) db.Clause {
	low, high, _ := record.HexRange(t.Text)
	return db.Bind(column+" BETWEEN ? AND ?", low, high)
}

// within keeps IPv4 addresses out of IPv6 networks such as ::/0, which span
// their mapped form.
func within(column string, t query.Term) db.Clause {
	inside := func(network netip.Prefix) db.Clause {
		return db.Bind(column+" BETWEEN ? AND ?", db.AddrBytes(network.Addr()),
			db.AddrBytes(netipx.PrefixLastIP(network)))
	}
	if t.Network.Addr().Is4() {
		return inside(t.Network)
	}
	return db.Compose("%s AND NOT %s", inside(t.Network), inside(netip.PrefixFrom(netip.IPv4Unspecified(), 0)))
}

// matches compares any bytes, ignoring the case of ASCII letters. Unlike LIKE,
// it has no wildcards and does not stop at NUL.
func matches(column string, t query.Term) db.Clause {
	needle := []byte(t.Text)
	for i, b := range needle {
		if 'A' <= b && b <= 'Z' {
			needle[i] += 'a' - 'A'
		}
	}
	lowered := "CAST(lower(" + column + ") AS BLOB)"
	if t.Exact {
		return db.Bind(lowered+" = CAST(? AS BLOB)", string(needle))
	}
	return db.Bind("instr("+lowered+", ?) > 0", needle)
}

// matchesName compares names that do not come from visitors, ignoring case in
// any alphabet. SQLite folds ASCII only, so each letter becomes a class: [Öö].
func matchesName(column string, t query.Term) db.Clause {
	if strings.Contains(t.Text, "\x00") {
		return db.Never
	}
	var pattern strings.Builder
	for _, r := range t.Text {
		forms := string(r)
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			forms += string(other)
		}
		if forms != string(r) || strings.ContainsRune("*?[", r) {
			forms = "[" + forms + "]"
		}
		pattern.WriteString(forms)
	}
	if t.Exact {
		return db.Bind(column+" GLOB ?", pattern.String())
	}
	return db.Bind(column+" GLOB ?", "*"+pattern.String()+"*")
}
