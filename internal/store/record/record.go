// Package record writes and reads the facts: events, their payloads and their visits.
// All that is committed before a reply leaves is here. Whatever can be derived from it follows later, in rollup.
package record

import (
	"antlion/capture"
	"antlion/internal/store/db"
)

// A Store holds events and payloads.
type Store struct {
	db    *db.DB
	hooks Hooks
}

// New returns the events of a database.
func New(d *db.DB, hooks Hooks) *Store { return &Store{d, hooks} }

// Hooks let other packages keep their tables in step when a stored fact changes, in the same transaction.
// A new event or payload calls none.
type Hooks struct {
	// BeforeReanalysis runs while the payload still has its old labels, and AfterReanalysis once it has the new.
	BeforeReanalysis, AfterReanalysis []func(*db.Tx, Reanalysis) error
	// ReplyReplaced runs before an event gets another body for its reply. Zero is no body.
	ReplyReplaced func(tx *db.Tx, seq, oldBlob, newBlob int64) error
}

// A Reanalysis is a stored payload's change to a newer analysis.
type Reanalysis struct {
	ID                int64
	Hash              capture.Hash
	Version           int
	OldFamily, Family string
}

// Changed returns a channel that is closed when this process next commits an event.
func (s *Store) Changed() <-chan struct{} { return s.db.NewEvents.Next() }
