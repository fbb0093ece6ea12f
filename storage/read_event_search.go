package storage

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"antlion/internal/query"
)

// newestWindow is how many events a search tries before it turns to the indexes.
// SQLite cannot know whether a query matches much or little, and each needs its
// own plan: what is common fills a page from the newest events, and what is rare
// is found from the rows that hold it.
const newestWindow = 4000

// SQLite refuses to expand a WITH table once a statement has 500 SELECTs.
const maxSelectsWithCandidates = 400

// A Position is a row's place in a list, after which the next page starts. The
// zero value is the start of the list.
type Position struct{ Key, Row int64 }

// An eventSearch finds the positions of matching events, newest first.
type eventSearch struct {
	query query.Node
	after Position
	// Only the events stored later than this sequence number count, unless it is zero.
	storedAfter int64
	// It returns at least need matches if there are as many, and at most want.
	need, want int
}

func (s *Store) findEvents(ctx context.Context, search eventSearch) ([]Position, error) {
	bounds, terms := search.split()
	table := "events e"
	if search.storedAfter > 0 {
		table += " NOT INDEXED" // or the index on time would be read to its end
	}
	newest := compose("SELECT * FROM "+table+" WHERE %s ORDER BY e.time DESC, e.seq DESC %s", bounds, bind("LIMIT ?", newestWindow))
	if search.need <= newestWindow {
		found, err := s.selectPositions(ctx, search.among(newest, terms))
		if err != nil || len(found) >= search.need {
			return found, err
		}
		count := compose("SELECT count(*) FROM (%s)", newest)
		if tried, err := s.selectIDs(ctx, count.text, count.args...); err != nil || tried[0] < newestWindow {
			return found, err
		}
		if at := narrowest(terms); at >= 0 {
			few := compose("SELECT * FROM events e WHERE %s AND %s", bounds, eventsHolding(terms[at].(query.Term)))
			return s.selectPositions(ctx, search.among(few, slices.Delete(terms, at, at+1)))
		}
	}
	return s.selectPositions(ctx, compose("SELECT e.time, e.seq FROM "+table+" WHERE %s AND %s ORDER BY e.time DESC, e.seq DESC %s",
		bounds, eventFilter(terms, rowsFirst), bind("LIMIT ?", search.want)))
}

// split returns the stretch of history to search, and what is left of the query.
func (search eventSearch) split() (clause, query.And) {
	bounds := []clause{search.after.bounds("e.time", "e.seq")}
	var terms query.And
	if search.storedAfter > 0 {
		bounds = append(bounds, bind("e.seq > ?", search.storedAfter))
	}
	for _, part := range conjuncts(search.query) {
		if t, ok := part.(query.Term); ok && isTime(t) {
			bounds = append(bounds, between("e.time", t))
		} else {
			terms = append(terms, part)
		}
	}
	return allOf(bounds...), terms
}

func (search eventSearch) among(candidates clause, terms query.And) clause {
	filter := eventFilter(terms, candidatesFirst)
	copies := 1 + strings.Count(filter.text, "FROM candidates")
	if strings.Count(filter.text, "SELECT")+copies*strings.Count(candidates.text, "SELECT") > maxSelectsWithCandidates {
		filter = eventFilter(terms, rowsFirst)
	}
	return compose("WITH candidates AS (%s) SELECT e.time, e.seq FROM candidates e WHERE %s ORDER BY e.time DESC, e.seq DESC %s",
		candidates, filter, bind("LIMIT ?", search.want))
}

// narrowing lists the fields from which an index leads to events, those that tend to match fewest first.
var narrowing = []query.Field{
	query.Visit, query.Hash, query.IP, query.Family, query.Indicator, "is:novel", "is:partial", "is:unanalysed",
	query.Path, query.Header, query.Body, query.Text, query.Technique, query.Intent,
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

// eventsHolding is the filter for one term, written so that it reads only the events that match.
func eventsHolding(t query.Term) clause {
	f := filterFor(t)
	var ways []clause
	if t.Field == query.Text {
		ways = append(ways, compose("SELECT seq FROM events e WHERE %s", headContains(rowsFirst, t)))
	}
	if t.Field == query.Text || t.Field == query.Body {
		ways = append(ways, compose(`SELECT seq FROM events WHERE body IN (
			SELECT id FROM blobs r WHERE %s UNION ALL SELECT id FROM unpacked_bodies r WHERE %s)`,
			dataContains("blobs", t), dataContains("unpacked_bodies", t)))
	} else if f.event != nil {
		ways = append(ways, compose("SELECT seq FROM events e WHERE %s", f.event(rowsFirst, t)))
	}
	if t.Field == query.Text && inSearchTable(t) {
		ways = append(ways, compose("SELECT event FROM event_payloads WHERE payload IN (SELECT payload FROM payload_search WHERE %s)", searchTextContains(t)))
	} else if f.payload != nil {
		ways = append(ways, compose("SELECT event FROM event_payloads WHERE payload IN (SELECT p.id FROM payloads p WHERE %s)", f.payload(t)))
	}
	return compose("e.seq IN %s", joined("UNION ALL", ways))
}

func (s *Store) selectPositions(ctx context.Context, statement clause) ([]Position, error) {
	var found []Position
	err := s.eachRow(ctx, func(rows *sql.Rows) error {
		var at Position
		err := rows.Scan(&at.Key, &at.Row)
		found = append(found, at)
		return err
	}, statement.text, statement.args...)
	if err != nil {
		return nil, fmt.Errorf("search events: %w", err)
	}
	return found, nil
}

func rowsAt(positions []Position) []int64 {
	rows := make([]int64, len(positions))
	for i, at := range positions {
		rows[i] = at.Row
	}
	return rows
}
