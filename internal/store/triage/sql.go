package triage

import "antlion/internal/store/db"

// Pieces of SQL for the packages that respect triage. They are about entry t, source s and payload p.
const (
	// ListsInForce is a condition on t.
	ListsInForce = `t.action = 'list' AND t.in_force = 1 AND t.value != '` + RemovedList + `'`
	// ListHoldsSource tests whether list t holds s, with one look-up.
	ListHoldsSource = `(SELECT high FROM triage_ranges WHERE entry = t.id AND low <= s.ip ORDER BY low DESC
		LIMIT 1) >= s.ip`
	// SourceKey is the key of s in triage_targets.
	SourceKey = `CASE WHEN ` + db.SourceIsIPv4 + ` THEN s.ip ELSE substr(s.ip, 1, 8) END`
	// SourceOverride is the value of the override of s, or null.
	SourceOverride = `(SELECT t.value FROM triage_targets g CROSS JOIN triage t ON t.id = g.entry
		WHERE g.kind = 'source' AND g.key = ` + SourceKey + ` AND t.action = 'override' AND t.in_force)`
	// SourceRuling is as in [Store.Rulings], or null.
	SourceRuling = `ifnull(` + SourceOverride + `,
		(SELECT 'harmless' FROM triage t WHERE ` + ListsInForce + ` AND ` + ListHoldsSource + `))`
	// PayloadRuling is the same for p.
	PayloadRuling = `(SELECT t.value FROM triage_targets g CROSS JOIN triage t ON t.id = g.entry
		WHERE (g.kind = 'payload' AND g.key = p.sha256 OR g.kind = 'family' AND g.key = p.family)
			AND t.action = 'override' AND t.in_force
		ORDER BY t.kind = 'payload' DESC, t.id DESC LIMIT 1)`
	// AnyRuledExploit says whether any override makes an exploit of something.
	AnyRuledExploit = `EXISTS (SELECT 1 FROM triage WHERE action = 'override' AND in_force = 1 AND value = 'exploit')`
)

// Annotated tests whether any entry in force is about the subject with this key.
func Annotated(kind, key string) string {
	return `EXISTS (SELECT 1 FROM triage_targets g CROSS JOIN triage t ON t.id = g.entry
		WHERE g.kind = '` + kind + `' AND g.key = ` + key + ` AND t.in_force)`
}
