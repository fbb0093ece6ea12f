package search

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/netip"

	"antlion/capture"
	"antlion/internal/store/db"
)

const (
	// maxSharers is how many other sources can share something before it says little about any of them.
	maxSharers = 20
	// sharerWindow is how many addresses are looked at to find that many visitors.
	sharerWindow = 1000
	// runWindow is how many of the events whose runs name an indicator are looked at for their addresses.
	runWindow = 5000
	// tieWindow is how many of a source's newest payloads, events and honeytokens are
	// looked at, and maxTiesOfKind how many things of each kind are taken from them.
	tieWindow     = 1000
	maxTiesOfKind = 50
)

// A TieKind says how other sources share something with a source.
type TieKind string

// The kinds, the strongest evidence first.
const (
	TieUsedItsToken  TieKind = "used_its_honeytoken"      // they used a honeytoken that it was given
	TieWasGivenToken TieKind = "was_given_its_honeytoken" // they were given one that it used
	TieUsedSameToken TieKind = "used_same_honeytoken"
	TieIndicator     TieKind = "indicator"
	TieFamily        TieKind = "family"
)

// A Tie is a honeytoken, indicator or family that a source shares with others.
type Tie struct {
	Kind  TieKind
	Value string
	// Common says that too many share it for that to tie them. Others is then empty.
	Common bool
	Others []netip.Addr
}

// A tieSearch finds the things of one kind that a source has, and then who else has each.
type tieSearch struct {
	kind TieKind
	// own takes the source, tieWindow and a limit; others takes the source, a value and a limit.
	own, others string
	// byVisitor says that the source is named as a visitor rather than by address.
	byVisitor bool
}

// tokenTies pairs a source's part in a honeytoken with that of others: "0" was given it, "1" used it.
func tokenTies(kind TieKind, its, theirs string) tieSearch {
	return tieSearch{kind,
		`SELECT t.value FROM (SELECT honeytoken, used FROM honeytoken_holders WHERE visitor = ?1 ORDER BY time DESC
			LIMIT ?2) own
		CROSS JOIN honeytokens t ON t.id = own.honeytoken
		WHERE own.used = ` + its + ` AND EXISTS (
			SELECT 1 FROM honeytoken_holders WHERE honeytoken = t.id AND used = ` + theirs + ` AND visitor != ?1)
			LIMIT ?3`,
		`SELECT s.ip FROM honeytoken_holders h CROSS JOIN events e ON e.seq = h.event CROSS JOIN sources s
			ON s.id = e.source
		WHERE h.visitor != ?1 AND h.honeytoken = (SELECT id FROM honeytokens WHERE value = ?2) AND h.used = ` + theirs +
			` LIMIT ?3`,
		true}
}

const newestPayloadsOfAddress = `(SELECT payload FROM address_payloads WHERE ip = ?1 ORDER BY payload DESC
	LIMIT ?2) own`

const newestRunsOfAddress = `SELECT DISTINCT run FROM (
		SELECT seq FROM events WHERE source IN (SELECT id FROM sources WHERE ip = ?1) ORDER BY seq DESC LIMIT ?2)
	CROSS JOIN event_runs ON event = seq`

var eventsWhoseRunNames = fmt.Sprint(`SELECT event FROM run_indicators CROSS JOIN event_runs USING (run)
	WHERE value = ?2 ORDER BY run DESC, event DESC LIMIT `, runWindow)

var tieSearches = []tieSearch{
	tokenTies(TieUsedItsToken, "0", "1"),
	tokenTies(TieWasGivenToken, "1", "0"),
	tokenTies(TieUsedSameToken, "1", "1"),
	{kind: TieIndicator,
		own: `SELECT DISTINCT value FROM (
			SELECT l.value FROM ` + newestPayloadsOfAddress + `
			CROSS JOIN payload_labels l ON l.payload = own.payload WHERE +l.kind = 'indicator'
			UNION ALL SELECT value FROM (` + newestRunsOfAddress + `) CROSS JOIN run_indicators USING (run)) LIMIT ?3`,
		others: `SELECT DISTINCT ip FROM (
			SELECT a.ip FROM payload_labels l CROSS JOIN address_payloads a ON a.payload = l.payload
			WHERE l.kind = 'indicator' AND l.value = ?2
			UNION ALL SELECT s.ip FROM (` + eventsWhoseRunNames + `) CROSS JOIN events e ON e.seq = event
			CROSS JOIN sources s ON s.id = e.source) WHERE ip != ?1 LIMIT ?3`},
	{kind: TieFamily,
		own: `SELECT DISTINCT p.family FROM ` + newestPayloadsOfAddress + `
			CROSS JOIN payloads p ON p.id = own.payload WHERE p.family != '' LIMIT ?3`,
		others: `SELECT DISTINCT a.ip FROM payloads p CROSS JOIN address_payloads a ON a.payload = p.id
			WHERE a.ip != ?1 AND p.family = ?2 LIMIT ?3`},
}

// Ties returns what addr shares with other sources, in the order of the kinds.
func (s *Store) Ties(ctx context.Context, addr netip.Addr) (ties []Tie, err error) {
	s.rollups.CatchUp(ctx)
	for _, search := range tieSearches {
		var source any = db.AddrBytes(addr)
		if search.byVisitor {
			source = capture.Visitor(addr)
		}
		values, err := db.Rows(ctx, s.db, "what a source has", func(v *string) []any {
			return []any{v}
		}, search.own, source, tieWindow, maxTiesOfKind)
		if err != nil {
			return nil, err
		}
		for _, value := range values {
			others, err := s.sharers(ctx, search.others, source, value)
			switch {
			case err != nil:
				return nil, err
			case len(others) > maxSharers:
				ties = append(ties, Tie{Kind: search.kind, Value: value, Common: true})
			case len(others) > 0:
				ties = append(ties, Tie{Kind: search.kind, Value: value, Others: others})
			}
		}
	}
	return ties, nil
}

var errEnoughSharers = errors.New("enough sharers")

// sharers returns the addresses that a tie's statement finds. If they are more
// than maxSharers it returns one for each visitor, up to one too many, so that
// a visitor who moves about in a /64 cannot make what it sends look common.
func (s *Store) sharers(ctx context.Context, statement string, source any, value string) ([]netip.Addr, error) {
	var all, apart []netip.Addr
	visitors := map[string]bool{}
	err := s.db.Each(ctx, func(rows *sql.Rows) error {
		var addr netip.Addr
		if err := rows.Scan(db.Addr(&addr)); err != nil {
			return err
		}
		all = append(all, addr)
		if visitor := capture.Visitor(addr); !visitors[visitor] {
			visitors[visitor], apart = true, append(apart, addr)
		}
		if len(apart) > maxSharers {
			return errEnoughSharers
		}
		return nil
	}, statement, source, value, sharerWindow)
	if err != nil && !errors.Is(err, errEnoughSharers) {
		return nil, fmt.Errorf("read tied sources: %w", err)
	}
	if len(all) > maxSharers {
		return apart, nil
	}
	return all, nil
}
