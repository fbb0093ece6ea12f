package storage

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"antlion/capture"
)

// AlertProgress is how far alerting has come.
type AlertProgress struct {
	Cursor int64  // the last event considered
	State  []byte // the caller's own; empty at first
	// Waiting counts the ordinary messages in the outbox, and Reserved has the
	// visitor of each of the others. Both are ignored on saving.
	Waiting  int
	Reserved []string
}

// An AlertSubject is something that has had its alert.
type AlertSubject struct {
	Key string
	// Label and Reference describe its latest alert.
	Label, Reference string
	Severity         capture.Severity // the worst
	Traits           []string         // what its alerts have told, in the caller's own terms
	Repeats          int              // sightings since the last digest
	Personas         map[string]int   // those sightings by persona
	LastSeen         time.Time
	LastSource       string
}

// An AlertUpdate is a set of changes that are saved together or not at all.
type AlertUpdate struct {
	Progress AlertProgress
	Subjects []AlertSubject
	// Covered gives payloads the key of the subject whose alerts cover them.
	Covered  map[capture.Hash]string
	Outgoing []Outgoing
	// ClearRepeats sets every subject's Repeats to zero.
	ClearRepeats bool
	// ForgetBefore, if set, removes the subjects last seen before it.
	ForgetBefore time.Time
}

// StartAlerts puts the alert cursor after the newest event, unless there is one already.
func (s *Store) StartAlerts(ctx context.Context) error {
	err := s.write(ctx, func(tx *writeTx) error {
		_, err := tx.exec(`INSERT OR IGNORE INTO alert_progress (id, cursor) VALUES (1, (SELECT ifnull(max(seq), 0) FROM events))`)
		return err
	})
	if err != nil {
		return fmt.Errorf("start alerts: %w", err)
	}
	return nil
}

// AlertProgress returns what was last saved. [Store.StartAlerts] must come first.
func (s *Store) AlertProgress(ctx context.Context) (AlertProgress, error) {
	var p AlertProgress
	var reserved []byte
	err := s.db.QueryRowContext(ctx, `
		SELECT cursor, state, (SELECT count(*) FROM outbox WHERE reserved_for = ''),
			(SELECT json_group_array(reserved_for) FROM outbox WHERE reserved_for != '')
		FROM alert_progress`).Scan(&p.Cursor, &p.State, &p.Waiting, &reserved)
	if err == nil {
		err = json.Unmarshal(reserved, &p.Reserved)
	}
	if err != nil {
		return p, fmt.Errorf("read the alert cursor: %w", err)
	}
	return p, nil
}

// AlertSubjects returns the subjects that exist among keys, by key.
func (s *Store) AlertSubjects(ctx context.Context, keys []string) (map[string]AlertSubject, error) {
	list, err := json.Marshal(keys)
	if err != nil {
		return nil, err
	}
	subjects, err := s.selectAlertSubjects(ctx, `json_each(?) wanted CROSS JOIN alert_subjects a ON a.key = wanted.value`, string(list))
	byKey := make(map[string]AlertSubject, len(subjects))
	for _, subject := range subjects {
		byKey[subject.Key] = subject
	}
	return byKey, err
}

// RepeatedAlertSubjects returns the subjects with the most repeats, those first.
func (s *Store) RepeatedAlertSubjects(ctx context.Context, limit int) ([]AlertSubject, error) {
	return s.selectAlertSubjects(ctx, `alert_subjects a WHERE repeats > 0 ORDER BY repeats DESC LIMIT ?`, limit)
}

func (s *Store) selectAlertSubjects(ctx context.Context, from string, arg any) ([]AlertSubject, error) {
	var subjects []AlertSubject
	err := s.eachRow(ctx, func(rows *sql.Rows) error {
		var a AlertSubject
		var micros int64
		var traits, personas []byte
		if err := rows.Scan(&a.Key, &a.Label, &a.Reference, &a.Severity, &traits, &a.Repeats, &personas, &micros, &a.LastSource); err != nil {
			return err
		}
		err := errors.Join(json.Unmarshal(traits, &a.Traits), json.Unmarshal(personas, &a.Personas))
		a.LastSeen = time.UnixMicro(micros).UTC()
		subjects = append(subjects, a)
		return err
	}, `SELECT a.key, label, reference, severity, traits, repeats, personas, last_seen, last_source FROM `+from, arg)
	if err != nil {
		return nil, fmt.Errorf("read alert subjects: %w", err)
	}
	return subjects, nil
}

// SaveAlerts commits u in one transaction.
func (s *Store) SaveAlerts(ctx context.Context, u AlertUpdate) error {
	if err := s.write(ctx, u.apply); err != nil {
		return fmt.Errorf("save alerts: %w", err)
	}
	return nil
}

func (u AlertUpdate) apply(tx *writeTx) error {
	for _, a := range u.Subjects {
		if err := a.save(tx); err != nil {
			return err
		}
	}
	for hash, subject := range u.Covered {
		_, err := tx.exec(`INSERT OR REPLACE INTO alert_payloads (payload, subject) SELECT id, ? FROM payloads WHERE sha256 = ?`, subject, hash[:])
		if err != nil {
			return err
		}
	}
	for _, m := range u.Outgoing {
		if err := m.enqueue(tx); err != nil {
			return err
		}
	}
	if u.ClearRepeats {
		if _, err := tx.exec(`UPDATE alert_subjects SET repeats = 0, personas = '{}' WHERE repeats > 0`); err != nil {
			return err
		}
	}
	if !u.ForgetBefore.IsZero() {
		if err := tx.forgetAlertSubjects(u.ForgetBefore); err != nil {
			return err
		}
	}
	_, err := tx.exec(`UPDATE alert_progress SET cursor = ?, state = ?`, u.Progress.Cursor, u.Progress.State)
	return err
}

func (a AlertSubject) save(tx *writeTx) error {
	traits, err := jsonList(a.Traits)
	if err != nil {
		return err
	}
	personas, err := json.Marshal(a.Personas)
	if err != nil {
		return err
	}
	_, err = tx.exec(`
		INSERT INTO alert_subjects (key, label, reference, severity, traits, repeats, personas, last_seen, last_source)
		VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)
		ON CONFLICT (key) DO UPDATE
		SET (label, reference, severity, traits, repeats, personas, last_seen, last_source) = (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9)`,
		a.Key, a.Label, a.Reference, int(a.Severity), traits, a.Repeats, string(personas), a.LastSeen.UnixMicro(), a.LastSource)
	return err
}

func (tx *writeTx) forgetAlertSubjects(before time.Time) error {
	_, err := tx.exec(`DELETE FROM alert_payloads WHERE subject IN (SELECT key FROM alert_subjects WHERE last_seen < ?)`, before.UnixMicro())
	if err == nil {
		_, err = tx.exec(`DELETE FROM alert_subjects WHERE last_seen < ?`, before.UnixMicro())
	}
	return err
}
