package storage

import (
	"context"
	"iter"
	"time"

	"antlion/capture"
	"antlion/internal/query"
	"antlion/internal/store/db"
	"antlion/internal/store/record"
	"antlion/internal/store/state"
)

type (
	// A Query selects events or payloads. Nil selects all.
	Query = query.Node
	// A PayloadRecord is a [capture.Payload] with its Count of events, FirstSeen, LastSeen and the Sensors that saw it.
	PayloadRecord = record.PayloadRecord
	// A Name is the Kind and the Full text of an event's id, or of a payload's or file's hash.
	Name = record.Name
	// A Kind is what a [Name] names.
	Kind = record.Kind
	// An AmbiguousError means that its Prefix fits several Candidates.
	AmbiguousError = record.AmbiguousError
	// A State holds what visitors create on one persona. It is an emulators.State.
	State = state.State
)

// The kinds of names.
const (
	KindEvent   = record.KindEvent
	KindPayload = record.KindPayload
	KindFile    = record.KindFile
)

// ErrNotFound means that nothing has the id or hash asked for.
var ErrNotFound = db.ErrNotFound

// ParseQuery reads the search language of docs/queries.md, such as "verdict:exploit since:1d".
func ParseQuery(text string) (Query, error) { return query.Language{Now: time.Now()}.Parse(text) }

// SaveEvent commits e with its payloads and their analyses, and sets e.Seq and e.Visit.
func (s *Store) SaveEvent(ctx context.Context, e *capture.Event) error {
	if s.writer == nil {
		return db.Wrap(db.ErrReadOnly, "save event")
	}
	ready := record.Prepare(e)
	err := s.db.Admit(ctx, ready.Size(), func() error { return s.writer.submit(ctx, s.writer.jobs, job{event: ready}) })
	if err == nil {
		s.db.NewEvents.Fire()
	}
	return db.Wrap(err, "save event")
}

// SavePayload commits a payload's text, unless it is stored already.
func (s *Store) SavePayload(ctx context.Context, p *capture.Payload, seen time.Time) error {
	err := s.db.WriteWithin(ctx, record.PayloadCopies*len(p.Text), func(tx *db.Tx) error {
		_, err := record.SaveText(tx, p, seen)
		return err
	})
	return db.Wrap(err, "save payload")
}

// SaveReplyBody replaces the reply's body, once a streamed reply has ended.
func (s *Store) SaveReplyBody(ctx context.Context, seq int64, body []byte) error {
	return db.Wrap(s.db.WriteWithin(ctx, len(body), s.parts.Records.ReplyReplacer(seq, body)), "save streamed reply")
}

// Changed returns a channel that is closed when this Store next commits an event.
func (s *Store) Changed() <-chan struct{} { return s.parts.Records.Changed() }

// LastSeq returns the sequence number of the newest event, or zero.
func (s *Store) LastSeq(ctx context.Context) (int64, error) { return s.parts.Records.LastSeq(ctx) }

// EventsAfter returns up to limit events that were stored after seq, oldest first.
// They lack the bytes of the request and the reply.
func (s *Store) EventsAfter(ctx context.Context, seq int64, limit int) ([]capture.Event, error) {
	return s.parts.Records.EventsAfter(ctx, seq, limit)
}

// Resolve returns the event id or hash that starts with prefix: the payload, if a file has the same bytes.
// It fails with [ErrNotFound] or an [AmbiguousError] unless there is exactly one.
func (s *Store) Resolve(ctx context.Context, prefix string) (Name, error) {
	return s.parts.Records.Resolve(ctx, prefix)
}

// Event returns the event whose id starts with idPrefix, with the bytes of its request and reply.
// It fails as [Store.Resolve] does.
func (s *Store) Event(ctx context.Context, idPrefix string) (*capture.Event, error) {
	return s.parts.Records.Event(ctx, idPrefix)
}

// Payload returns the payload whose hash starts with hashPrefix. It fails as [Store.Resolve] does.
func (s *Store) Payload(ctx context.Context, hashPrefix string) (*PayloadRecord, error) {
	return s.parts.Records.Payload(ctx, hashPrefix)
}

// Events yields the events that match q, newest first: limit of them, or all if it is zero.
// They lack raw bytes, and their payloads lack text.
func (s *Store) Events(ctx context.Context, q Query, limit int) iter.Seq2[capture.Event, error] {
	return s.parts.Search.Events(ctx, q, limit)
}

// EventsBetween is like [Store.Events] for the sequence numbers above after and up to last, oldest first.
func (s *Store) EventsBetween(ctx context.Context, q Query, after, last int64) iter.Seq2[capture.Event, error] {
	return s.parts.Search.EventsBetween(ctx, q, after, last)
}

// Payloads yields the payloads that match q, the most recently seen first: limit of them, or all if it is zero.
func (s *Store) Payloads(ctx context.Context, q Query, limit int) iter.Seq2[PayloadRecord, error] {
	return s.parts.Search.Payloads(ctx, q, limit)
}

// SpareAfter has the events after seq kept for as long as possible, for a program that has yet to read them: no age
// limit takes them, and for room they go after all other events but the annotated. It lasts until the store is closed.
func (s *Store) SpareAfter(seq int64) { s.parts.Retention.SpareAfter(seq) }

// State returns the named persona's state.
func (s *Store) State(persona string) *State { return state.New(s.db, persona) }
