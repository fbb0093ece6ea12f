package storage

import (
	"context"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"
)

// maxCandidates is how many matches of each kind an [AmbiguousError] names.
const maxCandidates = 5

// ErrNotFound means that nothing has the id or hash asked for.
var ErrNotFound = errors.New("not found")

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

// A namespace is a table whose rows are known by a hexadecimal name.
type namespace struct {
	kind    Kind
	between string // selects the row and the name, given the bounds and a limit
	format  func([]byte) string
}

var (
	eventNames = namespace{KindEvent,
		`SELECT seq, id FROM events WHERE id BETWEEN ? AND ? ORDER BY id LIMIT ?`,
		func(id []byte) string { return uuid.UUID(id).String() }}
	payloadNames = namespace{KindPayload,
		`SELECT id, sha256 FROM payloads WHERE sha256 BETWEEN ? AND ? ORDER BY sha256 LIMIT ?`,
		hex.EncodeToString}
	fileNames = namespace{KindFile,
		`SELECT id, sha256 FROM files WHERE sha256 BETWEEN ? AND ? ORDER BY sha256 LIMIT ?`,
		hex.EncodeToString}
)

// Resolve returns the event id or hash that starts with prefix: the payload, if
// a file has the same bytes. It
// fails with [ErrNotFound] or an [AmbiguousError] unless there is exactly one.
func (s *Store) Resolve(ctx context.Context, prefix string) (Name, error) {
	if strings.Contains(prefix, "-") {
		return s.findOne(ctx, prefix, eventNames)
	}
	return s.findOne(ctx, prefix, eventNames, payloadNames, fileNames)
}

func (s *Store) findOne(ctx context.Context, prefix string, spaces ...namespace) (Name, error) {
	low, high, ok := hexRange(strings.ReplaceAll(prefix, "-", ""))
	if !ok {
		return Name{}, ErrNotFound
	}
	var names []Name
	for _, space := range spaces {
		err := s.eachRow(ctx, func(rows *sql.Rows) error {
			var row int64
			var name []byte
			if err := rows.Scan(&row, &name); err != nil {
				return err
			}
			full := space.format(name)
			if !slices.ContainsFunc(names, func(n Name) bool { return n.Full == full }) {
				names = append(names, Name{space.kind, full, row})
			}
			return nil
		}, space.between, low, high, maxCandidates)
		if err != nil {
			return Name{}, fmt.Errorf("look up %s: %w", prefix, err)
		}
	}
	switch len(names) {
	case 0:
		return Name{}, ErrNotFound
	case 1:
		return names[0], nil
	}
	return Name{}, &AmbiguousError{prefix, names}
}

// hexRange returns the inclusive bounds of the ids and hashes that start with
// these hexadecimal digits.
func hexRange(digits string) (low, high []byte, ok bool) {
	const longest = 64
	if digits == "" || len(digits) > longest {
		return nil, nil, false
	}
	low, lowErr := hex.DecodeString(digits + strings.Repeat("0", len(digits)%2))
	high, highErr := hex.DecodeString(digits + strings.Repeat("f", longest-len(digits)))
	return low, high, lowErr == nil && highErr == nil
}
