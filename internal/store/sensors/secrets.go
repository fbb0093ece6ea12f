package sensors

import (
	"context"
	"database/sql"
	"maps"
	"net/netip"
	"slices"

	"antlion/internal/store/db"
)

// SecretsOf returns what one sensor has asked this store to keep out of the feeds.
func (s *Store) SecretsOf(ctx context.Context, sensor string) (secrets SensorSecrets, err error) {
	lists := secrets.byKind()
	err = s.db.Each(ctx, func(rows *sql.Rows) error {
		var kind, value string
		err := rows.Scan(&kind, &value)
		if list := lists[kind]; list != nil {
			*list = append(*list, value)
		}
		return err
	}, `SELECT kind, value FROM sensor_secrets WHERE sensor = ? AND octet_length(value) <= ? ORDER BY id LIMIT ?`,
		sensor, maxSensorSecret, maxSensorSecrets)
	return secrets, db.Wrap(err, "read the secrets of sensor %s", sensor)
}

// A Listener is a place where requests have arrived.
type Listener struct {
	Sensor, Persona string
	IP              netip.Addr
}

// BelievedListeners selects them, but leaves out the latest if a sensor has very many, since it may be making them up.
const BelievedListeners = `SELECT sensor, persona, ip FROM (
	SELECT *, row_number() OVER (PARTITION BY sensor ORDER BY min(id)) AS place FROM listeners
	GROUP BY sensor, persona, ip)
	WHERE place <= 1024 OR sensor IN (SELECT name FROM sensors WHERE origin = 'local')`

// Listeners returns those of every sensor that has events here.
func (s *Store) Listeners(ctx context.Context) (listeners []Listener, err error) {
	err = s.db.Each(ctx, db.Into(&listeners, func(l *Listener) []any {
		return []any{&l.Sensor, &l.Persona, db.Addr(&l.IP)}
	}), BelievedListeners)
	return listeners, db.Wrap(err, "read listeners")
}

// Secrets returns all that each other sensor has asked to hide, each list in the order of asking.
func (s *Store) Secrets(ctx context.Context) (map[string]SensorSecrets, error) {
	all := map[string]SensorSecrets{}
	err := s.db.Each(ctx, func(rows *sql.Rows) error {
		var sensor, kind, value string
		err := rows.Scan(&sensor, &kind, &value)
		secrets := all[sensor]
		if list := secrets.byKind()[kind]; list != nil {
			*list = append(*list, value)
		}
		all[sensor] = secrets
		return err
	}, `SELECT sensor, kind, value FROM sensor_secrets WHERE NOT local ORDER BY id`)
	return all, db.Wrap(err, "read the sensors' secrets")
}

// SelectSecretsVersion is the statement of [Store.SecretsVersion].
const SelectSecretsVersion = `SELECT count(*) || ' ' || ifnull(max(id), 0) FROM sensor_secrets WHERE NOT local`

// SecretsVersion changes whenever [Store.Secrets] does.
func (s *Store) SecretsVersion(ctx context.Context) (version string, err error) {
	err = s.db.Row(ctx, SelectSecretsVersion).Scan(&version)
	return version, db.Wrap(err, "read the sensors' secrets")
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

// saveSecrets adds the status's new secrets, for as long as the sensor is within its quota.
func (s SensorStatus) saveSecrets(tx *db.Tx) error {
	type secret struct{ kind, value string }
	var held []secret
	local := s.Origin == SensorLocal
	err := tx.Each(db.Into(&held, func(h *secret) []any { return []any{&h.kind, &h.value} }),
		`SELECT kind, value FROM sensor_secrets WHERE sensor = ? AND local = ?`, s.Name, local)
	lists := s.Secrets.byKind()
	for _, kind := range slices.Sorted(maps.Keys(lists)) {
		for _, value := range *lists[kind] {
			if err != nil || len(held) >= maxSensorSecrets {
				return err
			}
			if value != "" && len(value) <= maxSensorSecret && !slices.Contains(held, secret{kind, value}) {
				held = append(held, secret{kind, value})
				err = tx.Exec(`INSERT INTO sensor_secrets (sensor, kind, value, local) VALUES (?, ?, ?, ?)`,
					s.Name, kind, value, local)
			}
		}
	}
	return err
}
