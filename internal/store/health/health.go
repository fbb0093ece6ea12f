// Package health tells whether a store can record, by trying it without leaving a trace.
package health

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/json"
	"errors"
	"net/netip"
	"time"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/internal/store/db"
	"antlion/internal/store/record"
)

// A Store runs probes and trial writes.
type Store struct {
	db      *db.DB
	records *record.Store
}

// New returns one for a database.
func New(d *db.DB, records *record.Store) *Store { return &Store{d, records} }

const (
	// keptProbes bounds the results of probes. They are rows of meta, whose keys sort by time.
	keptProbes = 256
	// trialSize is about what a request with a new payload adds to the log.
	trialSize = 64 << 10
)

// errRehearsed makes the writer roll back, as it does for any failed write, and forget what it cached.
var errRehearsed = errors.New("only a rehearsal")

// rehearse runs a write by the usual way, and rolls it back.
func (s *Store) rehearse(ctx context.Context, size int, write func(*db.Tx) error) error {
	err := s.db.WriteWithin(ctx, size, func(tx *db.Tx) error { return cmp.Or(write(tx), errRehearsed) })
	if errors.Is(err, errRehearsed) {
		return nil
	}
	return db.Wrap(err, "save a probe")
}

// A ProbeResult is what the database held of a probe, before it was rolled back.
type ProbeResult struct {
	Verdict capture.Verdict `json:"verdict"`
	// Exploits counts the event's payloads that were stored with that verdict.
	Exploits int `json:"exploits"`
}

// Probe returns a store for one request of a self-check. It saves by the usual
// code, reads the event back and rolls it all back, so no reader ever sees it.
// Only a [ProbeResult] is committed, under id. Ids must sort by time.
func (s *Store) Probe(id string) capture.Store { return probe{s, id} }

type probe struct {
	store *Store
	id    string
}

func (p probe) SavePayload(ctx context.Context, payload *capture.Payload, seen time.Time) error {
	return p.store.rehearse(ctx, record.PayloadCopies*len(payload.Text), func(tx *db.Tx) error {
		_, err := record.SaveText(tx, payload, seen)
		return err
	})
}

func (probe) SaveReplyBody(context.Context, int64, []byte) error { return nil } // its event is gone

func (p probe) SaveEvent(ctx context.Context, e *capture.Event) error {
	result, err := p.store.rehearseEvent(ctx, e)
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(result)
	if err != nil {
		return err
	}
	return p.store.db.Write(ctx, func(tx *db.Tx) error {
		if err := tx.Exec(`INSERT OR REPLACE INTO meta (key, value) VALUES ('probe:' || ?, ?)`,
			p.id, encoded); err != nil {
			return err
		}
		return tx.Exec(`DELETE FROM meta WHERE key IN (
			SELECT key FROM meta WHERE key GLOB 'probe:*' AND key != 'probe:' || ? ORDER BY key DESC
			LIMIT -1 OFFSET ?)`, p.id, keptProbes)
	})
}

func (s *Store) rehearseEvent(ctx context.Context, e *capture.Event) (r ProbeResult, err error) {
	ready := record.Prepare(e)
	err = s.rehearse(ctx, ready.Size(), func(tx *db.Tx) error {
		if err := s.records.NewBatch(tx).Save(ready); err != nil {
			return err
		}
		return tx.Row(`SELECT o.verdict, (SELECT count(*) FROM event_payloads l JOIN payloads p ON p.id = l.payload
				WHERE l.event = e.seq AND p.verdict = 'exploit')
			FROM events e JOIN outcomes o ON o.id = e.outcome WHERE e.seq = ?`, e.Seq).Scan(&r.Verdict, &r.Exploits)
	})
	return r, err
}

// ProbeResult fails with [db.ErrNotFound] if the probe was never stored.
func (s *Store) ProbeResult(ctx context.Context, id string) (r ProbeResult, err error) {
	err = s.db.Row(ctx, `SELECT value FROM meta WHERE key = 'probe:' || ?`, id).Scan(db.JSON(&r))
	if errors.Is(err, sql.ErrNoRows) {
		return r, db.ErrNotFound
	}
	return r, db.Wrap(err, "read a probe's result")
}

// TryWrite commits a few bytes, to learn whether the store can write.
func (s *Store) TryWrite(ctx context.Context) error { return s.writeTrial(ctx, 16) }

// TryRecording is a harder [Store.TryWrite], for a store that has failed: it
// rehearses an event, and commits as much as a real one would.
func (s *Store) TryRecording(ctx context.Context) error {
	trial := &capture.Event{ID: uuid.New(), Time: time.Now(), Verdict: capture.Benign, Source: trialSource}
	if _, err := s.rehearseEvent(ctx, trial); err != nil {
		return err
	}
	return s.writeTrial(ctx, trialSize)
}

var trialSource = netip.MustParseAddrPort("192.0.2.1:1")

func (s *Store) writeTrial(ctx context.Context, size int) error {
	filler := make([]byte, size)
	rand.Read(filler) // SQLite does not write a page that is unchanged
	return s.db.Exec(ctx, `INSERT OR REPLACE INTO meta (key, value) VALUES ('trial', ?)`, filler)
}
