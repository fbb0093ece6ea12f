package sensor

import (
	"context"
	"time"

	"antlion/capture"
	"antlion/internal/console"
	"antlion/internal/worker"
	"antlion/storage"
)

// crowdedCommit is the time between commits while requests queue for a worker.
const crowdedCommit = 20 * time.Millisecond

// An eventStore is the store as the recorder has it.
type eventStore struct {
	*storage.Store
	workers *worker.Pool
}

// SaveEvent keeps the operator's console cookie out of the events.
func (s eventStore) SaveEvent(ctx context.Context, e *capture.Event) error {
	e.Head = console.HideSessions(e.Head)
	// Busy workers let requests out one by one. A commit for each would take the CPU that they are short of.
	if s.workers.Crowded() {
		time.Sleep(time.Until(time.Now().Truncate(crowdedCommit).Add(crowdedCommit)))
	}
	return s.Store.SaveEvent(ctx, e)
}
