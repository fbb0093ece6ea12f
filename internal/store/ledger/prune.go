package ledger

import (
	"context"
	"fmt"
	"slices"
	"time"

	"antlion/internal/store/db"
)

const feedPruneBatch = 1000

// FeedLimits say what [Store.Prune] removes.
type FeedLimits struct {
	// SeenBefore applies to evidence, LapsedBefore to entries, and SupersededBefore to their older versions.
	SeenBefore, LapsedBefore, SupersededBefore time.Time
	// MaxEvidence is a number of rows. Those without an exploit go first, and then the oldest.
	MaxEvidence int
}

// Prune removes what the feeds no longer need.
func (s *Store) Prune(ctx context.Context, l FeedLimits) error {
	const among = ` IN (SELECT value FROM json_each(?2))`
	for _, step := range []struct {
		find, remove string
		bound        int64
	}{
		{`SELECT added FROM feed_ledger WHERE superseded < ?`, `DELETE FROM feed_ledger WHERE superseded < ?1
			AND added` + among, l.SupersededBefore.UnixMicro()},
		{`SELECT added FROM feed_ledger WHERE until < ?`, `DELETE FROM feed_ledger WHERE until < ?1 AND added` + among,
			l.LapsedBefore.UnixMicro()},
		{`SELECT id FROM feed_evidence WHERE last < ?`, `DELETE FROM feed_evidence WHERE last < ?1 AND id` + among,
			l.SeenBefore.UnixMicro()},
		{
			`SELECT v.id FROM feed_evidence v CROSS JOIN outcomes o ON o.id = v.outcome WHERE (SELECT count(*)
				FROM feed_evidence) > ?1
			 ORDER BY o.verdict = 'exploit', v.last LIMIT max(0, (SELECT count(*) FROM feed_evidence) - ?1)`,
			`DELETE FROM feed_evidence WHERE ?1 AND id` + among, int64(l.MaxEvidence),
		},
		{`SELECT id FROM feed_subjects s WHERE ? AND ` + spentFeedSubject, `DELETE FROM feed_subjects AS s
			WHERE ?1 AND ` + spentFeedSubject + ` AND id` + among, 1},
	} {
		ids, err := s.db.IDs(ctx, step.find, step.bound)
		if err != nil {
			return fmt.Errorf("prune the feed: %w", err)
		}
		for batch := range slices.Chunk(ids, feedPruneBatch) {
			err := s.writeFeed(ctx, "prune the feed", func(tx *db.Tx) error {
				return tx.Exec(step.remove, step.bound, db.JSONList(batch))
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// spentFeedSubject holds for a subject s that has neither an entry nor evidence.
const spentFeedSubject = `NOT EXISTS (SELECT 1 FROM feed_ledger f WHERE f.role = s.role AND f.key = s.key
	AND f.superseded IS NULL)
	AND NOT EXISTS (SELECT 1 FROM feed_evidence WHERE ip = s.key)
	AND NOT EXISTS (SELECT 1 FROM feed_names WHERE value = s.key)
	AND NOT EXISTS (SELECT 1 FROM feed_run_names WHERE value = s.key)
	AND NOT EXISTS (SELECT 1 FROM payloads p CROSS JOIN feed_carried c ON c.payload = p.id WHERE p.sha256 = s.key)`
