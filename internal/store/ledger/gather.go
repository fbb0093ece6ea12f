package ledger

import (
	"context"
	"database/sql"

	"antlion/internal/store/db"
	"antlion/internal/store/sensors"
	"antlion/internal/store/triage"
)

// How much one transaction takes on, since requests wait behind it.
const (
	feedFoldBatch   = 4000 // events
	feedSweepBatch  = 4000 // rows of evidence
	feedSpreadBatch = 400  // rows of evidence
)

// FeedProgress is the state of the feeds' tables.
type FeedProgress struct {
	// Policy and Basis are the caller's own, and empty at first.
	Policy, Basis string
	// Triage changes with any entry.
	Triage string
	// Listeners changes when a request arrives at a new name or address, and with the sensors' secrets.
	Listeners string
	// Behind is about how many events are not yet in the evidence.
	Behind int

	sweeping, due bool
}

// Progress reads the state of the feeds' tables.
func (s *Store) Progress(ctx context.Context) (p FeedProgress, err error) {
	err = s.db.Row(ctx, `
		SELECT policy, basis, (SELECT count(*) || ' ' || count(undone_at) FROM triage),
			(SELECT count(*) FROM (`+sensors.BelievedListeners+`)) || ' ' || (`+sensors.SelectSecretsVersion+`),
			max(0, ifnull((SELECT max(seq) FROM events), 0) - cursor), sweep > 0, EXISTS (SELECT 1 FROM feed_evidence
			WHERE due)
		FROM feed_progress`).Scan(&p.Policy, &p.Basis, &p.Triage, &p.Listeners, &p.Behind, &p.sweeping, &p.due)
	return p, db.Wrap(err, "read the feed's progress")
}

// SavePolicy replaces [FeedProgress.Policy].
func (s *Store) SavePolicy(ctx context.Context, policy string) error {
	return s.writeFeed(ctx, "save the feed's policy", func(tx *db.Tx) error {
		return tx.Exec(`UPDATE feed_progress SET policy = ?`, policy)
	})
}

// Rebase replaces [FeedProgress.Basis], and has every subject judged again.
func (s *Store) Rebase(ctx context.Context, basis string) error {
	return s.writeFeed(ctx, "start a review of the feed", func(tx *db.Tx) error {
		var first bool // nothing has been judged, so every subject is due as it is
		if err := tx.Row(`SELECT basis = '' FROM feed_progress`).Scan(&first); err != nil {
			return err
		}
		if err := tx.Exec(`UPDATE feed_progress SET basis = ?`, basis); err != nil || first {
			return err
		}
		return reopenFeed(tx)
	})
}

func reopenFeed(tx *db.Tx) error {
	err := tx.Exec(`UPDATE feed_progress SET sweep = (SELECT ifnull(max(id), 0) FROM feed_evidence)`)
	if err == nil { // these may have lost their evidence
		err = tx.Exec(reopenSubjects+`role = ?`, FeedNamed)
	}
	return err
}

func (s *Store) writeFeed(ctx context.Context, what string, fn func(*db.Tx) error) error {
	write := s.db.WriteInTurn
	if s.db.Owner { // the sensor's own writes queue fairly
		write = s.db.Write
	}
	return db.Wrap(write(ctx, fn), "%s", what)
}

// Gather sums the events so far into the evidence, and makes due the
// subjects that it bears on. names picks the values to follow from a payload's
// indicators. progress counts events.
func (s *Store) Gather(
	ctx context.Context, names func(indicators []string) []string, progress func(done, total int),
) error {
	p, err := s.Progress(ctx)
	if err != nil {
		return err
	}
	// It stops at the events that there were, or a flood would keep it here.
	for done, left := 0, p.Behind > 0; left && done < p.Behind; done += feedFoldBatch {
		progress(done, p.Behind)
		err := s.writeFeed(ctx, "sum up events", func(tx *db.Tx) (err error) {
			left, err = foldFeedEvents(tx)
			return err
		})
		if err != nil {
			return err
		}
	}
	for left := p.sweeping; left; {
		err := s.writeFeed(ctx, "review the evidence", func(tx *db.Tx) (err error) {
			left, err = sweepFeedEvidence(tx)
			return err
		})
		if err != nil {
			return err
		}
	}
	for after, left := int64(0), p.Behind > 0 || p.sweeping || p.due; left; {
		var page []int64
		err := s.writeFeed(ctx, "sort the evidence", func(tx *db.Tx) (err error) {
			page, err = spreadFeedEvidence(tx, after, names)
			return err
		})
		if err != nil {
			return err
		}
		if left = len(page) == feedSpreadBatch; left {
			after = page[len(page)-1]
		}
	}
	return nil
}

