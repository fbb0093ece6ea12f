package spawn

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"sync"
	"syscall"
)

const (
	// statusMark precedes a child's exit status on its leash.
	statusMark = "\x00"
	// threadStack sizes the C library's stack for each thread of a child, which counts against its memory.
	threadStack = 1 << 20
	// maxInherited is past the descriptors that a shell or service manager leaves open.
	maxInherited = 1024
)

// A spawner never reaches main, so this works in any program that imports the package.
func init() {
	role := os.Getenv(roleVariable)
	if role != spawnerRole && role != childRole {
		return
	}
	// A service manager signals every process, but these must last until their owner has finished.
	signal.Ignore(os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	setName(os.Args[0])
	if role == spawnerRole {
		serve(os.Args[1])
		os.Exit(0)
	}
}

// serve starts a child for each pair of sockets that it is sent, until its owner has gone.
func serve(program string) {
	conn, err := net.FileConn(os.Stdin)
	if err != nil {
		return
	}
	_ = os.Setenv(roleVariable, childRole)
	_ = syscall.Setrlimit(syscall.RLIMIT_STACK, &syscall.Rlimit{Cur: threadStack, Max: threadStack})
	_ = syscall.Setrlimit(syscall.RLIMIT_CORE, &syscall.Rlimit{})
	// The owner may have been passed a secret in one.
	for fd := syscall.Stderr + 1; fd < maxInherited; fd++ {
		syscall.CloseOnExec(fd)
	}
	var children sync.WaitGroup
	defer children.Wait()
	for {
		work, leash := receive(conn.(*net.UnixConn))
		if work == nil {
			return
		}
		children.Go(func() { keep(program, work, leash) })
	}
}

func receive(control *net.UnixConn) (work, leash *os.File) {
	rights := make([]byte, len(syscall.UnixRights(0, 0)))
	_, n, _, _, _ := control.ReadMsgUnix(make([]byte, 1), rights)
	messages, _ := syscall.ParseSocketControlMessage(rights[:n])
	if len(messages) != 1 {
		return nil, nil
	}
	sockets, _ := syscall.ParseUnixRights(&messages[0])
	if len(sockets) != 2 {
		return nil, nil
	}
	return os.NewFile(uintptr(sockets[0]), "work"), os.NewFile(uintptr(sockets[1]), "leash")
}

// keep runs one child until it ends, or its leash does.
func keep(program string, work, leash *os.File) {
	// The kernel kills the child when the thread that started it ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	relaxTimers()
	cmd := &exec.Cmd{
		Path: program, Args: []string{"antlion-worker"},
		Stdin: work, Stdout: leash, Stderr: leash, SysProcAttr: diesWithParent(),
	}
	err := cmd.Start()
	_ = work.Close()
	var watching sync.WaitGroup
	if err == nil {
		watching.Go(func() {
			_, _ = leash.Read(make([]byte, 1)) // nothing is ever sent
			_ = cmd.Process.Kill()
		})
		err = cmd.Wait()
	}
	fmt.Fprint(leash, statusMark, err)
	_ = syscall.Shutdown(int(leash.Fd()), syscall.SHUT_RDWR)
	watching.Wait()
	_ = leash.Close()
}
