package audit

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"antlion/internal/text/textfile"
)

// ErrSkipped comes with what was found in a folder and is not worth reading: a
// binary file, one of another kind, or a folder of installed packages.
var ErrSkipped = errors.New("skipped")

// walk is [Files] without the splitting of configurations.
func walk(path string, stdin io.Reader) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		if info, err := os.Stat(path); path == textfile.Stdin || err != nil || !info.IsDir() {
			text, err := readFile(path, stdin)
			yield(Item{Path: path, Text: text}, err)
			return
		}
		root := path + string(filepath.Separator) // so that WalkDir enters a folder named by a link
		// Its only errors are those of the function, which has none.
		_ = filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
			entry, next := Item{Path: path}, error(nil)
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
			case kindOf(path) == otherFile:
				err = ErrSkipped
			default:
				if entry.Text, err = readFile(path, nil); looksBinary(entry) {
					err = ErrSkipped
				}
			}
			if !yield(entry, textfile.Cause(err)) {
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
func looksBinary(e Item) bool {
	return kindOf(e.Path) == plainFile && strings.Contains(e.Text, "\x00")
}

// readFile returns the start of a file that is too large along with the error.
func readFile(path string, stdin io.Reader) (string, error) {
	data, err := textfile.Read(path, stdin)
	kind := kindOf(path)
	if err != nil || kind == yamlFile || kind == jsonFile {
		text, decodeErr := textfile.Decode(data)
		return text, cmp.Or(err, decodeErr)
	}
	return decodeSource(data)
}
