package ledger

import (
	"context"
	"database/sql"
	"fmt"
	"net/netip"
	"slices"

	"go4.org/netipx"

	"antlion/internal/store/db"
	"antlion/internal/store/triage"
)

// changedRulings are the overrides and address lists that have come into force or left it, up to ?1.
const changedRulings = `(SELECT DISTINCT entry FROM feed_rulings r WHERE id <= ?1 AND (
	SELECT action IN ('` + triage.TriageOverride + `', '` + triage.TriageList + `') FROM triage
	WHERE id = r.entry)) changed`

// FollowRulings makes due what the overrides and address lists that have changed can touch.
// host returns the address in a named value, if there is one.
func (s *Store) FollowRulings(ctx context.Context, host func(value string) netip.Addr) error {
	var through int64
	err := s.db.Row(ctx, `SELECT ifnull(max(id), 0) FROM feed_rulings`).Scan(&through)
	if err == nil && through > 0 {
		err = s.touchRuled(ctx, through, host)
	}
	if err != nil {
		return fmt.Errorf("follow the rulings: %w", err)
	}
	if through == 0 {
		return nil
	}
	return s.writeFeed(ctx, "follow the rulings", func(tx *db.Tx) error {
		var lost bool // a list has lost its ranges, so it may have held anything
		err := tx.Row(`SELECT EXISTS (SELECT 1 FROM `+changedRulings+` CROSS JOIN triage t ON t.id = changed.entry
			WHERE t.action = 'list' AND t.value != ?2 AND NOT EXISTS (SELECT 1 FROM triage_ranges WHERE entry = t.id))`,
			through, triage.RemovedList).Scan(&lost)
		if err == nil && lost {
			err = reopenFeed(tx)
		}
		if err == nil {
			err = tx.Exec(`DELETE FROM feed_rulings WHERE id <= ?`, through)
		}
		return err
	})
}

// ruledRanges are those of the changed rulings. An IPv6 source's key is the first half of its address.
const ruledRanges = `SELECT r.low, r.high FROM ` + changedRulings + ` CROSS JOIN triage_ranges r
	ON r.entry = changed.entry
	UNION ALL SELECT unhex(substr(hex(g.key) || '0000000000000000', 1, 32)),
	unhex(substr(hex(g.key) || 'FFFFFFFFFFFFFFFF', 1, 32))
	FROM ` + changedRulings + ` CROSS JOIN triage_targets g ON g.entry = changed.entry WHERE +g.kind = 'source'`

func (s *Store) touchRuled(ctx context.Context, through int64, host func(string) netip.Addr) error {
	carriers := func(kind, column string) string {
		return ` UNION SELECT c.evidence FROM ` + changedRulings + ` CROSS JOIN triage_targets g
			ON g.entry = changed.entry AND +g.kind = '` + kind + `'
			CROSS JOIN payloads p ON p.` + column + ` = g.key CROSS JOIN feed_carried c ON c.payload = p.id`
	}
	evidence, err := s.db.IDs(ctx, `SELECT v.id FROM (`+ruledRanges+`) r CROSS JOIN feed_evidence v
		ON v.ip BETWEEN r.low AND r.high`+
		carriers(triage.AboutPayload, "sha256")+carriers(triage.AboutFamily, "family"), through)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(evidence, feedSweepBatch) {
		err := s.writeFeed(ctx, "make them due", func(tx *db.Tx) error {
			return tx.Exec(`UPDATE feed_evidence SET due = 1 WHERE id IN (SELECT value FROM json_each(?))`,
				db.JSONList(batch))
		})
		if err != nil {
			return err
		}
	}
	names, err := s.ruledNames(ctx, through, host)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(names, feedSpreadBatch) {
		err := s.writeFeed(ctx, "make them due", func(tx *db.Tx) error {
			for _, name := range batch {
				if err := tx.Exec(`INSERT INTO feed_subjects (role, key) VALUES ('named', ?)`+touchFeedSubject,
					[]byte(name)); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// ruledNames returns the named values whose host is an address that the changed rulings cover.
func (s *Store) ruledNames(
	ctx context.Context, through int64, host func(string) netip.Addr,
) (names []string, err error) {
	var builder netipx.IPSetBuilder
	var anyRange bool
	err = s.db.Each(ctx, func(rows *sql.Rows) error {
		var low, high []byte
		if err := rows.Scan(&low, &high); err != nil {
			return err
		}
		from, _ := netip.AddrFromSlice(low)
		to, _ := netip.AddrFromSlice(high)
		builder.AddRange(netipx.IPRangeFrom(from, to))
		anyRange = true
		return nil
	}, ruledRanges, through)
	if err != nil || !anyRange {
		return nil, err
	}
	ruled, err := builder.IPSet()
	if err != nil {
		return nil, err
	}
	err = s.db.Each(context.WithoutCancel(ctx), func(rows *sql.Rows) error {
		var name string
		if err := rows.Scan(&name); err != nil {
			return err
		}
		if addr := host(name); addr.IsValid() && ruled.Contains(netip.AddrFrom16(addr.As16())) {
			names = append(names, name)
		}
		return ctx.Err()
	}, `SELECT value FROM feed_names UNION SELECT value FROM feed_run_names
		UNION SELECT key FROM feed_subjects WHERE role = 'named' ORDER BY 1`)
	return names, err
}
