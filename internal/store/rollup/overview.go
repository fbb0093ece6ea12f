package rollup

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"antlion/internal/store/db"
)

const (
	// maxSourceHours bounds the rows behind a period's figures about sources.
	maxSourceHours = 60_000
	topOrigins     = 8
	maxPlaces      = 300
	// mapCell is the side, in degrees, of the squares that sources are gathered in.
	mapCell = 4
)

// An ActivitySpan counts the events of a stretch of time.
type ActivitySpan struct {
	Start    time.Time `json:"start"`
	Events   int64     `json:"events"`
	Exploits int64     `json:"exploits"`
	// HoneytokenUses are the events that brought a honeytoken back.
	HoneytokenUses int64 `json:"honeytoken_uses"`
}

// TechniqueTraffic counts the events that brought one technique to one persona.
type TechniqueTraffic struct {
	Technique string `json:"technique"`
	Persona   string `json:"persona"`
	Events    int64  `json:"events"`
}

// An Origin counts the sources of a country, a network or a place, and has only the fields that name it.
type Origin struct {
	Country   string  `json:"country,omitempty"`
	City      string  `json:"city,omitempty"`
	Latitude  float64 `json:"latitude,omitzero"`
	Longitude float64 `json:"longitude,omitzero"`
	ASN       uint32  `json:"asn,omitzero"`
	Org       string  `json:"org,omitempty"`
	Sources   int64   `json:"sources"`
	// Exploiting are those that sent an exploit.
	Exploiting int64 `json:"exploiting"`
}

// A SourceSummary says where a period's sources are and how far they went.
type SourceSummary struct {
	Sources    int64 `json:"sources"`
	Exploiting int64 `json:"exploiting"`
	// SecondStage sources sent a critical exploit, and AfterProbe of them did so after a lesser one.
	SecondStage int64 `json:"second_stage"`
	AfterProbe  int64 `json:"after_probe"`
	// Since is later than the period's start if the whole period held too much.
	Since     time.Time `json:"since"`
	Countries []Origin  `json:"countries"`
	Networks  []Origin  `json:"networks"`
	Places    []Origin  `json:"places"`
}

// Activity counts events from since on, in steps that are a multiple of five minutes. Empty steps are left out.
func (s *Store) Activity(ctx context.Context, since time.Time, step time.Duration) ([]ActivitySpan, error) {
	return db.Rows(ctx, s.current(ctx), "activity", func(a *ActivitySpan) []any {
		return []any{db.Time(&a.Start), &a.Events, &a.Exploits, &a.HoneytokenUses}
	}, `SELECT slot - (slot - ?1) % ?2, sum(events), sum(exploits), sum(token_uses)
		FROM rollup_activity WHERE slot >= ?1 GROUP BY 1 ORDER BY 1`, since.UnixMicro(), step.Microseconds())
}

// TechniqueTraffic counts techniques from the start of an hour on.
func (s *Store) TechniqueTraffic(ctx context.Context, since time.Time) ([]TechniqueTraffic, error) {
	return db.Rows(ctx, s.current(ctx), "traffic by technique", func(t *TechniqueTraffic) []any {
		return []any{&t.Technique, &t.Persona, &t.Events}
	}, `SELECT technique, persona, sum(events) AS n FROM rollup_techniques WHERE hour >= ?
		GROUP BY 1, 2 HAVING n > 0 ORDER BY n DESC, 1, 2`, since.UnixMicro())
}

// Locations are joined on reading, so a GeoIP back-fill shows at once. An address that has moved counts at one of its
// places. An IPv6 address's probe may have come from anywhere in its /64.
const selectOrigins = `
	WITH active AS MATERIALIZED (
		SELECT country, city, latitude, longitude, asn, org, ip, max(stage) AS stage,
			min(first_probe) AS first_probe, max(last_second) AS last_second
		FROM (SELECT source, max(stage) AS stage,
				min(first) FILTER (WHERE stage = 1) AS first_probe, max(last) FILTER (WHERE stage = 2) AS last_second
			FROM rollup_sources WHERE hour >= ?1 AND events > 0 GROUP BY source)
		CROSS JOIN sources ON id = source GROUP BY ip)
	SELECT 'all', '', '', 0, 0, 0, '', count(*), count(*) FILTER (WHERE stage > 0),
		count(*) FILTER (WHERE stage = 2), count(*) FILTER (WHERE last_second > first_probe AND ` + db.SourceIsIPv4 +
	`) + (
			SELECT count(*) FROM (SELECT last_second > min(first_probe) OVER (PARTITION BY substr(ip, 1, 8)) AS went_on
				FROM active s WHERE stage > 0 AND NOT ` + db.SourceIsIPv4 + `) WHERE went_on)
		FROM active s
	UNION ALL SELECT * FROM (SELECT 'country', country, '', 0, 0, 0, '', count(*) AS n, sum(stage > 0), 0, 0
		FROM active WHERE country != '' GROUP BY country ORDER BY n DESC, country LIMIT ?2)
	UNION ALL SELECT * FROM (SELECT 'network', '', '', 0, 0, asn, max(org), count(*) AS n, sum(stage > 0), 0, 0
		FROM active WHERE asn != 0 GROUP BY asn ORDER BY n DESC, asn LIMIT ?2)
	UNION ALL SELECT * FROM (SELECT 'place', country, iif(min(city) = max(city), city, ''), avg(latitude),
	avg(longitude), 0, '',
			count(*) AS n, sum(stage > 0), 0, 0
		FROM active WHERE latitude != 0 OR longitude != 0
		GROUP BY country, round(latitude / ?3), round(longitude / ?3) ORDER BY n DESC, country LIMIT ?4)`

// SummariseSources sums up the sources that were active from the start of an hour on.
func (s *Store) SummariseSources(ctx context.Context, since time.Time) (SourceSummary, error) {
	sum := SourceSummary{Since: since, Countries: []Origin{}, Networks: []Origin{}, Places: []Origin{}}
	cutOff, err := s.current(ctx).IDs(ctx, `SELECT hour FROM rollup_sources WHERE hour >= ? ORDER BY hour DESC
		LIMIT 1 OFFSET ?`, since.UnixMicro(), maxSourceHours)
	if err != nil {
		return sum, fmt.Errorf("sum up sources: %w", err)
	}
	if len(cutOff) > 0 {
		sum.Since = time.UnixMicro(cutOff[0]).UTC()
	}
	lists := map[string]*[]Origin{"country": &sum.Countries, "network": &sum.Networks, "place": &sum.Places}
	err = s.db.Each(ctx, func(rows *sql.Rows) error {
		var kind string
		var o Origin
		var second, afterProbe int64
		err := rows.Scan(&kind, &o.Country, &o.City, &o.Latitude, &o.Longitude, &o.ASN, &o.Org, &o.Sources,
			&o.Exploiting, &second, &afterProbe)
		if list := lists[kind]; list != nil {
			*list = append(*list, o)
		} else {
			sum.Sources, sum.Exploiting, sum.SecondStage, sum.AfterProbe = o.Sources, o.Exploiting, second, afterProbe
		}
		return err
	}, selectOrigins, sum.Since.UnixMicro(), topOrigins, mapCell, maxPlaces)
	return sum, err
}
