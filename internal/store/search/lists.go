package search

import (
	"context"
	"fmt"
	"slices"
	"time"

	"antlion/capture"
	"antlion/internal/query"
	"antlion/internal/store/db"
	"antlion/internal/store/record"
)

const (
	// maxPageText ends a page of large payloads early.
	maxPageText = 16 << 20
	// payloadWindow is to payloads what newestWindow is to events.
	payloadWindow = 1000
)

// An EventList is a page of events, as [Store.Events] yields them.
type EventList struct {
	Events []capture.Event
	Next   Position // zero on the last page
	Facets Facets
}

// ListEvents returns up to limit events that match q, newest first. If
// storedAfter is not zero, only those with a higher sequence number count.
func (s *Store) ListEvents(
	ctx context.Context, q query.Node, after Position, storedAfter int64, limit int,
) (list EventList, err error) {
	found, err := s.findEvents(ctx, eventSearch{q, after, storedAfter, limit + 1, max(limit+1, facetSample)})
	if err != nil {
		return list, err
	}
	if len(found) > limit {
		list.Next = found[limit-1]
	}
	seqs := rowsAt(found)
	if list.Events, err = s.records.Events(ctx, seqs[:min(limit, len(seqs))], record.WithoutText); err != nil {
		return list, err
	}
	list.Facets, err = s.countFacets(ctx, eventFacets, seqs)
	return list, err
}

// A PayloadOrder says which payloads come first.
type PayloadOrder string

// The orders. Each puts the latest or greatest first.
const (
	ByLastSeen  PayloadOrder = "last_seen"
	ByFirstSeen PayloadOrder = "first_seen"
	ByCount     PayloadOrder = "count"
	BySeverity  PayloadOrder = "severity"
)

var payloadOrderKeys = map[PayloadOrder]string{
	ByLastSeen: "last_seen", ByFirstSeen: "first_seen", ByCount: "count",
	BySeverity: "(severity << 56) + last_seen", // the latest first among equals
}

// Valid reports whether o is one of the orders.
func (o PayloadOrder) Valid() bool { return payloadOrderKeys[o] != "" }

// A PayloadListing asks for a page of payloads.
type PayloadListing struct {
	Query    query.Node
	Order    PayloadOrder
	ByFamily bool
	After    Position
	Limit    int
}

// A PayloadGroup sums up a family's matching payloads, or stands for one payload.
type PayloadGroup struct {
	Newest              record.PayloadRecord
	Variants, Count     int64
	FirstSeen, LastSeen time.Time
	Severity            capture.Severity // the worst
	Novel               bool
	at                  Position
	newest              int64
}

// A PayloadList is a page of payloads or families.
type PayloadList struct {
	Groups []PayloadGroup
	Next   Position // zero on the last page
	Facets Facets
}

// ListPayloads returns a page, which is shorter than the limit if its payloads are very large.
func (s *Store) ListPayloads(ctx context.Context, l PayloadListing) (list PayloadList, err error) {
	groups, err := s.findPayloadGroups(ctx, l)
	if err != nil {
		return list, fmt.Errorf("search payloads: %w", err)
	}
	ids := make([]int64, len(groups))
	for i := range groups {
		ids[i] = groups[i].newest
	}
	size := 0
	for page := range slices.Chunk(ids[:min(l.Limit, len(ids))], payloadPage) {
		payloads, err := s.records.Payloads(ctx, page, record.WithText)
		if err != nil {
			return list, err
		}
		for _, p := range payloads {
			group := groups[slices.Index(ids, record.PayloadID(p))]
			group.Newest = p
			list.Groups = append(list.Groups, group)
			size += len(p.Text)
		}
		if size > maxPageText {
			break
		}
	}
	if n := len(list.Groups); n > 0 && n < len(groups) {
		list.Next = list.Groups[n-1].at
	}
	list.Facets, err = s.countFacets(ctx, payloadFacets, ids)
	return list, err
}

const (
	eachPayload = `SELECT p.id AS place, p.id AS newest, 1 AS variants, p.count AS count, p.first_seen AS first_seen,
		p.last_seen AS last_seen, p.severity AS severity, p.novel AS novel FROM `
	// A family's place is that of its first payload, which a new variant does not change.
	eachFamily = `SELECT min(id), max(id), count(*), sum(count), min(first_seen), max(last_seen), max(severity),
		max(novel) FROM `
)

func (s *Store) findPayloadGroups(ctx context.Context, l PayloadListing) ([]PayloadGroup, error) {
	// Texts and events are costly to test. They are read soonest in the order of the disk, not that of an index.
	costly := mentionsEvents(l.Query) || mentions(l.Query, func(t query.Term) bool { return t.Field == query.Text })
	table := "payloads p"
	if costly {
		table += " NOT INDEXED"
	}
	matching := db.Compose(table+" WHERE %s", payloadFilterBy(l.Query, carriedByAny))
	if l.ByFamily {
		how := "MATERIALIZED"
		if l.Query == nil {
			how = "NOT MATERIALIZED"
		}
		return s.selectPayloadGroups(ctx, l, db.Compose(`WITH hits AS `+how+` (
				SELECT p.id, p.family, p.count, p.first_seen, p.last_seen, p.severity, p.novel FROM %s)
			`+eachPayload+`hits p WHERE family = '' UNION ALL `+eachFamily+`hits WHERE family > ''
				GROUP BY family`, matching))
	}
	if costly && l.Order == ByLastSeen {
		latest := db.Compose(eachPayload+
			"(SELECT * FROM payloads WHERE %s ORDER BY last_seen DESC, id DESC %s) p WHERE %s",
			l.After.bounds("last_seen", "id"), db.Bind("LIMIT ?", payloadWindow), payloadFilter(l.Query))
		if groups, err := s.selectPayloadGroups(ctx, l, latest); err != nil || len(groups) > l.Limit {
			return groups, err
		}
	}
	return s.selectPayloadGroups(ctx, l, db.Compose(eachPayload+"%s", matching))
}

// bounds is the condition for the rows that follow a position.
func (at Position) bounds(key, row string) db.Clause {
	if at == (Position{}) {
		return db.Always
	}
	return db.Bind(key+" <= ? AND ("+key+" < ? OR "+row+" < ?)", at.Key, at.Key, at.Row)
}

func (s *Store) selectPayloadGroups(ctx context.Context, l PayloadListing, from db.Clause) ([]PayloadGroup, error) {
	key := payloadOrderKeys[l.Order]
	c := db.Compose("SELECT "+key+", * FROM (%s) WHERE %s ORDER BY "+key+" DESC, place DESC %s",
		from, l.After.bounds(key, "place"), db.Bind("LIMIT ?", max(l.Limit+1, facetSample)))
	var groups []PayloadGroup
	err := s.db.Each(ctx, db.Into(&groups, func(g *PayloadGroup) []any {
		return []any{&g.at.Key, &g.at.Row, &g.newest, &g.Variants, &g.Count,
			db.Time(&g.FirstSeen), db.Time(&g.LastSeen), &g.Severity, &g.Novel}
	}), c.Text, c.Args...)
	return groups, err
}
