package record

import (
	"context"
	"database/sql"
	"fmt"
	"net/netip"

	"antlion/capture"
	"antlion/internal/store/db"
)

// LastSeq returns the sequence number of the newest event, or zero.
func (s *Store) LastSeq(ctx context.Context) (int64, error) {
	var seq int64
	err := s.db.Row(ctx, `SELECT ifnull(max(seq), 0) FROM events`).Scan(&seq)
	return seq, db.Wrap(err, "read the last event")
}

// EventsAfter returns up to limit events that were stored after seq, oldest
// first. They lack the bytes of the request and the reply. Events that carried
// the same payload share one [capture.Payload].
func (s *Store) EventsAfter(ctx context.Context, seq int64, limit int) ([]capture.Event, error) {
	seqs, err := s.db.IDs(ctx, `SELECT seq FROM events WHERE seq > ? ORDER BY seq LIMIT ?`, seq, limit)
	if err != nil {
		return nil, fmt.Errorf("read events: %w", err)
	}
	return s.Events(ctx, seqs, WithText)
}

// Event returns the event whose id starts with idPrefix, with the bytes of its
// request and reply. It fails with [db.ErrNotFound] or an [AmbiguousError] unless
// there is exactly one.
func (s *Store) Event(ctx context.Context, idPrefix string) (*capture.Event, error) {
	found, err := s.Resolve(ctx, idPrefix, KindEvent)
	if err != nil {
		return nil, err
	}
	events, err := s.Events(ctx, []int64{found.row}, WithText)
	if err == nil {
		events, err = s.withBytes(ctx, events)
	}
	return db.Only(events, err)
}

// Events returns the events with these sequence numbers, in the same order.
func (s *Store) Events(ctx context.Context, seqs []int64, detail Detail) ([]capture.Event, error) {
	if len(seqs) == 0 {
		return nil, nil
	}
	events := make([]capture.Event, 0, len(seqs))
	err := s.db.Each(ctx, eventsInto(&events), selectEvents, db.JSONList(seqs))
	if err == nil {
		err = s.attachLists(ctx, events, db.JSONList(seqs), detail)
	}
	return events, db.Wrap(err, "read events")
}

// CROSS JOIN fixes the order of the loops, and so that of the rows.
const selectEvents = `
	SELECT e.seq, e.id, e.visit, e.time, l.sensor, l.persona, l.ip, l.port,
		s.ip, e.source_port, e.peer_ip, ifnull(e.peer_port, 0), e.claimed_ip, ifnull(e.ja4, ''), h.header_order,
		h.method, h.target, h.user_agent, e.truncated, e.status,
		ifnull((SELECT model FROM event_models WHERE event = e.seq), ''),
		` + db.LocationColumns + `, ` + outcomeColumns + `
	FROM json_each(?) wanted
	CROSS JOIN events e ON e.seq = wanted.value
	CROSS JOIN listeners l ON l.id = e.listener
	CROSS JOIN sources s ON s.id = e.source
	CROSS JOIN heads h ON h.id = e.head
	CROSS JOIN outcomes o ON o.id = e.outcome`

func eventsInto(events *[]capture.Event) func(*sql.Rows) error {
	return func(rows *sql.Rows) error {
		var e capture.Event
		var local, source, peer netip.Addr
		var localPort, sourcePort, peerPort uint16
		columns := db.WithLocation(&e.Geo, &e.Seq, &e.ID, &e.Visit, db.Time(&e.Time), &e.Sensor, &e.Persona,
			db.Addr(&local), &localPort, db.Addr(&source), &sourcePort, db.Addr(&peer), &peerPort, db.Addr(&e.Claimed),
			&e.JA4, &e.HeaderOrder, &e.Method, &e.Target, &e.UserAgent, &e.Truncated, &e.Status, &e.Model)
		err := rows.Scan(append(columns, intoOutcome(&e)...)...)
		e.Local, e.Source = netip.AddrPortFrom(local, localPort), netip.AddrPortFrom(source, sourcePort)
		if e.Peer = e.Source; peer.IsValid() {
			e.Peer = netip.AddrPortFrom(peer, peerPort)
		}
		*events = append(*events, e)
		return err
	}
}

