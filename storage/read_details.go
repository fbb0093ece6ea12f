package storage

import (
	"context"
	"database/sql"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"antlion/capture"
)

// RecentSenders is like [Store.Senders], but looks only at a payload's latest
// events, so that it takes no longer for one that was sent a million times.
func (s *Store) RecentSenders(ctx context.Context, hash capture.Hash, events int) ([]Sender, error) {
	var senders []Sender
	position := map[netip.Addr]int{}
	err := s.eachRow(ctx, func(rows *sql.Rows) error {
		var (
			seen    Sender
			id      []byte
			persona string
		)
		at := &seen.Geo
		err := rows.Scan(&id, timeColumn{&seen.LastSeen}, &persona, addrColumn{&seen.IP},
			&at.Country, &at.City, &at.Latitude, &at.Longitude, &at.ASN, &at.Org)
		if err != nil {
			return err
		}
		if _, known := position[seen.IP]; !known {
			position[seen.IP] = len(senders)
			seen.LastEvent = eventNames.format(id)
			senders = append(senders, seen)
		}
		sender := &senders[position[seen.IP]]
		sender.Count++
		sender.FirstSeen = seen.LastSeen
		if i, found := slices.BinarySearch(sender.Personas, persona); !found {
			sender.Personas = slices.Insert(sender.Personas, i, persona)
		}
		return nil
	}, `SELECT e.id, e.time, l.persona, s.ip, s.country, s.city, s.latitude, s.longitude, s.asn, s.org
		FROM (SELECT DISTINCT event FROM event_payloads
			WHERE payload = (SELECT id FROM payloads WHERE sha256 = ?) ORDER BY event DESC LIMIT ?) latest
		CROSS JOIN events e ON e.seq = latest.event
		CROSS JOIN sources s ON s.id = e.source
		CROSS JOIN listeners l ON l.id = e.listener
		ORDER BY e.time DESC, e.seq DESC`, hash[:], events)
	if err != nil {
		return nil, fmt.Errorf("read the recent senders of payload %s: %w", hash, err)
	}
	return senders, nil
}

// A Sibling is another payload of the same family.
type Sibling struct {
	Hash                capture.Hash
	Size                int
	Count               int64 // events that carried it
	FirstSeen, LastSeen time.Time
}

// Siblings returns the limit newest other payloads of p's family, and how many there are in all.
func (s *Store) Siblings(ctx context.Context, p *capture.Payload, limit int) (siblings []Sibling, total int, err error) {
	if p.Analysis.Family == "" {
		return nil, 0, nil
	}
	err = s.eachRow(ctx, func(rows *sql.Rows) error {
		var v Sibling
		err := rows.Scan(&total, hashColumn{&v.Hash}, &v.Size, &v.Count, timeColumn{&v.FirstSeen}, timeColumn{&v.LastSeen})
		siblings = append(siblings, v)
		return err
	}, `SELECT (SELECT count(*) - 1 FROM payloads WHERE family = ?1), sha256, size, count, first_seen, last_seen
		FROM payloads WHERE family = ?1 AND sha256 != ?2 ORDER BY id DESC LIMIT ?3`, p.Analysis.Family, p.Hash[:], limit)
	if err != nil {
		return nil, 0, fmt.Errorf("read the variants of payload %s: %w", p.Hash, err)
	}
	return siblings, total, nil
}

// PayloadsPerTechnique counts the payloads that use each technique.
func (s *Store) PayloadsPerTechnique(ctx context.Context) (map[string]int, error) {
	counts := map[string]int{}
	err := s.eachRow(ctx, func(rows *sql.Rows) error {
		var technique string
		var n int
		err := rows.Scan(&technique, &n)
		counts[technique] = n
		return err
	}, `SELECT value, count(*) FROM payload_labels WHERE kind = 'technique' GROUP BY value`)
	if err != nil {
		return nil, fmt.Errorf("count payloads by technique: %w", err)
	}
	return counts, nil
}
