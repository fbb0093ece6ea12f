// Package revise brings stored events up to date with a newer classifier or GeoIP file.
// The caller does the analysing and locating, outside any transaction.
package revise

import (
	"context"
	"fmt"
	"time"

	"antlion/capture"
	"antlion/internal/store/db"
	"antlion/internal/store/record"
)

// A Store revises events and payloads.
type Store struct {
	db      *db.DB
	records *record.Store
}

// New returns one for a database.
func New(d *db.DB, records *record.Store) *Store { return &Store{d, records} }

const (
	// Analyses are saved together, once there are this many, or their texts are
	// this long, or they have taken this long. An interrupt loses no more.
	reclassifyBatch = 64
	reclassifyBytes = 1 << 20
	reclassifyTime  = 250 * time.Millisecond
)

// A Backlog says how a store's analyses stand against a classifier's version.
type Backlog struct {
	Outdated int // payloads analysed by an older classifier, or by none
	Newer    int // payloads analysed by a later one
	// Stale counts the sightings that [Store.RefreshEvents] has yet to look at.
	Stale int
}

// Backlog counts what is left to bring up to version.
func (s *Store) Backlog(ctx context.Context, version int) (b Backlog, err error) {
	err = s.db.Row(ctx, `
		SELECT count(*) FILTER (WHERE version < ?1), count(*) FILTER (WHERE version > ?1),
			(SELECT count(*) FROM payloads p CROSS JOIN event_payloads ep
				ON ep.payload = p.id AND ep.event > p.stale_after WHERE p.stale_after IS NOT NULL)
		FROM payloads`, version).Scan(&b.Outdated, &b.Newer, &b.Stale)
	return b, db.Wrap(err, "count outdated analyses")
}

type reanalysis struct {
	id int64
	capture.Payload
	before capture.Analysis
}

// Reclassify analyses again each payload whose analysis is older than version,
// and calls saved after its commit. If it is stopped, another call goes on from
// there. Follow it with [Store.RefreshEvents].
func (s *Store) Reclassify(
	ctx context.Context, version int, analyse func(text string) capture.Analysis,
	saved func(before, after capture.Analysis),
) error {
	return s.analyseWhere(ctx, fmt.Sprint("version < ", version), analyse, saved)
}

// AnalyseUnfinished classifies the payloads that have no analysis, or a partial one from before version,
// as a crash or a flood leaves them. It may run beside capture, and leaves those that come meanwhile.
func (s *Store) AnalyseUnfinished(ctx context.Context, version int, analyse func(text string) capture.Analysis) error {
	due := fmt.Sprintf("(version = 0 OR partial AND version < %d)", version)
	last, err := s.db.IDs(ctx, `SELECT id FROM payloads WHERE `+due+` ORDER BY id DESC LIMIT 1`)
	if err != nil || len(last) == 0 {
		return err
	}
	return s.analyseWhere(ctx, fmt.Sprint(due, " AND id <= ", last[0]), analyse, func(_, _ capture.Analysis) {})
}

func (s *Store) analyseWhere(
	ctx context.Context, due string, analyse func(string) capture.Analysis, saved func(before, after capture.Analysis),
) error {
	for after := int64(0); ; {
		batch, err := s.reanalyse(ctx, after, due, analyse)
		if err == nil && len(batch) > 0 {
			err = s.db.WriteInTurn(ctx, func(tx *db.Tx) (err error) {
				for i := 0; i < len(batch) && err == nil; i++ {
					err = s.records.SaveAnalysis(tx, batch[i].id, &batch[i].Payload)
				}
				return err
			})
		}
		if err != nil {
			return fmt.Errorf("reclassify payloads: %w", err)
		}
		if len(batch) == 0 {
			return nil
		}
		for _, r := range batch {
			saved(r.before, r.Analysis)
			after = r.id
		}
	}
}

// reanalyse works out the next batch, holding no lock.
func (s *Store) reanalyse(
	ctx context.Context, after int64, due string, analyse func(string) capture.Analysis,
) (batch []reanalysis, err error) {
	ids, err := s.db.IDs(ctx, `SELECT id FROM payloads WHERE `+due+` AND id > ? ORDER BY id LIMIT ?`,
		after, reclassifyBatch)
	if err != nil {
		return nil, err
	}
	start, size := time.Now(), 0
	for _, id := range ids {
		loaded, err := s.records.Payloads(ctx, []int64{id}, record.WithText)
		if err != nil {
			return nil, err
		}
		for _, p := range loaded {
			r := reanalysis{id, p.Payload, p.Analysis}
			r.Analysis = analyse(p.Text)
			batch, size = append(batch, r), size+len(p.Text)
		}
		if len(batch) > 0 && (size >= reclassifyBytes || time.Since(start) >= reclassifyTime) {
			break
		}
	}
	return batch, nil
}
