package storage

import (
	"database/sql"
	"fmt"
)

// A grade says how long an event is kept: the lowest goes first. The numbers are stored.
// A lot is graded again before it is removed, so a stored grade may be too low, but must never be too high.
// The schema relies on that: undoing an annotation sets every grade from 5 up to 0.
type grade int

const (
	gradeNoise     grade = iota
	gradeRepeat          // an exploit or a mention that adds nothing new
	gradePath            // the first example of an unrouted path, or a further use of a honeytoken
	gradeFinding         // the first example of a finding, or a visitor's first leak or use of a honeytoken
	gradeVariant         // the first sighting of an exploit payload with a known family and no new indicator
	gradeFirst           // the first exploit of a family, or the first to name an indicator
	gradeAnnotated       // its source, or a payload or family in it, is annotated
	gradeExhibit         // the first example of an annotated payload or family

	leastKeepsake = gradePath
	// The grades below leastDistinct can be had without writing any new code.
	leastDistinct = gradeVariant
)

// lowerOldGrades runs once on a database. Earlier releases gave 3 to paths, and 4 to findings and honeytokens.
func (tx *writeTx) lowerOldGrades() error {
	_, err := tx.exec(`UPDATE retention_lots SET grade = ? WHERE grade IN (3, 4)
		AND NOT EXISTS (SELECT 1 FROM meta WHERE key = 'grades lowered')`, int(gradePath))
	if err == nil {
		_, err = tx.exec(`INSERT OR IGNORE INTO meta (key, value) VALUES ('grades lowered', 1)`)
	}
	return err
}

const (
	gradingPage  = 256
	maxLotEvents = 64
	// eventBytes is about what an event's own row and its index entries take.
	eventBytes = 250
)

func annotated(kind, key string) string {
	return `EXISTS (SELECT 1 FROM triage_targets g CROSS JOIN triage t ON t.id = g.entry
		WHERE g.kind = '` + kind + `' AND g.key = ` + key + ` AND t.in_force)`
}

// Conditions on event e and its payload p.
const (
	firstOfPayload = `e.seq = (SELECT min(event) FROM event_payloads WHERE payload = p.id)`
	firstOfFamily  = `(p.verdict = 'exploit' AND ` + firstOfPayload + ` AND p.id = (SELECT id FROM payloads
		WHERE family = p.family AND verdict = 'exploit' AND count > 0 ORDER BY first_seen, id LIMIT 1))`
	// Only exploits count, or a harmless request could use an indicator up.
	// The search runs backwards, so that a flood of such requests is not read again for each variant.
	namesNewIndicator = `EXISTS (SELECT 1 FROM payload_labels l WHERE l.payload = p.id AND +l.kind = 'indicator' AND (
		SELECT earlier.id FROM payload_labels same CROSS JOIN payloads earlier ON earlier.id = same.payload
		WHERE same.kind = l.kind AND same.value = l.value AND same.payload < p.id
			AND earlier.verdict = 'exploit' AND earlier.count > 0 ORDER BY same.payload DESC LIMIT 1) IS NULL)`
	eventsPayloads = `FROM event_payloads ep CROSS JOIN payloads p ON p.id = ep.payload WHERE ep.event = e.seq`
)

// rolledPath is head h's path as the roll-ups know it.
var rolledPath = fmt.Sprintf(`CAST(substr(CAST(h.path AS BLOB), 1, %d) AS TEXT)`, maxRolledPath)

var selectGraded = fmt.Sprintf(`
	SELECT e.seq, e.time, v.visitor,
		max(CASE
				WHEN `+annotated("source", sourceTargetKey)+` THEN %[5]d
				WHEN EXISTS (SELECT 1 FROM honeytoken_holders WHERE event = e.seq) THEN %[7]d
				WHEN o.findings != '[]' AND e.seq = (SELECT min(seq) FROM events WHERE outcome = o.id) THEN %[7]d
				WHEN EXISTS (SELECT 1 FROM retention_paths WHERE event = e.seq) THEN %[3]d
				WHEN EXISTS (SELECT 1 FROM event_honeytokens WHERE event = e.seq AND used) THEN %[3]d
				WHEN o.verdict IN ('exploit', 'mention') THEN %[1]d ELSE 0 END,
			(SELECT ifnull(max(CASE
				WHEN `+annotated("payload", "p.sha256")+` THEN iif(`+firstOfPayload+`, %[6]d, %[5]d)
				WHEN `+annotated("family", "p.family")+` THEN iif(`+firstOfFamily+`, %[6]d, %[5]d)
				WHEN `+firstOfFamily+` THEN %[4]d
				WHEN p.verdict = 'exploit' AND `+firstOfPayload+`
					THEN iif(`+namesNewIndicator+`, %[4]d, %[2]d) END), 0) `+eventsPayloads+`)),
		e.head, (SELECT 200 + length(data) + octet_length(target) + 2 * octet_length(path) + octet_length(user_agent) FROM heads WHERE id = e.head),
		ifnull(e.body, 0), ifnull((SELECT 100 + length(data) FROM blobs WHERE id = e.body), 0)
			+ ifnull((SELECT length(data) FROM unpacked_bodies WHERE id = e.body), 0),
		ifnull(e.reply_head, 0), ifnull((SELECT 100 + length(data) FROM blobs WHERE id = e.reply_head), 0),
		ifnull(e.reply_body, 0), ifnull((SELECT 100 + length(data) FROM blobs WHERE id = e.reply_body), 0),
		(SELECT ifnull(max(payload), 0) FROM event_payloads WHERE event = e.seq),
		(SELECT ifnull(sum(2048 + p.size
			+ ifnull((SELECT octet_length(text) FROM payload_search WHERE payload = p.id), 0)
			+ ifnull((SELECT 4 * octet_length(analysis) FROM payload_analyses WHERE payload = p.id), 0)), 0) `+eventsPayloads+`),
		(SELECT ifnull(sum(200 + f.size + octet_length(l.path)), 0) FROM event_files l CROSS JOIN files f ON f.id = l.file WHERE l.event = e.seq)
			+ (SELECT ifnull(sum(100 + 2 * (octet_length(c.secret) + octet_length(c.username))), 0)
				FROM event_credentials l CROSS JOIN credentials c ON c.id = l.credential WHERE l.event = e.seq)
			+ 200 * (SELECT count(*) FROM event_honeytokens WHERE event = e.seq)
			+ 50 * (SELECT count(*) FROM event_gaps WHERE event = e.seq)
	FROM json_each(?) page CROSS JOIN events e ON e.seq = page.value CROSS JOIN visits v ON v.id = e.visit
	CROSS JOIN sources s ON s.id = e.source CROSS JOIN outcomes o ON o.id = e.outcome`,
	gradeRepeat, gradeVariant, gradePath, gradeFirst, gradeAnnotated, gradeExhibit, gradeFinding)

