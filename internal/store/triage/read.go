package triage

import (
	"context"
	"database/sql"
	"encoding/hex"
	"fmt"
	"math"
	"net/netip"
	"strings"

	"antlion/capture"
	"antlion/internal/store/db"
	"antlion/internal/store/record"
)

// Triage is what is in force about a payload, a family or a source. A payload's
// includes its family's.
type Triage struct {
	Kind    string        `json:"kind"`
	Subject string        `json:"subject"`
	Tags    []TriageEntry `json:"tags"`
	Notes   []TriageEntry `json:"notes"`
	// Override is the one that counts, if there is any.
	Override *TriageEntry `json:"override"`
	// Labels name the address lists that hold a source.
	Labels []string `json:"labels"`
}

// A triageTarget is a subject's full name, and its key in triage_targets.
type triageTarget struct {
	name string
	key  any
	addr netip.Addr
}

func (s *Store) findTarget(ctx context.Context, kind, name string) (triageTarget, error) {
	name = strings.ToLower(strings.TrimSpace(name))
	switch kind {
	case AboutPayload:
		found, err := s.records.Resolve(ctx, name, record.KindPayload)
		if err != nil {
			return triageTarget{}, fmt.Errorf("payload %.64q: %w", name, err)
		}
		hash, err := hex.DecodeString(found.Full)
		return triageTarget{name: found.Full, key: hash}, err
	case AboutFamily:
		return s.findFamilyTarget(ctx, name)
	case AboutSource:
		addr, err := netip.ParseAddr(strings.Trim(strings.TrimSuffix(name, "/64"), "[]"))
		if err != nil {
			return triageTarget{}, refuseTriage("%.64q is not an address: a network belongs in an address list", name)
		}
		addr = addr.Unmap().WithZone("")
		key := db.AddrBytes(addr)
		if addr.Is6() {
			key = key[:8]
		}
		return triageTarget{capture.Visitor(addr), key, addr}, nil
	}
	return triageTarget{}, refuseTriage("the kind is payload, family or source, not %.40q", kind)
}

func (s *Store) findFamilyTarget(ctx context.Context, start string) (triageTarget, error) {
	var first, last string
	err := s.db.Row(ctx, `SELECT ifnull((SELECT min(family) FROM payloads WHERE family >= ?1 AND family < ?2), ''),
		ifnull((SELECT max(family) FROM payloads WHERE family >= ?1 AND family < ?2), '')`,
		start, start+"\xff").Scan(&first, &last)
	switch {
	case err != nil:
		return triageTarget{}, err
	case first == "" || start == "":
		return triageTarget{}, fmt.Errorf("family %.64q: %w", start, db.ErrNotFound)
	case first != start && first != last:
		return triageTarget{}, refuseTriage("family %q is ambiguous: it starts both %s and %s", start, first, last)
	}
	return triageTarget{name: first, key: first}, nil
}

// Of returns what is in force about a subject, named as for [Store.Add].
func (s *Store) Of(ctx context.Context, kind, subject string) (Triage, error) {
	target, err := s.findTarget(ctx, kind, subject)
	if err != nil {
		return Triage{}, err
	}
	about := db.Bind(`t.id IN (SELECT entry FROM triage_targets WHERE kind = ? AND key = ?)`, kind, target.key)
	switch kind {
	case AboutPayload:
		about = db.AnyOf(about, db.Bind(`t.id IN (SELECT entry FROM triage_targets
			WHERE kind = 'family' AND key = (SELECT family FROM payloads WHERE sha256 = ?))`, target.key))
	case AboutSource:
		about = db.AnyOf(about,
			db.Bind(ListsInForce+` AND (SELECT `+ListHoldsSource+` FROM (SELECT ? AS ip) s)`,
				db.AddrBytes(target.addr)))
	}
	entries, err := s.selectTriage(ctx, db.Compose("t.in_force AND %s ORDER BY t.id", about))
	t := Triage{Kind: kind, Subject: target.name, Tags: []TriageEntry{}, Notes: []TriageEntry{}, Labels: []string{}}
	for _, e := range entries {
		switch {
		case e.Action == TriageTag:
			t.Tags = append(t.Tags, e)
		case e.Action == TriageNote:
			t.Notes = append(t.Notes, e)
		case e.Action == TriageList:
			t.Labels = append(t.Labels, e.Subject)
		case t.Override == nil || t.Override.Kind != AboutPayload:
			t.Override = &e
		}
	}
	return t, err
}

