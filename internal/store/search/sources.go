package search

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"antlion/capture"
	"antlion/capture/geo"
	"antlion/internal/query"
	"antlion/internal/store/db"
	"antlion/internal/store/record"
)

const (
	// sourceWindow is how many of a source's latest events say what it is doing.
	sourceWindow = 200
	// clientWindow is how many of them are searched for clients, and clientHead how much of each head.
	clientWindow = 1000
	clientHead   = 16 << 10
	// maxPageEvents ends a page of long visits early, since each visit is summed up from its events.
	maxPageEvents = 20_000
)

// A SourceRecord is an address and the tally of its events.
type SourceRecord struct {
	IP                  netip.Addr
	Geo                 geo.Location // at its latest event
	Events              int
	FirstSeen, LastSeen time.Time
	// Severity is the worst of its latest events, and Personas are those that they reached.
	Severity capture.Severity
	Personas []string
	Sensors  []string // all that have seen it
	// Activities are those of its latest events, the weightiest first.
	Activities []string
}

// SourcePage returns a page of the addresses with an event that matches q, the most recently seen first.
func (s *Store) SourcePage(
	ctx context.Context, q query.Node, after Bookmark, limit int,
) ([]SourceRecord, Bookmark, error) {
	s.rollups.CatchUp(ctx)
	filter, err := s.addressFilter(ctx, q, after, limit)
	if err != nil {
		return nil, Bookmark{}, err
	}
	ids, next, err := s.pageAfter(ctx, "address_totals", "last_seen", filter, after, limit)
	if err != nil {
		return nil, next, err
	}
	sources, err := s.loadSources(ctx, db.Bind("SELECT value AS id FROM json_each(?)", db.JSONList(ids)))
	return sources, next, err
}

// addressFilter tests address t. Terms about the source alone are settled without reading events.
func (s *Store) addressFilter(ctx context.Context, q query.Node, after Bookmark, limit int) (_ db.Clause, err error) {
	if q == nil {
		return db.Always, nil
	}
	var own, others query.And
	for _, part := range conjuncts(q) {
		if aboutSourceOnly(part) {
			own = append(own, part)
		} else {
			others = append(others, part)
		}
	}
	sent := db.Always
	if len(others) > 0 {
		if sent, err = s.sentFilter(ctx, others, after, limit); err != nil {
			return db.Never, err
		}
	}
	return db.Compose(`%s AND EXISTS (SELECT 1 FROM sources s WHERE s.ip = t.ip
		AND CASE WHEN EXISTS (SELECT 1 FROM (SELECT s.id AS source) e WHERE %s) THEN %s END)`,
		activeWithin("t", q), eventFilter(own, eventsFirst), sent), nil
}

// sentFilter tests whether source s has an event that matches q. As in [Store.findEvents], the
// newest events choose the plan. If many of their sources match, a page soon fills by trying one
// source after another. Otherwise that could read every event, so the matches are found first.
func (s *Store) sentFilter(ctx context.Context, q query.And, after Bookmark, limit int) (db.Clause, error) {
	bounds, terms := eventSearch{query: q}.split()
	recent := bounds
	if after != (Bookmark{}) {
		recent = db.AllOf(bounds, db.Bind("e.time <= ?", after.Micros))
	}
	newest := db.Compose("SELECT * FROM events e WHERE %s ORDER BY e.time DESC, e.seq DESC %s", recent,
		db.Bind("LIMIT ?", newestWindow))
	probe := selectAmong("DISTINCT e.source", newest, terms)
	senders, err := s.db.IDs(ctx, probe.Text, probe.Args...)
	switch {
	case err != nil:
		return db.Never, fmt.Errorf("search sources: %w", err)
	case len(senders) > limit:
		return db.Compose("%s OR EXISTS (SELECT 1 FROM events e WHERE e.source = s.id AND %s)",
			db.Bind("s.id IN (SELECT value FROM json_each(?))", db.JSONList(senders)), eventFilter(q, rowsFirst)), nil
	case narrowest(terms) < 0:
		return db.Compose("+s.id IN (SELECT e.source FROM events e WHERE %s)", eventFilter(q, rowsFirst)), nil
	}
	few, rest, err := s.narrow(ctx, bounds, terms)
	return db.Compose("+s.id IN (%s)", selectAmong("e.source", few, rest)), err
}

func aboutSourceOnly(node query.Node) bool {
	all := true
	translate(node, func(t query.Term) db.Clause {
		all = all && slices.Contains([]query.Field{query.IP, query.Country, query.City, query.ASN, query.Org}, t.Field)
		return db.Always
	})
	return all
}

