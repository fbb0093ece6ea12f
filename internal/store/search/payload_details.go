package search

import (
	"context"
	"database/sql"
	"net/netip"
	"slices"
	"time"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/capture/geo"
	"antlion/internal/store/db"
)

// RecentSenders is like [Store.Senders], but looks only at a payload's latest
// events, so that it takes no longer for one that was sent a million times.
func (s *Store) RecentSenders(ctx context.Context, hash capture.Hash, events int) ([]Sender, error) {
	var senders []Sender
	position := map[netip.Addr]int{}
	err := s.db.Each(ctx, func(rows *sql.Rows) error {
		var seen Sender
		var id uuid.UUID
		var persona string
		err := rows.Scan(db.WithLocation(&seen.Geo, &id, db.Time(&seen.LastSeen), &persona, db.Addr(&seen.IP))...)
		if err != nil {
			return err
		}
		if _, known := position[seen.IP]; !known {
			position[seen.IP] = len(senders)
			seen.LastEvent = id.String()
			senders = append(senders, seen)
		}
		sender := &senders[position[seen.IP]]
		sender.Count++
		sender.FirstSeen = seen.LastSeen
		if i, found := slices.BinarySearch(sender.Personas, persona); !found {
			sender.Personas = slices.Insert(sender.Personas, i, persona)
		}
		return nil
	}, `SELECT e.id, e.time, l.persona, s.ip, `+db.LocationColumns+`
		FROM (SELECT DISTINCT event FROM event_payloads
			WHERE payload = (SELECT id FROM payloads WHERE sha256 = ?) ORDER BY event DESC LIMIT ?) latest
		CROSS JOIN events e ON e.seq = latest.event
		CROSS JOIN sources s ON s.id = e.source
		CROSS JOIN listeners l ON l.id = e.listener
		ORDER BY e.time DESC, e.seq DESC`, hash[:], events)
	return senders, db.Wrap(err, "read the recent senders of payload %s", hash)
}

// A Sibling is another payload of the same family.
type Sibling struct {
	Hash                capture.Hash
	Size                int
	Count               int64 // events that carried it
	FirstSeen, LastSeen time.Time
}

// Siblings returns the limit newest other payloads of p's family, and how many there are in all.
func (s *Store) Siblings(
	ctx context.Context, p *capture.Payload, limit int,
) (siblings []Sibling, total int, err error) {
	if p.Analysis.Family == "" {
		return nil, 0, nil
	}
	err = s.db.Each(ctx, db.Into(&siblings, func(v *Sibling) []any {
		return []any{&total, db.Hash(&v.Hash), &v.Size, &v.Count, db.Time(&v.FirstSeen), db.Time(&v.LastSeen)}
	}), `SELECT (SELECT count(*) - 1 FROM payloads WHERE family = ?1), sha256, size, count, first_seen, last_seen
		FROM payloads WHERE family = ?1 AND sha256 != ?2 ORDER BY id DESC LIMIT ?3`,
		p.Analysis.Family, p.Hash[:], limit)
	return siblings, total, db.Wrap(err, "read the variants of payload %s", p.Hash)
}

// PayloadsPerTechnique counts the payloads that use each technique.
func (s *Store) PayloadsPerTechnique(ctx context.Context) (map[string]int, error) {
	counts := map[string]int{}
	err := s.db.Each(ctx, func(rows *sql.Rows) error {
		var technique string
		var n int
		err := rows.Scan(&technique, &n)
		counts[technique] = n
		return err
	}, `SELECT value, count(*) FROM payload_labels WHERE kind = 'technique' GROUP BY value`)
	return counts, db.Wrap(err, "count payloads by technique")
}

// A Sender is an address that submitted a payload.
type Sender struct {
	IP                  netip.Addr
	Geo                 geo.Location // at its last event
	Personas            []string
	Count               int64 // events
	FirstSeen, LastSeen time.Time
	LastEvent           string // the id
}

// Senders returns the limit addresses that most recently submitted a payload,
// and how many have done so in all.
func (s *Store) Senders(ctx context.Context, hash capture.Hash, limit int) (senders []Sender, total int, err error) {
	err = s.db.Each(ctx, func(rows *sql.Rows) error {
		var v Sender
		var id uuid.UUID
		err := rows.Scan(db.WithLocation(&v.Geo, &total, db.Addr(&v.IP), db.Names(&v.Personas), &v.Count,
			db.Time(&v.FirstSeen), db.Time(&v.LastSeen), &id)...)
		v.LastEvent = id.String()
		senders = append(senders, v)
		return err
	}, selectSenders, hash[:], limit)
	return senders, total, db.Wrap(err, "read the senders of payload %s", hash)
}

const selectSenders = `
	WITH senders AS (
		SELECT s.ip, json_group_array(DISTINCT l.persona) AS personas, count(*) AS events,
			min(e.time) AS first_seen, max(e.time) AS last_seen, max(e.seq) AS last_event
		FROM events e
		JOIN sources s ON s.id = e.source
		JOIN listeners l ON l.id = e.listener
		WHERE e.seq IN (SELECT event FROM event_payloads WHERE payload = (SELECT id FROM payloads WHERE sha256 = ?))
		GROUP BY s.ip)
	SELECT count(*) OVER (), senders.ip, personas, senders.events, first_seen, last_seen, e.id,
		` + db.LocationColumns + `
	FROM senders
	JOIN events e ON e.seq = last_event
	JOIN sources s ON s.id = e.source
	ORDER BY last_seen DESC, last_event DESC LIMIT ?`