// A part is something that events may share: a head, a body, a reply's head or body, or payloads.
type part struct{ id, bytes int64 }

type gradedEvent struct {
	seq, time, ownBytes int64
	visitor             string
	grade               grade
	parts               [5]part
}

func (tx *writeTx) gradeEvents(seqs string) (events []gradedEvent, err error) {
	err = tx.eachRow(func(rows *sql.Rows) error {
		var e gradedEvent
		columns := []any{&e.seq, &e.time, &e.visitor, &e.grade}
		for i := range e.parts {
			columns = append(columns, &e.parts[i].id, &e.parts[i].bytes)
		}
		err := rows.Scan(append(columns, &e.ownBytes)...)
		events = append(events, e)
		return err
	}, selectGraded, seqs)
	return events, err
}

// countUses adds the events in ?1 to retention_uses ?2 times: 1, or -1 to take them back.
const countUses = `INSERT INTO retention_uses SELECT kind, id, count(*) * ?2 FROM (
		SELECT 'blobs' kind, reply_head id FROM events WHERE seq` + inList + `
		UNION ALL SELECT 'blobs', reply_body FROM events WHERE seq` + inList + `
		UNION ALL SELECT 'fields', field FROM event_payloads WHERE event` + inList + `)
	WHERE id IS NOT NULL GROUP BY kind, id ON CONFLICT DO UPDATE SET uses = uses + excluded.uses`

// gradePage puts the next new events into lots, and reports whether they were the last.
func (tx *writeTx) gradePage(maxLotBytes int64) (done bool, err error) {
	var seqs string
	var n, last int64
	err = tx.queryRow(`SELECT json_group_array(seq), count(*), ifnull(max(seq), 0) FROM (
		SELECT seq FROM events WHERE seq > (SELECT cursor FROM retention) ORDER BY seq LIMIT ?)`, gradingPage).Scan(&seqs, &n, &last)
	if err != nil || n == 0 {
		return true, err
	}
	if _, err := tx.exec(countUses, seqs, 1); err != nil {
		return false, err
	}
	if _, err := tx.exec(`INSERT OR IGNORE INTO retention_paths SELECT e.seq, u.id FROM json_each(?) page
		CROSS JOIN events e ON e.seq = page.value CROSS JOIN outcomes o ON o.id = e.outcome AND o.unrouted
		CROSS JOIN heads h ON h.id = e.head CROSS JOIN unrouted_paths u ON u.path = `+rolledPath, seqs); err != nil {
		return false, err
	}
	if _, err := tx.exec(`UPDATE retention SET cursor = ?`, last); err != nil {
		return false, err
	}
	events, err := tx.gradeEvents(seqs)
	if err != nil {
		return false, err
	}
	return n < gradingPage, tx.saveLots(events, maxLotBytes)
}

type lotKey struct {
	visitor string
	grade   grade
	hour    int64 // so that an age limit is at most an hour late
}

type lot struct {
	lotKey
	id, newest, lastSeq, bytes int64
	seqs                       []int64
	charged                    map[part]bool
}

// saveLots charges each lot once for all that its events hold, even if another
// lot holds it too. Otherwise a visitor could hide bytes by sending them twice.
func (tx *writeTx) saveLots(events []gradedEvent, maxLotBytes int64) error {
	var lots []*lot
	open := map[lotKey]*lot{}
	for _, e := range events {
		key := lotKey{e.visitor, e.grade, e.time / hourMicros}
		l := open[key]
		if l == nil || len(l.seqs) == maxLotEvents || l.bytes+l.charge(e) > maxLotBytes {
			l = &lot{lotKey: key, charged: map[part]bool{}}
			open[key], lots = l, append(lots, l)
		}
		l.bytes += l.charge(e)
		for _, p := range e.parts {
			l.charged[p] = true
		}
		l.seqs, l.newest, l.lastSeq = append(l.seqs, e.seq), max(l.newest, e.time), max(l.lastSeq, e.seq)
	}
	for _, l := range lots {
		if _, err := tx.exec(`INSERT INTO retention_lots (visitor, grade, newest, last_seq, bytes, events) VALUES (?, ?, ?, ?, ?, ?)`,
			l.visitor, int(l.grade), l.newest, l.lastSeq, l.bytes, idList(l.seqs)); err != nil {
			return err
		}
	}
	return nil
}

func (l *lot) charge(e gradedEvent) int64 {
	bytes := eventBytes + e.ownBytes
	for _, p := range e.parts {
		if !l.charged[p] {
			bytes += p.bytes
		}
	}
	return bytes
}