// Source returns the tally of one address, or [db.ErrNotFound].
func (s *Store) Source(ctx context.Context, addr netip.Addr) (*SourceRecord, error) {
	s.rollups.CatchUp(ctx)
	return db.Only(s.loadSources(ctx, db.Bind("SELECT id FROM address_totals WHERE ip = ?", db.AddrBytes(addr))))
}

func (s *Store) loadSources(ctx context.Context, ids db.Clause) ([]SourceRecord, error) {
	lately := db.Bind("SELECT outcome, listener FROM events WHERE source = t.source ORDER BY seq DESC LIMIT ?",
		sourceWindow)
	c := db.Compose(`SELECT t.ip, t.count, t.first_seen, t.last_seen,
			(SELECT ifnull(max(o.severity), 0) FROM (%s) e CROSS JOIN outcomes o ON o.id = e.outcome),
			(SELECT json_group_array(DISTINCT l.persona) FILTER (WHERE l.persona != '') FROM (%s) e
			CROSS JOIN listeners l ON l.id = e.listener),
			`+record.SensorsAmong(`SELECT listener FROM address_listeners WHERE ip = t.ip`)+`,
			(SELECT group_concat(DISTINCT o.activity) FROM (%s) e CROSS JOIN outcomes o ON o.id = e.outcome),
			`+db.LocationColumns+`
		FROM (%s) wanted CROSS JOIN address_totals t ON t.id = wanted.id CROSS JOIN sources s ON s.id = t.source`,
		lately, lately, lately, ids)
	return db.Rows(ctx, s.db, "sources", func(r *SourceRecord) []any {
		return db.WithLocation(&r.Geo, db.Addr(&r.IP), &r.Events, db.Time(&r.FirstSeen), db.Time(&r.LastSeen),
			&r.Severity, db.Names(&r.Personas), db.Names(&r.Sensors), activities{&r.Activities})
	}, c.Text, c.Args...)
}

// VisitPage returns a page of the visits of the visitor at addr, the latest first.
// It is shorter than the limit if the visits are very long.
func (s *Store) VisitPage(ctx context.Context, addr netip.Addr, after Bookmark, limit int) ([]Visit, Bookmark, error) {
	ids, next, err := s.pageAfter(ctx, "visits", "first_seen", db.Bind("t.visitor = ? AND t.merged_into IS NULL",
		capture.Visitor(addr)), after, limit)
	if err != nil {
		return nil, next, err
	}
	type length struct{ events, firstSeen int64 }
	lengths, err := db.Rows(ctx, s.db, "visits", func(l *length) []any { return []any{&l.events, &l.firstSeen} },
		`SELECT v.events, v.first_seen FROM json_each(?) wanted CROSS JOIN visits v ON v.id = wanted.value
			ORDER BY wanted.key`, db.JSONList(ids))
	if err != nil {
		return nil, next, err
	}
	var events int64
	for i, l := range lengths {
		if events += l.events; events > maxPageEvents && i > 0 {
			ids, next = ids[:i], Bookmark{Micros: lengths[i-1].firstSeen, Row: ids[i-1]}
			break
		}
	}
	visits, err := s.loadVisits(ctx, ids)
	return visits, next, err
}

// A SentHead is the start of a request's head, and how often an address sent it.
type SentHead struct {
	Head, UserAgent  string
	HeaderOrder, JA4 string
	Count            int
	LastSeen         time.Time
}

// SentHeads returns the distinct pairs of head and JA4 in the latest requests from addr, the latest first.
func (s *Store) SentHeads(ctx context.Context, addr netip.Addr) ([]SentHead, error) {
	return db.Rows(ctx, s.db, "a source's requests", func(h *SentHead) []any {
		return []any{&h.Head, &h.UserAgent, &h.HeaderOrder, &h.JA4, &h.Count, db.Time(&h.LastSeen)}
	}, `SELECT ifnull(substr(h.data, 1, ?), ''), h.user_agent, h.header_order, ifnull(ja4, ''), count, last_seen FROM (
			SELECT head, ja4, count(*) AS count, max(time) AS last_seen FROM (
				SELECT head, ja4, time FROM events WHERE source IN (SELECT id FROM sources WHERE ip = ?)
				ORDER BY seq DESC LIMIT ?)
			GROUP BY head, ja4)
		CROSS JOIN heads h ON h.id = head ORDER BY last_seen DESC`, clientHead, db.AddrBytes(addr), clientWindow)
}
