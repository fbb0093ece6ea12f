package merge

import (
	"database/sql"
	"encoding/binary"
	"slices"
	"time"

	"antlion/capture"
	"antlion/internal/store/db"
	"antlion/internal/store/record"
)

const (
	// maxKeptCandidates bounds an event's values that wait for a leak.
	maxKeptCandidates = 32
	// maxForeignUsers bounds the visitors that one token makes thieves of at other
	// sensors, since the sensor that claims to have given it away may be lying.
	maxForeignUsers = 64
	// madeKeyClockError is small, or a visitor could choose a key that strangers had been sending.
	madeKeyClockError = 5 * time.Minute
	// maxLateUses bounds the stored events that one leak changes.
	maxLateUses = 10_000
)

// A leakedToken is one that some sensor has given away.
type leakedToken struct {
	id    int64
	since int64 // its first leak
	made  bool  // by a visitor, who may have chosen it
}

// precedes reports whether the token had leaked by a time on another sensor's clock.
func (t leakedToken) precedes(use time.Time) bool {
	slack := record.MaxClockError
	if t.made {
		slack = madeKeyClockError.Microseconds()
	}
	return use.UnixMicro() >= t.since-slack
}

// A tokenMerge saves one batch's events, matching their requests against the tokens of every sensor.
type tokenMerge struct {
	tx    *db.Tx
	batch *record.Batch
	// leaked are the batch's candidates that were known before it, and issued the tokens that it gives away.
	leaked map[string]leakedToken
	issued []string
	// waiting pairs an event with the digest of each candidate that is no known token yet.
	waiting [][2]int64
}

func newTokenMerge(tx *db.Tx, batch *record.Batch, arrivals []arrival) (*tokenMerge, error) {
	var values []string
	for _, a := range arrivals {
		values = append(values, a.candidates...)
	}
	leaked, err := leakedAmong(tx, values)
	return &tokenMerge{tx: tx, batch: batch, leaked: leaked}, err
}

func leakedAmong(tx *db.Tx, values []string) (map[string]leakedToken, error) {
	if len(values) == 0 {
		return nil, nil
	}
	slices.Sort(values)
	list := db.JSONList(slices.Compact(values))
	leaked := map[string]leakedToken{}
	return leaked, tx.Each(func(rows *sql.Rows) error {
		var value string
		var id int64
		var since sql.NullInt64
		var made bool
		err := rows.Scan(&value, &id, &since, &made)
		if since.Valid {
			leaked[value] = leakedToken{id, since.Int64, made}
		}
		return err
	}, `SELECT h.value, h.id, (SELECT min(time) FROM honeytoken_holders WHERE honeytoken = h.id AND used = 0),
			h.made_with IS NOT NULL
		FROM json_each(?) j CROSS JOIN honeytokens h ON h.value = j.value WHERE NOT h.common`, list)
}

// save works on a copy of the event, since a write may be run again.
func (m *tokenMerge) save(a arrival) error {
	ready, e := *a.Event, *a.Event.Event
	ready.Event = &e
	var waiting []string
	for _, value := range a.candidates {
		switch stolen, err := m.isStolen(value, &ready); {
		case err != nil:
			return err
		case stolen:
			e.MarkTokenUse(value)
		case len(waiting) < maxKeptCandidates:
			waiting = append(waiting, value)
		}
	}
	if err := holdToQuotas(m.tx, &e); err != nil {
		return err
	}
	save := m.batch.Add
	if len(e.TokensUsed) > 0 {
		save = m.batch.Save // linking a use reads the rows of events
	}
	if err := save(&ready); err != nil {
		return err
	}
	for _, value := range waiting {
		m.waiting = append(m.waiting, [2]int64{e.Seq, digestOf(value)})
	}
	m.issued = append(m.issued, e.TokensIssued...)
	h := holder{record.Holder{Seq: e.Seq, Visitor: a.Visitor, Time: e.Time}}
	if err := record.EachToken(m.tx, e.TokensUsed, h.settleUse); err != nil {
		return err
	}
	return record.EachToken(m.tx, e.TokensIssued, func(tx *db.Tx, token int64) error {
		return h.keepEarliest(tx, token, false)
	})
}

