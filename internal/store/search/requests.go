package search

import (
	"context"
	"database/sql"

	"antlion/capture"
	"antlion/internal/store/db"
	"antlion/internal/store/triage"
)

// An Annex is the part of an event that [Store.EventsBetween] leaves out and an export needs.
type Annex struct {
	// Head and Body are the start of the request's bytes, and BodySize the length of all its body.
	Head, Body []byte
	BodySize   int
	// SourceRuling and PayloadRulings are as in [Rulings].
	SourceRuling   string
	PayloadRulings map[capture.Hash]string
}

// RequestsAndRulings returns them for a page of events, by sequence number. It cuts heads and bodies at size bytes.
func (s *Store) RequestsAndRulings(ctx context.Context, seqs []int64, size int) (map[int64]Annex, error) {
	annexes, list := make(map[int64]Annex, len(seqs)), db.JSONList(seqs)
	err := s.db.Each(ctx, func(rows *sql.Rows) error {
		var seq int64
		var a Annex
		err := rows.Scan(&seq, &a.Head, &a.Body, &a.BodySize, &a.SourceRuling)
		annexes[seq] = a
		return err
	}, `SELECT e.seq, substr(h.data, 1, ?2), substr(b.data, 1, ?2), ifnull(length(b.data), 0),
		ifnull(`+triage.SourceRuling+`, '')
		FROM json_each(?1) wanted
		CROSS JOIN events e ON e.seq = wanted.value
		CROSS JOIN sources s ON s.id = e.source
		CROSS JOIN heads h ON h.id = e.head
		LEFT JOIN blobs b ON b.id = e.body`, list, size)
	if err == nil {
		err = s.db.Each(ctx, func(rows *sql.Rows) error {
			var seq int64
			var hash capture.Hash
			var ruling string
			err := rows.Scan(&seq, db.Hash(&hash), &ruling)
			a := annexes[seq]
			if a.PayloadRulings == nil {
				a.PayloadRulings = map[capture.Hash]string{}
			}
			a.PayloadRulings[hash] = ruling
			annexes[seq] = a
			return err
		}, `SELECT ep.event, p.sha256, `+triage.PayloadRuling+` AS ruling
			FROM json_each(?) wanted
			CROSS JOIN event_payloads ep ON ep.event = wanted.value
			CROSS JOIN payloads p ON p.id = ep.payload
			WHERE ruling IS NOT NULL`, list)
	}
	return annexes, db.Wrap(err, "read requests and rulings")
}
