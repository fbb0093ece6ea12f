package rollup

import (
	"context"
	"net/netip"
	"time"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/internal/store/db"
)

const (
	// A path is rising once it has this many events, and this many times those of the period before.
	risingEvents, risingFactor = 5, 3
	// previewLength is how many bytes of a payload stand for it.
	previewLength = 240
)

// An Arrival is a family of exploits, by the first of its payloads to arrive in a period.
type Arrival struct {
	Family    string           `json:"family"`
	Hash      capture.Hash     `json:"sha256"`
	FirstSeen time.Time        `json:"first_seen"`
	Severity  capture.Severity `json:"severity"`
	Novel     bool             `json:"novel"`
	Preview   string           `json:"preview"`
}

// A StrayPath is one that visitors ask for and no route serves.
type StrayPath struct {
	Path string `json:"path"`
	// Clipped says that Path may be only the start.
	Clipped bool `json:"clipped"`
	// New says that it was never asked for before the period. Otherwise it is rising.
	New    bool  `json:"new"`
	Events int64 `json:"events"`
	// Before counts the events of the period before.
	Before int64 `json:"events_before"`
}

// A ReturnedToken is a honeytoken that a request brought back.
type ReturnedToken struct {
	Event   uuid.UUID  `json:"event"`
	Time    time.Time  `json:"time"`
	Source  netip.Addr `json:"source_ip"`
	Persona string     `json:"persona"`
	Token   string     `json:"honeytoken"`
}

// NewFamilies returns the exploit families that were first seen since a time, the newest first.
func (s *Store) NewFamilies(ctx context.Context, since time.Time, limit int) ([]Arrival, error) {
	return s.arrivals(ctx, `
		SELECT id FROM payloads p INDEXED BY exploits_by_first_seen WHERE verdict = 'exploit' AND first_seen >= ?1
			AND id = (
			SELECT id FROM payloads INDEXED BY exploits_by_family_and_age
			WHERE verdict = 'exploit' AND family = p.family ORDER BY first_seen, id LIMIT 1)
		ORDER BY first_seen DESC LIMIT ?2`, since, limit)
}

// NovelArrivals returns the families of the novel payloads that were first seen since a time, the newest first.
func (s *Store) NovelArrivals(ctx context.Context, since time.Time, limit int) ([]Arrival, error) {
	return s.arrivals(ctx, `
		SELECT id, min(first_seen) AS first FROM payloads INDEXED BY exploits_by_first_seen
		WHERE verdict = 'exploit' AND first_seen >= ?1 AND novel GROUP BY family ORDER BY first DESC LIMIT ?2`,
		since, limit)
}

func (s *Store) arrivals(ctx context.Context, selectIDs string, since time.Time, limit int) ([]Arrival, error) {
	return db.Rows(ctx, s.db, "new families", func(a *Arrival) []any {
		return []any{&a.Family, db.Hash(&a.Hash), db.Time(&a.FirstSeen), &a.Severity, &a.Novel, &a.Preview}
	}, `SELECT family, sha256, first_seen, severity, novel, substr(text, 1, ?3)
		FROM (`+selectIDs+`) CROSS JOIN payloads USING (id) CROSS JOIN payload_texts ON payload = id
		ORDER BY first_seen DESC`, since.UnixMicro(), limit, previewLength)
}

// StrayPaths returns the unrouted paths that are new or rising from the start of an hour on, the busiest first.
// The period that they are compared with runs from before to since.
func (s *Store) StrayPaths(ctx context.Context, before, since time.Time, limit int) ([]StrayPath, error) {
	return db.Rows(ctx, s.current(ctx), "unrouted paths", func(p *StrayPath) []any {
		return []any{&p.Path, &p.Clipped, &p.New, &p.Events, &p.Before}
	}, `
		SELECT u.path, octet_length(u.path) = ?6, first_hour >= ?2 AS new, recent, earlier
		FROM (SELECT path, sum(events * (hour >= ?2)) AS recent, sum(events * (hour < ?2)) AS earlier
			FROM rollup_paths WHERE hour >= ?1 GROUP BY path HAVING recent > 0) counts
		CROSS JOIN unrouted_paths u ON u.id = counts.path
		WHERE new OR (recent >= ?4 AND recent >= earlier * ?5) ORDER BY recent DESC, u.id DESC LIMIT ?3`,
		before.UnixMicro(), since.UnixMicro(), limit, risingEvents, risingFactor, maxPath)
}

// ReturnedTokens returns those of the last honeytoken uses that happened since a time, the newest first.
func (s *Store) ReturnedTokens(ctx context.Context, since time.Time, limit int) ([]ReturnedToken, error) {
	return db.Rows(ctx, s.db, "honeytoken uses", func(t *ReturnedToken) []any {
		return []any{&t.Event, db.Time(&t.Time), db.Addr(&t.Source), &t.Persona, &t.Token}
	}, `SELECT e.id, e.time, s.ip, l.persona, h.value
		FROM (SELECT event, honeytoken FROM event_honeytokens WHERE used ORDER BY event DESC LIMIT ?2) uses
		CROSS JOIN events e ON e.seq = uses.event AND e.time >= ?1
		CROSS JOIN sources s ON s.id = e.source
		CROSS JOIN listeners l ON l.id = e.listener
		CROSS JOIN honeytokens h ON h.id = uses.honeytoken
		ORDER BY e.time DESC`, since.UnixMicro(), limit)
}
