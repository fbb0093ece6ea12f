package search

import (
	"bytes"
	"context"
	"database/sql"
	"time"

	"antlion/capture"
	"antlion/internal/store/db"
	"antlion/internal/store/record"
)

const (
	// timelineWindow is how many events are looked at from each end of a visit.
	timelineWindow = 2_000
	// A timeline keeps endSteps at each end, and middleExploits from between them.
	endSteps       = 50
	middleExploits = 100
	// maxStepReply is how much of a reply a step holds. Once a timeline holds
	// maxTimelineReplies in all, each further step holds only minStepReply.
	maxStepReply       = 512 << 10
	minStepReply       = 16 << 10
	maxTimelineReplies = 8 << 20
	// maxComparedLine is the longest request line that is compared as text.
	// A longer one repeats only with its whole head.
	maxComparedLine = 1024
)

// A Step is a request in a visit, and those that directly repeated it.
type Step struct {
	// Event is the first of them. Of the raw bytes it has only ReplyBody.
	Event    capture.Event
	Count    int
	LastSeen time.Time
	// Omitted counts the events between the step before and this one.
	Omitted int

	exploit bool
}

// Timeline returns a visit's steps in order of time. Of a long visit it returns
// the beginning, the end, and the first exploits between them.
func (s *Store) Timeline(ctx context.Context, v *Visit) ([]Step, error) {
	start := v.Events
	if start > 2*timelineWindow {
		start = timelineWindow
	}
	steps, err := s.foldEvents(ctx, v.ID, 0, start)
	if err == nil && start < v.Events {
		var end []Step
		if end, err = s.foldEvents(ctx, v.ID, v.Events-timelineWindow, timelineWindow); len(end) > 0 {
			end[0].Omitted = v.Events - 2*timelineWindow
		}
		steps = append(steps, end...)
	}
	if err == nil {
		steps = thin(steps)
		err = s.fillSteps(ctx, steps)
	}
	return steps, db.Wrap(err, "read visit %s", v.ID)
}

// foldEvents reads no more of each event than tells it from the one before.
func (s *Store) foldEvents(ctx context.Context, visit capture.VisitID, offset, limit int) (steps []Step, err error) {
	var previous string
	err = s.db.Each(ctx, func(rows *sql.Rows) error {
		var likeness string
		next := Step{Count: 1}
		if err := rows.Scan(&next.Event.Seq, db.Time(&next.LastSeen), &next.exploit, &likeness); err != nil {
			return err
		}
		if last := len(steps) - 1; likeness == previous {
			steps[last].Count++
			steps[last].LastSeen = next.LastSeen
		} else {
			steps = append(steps, next)
		}
		previous = likeness
		return nil
	}, selectLikenesses, capture.Exploit, maxComparedLine, visit, limit, offset)
	return steps, err
}

// Replies are not compared, since most hold a fresh id or the time.
const selectLikenesses = `
	SELECT e.seq, e.time, o.verdict = ?,
		json_array(e.listener, e.body, e.status, e.outcome,
			(SELECT group_concat(payload) FROM event_payloads WHERE event = e.seq),
			(SELECT group_concat(credential) FROM event_credentials WHERE event = e.seq),
			(SELECT group_concat(honeytoken) FROM event_honeytokens WHERE event = e.seq),
			(SELECT group_concat(file) FROM event_files WHERE event = e.seq))
		|| iif(octet_length(h.method) + octet_length(h.target) > ?, e.head, h.method || ' ' || h.target)
	FROM events e
	CROSS JOIN heads h ON h.id = e.head
	CROSS JOIN outcomes o ON o.id = e.outcome
	WHERE e.seq IN (SELECT seq FROM events WHERE visit = ? ORDER BY time, seq LIMIT ? OFFSET ?)
	ORDER BY e.time, e.seq`

func thin(steps []Step) (kept []Step) {
	if len(steps) <= 2*endSteps+middleExploits {
		return steps
	}
	omitted, room := 0, middleExploits
	for i, step := range steps {
		if endSteps <= i && i < len(steps)-endSteps {
			if !step.exploit || room == 0 {
				omitted += step.Omitted + step.Count
				continue
			}
			room--
		}
		step.Omitted, omitted = step.Omitted+omitted, 0
		kept = append(kept, step)
	}
	return kept
}

func (s *Store) fillSteps(ctx context.Context, steps []Step) error {
	seqs, bySeq := make([]int64, len(steps)), map[int64]*capture.Event{}
	for i := range steps {
		seqs[i] = steps[i].Event.Seq
		bySeq[seqs[i]] = &steps[i].Event
	}
	events, err := s.records.Events(ctx, seqs, record.WithoutText)
	if err != nil {
		return err
	}
	for _, e := range events {
		*bySeq[e.Seq] = e
	}
	room := maxTimelineReplies
	return s.db.Each(ctx, func(rows *sql.Rows) error {
		var seq int64
		var body sql.RawBytes
		if err := rows.Scan(&seq, &body); err != nil {
			return err
		}
		body = body[:min(len(body), max(room, minStepReply))]
		room -= len(body)
		bySeq[seq].ReplyBody = bytes.Clone(body)
		return nil
	}, `SELECT e.seq, substr(b.data, 1, ?) FROM json_each(?) wanted
		CROSS JOIN events e ON e.seq = wanted.value CROSS JOIN blobs b ON b.id = e.reply_body`,
		maxStepReply, db.JSONList(seqs))
}

// StepPayloadStarts returns the first size bytes of each payload in a timeline.
func (s *Store) StepPayloadStarts(ctx context.Context, steps []Step, size int) (map[capture.Hash]string, error) {
	var seqs []int64
	for _, step := range steps {
		seqs = append(seqs, step.Event.Seq)
	}
	found, err := db.Rows(ctx, s.db, "a visit's payloads", func(p *capture.Payload) []any {
		return []any{db.Hash(&p.Hash), &p.Text}
	}, `SELECT p.sha256, ifnull(substr(t.text, 1, ?), '') FROM payloads p CROSS JOIN payload_texts t
			ON t.payload = p.id
		WHERE p.id IN (SELECT payload FROM event_payloads WHERE event IN (SELECT value FROM json_each(?)))`,
		size, db.JSONList(seqs))
	starts := map[capture.Hash]string{}
	for _, p := range found {
		starts[p.Hash] = p.Text
	}
	return starts, err
}
