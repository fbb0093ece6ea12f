package outbox

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"time"

	"antlion/capture"
	"antlion/internal/store/db"
	"antlion/internal/store/record"
	"antlion/internal/store/sensors"
	"antlion/internal/store/triage"
)

// maxSightedLabel is how much of an indicator is read: enough for a URL's host.
const maxSightedLabel = 512

// A Sighting is as much of an exploit's event as it takes to decide on an alert.
type Sighting struct {
	Seq      int64
	Time     time.Time
	Source   netip.Addr
	Persona  string
	Findings []capture.Finding
	Activity capture.Activity
	// Run has no effects or commands. It is empty if an override has made one of the event's payloads harmless.
	Run capture.Run
	// Family is that of the event's first payload, exploit or not.
	Family     string
	TokensUsed []string
	Payloads   []*SightedPayload // the exploits only, shared between sightings
	// SourceRuledExploit says that an override makes all that the source sends an exploit.
	SourceRuledExploit bool
	// Imported says that its sensor is known only from imports.
	Imported bool
}

// A SightedPayload is as much of a payload as it takes to decide on an alert.
type SightedPayload struct {
	Hash                            capture.Hash
	Family                          string
	Severity                        capture.Severity
	Novel                           bool
	Techniques, Intents, Indicators []string
	// RuledExploit says that an override makes it an exploit, whatever its analysis says.
	RuledExploit bool
	// CoveredBy is the key of the [AlertSubject] whose alerts cover it, if any.
	CoveredBy string
}

// sightedPayloads holds payloads by id, to be filled in together.
type sightedPayloads map[int64]*SightedPayload

func (all sightedPayloads) get(id int64) *SightedPayload {
	if all[id] == nil {
		all[id] = new(SightedPayload)
	}
	return all[id]
}

// Sightings looks at up to limit events after seq and returns the exploits among
// them, oldest first, with the number of the last event that it looked at. It
// respects [Store.Rulings].
func (s *Store) Sightings(
	ctx context.Context, channel string, seq int64, limit int,
) (sightings []Sighting, through int64, err error) {
	payloads := sightedPayloads{}
	err = s.db.Row(ctx,
		`SELECT ifnull(max(seq), ?1) FROM (SELECT seq FROM events WHERE seq > ?1 ORDER BY seq LIMIT ?2)`,
		seq, limit).Scan(&through)
	if err == nil && through > seq {
		err = s.db.Each(ctx, func(rows *sql.Rows) (err error) {
			sightings, err = appendSighting(sightings, payloads, rows)
			return err
		}, selectSightings, capture.Exploit, seq, through)
	}
	if err == nil {
		err = s.fillSighted(ctx, channel, payloads)
	}
	if err != nil {
		return nil, seq, fmt.Errorf("read sightings: %w", err)
	}
	return sightings, through, nil
}

var selectSightings = `
	SELECT e.seq, e.time, (SELECT origin FROM sensors WHERE name = l.sensor) IS '` + string(sensors.SensorImported) +
	`', s.ip, l.persona, o.findings, ` + triage.SourceOverride + ` IS ?1,
		(SELECT json_group_array(h.value) FROM event_honeytokens eh CROSS JOIN honeytokens h ON h.id = eh.honeytoken
		 WHERE eh.event = e.seq AND eh.used),
		o.activity, o.run_severity, o.run_intents,
		(SELECT json_group_array(value) FROM event_runs CROSS JOIN run_indicators USING (run) WHERE event = e.seq),
		ifnull(p.id, 0), ifnull(p.family, ''), ifnull(p.verdict, ''), ifnull(` + triage.PayloadRuling + `, '')
	FROM events e
	CROSS JOIN outcomes o ON o.id = e.outcome AND (o.verdict = ?1 OR ` + triage.AnyRuledExploit + `)
	CROSS JOIN sources s ON s.id = e.source
	CROSS JOIN listeners l ON l.id = e.listener
	LEFT JOIN event_payloads ep ON ep.event = e.seq
	LEFT JOIN payloads p ON p.id = ep.payload
	WHERE e.seq > ?2 AND e.seq <= ?3 AND ifnull(` + triage.SourceRuling + ` = ?1,
		o.verdict = ?1 OR ifnull(` + triage.PayloadRuling + `, p.verdict) = ?1)
	ORDER BY e.seq, ep.position`

