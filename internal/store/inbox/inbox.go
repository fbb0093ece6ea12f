// Package inbox is a collector's store: its place in the stream, the parts of large events, and what it set aside.
package inbox

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"antlion/internal/store/db"
)

// A Store holds a collector's progress and messages.
type Store struct{ db *db.DB }

// New returns those of a database.
func New(d *db.DB) *Store { return &Store{d} }

// A StreamPlace is how far a collector has read its stream. It is kept with the
// events, so a restored folder goes back with them.
type StreamPlace struct {
	// Created tells a stream from an earlier one of the same name.
	Created time.Time `json:"created"`
	// Seq and Time are those of the last message that was dealt with.
	Seq  uint64    `json:"seq"`
	Time time.Time `json:"time"`
	// Tries counts the attempts at the next message that never came to an end.
	Tries int `json:"tries"`
	// Doubt is the last message of a batch that the collector died in more than once.
	Doubt uint64 `json:"doubt"`
}

// Place is zero in a folder that has collected nothing.
func (s *Store) Place(ctx context.Context) (p StreamPlace, err error) {
	err = s.db.Row(ctx, `SELECT value FROM meta WHERE key = 'stream'`).Scan(db.JSON(&p))
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return p, fmt.Errorf("read the place in the stream: %w", err)
	}
	return p, nil
}

// SavePlace replaces it.
func (s *Store) SavePlace(ctx context.Context, p StreamPlace) error {
	return db.Wrap(s.db.Write(ctx, p.save), "save the place in the stream")
}

func (p StreamPlace) save(tx *db.Tx) error {
	encoded, err := json.Marshal(p)
	if err == nil {
		err = tx.Exec(`INSERT OR REPLACE INTO meta (key, value) VALUES ('stream', ?)`, encoded)
	}
	return err
}

// A Settlement is what remains to be written of a batch once its events are stored.
type Settlement struct {
	Place StreamPlace
	// Joined are the staged events that are now stored, and Unjoinable those that never will be.
	Joined, Unjoinable []Whole
	Rejected           []Rejection
}

// Settle commits all of b or nothing, and holds the staged parts within their
// bounds. It returns what it set aside, parts that it gave up on included.
func (s *Store) Settle(ctx context.Context, b Settlement) (rejected []Rejection, err error) {
	err = s.db.Write(ctx, func(tx *db.Tx) (err error) {
		for _, w := range b.Joined {
			if err := markJoined(tx, w, b.Place.Time); err != nil {
				return err
			}
		}
		for _, w := range b.Unjoinable {
			if err := unstage(tx, w); err != nil {
				return err
			}
		}
		if rejected, err = trimStaged(tx, b.Place.Time); err != nil {
			return err
		}
		rejected = append(rejected, b.Rejected...)
		if err := reject(tx, rejected); err != nil {
			return err
		}
		return b.Place.save(tx)
	})
	return rejected, db.Wrap(err, "save the place in the stream")
}
