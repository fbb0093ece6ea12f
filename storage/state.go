package storage

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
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
	store   *Store
	persona string
}

// State returns the named persona's state.
func (s *Store) State(persona string) *State { return &State{s, persona} }

// Get returns the value stored under kind and key, or nil.
func (s *State) Get(ctx context.Context, kind, key string) ([]byte, error) {
	var value []byte
	err := s.store.db.QueryRowContext(ctx, `SELECT value FROM persona_state WHERE persona = ? AND kind = ? AND key = ?`,
		s.persona, kind, key).Scan(&value)
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return nil, fmt.Errorf("read %s %s: %w", s.persona, kind, err)
	}
	return value, nil
}

// List returns the values of this kind whose key starts with prefix, oldest first.
func (s *State) List(ctx context.Context, kind, prefix string) ([][]byte, error) {
	// No UTF-8 text holds the byte 0xff, so it sorts after every longer key.
	rows, err := s.store.db.QueryContext(ctx, `
		SELECT value FROM persona_state WHERE persona = ? AND kind = ? AND key >= ? AND key < ? ORDER BY id`,
		s.persona, kind, prefix, prefix+"\xff")
	if err != nil {
		return nil, fmt.Errorf("list %s %s: %w", s.persona, kind, err)
	}
	defer rows.Close()
	var values [][]byte
	for rows.Next() {
		var value []byte
		if err := rows.Scan(&value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}

// Size returns about the bytes that List would.
func (s *State) Size(ctx context.Context, kind, prefix string) (size int64, err error) {
	err = s.store.db.QueryRowContext(ctx, `
		SELECT ifnull(sum(size), 0) FROM persona_state WHERE persona = ? AND kind = ? AND key >= ? AND key < ?`,
		s.persona, kind, prefix, prefix+"\xff").Scan(&size)
	if err != nil {
		return 0, fmt.Errorf("measure %s %s: %w", s.persona, kind, err)
	}
	return size, nil
}

// Put stores or replaces a value, counting it against visitor's share.
func (s *State) Put(ctx context.Context, kind, key, visitor string, value []byte) error {
	err := s.store.write(ctx, func(tx *writeTx) error {
		var id int64
		if err := tx.queryRow(`
			INSERT INTO persona_state (persona, kind, key, visitor, size, value) VALUES (?, ?, ?, ?, ?, coalesce(?, x''))
			ON CONFLICT DO UPDATE SET visitor = excluded.visitor, size = excluded.size, value = excluded.value
			RETURNING id`, s.persona, kind, key, visitor, len(key)+len(value), value).Scan(&id); err != nil {
			return err
		}
		if err := tx.trimVisitorState(visitor, id); err != nil {
			return err
		}
		// Adding everything up takes milliseconds, too long to do for each small item.
		if id%64 != 0 && len(key)+len(value) < 16<<10 {
			return nil
		}
		return tx.trimAllState(id)
	})
	if err != nil {
		return fmt.Errorf("save %s %s: %w", s.persona, kind, err)
	}
	return nil
}

// Delete removes a value, if it is there.
func (s *State) Delete(ctx context.Context, kind, key string) error {
	return s.store.write(ctx, func(tx *writeTx) error {
		_, err := tx.exec(`DELETE FROM persona_state WHERE persona = ? AND kind = ? AND key = ?`, s.persona, kind, key)
		return err
	})
}

func (tx *writeTx) trimVisitorState(visitor string, keep int64) error {
	_, err := tx.exec(`
		DELETE FROM persona_state WHERE id != ?1 AND id IN (
			SELECT id FROM (
				SELECT id, row_number() OVER newest AS items, sum(size) OVER newest AS bytes
				FROM persona_state WHERE visitor = ?2 WINDOW newest AS (ORDER BY id = ?1 DESC, id DESC))
			WHERE items > ?3 OR bytes > ?4)`, keep, visitor, maxStateItemsPerVisitor, maxStateBytesPerVisitor)
	return err
}

func (tx *writeTx) trimAllState(keep int64) error {
	var items, bytes int64
	if err := tx.queryRow(`SELECT count(*), coalesce(sum(size), 0) FROM persona_state`).Scan(&items, &bytes); err != nil {
		return err
	}
	for ; items > maxStateItems || bytes > maxStateBytes; items-- {
		var size int64
		if err := tx.queryRow(`DELETE FROM persona_state WHERE id = (SELECT min(id) FROM persona_state WHERE id != ?) RETURNING size`, keep).Scan(&size); err != nil {
			return err
		}
		bytes -= size
	}
	return nil
}
