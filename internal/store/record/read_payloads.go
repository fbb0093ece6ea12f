package record

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"antlion/capture"
	"antlion/internal/store/db"
)

// A PayloadRecord is a payload and the tally of its sightings.
type PayloadRecord struct {
	capture.Payload
	Count               int64 // events that carried it
	FirstSeen, LastSeen time.Time
	Sensors             []string // those that saw it; loaded only with its text
	id                  int64
}

// PayloadID returns p's row. It is no field, because the type is public and rows are not.
func PayloadID(p PayloadRecord) int64 { return p.id }

// Detail says whether to load a payload's text, which can be megabytes.
type Detail bool

// The two details.
const WithText, WithoutText Detail = true, false

// SensorsAmong is an expression for [db.Names], given a selection of listeners' ids.
func SensorsAmong(listeners string) string {
	return `(SELECT json_group_array(DISTINCT sensor) FROM listeners WHERE id IN (` + listeners + `))`
}

// Payload returns the payload whose hash starts with hashPrefix. It fails as [Store.Resolve] does.
func (s *Store) Payload(ctx context.Context, hashPrefix string) (*PayloadRecord, error) {
	found, err := s.Resolve(ctx, hashPrefix, KindPayload)
	if err != nil {
		return nil, err
	}
	return db.Only(s.Payloads(ctx, []int64{found.row}, WithText))
}

// Payloads returns the payloads with these ids, in the same order.
func (s *Store) Payloads(ctx context.Context, ids []int64, detail Detail) ([]PayloadRecord, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	// The roll-up may have yet to count the latest events.
	listeners := `SELECT listener FROM payload_listeners WHERE payload = p.id UNION SELECT listener
		FROM event_payloads CROSS JOIN events ON seq = event WHERE payload = p.id AND event > ` + db.LastCounted
	return db.Rows(ctx, s.db, "payloads", func(p *PayloadRecord) []any {
		return []any{&p.id, db.Hash(&p.Hash), &p.Count, db.Time(&p.FirstSeen), db.Time(&p.LastSeen), &p.Text,
			db.JSON(&p.Analysis), db.Names(&p.Sensors)}
	}, `SELECT p.id, p.sha256, p.count, p.first_seen, p.last_seen,
			ifnull(CASE WHEN ?1 THEN (SELECT text FROM payload_texts WHERE payload = p.id) END, ''),
			(SELECT analysis FROM payload_analyses WHERE payload = p.id),
			CASE WHEN ?1 THEN `+SensorsAmong(listeners)+` END
		FROM json_each(?2) wanted CROSS JOIN payloads p ON p.id = wanted.value`, bool(detail), db.JSONList(ids))
}

// RecallAnalyses gives each payload its stored analysis, if it has one that can be read.
func (s *Store) RecallAnalyses(ctx context.Context, payloads []*capture.Payload) error {
	if len(payloads) == 0 {
		return nil
	}
	err := s.db.Each(ctx, func(rows *sql.Rows) error {
		var i int
		var analysis sql.RawBytes
		err := rows.Scan(&i, &analysis)
		// A damaged row is not the fault of the events that carry the payload.
		if err == nil && json.Unmarshal(analysis, &payloads[i].Analysis) != nil {
			payloads[i].Analysis = capture.Analysis{}
		}
		return err
	}, `SELECT j.key, a.analysis FROM json_each(?) j
		CROSS JOIN payloads p ON p.sha256 = unhex(j.value) CROSS JOIN payload_analyses a ON a.payload = p.id`,
		db.HexList(payloads, func(p *capture.Payload) []byte { return p.Hash[:] }))
	return db.Wrap(err, "read analyses")
}
