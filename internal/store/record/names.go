package record

import (
	"context"
	"database/sql"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"antlion/internal/store/db"
)

// maxCandidates is how many matches of each kind an [AmbiguousError] names.
const maxCandidates = 5

// An AmbiguousError means that a prefix fits more than one id or hash.
type AmbiguousError struct {
	Prefix     string
	Candidates []Name // the first few
}

func (e *AmbiguousError) Error() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%q is ambiguous: give more characters. Its matches include", e.Prefix)
	for _, name := range e.Candidates {
		fmt.Fprintf(&b, "\n  %-7s  %s", name.Kind, name.Full)
	}
	return b.String()
}

// A Kind is what a [Name] names.
type Kind string

// The kinds.
const (
	KindEvent   Kind = "event"
	KindPayload Kind = "payload"
	KindFile    Kind = "file"
)

// A Name is an event's id, or a payload's or file's hash.
type Name struct {
	Kind Kind
	Full string
	row  int64
}

// namesBetween select the row and the name, given the bounds and a limit.
var namesBetween = map[Kind]string{
	KindEvent:   `SELECT seq, id FROM events WHERE id BETWEEN ? AND ? ORDER BY id LIMIT ?`,
	KindPayload: `SELECT id, sha256 FROM payloads WHERE sha256 BETWEEN ? AND ? ORDER BY sha256 LIMIT ?`,
	KindFile:    `SELECT id, sha256 FROM files WHERE sha256 BETWEEN ? AND ? ORDER BY sha256 LIMIT ?`,
}

// Resolve returns the event id or hash that starts with prefix, among some kinds or else all: the payload, if a file
// has the same bytes. It fails with [db.ErrNotFound] or an [AmbiguousError] unless there is exactly one.
func (s *Store) Resolve(ctx context.Context, prefix string, kinds ...Kind) (Name, error) {
	if len(kinds) == 0 {
		if kinds = []Kind{KindEvent}; !strings.Contains(prefix, "-") {
			kinds = append(kinds, KindPayload, KindFile)
		}
	}
	low, high, ok := HexRange(strings.ReplaceAll(prefix, "-", ""))
	if !ok {
		return Name{}, db.ErrNotFound
	}
	var names []Name
	for _, kind := range kinds {
		err := s.db.Each(ctx, func(rows *sql.Rows) error {
			var row int64
			var name []byte
			if err := rows.Scan(&row, &name); err != nil {
				return err
			}
			full := hex.EncodeToString(name)
			if kind == KindEvent {
				full = uuid.UUID(name).String()
			}
			if !slices.ContainsFunc(names, func(n Name) bool { return n.Full == full }) {
				names = append(names, Name{kind, full, row})
			}
			return nil
		}, namesBetween[kind], low, high, maxCandidates)
		if err != nil {
			return Name{}, fmt.Errorf("look up %s: %w", prefix, err)
		}
	}
	switch len(names) {
	case 0:
		return Name{}, db.ErrNotFound
	case 1:
		return names[0], nil
	}
	return Name{}, &AmbiguousError{prefix, names}
}

// HexRange returns the inclusive bounds of the ids and hashes that start with
// these hexadecimal digits.
func HexRange(digits string) (low, high []byte, ok bool) {
	const longest = 64
	if digits == "" || len(digits) > longest {
		return nil, nil, false
	}
	low, lowErr := hex.DecodeString(digits + strings.Repeat("0", len(digits)%2))
	high, highErr := hex.DecodeString(digits + strings.Repeat("f", longest-len(digits)))
	return low, high, lowErr == nil && highErr == nil
}

// RowOf returns the row of what n names. It is no field, because the type is public and rows are not.
func RowOf(n Name) int64 { return n.row }
