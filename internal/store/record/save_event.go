package record

import (
	"crypto/sha256"
	"database/sql"
	"encoding/binary"
	"errors"
	"slices"
	"strings"

	"antlion/capture"
	"antlion/internal/store/db"
)

const (
	// EventBytes is about what an event's own row and its index entries take.
	EventBytes = 250
	// PayloadCopies allows for a payload's text, its searchable copy and its analysis.
	PayloadCopies = 3
)

// An Event is one that has been made ready for the writer, by [Prepare].
type Event struct {
	*capture.Event
	Visitor                          string
	head, body, replyHead, replyBody blob
	run                              blob
	files                            []blob
	unpacked                         []byte
	replyDate                        int
}

// Prepare does the work that needs no database, so that the one writer does not have to.
func Prepare(e *capture.Event) *Event {
	replyHead, at := cutDate(e.ReplyHead, e.Time)
	ready := &Event{
		Event: e, Visitor: capture.Visitor(e.Source.Addr()), head: headOf(e), body: newBlob(e.Body),
		replyHead: newBlob(replyHead), replyBody: newBlob(e.ReplyBody), unpacked: unpackedBody(e), replyDate: at,
		run: encodeRun(e.Run),
	}
	for _, f := range e.Files {
		ready.files = append(ready.files, newBlob(f.Data))
	}
	return ready
}

// headOf hashes the fields that are stored with a head too. Otherwise a sensor
// that lied about them first would change other sensors' events with that head.
func headOf(e *capture.Event) blob {
	whole := make([]byte, 0, 1024)
	for _, field := range [...]string{e.Method, e.Target, e.UserAgent} {
		whole = append(binary.AppendUvarint(whole, uint64(len(field))), field...)
	}
	return blob{sha256.Sum256(append(whole, e.Head...)), e.Head}
}

// Size is about how many bytes the event adds if none of it is stored yet.
func (e *Event) Size() int {
	size := 2*len(e.Head) + len(e.Body) + len(e.unpacked) + len(e.ReplyHead) + len(e.ReplyBody) + len(e.run.data)
	for _, s := range e.Submissions {
		size += PayloadCopies * len(s.Payload.Text)
	}
	for _, f := range e.Files {
		size += len(f.Data)
	}
	return size
}

// OR FAIL spares SQLite a journal for each statement: a failure rolls back everything anyway.
var (
	insertEvents = newBulkInsert(`INSERT OR FAIL INTO events`, `seq, id, time, visit, listener, source, source_port,
		peer_ip, peer_port, claimed_ip, ja4, head, body, truncated, status, reply_head, reply_date, reply_body,
		outcome`)
	insertSubmissions = newBulkInsert(`INSERT OR FAIL INTO event_payloads`, `event, position, payload, field`)
	insertOffers      = newBulkInsert(`INSERT OR FAIL INTO event_credentials`, `event, credential`)
	insertModels      = newBulkInsert(`INSERT OR FAIL INTO event_models`, `event, model`)
)

// A Batch saves the events of one transaction. An event that repeats another costs no statement of its own,
// because its rows wait for [Batch.Flush]. That must come before any other use of the transaction that reads them.
type Batch struct {
	store *Store
	tx    *db.Tx
	// These hold the values of the rows that wait.
	events, submissions, offers, runs, models []any
	lastSeq                                   int64 // zero while none does
	sightings                                 map[int64]sightings
	visits                                    map[string]*visitSpan // each visitor's latest
}

// NewBatch starts a batch in tx.
func (s *Store) NewBatch(tx *db.Tx) *Batch {
	return &Batch{store: s, tx: tx, sightings: map[int64]sightings{}, visits: map[string]*visitSpan{}}
}

// Add saves e with its payloads and their analyses, and sets e.Seq and e.Visit.
func (b *Batch) Add(e *Event) error {
	for _, step := range [...]func(*Batch, *Event) error{
		(*Batch).joinVisit, (*Batch).addEvent, (*Batch).addPayloads, (*Batch).addCredentials,
		(*Batch).addHoneytokens, (*Batch).addFiles, (*Batch).addGaps, (*Batch).addRun,
	} {
		if err := step(b, e); err != nil {
			return err
		}
	}
	return nil
}

// Save is Add and then Flush.
func (b *Batch) Save(e *Event) error {
	if err := b.Add(e); err != nil {
		return err
	}
	return b.Flush()
}

