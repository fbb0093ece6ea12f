package rollup

import (
	"cmp"
	"database/sql"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"antlion/capture"
	"antlion/internal/store/db"
	"antlion/internal/store/record"
)

const (
	slotMicros = int64(5 * time.Minute / time.Microsecond)
	// maxPath is how many bytes of an unrouted path tell it from others.
	maxPath = 256
)

// Path is head h's path, as unrouted_paths has it.
var Path = fmt.Sprintf(`CAST(ifnull(substr(CAST(h.path AS BLOB), 1, %d), '') AS TEXT)`, maxPath)

// Stray holds for an outcome o whose path may be a new flaw's: no route serves it, and nothing else is known of it.
// An event that a program saved without concluding it has no activity.
const Stray = `o.unrouted AND o.activity IN ('', '` + string(capture.ActivityUnknown) + `')`

// How far an event goes. The critical exploits are those that fetch, steal, persist or connect back.
const (
	stageRequest = iota
	stageExploit
	stageSecond
)

func stageOf(verdict capture.Verdict, severity capture.Severity) int64 {
	switch {
	case verdict != capture.Exploit:
		return stageRequest
	case severity == capture.SeverityCritical:
		return stageSecond
	}
	return stageExploit
}

// A group is events that the figures by time cannot tell apart.
type group struct {
	slot, source, count, first, last int64
	persona, techniques, path        string
	verdict                          capture.Verdict
	severity                         capture.Severity
	usedToken, unrouted              bool
}

var selectGroups = fmt.Sprintf(`
	SELECT slot, source, n, first, last, l.persona, ifnull(t.names, ''), o.verdict, o.severity, used,
		stray IS NOT NULL, %s
	FROM (SELECT time - time %% %d AS slot, source, listener, outcome,
			(SELECT head FROM outcomes o WHERE id = outcome AND %s) AS stray,
			(SELECT technique_set FROM counted_techniques WHERE event = seq) AS techniques,
			EXISTS (SELECT 1 FROM event_honeytokens WHERE event = seq AND used) AS used,
			count(*) AS n, min(time) AS first, max(time) AS last
		FROM json_each(?) page CROSS JOIN events ON seq = page.value GROUP BY 1, 2, 3, 4, 5, 6, 7) g
	CROSS JOIN listeners l ON l.id = listener CROSS JOIN outcomes o ON o.id = outcome
	LEFT JOIN technique_sets t ON t.id = techniques LEFT JOIN heads h ON h.id = stray`, Path, slotMicros, Stray)

// tally adds a JSON list of events to the figures by time.
func tally(tx *db.Tx, seqs string) error {
	if err := noteTechniques(tx, seqs); err != nil {
		return err
	}
	return count(tx, seqs, 1)
}

// Withdraw takes a JSON list of counted events out of the figures by time. The running totals stay.
func Withdraw(tx *db.Tx, seqs string) error {
	if err := count(tx, seqs, -1); err != nil {
		return err
	}
	return tx.Exec(`DELETE FROM counted_techniques WHERE event`+db.InList, seqs)
}

var distinctTechniqueSets = db.Distinct{
	Find:   `SELECT id FROM technique_sets WHERE names = ?`,
	Insert: `INSERT INTO technique_sets (names) VALUES (?)`,
}

type techniqueSetKey string

// noteTechniques keeps what each event is counted under, so that it can be taken back after a newer analysis.
func noteTechniques(tx *db.Tx, seqs string) error {
	type set struct{ names, events string }
	var sets []set
	err := tx.Each(db.Into(&sets, func(s *set) []any { return []any{&s.names, &s.events} }), `
		SELECT names, '[' || group_concat(events) || ']' FROM (
			SELECT group_concat(event) AS events, (SELECT group_concat(DISTINCT l.value ORDER BY l.value)
				FROM json_each(payloads) p CROSS JOIN payload_labels l INDEXED BY payload_labels_by_payload
					ON l.payload = p.value AND l.kind = ?2) AS names
			FROM (SELECT event, json_group_array(payload) AS payloads FROM event_payloads
				WHERE event`+db.InList+` GROUP BY event) GROUP BY payloads)
		WHERE names IS NOT NULL GROUP BY names`, seqs, record.Technique)
	for i := 0; i < len(sets) && err == nil; i++ {
		var id int64
		names := strings.ReplaceAll(sets[i].names, ",", " ")
		id, err = db.Intern(tx, distinctTechniqueSets, techniqueSetKey(names), func() []any { return []any{names} })
		if err == nil {
			err = tx.Exec(`INSERT OR REPLACE INTO counted_techniques SELECT value, ? FROM json_each(?)`,
				id, sets[i].events)
		}
	}
	return err
}

