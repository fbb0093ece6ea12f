// Package shell runs command lines on a make-believe host.
package shell

import (
	"antlion/internal/sim/budget"
	"antlion/internal/sim/effect"
	"antlion/internal/sim/host"
)

// Config is what a shell works with.
type Config struct {
	Host   *host.Host
	Budget *budget.Budget
	// Cause is told what would have touched the world. A Sleep is reported only
	// if the caller would have had to wait for it.
	Cause func(effect.Effect)
	// Gap is told of a command that was needed and is missing.
	Gap func(command string)
	// Python runs "python ARGS" as a process on h.
	Python func(h *host.Host, args []string, stdin []byte) Result
}

// A Result is what a process printed, and its exit status.
type Result struct {
	Stdout, Stderr []byte
	Status         int
}

// Run is "sh -c command" in a child process.
func Run(c Config, command string, _ []byte) Result {
	c.Gap(command)
	return Result{Status: 127}
}
