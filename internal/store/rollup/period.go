package rollup

import (
	"context"
	"fmt"
	"time"

	"antlion/internal/store/db"
)

// topTechniques is how many techniques a [Period] names.
const topTechniques = 5

// A Period is a stretch of time in figures. Requests are counted by five
// minutes, and sources and techniques by the hour.
type Period struct {
	Events         int64 `json:"events"`
	Exploits       int64 `json:"exploits"`
	HoneytokenUses int64 `json:"honeytoken_uses"`
	Sources        int64 `json:"sources"`
	Exploiting     int64 `json:"exploiting_sources"`
	NewFamilies    int64 `json:"new_families"`
	// Techniques are the most used, those first.
	Techniques []TechniqueUse `json:"techniques"`
}

// A TechniqueUse counts the events that brought a technique.
type TechniqueUse struct {
	Technique string `json:"technique"`
	Events    int64  `json:"events"`
}

// SummarisePeriod reads no events, so a flood does not slow it.
func (s *Store) SummarisePeriod(ctx context.Context, since, until time.Time) (p Period, err error) {
	from, fromHour, to := since.UnixMicro(), since.Truncate(time.Hour).UnixMicro(), until.UnixMicro()
	err = s.current(ctx).Row(ctx, `SELECT * FROM
		(SELECT ifnull(sum(events), 0), ifnull(sum(exploits), 0), ifnull(sum(token_uses), 0)
			FROM rollup_activity WHERE slot >= ?1 AND slot < ?3),
		(SELECT count(DISTINCT ip), count(DISTINCT ip) FILTER (WHERE stage > 0)
			FROM rollup_sources r CROSS JOIN sources s ON s.id = r.source
			WHERE hour >= ?2 AND hour < ?3 AND r.events > 0),
		(SELECT count(DISTINCT family) FROM payloads p
			WHERE verdict = 'exploit' AND first_seen >= ?1 AND first_seen < ?3 AND NOT EXISTS (
				SELECT 1 FROM payloads WHERE verdict = 'exploit' AND family = p.family AND first_seen < ?1))`,
		from, fromHour, to).Scan(&p.Events, &p.Exploits, &p.HoneytokenUses, &p.Sources, &p.Exploiting, &p.NewFamilies)
	if err != nil {
		return p, fmt.Errorf("sum up a period: %w", err)
	}
	p.Techniques, err = db.Rows(ctx, s.current(ctx), "a period's techniques", func(t *TechniqueUse) []any {
		return []any{&t.Technique, &t.Events}
	}, `SELECT technique, sum(events) AS n FROM rollup_techniques WHERE hour >= ? AND hour < ?
		GROUP BY 1 HAVING n > 0 ORDER BY n DESC, 1 LIMIT ?`, fromHour, to, topTechniques)
	return p, err
}
