package geo

import (
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"
)

// maxFileSize is several times the size of a city file.
const maxFileSize = 1 << 30

// snapshot returns the bytes of a file, outside the Go heap, until
// [syscall.Munmap] releases them.
//
// Mapping the file itself would be fatal: cp truncates it, and the next read is
// a SIGBUS. So this maps an unlinked copy, whose pages the kernel can evict,
// made in scratchDir or else the temporary folder. If neither has room it
// falls back on plain memory.
func snapshot(path, scratchDir string) ([]byte, error) {
	// O_NONBLOCK, so that a named pipe is refused rather than waited for.
	src, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, errors.Unwrap(err) // of a PathError: the caller names the file
	}
	defer src.Close()
	before, err := src.Stat()
	if err != nil {
		return nil, err
	}
	if err := checkSize(before); err != nil {
		return nil, err
	}
	data, err := mapAnywhere(src, before.Size(), scratchDir)
	if err != nil {
		return nil, err
	}
	if after, err := src.Stat(); err != nil || !sameVersion(before, after) {
		return nil, errors.Join(errors.New("it changed while it was read"), syscall.Munmap(data))
	}
	return data, nil
}

func checkSize(info os.FileInfo) error {
	switch {
	case !info.Mode().IsRegular():
		return errors.New("not a regular file; name the .mmdb file itself")
	case info.Size() == 0:
		return errors.New("it is empty")
	case info.Size() > maxFileSize:
		return fmt.Errorf("larger than the limit of %d MiB", maxFileSize>>20)
	}
	return nil
}

func mapAnywhere(src io.ReaderAt, size int64, scratchDir string) ([]byte, error) {
	for _, dir := range []string{scratchDir, os.TempDir()} {
		if data, err := mapCopy(src, size, dir); err == nil {
			return data, nil
		}
	}
	data, err := syscall.Mmap(-1, 0, int(size), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		return nil, fmt.Errorf("allocate %d bytes: %w", size, err)
	}
	if _, err := src.ReadAt(data, 0); err != nil {
		return nil, errors.Join(fmt.Errorf("read: %w", err), syscall.Munmap(data))
	}
	return data, nil
}

func mapCopy(src io.ReaderAt, size int64, dir string) ([]byte, error) {
	private, err := os.CreateTemp(dir, ".geoip-*")
	if err != nil {
		return nil, err
	}
	defer private.Close()
	// Unlinked before it is filled, so that a crash leaves nothing behind.
	if err := os.Remove(private.Name()); err != nil {
		return nil, err
	}
	if _, err := io.CopyN(private, io.NewSectionReader(src, 0, size), size); err != nil {
		return nil, err
	}
	return syscall.Mmap(int(private.Fd()), 0, int(size), syscall.PROT_READ, syscall.MAP_SHARED)
}
