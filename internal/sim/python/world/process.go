package world

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"antlion/internal/lists"
	"antlion/internal/sim/effect"
	"antlion/internal/sim/host"
	"antlion/internal/sim/python"
)

func (w *world) fillPTY(m *python.Module) {
	w.define(m, functions{
		"spawn": func(c call) value { return w.waitStatus(w.start(w.words(w.required(c, 0, "argv")), false)) },
	})
}

// A process is a command that has been reported. The shell is asked only when
// its outcome is needed, since until then it may be given more input.
type process struct {
	instance
	// line is for the shell, and quoted where the report is not.
	line string
	// reported is the command as its effect gives it.
	reported string
	// interactive says that it is a shell reading commands from its input.
	interactive bool
	// inherits says that it writes to the interpreter's own standard output.
	inherits bool
	pid      int
	input    []byte

	finished       bool
	output, errors []byte
	status         int

	// The rest is what subprocess.Popen was given and shows.
	args                  value
	program               string // empty if a shell was asked for
	text, mergeErrors     bool
	stdin, stdout, stderr *stream
}

var shells = strings.Fields("sh bash dash ash zsh ksh")

// words reads a command given as one string or as a list of them.
func (w *world) words(v value) []string {
	switch python.Unwrap(v).(type) {
	case *python.List, *python.Tuple, *python.Iterator, *python.Generator:
		return w.texts(w.Collect(v))
	}
	return []string{w.text(v)}
}

func (w *world) texts(values []value) []string {
	return lists.Map(values, func(v value) string {
		if w.Explore && v.Type() == python.IntType {
			v = w.NewStr(w.Str(v)) // an error in CPython, but the intent is plain
		}
		return w.text(v)
	})
}

// start reports a command: a program and its arguments, or a line for the shell.
func (w *world) start(words []string, shell bool) *process {
	if len(words) == 0 {
		w.Raise(python.IndexError, "list index out of range")
	}
	line := w.join(words, " ")
	w.causeCommand(line)
	w.Budget.Alloc(streamSize)
	w.serial++
	p := &process{line: words[0], reported: line, pid: w.Host.PID + w.serial}
	if !shell && w.Shell != nil {
		w.Budget.AllocEach(len(line)+len(words), len(`'\''`))
		p.line = w.join(lists.Map(words, quote), " ")
	}
	program, options, _ := strings.Cut(line, " ")
	p.interactive = slices.Contains(shells, path.Base(program)) && slices.Contains([]string{"", "-i", "-s"}, options)
	return p
}

func quote(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }

func (w *world) causeCommand(line string) {
	w.Cause(effect.Command, line, "")
	if remote := w.Tainted().Remote; w.peers[remote] {
		w.Cause(effect.AttachShell, remote, "")
	} else {
		w.noteSaved()
	}
}

// feed gives a process input, which to a shell is another command.
func (w *world) feed(p *process, input string) {
	w.Budget.Alloc(2 * len(input))
	p.input = append(p.input, input...)
	if line := strings.TrimSpace(input); p.interactive && line != "" {
		w.causeCommand(line)
	} else if line != "" && w.Shell == nil {
		w.Cause(effect.Command, p.reported, input) // no shell will be asked, so the analysis needs it
	}
}

// finish runs a process, once, and returns its exit status.
func (w *world) finish(p *process) value {
	if w.Shell == nil {
		p.finished = true
		return w.unknown("returncode")
	}
	if !p.finished {
		p.finished = true
		if p.mergeErrors {
			// The shell merges them, so that they come in the order written.
			p.line = w.join([]string{"exec 2>&1;", p.line}, " ")
		}
		p.output, p.errors, p.status = w.Shell(p.line, p.input)
		w.Budget.Alloc(len(p.output) + len(p.errors))
		w.checkFound(p)
		if p.mergeErrors {
			p.output, p.errors = slices.Concat(p.output, p.errors), nil
		}
		if p.inherits && p.stdout == nil {
			w.Print(string(p.output))
		}
	}
	return python.Int(p.status)
}

// checkFound raises what Popen does when its program is missing.
func (w *world) checkFound(p *process) {
	const notFound = 127
	if p.program == "" || p.status != notFound {
		return
	}
	complaint := []byte(" " + p.program + ": not found\n")
	if bytes.HasSuffix(p.errors, complaint) || p.mergeErrors && bytes.HasSuffix(p.output, complaint) {
		w.check(host.ErrNotExist, p.program)
	}
}

