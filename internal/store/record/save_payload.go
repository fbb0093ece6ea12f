package record

import (
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"antlion/capture"
	"antlion/internal/store/db"
)

// The kinds of a payload's labels.
const (
	Technique = "technique"
	Intent    = "intent"
	CVE       = "cve"
	Indicator = "indicator"
)

var insertLabels = newBulkInsert(`INSERT OR IGNORE INTO payload_labels`, `kind, value, payload`)

// An analysedKey is cached once a payload is known to have an analysis of this version, or a later one.
type analysedKey struct {
	hash    capture.Hash
	version int
}

// SaveText stores a payload without its analysis, unless it is there, and returns its id.
func SaveText(tx *db.Tx, p *capture.Payload, seen time.Time) (int64, error) {
	id, err := findPayload(tx, p.Hash)
	if err != nil || id != 0 {
		return id, err
	}
	return insertPayload(tx, &capture.Payload{Hash: p.Hash, Text: p.Text}, seen, 0)
}

func findPayload(tx *db.Tx, hash capture.Hash) (id int64, err error) {
	err = tx.Row(`SELECT ifnull((SELECT id FROM payloads WHERE sha256 = ?), 0)`, hash[:]).Scan(&id)
	return id, err
}

func insertPayload(tx *db.Tx, p *capture.Payload, seen time.Time, count int) (int64, error) {
	a := &p.Analysis
	id, err := tx.Insert(`INSERT OR FAIL INTO payloads
		(sha256, size, count, first_seen, last_seen, version, verdict, severity, family, novel, partial)
		VALUES (?, ?, ?, ?4, ?4, ?, ?, ?, ?, ?, ?)`, p.Hash[:], len(p.Text), count, seen.UnixMicro(),
		a.Version, string(a.Verdict), int(a.Severity), a.Family, a.Novel, a.Partial)
	if err == nil {
		err = tx.Exec(`INSERT INTO payload_texts (payload, text) VALUES (?, CAST(? AS BLOB))`, id, p.Text)
	}
	if err != nil {
		return 0, err
	}
	return id, saveFindings(tx, id, p)
}

// saveFindings writes what a payload is searched by, and its whole analysis. It must have no labels yet.
func saveFindings(tx *db.Tx, id int64, p *capture.Payload) error {
	a := &p.Analysis
	err := tx.Exec(`INSERT INTO payload_search (payload, text) VALUES (?1, ?2)
		ON CONFLICT DO UPDATE SET text = ?2 WHERE text != ?2`, id, searchable(p))
	if err != nil || a.Version == 0 {
		return err
	}
	encoded, err := json.Marshal(a)
	if err == nil {
		err = tx.Exec(`INSERT OR REPLACE INTO payload_analyses (payload, analysis) VALUES (?, ?)`, id, string(encoded))
	}
	if err != nil {
		return err
	}
	var labels []any
	for kind, values := range map[string][]string{
		Technique: a.Techniques, Intent: a.Intents, CVE: a.CVEs, Indicator: a.Indicators,
	} {
		for _, value := range values {
			labels = append(labels, kind, value, id)
		}
	}
	return insertLabels.run(tx, labels)
}

// searchable is the payload, and whatever analysis found that is not in it as written.
func searchable(p *capture.Payload) string {
	var layers []string
	for _, layer := range p.Analysis.Layers {
		layers = append(layers, layer.Text)
	}
	beyond := slices.DeleteFunc(slices.Concat(layers, p.Analysis.Commands, p.Analysis.Indicators),
		func(found string) bool { return strings.Contains(p.Text, found) })
	return SearchText(strings.Join(append([]string{p.Text}, beyond...), "\n"))
}

// SaveAnalysis gives a stored payload p's analysis, if that is newer than its own.
// The payload's events are only marked as stale, since there can be millions.
func (s *Store) SaveAnalysis(tx *db.Tx, id int64, p *capture.Payload) error {
	a := &p.Analysis
	change := Reanalysis{ID: id, Hash: p.Hash, Version: a.Version, Family: a.Family}
	err := tx.Row(`SELECT family FROM payloads WHERE id = ? AND version < ?`, id, a.Version).Scan(&change.OldFamily)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	if err == nil {
		err = change.tell(tx, s.hooks.BeforeReanalysis)
	}
	if err == nil {
		err = tx.Exec(`UPDATE payloads SET (version, verdict, severity, family, novel, partial) = (?, ?, ?, ?, ?, ?),
			stale_after = CASE WHEN count > 0 THEN 0 END WHERE id = ?`,
			a.Version, string(a.Verdict), int(a.Severity), a.Family, a.Novel, a.Partial, id)
	}
	if err == nil {
		err = tx.Exec(`DELETE FROM payload_labels WHERE payload = ?`, id)
	}
	if err == nil {
		err = saveFindings(tx, id, p)
	}
	if err != nil {
		return err
	}
	return change.tell(tx, s.hooks.AfterReanalysis)
}

func (r Reanalysis) tell(tx *db.Tx, hooks []func(*db.Tx, Reanalysis) error) (err error) {
	for i := 0; i < len(hooks) && err == nil; i++ {
		err = hooks[i](tx, r)
	}
	return err
}

func (b *Batch) addPayloads(e *Event) error {
	for position, s := range e.Submissions {
		payload, err := b.sight(s.Payload, e.Event)
		if err != nil {
			return err
		}
		field, err := db.Intern(b.tx, distinctFields, fieldKey(s.Field), func() []any { return []any{s.Field} })
		if err != nil {
			return err
		}
		b.submissions = append(b.submissions, e.Seq, int64(position), payload, field)
	}
	return nil
}

// sightings are a batch's events that carried one payload.
type sightings struct {
	count, first, last int64
	firstSeq           int64
	version            int // of the oldest analysis that they came with
}

// sight counts e for p and returns p's id. It stores p, or its analysis, if that is new.
func (b *Batch) sight(p *capture.Payload, e *capture.Event) (id int64, err error) {
	key := analysedKey{p.Hash, p.Analysis.Version}
	id, known := b.tx.IDs.Get(key)
	if !known {
		if id, err = findPayload(b.tx, p.Hash); err != nil {
			return 0, err
		}
		if id == 0 {
			return insertPayload(b.tx, p, e.Time, 1) // most never come again, so it is not cached yet
		}
		if err := b.store.SaveAnalysis(b.tx, id, p); err != nil {
			return 0, err
		}
		b.tx.IDs.Add(key, id)
	}
	at := e.Time.UnixMicro()
	s, ok := b.sightings[id]
	if !ok {
		s = sightings{first: at, last: at, firstSeq: e.Seq, version: key.version}
	}
	b.sightings[id] = sightings{s.count + 1, min(s.first, at), max(s.last, at), s.firstSeq, min(s.version, key.version)}
	return id, nil
}

// flushSightings also marks events as stale if the stored analysis is newer than
// theirs, as it is when a later release reclassifies beside this sensor.
func (b *Batch) flushSightings() error {
	defer clear(b.sightings)
	for id, s := range b.sightings {
		// first_seen seldom changes, and setting it rewrites two more indexes even so.
		err := b.tx.Exec(`UPDATE payloads SET first_seen = ?1 WHERE id = ?2 AND first_seen > ?1`, s.first, id)
		if err == nil {
			err = b.tx.Exec(`UPDATE payloads SET count = count + ?, last_seen = max(last_seen, ?),
				stale_after = ifnull(stale_after, CASE WHEN version > ? THEN ? END) WHERE id = ?`,
				s.count, s.last, s.version, s.firstSeq-1, id)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
