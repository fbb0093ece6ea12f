package storage

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"time"
)

// AlertProgress is how far alerting has come.
type AlertProgress struct {
	Cursor int64  // the last event considered
	State  []byte // the caller's own; empty at first
	// Waiting counts the messages in the outbox. It is ignored on saving.
	Waiting int
}

// An AlertSubject is something that has had its alert.
type AlertSubject struct {
	Key string
	// Label and Reference describe it, and stay as they were first saved.
	Label, Reference string
	Repeats          int // sightings since the last digest
	LastSeen         time.Time
	LastSource       string
}

// An AlertUpdate is a set of changes that are saved together or not at all.
type AlertUpdate struct {
	Progress AlertProgress
	Subjects []AlertSubject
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
	err := s.db.QueryRowContext(ctx, `SELECT cursor, state, (SELECT count(*) FROM outbox) FROM alert_progress`).
		Scan(&p.Cursor, &p.State, &p.Waiting)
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
		err := rows.Scan(&a.Key, &a.Label, &a.Reference, &a.Repeats, &micros, &a.LastSource)
		a.LastSeen = time.UnixMicro(micros).UTC()
		subjects = append(subjects, a)
		return err
	}, `SELECT a.key, label, reference, repeats, last_seen, last_source FROM `+from, arg)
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
		_, err := tx.exec(`
			INSERT INTO alert_subjects (key, label, reference, repeats, last_seen, last_source) VALUES (?, ?, ?, ?, ?, ?)
			ON CONFLICT (key) DO UPDATE
			SET repeats = excluded.repeats, last_seen = excluded.last_seen, last_source = excluded.last_source`,
			a.Key, a.Label, a.Reference, a.Repeats, a.LastSeen.UnixMicro(), a.LastSource)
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
		if _, err := tx.exec(`UPDATE alert_subjects SET repeats = 0 WHERE repeats > 0`); err != nil {
			return err
		}
	}
	if !u.ForgetBefore.IsZero() {
		if _, err := tx.exec(`DELETE FROM alert_subjects WHERE last_seen < ?`, u.ForgetBefore.UnixMicro()); err != nil {
			return err
		}
	}
	_, err := tx.exec(`UPDATE alert_progress SET cursor = ?, state = ?`, u.Progress.Cursor, u.Progress.State)
	return err
}
