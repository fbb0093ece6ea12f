package merge

import (
	"database/sql"

	"antlion/internal/store/db"
	"antlion/internal/store/ledger"
	"antlion/internal/store/record"
	"antlion/internal/store/rollup"
)

// markEarlierUses finds the stored requests that held a token before its leak arrived.
func markEarlierUses(tx *db.Tx, value string, token leakedToken) error {
	var uses []holder
	visitors := map[string]bool{}
	err := tx.Each(func(rows *sql.Rows) error {
		var r holder
		err := rows.Scan(&r.Seq, db.Time(&r.Time), &r.Visitor)
		if visitors[r.Visitor] = true; token.precedes(r.Time) {
			uses = append(uses, r)
		}
		return err
	}, `SELECT e.seq, e.time, v.visitor FROM token_candidates c CROSS JOIN events e ON e.seq = c.event
		CROSS JOIN visits v ON v.id = e.visit
		WHERE c.digest = ? ORDER BY c.event LIMIT ?`, digestOf(value), maxLateUses)
	if err != nil {
		return err
	}
	if len(visitors) > maxForeignUsers {
		return tx.Exec(`UPDATE honeytokens SET common = 1 WHERE id = ?`, token.id)
	}
	for _, r := range uses {
		may, err := mayAccuse(tx, token.id, r.Visitor)
		if err == nil && may {
			err = r.markLateUse(tx, value, token.id)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// markLateUse changes a stored event into what it would be had the leak come first.
func (h holder) markLateUse(tx *db.Tx, value string, token int64) error {
	e, err := record.OutcomeOfEvent(tx, h.Seq)
	if err != nil {
		return err
	}
	e.MarkTokenUse(value)
	outcome, err := record.OutcomeID(tx, &e)
	if err != nil {
		return err
	}
	return rollup.Amend(tx, []int64{h.Seq}, func() error {
		err := ledger.Amend(tx, h.Seq, func() error {
			return tx.Exec(`UPDATE events SET outcome = ? WHERE seq = ?`, outcome, h.Seq)
		})
		if err == nil {
			err = h.SaveUse(tx, token)
		}
		if err == nil {
			err = h.settleUse(tx, token)
		}
		if err == nil {
			err = tx.Exec(`DELETE FROM token_candidates WHERE event = ? AND digest = ?`, h.Seq, digestOf(value))
		}
		if err != nil {
			return err
		}
		return tx.Exec(`INSERT INTO late_token_uses (event) VALUES (?)`, h.Seq)
	})
}