// History returns up to limit entries older than before, newest first.
// Zero, for either, is no bound.
func (s *Store) History(ctx context.Context, before int64, limit int) ([]TriageEntry, error) {
	if before == 0 {
		before = math.MaxInt64
	}
	return s.selectTriage(ctx, db.Bind("t.id < ? ORDER BY t.id DESC LIMIT ?", before, db.OrAll(limit)))
}

// SavedSearches returns the searches in force, by name.
func (s *Store) SavedSearches(ctx context.Context) ([]TriageEntry, error) {
	return s.selectTriage(ctx, db.Bind("t.action = 'search' AND t.in_force = 1 ORDER BY t.subject COLLATE NOCASE"))
}

// AddressLists returns the lists in force, by label.
func (s *Store) AddressLists(ctx context.Context) ([]TriageEntry, error) {
	return s.selectTriage(ctx, db.Bind(ListsInForce+" ORDER BY t.subject"))
}

func (s *Store) triageEntry(ctx context.Context, id int64) (TriageEntry, error) {
	e, err := db.Only(s.selectTriage(ctx, db.Bind("t.id = ?", id)))
	if err != nil {
		return TriageEntry{}, fmt.Errorf("triage entry %d: %w", id, err)
	}
	return *e, nil
}

func (s *Store) selectTriage(ctx context.Context, where db.Clause) ([]TriageEntry, error) {
	return db.Rows(ctx, s.db, "triage", func(e *TriageEntry) []any {
		return []any{&e.ID, db.Time(&e.Time), &e.Author, &e.Action, &e.Kind, &e.Subject, &e.Value, &e.Reason,
			&e.InForce, db.OptionalTime(&e.UndoneAt), &e.UndoneBy, &e.UndoReason}
	}, `SELECT id, time, author, action, kind, subject, value, reason, in_force, undone_at, undone_by, undo_reason
		FROM triage t WHERE `+where.Text, where.Args...)
}

// Rulings say where people have overruled the classifier, with [RuledHarmless]
// or [RuledExploit]. What they have not ruled on is absent.
type Rulings struct {
	Sources  map[netip.Addr]string
	Payloads map[capture.Hash]string
}

// Rulings is for whatever publishes exploits, and decides as alerts do. A payload's
// own override comes before its family's. A source on an address list is
// harmless, unless it has an override.
func (s *Store) Rulings(ctx context.Context, sources []netip.Addr, payloads []capture.Hash) (r Rulings, err error) {
	r.Sources, err = rulingsOn(ctx, s, sources, db.AddrBytes, `SELECT `+SourceRuling+` FROM (SELECT ? AS ip) s`)
	if err == nil {
		r.Payloads, err = rulingsOn(ctx, s, payloads, func(h capture.Hash) []byte { return h[:] },
			`SELECT (SELECT `+PayloadRuling+` FROM payloads p WHERE p.sha256 = ?)`)
	}
	return r, db.Wrap(err, "read rulings")
}

func rulingsOn[K comparable](
	ctx context.Context, s *Store, subjects []K, key func(K) []byte, statement string,
) (map[K]string, error) {
	stmt, err := s.db.Readers.PrepareContext(ctx, statement)
	if err != nil {
		return nil, err
	}
	defer stmt.Close()
	rulings := map[K]string{}
	for _, subject := range subjects {
		var ruling sql.NullString
		if err := stmt.QueryRowContext(ctx, key(subject)).Scan(&ruling); err != nil {
			return nil, err
		}
		if ruling.Valid {
			rulings[subject] = ruling.String
		}
	}
	return rulings, nil
}
