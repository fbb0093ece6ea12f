package search

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"antlion/internal/query"
	"antlion/internal/store/db"
)

// parallelScans is how many tables one search reads at once. It leaves a reader for other pages.
const parallelScans = db.MaxReaders - 1

// narrowing lists the fields from which an index leads to events, those that tend to match fewest first.
var narrowing = []query.Field{
	query.Visit, query.Hash, query.IP, query.Family, query.Indicator, "is:novel", "is:partial", "is:unanalysed",
	query.Path, query.Header, query.Body, query.Text, query.Technique, query.Intent, query.Agent,
}

// narrowest returns the index of the term to start a search from, or -1.
func narrowest(terms query.And) int {
	for _, field := range narrowing {
		at := slices.IndexFunc(terms, func(n query.Node) bool {
			t, ok := n.(query.Term)
			return ok && filterKey(t) == field
		})
		if at >= 0 {
			return at
		}
	}
	return -1
}

// narrow selects, without reading the others, the events within bounds that match
// the [narrowest] term, which must exist. It also returns the terms left to test.
func (s *Store) narrow(ctx context.Context, bounds db.Clause, terms query.And) (db.Clause, query.And, error) {
	at := narrowest(terms)
	routes := s.routesTo(terms[at].(query.Term))
	ways := make([]db.Clause, len(routes))
	scans, ctx := errgroup.WithContext(ctx)
	scans.SetLimit(parallelScans)
	for i, r := range routes {
		if len(routes) == 1 {
			ways[i] = db.Compose(r.events, r.rows)
			break
		}
		scans.Go(func() error {
			var ids string
			c := db.Compose("SELECT json_group_array(id) FROM (%s)", r.rows)
			err := s.db.Row(ctx, c.Text, c.Args...).Scan(&ids)
			ways[i] = db.Compose(r.events, db.Bind("SELECT value FROM json_each(?)", ids))
			return err
		})
	}
	if err := scans.Wait(); err != nil {
		return db.Never, nil, fmt.Errorf("search events: %w", err)
	}
	return db.Compose("SELECT * FROM events e WHERE %s AND e.seq IN %s", bounds, db.Join("UNION ALL", ways)),
		slices.Concat(terms[:at], terms[at+1:]), nil
}

// A route leads to events from the rows of one table that match a term.
type route struct {
	rows   db.Clause // selects a column called id
	events string    // selects sequence numbers, given those ids for its %s
}

// routesTo returns every way in which an event can match t, the slowest first.
func (s *Store) routesTo(t query.Term) (routes []route) {
	const carrying = "SELECT event FROM event_payloads WHERE payload IN (%s)"
	inBody := func(table string) route {
		return route{db.Compose("SELECT id FROM "+table+" r WHERE %s", dataContains(table, t)),
			"SELECT seq FROM events WHERE body IN (%s)"}
	}
	withHead := func(condition db.Clause) route {
		return route{db.Compose("SELECT id FROM heads r WHERE %s", condition),
			"SELECT event FROM " + db.HeadEvents + " WHERE head IN (%s)"}
	}
	f := filterFor(t)
	if t.Field == query.Text && inSearchTable(t) {
		routes = append(routes, route{db.Compose("SELECT payload AS id FROM payload_search WHERE %s",
			searchTextContains(t)), carrying})
	} else if f.payload != nil {
		routes = append(routes, route{db.Compose("SELECT p.id FROM payloads p WHERE %s", f.payload(t)), carrying})
	}
	switch {
	case t.Field == query.Text:
		ran := route{db.Compose("SELECT run AS id FROM run_indicators WHERE %s", matches("value", t)),
			"SELECT event FROM event_runs WHERE run IN (%s)"}
		return append(routes, inBody("blobs"), withHead(dataContains("heads", t)), inBody("unpacked_bodies"), ran)
	case t.Field == query.Body:
		return append(routes, inBody("blobs"), inBody("unpacked_bodies"))
	case t.Field == query.Path:
		return append(routes, withHead(matches("r.path", t)))
	case t.Field == query.Agent:
		return append(routes, withHead(matches("r.user_agent", t)))
	case t.Field == query.Header:
		return append(routes, withHead(headerHolds(t)))
	case f.event != nil:
		return append(routes, route{db.Compose("SELECT seq AS id FROM events e WHERE %s", f.event(rowsFirst, t)), "%s"})
	}
	return routes
}
