package triage

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/netip"
	"strings"

	"go4.org/netipx"

	"antlion/internal/store/db"
)

const (
	// RemovedList is the value of the entry that takes an address list away.
	RemovedList = "removed"
	// keptLists is how many of a label's latest lists keep their addresses, for undo.
	keptLists = 3
)

// LoadAddressList gives a label to these networks, in place of those that had it.
func (s *Store) LoadAddressList(
	ctx context.Context, label string, networks []netip.Prefix, author, reason string,
) (TriageEntry, error) {
	label, err := checkTriageWord("label", label)
	if err != nil {
		return TriageEntry{}, err
	}
	ranges, err := disjointRanges(networks)
	if err != nil {
		return TriageEntry{}, err
	}
	if len(ranges) == 0 {
		return TriageEntry{}, refuseTriage("the list has no addresses")
	}
	e := TriageEntry{Action: TriageList, Subject: label, Value: fmt.Sprint(len(networks), " entries"), Author: author,
		Reason: reason}
	if len(networks) == 1 {
		e.Value = "1 entry"
	}
	return s.recordTriage(ctx, e, func(tx *db.Tx, id int64) error {
		for _, r := range ranges {
			if err := tx.Exec(`INSERT INTO triage_ranges (entry, low, high) VALUES (?, ?, ?)`,
				id, db.AddrBytes(r.From()), db.AddrBytes(r.To())); err != nil {
				return err
			}
		}
		return nil
	})
}

func disjointRanges(networks []netip.Prefix) ([]netipx.IPRange, error) {
	var builder netipx.IPSetBuilder
	for _, network := range networks {
		builder.AddPrefix(network)
	}
	// IPv4 is stored in this range, which a wide IPv6 network must not cover.
	builder.RemovePrefix(netip.MustParsePrefix("::ffff:0:0/96"))
	set, err := builder.IPSet()
	if err != nil {
		return nil, err
	}
	return set.Ranges(), nil
}

// RemoveAddressList takes a label away from all its addresses.
func (s *Store) RemoveAddressList(ctx context.Context, label, author, reason string) (TriageEntry, error) {
	label = strings.ToLower(strings.TrimSpace(label))
	found, err := s.selectTriage(ctx, db.Bind(ListsInForce+" AND t.subject = ?", label))
	if err != nil {
		return TriageEntry{}, err
	}
	if len(found) == 0 {
		return TriageEntry{}, fmt.Errorf("address list %.64q: %w", label, db.ErrNotFound)
	}
	e := TriageEntry{Action: TriageList, Subject: label, Value: RemovedList, Author: author, Reason: reason}
	return s.recordTriage(ctx, e, func(*db.Tx, int64) error { return nil })
}

// settleRanges drops the addresses of the undone and the oldest lists in id's
// slot, and refuses a change that would leave such a list in force.
func settleRanges(tx *db.Tx, id int64) error {
	const inSlot = `t.slot = (SELECT slot FROM triage WHERE id = ?1 AND action = 'list')`
	err := tx.Exec(`DELETE FROM triage_ranges WHERE entry IN (SELECT id FROM triage t WHERE `+inSlot+` AND id NOT IN (
		SELECT id FROM triage t WHERE `+inSlot+` AND undone_at IS NULL AND value != ?2 ORDER BY id DESC LIMIT ?3))`,
		id, RemovedList, keptLists)
	if err != nil {
		return err
	}
	var emptied int64
	err = tx.Row(`SELECT id FROM triage t WHERE `+inSlot+` AND `+ListsInForce+`
		AND NOT EXISTS (SELECT 1 FROM triage_ranges WHERE entry = t.id)`, id).Scan(&emptied)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	}
	if err != nil {
		return err
	}
	return refuseTriage("that would bring back entry %d, but only a label's last %d lists are kept: "+
		"load it again, or remove the label", emptied, keptLists)
}
