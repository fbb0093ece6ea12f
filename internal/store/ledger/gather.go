package ledger

import (
	"context"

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
// subjects that it bears on. progress counts events.
func (s *Store) Gather(
	ctx context.Context, names Namer, progress func(done, total int),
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

// namingRun is the run of the event e, if that has indicators. Any other adds nothing to its outcome.
const namingRun = `(SELECT run FROM event_runs er
	WHERE event = e.seq AND EXISTS (SELECT 1 FROM run_indicators WHERE run = er.run))`

// foldEvents adds the events after one sequence number and through another to the evidence.
const foldEvents = `
	INSERT INTO feed_evidence (ip, payloads, premises, sensor, link, outcome, run, count, first, last)
	SELECT s.ip, e.payloads, o.premises || ifnull(' ' || e.run, ''), l.sensor, e.link, e.outcome, e.run,
		e.count, e.first, e.last
	FROM (SELECT source, listener, outcome, count(*) AS count, min(time) AS first, max(time) AS last,
			` + namingRun + ` AS run,
			(SELECT json_group_array(payload) FROM event_payloads WHERE event = seq) AS payloads,
			body IS NULL AND (SELECT method IN ('GET', 'HEAD', 'OPTIONS') FROM heads WHERE id = head) AS link
		FROM events e WHERE seq > ? AND seq <= ? GROUP BY source, listener, outcome, payloads, run, link) e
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
	feedPageRuns     = `(SELECT v.run FROM ` + feedPageRows + `)`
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
	`INSERT INTO feed_subjects (role, key) SELECT DISTINCT 'named', value FROM feed_run_names
	 WHERE run IN ` + feedPageRuns + touchFeedSubject,
	`UPDATE feed_evidence SET due = 0 WHERE id IN (SELECT value FROM json_each(?))`,
}

// spreadFeedEvidence passes the next page of changed evidence on to its subjects.
func spreadFeedEvidence(tx *db.Tx, after int64, names Namer) (page []int64, err error) {
	err = tx.Each(db.Values(&page), `SELECT id FROM feed_evidence WHERE due AND id > ? ORDER BY id LIMIT ?`,
		after, feedSpreadBatch)
	for _, table := range nameTables {
		if err == nil {
			err = table.save(tx, db.JSONList(page), names)
		}
	}
	for _, statement := range touchFeedSubjects {
		if err == nil {
			err = tx.Exec(statement, db.JSONList(page))
		}
	}
	return page, err
}
