package retention

import (
	"database/sql"
	"math"
	"time"

	"antlion/internal/store/db"
)

const (
	// floodShare is the part of the budget, one in so many, beyond which a visitor is flooding.
	floodShare = 16
	// distinctShare is the part up to which even a flooder's distinct exploits outlast everybody's lesser events.
	distinctShare = 4
	// maxRemoval bounds the events that are removed in one step.
	maxRemoval = 128

	selectLots = `SELECT id, grade, newest, last_seq, bytes, events FROM retention_lots `
)

// A choice is the lots to remove next.
type choice struct {
	lots   []lot
	reason removalReason
}

type removalReason int

const (
	forRoom removalReason = iota
	forFlooding
	forAge
)

// takeLots reads lots until they add up to bytes, or to a step's worth of events.
func takeLots(tx *db.Tx, bytes int64, condition string, args ...any) (lots []lot, err error) {
	events := 0
	err = tx.Each(func(rows *sql.Rows) error {
		if bytes <= 0 || events >= maxRemoval {
			return nil
		}
		var l lot
		err := rows.Scan(&l.id, &l.grade, &l.newest, &l.lastSeq, &l.bytes, db.JSON(&l.seqs))
		lots, bytes, events = append(lots, l), bytes-l.bytes, events+len(l.seqs)
		return err
	}, selectLots+condition+` LIMIT ?`, append(args, maxRemoval)...)
	return lots, err
}

// chooseAged leaves what is annotated or spared.
func (k *Keeper) chooseAged(tx *db.Tx) (c choice, err error) {
	c.reason = forAge
	for g := gradeNoise; g < gradeAnnotated && len(c.lots) == 0 && err == nil; g++ {
		age := k.limits.MaxAge
		if noise := k.limits.MaxNoiseAge; g == gradeNoise && noise > 0 && (age == 0 || noise < age) {
			age = noise
		}
		if age > 0 {
			c.lots, err = takeLots(tx, k.slack, `WHERE grade = ? AND newest < ? AND last_seq <= ? ORDER BY newest`,
				int(g), time.Now().Add(-age).UnixMicro(), k.store.sparedAfter())
		}
	}
	return c, err
}

// chooseForRoom turns to spared events only when the others are gone or annotated.
func (k *Keeper) chooseForRoom(tx *db.Tx, bytes int64) (choice, error) {
	if mark := k.store.sparedAfter(); mark != math.MaxInt64 {
		if c, err := k.chooseAmong(tx, bytes, mark, gradeFirst); err != nil || len(c.lots) > 0 {
			return c, err
		}
	}
	return k.chooseAmong(tx, bytes, math.MaxInt64, gradeExhibit)
}

func (k *Keeper) chooseAmong(tx *db.Tx, bytes, lastSeq int64, highest grade) (choice, error) {
	type holder struct {
		visitor string
		bytes   int64
	}
	var largest []holder
	err := tx.Each(db.Into(&largest, func(h *holder) []any {
		return []any{&h.visitor, &h.bytes}
	}), `SELECT visitor, bytes FROM retention_shares ORDER BY bytes DESC LIMIT ?`, floodShare)
	if err != nil {
		return choice{}, err
	}
	for _, h := range largest {
		for g := gradeNoise; h.bytes > k.allowance(g) && g <= min(highest, gradeAnnotated); g++ {
			excess := h.bytes - k.allowance(g)
			if lots, err := takeLotsOf(tx, h.visitor, g, min(bytes, excess), lastSeq); err != nil || len(lots) > 0 {
				return choice{lots, forFlooding}, err
			}
		}
	}
	for g := gradeNoise; g <= highest; g++ {
		// Keepsakes are taken from those who hold the most.
		for i := 0; g >= leastKeepsake && i < len(largest); i++ {
			reason := forRoom
			if largest[i].bytes > k.limits.Budget/floodShare {
				reason = forFlooding
			}
			if lots, err := takeLotsOf(tx, largest[i].visitor, g, min(bytes, k.maxLotBytes()), lastSeq); err != nil ||
				len(lots) > 0 {
				return choice{lots, reason}, err
			}
		}
		if lots, err := takeLots(tx, bytes, `WHERE grade = ? AND last_seq <= ? ORDER BY newest`, int(g),
			lastSeq); err != nil || len(lots) > 0 {
			return choice{lots, forRoom}, err
		}
	}
	return choice{}, nil
}

