// Package spawn starts copies of the running program on behalf of a process that may not start any.
//
// A [Spawner] is a child process, started while that is still allowed. For each
// child it is passed two sockets. One carries the child's work, and the spawner
// closes it unread. The other is the leash: when its far end closes, for whatever
// reason, the spawner kills the child. So no child outlives its owner, and the
// owner needs no right to send signals.
package spawn

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
)

// roleVariable tells a copy of the program what it was started as.
const roleVariable = "ANTLION_PROCESS"

const spawnerRole, childRole = "spawner", "worker"

// IsChild reports whether a [Spawner] started this process. Its standard input is then the socket of its work.
func IsChild() bool { return os.Getenv(roleVariable) == childRole }

// A Spawner is safe for concurrent use.
type Spawner struct {
	control *net.UnixConn
	gone    chan struct{}
}

// Start starts a spawner. It and its children get env and none of this process's secrets.
func Start(env ...string) (*Spawner, error) {
	program, err := ownProgram()
	if err != nil {
		return nil, fmt.Errorf("find this program's file: %w", err)
	}
	control, theirs, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	for _, name := range []string{"LD_LIBRARY_PATH", "GORACE", "GOCOVERDIR"} {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	cmd := &exec.Cmd{
		Path: program, Args: []string{"antlion-spawner", program}, Env: append(env, roleVariable+"="+spawnerRole),
		Dir: "/", Stdin: theirs, Stdout: theirs, Stderr: theirs,
		// A terminal's Ctrl-C is for the owner, who still needs its children to finish.
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
	}
	if err := cmd.Start(); err != nil {
		_ = control.Close()
		return nil, err
	}
	s := &Spawner{control: control, gone: make(chan struct{})}
	go func() {
		_ = cmd.Wait()
		close(s.gone)
	}()
	return s, nil
}

// ownProgram prefers the link that still leads to this build after an upgrade has replaced its file.
func ownProgram() (string, error) {
	const link = "/proc/self/exe"
	if _, err := os.Stat(link); err == nil {
		return link, nil
	}
	path, err := os.Executable()
	if err != nil {
		if path, err = exec.LookPath(os.Args[0]); err != nil {
			return "", err
		}
	}
	return filepath.Abs(path)
}

// Gone is closed once the spawner has ended.
func (s *Spawner) Gone() <-chan struct{} { return s.gone }

// Close has the spawner end as soon as it has no children.
func (s *Spawner) Close() { _ = s.control.Close() }

// A Child is a running copy of the program.
type Child struct {
	// Work is the other end of its standard input.
	Work *net.UnixConn

	leash *net.UnixConn
	gone  chan struct{}
	// firstWords is the start of its standard output and error, and then of what the spawner says of its end.
	firstWords []byte
}

// maxFirstWords is enough for the first lines of a Go program's crash report.
const maxFirstWords = 512

// Spawn returns at once. A failure to start the program shows as a child that is gone.
func (s *Spawner) Spawn() (*Child, error) {
	work, theirWork, err := socketPair()
	if err != nil {
		return nil, err
	}
	defer theirWork.Close()
	leash, theirLeash, err := socketPair()
	if err != nil {
		_ = work.Close()
		return nil, err
	}
	defer theirLeash.Close()

	c := &Child{Work: work, leash: leash, gone: make(chan struct{})}
	go c.listen()
	rights := syscall.UnixRights(int(theirWork.Fd()), int(theirLeash.Fd()))
	if _, _, err := s.control.WriteMsgUnix([]byte{0}, rights, nil); err != nil {
		c.Kill()
		return nil, fmt.Errorf("ask the spawner: %w", err)
	}
	return c, nil
}

// listen lets go of a child that says too much, which is how one ends that is dying anyway.
func (c *Child) listen() {
	c.firstWords, _ = io.ReadAll(io.LimitReader(c.leash, maxFirstWords))
	c.Kill()
	close(c.gone)
}

// Kill ends the child, and any read or write of its work.
func (c *Child) Kill() {
	_ = c.leash.Close()
	_ = c.Work.Close()
}

// Gone is closed once the child has ended or been killed.
func (c *Child) Gone() <-chan struct{} { return c.gone }

// Report waits until the child is gone. It returns the start of what it wrote to
// standard error, and its exit status if that is known. Neither can be trusted.
func (c *Child) Report() (said, status string) {
	<-c.gone
	before, after, _ := bytes.Cut(c.firstWords, []byte(statusMark))
	return strings.TrimSpace(string(before)), string(after)
}

func socketPair() (ours *net.UnixConn, theirs *os.File, err error) {
	// Not every system can make a socket close-on-exec from the start.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	syscall.CloseOnExec(pair[0])
	syscall.CloseOnExec(pair[1])
	first, theirs := os.NewFile(uintptr(pair[0]), "socket"), os.NewFile(uintptr(pair[1]), "socket")
	defer first.Close()
	conn, err := net.FileConn(first)
	if err != nil {
		_ = theirs.Close()
		return nil, nil, err
	}
	return conn.(*net.UnixConn), theirs, nil
}
