package storage

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"time"

	"antlion/capture"
)

// An ArrivedPayload is a payload of another store's event, and that event's time.
//
// Deprecated: only [Store.AdmitPayloads] takes one.
type ArrivedPayload struct {
	*capture.Payload
	Seen time.Time
}

// AdmitPayloads commits together those payloads that are new, and returns them.
//
// Deprecated: [Store.Merge] stores the payloads with their events.
func (s *Store) AdmitPayloads(ctx context.Context, payloads []ArrivedPayload) (fresh []ArrivedPayload, err error) {
	cost := 0
	err = s.eachRow(ctx, func(rows *sql.Rows) error {
		var i int
		err := rows.Scan(&i)
		fresh, cost = append(fresh, payloads[i]), cost+payloadCopies*len(payloads[i].Text)
		return err
	}, `SELECT j.key FROM json_each(?) j WHERE NOT EXISTS (SELECT 1 FROM payloads WHERE sha256 = unhex(j.value))`,
		hexList(payloads, func(p ArrivedPayload) []byte { return p.Hash[:] }))
	if err == nil && len(fresh) > 0 {
		err = s.writeMerged(ctx, cost, func(tx *writeTx) (err error) {
			for i := 0; i < len(fresh) && err == nil; i++ {
				_, err = tx.payloadID(fresh[i].Payload, fresh[i].Seen)
			}
			return err
		})
	}
	if err != nil {
		return nil, fmt.Errorf("save payloads: %w", err)
	}
	return fresh, nil
}

// RecallAnalyses gives each payload its stored analysis, if it has one that can be read.
func (s *Store) RecallAnalyses(ctx context.Context, payloads []*capture.Payload) error {
	if len(payloads) == 0 {
		return nil
	}
	err := s.eachRow(ctx, func(rows *sql.Rows) error {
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
		hexList(payloads, func(p *capture.Payload) []byte { return p.Hash[:] }))
	if err != nil {
		return fmt.Errorf("read analyses: %w", err)
	}
	return nil
}

// AnalyseWarily analyses a payload and stores the result. It reports true unless that fails.
//
// Deprecated: a text that can end a process belongs in one of its own. Analyse it there, and use [Store.Merge].
func (s *Store) AnalyseWarily(ctx context.Context, p *capture.Payload, analyse func(text string) capture.Analysis) (analysed bool, err error) {
	p.Analysis = analyse(p.Text)
	err = s.writeMerged(ctx, payloadCopies*len(p.Text), func(tx *writeTx) error {
		id, err := tx.payloadID(p, time.Now())
		if err != nil {
			return err
		}
		return tx.saveAnalysis(id, p)
	})
	if err != nil {
		return false, fmt.Errorf("analyse payload %s: %w", p.Hash, err)
	}
	return true, nil
}
