package storage

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"antlion/capture"
)

type (
	payloadKey  capture.Hash
	analysedKey struct {
		hash    capture.Hash
		version int
	}
)

// SavePayload commits a payload's text, unless it is stored already.
func (s *Store) SavePayload(ctx context.Context, p *capture.Payload, seen time.Time) error {
	err := s.writeWithin(ctx, payloadCopies*len(p.Text), func(tx *writeTx) error {
		return tx.holdingQueues(func(tx *writeTx) error {
			_, err := tx.payloadID(p, seen)
			return err
		})
	})
	if err != nil {
		return fmt.Errorf("save payload: %w", err)
	}
	return nil
}

func (tx *writeTx) payloadID(p *capture.Payload, seen time.Time) (int64, error) {
	id, ok := tx.ids.Get(payloadKey(p.Hash))
	if ok {
		return id, nil
	}
	err := tx.queryRow(`SELECT id FROM payloads WHERE sha256 = ?`, p.Hash[:]).Scan(&id)
	if errors.Is(err, sql.ErrNoRows) {
		id, err = tx.insertPayload(p, seen)
	}
	if err == nil {
		tx.ids.Add(payloadKey(p.Hash), id)
	}
	return id, err
}

func (tx *writeTx) insertPayload(p *capture.Payload, seen time.Time) (int64, error) {
	id, err := tx.insert(`INSERT INTO payloads (sha256, size, first_seen, last_seen) VALUES (?, ?, ?3, ?3)`,
		p.Hash[:], len(p.Text), seen.UnixMicro())
	if err != nil {
		return 0, err
	}
	if _, err := tx.exec(`INSERT INTO payload_texts (payload, text) VALUES (?, CAST(? AS BLOB))`, id, p.Text); err != nil {
		return 0, err
	}
	_, err = tx.exec(`INSERT INTO payload_search (payload, text) VALUES (?, ?)`, id, searchText(p.Text))
	return id, err
}

// sightPayload is payloadID. It also counts e for p, and stores p's analysis if
// it is newer than the one there.
func (tx *writeTx) sightPayload(p *capture.Payload, e *capture.Event) (int64, error) {
	key := analysedKey{p.Hash, p.Analysis.Version}
	id, ok := tx.ids.Get(key)
	if !ok {
		var err error
		if id, err = tx.payloadID(p, e.Time); err != nil {
			return 0, err
		}
		tx.ids.Add(key, id) // a failure purges it
		if first, err := tx.saveFirstSighting(id, p, e.Time); err != nil || first {
			return id, err
		}
		if err := tx.saveAnalysis(id, p); err != nil {
			return 0, err
		}
	}
	tx.addSighting(id, e, p.Analysis.Version)
	return id, nil
}

// saveFirstSighting is the short way for a payload that is new
// with this request: its indexes change once, and there is nothing to withdraw.
func (tx *writeTx) saveFirstSighting(id int64, p *capture.Payload, seen time.Time) (saved bool, err error) {
	a := &p.Analysis
	saved, err = tx.changes(`
		UPDATE payloads SET version = ?1, verdict = ?2, severity = ?3, family = ?4, novel = ?5, partial = ?6, count = 1
		WHERE id = ?7 AND version = 0 AND ?1 > 0 AND count = 0 AND first_seen = ?8 AND last_seen = ?8`,
		a.Version, string(a.Verdict), int(a.Severity), a.Family, a.Novel, a.Partial, id, seen.UnixMicro())
	if err != nil || !saved {
		return false, err
	}
	if found := foundBeyondText(p); len(found) > 0 {
		if err := tx.saveSearchable(id, p.Text, found); err != nil {
			return false, err
		}
	}
	return true, tx.addAnalysis(id, a)
}

// saveAnalysis never replaces an analysis with one as old. The payload's events
// are left to [Store.RefreshEvents], since there can be millions.
func (tx *writeTx) saveAnalysis(id int64, p *capture.Payload) error {
	a := &p.Analysis
	newer, err := tx.changes(`
		UPDATE payloads SET version = ?1, verdict = ?, severity = ?, family = ?, novel = ?, partial = ?,
			stale_after = CASE WHEN count > 0 THEN 0 END
		WHERE id = ? AND version < ?1`,
		a.Version, string(a.Verdict), int(a.Severity), a.Family, a.Novel, a.Partial, id)
	if err != nil || !newer {
		return err
	}
	if err := tx.saveSearchable(id, p.Text, foundBeyondText(p)); err != nil {
		return err
	}
	if _, err := tx.exec(`UPDATE alert_payloads SET reanalysed = 1 WHERE payload = ?`, id); err != nil {
		return err
	}
	if err := tx.queued.labels.flush(tx); err != nil { // the old labels may still be queued
		return err
	}
	if _, err := tx.exec(`DELETE FROM payload_labels WHERE payload = ?`, id); err != nil {
		return err
	}
	return tx.addAnalysis(id, a)
}

// foundBeyondText is whatever analysis found that is not in the payload as written.
func foundBeyondText(p *capture.Payload) []string {
	var layers []string
	for _, layer := range p.Analysis.Layers {
		layers = append(layers, layer.Text)
	}
	return slices.DeleteFunc(slices.Concat(layers, p.Analysis.Commands, p.Analysis.Indicators),
		func(found string) bool { return strings.Contains(p.Text, found) })
}

func (tx *writeTx) saveSearchable(id int64, text string, found []string) error {
	_, err := tx.exec(`UPDATE payload_search SET text = ?1 WHERE payload = ?2 AND text != ?1`,
		searchText(strings.Join(append([]string{text}, found...), "\n")), id)
	return err
}

// addAnalysis stores the analysis of a payload that has no labels.
func (tx *writeTx) addAnalysis(id int64, a *capture.Analysis) error {
	encoded, err := json.Marshal(a)
	if err != nil {
		return err
	}
	if _, err := tx.exec(`INSERT OR REPLACE INTO payload_analyses (payload, analysis) VALUES (?, ?)`, id, string(encoded)); err != nil {
		return err
	}
	for kind, values := range map[string][]string{
		"technique": a.Techniques, "intent": a.Intents, "cve": a.CVEs, "indicator": a.Indicators,
	} {
		for _, value := range values {
			tx.queued.labels.add(kind, value, id)
		}
	}
	return nil
}

type sightings struct {
	count, first, last int64
	firstSeq           int64
	version            int // of the oldest analysis that they came with
}

func (tx *writeTx) addSighting(payload int64, e *capture.Event, version int) {
	t := e.Time.UnixMicro()
	s, ok := tx.sightings[payload]
	if !ok {
		s = sightings{first: t, last: t, firstSeq: e.Seq, version: version}
	}
	tx.sightings[payload] = sightings{s.count + 1, min(s.first, t), max(s.last, t), s.firstSeq, min(s.version, version)}
}

// flushSightings also marks events as stale if the stored analysis is newer than
// theirs, as it is when a later release reclassifies beside this sensor.
func (tx *writeTx) flushSightings() error {
	for id, s := range tx.sightings {
		// first_seen seldom changes, and setting it rewrites two more indexes even so.
		if _, err := tx.exec(`UPDATE payloads SET first_seen = ?1 WHERE id = ?2 AND first_seen > ?1`, s.first, id); err != nil {
			return err
		}
		if _, err := tx.exec(`
			UPDATE payloads SET count = count + ?, last_seen = max(last_seen, ?),
				stale_after = ifnull(stale_after, CASE WHEN version > ? THEN ? END)
			WHERE id = ?`, s.count, s.last, s.version, s.firstSeq-1, id); err != nil {
			return err
		}
	}
	return nil
}
