//go:build unix

package view

import "golang.org/x/sys/unix"

// Abandoned reports, without writing, whether the reader of a pipe has gone.
func (s *Screen) Abandoned() bool {
	if s.file == nil {
		return false
	}
	fds := []unix.PollFd{{Fd: int32(s.file.Fd()), Events: unix.POLLOUT}}
	_, err := unix.Poll(fds, 0)
	return err == nil && fds[0].Revents&(unix.POLLERR|unix.POLLHUP) != 0
}
