package textfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// MaxSize is the largest file, or line of JSON Lines, that is read.
const MaxSize = 16 << 20

// Stdin is the path that stands for standard input.
const Stdin = "-"

// ErrTooLarge says that there is more than [MaxSize].
var ErrTooLarge = fmt.Errorf("larger than the limit of %d MiB", MaxSize>>20)

// Name is what a message calls a path.
func Name(path string) string {
	if path == Stdin {
		return "stdin"
	}
	return path
}

// Open opens a file that was named on the command line.
func Open(path string, stdin io.Reader) (io.ReadCloser, error) {
	if path == Stdin && stdin != nil {
		return io.NopCloser(stdin), nil
	}
	return os.Open(path)
}

// Read returns the bytes of what [Open] opens. With [ErrTooLarge] it returns their start.
func Read(path string, stdin io.Reader) ([]byte, error) {
	f, err := Open(path, stdin)
	if err != nil {
		return nil, Cause(err)
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, MaxSize+1))
	if len(data) > MaxSize {
		return data[:sniffLen], ErrTooLarge
	}
	return data, Cause(err)
}

// Cause drops the path from an error, for a message that already has it.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
