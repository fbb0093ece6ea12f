package rollup

import (
	"antlion/internal/store/db"
	"antlion/internal/store/record"
)

const (
	inPage     = ` BETWEEN ?1 AND ?2`
	pageEvents = `events e NOT INDEXED WHERE e.seq` + inPage
	spanOfPage = `count(*), min(e.time), max(e.time)`
	widenSpan  = `first_seen = min(first_seen, excluded.first_seen), last_seen = max(last_seen, excluded.last_seen)`
	addSpan    = `count = count + excluded.count, ` + widenSpan
	carried    = `event_payloads CROSS JOIN events ON seq = event WHERE event` + inPage
	gapsMet    = `event_gaps met CROSS JOIN events e ON e.seq = met.event CROSS JOIN visits v ON v.id = e.visit
		WHERE met.event` + inPage
	// indicatorsOf lacks its condition on l.payload.
	indicatorsOf = `payload_labels l INDEXED BY payload_labels_by_payload CROSS JOIN payloads p ON p.id = l.payload
		WHERE l.kind = '` + record.Indicator + `' AND l.payload`
	// isCounted leaves out the payloads beyond the cursor, whose labels may change without a withdrawal.
	isCounted = ` AND +l.payload <= (SELECT payload FROM rollup_cursor)`
	// countedIndicators sums up those of the payloads in ?1.
	countedIndicators = `SELECT l.value, count(*) AS n, min(p.first_seen) AS first, max(p.last_seen) AS last
		FROM ` + indicatorsOf + db.InList + isCounted + ` GROUP BY l.value`
)

// addToTotals takes the first and the last of some events. The totals spare the lists of sources, credentials,
// indicators and gaps a look at the events, and go on counting those that retention has removed.
var addToTotals = []string{
	`INSERT OR IGNORE INTO head_events SELECT head, seq FROM ` + pageEvents,

	`INSERT INTO address_totals (ip, source, count, first_seen, last_seen)
	SELECT (SELECT ip FROM sources WHERE id = e.source), e.source, ` + spanOfPage + ` FROM ` + pageEvents + `
	GROUP BY e.source ON CONFLICT (ip) DO UPDATE
	SET source = iif(excluded.last_seen >= last_seen, excluded.source, source), ` + addSpan,

	`INSERT INTO listener_totals SELECT e.listener, ` + spanOfPage + ` FROM ` + pageEvents + `
	GROUP BY 1 ON CONFLICT DO UPDATE SET ` + addSpan,

	`INSERT INTO credential_totals SELECT c.credential, ` + spanOfPage + `
	FROM event_credentials c CROSS JOIN events e ON e.seq = c.event WHERE c.event` + inPage + `
	GROUP BY +c.credential ON CONFLICT DO UPDATE SET ` + addSpan,

	`INSERT OR IGNORE INTO address_listeners SELECT s.ip, listener
	FROM (SELECT DISTINCT source, listener FROM ` + pageEvents + `) CROSS JOIN sources s ON s.id = source`,

	`INSERT OR IGNORE INTO address_payloads SELECT payload, s.ip
	FROM (SELECT DISTINCT payload, source FROM ` + carried + `) CROSS JOIN sources s ON s.id = source`,

	`INSERT OR IGNORE INTO payload_listeners SELECT DISTINCT payload, listener FROM ` + carried,

	`INSERT INTO indicator_totals (value, count, first_seen, last_seen)
	SELECT l.value, 0, p.first_seen, p.last_seen FROM ` + indicatorsOf + ` IN (
		SELECT payload FROM event_payloads WHERE event` + inPage + `)` + isCounted + `
	ON CONFLICT DO UPDATE SET ` + widenSpan,

	// The count is of payloads, so it is 0 for an indicator that only a run has shown.
	`INSERT INTO indicator_totals (value, count, first_seen, last_seen)
	SELECT i.value, 0, first, last FROM (SELECT run, min(time) AS first, max(time) AS last
		FROM event_runs CROSS JOIN events ON seq = event WHERE event` + inPage + ` GROUP BY +run)
	CROSS JOIN run_indicators i USING (run) WHERE 1 ON CONFLICT DO UPDATE SET ` + widenSpan,
	// SQLite takes the bare e.id from the row that has the max.
	`INSERT INTO gap_totals SELECT met.gap, count(DISTINCT v.visitor) FILTER (WHERE NOT EXISTS (
		SELECT 1 FROM gap_visitors WHERE gap = met.gap AND visitor = v.visitor)), count(*), max(e.time), e.id
	FROM ` + gapsMet + ` GROUP BY +met.gap ON CONFLICT DO UPDATE SET visitors = visitors + excluded.visitors,
		count = count + excluded.count, last_seen = max(last_seen, excluded.last_seen),
		example = iif(excluded.last_seen >= last_seen, excluded.example, example)`,

	`INSERT OR IGNORE INTO gap_visitors SELECT met.gap, v.visitor FROM ` + gapsMet,
}

func addIndicators(tx *db.Tx, payloads string) error {
	return tx.Exec(`INSERT INTO indicator_totals (value, count, first_seen, last_seen) `+countedIndicators+`
		ON CONFLICT DO UPDATE SET `+addSpan, payloads)
}

// WithdrawIndicators takes a JSON list of payloads out of the totals. They must still have their labels.
func WithdrawIndicators(tx *db.Tx, payloads string) error {
	const gone = ` FROM (` + countedIndicators + `) gone WHERE t.value = gone.value`
	return tx.ExecEach([]string{
		`DELETE FROM indicator_totals AS t WHERE (value, count) IN (SELECT value, n FROM (` + countedIndicators + `))
			AND NOT EXISTS (SELECT 1 FROM run_indicators WHERE value = t.value)`,
		`UPDATE indicator_totals AS t SET count = count - gone.n` + gone,
		// The other payloads are read only if these had set either time.
		`UPDATE indicator_totals AS t SET (first_seen, last_seen) = (
			SELECT ifnull(min(p.first_seen), t.first_seen), ifnull(max(p.last_seen), t.last_seen)
			FROM payload_labels l CROSS JOIN payloads p ON p.id = l.payload
			WHERE l.kind = '` + record.Indicator + `' AND l.value = t.value AND +l.payload NOT` + db.InList +
			isCounted + `)` + gone + `
			AND (gone.first <= t.first_seen OR gone.last >= t.last_seen)`}, payloads)
}

// WithdrawRunIndicators removes the totals that only a JSON list of runs gave. They must still have their indicators.
func WithdrawRunIndicators(tx *db.Tx, runs string) error {
	return tx.Exec(`DELETE FROM indicator_totals AS t
		WHERE count = 0 AND value IN (SELECT value FROM run_indicators WHERE run`+db.InList+`)
		AND NOT EXISTS (SELECT 1 FROM run_indicators WHERE value = t.value AND +run NOT`+db.InList+`)`, runs)
}

// BeforeReanalysis is one of [record.Hooks].
func BeforeReanalysis(tx *db.Tx, r record.Reanalysis) error {
	return WithdrawIndicators(tx, db.JSONList([]int64{r.ID}))
}

// AfterReanalysis is another.
func AfterReanalysis(tx *db.Tx, r record.Reanalysis) error {
	return addIndicators(tx, db.JSONList([]int64{r.ID}))
}
