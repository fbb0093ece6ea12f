package textfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// MaxSize is the largest file, or line of JSON Lines, that is read.
const MaxSize = 16 << 20

// Stdin is the path that stands for standard input.
const Stdin = "-"

// ErrSkipped comes with what was found in a folder and is not worth reading: a
// binary file, one of the kind [Other], or a folder of installed packages.
var ErrSkipped = errors.New("skipped")

var errTooLarge = fmt.Errorf("larger than the limit of %d MiB", MaxSize>>20)

// An Entry is a text and where it came from.
type Entry struct {
	Path string
	Line int    // from 1; zero for a whole file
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
		root := path + string(filepath.Separator) // so that WalkDir enters a folder named by a link
		// Its only errors are those of the function, which has none.
		_ = filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
			entry, next := Entry{Path: path}, error(nil)
			switch {
			case err != nil:
			case path == root:
				return nil
			case d.IsDir() && slices.Contains(versionControl, d.Name()):
				return fs.SkipDir
			case d.IsDir() && isInstalled(path):
				err, next = ErrSkipped, fs.SkipDir
			case !isFile(path):
				return nil
			case KindOf(path) == Other:
				err = ErrSkipped
			default:
				if entry.Text, err = readFile(path, nil); looksBinary(entry) {
					err = ErrSkipped
				}
			}
			if !yield(entry, cause(err)) {
				return fs.SkipAll
			}
			return next
		})
	}
}

// isFile leaves out folders, devices and pipes. A broken link counts, so that it is reported.
func isFile(path string) bool {
	info, err := os.Stat(path)
	return err != nil || info.Mode().IsRegular()
}

// looksBinary spares Python files and configurations, so that a stray NUL does not hide one.
func looksBinary(e Entry) bool {
	return KindOf(e.Path) == Plain && strings.Contains(e.Text, "\x00")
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
	kind := KindOf(path)
	if kind == YAML || kind == JSON {
		return Decode(data)
	}
	text, err := decodeSource(data)
	if errors.Is(err, errUnknownCoding) && kind != Python && path != Stdin {
		return text, nil // a heading such as "# Encoding: an overview"
	}
	return text, err
}

// cause drops the path from an error, since the entry has it.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
