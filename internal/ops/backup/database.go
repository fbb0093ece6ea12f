package backup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"antlion/storage"
)

// DatabaseFiles are the database and its write-ahead log, which holds the latest events.
var DatabaseFiles = []string{"antlion.db", "antlion.db-wal"}

// IsReadOnly reports whether dir has a database that cannot be written, or written beside.
// It must not run while the database is open, since closing a file drops its locks.
func IsReadOnly(dir string) bool {
	f, err := os.OpenFile(filepath.Join(dir, DatabaseFiles[0]), os.O_WRONLY, 0)
	if err == nil {
		_ = f.Close()
		if f, err = os.CreateTemp(dir, ".writable-"); err == nil {
			_, _ = f.Close(), os.Remove(f.Name())
		}
	}
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
}

// ScratchCopy copies the database of a read-only folder to a temporary one, which the caller removes.
func ScratchCopy(dir string) (string, error) {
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
	database := filepath.Join(from, DatabaseFiles[0])
	before, err := os.Stat(database)
	if err != nil {
		return err
	}
	for _, name := range DatabaseFiles {
		err := CopyFile(filepath.Join(to, name), filepath.Join(from, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	after, err := os.Stat(database)
	if err == nil && !after.ModTime().Equal(before.ModTime()) {
		return errors.New("a sensor is writing to it: run this as the sensor's user")
	}
	return err
}

// CheckImportable refuses a folder that has no database, or that has the one of data.
func CheckImportable(from, data string) error {
	if info, err := os.Stat(from); err != nil {
		return err
	} else if !info.IsDir() {
		return fmt.Errorf("%s is not a folder: name the one that holds %s", from, DatabaseFiles[0])
	}
	for i, name := range DatabaseFiles {
		info, err := os.Stat(filepath.Join(from, name))
		own, _ := os.Stat(filepath.Join(data, name))
		switch missing := errors.Is(err, fs.ErrNotExist); {
		case missing && i == 0:
			return fmt.Errorf("no database in %s: name a sensor's data folder or backup", from)
		case missing:
		case err != nil:
			return err
		case !info.Mode().IsRegular():
			return fmt.Errorf("%s is not a regular file", filepath.Join(from, name))
		case os.SameFile(info, own):
			return fmt.Errorf("cannot import %s into itself: name the folder to merge it into with --data", from)
		}
	}
	return nil
}

// Snapshot copies another sensor's database and leaves its folder as it is. One that nobody has
// open is copied as plain files, since SQLite would leave files of its own beside it.
func Snapshot(ctx context.Context, to, from string) error {
	if !isOpen(from) {
		return copyDatabase(to, from)
	}
	_, err := storage.CopyDatabase(ctx, to, from, func(int64, int64) {})
	return err
}

// isOpen looks for the lock that each SQLite connection holds on the log's index.
func isOpen(dir string) bool {
	index, err := os.OpenFile(filepath.Join(dir, DatabaseFiles[0]+"-shm"), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer index.Close()
	lock := syscall.Flock_t{Type: syscall.F_WRLCK}
	return syscall.FcntlFlock(index.Fd(), syscall.F_GETLK, &lock) == nil && lock.Type != syscall.F_UNLCK
}
