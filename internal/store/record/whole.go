package record

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"antlion/capture"
	"antlion/internal/store/db"
)

// selectSizes takes a condition on e. The length of a blob is known without reading it.
const selectSizes = `
	SELECT e.seq, (SELECT 2 * length(data) FROM heads WHERE id = e.head)
		+ (SELECT ifnull(sum(length(data)), 0) FROM blobs WHERE id IN (e.body, e.reply_head, e.reply_body))
		+ (SELECT ifnull(sum(p.size), 0) FROM event_payloads ep CROSS JOIN payloads p ON p.id = ep.payload
		WHERE ep.event = e.seq)
		+ (SELECT ifnull(sum(f.size), 0) FROM event_files ef CROSS JOIN files f ON f.id = ef.file
		WHERE ef.event = e.seq)
		+ ifnull((SELECT octet_length(data) FROM event_runs CROSS JOIN runs ON id = run WHERE event = e.seq), 0)
	FROM events e WHERE %s ORDER BY e.seq LIMIT ?`

// WholeEventsAfter returns the next events after seq with all that was captured of them:
// bytes, payloads' texts and files, but no analyses or leaks. They come to about
// maxBytes at most, except that there is always one if any is left.
func (s *Store) WholeEventsAfter(ctx context.Context, seq int64, maxEvents, maxBytes int) ([]capture.Event, error) {
	return s.wholeEvents(ctx, `e.seq > ?`, seq, maxEvents, maxBytes)
}

// WholeEventsAmong is [Store.WholeEventsAfter] for the first of these events that are still stored.
func (s *Store) WholeEventsAmong(ctx context.Context, seqs []int64, maxBytes int) ([]capture.Event, error) {
	return s.wholeEvents(ctx, `e.seq`+db.InList, db.JSONList(seqs), len(seqs), maxBytes)
}

func (s *Store) wholeEvents(
	ctx context.Context, condition string, arg any, maxEvents, maxBytes int,
) ([]capture.Event, error) {
	var missing []int64
	for {
		var seqs []int64
		total := 0
		err := s.db.Each(ctx, func(rows *sql.Rows) error {
			var seq int64
			var size int
			err := rows.Scan(&seq, &size)
			if total += size; total <= maxBytes || len(seqs) == 0 {
				seqs = append(seqs, seq)
			}
			return err
		}, fmt.Sprintf(selectSizes, condition), arg, maxEvents)
		var events []capture.Event
		if err == nil && len(seqs) > 0 {
			events, err = s.loadWhole(ctx, seqs)
		}
		if err != nil {
			return nil, fmt.Errorf("read whole events: %w", err)
		}
		// If retention took them all meanwhile, there may be more behind them.
		if len(events) > 0 || len(seqs) == 0 {
			return events, nil
		}
		if len(missing) > 0 && missing[0] == seqs[0] {
			return nil, fmt.Errorf("read whole events: parts of event %d are missing from the database", seqs[0])
		}
		missing = seqs
	}
}

func (s *Store) loadWhole(ctx context.Context, seqs []int64) (events []capture.Event, err error) {
	list := db.JSONList(seqs)
	if err := s.db.Each(ctx, eventsInto(&events), selectEvents, list); err != nil {
		return nil, err
	}
	bySeq := indexBySeq(events)
	for _, attach := range []func(context.Context, eventsBySeq, string) error{
		s.attachPayloadTexts, s.attachCredentials, s.attachHoneytokens, s.attachFileData, s.attachGaps, s.attachRuns,
	} {
		if err := attach(ctx, bySeq, list); err != nil {
			return nil, err
		}
	}
	return s.withBytes(ctx, events)
}

func (s *Store) attachPayloadTexts(ctx context.Context, events eventsBySeq, seqs string) error {
	return attachRows(ctx, s, events,
		func(v *capture.Submission) []any {
			v.Payload = new(capture.Payload)
			return []any{&v.Field, db.Hash(&v.Payload.Hash), &v.Payload.Text}
		},
		func(e *capture.Event, v capture.Submission) { e.Submissions = append(e.Submissions, v) },
		`SELECT ep.event, f.name, p.sha256, t.text
		FROM event_payloads ep
		CROSS JOIN fields f ON f.id = ep.field
		CROSS JOIN payloads p ON p.id = ep.payload
		CROSS JOIN payload_texts t ON t.payload = ep.payload
		WHERE ep.event IN (SELECT value FROM json_each(?)) ORDER BY ep.event, ep.position`, seqs)
}

func (s *Store) attachFileData(ctx context.Context, events eventsBySeq, seqs string) error {
	return attachRows(ctx, s, events,
		func(f *capture.File) []any { return []any{&f.Path, db.Hash(&f.Hash), &f.Data} },
		func(e *capture.Event, f capture.File) { e.Files = append(e.Files, f) },
		`SELECT ef.event, ef.path, b.sha256, b.data FROM event_files ef CROSS JOIN blobs b ON b.id = ef.file
		WHERE ef.event IN (SELECT value FROM json_each(?)) ORDER BY ef.event, ef.position`, seqs)
}

// EventTotal counts the rows of events, whether or not they can be read.
func (s *Store) EventTotal(ctx context.Context) (n int, err error) {
	err = s.db.Row(ctx, `SELECT count(*) FROM events`).Scan(&n)
	return n, db.Wrap(err, "count events")
}

// NextEvent returns the sequence number and the size of the first event after seq, or [db.ErrNotFound].
func (s *Store) NextEvent(ctx context.Context, seq int64) (next int64, size int, err error) {
	var known sql.Null[int] // not if its head is missing
	err = s.db.Row(ctx, fmt.Sprintf(selectSizes, `e.seq > ?`), seq, 1).Scan(&next, &known)
	if errors.Is(err, sql.ErrNoRows) {
		return 0, 0, db.ErrNotFound
	} else if err != nil {
		return 0, 0, fmt.Errorf("find the next event: %w", err)
	}
	return next, known.V, nil
}
