package record

import (
	"context"
	"database/sql"
	"time"

	"antlion/capture"
	"antlion/internal/store/db"
)

// MaxClockError is how long before its leak, in microseconds, a use may seem to be: sensors' clocks differ.
const MaxClockError = 24 * db.Hour

// MarkPlanted notes the operator's own honeytokens, given by name.
func (s *Store) MarkPlanted(ctx context.Context, tokens map[string]string) error {
	err := s.db.Write(ctx, func(tx *db.Tx) error {
		for _, token := range tokens {
			if err := tx.Exec(`INSERT INTO honeytokens (value, planted) VALUES (?, 1) ON CONFLICT DO UPDATE
				SET planted = 1`, token); err != nil {
				return err
			}
		}
		return nil
	})
	return db.Wrap(err, "note planted honeytokens")
}

func (b *Batch) addHoneytokens(e *Event) error {
	holder := Holder{e.Seq, e.Visitor, e.Time}
	if err := EachToken(b.tx, e.TokensUsed, holder.SaveUse); err != nil {
		return err
	}
	if err := EachToken(b.tx, e.TokensIssued, holder.saveLeak); err != nil {
		return err
	}
	return saveLineage(b.tx, e.MadeWith)
}

// EachToken calls save with the row of each honeytoken, which it adds if it is new.
func EachToken(tx *db.Tx, tokens []string, save func(*db.Tx, int64) error) error {
	for _, token := range tokens {
		id, err := db.Intern(tx, distinctHoneytokens, honeytokenKey(token), func() []any { return []any{token} })
		if err == nil {
			err = save(tx, id)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// A Holder is the event in which a visitor was given a honeytoken, or used one.
type Holder struct {
	Seq     int64
	Visitor string
	Time    time.Time
}

// SaveUse links a use to the token's first leak to the same visitor, or else to the visitor that was last to get it.
func (h Holder) SaveUse(tx *db.Tx, token int64) error {
	const leaks = `SELECT event FROM honeytoken_holders WHERE honeytoken = ?2 AND used = 0 AND time <= ?4`
	return tx.ExecEach([]string{
		`INSERT OR IGNORE INTO event_honeytokens (event, honeytoken, used, leak, recipients)
		VALUES (?1, ?2, 1, ifnull((` + leaks + ` AND visitor = ?3), (` + leaks + ` ORDER BY time DESC LIMIT 1)),
			(SELECT recipients FROM honeytokens WHERE id = ?2))`,
		`INSERT OR IGNORE INTO honeytoken_holders (event, honeytoken, visitor, time, used) VALUES (?, ?, ?, ?, 1)`,
	}, h.Seq, token, h.Visitor, h.Time.UnixMicro())
}

// saveLeak does not make a thief of a visitor that is shown a token which it
// has already brought from someone else's leak.
func (h Holder) saveLeak(tx *db.Tx, token int64) error {
	err := tx.Exec(`INSERT OR IGNORE INTO event_honeytokens (event, honeytoken, used) VALUES (?, ?, 0)`, h.Seq, token)
	if err != nil {
		return err
	}
	added, err := tx.Changes(`INSERT OR IGNORE INTO honeytoken_holders (event, honeytoken, visitor, time, used)
		SELECT ?1, ?2, ?3, ?4, 0 WHERE NOT EXISTS (
			SELECT 1 FROM honeytoken_holders h CROSS JOIN event_honeytokens eh USING (event, honeytoken, used)
			WHERE h.honeytoken = ?2 AND h.used = 1 AND h.visitor = ?3 AND eh.leak IS NOT NULL)`,
		h.Seq, token, h.Visitor, h.Time.UnixMicro())
	if err != nil || !added {
		return err
	}
	return tx.Exec(`UPDATE honeytokens SET recipients = recipients + 1 WHERE id = ?`, token)
}

func (s *Store) attachHoneytokens(ctx context.Context, events eventsBySeq, seqs string) error {
	return s.db.Each(ctx, func(rows *sql.Rows) error {
		var seq int64
		var token, stolen string
		var used bool
		err := rows.Scan(&seq, &token, &used, &stolen)
		e := events[seq]
		switch {
		case err != nil || e == nil:
			return err
		case used:
			e.TokensUsed = append(e.TokensUsed, token)
		default:
			e.TokensIssued = append(e.TokensIssued, token)
		}
		if stolen != "" {
			e.SetMadeWith(token, stolen)
		}
		return nil
	}, `SELECT eh.event, h.value, eh.used, ifnull(h.made_with, '')
		FROM event_honeytokens eh CROSS JOIN honeytokens h ON h.id = eh.honeytoken
		WHERE eh.event IN (SELECT value FROM json_each(?))
		ORDER BY eh.event, eh.honeytoken`, seqs)
}

// attachLeaks leads from a token that a visitor made to the theft: to the leak that its maker's use
// of the stolen token is linked to, or else to that token's first.
func (s *Store) attachLeaks(ctx context.Context, events eventsBySeq, seqs string) error {
	return attachRows(ctx, s, events,
		func(l *capture.Leak) []any {
			return []any{&l.Token, &l.Planted, &l.Recipients, &l.Event, db.Time(&l.Time), db.Addr(&l.Source), &l.Sensor,
				&l.Persona, &l.MadeWith, &l.MadeIn}
		},
		func(e *capture.Event, l capture.Leak) { e.Leaks = append(e.Leaks, l) },
		`SELECT eh.event, h.value, stolen.planted, iif(h.made_with IS NULL, eh.recipients, stolen.recipients),
			e.id, e.time, s.ip, l.sensor, l.persona,
			ifnull(h.made_with, ''), (SELECT id FROM events WHERE seq = eh.leak AND h.made_with IS NOT NULL)
		FROM event_honeytokens eh
		CROSS JOIN honeytokens h ON h.id = eh.honeytoken
		CROSS JOIN honeytokens stolen ON stolen.value = ifnull(h.made_with, h.value)
		CROSS JOIN events e ON e.seq = iif(h.made_with IS NULL, eh.leak, ifnull(
			(SELECT leak FROM event_honeytokens WHERE event = eh.leak AND honeytoken = stolen.id AND used = 1),
			(SELECT event FROM honeytoken_holders WHERE honeytoken = stolen.id AND used = 0 ORDER BY time LIMIT 1)))
		CROSS JOIN sources s ON s.id = e.source
		CROSS JOIN listeners l ON l.id = e.listener
		WHERE eh.event IN (SELECT value FROM json_each(?)) AND eh.used
		ORDER BY eh.event, eh.honeytoken`, seqs)
}