// appendSighting takes one row, of which an event has one for each payload.
func appendSighting(sightings []Sighting, payloads sightedPayloads, rows *sql.Rows) ([]Sighting, error) {
	var next Sighting
	var payload int64
	var verdict, ruling string
	if err := rows.Scan(&next.Seq, db.Time(&next.Time), &next.Imported, db.Addr(&next.Source), &next.Persona,
		db.JSON(&next.Findings), &next.SourceRuledExploit, db.JSON(&next.TokensUsed),
		&next.Activity, &next.Run.Severity, db.JSONOrNil(&next.Run.Intents), db.JSONOrNil(&next.Run.Indicators),
		&payload, &next.Family, &verdict, &ruling); err != nil {
		return nil, err
	}
	if len(sightings) == 0 || sightings[len(sightings)-1].Seq != next.Seq {
		sightings = append(sightings, next)
	}
	switch last := &sightings[len(sightings)-1]; cmp.Or(ruling, verdict) {
	case triage.RuledExploit:
		last.Payloads = append(last.Payloads, payloads.get(payload))
	case triage.RuledHarmless:
		last.Run = capture.Run{}
	}
	return sightings, nil
}

// Reanalysed returns up to limit payloads that have had a newer analysis since
// they were last in an [AlertUpdate]'s Covered.
func (s *Store) Reanalysed(ctx context.Context, channel string, limit int) ([]*SightedPayload, error) {
	ids, err := s.db.IDs(ctx, `SELECT payload FROM alert_payloads WHERE channel = ? AND reanalysed LIMIT ?`,
		channel, limit)
	payloads, inOrder := sightedPayloads{}, make([]*SightedPayload, len(ids))
	for i, id := range ids {
		inOrder[i] = payloads.get(id)
	}
	if err == nil {
		err = s.fillSighted(ctx, channel, payloads)
	}
	return inOrder, db.Wrap(err, "read reanalysed payloads")
}

// WholeIndicators returns the indicators that a [SightedPayload] may hold only the start of.
func (s *Store) WholeIndicators(ctx context.Context, payload capture.Hash) (values []string, err error) {
	err = s.db.Each(ctx, db.Values(&values), `SELECT l.value FROM payloads p
		CROSS JOIN payload_labels l INDEXED BY payload_labels_by_payload ON l.payload = p.id
		WHERE p.sha256 = ? AND l.kind = 'indicator'`, payload[:])
	return values, db.Wrap(err, "read a payload's indicators")
}

func (s *Store) fillSighted(ctx context.Context, channel string, payloads sightedPayloads) error {
	if len(payloads) == 0 {
		return nil
	}
	return s.db.Each(ctx, func(rows *sql.Rows) error {
		var (
			id          int64
			hash        sql.RawBytes
			row         SightedPayload
			kind, value string
		)
		if err := rows.Scan(&id, &hash, &row.Family, &row.Severity, &row.Novel, &row.RuledExploit, &row.CoveredBy,
			&kind, &value); err != nil {
			return err
		}
		p := payloads[id]
		copy(p.Hash[:], hash)
		p.Family, p.Severity, p.Novel, p.CoveredBy = row.Family, row.Severity, row.Novel, row.CoveredBy
		p.RuledExploit = row.RuledExploit
		switch kind {
		case record.Technique:
			p.Techniques = append(p.Techniques, value)
		case record.Intent:
			p.Intents = append(p.Intents, value)
		case record.Indicator:
			p.Indicators = append(p.Indicators, value)
		}
		return nil
	}, `SELECT p.id, p.sha256, p.family, p.severity, p.novel, `+triage.PayloadRuling+` IS 'exploit',
			ifnull(a.subject, ''), ifnull(l.kind, ''), ifnull(substr(l.value, 1, ?), '')
		FROM json_each(?) wanted
		CROSS JOIN payloads p ON p.id = wanted.value
		LEFT JOIN alert_payloads a ON a.payload = p.id AND a.channel = ?
		LEFT JOIN payload_labels l ON l.payload = p.id`,
		maxSightedLabel, db.JSONList(slices.Collect(maps.Keys(payloads))), channel)
}

// LateTokenUses is [Store.Sightings] for the events that were marked as using a
// honeytoken after they were stored. Its positions are its own, and the first is zero.
func (s *Store) LateTokenUses(
	ctx context.Context, channel string, position int64, limit int,
) (sightings []Sighting, through int64, err error) {
	var seqs []int64
	through = position
	err = s.db.Each(ctx, func(rows *sql.Rows) error {
		seqs = append(seqs, 0)
		return rows.Scan(&through, &seqs[len(seqs)-1])
	}, `SELECT position, event FROM late_token_uses WHERE position > ? ORDER BY position LIMIT ?`, position, limit)
	if err != nil {
		return nil, position, fmt.Errorf("read late uses of honeytokens: %w", err)
	}
	for _, seq := range seqs {
		found, _, err := s.Sightings(ctx, channel, seq-1, 1)
		if err != nil {
			return nil, position, err
		}
		sightings = append(sightings, found...)
	}
	return sightings, through, nil
}

// NoteReanalysis puts a payload that has had its alert among [Store.Reanalysed]. It is one of [record.Hooks].
func NoteReanalysis(tx *db.Tx, r record.Reanalysis) error {
	return tx.Exec(`UPDATE alert_payloads SET reanalysed = 1 WHERE payload = ?`, r.ID)
}
