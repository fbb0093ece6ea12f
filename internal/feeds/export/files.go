package export

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"antlion/internal/feeds/format"
	"antlion/internal/text/textfile"
	"antlion/internal/view"
)

const (
	publicFile  fs.FileMode = 0o644
	privateFile fs.FileMode = 0o600
)

// isReplaceable is false for a pipe, a device and an inherited descriptor, which are written in place.
func isReplaceable(path string) bool {
	info, err := os.Stat(path)
	return (err != nil || info.Mode().IsRegular()) && path != "/dev/stderr" &&
		!strings.HasPrefix(path, "/dev/fd/") && !strings.HasPrefix(path, "/proc/")
}

// inPlace runs write on standard output, or on --out opened with these flags.
func (j Job) inPlace(flags int, write func(io.Writer) error) error {
	if j.toStdout() {
		return write(j.Stdout)
	}
	file, err := os.OpenFile(j.Out, os.O_WRONLY|flags, j.mode())
	if err != nil {
		return err
	}
	return errors.Join(write(file), file.Close())
}

func (j Job) writeFile(ctx context.Context, e format.Export) error {
	write := func(w io.Writer) error { return j.Format.Write(ctx, e, w) }
	if !j.toStdout() && isReplaceable(j.Out) {
		return replaceFile(j.Out, j.mode(), write)
	}
	return j.inPlace(os.O_APPEND, func(w io.Writer) error {
		screen := view.NewScreen(w)
		if screen.Terminal && j.Format.IsArchive() {
			return fmt.Errorf("%s is a zip file, which a terminal cannot show: add --out %s",
				j.Format.Name, j.Format.File)
		}
		if err := write(screen); err != nil {
			return err
		}
		return screen.Flush()
	})
}

// A replacement takes a file's place only once it is whole.
type replacement struct {
	*bufio.Writer
	file *renameio.PendingFile
}

func startReplacement(path string, mode fs.FileMode) (*replacement, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	file, err := renameio.NewPendingFile(path,
		renameio.WithTempDir(filepath.Dir(path)), renameio.WithPermissions(mode), renameio.WithExistingPermissions())
	if err != nil {
		return nil, fmt.Errorf("cannot write %s: %w", path, textfile.Cause(err)) // without the temporary file's name
	}
	return &replacement{bufio.NewWriter(file), file}, nil
}

// finish puts the new file in place, or removes it if writing it failed.
func (r *replacement) finish(err error) error {
	if r == nil {
		return err
	}
	if err == nil {
		err = r.Flush()
	}
	if err == nil {
		err = r.file.CloseAtomicallyReplace()
	}
	_ = r.file.Cleanup() // the first error says more
	return err
}

func replaceFile(path string, mode fs.FileMode, write func(io.Writer) error) error {
	r, err := startReplacement(path, mode)
	if err != nil {
		return err
	}
	return r.finish(write(r))
}

// writeFolder replaces each file in turn. The index comes last, so it never names a file that is missing.
func (j Job) writeFolder(ctx context.Context, e format.Export) error {
	dir := j.Out
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	var current *replacement
	written := map[string]bool{}
	err := j.Format.Files(ctx, e, func(name string) (_ io.Writer, err error) {
		if err, current = current.finish(nil), nil; err == nil {
			current, err = startReplacement(filepath.Join(dir, name), publicFile)
		}
		written[name] = true
		return current, err
	})
	if err := current.finish(err); err != nil {
		return err
	}
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if !written[entry.Name()] && entry.Type().IsRegular() && j.Format.Wrote(path) {
			err = errors.Join(err, os.Remove(path))
		}
	}
	return err
}
