package view

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// A Screen is buffered output that knows its width. A failed write makes every
// later one fail, so it is enough to check Flush.
type Screen struct {
	*bufio.Writer
	Width    int // in columns, or zero if lines may be any length
	Terminal bool
	Sensors  bool // there are several, so rows name theirs
	file     *os.File
	status   string
}

// NewScreen wraps w. The width is that of COLUMNS, or else of the terminal.
func NewScreen(w io.Writer) *Screen {
	s := &Screen{Writer: bufio.NewWriter(w)}
	if s.file, _ = w.(*os.File); s.file != nil && term.IsTerminal(int(s.file.Fd())) {
		s.Terminal = true
		s.Width, _, _ = term.GetSize(int(s.file.Fd())) // zero if unknown
	}
	if columns, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && columns > 0 {
		s.Width = columns
	}
	return s
}

const followInterval = 200 * time.Millisecond

// Follow runs step, which prints what is new, until it fails, ctx ends or the screen's reader has gone.
func (s *Screen) Follow(ctx context.Context, step func() error) error {
	for {
		if err := step(); err != nil || s.Abandoned() {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(followInterval):
		}
	}
}

// Status replaces the last line of a terminal, and is silent elsewhere. An empty one clears the line.
func (s *Screen) Status(line string) {
	if !s.Terminal || line == s.status {
		return
	}
	if s.status = line; s.Width > 1 {
		line = cut(line, s.Width-1) // a line that wraps cannot be redrawn
	}
	fmt.Fprint(s, eraseLine, line)
	_ = s.Flush() // the work matters more than its progress
}

// Abandoned reports, without writing, whether the reader of a pipe has gone.
func (s *Screen) Abandoned() bool {
	if s.file == nil {
		return false
	}
	fds := []unix.PollFd{{Fd: int32(s.file.Fd()), Events: unix.POLLOUT}}
	_, err := unix.Poll(fds, 0)
	return err == nil && fds[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
}
