package retention

import (
	"database/sql"

	"antlion/internal/store/db"
	"antlion/internal/store/triage"
)

// selectPayloadFacts takes a JSON list of events, and ends with an estimate of each payload's bytes.
// Only exploits make an indicator old, or a harmless request could use it up. The search for
// one runs backwards, so that a flood of such requests is not read again for each variant.
var selectPayloadFacts = `
	SELECT p.id, (SELECT min(event) FROM event_payloads WHERE payload = p.id) AS first, p.verdict = 'exploit',
		` + triage.Annotated(triage.AboutPayload, "p.sha256") + `, ` + triage.Annotated(triage.AboutFamily,
	"p.family") + `,
		p.id IS (SELECT id FROM payloads
			WHERE family = p.family AND verdict = 'exploit' AND count > 0 ORDER BY first_seen, id LIMIT 1),
		EXISTS (SELECT 1 FROM payload_labels l WHERE p.verdict = 'exploit' AND l.payload = p.id
			AND +l.kind = 'indicator' AND (
			SELECT earlier.id FROM payload_labels same CROSS JOIN payloads earlier ON earlier.id = same.payload
			WHERE same.kind = l.kind AND same.value = l.value AND same.payload < p.id
				AND earlier.verdict = 'exploit' AND earlier.count > 0 ORDER BY same.payload DESC LIMIT 1) IS NULL),
		2048 + p.size + ifnull((SELECT octet_length(text) FROM payload_search WHERE payload = p.id), 0)
			+ ifnull((SELECT 4 * octet_length(analysis) FROM payload_analyses WHERE payload = p.id), 0)
	FROM payloads p WHERE p.id IN (SELECT payload FROM event_payloads WHERE event` + db.InList + `)`

// selectEventFacts ends with the parts that events may share and the event's own rows, each with its estimated bytes.
var selectEventFacts = `
	SELECT e.seq, e.time, v.visitor, (SELECT json_group_array(payload) FROM event_payloads WHERE event = e.seq),
		o.verdict, o.activity, ` + triage.Annotated(triage.AboutSource, triage.SourceKey) + `,
		EXISTS (SELECT 1 FROM honeytoken_holders h CROSS JOIN honeytokens t ON t.id = h.honeytoken
			WHERE h.event = e.seq AND t.made_with IS NULL), -- a thief can make any number of keys
		EXISTS (SELECT 1 FROM event_honeytokens WHERE event = e.seq AND used),
		CASE WHEN o.findings = '[]' AND NOT o.run_severity THEN 0
			ELSE e.seq = (SELECT min(seq) FROM events WHERE outcome = o.id) END
			OR EXISTS (SELECT 1 FROM run_indicators WHERE run = er.run AND o.run_severity
				AND e.seq = (SELECT min(event) FROM event_runs WHERE run = er.run)),
		EXISTS (SELECT 1 FROM retention_paths WHERE event = e.seq),
		e.head, (SELECT 200 + length(data) + octet_length(target) + 2 * octet_length(path) + octet_length(user_agent)
			FROM heads WHERE id = e.head),
		` + blobPart("e.body") + ` + ifnull((SELECT length(data) FROM unpacked_bodies WHERE id = e.body), 0),
		` + blobPart("e.reply_head") + `, ` + blobPart("e.reply_body") + `,
		ifnull(er.run, 0), ifnull((SELECT 100 + 2 * octet_length(data) FROM runs WHERE id = er.run), 0),
		(SELECT ifnull(sum(200 + f.size + octet_length(l.path)), 0)
				FROM event_files l CROSS JOIN files f ON f.id = l.file WHERE l.event = e.seq)
			+ (SELECT ifnull(sum(100 + 2 * (octet_length(c.secret) + octet_length(c.username))), 0)
				FROM event_credentials l CROSS JOIN credentials c ON c.id = l.credential WHERE l.event = e.seq)
			+ 200 * (SELECT count(*) FROM event_honeytokens WHERE event = e.seq)
			+ 50 * (SELECT count(*) FROM event_gaps WHERE event = e.seq)
	FROM json_each(?) page CROSS JOIN events e ON e.seq = page.value CROSS JOIN visits v ON v.id = e.visit
	CROSS JOIN sources s ON s.id = e.source CROSS JOIN outcomes o ON o.id = e.outcome
	LEFT JOIN event_runs er ON er.event = e.seq`

func blobPart(column string) string {
	return `ifnull(` + column + `, 0), ifnull((SELECT 100 + length(data) FROM blobs WHERE id = ` + column + `), 0)`
}

// A part is something that events may share.
type part struct{ id, bytes int64 }

type gradedEvent struct {
	seq, time, ownBytes int64
	visitor             string
	grade               grade
	// parts are its head, its body, its reply's head and body, its run, and its payloads as one.
	parts [6]part
}

// gradeEvents takes a JSON list of events.
func gradeEvents(tx *db.Tx, seqs string) (events []gradedEvent, err error) {
	payloads, sizes := map[int64]payloadFacts{}, map[int64]int64{}
	err = tx.Each(func(rows *sql.Rows) error {
		var p part
		var f payloadFacts
		err := rows.Scan(&p.id, &f.firstEvent, &f.exploit, &f.annotated, &f.familyAnnotated, &f.startsFamily,
			&f.newIndicator, &p.bytes)
		payloads[p.id], sizes[p.id] = f, p.bytes
		return err
	}, selectPayloadFacts, seqs)
	if err != nil {
		return nil, err
	}
	err = tx.Each(func(rows *sql.Rows) error {
		var e gradedEvent
		var f eventFacts
		var carried []int64
		columns := []any{&e.seq, &e.time, &e.visitor, db.JSON(&carried), &f.verdict, &f.activity, &f.sourceAnnotated,
			&f.firstHolding, &f.usedToken, &f.firstOfFinding, &f.firstOfPath}
		for i := range 5 {
			columns = append(columns, &e.parts[i].id, &e.parts[i].bytes)
		}
		err := rows.Scan(append(columns, &e.ownBytes)...)
		e.grade = f.grade()
		for _, id := range carried {
			e.grade = max(e.grade, payloads[id].grade(e.seq, f.activity))
			e.parts[5] = part{max(e.parts[5].id, id), e.parts[5].bytes + sizes[id]}
		}
		events = append(events, e)
		return err
	}, selectEventFacts, seqs)
	return events, err
}
