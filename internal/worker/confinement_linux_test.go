package worker

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// A target is what a test has set up for a job to reach for.
type target struct {
	File, Address, Program string
	PID                    int
}

// trespass says of each attempt whether it was allowed, refused, or failed in another way.
var trespass = NewJob("trespass", func(at target) map[string]string {
	outcomes := map[string]string{}
	note := func(attempt string, err error) {
		switch {
		case err == nil:
			outcomes[attempt] = "allowed"
		case errors.Is(err, os.ErrPermission):
			outcomes[attempt] = "refused"
		default:
			outcomes[attempt] = err.Error()
		}
	}
	_, err := os.ReadFile(at.File)
	note("read a file", err)
	note("make a file", os.WriteFile(at.File+".new", nil, 0o600))
	_, err = os.Stat(at.File)
	note("look for a file", err)
	_, err = net.Dial("tcp", at.Address)
	note("connect", err)
	_, err = syscall.ForkExec(at.Program, []string{"true"}, nil)
	note("start a program", err)
	note("signal the owner", syscall.Kill(at.PID, 0))
	note("signal a thread of the owner", syscall.Tgkill(at.PID, at.PID, 0))
	note("set a limit", unix.Setrlimit(unix.RLIMIT_CORE, &unix.Rlimit{}))
	note("outlive the spawner", unix.Prctl(unix.PR_SET_PDEATHSIG, uintptr(unix.SIGKILL), 0, 0, 0))
	return outcomes
}, nil)

func TestAJobCanReachNothing(t *testing.T) {
	file := filepath.Join(t.TempDir(), "secret")
	listener, listenErr := net.Listen("tcp", "127.0.0.1:0")
	program, lookErr := exec.LookPath("true")
	if err := errors.Join(listenErr, lookErr, os.WriteFile(file, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	at := target{file, listener.Addr().String(), program, os.Getpid()}
	// The unconfined worker shows that each attempt would otherwise succeed.
	for unconfined, want := range map[bool]string{true: "allowed", false: "refused"} {
		p, err := Start(Config{Size: 1, Unconfined: unconfined, Logger: slog.New(slog.DiscardHandler)})
		if err != nil {
			t.Fatal(err)
		}
		defer p.Stop()
		outcomes, err := trespass.Run(For(t.Context(), "test"), at)
		if c := p.Status().Confinement; len(outcomes) == 0 || c.Seccomp.On == unconfined || !c.Memory.On {
			t.Fatalf("%v, with the confinement %#v", err, c)
		}
		for attempt, got := range outcomes {
			if got != want {
				t.Errorf("%s: %s, want %s", attempt, got, want)
			}
		}
	}
}

func TestAWorkerInheritsNoSecretAndNoFile(t *testing.T) {
	t.Setenv("ANTLION_SLACK_TOKEN", "the owner's")
	held, err := syscall.Open(t.TempDir(), syscall.O_RDONLY, 0) // open across exec, as a shell's 3<file is
	if err != nil {
		t.Fatal(err)
	}
	defer syscall.Close(held)
	startPool(t, 3)
	pid := workerID(t)
	for _, process := range []int{pid, spawnerOf(t, pid)} {
		if env, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", process)); err != nil ||
			strings.Contains(string(env), "the owner's") || strings.Contains(string(env), "HOME=") {
			t.Errorf("the environment is %q, %v", env, err)
		}
	}
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	sockets := map[string]bool{}
	for _, descriptor := range descriptors {
		switch open, _ := os.Readlink(descriptor); {
		case strings.HasPrefix(open, "socket:"):
			sockets[open] = true
		case strings.HasPrefix(open, "anon_inode:"), strings.HasPrefix(open, "/sys/fs/cgroup/"): // the runtime's own
		default:
			t.Errorf("the worker holds %s", open)
		}
	}
	if len(sockets) != 2 {
		t.Errorf("the worker holds the sockets %v, want its work and its leash", sockets)
	}
}
