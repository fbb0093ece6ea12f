// Package export delivers a format to standard output, a file or a folder. A file is replaced only
// once it is whole, and a stream of events can be followed and resumed from a cursor.
package export

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"antlion/internal/feeds/format"
	"antlion/internal/ops/backup"
)

// A Job is one run of "antlion export".
type Job struct {
	Format format.Format
	// Out is a file, or a folder for a format of several. If it is empty or "-", the export goes to Stdout.
	Out    string
	Stdout io.Writer
	// Cursor names the file that keeps the place to resume from, and Follow waits for new events.
	// Both need a format with Resume.
	Cursor string
	Follow bool
}

// Streams reports whether the job follows or resumes, rather than writing a whole export.
func (j Job) Streams() bool { return j.Follow || j.Cursor != "" }

// Run writes the export. The caller has refreshed the feed, if the format reads indicators.
func (j Job) Run(ctx context.Context, e format.Export) error {
	switch {
	case j.Streams():
		return j.stream(ctx, e)
	case j.Format.Write == nil:
		return j.writeFolder(ctx, e)
	}
	return j.writeFile(ctx, e)
}

// CheckPaths refuses a job that would overwrite the database in the data folder, or its own cursor.
func (j Job) CheckPaths(data string) error {
	for _, name := range backup.DatabaseFiles {
		database := filepath.Join(data, name)
		if sameFile(j.Out, database) || sameFile(j.Cursor, database) {
			return fmt.Errorf("%s is the sensor's database: write to another file", database)
		}
	}
	if j.Out != "" && sameFile(j.Out, j.Cursor) {
		return errors.New("--out and --cursor are the same file")
	}
	return nil
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return filepath.Clean(a) == filepath.Clean(b) || errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func (j Job) mode() fs.FileMode {
	if j.Format.Private {
		return privateFile
	}
	return publicFile
}

func (j Job) toStdout() bool { return j.Out == "" || j.Out == "-" || j.Out == "/dev/stdout" }
