package retention

import (
	"antlion/internal/store/db"
	"antlion/internal/store/ledger"
	"antlion/internal/store/merge"
	"antlion/internal/store/rollup"
)

// A sweep removes the rows that only the doomed events referred to. find lists
// candidates while those events are there, and the statements take that list once they are gone.
type sweep struct {
	find       string
	statements []string
}

func idsOf(column, from string) string {
	return `SELECT json_group_array(DISTINCT ` + column + `) FROM ` + from + db.InList
}

// unused tests that a listed column's value is in no row of a table.
func unused(column, table, reference string) string {
	return column + ` IN (SELECT j.value FROM json_each(?1) j WHERE NOT EXISTS (SELECT 1 FROM ` + table + ` r
		WHERE r.` + reference + ` = j.value))`
}

// eventRemoval runs in order on a list of events.
var eventRemoval = []string{
	`UPDATE visits SET events = events - d.n FROM (SELECT visit, count(*) n FROM events WHERE seq` + db.InList + `
		GROUP BY 1) d WHERE id = d.visit`,
	`INSERT OR IGNORE INTO retention_uses SELECT 'blobs', body, 0 FROM events WHERE body IS NOT NULL
		AND seq` + db.InList,
	`INSERT OR IGNORE INTO retention_uses SELECT 'blobs', file, 0 FROM event_files WHERE event` + db.InList,
	`UPDATE event_honeytokens SET leak = NULL WHERE leak` + db.InList,
	`DELETE FROM honeytoken_holders WHERE event` + db.InList,
	`DELETE FROM event_honeytokens WHERE event` + db.InList,
	`DELETE FROM token_candidates WHERE event` + db.InList,
	`DELETE FROM late_token_uses WHERE event` + db.InList,
	`DELETE FROM event_payloads WHERE event` + db.InList,
	`DELETE FROM event_credentials WHERE event` + db.InList,
	`DELETE FROM event_files WHERE event` + db.InList,
	`DELETE FROM event_gaps WHERE event` + db.InList,
	`DELETE FROM event_runs WHERE event` + db.InList,
	`DELETE FROM event_models WHERE event` + db.InList,
	`DELETE FROM counted_techniques WHERE event` + db.InList,
	`DELETE FROM retention_paths WHERE event` + db.InList,
	`DELETE FROM forward_replies WHERE event` + db.InList,
	`DELETE FROM head_events WHERE (head, event) IN (SELECT head, seq FROM events WHERE seq` + db.InList + `)`,
	`DELETE FROM events WHERE seq` + db.InList,
}

// Conditions on the sources and visits in ?1.
const (
	sourcesAddresses = `(SELECT ip FROM sources WHERE id` + db.InList + `)`
	goneAddresses    = `(SELECT s.ip FROM sources s WHERE s.id` + db.InList + ` AND NOT EXISTS (
		SELECT 1 FROM sources same CROSS JOIN events e ON e.source = same.id WHERE same.ip = s.ip))`
	emptyVisits = `FROM visits WHERE events <= 0 AND id` + db.InList
)

// Signatures and intents can be combined in any number of ways. The other outcomes are few, and stay.
var removeUnusedOutcomes = `DELETE FROM outcomes WHERE (signatures != '[]' OR run_severity)
	AND ` + unused("id", "events", "outcome") + `
	AND NOT EXISTS (SELECT 1 FROM feed_evidence WHERE outcome = outcomes.id)`

// sweepOutcomes goes round them a page a turn, for those that the feed has let go of or reclassify has replaced.
func (k *Keeper) sweepOutcomes(tx *db.Tx) error {
	var page string
	err := tx.Row(`SELECT json_group_array(id), ifnull(max(id), 0)
		FROM (SELECT id FROM outcomes WHERE id > ? ORDER BY id LIMIT ?)`, k.sweptOutcome, gradingPage).
		Scan(&page, &k.sweptOutcome)
	if err != nil {
		return err
	}
	removed, err := tx.Changes(removeUnusedOutcomes, page)
	if removed {
		tx.IDs.Purge()
	}
	return err
}

