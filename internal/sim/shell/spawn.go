package shell

import (
	"bytes"
	"errors"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"antlion/internal/sim/effect"
	"antlion/internal/sim/host"
)

const (
	statusCannotRun, statusNotFound = 126, 127
	spawnSteps, spawnSize           = 30, 512
	// maxGapName keeps a stray blob from being filed as the name of a command.
	maxGapName = 64
)

// builtin returns this shell's built-in of that name, or nil.
func (s *shell) builtin(name string) command {
	switch name {
	case "source", "history":
		if s.dialect == dash {
			return nil
		}
	case "shopt", "disown", "builtin":
		if s.dialect != bash {
			return nil
		}
	}
	return builtins[name]
}

// process returns a process for a built-in, which shares the shell's own host.
func (s *shell) process(name string, args ...string) *process {
	return &process{Config: s.Config, streams: s.io, name: name, args: args, sh: s}
}

func (s *shell) simple(call *syntax.CallExpr, redirections []*syntax.Redirect) {
	s.substitutionStatus = 0
	argv := s.fields(call.Args...)
	shadowed := map[string]expand.Variable{}
	for _, a := range call.Assigns {
		name := a.Name.Value
		if _, seen := shadowed[name]; len(argv) > 0 && !seen {
			shadowed[name] = s.variable(name)
		}
		if s.assign(a); len(argv) > 0 {
			v := s.variable(name)
			v.Exported = true
			s.put(name, v)
		}
	}
	if s.stopped() {
		return
	}
	if s.flag("x") && len(argv) > 0 {
		s.io.stderr.WriteString("+ " + strings.Join(argv, " ") + "\n")
	}
	s.redirected(redirections, func() {
		switch {
		case len(argv) == 0:
			s.status = s.substitutionStatus
		case s.exploring() && call.Args[0].Lit() == "": // the whole command may have come out of a decoder
			s.unpack(strings.Join(argv, " "), func() { s.invoke(s.knownProgram(argv)) })
		default:
			s.invoke(s.knownProgram(argv))
		}
	})
	s.restore(shadowed)
}

func (s *shell) invoke(argv []string) {
	switch body := s.functions[argv[0]]; {
	case body == nil:
		s.status = s.dispatch(argv)
	case s.exploring():
		s.exploreCall(body, argv[1:])
	default:
		s.callFunction(body, argv[1:])
	}
}

func (s *shell) restore(shadowed map[string]expand.Variable) {
	for name, v := range shadowed {
		s.put(name, v)
	}
}

func (s *shell) callFunction(body *syntax.Stmt, args []string) {
	params, loops, frame := s.params, s.loops, map[string]expand.Variable{}
	s.params, s.loops, s.locals = args, 0, append(s.locals, frame)
	s.statement(body)
	s.params, s.loops, s.locals = params, loops, s.locals[:len(s.locals)-1]
	if s.restore(frame); s.jump == returnJump {
		s.jump = noJump
	}
}

// dispatch runs a built-in or a program.
func (s *shell) dispatch(argv []string) int {
	run := s.builtin(argv[0])
	if run == nil {
		return s.spawn(s.Host, s.io, argv)
	}
	defer s.descend()()
	p := s.process(argv[0], argv[1:]...)
	p.builtin = true
	run(p)
	return p.status
}

// lookPath returns the file that a command name stands for.
func (s *shell) lookPath(h *host.Host, name string) (string, error) {
	p := s.process("")
	runnable := func(file string) error {
		if f, err := h.Stat(p.lookup(file)); err != nil {
			return err
		} else if f.Mode.IsDir() {
			return host.ErrAccess
		}
		return h.Access(file, host.Execute)
	}
	if s.exploring() {
		return assumedPath(h, name), nil
	}
	if strings.Contains(name, "/") {
		return name, runnable(name)
	}
	folders, exported := h.Getenv("PATH")
	if !exported {
		folders = s.variable("PATH").String()
	}
	for folder := range strings.SplitSeq(folders, ":") {
		s.Budget.Alloc(len(folder) + len(name))
		if file := path.Join(folder, name); runnable(file) == nil {
			return file, nil
		}
	}
	return "", host.ErrNotExist
}

// assumedPath is lookPath for an explorer, to which no program is missing.
func assumedPath(h *host.Host, name string) string {
	if strings.Contains(name, "/") {
		return name
	}
	if _, own := h.Written("/usr/local/bin/" + name); own {
		return "/usr/local/bin/" + name
	}
	return "/usr/bin/" + name
}

func (s *shell) notFound(stderr *output, name string) {
	reason := byDialect(s, "not found", "not found", "command not found")
	if !strings.Contains(name, "/") {
		s.Gap(name[:min(len(name), maxGapName)])
	} else if s.dialect == bash {
		reason = host.ErrNotExist.Error()
	}
	stderr.WriteString(s.prefix() + name + ": " + reason + "\n")
}

// spawn runs a program in a child of h, and returns its status.
func (s *shell) spawn(h *host.Host, io streams, argv []string) int {
	if len(argv) == 0 {
		return 0
	}
	s.Budget.Step(spawnSteps + len(argv))
	s.Budget.Alloc(spawnSize + len(argv)*lineSize)
	defer s.descend()()
	file, err := s.lookPath(h, argv[0])
	if errors.Is(err, host.ErrNotExist) || errors.Is(err, host.ErrNotDir) {
		s.notFound(io.stderr, argv[0])
		return statusNotFound
	} else if err != nil {
		io.stderr.WriteString(s.prefix() + argv[0] + ": " + err.Error() + "\n")
		return statusCannotRun
	}
	p := &process{Config: s.Config, streams: io, name: path.Base(file), args: argv[1:], sh: s, called: argv[0]}
	p.Host = h.Fork()
	p.Host.Now = s.job.now
	p.execute(file)
	return p.status
}

// installed returns the command behind a file in one of the system's folders of programs.
func installed(file string) (run command, system bool) {
	folder, name := path.Split(file)
	if !strings.HasSuffix(folder, "/bin/") && !strings.HasSuffix(folder, "/sbin/") {
		return nil, false
	}
	if program, _, versioned := strings.Cut(name, "3."); versioned {
		name = program + "3"
	}
	return commands[name], true
}

func (p *process) execute(file string) {
	run, system := installed(p.Host.Abs(file))
	if target, _ := p.Host.Resolve(p.lookup(file)); !system {
		if run, system = installed(target); system {
			p.name = path.Base(target)
		}
	}
	if run != nil {
		p.perform(run)
		return
	}
	code, _ := p.Host.ReadFile(file)
	p.Budget.Scan(len(code))
	firstLine, _, _ := bytes.Cut(code[:min(len(code), host.MaxPath)], []byte("\n"))
	switch interpreter, scripted := strings.CutPrefix(string(firstLine), "#!"); {
	case host.IsDownload(code) || p.sh.exploring() && len(code) > 0 && isUnknown(string(code)):
		p.sh.usesReplies(string(code), effect.Run)
		p.unfamiliar()
	case len(code) == 0 || bytes.HasPrefix(code, []byte("\x7fELF")):
		if system {
			p.gap("")
			p.sh.gaps++
		}
		p.sketch()
	case scripted && strings.TrimSpace(interpreter) != "":
		p.status = p.run(slices.Concat(strings.Fields(interpreter), []string{file}, p.args)...)
	default:
		p.called, p.args = byDialect(p.sh, "sh", "sh", "bash"), append([]string{file}, p.args...)
		runShell(p)
	}
}