// figures are what some events add to the rows of the four tables.
type figures struct {
	activity   map[int64]activity
	sources    map[sourceHour]span
	techniques map[techniqueHour]int64
	paths      map[pathHour]span
}

type (
	activity      struct{ events, exploits, tokenUses int64 }
	span          struct{ events, first, last int64 }
	sourceHour    struct{ hour, source, stage int64 }
	techniqueHour struct {
		hour               int64
		persona, technique string
	}
	pathHour struct {
		hour int64
		path string
	}
)

// count adds events to the tables if sign is 1, and takes them back if it is -1.
func count(tx *db.Tx, seqs string, sign int64) error {
	f := figures{map[int64]activity{}, map[sourceHour]span{}, map[techniqueHour]int64{}, map[pathHour]span{}}
	err := tx.Each(func(rows *sql.Rows) error {
		var g group
		err := rows.Scan(&g.slot, &g.source, &g.count, &g.first, &g.last, &g.persona, &g.techniques,
			&g.verdict, &g.severity, &g.usedToken, &g.unrouted, &g.path)
		f.add(g, sign*g.count)
		return err
	}, selectGroups, seqs)
	if err != nil {
		return err
	}
	return f.save(tx)
}

func (f figures) add(g group, n int64) {
	hour := g.slot - g.slot%db.Hour
	a := f.activity[g.slot]
	if a.events += n; g.verdict == capture.Exploit {
		a.exploits += n
	}
	if g.usedToken {
		a.tokenUses += n
	}
	f.activity[g.slot] = a
	from := sourceHour{hour, g.source, stageOf(g.verdict, g.severity)}
	f.sources[from] = f.sources[from].with(g, n)
	for technique := range strings.FieldsSeq(g.techniques) {
		f.techniques[techniqueHour{hour, g.persona, technique}] += n
	}
	if g.unrouted {
		at := pathHour{hour, g.path}
		f.paths[at] = f.paths[at].with(g, n)
	}
}

func (s span) with(g group, n int64) span {
	s = cmp.Or(s, span{0, g.first, g.last})
	return span{s.events + n, min(s.first, g.first), max(s.last, g.last)}
}

func (f figures) save(tx *db.Tx) (err error) {
	exec := func(statement string, args ...any) {
		if err == nil {
			err = tx.Exec(statement, args...)
		}
	}
	dropIfEmpty := func(change int64, row string, key ...any) {
		if change < 0 {
			exec(`DELETE FROM `+row+` AND events <= 0`, key...)
		}
	}
	for slot, a := range f.activity {
		exec(`INSERT INTO rollup_activity (slot, events, exploits, token_uses) VALUES (?1, ?2, ?3, ?4)
			ON CONFLICT DO UPDATE SET events = events + ?2, exploits = exploits + ?3, token_uses = token_uses + ?4`,
			slot, a.events, a.exploits, a.tokenUses)
		dropIfEmpty(a.events, `rollup_activity WHERE slot = ?`, slot)
	}
	for at, s := range f.sources {
		exec(`INSERT INTO rollup_sources VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE SET events = events + ?4,
			first = min(first, ?5), last = max(last, ?6)`, at.hour, at.source, at.stage, s.events, s.first, s.last)
		dropIfEmpty(s.events, `rollup_sources WHERE (hour, source, stage) = (?, ?, ?)`, at.hour, at.source, at.stage)
	}
	for at, n := range f.techniques {
		exec(`INSERT INTO rollup_techniques VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET events = events + ?4`,
			at.hour, at.persona, at.technique, n)
		dropIfEmpty(n, `rollup_techniques WHERE (hour, persona, technique) = (?, ?, ?)`,
			at.hour, at.persona, at.technique)
	}
	// The overview breaks ties by id, so paths get theirs in the order of arrival.
	byArrival := func(a, b pathHour) int { return cmp.Compare(f.paths[a].first, f.paths[b].first) }
	for _, at := range slices.SortedFunc(maps.Keys(f.paths), byArrival) {
		n := f.paths[at].events
		const path = `(SELECT id FROM unrouted_paths WHERE path = ?2)`
		exec(`INSERT INTO unrouted_paths (first_hour, path) VALUES (?1, ?2)
			ON CONFLICT DO UPDATE SET first_hour = ?1 WHERE first_hour > ?1`, at.hour, at.path)
		exec(`INSERT INTO rollup_paths VALUES (?1, `+path+`, ?3) ON CONFLICT DO UPDATE SET events = events + ?3`,
			at.hour, at.path, n)
		dropIfEmpty(n, `rollup_paths WHERE hour = ?1 AND path = `+path, at.hour, at.path)
	}
	return err
}
