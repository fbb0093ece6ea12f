// Package jobs is the part of the toy that interprets what visitors send. It runs only in workers.
package jobs

import (
	"antlion/internal/sim"
	"antlion/internal/worker/sandbox"
)

// RunCommand returns what a command line prints.
var RunCommand = sandbox.NewProgram("run toy command", func(m *sim.Machine, command string) []byte {
	result, _ := m.Shell(command)
	return result.Stdout
}, nil)