var sweeps = []sweep{
	{idsOf("head", "events WHERE seq"), []string{`DELETE FROM heads WHERE ` + unused("id", "head_events", "head")}},
	{idsOf("source", "events WHERE seq"), []string{
		`DELETE FROM address_payloads WHERE ip IN ` + goneAddresses,
		`DELETE FROM address_listeners WHERE ip IN ` + goneAddresses,
		`DELETE FROM address_totals WHERE ip IN ` + goneAddresses,
		`UPDATE address_totals SET source = (SELECT max(s.id) FROM sources s WHERE s.ip = address_totals.ip
			AND EXISTS (SELECT 1 FROM events WHERE source = s.id))
		 WHERE ip IN ` + sourcesAddresses + ` AND NOT EXISTS (SELECT 1 FROM events e
		WHERE e.source = address_totals.source)`,
		`DELETE FROM sources WHERE ` + unused("id", "events", "source"),
	}},
	{idsOf("visit", "events WHERE seq"), []string{
		`DELETE FROM visits WHERE visitor IN (SELECT visitor ` + emptyVisits + `)
			AND merged_into IN (SELECT id ` + emptyVisits + `)`,
		`DELETE FROM gap_visitors WHERE visitor IN (SELECT visitor ` + emptyVisits + `)
			 AND NOT EXISTS (SELECT 1 FROM visits v WHERE v.visitor = gap_visitors.visitor AND v.events > 0)`,
		`DELETE ` + emptyVisits,
	}},
	{idsOf("credential", "event_credentials WHERE event"), []string{
		`DELETE FROM credential_totals WHERE ` + unused("id", "event_credentials", "credential"),
		`DELETE FROM credentials WHERE ` + unused("id", "event_credentials", "credential"),
	}},
	{idsOf("honeytoken", "event_honeytokens WHERE event"), []string{
		`DELETE FROM honeytokens WHERE NOT planted AND ` + unused("id", "event_honeytokens", "honeytoken"),
	}},
	{idsOf("file", "event_files WHERE event"), []string{`DELETE FROM files
		WHERE ` + unused("id", "event_files", "file")}},
	{idsOf("gap", "event_gaps WHERE event"), []string{
		`DELETE FROM gaps WHERE ` + unused("id", "event_gaps", "gap"),
		`UPDATE gap_totals SET example = (SELECT id FROM events WHERE seq = (SELECT max(event) FROM event_gaps
			WHERE gap = gap_totals.id)) WHERE id` + db.InList,
	}},
	{idsOf("u.id", `events e CROSS JOIN heads h ON h.id = e.head CROSS JOIN unrouted_paths u ON u.path = `+rollup.Path+
		` WHERE e.seq`), []string{
		// The first example of a path may have got a name since.
		`DELETE FROM retention_paths WHERE ` + unused("path", "rollup_paths", "path"),
		`DELETE FROM unrouted_paths WHERE ` + unused("id", "rollup_paths", "path"),
	}},
	{idsOf("outcome", "events WHERE seq"), []string{removeUnusedOutcomes}},
}

const unusedBlobs = `(SELECT u.id FROM retention_uses u WHERE kind = 'blobs' AND uses = 0
	AND NOT EXISTS (SELECT 1 FROM events WHERE body = u.id) AND NOT EXISTS (SELECT 1 FROM files WHERE id = u.id))`

var unusedRemoval = []string{
	`DELETE FROM unpacked_bodies WHERE id IN ` + unusedBlobs,
	`DELETE FROM blobs WHERE id IN ` + unusedBlobs,
	`DELETE FROM fields WHERE id IN (SELECT id FROM retention_uses WHERE kind = 'fields' AND uses = 0)`,
	`DELETE FROM retention_uses WHERE uses = 0`,
}

var payloadRemoval = []string{
	`DELETE FROM payload_labels WHERE payload` + db.InList,
	`DELETE FROM payload_texts WHERE payload` + db.InList,
	`DELETE FROM payload_analyses WHERE payload` + db.InList,
	`DELETE FROM payload_search WHERE payload` + db.InList,
	`DELETE FROM address_payloads WHERE payload` + db.InList,
	`DELETE FROM payload_listeners WHERE payload` + db.InList,
	`DELETE FROM alert_payloads WHERE payload` + db.InList,
	`DELETE FROM payloads WHERE id` + db.InList,
}

// removeEvents removes events and all that only they referred to. Every event
// in the store must have been graded, or retention_uses would be short.
func removeEvents(tx *db.Tx, seqs string, flood bool, budget int64) error {
	var payloads, runs string
	err := tx.Row(`SELECT (`+idsOf("payload", "event_payloads WHERE event")+`), (`+
		idsOf("run", "event_runs WHERE event")+`)`, seqs).Scan(&payloads, &runs)
	if err != nil {
		return err
	}
	candidates := make([]string, len(sweeps))
	for i, s := range sweeps {
		if err := tx.Row(s.find, seqs).Scan(&candidates[i]); err != nil {
			return err
		}
	}
	if err := tx.Exec(countUses, seqs, -1); err != nil {
		return err
	}
	if err := rollup.Withdraw(tx, seqs); err != nil {
		return err
	}
	if err := merge.RememberRemoved(tx, seqs, budget); err != nil {
		return err
	}
	if err := tx.ExecEach(eventRemoval, seqs); err != nil {
		return err
	}
	for i, s := range sweeps {
		if err := tx.ExecEach(s.statements, candidates[i]); err != nil {
			return err
		}
	}
	if err := tx.ExecEach(unusedRemoval); err != nil {
		return err
	}
	if err := removeUnusedRuns(tx, runs, flood); err != nil {
		return err
	}
	if err := tx.Row(`SELECT json_group_array(id) FROM payloads WHERE `+unused("id", "event_payloads", "payload"),
		payloads).Scan(&payloads); err != nil {
		return err
	}
	return removePayloads(tx, payloads, flood)
}

func removeUnusedRuns(tx *db.Tx, ids string, flood bool) error {
	err := tx.Row(`SELECT json_group_array(id) FROM runs WHERE `+unused("id", "event_runs", "run"), ids).Scan(&ids)
	if err == nil && flood {
		err = ledger.ForgetFloodOfRuns(tx, ids)
	}
	if err == nil {
		err = rollup.WithdrawRunIndicators(tx, ids)
	}
	if err != nil {
		return err
	}
	return tx.ExecEach([]string{
		`DELETE FROM run_indicators WHERE run` + db.InList, `DELETE FROM runs WHERE id` + db.InList}, ids)
}

func removePayloads(tx *db.Tx, ids string, flood bool) error {
	tx.IDs.Purge()
	if flood {
		if err := ledger.ForgetFlood(tx, ids); err != nil {
			return err
		}
	}
	if err := rollup.WithdrawIndicators(tx, ids); err != nil {
		return err
	}
	return tx.ExecEach(payloadRemoval, ids)
}
