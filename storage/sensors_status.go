package storage

import (
	"cmp"
	"context"
	"fmt"
	"time"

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

// SensorSecrets are what would unmask a sensor if it were published.
type SensorSecrets struct {
	// Hosts are its names, addresses and networks, and Keys the strings that are unique to its install.
	Hosts, Keys []string
	// Proxies are the networks of its trusted proxies.
	Proxies []string
}

func (s *SensorSecrets) byKind() map[string]*[]string {
	return map[string]*[]string{"host": &s.Hosts, "key": &s.Keys, "proxy": &s.Proxies}
}

// SaveSensorStatus records a status, unless a later one is there. One that is
// heard after [Store.RetireSensor] brings the sensor back.
func (s *Store) SaveSensorStatus(ctx context.Context, status SensorStatus) error {
	status.Origin = cmp.Or(status.Origin, SensorStreamed)
	status.Version = inert.Clip(inert.Line(inert.Clip(status.Version, maxSensorVersion)), maxSensorVersion)
	if err := s.write(ctx, status.save); err != nil {
		return fmt.Errorf("save the status of sensor %s: %w", status.Name, err)
	}
	return nil
}

func (s SensorStatus) save(tx *writeTx) error {
	_, err := tx.exec(`INSERT OR IGNORE INTO sensors (name, origin) VALUES (?, ?)`, s.Name, string(s.Origin))
	if err == nil && s.Origin == SensorStreamed {
		// An older status is a late delivery, unless the one before it came from a clock that was ahead.
		_, err = tx.exec(`UPDATE sensors SET (origin, heard, sent, received, version, unsent, oldest_unsent, dropped) = (?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9),
				retired = iif(?3 > retired, NULL, retired)
			WHERE name = ?1 AND (heard IS NULL OR heard < ?3 OR heard > ?5 AND heard != ?3)`,
			s.Name, string(s.Origin), s.Heard.UnixMicro(), microsOrNull(s.Sent), time.Now().UnixMicro(),
			s.Version, max(s.Unsent, 0), microsOrNull(s.OldestUnsent), max(s.Dropped, 0))
	}
	lists := s.Secrets.byKind()
	for _, kind := range []string{"host", "key", "proxy"} {
		if err != nil {
			break
		}
		var list string
		if list, err = jsonList((*lists[kind])[:min(len(*lists[kind]), maxSensorSecrets)]); err == nil {
			_, err = tx.exec(`INSERT INTO sensor_secrets (sensor, kind, value, local)
				SELECT DISTINCT ?1, ?2, j.value, ?6 FROM json_each(?3) j WHERE octet_length(j.value) BETWEEN 1 AND ?4
					AND NOT EXISTS (SELECT 1 FROM sensor_secrets WHERE (sensor, kind, value, local) = (?1, ?2, j.value, ?6))
				LIMIT max(0, ?5 - (SELECT count(*) FROM sensor_secrets WHERE sensor = ?1 AND local = ?6))`,
				s.Name, kind, list, maxSensorSecret, maxSensorSecrets, s.Origin == SensorLocal)
		}
	}
	return err
}

func microsOrNull(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.UnixMicro()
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
	err := s.write(ctx, func(tx *writeTx) error {
		_, err := tx.exec(`INSERT INTO collector_status (id, checked, reachable, since, pending, behind) VALUES (1, ?1, ?2, ?1, ?3, ?4)
			ON CONFLICT DO UPDATE SET (checked, reachable, pending, behind) = (?1, ?2, ?3, ?4),
				since = iif(reachable != ?2 OR ?1 - checked > ?5 OR ?1 < since, ?1, since),
				stopped = iif(?1 - checked > ?5, checked, stopped), resumed = iif(?1 - checked > ?5, ?1, resumed)`,
			c.Checked.UnixMicro(), c.Reachable, c.Pending, max(c.Behind, 0).Microseconds(), collectorPause.Microseconds())
		return err
	})
	if err != nil {
		return fmt.Errorf("save the collector's status: %w", err)
	}
	return nil
}
