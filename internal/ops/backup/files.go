package backup

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// notCopied are the database's files, which are copied through SQLite, the running sensor's
// files, which would look like a crash after a restore, and the file system's own.
var notCopied = []string{
	"antlion.db", "antlion.db-wal", "antlion.db-shm", "antlion.db-journal",
	"antlion.reserve", "sensor.json", "sensor.lock", "lost+found",
}

// A copier copies what lies beside the database. It follows links, so that the backup stands alone.
type copier struct {
	root    string
	skipped func(path, why string)
	copied  int
}

// copy copies a file or a folder. open lists the folders being copied, so that a link cycle is skipped.
func (c *copier) copy(ctx context.Context, to, from string, open []fs.FileInfo) error {
	info, err := os.Stat(from)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, fs.ErrNotExist):
		c.skipped(from, "it is gone, or a link to nothing")
	case err != nil:
		return err
	case info.Mode().IsRegular():
		c.copied++
		return CopyFile(to, from)
	case !info.IsDir():
		c.skipped(from, "it is not a regular file")
	case slices.ContainsFunc(open, func(folder fs.FileInfo) bool { return os.SameFile(folder, info) }):
		c.skipped(from, "it leads back into the copy")
	default:
		return c.copyFolder(ctx, to, from, append(open, info))
	}
	return nil
}

func (c *copier) copyFolder(ctx context.Context, to, from string, open []fs.FileInfo) error {
	entries, err := os.ReadDir(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(to, 0o700); err != nil {
		return err
	}
	for _, entry := range entries {
		name := entry.Name()
		// Hidden files are the temporary ones of Antlion and of editors.
		if strings.HasPrefix(name, ".") || from == c.root && slices.Contains(notCopied, name) {
			continue
		}
		if err := c.copy(ctx, filepath.Join(to, name), filepath.Join(from, name), open); err != nil {
			return err
		}
	}
	return syncFolder(to)
}

// CopyFile makes a private, synced copy, and never overwrites.
func CopyFile(to, from string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Sync(), target.Close())
}
