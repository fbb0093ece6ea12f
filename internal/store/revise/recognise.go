package revise

import (
	"context"
	"database/sql"
	"errors"
	"slices"

	"antlion/capture"
	"antlion/internal/lists"
	"antlion/internal/store/db"
	"antlion/internal/store/ledger"
	"antlion/internal/store/record"
	"antlion/internal/store/retention"
	"antlion/internal/store/rollup"
)

// Events are read again in pages of at most this many, and about this many bytes.
const recognisePage, recogniseBytes = 512, 8 << 20

// A Recogniser names events, as in a [capture.RecorderConfig].
type Recogniser struct {
	// Digest changes whenever Recognise could give another result.
	Digest    string
	Recognise func(*capture.Event)
	Attribute func(capture.Analysis, capture.Endpoint) []string
	// KeepOwn leaves events the operator's own signatures, for a Recognise that was not given them.
	KeepOwn bool
}

// selectRecognised gives the last event that the recogniser with the digest ?1 has been over.
const selectRecognised = `SELECT ifnull((SELECT value ->> 1 FROM meta
	WHERE key = 'recognised' AND value ->> 0 = ?1), 0)`

// Unrecognised counts the events that [Store.Recognise] has yet to read.
func (s *Store) Unrecognised(ctx context.Context, r Recogniser) (n int, err error) {
	err = s.db.Row(ctx, `SELECT count(*) FROM events WHERE seq > (`+selectRecognised+`)`, r.Digest).Scan(&n)
	return n, db.Wrap(err, "count events to name")
}

// Recognise reads the stored requests again, and gives their events the signatures, model and activity that they
// would get now. progress is as for [Store.RefreshEvents]. If it is stopped, another call goes on from there.
func (s *Store) Recognise(ctx context.Context, r Recogniser, progress func(seen, changed int)) error {
	var after int64
	last, err := s.records.LastSeq(ctx) // or a flood would keep it here
	if err == nil {
		err = s.db.Row(ctx, selectRecognised, r.Digest).Scan(&after)
	}
	renamed := 0
	for err == nil && after < last {
		var page []capture.Event
		page, err = s.readPage(ctx, after)
		if err != nil || len(page) == 0 {
			break
		}
		after = page[len(page)-1].Seq
		seen := len(page)
		page = r.changed(page)
		if err = s.rename(ctx, r, page, after); err == nil {
			progress(seen, len(page))
			renamed += len(page)
		}
	}
	if err == nil && renamed > 0 {
		err = s.db.WriteInTurn(ctx, retention.LowerNamed)
	}
	return db.Wrap(err, "name events")
}

// readPage gives payloads their analyses too, by which a signature tells an escape from what is inside it.
func (s *Store) readPage(ctx context.Context, after int64) ([]capture.Event, error) {
	page, err := s.records.WholeEventsAfter(ctx, after, recognisePage, recogniseBytes)
	if err != nil {
		return nil, err
	}
	var payloads []*capture.Payload
	shared := map[capture.Hash]*capture.Payload{}
	for _, e := range page {
		for i, submitted := range e.Submissions {
			p := submitted.Payload
			if shared[p.Hash] == nil {
				shared[p.Hash], payloads = p, append(payloads, p)
			}
			e.Submissions[i].Payload = shared[p.Hash]
		}
	}
	return page, s.records.RecallAnalyses(ctx, payloads)
}

// changed recognises events, and returns those for which that made a difference.
func (r Recogniser) changed(events []capture.Event) (changed []capture.Event) {
	for _, was := range events {
		e := was
		r.Recognise(&e)
		if r.KeepOwn && slices.ContainsFunc(was.Signatures, func(s capture.Signature) bool { return s.Own }) {
			e.Signatures = was.Signatures
		}
		e.Conclude(r.Attribute)
		if e.Activity != was.Activity || e.Severity != was.Severity || e.Run.Severity != was.Run.Severity ||
			e.Model != was.Model || e.KeyAbuse != was.KeyAbuse || !slices.Equal(e.Signatures, was.Signatures) {
			changed = append(changed, e)
		}
	}
	return changed
}

// rename saves events in turns, and with the last that all through a sequence number have been read.
func (s *Store) rename(ctx context.Context, r Recogniser, events []capture.Event, through int64) error {
	for first := true; first || len(events) > 0; first = false {
		turn := events[:min(len(events), refreshPage)]
		events = events[len(turn):]
		err := s.db.WriteInTurn(ctx, func(tx *db.Tx) error {
			if err := r.save(tx, turn); err != nil || len(events) > 0 {
				return err
			}
			return tx.Exec(`INSERT OR REPLACE INTO meta VALUES ('recognised', json_array(?, ?))`, r.Digest, through)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r Recogniser) save(tx *db.Tx, events []capture.Event) error {
	if len(events) == 0 {
		return nil
	}
	tx.IDs.Purge() // the sensor's retention may have removed the rows
	seqs := lists.Map(events, func(e capture.Event) int64 { return e.Seq })
	return rollup.Amend(tx, seqs, func() (err error) {
		for i := 0; i < len(events) && err == nil; i++ {
			err = r.saveOne(tx, &events[i])
		}
		return err
	})
}

// saveOne starts from the stored outcome, which another process may have changed since named was read.
func (r Recogniser) saveOne(tx *db.Tx, named *capture.Event) error {
	e, err := storedPremises(tx, named.Seq)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	before := record.Premises(&e)
	e.Signatures, e.KeyAbuse, e.TokensIssued = named.Signatures, named.KeyAbuse, named.TokensIssued
	e.Conclude(r.Attribute)
	outcome, err := record.OutcomeID(tx, &e)
	if err == nil {
		err = record.SetModel(tx, named.Seq, named.Model)
	}
	if err != nil {
		return err
	}
	update := func() error { return tx.Exec(`UPDATE events SET outcome = ? WHERE seq = ?`, outcome, named.Seq) }
	if record.Premises(&e) == before {
		return update()
	}
	return ledger.Amend(tx, named.Seq, update)
}