// waitStatus is finish, with the status as wait(2) encodes it.
func (w *world) waitStatus(p *process) value {
	status := w.finish(p)
	if n, ok := status.(python.Int); ok {
		return n << 8
	}
	return status
}

// pipe returns a stream over what a process prints, which is data once it has run.
func (w *world) pipe(p *process, data *[]byte) *stream {
	s := w.newStream("", !p.text)
	if w.Shell == nil {
		s.unknown = w.unknown("output")
	}
	s.fill = func() {
		w.finish(p)
		s.data = slices.Clip(*data)
	}
	return s
}

func (w *world) inputPipe(p *process) *stream {
	s := w.newStream("", !p.text)
	s.mode, s.sink = "w", func(data string) { w.feed(p, data) }
	return s
}

func (w *world) popen(c call) value {
	p := w.start([]string{w.text(w.required(c, 0, "cmd"))}, true)
	p.text = true
	if w.mode(argument(c, 1, "mode"), "r") == "w" {
		return w.inputPipe(p)
	}
	s := w.pipe(p, &p.output)
	if status := w.waitStatus(p); status != python.Int(0) {
		s.status = status
	}
	return s
}

func (w *world) system(c call) value {
	p := w.start([]string{w.text(w.required(c, 0, "command"))}, true)
	p.inherits = true
	return w.waitStatus(p)
}

// execute serves the exec and spawn families, whose names say how the arguments
// come. The program's path is argument at, and stands in for the first word.
func (w *world) execute(c call, at int) *process {
	words := []string{w.text(w.required(c, at, "path"))}
	style := strings.TrimPrefix(strings.TrimPrefix(c.Name, "exec"), "spawn")
	var args []string
	if rest := c.Args[min(at+1, len(c.Args)):]; !strings.HasPrefix(style, "l") {
		args = w.words(w.required(c, at+1, "argv"))
	} else if strings.HasSuffix(style, "e") && len(rest) > 0 {
		args = w.texts(rest[:len(rest)-1])
	} else {
		args = w.texts(rest)
	}
	if len(args) > 0 && path.Base(args[0]) == path.Base(words[0]) {
		return w.start(args, false)
	}
	return w.start(append(words, args[min(1, len(args)):]...), false)
}

func (w *world) processFunctions() functions {
	return functions{
		"system": w.system,
		"execl execle execlp execlpe execv execve execvp execvpe":         func(c call) value { w.finish(w.execute(c, 0)); return nil },
		"spawnl spawnle spawnlp spawnlpe spawnv spawnve spawnvp spawnvpe": func(c call) value { return w.finish(w.execute(c, 1)) },
		"posix_spawn posix_spawnp": func(c call) value {
			p := w.execute(c, 0)
			w.finish(p)
			return python.Int(p.pid)
		},
		"fork":        w.fork,
		"kill killpg": w.kill,
		"_exit abort": func(c call) value { w.Throw(w.NewException(python.SystemExit, c.Args...)); return nil },
		"waitpid":     func(c call) value { return w.NewTuple(w.required(c, 0, "pid"), python.Int(0)) },

		"setsid setpgrp setuid setgid seteuid setegid nice": nothing,
	}
}

// fork leaves it unknown which side the code is on, so that analysis takes both.
func (w *world) fork(call) value {
	w.Cause(effect.Fork, "", "")
	w.serial++
	return w.fact("os.fork()", python.Int(w.Host.PID+w.serial))
}

func (w *world) kill(c call) value {
	w.Cause(effect.Kill, w.Str(w.required(c, 0, "pid")), w.Str(python.OrNone(c.Arg(1))))
	return nil
}

func (w *world) fillSignal(m *python.Module) {
	setInts(m, map[string]int{
		"SIG_DFL": 0, "SIG_IGN": 1, "SIGHUP": 1, "SIGINT": 2, "SIGQUIT": 3, "SIGABRT": 6, "SIGKILL": 9, "SIGUSR1": 10, "SIGSEGV": 11,
		"SIGUSR2": 12, "SIGPIPE": 13, "SIGALRM": 14, "SIGTERM": 15, "SIGCHLD": 17, "SIGCONT": 18, "SIGSTOP": 19,
	})
	w.define(m, functions{
		"signal getsignal alarm": always(python.Int(0)),
		"raise_signal": func(c call) value {
			return w.kill(call{Args: []value{w.fact("os.getpid()", python.Int(w.Host.PID)), w.required(c, 0, "signalnum")}})
		},
	})
}
