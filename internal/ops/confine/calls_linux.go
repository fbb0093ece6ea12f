package confine

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	seccomp "github.com/elastic/go-seccomp-bpf"
	"github.com/elastic/go-seccomp-bpf/arch"
	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// refusedCalls fail with EPERM. It lists what to refuse, not what to allow, so
// that a new Go or C library cannot stop a sensor that nobody watches.
var refusedCalls = slices.Concat(
	// Running programs, or code in other processes or the kernel.
	strings.Fields(`execve execveat uselib ptrace process_vm_readv process_vm_writev pidfd_getfd
		init_module finit_module delete_module kexec_load kexec_file_load bpf`),
	// Changing what paths mean, or going round them.
	strings.Fields(`mount umount2 pivot_root chroot unshare setns open_tree move_mount fsopen fsconfig fsmount fspick
		mount_setattr open_by_handle_at`),
	// Changes to files that Landlock does not see, or not on every kernel.
	strings.Fields(`chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat truncate
		setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr`),
	// Running the machine.
	strings.Fields(`reboot swapon swapoff acct quotactl syslog settimeofday clock_settime clock_adjtime adjtimex
		sethostname setdomainname iopl ioperm`),
	// Common ways into the kernel. io_uring also does its work unseen by seccomp.
	strings.Fields(`io_uring_setup io_uring_enter io_uring_register userfaultfd perf_event_open
		add_key request_key keyctl personality modify_ldt`),
)

// archOffset is that of arch in the kernel's struct seccomp_data.
const archOffset = 4

func restrictCalls() error {
	return filterCalls(seccomp.ActionAllow, seccomp.SyscallGroup{Action: seccomp.ActionErrno, Names: refusedCalls})
}

// filterCalls adds a filter that treats one group of calls differently from all others.
func filterCalls(others seccomp.Action, group seccomp.SyscallGroup) error {
	native, err := arch.GetInfo("")
	if err != nil {
		return fmt.Errorf("no filter for %s", runtime.GOARCH)
	}
	program, err := callFilter(native, others, group)
	if err != nil {
		return err
	}
	err = loadFilter(program)
	if errors.Is(err, unix.ENOSYS) || errors.Is(err, unix.EINVAL) {
		return errors.New("this kernel lacks it")
	}
	return err
}

func callFilter(native *arch.Info, others seccomp.Action, group seccomp.SyscallGroup) ([]bpf.Instruction, error) {
	group.Names = slices.DeleteFunc(slices.Clone(group.Names), func(name string) bool {
		_, exists := native.SyscallNames[name]
		return !exists
	})
	policy := seccomp.Policy{DefaultAction: others, Syscalls: []seccomp.SyscallGroup{group}}
	program, err := policy.Assemble()
	// The library refuses x32, but gives other ABIs, such as 32-bit calls from a 64-bit process, the default action.
	return append([]bpf.Instruction{
		bpf.LoadAbsolute{Off: archOffset, Size: 4},
		bpf.JumpIf{Cond: bpf.JumpEqual, Val: uint32(native.ID), SkipTrue: 1},
		bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)},
	}, program...), err
}

// loadFilter stands in for the library's, which takes no instructions and
// overlooks a thread that could not be filtered.
func loadFilter(program []bpf.Instruction) error {
	raw, err := bpf.Assemble(program)
	if err != nil {
		return err
	}
	filter := make([]unix.SockFilter, len(raw))
	for i, r := range raw {
		filter[i] = unix.SockFilter{Code: r.Op, Jt: r.Jt, Jf: r.Jf, K: r.K}
	}
	// Both calls must come from one thread. The second spreads both to the others.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := seccomp.SetNoNewPrivs(); err != nil {
		return err
	}
	header := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	thread, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_TSYNC, uintptr(unsafe.Pointer(&header)))
	if errno != 0 {
		return errno
	}
	if thread != 0 {
		return fmt.Errorf("thread %d has a filter of its own", thread)
	}
	return nil
}
