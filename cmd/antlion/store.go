package main

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"antlion/internal/ops/backup"
	"antlion/internal/view"
	"antlion/internal/worker"
	"antlion/storage"
)

// readStore runs read on the command's data folder and flushes what it printed.
// A reader that stops early, as head does, is no error.
func readStore(cmd *cobra.Command, read func(*storage.Store, *view.Screen) error) error {
	dir, err := dataDir(cmd)
	if err != nil {
		return err
	}
	store, err := storage.OpenReadOnly(cmd.Context(), dir)
	if err != nil && backup.IsReadOnly(dir) {
		if dir, err = scratchCopy(cmd, dir); err != nil {
			return err
		}
		defer os.RemoveAll(dir)
		store, err = storage.OpenReadOnly(cmd.Context(), dir)
	}
	if err != nil {
		return err
	}
	defer store.Close()
	signal.Ignore(syscall.SIGPIPE)
	screen := view.NewScreen(cmd.OutOrStdout())
	scope, err := store.Parts().Sensors.Scope(cmd.Context())
	if screen.Sensors = scope.Several; err == nil {
		err = read(store, screen)
	}
	if err == nil {
		err = screen.Flush()
	}
	if errors.Is(err, syscall.EPIPE) {
		return nil
	}
	return ifInterrupted(cmd, store.Explain(err), "interrupted")
}

// ifInterrupted replaces the error of a command that a signal has stopped.
func ifInterrupted(cmd *cobra.Command, err error, message string) error {
	if err != nil && cmd.Context().Err() != nil {
		return errors.New(message)
	}
	return err
}

// changeStore runs change on the command's data folder, which a running sensor may have open.
func changeStore(cmd *cobra.Command, change func(*storage.Store) error) error {
	dir, err := dataDir(cmd)
	if err != nil {
		return err
	}
	store, err := storage.OpenForUpkeep(cmd.Context(), dir)
	if err != nil {
		return err
	}
	return errors.Join(store.Explain(change(store)), store.Close())
}

// scratchCopy copies the database in dir to a temporary folder, which the caller removes.
func scratchCopy(cmd *cobra.Command, dir string) (string, error) {
	scratch, err := backup.ScratchCopy(dir)
	if err == nil {
		cmd.PrintErrf("%s is read-only, so this reads a temporary copy of its database.\n", dir)
	}
	return scratch, err
}

// startWorkers is for a command that reads stored texts. Its pool shares with the
// folder's sensor which of them have ended a worker. The workers end with the process.
func startWorkers(ctx context.Context, store *storage.Store, size int) error {
	pool, err := worker.Start(worker.Config{Size: size, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	return pool.Remember(ctx, store.State(worker.ShelfName))
}