// Flush writes what waits. The batch can be used again.
func (b *Batch) Flush() error {
	for _, step := range [...]func() error{b.flushRows, b.flushSightings, b.flushVisits} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (b *Batch) flushRows() (err error) {
	flush := func(insert *bulkInsert, values *[]any) {
		if err == nil {
			err = insert.run(b.tx, *values)
		}
		*values = nil
	}
	flush(insertEvents, &b.events)
	flush(insertSubmissions, &b.submissions)
	flush(insertOffers, &b.offers)
	flush(insertRuns, &b.runs)
	flush(insertModels, &b.models)
	b.lastSeq = 0
	return err
}

func (b *Batch) addEvent(e *Event) (err error) {
	at, from := listenerKey{e.Sensor, e.Persona, e.Local}, sourceKey{e.Source.Addr(), e.Geo}
	listener, err := db.Intern(b.tx, distinctListeners, at, at.columns)
	if err != nil {
		return err
	}
	source, err := db.Intern(b.tx, distinctSources, from, from.columns)
	if err != nil {
		return err
	}
	head, err := db.Intern(b.tx, distinctHeads, headKey(e.head.hash), func() []any {
		path, _, _ := strings.Cut(e.Target, "?")
		return []any{e.head.hash[:], e.Method, e.Target, path, e.UserAgent, capture.HeaderOrder(string(e.Head)), e.Head}
	})
	if err != nil {
		return err
	}
	outcome, err := OutcomeID(b.tx, e.Event)
	if err != nil {
		return err
	}
	var blobs [3]int64
	for i, content := range [...]blob{e.body, e.replyHead, e.replyBody} {
		if blobs[i], err = content.id(b.tx); err != nil {
			return err
		}
	}
	if e.Seq, err = b.nextSeq(); err != nil {
		return err
	}
	var peerIP, peerPort any
	if e.Peer.IsValid() && e.Peer != e.Source {
		peerIP, peerPort = db.AddrBytes(e.Peer.Addr()), e.Peer.Port()
	}
	b.events = append(b.events, e.Seq, e.ID[:], e.Time.UnixMicro(), int64(e.Visit), listener, source,
		int64(e.Source.Port()), peerIP, peerPort, db.AddrBytes(e.Claimed), db.NullIfZero(e.JA4), head,
		db.NullIfZero(blobs[0]), e.Truncated, int64(e.Status), db.NullIfZero(blobs[1]), int64(e.replyDate),
		db.NullIfZero(blobs[2]), outcome)
	if e.Model != "" {
		b.models = append(b.models, e.Seq, e.Model)
	}
	if len(e.unpacked) == 0 {
		return nil
	}
	return b.tx.Exec(`INSERT OR IGNORE INTO unpacked_bodies (id, data) VALUES (?, ?)`, blobs[0], e.unpacked)
}

// nextSeq numbers an event as AUTOINCREMENT would.
func (b *Batch) nextSeq() (_ int64, err error) {
	if b.lastSeq == 0 {
		err = b.tx.Row(`SELECT ifnull(max(seq), 0) FROM sqlite_sequence WHERE name = 'events'`).Scan(&b.lastSeq)
	}
	b.lastSeq++
	return b.lastSeq, err
}

func (b *Batch) addCredentials(e *Event) error {
	var linked []int64
	for _, c := range e.Credentials {
		// By hash, since a secret may be large and the cache is bounded by count.
		key := credentialKey{capture.HashOf(c.Kind), capture.HashOf(c.Username), capture.HashOf(c.Secret)}
		id, err := db.Intern(b.tx, distinctCredentials, key, func() []any {
			return []any{c.Kind, c.Username, c.Secret}
		})
		if err != nil {
			return err
		}
		if !slices.Contains(linked, id) {
			linked, b.offers = append(linked, id), append(b.offers, e.Seq, id)
		}
	}
	return nil
}

// ReplyReplacer returns the write that gives an event a longer body for its reply, once a stream has ended.
func (s *Store) ReplyReplacer(seq int64, body []byte) func(*db.Tx) error {
	content := newBlob(body)
	return func(tx *db.Tx) error {
		var old int64
		err := tx.Row(`SELECT ifnull(reply_body, 0) FROM events WHERE seq = ?`, seq).Scan(&old)
		if errors.Is(err, sql.ErrNoRows) {
			return nil // it was removed while its reply streamed, and nothing would own the blob
		} else if err != nil {
			return err
		}
		id, err := content.id(tx)
		if err == nil {
			err = s.hooks.ReplyReplaced(tx, seq, old, id)
		}
		if err != nil {
			return err
		}
		return tx.Exec(`UPDATE events SET reply_body = ? WHERE seq = ?`, db.NullIfZero(id), seq)
	}
}