// withBytes adds the bytes of the request and the reply, and leaves out the events that have been removed meanwhile.
// It comes last: an event that is still there has lost none of its lists to retention.
func (s *Store) withBytes(ctx context.Context, events []capture.Event) (whole []capture.Event, err error) {
	seqs := make([]int64, len(events))
	for i := range events {
		seqs[i] = events[i].Seq
	}
	err = s.db.Each(ctx, func(rows *sql.Rows) error {
		var i, dateAt int
		var head, body, replyHead, replyBody []byte
		if err := rows.Scan(&i, &head, &body, &replyHead, &dateAt, &replyBody); err != nil {
			return err
		}
		e := events[i]
		e.Head, e.Body, e.ReplyHead, e.ReplyBody = head, body, restoreDate(replyHead, dateAt, e.Time), replyBody
		whole = append(whole, e)
		return nil
	}, `SELECT wanted.key, h.data, body.data, reply_head.data, e.reply_date, reply_body.data
		FROM json_each(?) wanted
		CROSS JOIN events e ON e.seq = wanted.value
		CROSS JOIN heads h ON h.id = e.head
		LEFT JOIN blobs body ON body.id = e.body
		LEFT JOIN blobs reply_head ON reply_head.id = e.reply_head
		LEFT JOIN blobs reply_body ON reply_body.id = e.reply_body`, db.JSONList(seqs))
	return whole, db.Wrap(err, "read the bytes of events")
}

// eventsBySeq may hold fewer events than were asked for, if some were removed meanwhile.
type eventsBySeq map[int64]*capture.Event

func indexBySeq(events []capture.Event) eventsBySeq {
	bySeq := make(eventsBySeq, len(events))
	for i := range events {
		bySeq[events[i].Seq] = &events[i]
	}
	return bySeq
}

func (s *Store) attachLists(ctx context.Context, events []capture.Event, seqs string, detail Detail) error {
	bySeq := indexBySeq(events)
	if err := s.attachSubmissions(ctx, bySeq, seqs, detail); err != nil {
		return err
	}
	for _, attach := range []func(context.Context, eventsBySeq, string) error{
		s.attachCredentials, s.attachHoneytokens, s.attachLeaks, s.attachFiles, s.attachGaps, s.attachRuns,
	} {
		if err := attach(ctx, bySeq, seqs); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) attachSubmissions(ctx context.Context, events eventsBySeq, seqs string, detail Detail) error {
	payloads := map[int64]*capture.Payload{}
	var ids []int64
	err := s.db.Each(ctx, func(rows *sql.Rows) error {
		var seq, id int64
		var field string
		if err := rows.Scan(&seq, &id, &field); err != nil {
			return err
		}
		if payloads[id] == nil {
			payloads[id] = new(capture.Payload)
			ids = append(ids, id)
		}
		if e := events[seq]; e != nil {
			e.Submissions = append(e.Submissions, capture.Submission{Field: field, Payload: payloads[id]})
		}
		return nil
	}, `SELECT ep.event, ep.payload, f.name
		FROM event_payloads ep CROSS JOIN fields f ON f.id = ep.field
		WHERE ep.event IN (SELECT value FROM json_each(?))
		ORDER BY ep.event, ep.position`, seqs)
	if err != nil {
		return err
	}
	loaded, err := s.Payloads(ctx, ids, detail)
	for _, p := range loaded {
		*payloads[p.id] = p.Payload
	}
	return err
}

// attachRows adds an item to an event for each row of a statement, which selects
// the event's sequence number and then the item's columns.
func attachRows[T any](
	ctx context.Context, s *Store, events eventsBySeq, columns func(*T) []any, add func(*capture.Event, T), statement,
	seqs string,
) error {
	return s.db.Each(ctx, func(rows *sql.Rows) error {
		var seq int64
		var item T
		if err := rows.Scan(append([]any{&seq}, columns(&item)...)...); err != nil {
			return err
		}
		if e := events[seq]; e != nil {
			add(e, item)
		}
		return nil
	}, statement, seqs)
}

func (s *Store) attachCredentials(ctx context.Context, events eventsBySeq, seqs string) error {
	return attachRows(ctx, s, events,
		func(c *capture.Credential) []any { return []any{&c.Kind, &c.Username, &c.Secret} },
		func(e *capture.Event, c capture.Credential) { e.Credentials = append(e.Credentials, c) },
		`SELECT ec.event, c.kind, c.username, c.secret
		FROM event_credentials ec CROSS JOIN credentials c ON c.id = ec.credential
		WHERE ec.event IN (SELECT value FROM json_each(?))
		ORDER BY ec.event, ec.credential`, seqs)
}