func (m *tokenMerge) isStolen(value string, e *record.Event) (bool, error) {
	token, ok := m.leaked[value]
	if !ok || !token.precedes(e.Time) {
		return false, nil
	}
	return mayAccuse(m.tx, token.id, e.Visitor)
}

// mayAccuse reports whether a visitor is among a token's users already, or there is room for one more.
func mayAccuse(tx *db.Tx, token int64, visitor string) (bool, error) {
	const users = `SELECT 1 FROM honeytoken_holders WHERE honeytoken = ?1 AND used = 1`
	var accused bool
	var others int
	err := tx.Row(`SELECT EXISTS (`+users+` AND visitor = ?2), (SELECT count(*) FROM (`+users+` LIMIT ?3))`,
		token, visitor, maxForeignUsers).Scan(&accused, &others)
	return accused || others < maxForeignUsers, err
}

// finish gives the batch's leaks to the uses that arrived before them.
func (m *tokenMerge) finish() error {
	if err := m.batch.Flush(); err != nil {
		return err
	}
	if err := m.tx.Exec(`INSERT OR IGNORE INTO token_candidates SELECT value ->> 0, value ->> 1 FROM json_each(?)`,
		db.JSONList(m.waiting)); err != nil {
		return err
	}
	issued, err := leakedAmong(m.tx, m.issued)
	if err != nil {
		return err
	}
	for value, token := range issued {
		if err := markEarlierUses(m.tx, value, token); err != nil {
			return err
		}
		if err := m.tx.Exec(relinkUses+`event IN (
			SELECT event FROM event_honeytokens WHERE honeytoken = ?1 AND used = 1 ORDER BY event DESC LIMIT ?3)`,
			token.id, record.MaxClockError, maxLateUses); err != nil {
			return err
		}
	}
	return nil
}

// relinkUses chooses a leak as SaveUse does, or failing that one just after the
// use by another sensor's clock. It takes the token and the clock error, and lacks its last condition.
const relinkUses = `UPDATE event_honeytokens AS eh SET (leak, recipients) = (
	SELECT coalesce(
		(SELECT event FROM honeytoken_holders WHERE honeytoken = ?1 AND used = 0 AND visitor = v.visitor
			AND time <= e.time),
		(SELECT event FROM honeytoken_holders WHERE honeytoken = ?1 AND used = 0 AND time <= e.time ORDER BY time DESC
		LIMIT 1),
		(SELECT h.event FROM honeytoken_holders h CROSS JOIN events given ON given.seq = h.event
		CROSS JOIN listeners at ON at.id = given.listener
		 WHERE h.honeytoken = ?1 AND h.used = 0 AND h.time BETWEEN e.time AND e.time + ?2 AND at.sensor != l.sensor
		ORDER BY h.time LIMIT 1)),
		max(1, (SELECT recipients FROM honeytokens WHERE id = ?1) -
			(SELECT count(*) FROM honeytoken_holders WHERE honeytoken = ?1 AND used = 0 AND time > e.time))
	FROM events e CROSS JOIN visits v ON v.id = e.visit CROSS JOIN listeners l ON l.id = e.listener
	WHERE e.seq = eh.event)
	WHERE honeytoken = ?1 AND used = 1 AND `

type holder struct{ record.Holder }

// settleUse follows SaveUse, which takes events to come in order and by one clock.
func (h holder) settleUse(tx *db.Tx, token int64) error {
	if err := tx.Exec(relinkUses+`event = ?3`, token, record.MaxClockError, h.Seq); err != nil {
		return err
	}
	return h.keepEarliest(tx, token, true)
}

func (h holder) keepEarliest(tx *db.Tx, token int64, used bool) error {
	return tx.Exec(`UPDATE honeytoken_holders SET event = ?1, time = ?2
		WHERE honeytoken = ?3 AND used = ?4 AND visitor = ?5 AND time > ?2`,
		h.Seq, h.Time.UnixMicro(), token, used, h.Visitor)
}

func digestOf(value string) int64 {
	hash := capture.HashOf(value)
	return int64(binary.BigEndian.Uint64(hash[:]))
}