// foldEvents adds the events after one sequence number and through another to the evidence.
const foldEvents = `
	INSERT INTO feed_evidence (ip, payloads, premises, sensor, link, outcome, count, first, last)
	SELECT s.ip, e.payloads, o.endpoint || o.findings, l.sensor, e.link, e.outcome, e.count, e.first, e.last
	FROM (SELECT source, listener, outcome, count(*) AS count, min(time) AS first, max(time) AS last,
			(SELECT json_group_array(payload) FROM event_payloads WHERE event = seq) AS payloads,
			body IS NULL AND (SELECT method IN ('GET', 'HEAD', 'OPTIONS') FROM heads WHERE id = head) AS link
		FROM events WHERE seq > ? AND seq <= ? GROUP BY source, listener, outcome, payloads, link) e
	CROSS JOIN sources s ON s.id = e.source
	CROSS JOIN outcomes o ON o.id = e.outcome
	CROSS JOIN listeners l ON l.id = e.listener
	WHERE 1 ON CONFLICT DO UPDATE SET due = 1, outcome = excluded.outcome,
		count = count + excluded.count, first = min(first, excluded.first), last = max(last, excluded.last)`

func foldFeedEvents(tx *db.Tx) (left bool, err error) {
	var after, through int64
	err = tx.Row(`SELECT cursor, ifnull((SELECT max(seq) FROM (SELECT seq FROM events WHERE seq > cursor
		ORDER BY seq LIMIT ?)), cursor)
		FROM feed_progress`, feedFoldBatch).Scan(&after, &through)
	if err != nil || through == after {
		return false, err
	}
	err = tx.Exec(foldEvents, after, through)
	if err == nil {
		err = tx.Exec(`UPDATE feed_progress SET cursor = ?`, through)
	}
	return true, err
}

func sweepFeedEvidence(tx *db.Tx) (left bool, err error) {
	var through, after int64
	err = tx.Row(`SELECT sweep, ifnull((SELECT id FROM feed_evidence WHERE id <= sweep ORDER BY id DESC
		LIMIT 1 OFFSET ?), 0)
		FROM feed_progress`, feedSweepBatch).Scan(&through, &after)
	if err == nil {
		err = tx.Exec(`UPDATE feed_evidence SET due = 1 WHERE id > ? AND id <= ?`, after, through)
	}
	if err == nil {
		err = tx.Exec(`UPDATE feed_progress SET sweep = ?`, after)
	}
	return after > 0, err
}

const (
	feedPageRows     = `json_each(?) page CROSS JOIN feed_evidence v ON v.id = page.value`
	feedPagePayloads = `(SELECT c.payload FROM json_each(?) page CROSS JOIN feed_carried c ON c.evidence = page.value)`
	touchFeedSubject = ` ON CONFLICT DO UPDATE SET state = 'due', touches = touches + 1`
)

// What shows no exploit and has never been listed needs no judgement.
var touchFeedSubjects = []string{
	`INSERT INTO feed_subjects (role, key) SELECT DISTINCT 'source', v.ip
	 FROM ` + feedPageRows + ` CROSS JOIN outcomes o ON o.id = v.outcome
	 WHERE o.verdict = 'exploit' OR ` + triage.AnyRuledExploit + `
		OR EXISTS (SELECT 1 FROM feed_subjects WHERE role = 'source' AND key = v.ip)` + touchFeedSubject,
	`INSERT INTO feed_subjects (role, key) SELECT 'payload', p.sha256 FROM payloads p
	 WHERE p.id IN ` + feedPagePayloads + ` AND (p.verdict = 'exploit' OR ` + triage.AnyRuledExploit + `
		OR EXISTS (SELECT 1 FROM feed_subjects WHERE role = 'payload' AND key = p.sha256))` + touchFeedSubject,
	`INSERT INTO feed_subjects (role, key) SELECT DISTINCT 'named', value FROM feed_names
	 WHERE payload IN ` + feedPagePayloads + touchFeedSubject,
	`UPDATE feed_evidence SET due = 0 WHERE id IN (SELECT value FROM json_each(?))`,
}

// spreadFeedEvidence passes the next page of changed evidence on to its subjects.
func spreadFeedEvidence(tx *db.Tx, after int64, names func([]string) []string) (page []int64, err error) {
	err = tx.Each(db.Values(&page), `SELECT id FROM feed_evidence WHERE due AND id > ? ORDER BY id LIMIT ?`,
		after, feedSpreadBatch)
	if err == nil {
		err = saveFeedNames(tx, db.JSONList(page), names)
	}
	for _, statement := range touchFeedSubjects {
		if err == nil {
			err = tx.Exec(statement, db.JSONList(page))
		}
	}
	return page, err
}

func saveFeedNames(tx *db.Tx, page string, names func([]string) []string) error {
	found := map[int64][]string{}
	err := tx.Each(func(rows *sql.Rows) error {
		var payload int64
		var indicators []string
		err := rows.Scan(&payload, db.JSON(&indicators))
		found[payload] = names(indicators)
		return err
	}, `SELECT l.payload, json_group_array(l.value) FROM payload_labels l INDEXED BY payload_labels_by_payload
		WHERE l.payload IN `+feedPagePayloads+` AND l.kind = 'indicator' AND NOT EXISTS (SELECT 1 FROM feed_names
		WHERE payload = l.payload)
		GROUP BY l.payload`, page)
	for payload, values := range found {
		for _, value := range values {
			if err == nil {
				err = tx.Exec(`INSERT OR IGNORE INTO feed_names (payload, value) VALUES (?, ?)`, payload, []byte(value))
			}
		}
	}
	return err
}
