package main

import (
	"context"
	"log/slog"

	"antlion/internal/worker"
	"antlion/storage"
)

// startWorkers is for a command that reads stored texts. Its pool shares with the
// folder's sensor which of them have ended a worker. The workers end with the process.
func startWorkers(ctx context.Context, store *storage.Store, size int) error {
	pool, err := worker.Start(worker.Config{Size: size, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	return pool.Remember(ctx, store.State(worker.ShelfName))
}
