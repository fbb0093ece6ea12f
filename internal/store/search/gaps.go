package search

import (
	"context"
	"iter"
	"time"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/internal/query"
	"antlion/internal/store/db"
)

// A GapRecord is a gap and the tally of the events that met it.
type GapRecord struct {
	capture.Gap
	Visitors, Count int
	LastSeen        time.Time
	Example         uuid.UUID // the latest event
}

// Gaps yields the gaps of the events that match q, ranked by distinct visitors
// and then by count: limit of them, or all if it is zero.
func (s *Store) Gaps(ctx context.Context, q query.Node, limit int) iter.Seq2[GapRecord, error] {
	matching := translate(q, func(t query.Term) db.Clause {
		if t.Field == query.Gap { // about the gap listed, not the others that its event met
			return db.Compose("met.gap IN (SELECT id FROM gaps WHERE %s)", matches("name", t))
		}
		return eventFilter(t, rowsFirst)
	})
	// SQLite takes the bare e.id from the row that has the max.
	c := db.Compose(`SELECT g.kind, g.name, visitors, count, last_seen, example FROM (
			SELECT met.gap, count(DISTINCT v.visitor) AS visitors, count(*) AS count, max(e.time) AS last_seen,
			e.id AS example
			FROM event_gaps met CROSS JOIN events e ON e.seq = met.event CROSS JOIN visits v ON v.id = e.visit
			WHERE %s GROUP BY +met.gap)
		CROSS JOIN gaps g ON g.id = gap
		ORDER BY visitors DESC, count DESC, last_seen DESC, g.name %s`, matching, db.Limit(limit))
	return func(yield func(GapRecord, error) bool) {
		gaps, err := db.Rows(ctx, s.db, "gaps", (*GapRecord).columns, c.Text, c.Args...)
		if err != nil {
			yield(GapRecord{}, err)
		}
		for _, g := range gaps {
			if !yield(g, nil) {
				return
			}
		}
	}
}

func (g *GapRecord) columns() []any {
	return []any{&g.Kind, &g.Name, &g.Visitors, &g.Count, db.Time(&g.LastSeen), &g.Example}
}

// GapTotals returns the gaps whose name contains part, in no order, each
// counted over all events. The store keeps only so many gaps.
func (s *Store) GapTotals(ctx context.Context, part string) ([]GapRecord, error) {
	s.rollups.CatchUp(ctx)
	where := db.Always
	if part != "" {
		where = matches("g.name", query.Term{Text: part})
	}
	c := db.Compose(`SELECT g.kind, g.name, t.visitors, t.count, t.last_seen, t.example FROM gap_totals t
		CROSS JOIN gaps g USING (id) WHERE %s`, where)
	return db.Rows(ctx, s.db, "gaps", (*GapRecord).columns, c.Text, c.Args...)
}
