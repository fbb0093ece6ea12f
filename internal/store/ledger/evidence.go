package ledger

import (
	"context"
	"database/sql"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/netip"
	"strings"
	"time"

	"antlion/capture"
	"antlion/capture/geo"
	"antlion/internal/store/db"
	"antlion/internal/store/triage"
)

// The roles of a [FeedSubject].
const (
	FeedSource  = "source"
	FeedNamed   = "named"
	FeedPayload = "payload"
)

// A FeedSubject is something that a feed may list.
type FeedSubject struct {
	Role string
	// Key is an address in 16 bytes, a name or URL, or a hash in 32 bytes.
	Key []byte
}

// FeedEvidence sums up the events in which one address did one thing.
type FeedEvidence struct {
	Source netip.Addr
	// Ruling is that on the source, as in [Rulings].
	Ruling, Sensor string
	// Link says that following a link could have made the request.
	Link       bool
	Findings   []capture.Finding
	Signatures []capture.Signature
	// Shown says that the events only showed their payloads to a model, and so are no exploits.
	Shown bool
	// Run has only the severity and intents of the events' run.
	Run         capture.Run
	CVEs        []string
	Count       int
	First, Last time.Time
	// Payloads are those of the events that bear on the subject.
	Payloads []FeedCarried
}

// FeedCarried is a payload in [FeedEvidence].
type FeedCarried struct {
	// Verdict is empty if the payload has been deleted.
	Verdict             capture.Verdict
	Ruling              string
	Severity            int
	Techniques, Intents []string
}

// A jsonMemo decodes each distinct text once, which saves a sixth of building a ledger. Its results share memory.
type jsonMemo[T any] struct {
	to   *T
	seen map[string]T
}

const maxMemoTexts = 1024

func memoInto[T any](to *T) jsonMemo[T] { return jsonMemo[T]{to, map[string]T{}} }

func (m jsonMemo[T]) Scan(value any) error {
	text, _ := value.(string)
	if known, ok := m.seen[text]; ok {
		*m.to = known
		return nil
	}
	var decoded T
	if err := json.Unmarshal([]byte(text), &decoded); err != nil {
		return err
	}
	if *m.to = decoded; len(m.seen) < maxMemoTexts {
		m.seen[text] = decoded
	}
	return nil
}

// These spare the search for a ruling, which costs more than the rest of a row, where there can be none.
const (
	anySourceRuled = `(SELECT EXISTS (SELECT 1 FROM triage_targets WHERE kind = 'source') OR EXISTS (SELECT 1
		FROM triage WHERE action = 'list'))`
	payloadTriaged = `EXISTS (SELECT 1 FROM triage_targets WHERE kind = 'payload' AND key = p.sha256)
		OR EXISTS (SELECT 1 FROM triage_targets WHERE kind = 'family' AND key = p.family)`
)

// selectFeedEvidence takes a JSON array of keys in hex. rows joins each, as page, to its evidence s.
func selectFeedEvidence(rows, payloads string) string {
	labels := func(kind string) string {
		return `(SELECT json_group_array(value) FROM payload_labels INDEXED BY payload_labels_by_payload
			WHERE payload = p.id AND kind = '` + kind + `')`
	}
	return `SELECT page.key, s.ip, ifnull(CASE WHEN ` + anySourceRuled + ` THEN ` + triage.SourceRuling + ` END, ''),
			s.sensor, s.link, o.findings, o.signatures, o.run_severity, o.run_intents,
			o.key_abuse AND o.verdict != 'exploit', o.cves, s.count, s.first, s.last,
			(SELECT concat('[', group_concat(concat('{"Verdict":', json_quote(p.verdict), ',"Severity":',
			ifnull(p.severity, 0),
				',"Ruling":', json_quote(CASE WHEN ` + payloadTriaged + ` THEN ` + triage.PayloadRuling + ` END),
				',"Techniques":', ` + labels("technique") + `, ',"Intents":', ` + labels("intent") + `, '}')), ']') ` +
		payloads + `)
		FROM ` + rows + ` CROSS JOIN outcomes o ON o.id = s.outcome`
}

const feedCarriedPayloads = `FROM feed_carried c LEFT JOIN payloads p ON p.id = c.payload WHERE c.evidence = s.id`

const namedByRun = `EXISTS (SELECT 1 FROM feed_run_names WHERE run = s.run AND value = page.value)`

