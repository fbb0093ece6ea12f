// Package sensors keeps what is known of each sensor in a fleet, and of its collector.
package sensors

import (
	"context"
	"time"

	"antlion/capture"
	"antlion/internal/store/db"
	"antlion/internal/store/record"
)

// A Store holds sensors' statuses and secrets.
type Store struct{ db *db.DB }

// New returns those of a database.
func New(d *db.DB) *Store { return &Store{d} }

// A Sensor is one that has sent a status or has events here.
type Sensor struct {
	// SensorStatus is its latest, without the secrets. One that has sent none counts as imported.
	SensorStatus
	// Received is when that status was stored, by this machine's clock.
	Received time.Time
	Retired  bool
	// Events counts all that have ever been stored, and LastEvent is the time of the newest.
	Events    int64
	LastEvent time.Time
	// Rejected counts its messages that were set aside.
	Rejected int64
}

// All returns every sensor, by name.
func (s *Store) All(ctx context.Context) ([]Sensor, error) {
	return db.Rows(ctx, s.db, "sensors", func(n *Sensor) []any {
		return []any{&n.Name, &n.Origin, db.OptionalTime(&n.Heard), db.OptionalTime(&n.Sent),
			db.OptionalTime(&n.Received), &n.Version,
			&n.Unsent, db.OptionalTime(&n.OldestUnsent), &n.Dropped, &n.Retired, &n.Events,
			db.OptionalTime(&n.LastEvent), &n.Rejected}
	}, `WITH totals AS (SELECT sensor AS name, sum(count) AS events, max(last_seen) AS last_event
			FROM (SELECT id, count, last_seen FROM listener_totals
				UNION ALL SELECT listener, 1, time FROM events WHERE seq > `+db.LastCounted+`)
			JOIN listeners USING (id) GROUP BY 1)
		SELECT name, ifnull(origin, iif(r.count AND events IS NULL, ?, ?)),
			heard, sent, received, ifnull(version, ''), ifnull(unsent, 0), oldest_unsent, ifnull(dropped, 0),
			retired IS NOT NULL, ifnull(events, 0), last_event, ifnull(r.count, 0)
		FROM (SELECT name FROM sensors UNION SELECT name FROM totals UNION SELECT sensor FROM rejection_counts
		WHERE sensor != '')
		LEFT JOIN sensors USING (name) LEFT JOIN totals USING (name) LEFT JOIN rejection_counts r ON r.sensor = name
		ORDER BY name`, string(SensorStreamed), string(SensorImported))
}

// CollectorStatus returns nil unless a collector has run in this folder.
func (s *Store) CollectorStatus(ctx context.Context) (*CollectorStatus, error) {
	rows, err := db.Rows(ctx, s.db, "the collector's status", func(c *CollectorStatus) []any {
		return []any{db.Time(&c.Checked), &c.Reachable, db.Time(&c.Since), &c.Pending, &c.Behind,
			db.OptionalTime(&c.Stopped), db.OptionalTime(&c.Resumed)}
	}, `SELECT checked, reachable, since, pending, behind * 1000, stopped, resumed FROM collector_status`)
	if len(rows) == 0 {
		return nil, err
	}
	return &rows[0], err
}

// A Scope says whose events a store holds.
type Scope struct {
	// Several says that they come from more than one sensor.
	Several bool
	// Fleet says that the folder is a collector's, or knows of a sensor besides its own.
	Fleet bool
}

// Scope is cheap enough to ask for every page.
func (s *Store) Scope(ctx context.Context) (scope Scope, err error) {
	err = s.db.Row(ctx, `SELECT several, EXISTS (SELECT 1 FROM collector_status) OR EXISTS (SELECT 1 FROM sensors
		WHERE origin != ?1)
			OR several AND EXISTS (SELECT 1 FROM listeners WHERE sensor NOT IN (SELECT name FROM sensors))
		FROM (SELECT (SELECT min(sensor) FROM listeners) IS NOT (SELECT max(sensor) FROM listeners) AS several)`,
		string(SensorLocal)).
		Scan(&scope.Several, &scope.Fleet)
	return scope, db.Wrap(err, "count sensors")
}

// Retire stops expecting a sensor. Its events stay, and so do its secrets unless dropSecrets is set.
func (s *Store) Retire(ctx context.Context, name string, dropSecrets bool) error {
	var known bool
	err := s.db.Write(ctx, func(tx *db.Tx) error {
		err := tx.Exec(`INSERT OR IGNORE INTO sensors (name, origin)
			SELECT sensor, ? FROM (SELECT sensor FROM listeners UNION SELECT sensor FROM rejection_counts)
			WHERE sensor = ?`, string(SensorImported), name)
		if err == nil {
			known, err = tx.Changes(`UPDATE sensors SET retired = max(?, ifnull(heard, 0))
				WHERE name = ?`, time.Now().UnixMicro(), name)
		}
		if err == nil && dropSecrets {
			err = tx.Exec(`DELETE FROM sensor_secrets WHERE sensor = ?`, name)
		}
		return err
	})
	if err == nil && !known {
		err = db.ErrNotFound
	}
	return db.Wrap(err, "retire sensor %q", name)
}

// OfFamily names the sensors that have seen any payload of a family, or else the one payload.
func (s *Store) OfFamily(ctx context.Context, family string, payload capture.Hash) (names []string, err error) {
	column, value := "family", any(family)
	if family == "" {
		column, value = "sha256", payload[:]
	}
	uncounted := `SELECT listener FROM events CROSS JOIN event_payloads ON event = seq
		CROSS JOIN payloads p ON p.id = payload WHERE seq > ` + db.LastCounted + ` AND p.`
	seen := record.SensorsAmong(`SELECT listener FROM payloads p CROSS JOIN payload_listeners ON payload = p.id
		WHERE p.` + column + ` = ?1 UNION ` + uncounted + column + ` = ?1`)
	err = s.db.Row(ctx, `SELECT `+seen, value).Scan(db.Names(&names))
	return names, db.Wrap(err, "read the sensors of a family")
}
