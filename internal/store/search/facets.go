package search

import (
	"context"
	"database/sql"
	"strconv"

	"antlion/capture"
	"antlion/internal/query"
	"antlion/internal/store/db"
)

// facetSample bounds the rows over which a list's facets are counted.
const facetSample = 300

// Facets count the values of a few fields over the rows from the top of a page onwards.
type Facets struct {
	Rows   int
	Values map[query.Field][]FacetValue // the most common first
}

// A FacetValue is a field's value, as a query writes it, and how many rows have it.
type FacetValue struct {
	Value string
	Count int
}

// Each defines tables about the sampled items. Those in besides have a field, a value and the item that has it.
const (
	eventFacets = `
		own AS (SELECT e.seq AS item, o.verdict, o.severity, l.persona, s.country,
				o.activity, o.signatures, o.run_intents FROM sample
			CROSS JOIN events e ON e.seq = sample.item CROSS JOIN outcomes o ON o.id = e.outcome
			CROSS JOIN listeners l ON l.id = e.listener CROSS JOIN sources s ON s.id = e.source),
		carried AS (SELECT item, payload FROM sample CROSS JOIN event_payloads ON event = item),
		besides AS (SELECT 'activity', activity, item FROM own
			UNION ALL SELECT 'signature', value ->> 'name', item FROM own, json_each(signatures)
			UNION ALL SELECT 'intent', value, item FROM own, json_each(run_intents)
			UNION ALL SELECT 'model', lower(model), item FROM sample CROSS JOIN event_models ON event = item)`
	// A payload's persona and country are those of its latest request.
	payloadFacets = `
		own AS (SELECT p.id AS item, p.verdict, p.severity, l.persona, s.country FROM sample
			CROSS JOIN payloads p ON p.id = sample.item
			LEFT JOIN events e ON e.seq = (SELECT max(event) FROM event_payloads WHERE payload = p.id)
			LEFT JOIN listeners l ON l.id = e.listener LEFT JOIN sources s ON s.id = e.source),
		carried AS (SELECT item, item AS payload FROM sample),
		besides AS (SELECT '', '', 0)`
)

func (s *Store) countFacets(ctx context.Context, tables string, ids []int64) (Facets, error) {
	ids = ids[:min(len(ids), facetSample)]
	facets := Facets{len(ids), map[query.Field][]FacetValue{}}
	err := s.db.Each(ctx, func(rows *sql.Rows) error {
		var field query.Field
		var v FacetValue
		if err := rows.Scan(&field, &v.Value, &v.Count); err != nil {
			return err
		}
		if level, err := strconv.Atoi(v.Value); err == nil && field == query.Severity {
			v.Value = capture.Severity(level).String()
		}
		facets.Values[field] = append(facets.Values[field], v)
		return nil
	}, `WITH sample AS (SELECT value AS item FROM json_each(?)), `+tables+`
		SELECT field, value, count(DISTINCT item) AS n FROM (
			SELECT 'verdict' AS field, verdict AS value, item FROM own
			UNION ALL SELECT 'severity', severity, item FROM own
			UNION ALL SELECT 'persona', persona, item FROM own
			UNION ALL SELECT 'country', country, item FROM own
			UNION ALL SELECT * FROM besides
			UNION ALL SELECT kind, value, item FROM carried CROSS JOIN payload_labels USING (payload)
				WHERE +kind IN ('technique', 'intent'))
		WHERE value != '' GROUP BY field, value ORDER BY n DESC, value`, db.JSONList(ids))
	return facets, db.Wrap(err, "count facets")
}
