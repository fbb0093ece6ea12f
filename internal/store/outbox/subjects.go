package outbox

import (
	"context"
	"encoding/json"
	"time"

	"antlion/capture"
	"antlion/internal/store/db"
)

// AlertProgress is how far alerting has come in one channel. Channels share no state.
type AlertProgress struct {
	Channel string
	Cursor  int64  // the last event considered
	State   []byte // the caller's own; empty at first
	// Waiting counts the ordinary messages in the outbox, and Reserved and Staged
	// have the visitor of each of the others. All three are ignored on saving.
	Waiting          int
	Reserved, Staged []string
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

// Start puts a channel's cursor after the newest event, unless there is one already.
func (s *Store) Start(ctx context.Context, channel string) error {
	err := s.db.Exec(ctx, `INSERT OR IGNORE INTO alert_progress (channel, cursor)
		VALUES (?, (SELECT ifnull(max(seq), 0) FROM events))`, channel)
	return db.Wrap(err, "start alerts")
}

// Progress returns what was last saved. [Store.Start] must come first.
func (s *Store) Progress(ctx context.Context, channel string) (AlertProgress, error) {
	p := AlertProgress{Channel: channel}
	err := s.db.Row(ctx, `
		SELECT cursor, state, (SELECT count(*) FROM outbox WHERE channel = ?1 AND reserved_for = '' AND staged_by = ''),
			(SELECT json_group_array(reserved_for) FROM outbox WHERE channel = ?1 AND reserved_for != ''),
			(SELECT json_group_array(staged_by) FROM outbox WHERE channel = ?1 AND staged_by != '')
		FROM alert_progress WHERE channel = ?1`, channel).
		Scan(&p.Cursor, &p.State, &p.Waiting, db.JSON(&p.Reserved), db.JSON(&p.Staged))
	return p, db.Wrap(err, "read the alert cursor")
}

// Subjects returns the subjects that exist among keys, by key.
func (s *Store) Subjects(ctx context.Context, channel string, keys []string) (map[string]AlertSubject, error) {
	subjects, err := s.selectAlertSubjects(ctx, `json_each(?) wanted CROSS JOIN alert_subjects a ON a.channel = ?
		AND a.key = wanted.value`, db.JSONList(keys), channel)
	byKey := make(map[string]AlertSubject, len(subjects))
	for _, subject := range subjects {
		byKey[subject.Key] = subject
	}
	return byKey, err
}

// RepeatedSubjects returns the subjects with the most repeats, those first.
func (s *Store) RepeatedSubjects(ctx context.Context, channel string, limit int) ([]AlertSubject, error) {
	return s.selectAlertSubjects(ctx, `alert_subjects a WHERE channel = ? AND repeats > 0 ORDER BY repeats DESC
		LIMIT ?`, channel, limit)
}

func (s *Store) selectAlertSubjects(ctx context.Context, from string, args ...any) ([]AlertSubject, error) {
	return db.Rows(ctx, s.db, "alert subjects", func(a *AlertSubject) []any {
		return []any{&a.Key, &a.Label, &a.Reference, &a.Severity, db.JSON(&a.Traits), &a.Repeats, db.JSON(&a.Personas),
			db.Time(&a.LastSeen), &a.LastSource}
	}, `SELECT a.key, label, reference, severity, traits, repeats, personas, last_seen, last_source
		FROM `+from, args...)
}

// Save commits u in one transaction.
func (s *Store) Save(ctx context.Context, u AlertUpdate) error {
	return db.Wrap(s.db.Write(ctx, u.apply), "save alerts")
}

func (u AlertUpdate) apply(tx *db.Tx) error {
	channel := u.Progress.Channel
	for _, a := range u.Subjects {
		if err := a.save(tx, channel); err != nil {
			return err
		}
	}
	for hash, subject := range u.Covered {
		err := tx.Exec(`INSERT OR REPLACE INTO alert_payloads (payload, channel, subject) SELECT id, ?, ? FROM payloads
			WHERE sha256 = ?`, channel, subject, hash[:])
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
		if err := tx.Exec(`UPDATE alert_subjects SET repeats = 0, personas = '{}' WHERE channel = ? AND repeats > 0`,
			channel); err != nil {
			return err
		}
	}
	if !u.ForgetBefore.IsZero() {
		if err := forgetAlertSubjects(tx, channel, u.ForgetBefore); err != nil {
			return err
		}
	}
	return tx.Exec(`UPDATE alert_progress SET cursor = ?, state = ? WHERE channel = ?`,
		u.Progress.Cursor, u.Progress.State, channel)
}

func (a AlertSubject) save(tx *db.Tx, channel string) error {
	personas, err := json.Marshal(a.Personas)
	if err != nil {
		return err
	}
	return tx.Exec(`
		INSERT INTO alert_subjects (key, label, reference, severity, traits, repeats, personas, last_seen, last_source,
		channel)
		VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)
		ON CONFLICT (channel, key) DO UPDATE
		SET (label, reference, severity, traits, repeats, personas, last_seen, last_source) = (?2, ?3, ?4, ?5, ?6, ?7,
		?8, ?9)`,
		a.Key, a.Label, a.Reference, int(a.Severity), db.JSONList(a.Traits), a.Repeats, string(personas),
		a.LastSeen.UnixMicro(), a.LastSource, channel)
}

func forgetAlertSubjects(tx *db.Tx, channel string, before time.Time) error {
	err := tx.Exec(`DELETE FROM alert_payloads WHERE channel = ?1
		AND subject IN (SELECT key FROM alert_subjects WHERE channel = ?1 AND last_seen < ?2)`,
		channel, before.UnixMicro())
	if err == nil {
		err = tx.Exec(`DELETE FROM alert_subjects WHERE channel = ? AND last_seen < ?`, channel, before.UnixMicro())
	}
	return err
}
