//go:build !linux

package spawn

import (
	"syscall"
	"time"
)

func diesWithParent() *syscall.SysProcAttr { return nil }

func setName(string) {}

func relaxTimers() {}

// CPUTime returns what a process has used so far, if the system tells.
func CPUTime(int) (used time.Duration, known bool) { return 0, false }
