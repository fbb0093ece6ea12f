package search

import (
	"context"
	"fmt"
	"iter"
	"net/netip"
	"slices"
	"strings"
	"time"

	"antlion/capture"
	"antlion/capture/geo"
	"antlion/internal/query"
	"antlion/internal/store/db"
)

// A Visit is a visitor's events, on any persona, with no pause over 30 minutes.
type Visit struct {
	ID                  capture.VisitID
	Visitor             string       // as [capture.Visitor] names it
	Geo                 geo.Location // at its first event
	FirstSeen, LastSeen time.Time
	Events, Exploits    int
	Severity            capture.Severity // the worst
	Personas, Sensors   []string
	Activities          []string // the weightiest first
}

// Visits yields the visits with an event that matches q, the most recently
// active first: limit of them, or all if it is zero.
func (s *Store) Visits(ctx context.Context, q query.Node, limit int) iter.Seq2[Visit, error] {
	c := db.Compose(`SELECT v.id FROM visits v WHERE %s AND EXISTS (SELECT 1 FROM events e INDEXED BY events_by_visit
		WHERE e.visit = v.id AND %s)
		ORDER BY v.last_seen DESC, v.id DESC %s`, activeWithin("v", q), eventFilter(q, rowsFirst), db.Limit(limit))
	return listRows(ctx, s, "visits", c, eventPage, s.loadVisits)
}

// Visit returns one visit, or [db.ErrNotFound].
func (s *Store) Visit(ctx context.Context, id capture.VisitID) (*Visit, error) {
	return s.findVisit(ctx, `SELECT ifnull(merged_into, id) FROM visits WHERE id = ?`, id)
}

// LatestVisit returns the latest visit of the visitor at addr, or [db.ErrNotFound].
func (s *Store) LatestVisit(ctx context.Context, addr netip.Addr) (*Visit, error) {
	return s.findVisit(ctx, `SELECT id FROM visits WHERE visitor = ? AND merged_into IS NULL ORDER BY first_seen DESC
		LIMIT 1`, capture.Visitor(addr))
}

func (s *Store) findVisit(ctx context.Context, statement string, arg any) (*Visit, error) {
	ids, err := s.db.IDs(ctx, statement, arg)
	if err != nil {
		return nil, fmt.Errorf("find visit: %w", err)
	}
	return db.Only(s.loadVisits(ctx, ids))
}

func (s *Store) loadVisits(ctx context.Context, ids []int64) ([]Visit, error) {
	return db.Rows(ctx, s.db, "visits", func(v *Visit) []any {
		return db.WithLocation(&v.Geo, &v.ID, &v.Visitor, db.Time(&v.FirstSeen), db.Time(&v.LastSeen), &v.Events,
			&v.Exploits, &v.Severity, db.Names(&v.Personas), db.Names(&v.Sensors), activities{&v.Activities})
	}, selectVisits, capture.Exploit, db.JSONList(ids))
}

// activities scans a list with commas, and puts the weightiest first.
type activities struct{ to *[]string }

func (a activities) Scan(value any) error {
	list, _ := value.(string)
	found := strings.Split(list, ",")
	*a.to = slices.DeleteFunc(slices.Clone(query.Activities), func(name string) bool {
		return !slices.Contains(found, name)
	})
	return nil
}

// Verdicts are summed up on reading, since a newer analysis can change them.
const selectVisits = `
	WITH sums AS (
		SELECT wanted.key AS place, e.visit, sum(o.verdict = ?) AS exploits, max(o.severity) AS severity,
			json_group_array(DISTINCT l.persona) AS personas, json_group_array(DISTINCT l.sensor) AS sensors,
			group_concat(DISTINCT o.activity) AS activities
		FROM json_each(?) wanted
		CROSS JOIN events e ON e.visit = wanted.value
		CROSS JOIN outcomes o ON o.id = e.outcome
		CROSS JOIN listeners l ON l.id = e.listener
		GROUP BY wanted.rowid)
	SELECT v.id, v.visitor, v.first_seen, v.last_seen, v.events, exploits, severity, personas, sensors, activities,
		` + db.LocationColumns + `
	FROM sums
	CROSS JOIN visits v ON v.id = sums.visit
	CROSS JOIN sources s ON s.id = (SELECT source FROM events WHERE visit = v.id ORDER BY time LIMIT 1)
	ORDER BY place`
