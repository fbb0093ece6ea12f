package sensors

import (
	"cmp"
	"context"
	"database/sql"
	"time"

	"antlion/internal/store/db"
	"antlion/internal/text/inert"
)

// Limits on what a sensor says of itself.
const (
	maxSensorVersion = 64   // characters
	maxSensorSecrets = 512  // over its life
	maxSensorSecret  = 1024 // bytes
)

// A SensorOrigin says how a sensor's events come to be in a store.
type SensorOrigin string

// The origins.
const (
	SensorLocal    SensorOrigin = "local" // it captured into this folder
	SensorStreamed SensorOrigin = "stream"
	SensorImported SensorOrigin = "imported"
)

// A SensorStatus is what a sensor says of itself. All but Name, Origin and Heard may be false.
type SensorStatus struct {
	Name string
	// Origin is [SensorStreamed] if empty. The others need only Name and Secrets.
	Origin SensorOrigin
	// Heard is the stream's timestamp on the message, and Sent the sensor's own.
	Heard, Sent time.Time
	Version     string
	Unsent      int64
	// OldestUnsent is by the sensor's clock, and zero if nothing waits.
	OldestUnsent time.Time
	// Dropped counts the events that it has ever removed unsent.
	Dropped int64
	// Secrets add to those of its earlier statuses.
	Secrets SensorSecrets
}

// SaveStatus records a status, unless a later one is there. One that is
// heard after [Store.Retire] brings the sensor back.
func (s *Store) SaveStatus(ctx context.Context, status SensorStatus) error {
	status.Origin = cmp.Or(status.Origin, SensorStreamed)
	status.Version = inert.Clip(inert.Line(inert.Clip(status.Version, maxSensorVersion)), maxSensorVersion)
	return db.Wrap(s.db.Write(ctx, status.save), "save the status of sensor %s", status.Name)
}

func (s SensorStatus) save(tx *db.Tx) error {
	err := tx.Exec(`INSERT OR IGNORE INTO sensors (name, origin) VALUES (?, ?)`, s.Name, string(s.Origin))
	if err == nil && s.Origin == SensorStreamed {
		// An older status is a late delivery, unless the one before it came from a clock that was ahead.
		err = tx.Exec(`UPDATE sensors SET (origin, heard, sent, received, version, unsent, oldest_unsent,
			dropped) = (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9),
				retired = iif(?3 > retired, NULL, retired)
			WHERE name = ?1 AND (heard IS NULL OR heard < ?3 OR heard > ?5 AND heard != ?3)`,
			s.Name, string(s.Origin), s.Heard.UnixMicro(), optionalMicros(s.Sent), time.Now().UnixMicro(),
			s.Version, max(s.Unsent, 0), optionalMicros(s.OldestUnsent), max(s.Dropped, 0))
	}
	if err != nil {
		return err
	}
	return s.saveSecrets(tx)
}

func optionalMicros(t time.Time) sql.NullInt64 {
	return sql.NullInt64{Int64: t.UnixMicro(), Valid: !t.IsZero()}
}

// A CollectorStatus says how a collector finds its stream.
type CollectorStatus struct {
	// Checked is when it looked. It does so every few seconds.
	Checked   time.Time
	Reachable bool
	// Since is when Reachable last changed, or else when the collector started. Stopped
	// and Resumed are its latest pause, if any. The store works all three out.
	Since, Stopped, Resumed time.Time
	// Pending counts the messages that it has yet to store, and Behind is about the age of the oldest.
	Pending int64
	Behind  time.Duration
}

// SaveCollectorStatus replaces the collector's status.
func (s *Store) SaveCollectorStatus(ctx context.Context, c CollectorStatus) error {
	err := s.db.Exec(ctx, `INSERT INTO collector_status (id, checked, reachable, since, pending, behind)
		VALUES (1, ?1, ?2, ?1, ?3, ?4)
			ON CONFLICT DO UPDATE SET (checked, reachable, pending, behind) = (?1, ?2, ?3, ?4),
				since = iif(reachable != ?2 OR ?1 - checked > ?5 OR ?1 < since, ?1, since),
				stopped = iif(?1 - checked > ?5, checked, stopped), resumed = iif(?1 - checked > ?5, ?1, resumed)`,
		c.Checked.UnixMicro(), c.Reachable, c.Pending, max(c.Behind, 0).Microseconds(), collectorPause.Microseconds())
	return db.Wrap(err, "save the collector's status")
}

// SaveSilence records how long the collector lets a sensor go unheard, so that every reader agrees with its alerts.
func (s *Store) SaveSilence(ctx context.Context, limit time.Duration) error {
	err := s.db.Exec(ctx, `INSERT OR REPLACE INTO meta (key, value) VALUES ('sensor silence', ?)`, int64(limit))
	return db.Wrap(err, "save the silence allowed to a sensor")
}

// Silence returns what was last saved, or else [DefaultSensorSilence].
func (s *Store) Silence(ctx context.Context) (limit time.Duration, err error) {
	err = s.db.Row(ctx, `SELECT ifnull((SELECT value FROM meta WHERE key = 'sensor silence'), ?)`,
		int64(DefaultSensorSilence)).Scan(&limit)
	return limit, db.Wrap(err, "read the silence allowed to a sensor")
}
