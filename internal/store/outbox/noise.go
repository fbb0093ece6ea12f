package outbox

import (
	"context"
	"net/netip"

	"antlion/capture"
	"antlion/internal/store/db"
	"antlion/internal/store/triage"
)

// Noise counts one source's events that are told in a digest and never alert.
type Noise struct {
	Source netip.Addr
	// Activity is a web exploit or key abuse, and Name its first signature or its model, if it has one.
	Activity capture.Activity
	Name     string
	Events   int
}

// Noise returns that among the events after one sequence number and through another. Harmless sources make none.
// least is the severity from which it counts, and key abuse counts as low.
func (s *Store) Noise(ctx context.Context, after, through int64, least capture.Severity) ([]Noise, error) {
	return db.Rows(ctx, s.db, "web exploits and key abuse", func(n *Noise) []any {
		return []any{db.Addr(&n.Source), &n.Activity, &n.Name, &n.Events}
	}, `SELECT s.ip, activity, ifnull(iif(activity = ?3, signature, model), ''), n FROM (
			SELECT e.source, o.activity, m.model, count(*) AS n, (SELECT value ->> 'name' FROM json_each(o.signatures)
				WHERE value ->> 'severity' != 'none') AS signature
			FROM events e NOT INDEXED CROSS JOIN outcomes o ON o.id = e.outcome
			LEFT JOIN event_models m ON m.event = e.seq
			WHERE e.seq > ?1 AND e.seq <= ?2 AND (o.activity = ?3 OR o.activity = ?4 AND o.findings = '[]')
				AND max(o.severity, ?5) >= ?6
			GROUP BY e.source, e.outcome, m.model)
		CROSS JOIN sources s ON s.id = source WHERE `+triage.SourceRuling+` IS NOT 'harmless'`,
		after, through, capture.ActivityWebExploit, capture.ActivityKeyAbuse, capture.SeverityLow, least)
}
