package record

import (
	"fmt"
	"slices"

	"antlion/capture"
	"antlion/internal/store/db"
)

var distinctOutcomes = db.Distinct{
	Find: `SELECT id FROM outcomes WHERE verdict = ? AND severity = ? AND cves = ? AND endpoint = ?
		AND findings = ? AND fault = ? AND unrouted = ? AND activity = ? AND signatures = ? AND key_abuse = ?
		AND run_severity = ? AND run_intents = ?`,
	Insert: `INSERT INTO outcomes (` + outcomeColumns + `, premises) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`,
}

const outcomeColumns = `verdict, severity, cves, endpoint, findings, fault, unrouted, activity, signatures, key_abuse,
	run_severity, run_intents`

// An outcome is what was concluded about a request, and all that this rests on apart from payloads.
type outcome struct {
	verdict, cves, endpoint, findings, fault, activity, signatures, runIntents string
	severity, runSeverity                                                      int
	unrouted, keyAbuse                                                         bool
}

func outcomeOf(e *capture.Event) outcome {
	return outcome{
		verdict: string(e.Verdict), severity: int(e.Severity), cves: db.JSONList(e.CVEs), endpoint: string(e.Endpoint),
		findings: db.JSONList(e.Findings), fault: string(e.Fault), unrouted: e.Unrouted, activity: string(e.Activity),
		signatures: db.JSONList(e.Signatures), keyAbuse: e.KeyAbuse,
		runSeverity: int(e.Run.Severity), runIntents: db.JSONList(e.Run.Intents),
	}
}

// intoOutcome scans outcomeColumns.
func intoOutcome(e *capture.Event) []any {
	return []any{&e.Verdict, &e.Severity, db.JSON(&e.CVEs), &e.Endpoint, db.JSON(&e.Findings), &e.Fault, &e.Unrouted,
		&e.Activity, db.JSONOrNil(&e.Signatures), &e.KeyAbuse, &e.Run.Severity, db.JSONOrNil(&e.Run.Intents)}
}

// Premises is what the feeds tell one source's events apart by, besides their payloads. No new analysis changes it.
// It has only the first exploit's signature, since a visitor can combine them in any number of ways.
func Premises(e *capture.Event) string {
	premises := string(e.Endpoint) + db.JSONList(e.Findings)
	if i := slices.IndexFunc(e.Signatures, capture.Signature.IsExploit); i >= 0 {
		premises += fmt.Sprint(e.Signatures[i])
	}
	if e.KeyAbuse && e.Endpoint == "" {
		premises += "key"
	}
	if e.Run.Severity > capture.SeverityNone {
		premises += fmt.Sprint(e.Run.Severity, e.Run.Intents)
	}
	return premises
}

// OutcomeID returns the row for what has been concluded about e, and adds it if it is new.
func OutcomeID(tx *db.Tx, e *capture.Event) (int64, error) {
	o := outcomeOf(e)
	return db.Intern(tx, distinctOutcomes, o, func() []any {
		return []any{o.verdict, o.severity, o.cves, o.endpoint, o.findings, o.fault, o.unrouted, o.activity,
			o.signatures, o.keyAbuse, o.runSeverity, o.runIntents, Premises(e)}
	})
}

// KnowsFindings reports whether some outcome has e's list of findings.
func KnowsFindings(tx *db.Tx, e *capture.Event) (known bool, err error) {
	err = tx.Row(`SELECT EXISTS (SELECT 1 FROM outcomes WHERE findings = ?)`, db.JSONList(e.Findings)).Scan(&known)
	return known, err
}

// OutcomeOfEvent returns an event that has only the outcome and the status of a stored one.
func OutcomeOfEvent(tx *db.Tx, seq int64) (e capture.Event, err error) {
	err = tx.Row(`SELECT `+outcomeColumns+`, status FROM events CROSS JOIN outcomes o ON o.id = outcome
		WHERE seq = ?`, seq).Scan(append(intoOutcome(&e), &e.Status)...)
	return e, err
}

// SetModel replaces a stored event's model.
func SetModel(tx *db.Tx, seq int64, model string) error {
	if model == "" {
		return tx.Exec(`DELETE FROM event_models WHERE event = ?`, seq)
	}
	return tx.Exec(`INSERT OR REPLACE INTO event_models VALUES (?, ?)`, seq, model)
}
