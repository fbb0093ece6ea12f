package search

import (
	"context"
	"strings"

	"antlion/internal/query"
	"antlion/internal/store/db"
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
	newest := db.Compose("SELECT * FROM "+table+" WHERE %s ORDER BY e.time DESC, e.seq DESC %s", bounds,
		db.Bind("LIMIT ?", newestWindow))
	if search.need <= newestWindow {
		found, err := s.selectPositions(ctx, search.among(newest, terms))
		if err != nil || len(found) >= search.need {
			return found, err
		}
		count := db.Compose("SELECT count(*) FROM (%s)", newest)
		if tried, err := s.db.IDs(ctx, count.Text, count.Args...); err != nil || tried[0] < newestWindow {
			return found, err
		}
		if narrowest(terms) >= 0 {
			few, rest, err := s.narrow(ctx, bounds, terms)
			if err != nil {
				return nil, err
			}
			return s.selectPositions(ctx, search.among(few, rest))
		}
	}
	return s.selectPositions(ctx, db.Compose("SELECT e.time, e.seq FROM "+table+
		" WHERE %s AND %s ORDER BY e.time DESC, e.seq DESC %s",
		bounds, eventFilter(terms, rowsFirst), db.Bind("LIMIT ?", search.want)))
}

// split returns the stretch of history to search, and what is left of the query.
func (search eventSearch) split() (db.Clause, query.And) {
	bounds := []db.Clause{search.after.bounds("e.time", "e.seq")}
	var terms query.And
	if search.storedAfter > 0 {
		bounds = append(bounds, db.Bind("e.seq > ?", search.storedAfter))
	}
	for _, part := range conjuncts(search.query) {
		if t, ok := part.(query.Term); ok && isTime(t) {
			bounds = append(bounds, between("e.time", t))
		} else {
			terms = append(terms, part)
		}
	}
	return db.AllOf(bounds...), terms
}

func (search eventSearch) among(candidates db.Clause, terms query.And) db.Clause {
	return db.Compose("%s ORDER BY e.time DESC, e.seq DESC %s", selectAmong("e.time, e.seq", candidates, terms),
		db.Bind("LIMIT ?", search.want))
}

// selectAmong selects columns of those candidate events that match terms.
func selectAmong(columns string, candidates db.Clause, terms query.And) db.Clause {
	filter := eventFilter(terms, candidatesFirst)
	copies := 1 + strings.Count(filter.Text, "FROM candidates")
	if strings.Count(filter.Text, "SELECT")+copies*strings.Count(candidates.Text, "SELECT") > maxSelectsWithCandidates {
		filter = eventFilter(terms, rowsFirst)
	}
	return db.Compose("WITH candidates AS (%s) SELECT "+columns+" FROM candidates e WHERE %s", candidates, filter)
}

func (s *Store) selectPositions(ctx context.Context, statement db.Clause) ([]Position, error) {
	var found []Position
	err := s.db.Each(ctx, db.Into(&found, func(at *Position) []any {
		return []any{&at.Key, &at.Row}
	}), statement.Text, statement.Args...)
	return found, db.Wrap(err, "search events")
}

func rowsAt(positions []Position) []int64 {
	rows := make([]int64, len(positions))
	for i, at := range positions {
		rows[i] = at.Row
	}
	return rows
}
