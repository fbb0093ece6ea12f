package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"antlion/internal/ops/backup"
)

// databaseFiles are the database and its write-ahead log, which holds the latest events.
var databaseFiles = []string{"antlion.db", "antlion.db-wal"}

// isReadOnly reports whether dir has a database that cannot be written, or written beside.
// It must not run while the database is open, since closing a file drops its locks.
func isReadOnly(dir string) bool {
	f, err := os.OpenFile(filepath.Join(dir, databaseFiles[0]), os.O_WRONLY, 0)
	if err == nil {
		_ = f.Close()
		if f, err = os.CreateTemp(dir, ".writable-"); err == nil {
			_, _ = f.Close(), os.Remove(f.Name())
		}
	}
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}

// scratchCopy copies the database in dir to a temporary folder, which the caller removes.
func scratchCopy(cmd *cobra.Command, dir string) (string, error) {
	scratch, err := silentScratchCopy(dir)
	if err == nil {
		cmd.PrintErrf("%s is read-only, so this reads a temporary copy of its database.\n", dir)
	}
	return scratch, err
}

func silentScratchCopy(dir string) (string, error) {
	scratch, err := os.MkdirTemp("", "antlion-copy-")
	if err == nil {
		err = copyDatabase(scratch, dir)
	}
	if err != nil {
		_ = os.RemoveAll(scratch)
		return "", fmt.Errorf("%s cannot be written, and a temporary copy failed: %w", dir, err)
	}
	return scratch, nil
}

func copyDatabase(to, from string) error {
	database := filepath.Join(from, databaseFiles[0])
	before, err := os.Stat(database)
	if err != nil {
		return err
	}
	for _, name := range databaseFiles {
		if err := backup.CopyFile(filepath.Join(to, name), filepath.Join(from, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	after, err := os.Stat(database)
	if err == nil && !after.ModTime().Equal(before.ModTime()) {
		return errors.New("a sensor is writing to it: run this as the sensor's user")
	}
	return err
}
