package storage

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"net/netip"

	"antlion/capture"
)

// A Sighting is as much of an exploit's event as it takes to decide on an alert.
type Sighting struct {
	Seq      int64
	Source   netip.Addr
	Findings []capture.Finding
	Payloads []SightedPayload // the exploits only
}

// A SightedPayload is a payload without its text or analysis.
type SightedPayload struct {
	Hash     capture.Hash
	Family   string
	Severity capture.Severity
}

// Sightings looks at up to limit events after seq and returns the exploits among
// them, oldest first, with the number of the last event that it looked at.
func (s *Store) Sightings(ctx context.Context, seq int64, limit int) (sightings []Sighting, through int64, err error) {
	err = s.db.QueryRowContext(ctx,
		`SELECT ifnull(max(seq), ?1) FROM (SELECT seq FROM events WHERE seq > ?1 ORDER BY seq LIMIT ?2)`, seq, limit).Scan(&through)
	if err == nil && through > seq {
		err = s.eachRow(ctx, func(rows *sql.Rows) (err error) {
			sightings, err = appendSighting(sightings, rows)
			return err
		}, selectSightings, capture.Exploit, seq, through)
	}
	if err != nil {
		return nil, seq, fmt.Errorf("read sightings: %w", err)
	}
	return sightings, through, nil
}

const selectSightings = `
	SELECT e.seq, s.ip, o.findings, p.sha256, ifnull(p.family, ''), ifnull(p.severity, 0)
	FROM events e
	CROSS JOIN outcomes o ON o.id = e.outcome AND o.verdict = ?1
	CROSS JOIN sources s ON s.id = e.source
	LEFT JOIN event_payloads ep ON ep.event = e.seq
	LEFT JOIN payloads p ON p.id = ep.payload AND p.verdict = ?1
	WHERE e.seq > ?2 AND e.seq <= ?3
	ORDER BY e.seq, ep.position`

// appendSighting takes one row, of which an event has one for each payload.
func appendSighting(sightings []Sighting, rows *sql.Rows) ([]Sighting, error) {
	var (
		next                   Sighting
		payload                SightedPayload
		source, findings, hash []byte
	)
	if err := rows.Scan(&next.Seq, &source, &findings, &hash, &payload.Family, &payload.Severity); err != nil {
		return nil, err
	}
	if len(sightings) == 0 || sightings[len(sightings)-1].Seq != next.Seq {
		next.Source = addrFrom(source)
		if err := json.Unmarshal(findings, &next.Findings); err != nil {
			return nil, err
		}
		sightings = append(sightings, next)
	}
	if copy(payload.Hash[:], hash) > 0 {
		last := &sightings[len(sightings)-1]
		last.Payloads = append(last.Payloads, payload)
	}
	return sightings, nil
}
