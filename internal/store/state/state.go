// Package state keeps what visitors create on a persona, such as accounts and keys.
package state

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"antlion/internal/store/db"
)

// What visitors may keep on the personas. Past a limit the oldest items go.
const (
	maxStateItemsPerVisitor = 256
	maxStateBytesPerVisitor = 8 << 20
	maxStateItems           = 20_000
	maxStateBytes           = 128 << 20
)

// State holds what visitors create on one persona. It is an emulators.State.
type State struct {
	db      *db.DB
	persona string
}

// New returns the named persona's state.
func New(d *db.DB, persona string) *State { return &State{d, persona} }

// Get returns the value stored under kind and key, or nil.
func (s *State) Get(ctx context.Context, kind, key string) ([]byte, error) {
	var value []byte
	err := s.db.Row(ctx, `SELECT value FROM persona_state WHERE persona = ? AND kind = ? AND key = ?`,
		s.persona, kind, key).Scan(&value)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, fmt.Errorf("read %s %s: %w", s.persona, kind, err)
	}
	return value, nil
}

// List returns the values of this kind whose key starts with prefix, oldest first.
func (s *State) List(ctx context.Context, kind, prefix string) ([][]byte, error) {
	// No UTF-8 text holds the byte 0xff, so it sorts after every longer key.
	var values [][]byte
	err := s.db.Each(ctx, db.Values(&values), `
		SELECT value FROM persona_state WHERE persona = ? AND kind = ? AND key >= ? AND key < ? ORDER BY id`,
		s.persona, kind, prefix, prefix+"\xff")
	return values, db.Wrap(err, "list %s %s", s.persona, kind)
}

// Size returns about the bytes that List would.
func (s *State) Size(ctx context.Context, kind, prefix string) (size int64, err error) {
	err = s.db.Row(ctx, `
		SELECT ifnull(sum(size), 0) FROM persona_state WHERE persona = ? AND kind = ? AND key >= ? AND key < ?`,
		s.persona, kind, prefix, prefix+"\xff").Scan(&size)
	return size, db.Wrap(err, "measure %s %s", s.persona, kind)
}

// Put stores or replaces a value, counting it against visitor's share.
func (s *State) Put(ctx context.Context, kind, key, visitor string, value []byte) error {
	err := s.db.Write(ctx, func(tx *db.Tx) error {
		var id int64
		if err := tx.Row(`
			INSERT INTO persona_state (persona, kind, key, visitor, size, value)
			VALUES (?, ?, ?, ?, ?, coalesce(?, x''))
			ON CONFLICT DO UPDATE SET visitor = excluded.visitor, size = excluded.size, value = excluded.value
			RETURNING id`, s.persona, kind, key, visitor, len(key)+len(value), value).Scan(&id); err != nil {
			return err
		}
		if err := trimVisitorState(tx, visitor, id); err != nil {
			return err
		}
		// Adding everything up takes milliseconds, too long to do for each small item.
		if id%64 != 0 && len(key)+len(value) < 16<<10 {
			return nil
		}
		return trimAllState(tx, id)
	})
	return db.Wrap(err, "save %s %s", s.persona, kind)
}

// Delete removes a value, if it is there.
func (s *State) Delete(ctx context.Context, kind, key string) error {
	return s.db.Exec(ctx, `DELETE FROM persona_state WHERE persona = ? AND kind = ? AND key = ?`, s.persona, kind, key)
}

func trimVisitorState(tx *db.Tx, visitor string, keep int64) error {
	return tx.Exec(`
		DELETE FROM persona_state WHERE id != ?1 AND id IN (
			SELECT id FROM (
				SELECT id, row_number() OVER newest AS items, sum(size) OVER newest AS bytes
				FROM persona_state WHERE visitor = ?2 WINDOW newest AS (ORDER BY id = ?1 DESC, id DESC))
			WHERE items > ?3 OR bytes > ?4)`, keep, visitor, maxStateItemsPerVisitor, maxStateBytesPerVisitor)
}

func trimAllState(tx *db.Tx, keep int64) error {
	var items, bytes int64
	if err := tx.Row(`SELECT count(*), coalesce(sum(size), 0) FROM persona_state`).Scan(&items, &bytes); err != nil {
		return err
	}
	for ; items > maxStateItems || bytes > maxStateBytes; items-- {
		var size int64
		if err := tx.Row(`DELETE FROM persona_state WHERE id = (SELECT min(id) FROM persona_state
			WHERE id != ?) RETURNING size`, keep).Scan(&size); err != nil {
			return err
		}
		bytes -= size
	}
	return nil
}
