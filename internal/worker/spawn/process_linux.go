package spawn

import (
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

func diesWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }

// setName is for ps and top, which would show the name of the link that the program was started by.
func setName(name string) { _ = os.WriteFile("/proc/self/comm", []byte(name), 0) }

// CPUTime returns what a process has used so far, if the system tells.
func CPUTime(pid int) (used time.Duration, known bool) {
	const schedulerClock = 2 // as clock_getcpuclockid(3) makes the id
	var t unix.Timespec
	err := unix.ClockGettime(int32(^pid<<3|schedulerClock), &t)
	return time.Duration(t.Nano()), err == nil
}

// relaxTimers lets the timers of this thread's children be late. Go's monitor thread would
// otherwise wake several times in the shortest job, which takes a seventh of a worker's CPU time.
func relaxTimers() { _ = unix.Prctl(unix.PR_SET_TIMERSLACK, uintptr(2*time.Millisecond), 0, 0, 0) }
