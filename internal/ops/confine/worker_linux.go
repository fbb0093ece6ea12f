package confine

import (
	"errors"
	"fmt"
	"os"
	"strings"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/landlock-lsm/go-landlock/landlock"
	"golang.org/x/sys/unix"
)

// computingCalls are all that Go's runtime and the C library need to compute and to use open descriptors.
var computingCalls = strings.Fields(`read write writev close exit exit_group restart_syscall
	mmap mmap2 munmap mprotect madvise brk
	clone clone3 futex futex_time64 rseq set_robust_list sched_yield sched_getaffinity gettid getpid
	rt_sigaction rt_sigprocmask rt_sigreturn sigreturn sigaltstack tgkill
	nanosleep clock_nanosleep clock_nanosleep_time64 clock_gettime clock_gettime64 gettimeofday getrandom
	epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2`)

func allowOnlyComputing() error {
	refuseIf := func(name string, operation seccomp.Operation, firstArgument uint64) seccomp.SyscallGroup {
		condition := seccomp.ArgumentConditions{{Operation: operation, Value: firstArgument}}
		return seccomp.SyscallGroup{
			Action:             seccomp.ActionErrno,
			NamesWithCondtions: []seccomp.NameWithConditions{{Name: name, Conditions: condition}},
		}
	}
	// A filter each, since the library loses the call's number once it has looked at an argument.
	for _, exception := range []seccomp.SyscallGroup{
		refuseIf("clone", seccomp.BitsNotSet, unix.CLONE_THREAD),
		refuseIf("tgkill", seccomp.NotEqual, uint64(os.Getpid())),
		// A filter cannot see this one's flags. Told that it is missing, the C library uses clone.
		{Action: seccomp.ActionErrno | seccomp.Action(unix.ENOSYS), Names: []string{"clone3"}},
	} {
		if err := filterCalls(seccomp.ActionAllow, exception); err != nil {
			return err
		}
	}
	return filterCalls(seccomp.ActionErrno, seccomp.SyscallGroup{Action: seccomp.ActionAllow, Names: computingCalls})
}

func barFiles() error {
	if _, err := landlockVersion(); err != nil {
		return err
	}
	return landlock.V9.BestEffort().Restrict()
}

// arena is how much address space Go's runtime reserves at a time.
const arena = 64 << 20

func limitMemory(more uint64) error {
	// When the machine runs short, the kernel should take this process first.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return err
	}
	var size, data, other uint64
	if _, err := fmt.Sscan(string(statm), &size, &other, &other, &other, &other, &data); err != nil {
		return fmt.Errorf("read /proc/self/statm: %w", err)
	}
	limit := func(resource int, pages, bytes uint64) error {
		bytes += pages * uint64(os.Getpagesize())
		return unix.Setrlimit(resource, &unix.Rlimit{Cur: bytes, Max: bytes})
	}
	// The data limit is the exact one, but it lets one last mapping of reserved space pass, however large.
	arenas := (more + arena - 1) / arena
	return errors.Join(limit(unix.RLIMIT_DATA, data, more), limit(unix.RLIMIT_AS, size, arenas*arena+arena/2))
}
