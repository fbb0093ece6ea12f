// Package backup copies a data folder, whether or not a sensor is running on it.
// It also makes the temporary copies of a database that are read in place of the original.
package backup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"antlion/storage"
)

// A Job is one backup.
type Job struct {
	// Data is copied to Dest, which must not exist.
	Data, Dest string
	// Database is the folder to take the database from: Data, or a readable stand-in.
	Database string
	// Progress is called as the database is copied, and Skipped for each file left out.
	Progress func(done, total int64)
	Skipped  func(path, why string)
}

// A Result counts what a backup holds. Files are those besides the database.
type Result struct {
	Events int64
	Files  int
}

// Run builds the backup beside Dest and gives it that name only once it is whole and on disk.
func (j Job) Run(ctx context.Context) (r Result, err error) {
	dest, err := filepath.Abs(j.Dest)
	if err != nil {
		return r, err
	}
	if err := j.checkDest(dest); err != nil {
		return r, err
	}
	staging, err := os.MkdirTemp(filepath.Dir(dest), "."+filepath.Base(dest)+".partial-")
	if err != nil {
		return r, fmt.Errorf("cannot write beside %s: %w", j.Dest, err)
	}
	defer os.RemoveAll(staging)
	if r.Events, err = storage.CopyDatabase(ctx, staging, j.Database, j.Progress); err != nil {
		return r, err
	}
	stagingInfo, err := os.Stat(staging)
	if err != nil {
		return r, err
	}
	files := copier{root: j.Data, skipped: j.Skipped}
	if err := files.copy(ctx, staging, j.Data, []fs.FileInfo{stagingInfo}); err != nil {
		return r, err
	}
	r.Files = files.copied
	// This refuses whatever has taken the name meanwhile.
	if err := os.Rename(staging, dest); err != nil {
		return r, err
	}
	return r, syncFolder(filepath.Dir(dest))
}

func (j Job) checkDest(dest string) error {
	if _, err := os.Lstat(dest); err == nil {
		return fmt.Errorf("%s already exists, and a backup replaces nothing: name a new folder", j.Dest)
	}
	parent, err := filepath.EvalSymlinks(filepath.Dir(dest))
	if err != nil {
		return fmt.Errorf("no folder to put %s in: %w", j.Dest, err)
	}
	data, err := os.Stat(j.Data)
	if err != nil {
		return fmt.Errorf("no data folder (%w): name a sensor's with --data", err)
	}
	for ; parent != filepath.Dir(parent); parent = filepath.Dir(parent) {
		if info, err := os.Stat(parent); err == nil && os.SameFile(info, data) {
			return fmt.Errorf("%s is inside the data folder, so each backup would hold the last: name a folder outside it", j.Dest)
		}
	}
	return nil
}

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
