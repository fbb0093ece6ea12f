package textfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"
)

// MaxSize is the largest file, or line of JSON Lines, that is read.
const MaxSize = 16 << 20

// Stdin is the path that stands for standard input.
const Stdin = "-"

// ErrBinary comes with a file that was found in a folder and is not text.
var ErrBinary = errors.New("not a text file")

var errTooLarge = fmt.Errorf("larger than the limit of %d MiB", MaxSize>>20)

// An Entry is a text and where it came from.
type Entry struct {
	Path string
	Line int    // of JSON Lines, from 1; zero for a whole file
	ID   []byte // the JSON of the line's "id", if it has one
	Text string
}

// Name says where the entry is, for a message.
func (e Entry) Name() string {
	name := e.Path
	if name == Stdin {
		name = "stdin"
	}
	if e.Line > 0 {
		return fmt.Sprintf("%s:%d", name, e.Line)
	}
	return name
}

// Files yields the decoded text of a file, of each file below a folder, or of
// stdin. A file that cannot be read comes with an error, and the rest follow.
func Files(path string, stdin io.Reader) iter.Seq2[Entry, error] {
	return func(yield func(Entry, error) bool) {
		if info, err := os.Stat(path); path == Stdin || err != nil || !info.IsDir() {
			text, err := readFile(path, stdin)
			yield(Entry{Path: path, Text: text}, cause(err))
			return
		}
		// The separator makes WalkDir enter a folder that is named by a link.
		// Its only errors are those of the function, which has none.
		_ = filepath.WalkDir(path+string(filepath.Separator), func(path string, d fs.DirEntry, err error) error {
			entry := Entry{Path: path}
			switch {
			case err != nil:
			case d.IsDir() && d.Name() == ".git":
				return fs.SkipDir
			case !isFile(path):
				return nil
			default:
				if entry.Text, err = readFile(path, nil); looksBinary(entry) {
					err = ErrBinary
				}
			}
			if !yield(entry, cause(err)) {
				return fs.SkipAll
			}
			return nil
		})
	}
}

// isFile leaves out folders, devices and pipes. A broken link counts, so that it is reported.
func isFile(path string) bool {
	info, err := os.Stat(path)
	return err != nil || info.Mode().IsRegular()
}

// looksBinary spares Python files, so that a stray NUL does not hide one.
func looksBinary(e Entry) bool {
	return filepath.Ext(e.Path) != ".py" && strings.Contains(e.Text, "\x00")
}

func open(path string, stdin io.Reader) (io.ReadCloser, error) {
	if path == Stdin && stdin != nil {
		return io.NopCloser(stdin), nil
	}
	return os.Open(path)
}

// readFile returns the start of a file that is too large along with the error.
func readFile(path string, stdin io.Reader) (string, error) {
	f, err := open(path, stdin)
	if err != nil {
		return "", err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, MaxSize+1))
	if err != nil {
		return "", err
	}
	if len(data) > MaxSize {
		start, _ := Decode(data[:sniffLen]) // cannot fail: sniffLen is whole code units
		return start, errTooLarge
	}
	return Decode(data)
}

// cause drops the path from an error, since the entry has it.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
