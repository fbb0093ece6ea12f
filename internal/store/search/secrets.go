package search

import (
	"context"
	"database/sql"
	"fmt"
	"net/netip"
	"time"

	"github.com/google/uuid"

	"antlion/capture"
	"antlion/internal/store/db"
	"antlion/internal/store/record"
)

// HoneytokensAfter passes each honeytoken that was stored after a position to
// visit, which must not use the store. It returns the next position; the first is zero.
// made says that the token is a key or account that a visitor made with a stolen one.
func (s *Store) HoneytokensAfter(
	ctx context.Context, position int64, visit func(token string, made bool),
) (int64, error) {
	err := s.db.Each(ctx, func(rows *sql.Rows) error {
		var token string
		var made bool
		if err := rows.Scan(&position, &token, &made); err != nil {
			return err
		}
		visit(token, made)
		return nil
	}, `SELECT id, value, made_with IS NOT NULL FROM honeytokens WHERE id > ? ORDER BY id`, position)
	return position, db.Wrap(err, "read honeytokens")
}

// EachCarrier passes on the distinct heads and offered keys of the requests that
// carried a payload. Neither function may use the store.
func (s *Store) EachCarrier(ctx context.Context, payload capture.Hash, head, key func(string)) error {
	const carriers = `SELECT event FROM event_payloads WHERE payload = (SELECT id FROM payloads WHERE sha256 = ?1)`
	err := s.db.Each(ctx, func(rows *sql.Rows) error {
		var isHead bool
		var text string
		if err := rows.Scan(&isHead, &text); err != nil {
			return err
		}
		if isHead {
			head(text)
		} else {
			key(text)
		}
		return nil
	}, `SELECT 1, data FROM heads WHERE id IN (SELECT head FROM events WHERE seq IN (`+carriers+`))
		UNION ALL
		SELECT 0, secret FROM credentials WHERE id IN (SELECT credential FROM event_credentials
		WHERE event IN (`+carriers+`))`, payload[:])
	return db.Wrap(err, "read the requests that carried payload %s", payload)
}

// maxMadeKeys bounds the keys made with one token whose uses are listed with its own.
const maxMadeKeys = 1000

// A TokenUse is the first time that a visitor brought a honeytoken back.
type TokenUse struct {
	Token  string
	Event  uuid.UUID
	Time   time.Time
	Source netip.Addr
	// Leak is the event that the use is linked to, or zero.
	Leak uuid.UUID
	// MadeKey, if set, is what came back in place of Token: a key or account made with it.
	MadeKey string
}

// TokenUses returns who has used the honeytokens that e gave away: for each
// token, the first limit visitors to start using it, or a key made with it, after e.
func (s *Store) TokenUses(ctx context.Context, e *capture.Event, limit int) (uses []TokenUse, err error) {
	for _, token := range e.TokensIssued {
		err := s.db.Each(ctx, func(rows *sql.Rows) error {
			use := TokenUse{Token: token}
			err := rows.Scan(&use.Event, db.Time(&use.Time), db.Addr(&use.Source), &use.Leak, &use.MadeKey)
			uses = append(uses, use)
			return err
		}, `SELECT e.id, e.time, s.ip, (SELECT id FROM events WHERE seq = eh.leak AND t.value = ?1),
				iif(t.value = ?1, '', t.value)
			FROM (SELECT id, value FROM honeytokens WHERE value = ?1 OR made_with = ?1 LIMIT ?6) t
			CROSS JOIN honeytoken_holders h ON h.honeytoken = t.id
			CROSS JOIN event_honeytokens eh USING (event, honeytoken, used)
			CROSS JOIN events e ON e.seq = h.event
			CROSS JOIN sources s ON s.id = e.source
			WHERE h.used = 1 AND h.time >= ?2 - ?3
				AND (h.time >= ?2 OR eh.leak = ?4) -- another sensor's clock may be behind
			ORDER BY h.time LIMIT ?5`, token, e.Time.UnixMicro(), record.MaxClockError, e.Seq, limit, maxMadeKeys)
		if err != nil {
			return nil, fmt.Errorf("read the uses of honeytokens: %w", err)
		}
	}
	return uses, nil
}
