package ledger

import (
	"net/netip"

	"antlion/internal/store/db"
	"antlion/internal/store/record"
)

// evidenceOfEvent selects the row of feed_evidence that foldEvents counted event ?1 in.
const evidenceOfEvent = `(SELECT v.id FROM events e
	CROSS JOIN sources s ON s.id = e.source CROSS JOIN outcomes o ON o.id = e.outcome
	CROSS JOIN listeners l ON l.id = e.listener CROSS JOIN heads h ON h.id = e.head
	CROSS JOIN feed_evidence v ON v.ip = s.ip AND v.payloads = (SELECT json_group_array(payload) FROM event_payloads
	WHERE event = ?1)
		AND v.premises = o.premises || ifnull(' ' || ` + namingRun + `, '') AND v.sensor = l.sensor
		AND v.link = (e.body IS NULL AND h.method IN ('GET', 'HEAD', 'OPTIONS'))
	WHERE e.seq = ?1)`

var unfoldEvent = []string{
	`DELETE FROM feed_evidence WHERE count = 1 AND id = ` + evidenceOfEvent,
	`UPDATE feed_evidence SET count = count - 1, due = 1 WHERE id = ` + evidenceOfEvent,
}

// floodSubjects are the feed's subjects that only the payloads in ?1 gave rise to.
const floodSubjects = `(SELECT * FROM (SELECT 'payload', sha256 FROM payloads WHERE id` + db.InList + `
	UNION ALL SELECT 'named', n.value FROM feed_names n WHERE n.payload` + db.InList + `
		AND NOT EXISTS (SELECT 1 FROM feed_names other WHERE other.value = n.value AND +other.payload NOT` + db.InList +
	`)))`

// The feed outlasts events, but what a flood left in it would crowd out the
// history. The source keeps its earliest evidence of each kind, and so stays listed.
func floodRemoval(subjects, evidence string) []string {
	return []string{
		`DELETE FROM feed_ledger WHERE id IN (SELECT id FROM feed_ledger
			WHERE superseded IS NULL AND (role, key) IN ` + subjects + `)`,
		`DELETE FROM feed_subjects WHERE (role, key) IN ` + subjects,
		`DELETE FROM feed_evidence AS v WHERE ` + evidence + ` AND EXISTS (SELECT 1 FROM feed_evidence earlier
			WHERE earlier.ip = v.ip AND +earlier.outcome = v.outcome AND +earlier.id < v.id)`,
	}
}

// ForgetFlood removes what a JSON list of a flooder's payloads left in the feed.
func ForgetFlood(tx *db.Tx, payloads string) error {
	return tx.ExecEach(floodRemoval(floodSubjects,
		`id IN (SELECT evidence FROM feed_carried WHERE payload`+db.InList+`)`), payloads)
}

// floodRunSubjects are those that only the runs in ?1 gave rise to.
const floodRunSubjects = `(SELECT 'named', n.value FROM feed_run_names n WHERE n.run` + db.InList + `
	AND NOT EXISTS (SELECT 1 FROM feed_run_names other WHERE other.value = n.value AND +other.run NOT` + db.InList + `)
	AND NOT EXISTS (SELECT 1 FROM feed_names WHERE value = n.value))`

// ForgetFloodOfRuns is [ForgetFlood] for a JSON list of runs.
func ForgetFloodOfRuns(tx *db.Tx, runs string) error {
	return tx.ExecEach(floodRemoval(floodRunSubjects, `run`+db.InList), runs)
}

// Cursor returns the last event that is in the evidence.
func Cursor(tx *db.Tx) (seq int64, err error) {
	err = tx.Row(`SELECT cursor FROM feed_progress`).Scan(&seq)
	return seq, err
}

// Amend runs change, which gives one event other findings, and moves the event in the evidence.
func Amend(tx *db.Tx, seq int64, change func() error) error {
	cursor, err := Cursor(tx)
	if err == nil && seq <= cursor {
		err = tx.ExecEach(unfoldEvent, seq)
	}
	if err == nil {
		err = change()
	}
	if err != nil || seq > cursor {
		return err
	}
	return tx.Exec(foldEvents, seq-1, seq)
}

// Reanalysed has all that rests on a payload judged again. It is one of [record.Hooks].
func Reanalysed(tx *db.Tx, r record.Reanalysis) error {
	return tx.ExecEach([]string{
		`UPDATE feed_evidence SET due = 1 WHERE id IN (SELECT evidence FROM feed_carried WHERE payload = ?)`,
		reopenSubjects + `role = '` + FeedNamed + `' AND key IN (SELECT value FROM feed_names WHERE payload = ?)`,
		`DELETE FROM feed_names WHERE payload = ?`}, r.ID)
}

// Relocated has an address judged again, since its entry names its place.
func Relocated(tx *db.Tx, addr netip.Addr) error {
	return tx.Exec(reopenSubjects+`role = ? AND key = ?`, FeedSource, db.AddrBytes(addr))
}

const reopenSubjects = `UPDATE feed_subjects SET state = 'due', touches = touches + 1 WHERE `
