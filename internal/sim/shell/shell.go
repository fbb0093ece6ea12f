// Package shell runs command lines on a make-believe host. It does no I/O.
//
// Everything runs in turn on the caller's goroutine: a pipe is a buffer, and a
// background job is finished before the next command starts. Running out of
// budget panics with a [budget.Exceeded], which the caller recovers.
//
// [Run] gives a visitor their reply, and an [Explorer] gives the analysis.
package shell

import (
	"antlion/internal/sim/budget"
	"antlion/internal/sim/effect"
	"antlion/internal/sim/host"
	"antlion/internal/sim/varying"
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
	// Python runs "python ARGS" as a process on h. waited is false in a background job.
	Python func(h *host.Host, args []string, stdin []byte, waited bool) Result
	// Unpack, which only an [Explorer] needs, is told of each Python program and of each shell script
	// that was decoded or written to a file. It calls run, which is nil for Python, to explore the script.
	Unpack func(script Script, run func())
}

// A Result is what a process printed, and its exit status.
type Result struct {
	Stdout, Stderr []byte
	Status         int
}

// Run is "sh -c command" in a child process.
func Run(c Config, command string, stdin []byte) Result {
	io := streams{&input{data: stdin}, &output{budget: c.Budget}, &output{budget: c.Budget}}
	s := newRoot(c).start(c.Host, io, "/bin/sh")
	s.source(command)
	status := s.finish()
	return Result{Stdout: io.stdout.data, Stderr: io.stderr.data, Status: status}
}

// newRoot returns what starts the first shell.
func newRoot(c Config) *shell {
	return &shell{Config: c, job: &job{now: c.Host.Now}, session: &session{
		substituted: map[string][]byte{}, reported: map[string]bool{}, launcher: c.Host.Fork(),
	}}
}

// A session is what all the shells of one Run share.
type session struct {
	// explorer is nil in a real run.
	explorer *Explorer
	// substituted holds the output of each <(list), by its path.
	substituted map[string][]byte
	// reported are the environment variables whose reading has been reported.
	reported map[string]bool
	// fetched is the last URL whose answer was printed, in case it is then run.
	fetched string
	// madeUp says that a substitution has given what no real host would: a made-up answer, or nothing for a gap.
	madeUp bool
	// hollowWords are those in which a variable or a substitution came to nothing.
	hollowWords []string
	// gaps counts the programs that have run without being modelled.
	gaps int
	// prompted says that an interactive shell has run, so an nc later in the pipeline is a reverse shell.
	prompted bool
	// salvaged counts the files written after the budget ran out.
	salvaged int
	// processes counts from 1. Their ids are derived from the clock of launcher.
	processes int
	launcher  *host.Host
	random    uint32
	nesting   int
}

func (s *session) nextProcess() int {
	s.processes++
	return s.processes
}

func (s *session) pidOf(process int) int { return s.launcher.NextPID() + process }

// A job is the foreground or a background command. Each has its own clock.
type job struct {
	now        varying.Moment
	background bool
	// deadline, if set, is when timeout ends the job.
	deadline varying.Moment
	expired  bool
}