var feedEvidenceByRole = map[string]string{
	FeedSource: selectFeedEvidence(`json_each(?) page CROSS JOIN feed_evidence s ON s.ip = unhex(page.value)`,
		feedCarriedPayloads),
	FeedPayload: selectFeedEvidence(`json_each(?) page CROSS JOIN payloads own ON own.sha256 = unhex(page.value)
		CROSS JOIN feed_carried c ON c.payload = own.id CROSS JOIN feed_evidence s ON s.id = c.evidence`,
		`FROM payloads p WHERE p.id = own.id`),
	FeedNamed: selectFeedEvidence(`(SELECT k.key, n.value, c.evidence FROM json_each(?1) k
			CROSS JOIN feed_names n ON n.value = unhex(k.value) CROSS JOIN feed_carried c ON c.payload = n.payload
		UNION SELECT k.key, n.value, v.id FROM json_each(?1) k
			CROSS JOIN feed_run_names n ON n.value = unhex(k.value) CROSS JOIN feed_evidence v ON v.run = n.run) page
		CROSS JOIN feed_evidence s ON s.id = page.evidence`,
		feedCarriedPayloads+` AND (EXISTS (SELECT 1 FROM feed_names WHERE payload = c.payload AND value = page.value)
			OR `+namedByRun+`)`),
}

// Evidence calls visit with each subject's index and each row of its evidence. visit must not use the store,
// nor change the slices, which rows share.
func (s *Store) Evidence(ctx context.Context, subjects []FeedSubject, visit func(int, FeedEvidence)) error {
	for role := range feedEvidenceByRole {
		if err := s.feedEvidenceOf(ctx, role, subjects, visit); err != nil {
			return fmt.Errorf("read the feed's evidence: %w", err)
		}
	}
	return nil
}

func (s *Store) feedEvidenceOf(
	ctx context.Context, role string, subjects []FeedSubject, visit func(int, FeedEvidence),
) error {
	var keys []string
	var indexes []int
	for i, subject := range subjects {
		if subject.Role == role {
			keys, indexes = append(keys, hex.EncodeToString(subject.Key)), append(indexes, i)
		}
	}
	if len(keys) == 0 {
		return nil
	}
	var at int
	var e FeedEvidence
	columns := []any{
		&at, db.Addr(&e.Source), &e.Ruling, &e.Sensor, &e.Link, memoInto(&e.Findings), memoInto(&e.Signatures),
		&e.Run.Severity, memoInto(&e.Run.Intents), &e.Shown, memoInto(&e.CVEs),
		&e.Count, db.Time(&e.First), db.Time(&e.Last), memoInto(&e.Payloads),
	}
	// With a context that can end, the driver would start a goroutine for each row.
	return s.db.Each(context.WithoutCancel(ctx), func(rows *sql.Rows) error {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		visit(indexes[at], e)
		return ctx.Err()
	}, feedEvidenceByRole[role], `["`+strings.Join(keys, `","`)+`"]`)
}

// Location returns an address's latest known location.
func (s *Store) Location(ctx context.Context, addr netip.Addr) (at geo.Location, err error) {
	err = s.db.Each(ctx, func(rows *sql.Rows) error {
		return rows.Scan(db.WithLocation(&at)...)
	}, `SELECT country, city, latitude, longitude, asn, org FROM sources
		WHERE ip = ? AND (country != '' OR asn != 0) ORDER BY id DESC LIMIT 1`, db.AddrBytes(addr))
	return at, db.Wrap(err, "read a source's place")
}

// OfferedKeys returns the keys and passwords that were offered by the first request to name a subject.
func (s *Store) OfferedKeys(ctx context.Context, named FeedSubject) (keys []string, err error) {
	err = s.db.Each(ctx, db.Values(&keys), `SELECT secret FROM event_credentials JOIN credentials ON id = credential
		WHERE event = (
		SELECT min(first) FROM (
			SELECT (SELECT min(event) FROM event_payloads WHERE payload = n.payload) AS first FROM feed_names n
			WHERE value = ?1
			UNION ALL SELECT (SELECT min(event) FROM event_runs WHERE run = n.run) FROM feed_run_names n
			WHERE value = ?1))`, named.Key)
	return keys, db.Wrap(err, "read the keys that came with an indicator")
}