// allowance is how much a visitor may hold before its events of a grade go ahead of everybody else's.
func (k *Keeper) allowance(g grade) int64 {
	if g < leastDistinct {
		return k.limits.Budget / floodShare
	}
	return k.limits.Budget / distinctShare
}

// takeLotsOf takes a visitor's oldest noise and repeats, but the newest of the
// rest, so that a flood does not bury what the visitor did before it.
func takeLotsOf(tx *db.Tx, visitor string, g grade, bytes, lastSeq int64) ([]lot, error) {
	condition := `WHERE visitor = ? AND grade = ? AND last_seq <= ? ORDER BY last_seq`
	if g > gradeRepeat {
		condition += ` DESC`
	}
	return takeLots(tx, bytes, condition, visitor, int(g), lastSeq)
}

// removeLots grades the events again, and keeps those that have risen since.
func (k *Keeper) removeLots(tx *db.Tx, c choice) error {
	var ids, seqs, doomed []int64
	for _, l := range c.lots {
		ids, seqs = append(ids, l.id), append(seqs, l.seqs...)
	}
	events, err := gradeEvents(tx, db.JSONList(seqs))
	if err != nil {
		return err
	}
	var risen []gradedEvent
	var keepsakes, spared int
	for _, e := range events {
		if e.grade > c.lots[0].grade {
			risen = append(risen, e)
			continue
		}
		doomed = append(doomed, e.seq)
		if e.grade >= leastKeepsake && c.reason == forRoom || e.grade >= gradeAnnotated {
			keepsakes++
		}
		if e.seq > k.store.sparedAfter() {
			spared++
		}
	}
	if err := tx.Exec(`DELETE FROM retention_lots WHERE id`+db.InList, db.JSONList(ids)); err != nil {
		return err
	}
	if err := saveLots(tx, risen, k.maxLotBytes()); err != nil {
		return err
	}
	if err := tx.Exec(`UPDATE retention SET removed = removed + ?, removed_keepsakes = removed_keepsakes + ?,
		removed_spared = removed_spared + ?`, len(doomed), keepsakes, spared); err != nil {
		return err
	}
	return removeEvents(tx, db.JSONList(doomed), c.reason == forFlooding, k.limits.Budget)
}

// shedUnowned removes bulk that belongs to no event, for which the history must
// not pay: payloads that await their event, which brings them again, and decoys' state.
func (k *Keeper) shedUnowned(tx *db.Tx) (shed bool, err error) {
	var waiting, state int64
	var largest string
	err = tx.Row(`SELECT (SELECT ifnull(sum(size), 0) FROM payloads WHERE version = 0 AND +count = 0),
		(SELECT json_group_array(id) FROM (SELECT id FROM payloads WHERE version = 0 AND +count = 0 ORDER BY size DESC
		LIMIT 4)),
		(SELECT ifnull(sum(size), 0) FROM persona_state)`).Scan(&waiting, &largest, &state)
	switch {
	case err != nil:
		return false, err
	case waiting > k.slack/4:
		return true, removePayloads(tx, largest, true)
	case state > k.limits.Budget/floodShare:
		err = tx.Exec(`DELETE FROM persona_state WHERE id IN (SELECT id FROM persona_state WHERE visitor = (
			SELECT visitor FROM persona_state GROUP BY visitor ORDER BY sum(size) DESC LIMIT 1) ORDER BY id LIMIT 8)`)
		return true, err
	}
	return false, nil
}
