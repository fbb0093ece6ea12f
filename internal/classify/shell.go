package classify

import (
	"slices"
	"strings"

	"antlion/internal/classify/hostpath"
	"antlion/internal/classify/taxonomy"
	"antlion/internal/lists"
	"antlion/internal/sim/budget"
	"antlion/internal/sim/effect"
	"antlion/internal/sim/host"

	py "antlion/internal/sim/pysyntax"
	"antlion/internal/sim/shell"
	"antlion/internal/text/lazyregexp"
)

const (
	// maxShellAllocated is more than Python's, since each stage of a pipe copies its shell.
	maxShellAllocated = 24 << 20
	// interpreterSteps and interpreterSize are the price of a Python that a shell starts.
	interpreterSteps, interpreterSize = 4000, 96 << 10
	// maxAlike bounds the shell's effects of one kind and intent, so that a long clean-up hides nothing after it.
	maxAlike, maxAlikeContacts = 24, 96
)

// A machine is the neutral host that one payload's Python and shell share.
// Each has a budget of its own, so that using up one does not blind the other.
type machine struct {
	host                      *host.Host
	explorer                  shell.Explorer
	allowance, shellAllowance *budget.Budget
	// interpreters counts those that run inside one another.
	interpreters int
	alike        map[[2]string]int
}

func newMachine() *machine {
	return &machine{
		host:           host.Neutral(),
		allowance:      budget.New(budget.Limits{Steps: maxSteps, Bytes: maxAllocated, Depth: maxNesting}),
		shellAllowance: budget.New(budget.Limits{Steps: maxSteps, Bytes: maxShellAllocated, Depth: maxNesting}),
	}
}

// trial returns an examination that shares nothing but the budgets.
func (e *examination) trial() *examination {
	m := newMachine()
	m.allowance, m.shellAllowance, m.interpreters = e.allowance, e.shellAllowance, e.interpreters
	return m.examination(newFindings())
}

// finish follows what an exploit leaves to be run: the commands that were only read, and its start-up files.
func (e *examination) finish() {
	if e.alarms == 0 {
		return
	}
	written := func(path string) string {
		data, _ := e.host.Written(path)
		return string(data)
	}
	for more := true; more; {
		e.actions, more = withoutRepeats(e.actions), false
		for i, d := range e.actions {
			if d.Kind == effect.Command && !d.followed {
				e.actions[i].followed, more = true, true
				e.runShell(d)
			}
		}
		e.readWritten(written)
		more = e.runStartupFiles() || more
	}
}

// runShell explores a command, and records what it does.
func (e *examination) runShell(d action) {
	if whollyUnknown(d.Subject) {
		return
	}
	defer func(outer int) { e.current = outer }(e.current)
	e.current = d.layer
	e.explorer.Run(shell.Config{
		Host: e.host, Budget: e.shellAllowance,
		Cause:  func(caused effect.Effect) { e.recordShell(action{Effect: caused, hostOnly: d.hostOnly}, d.span) },
		Unpack: func(script shell.Script, run func()) { e.unpackScript(script, d.span, run) },
	}, d.Subject, d.argv, d.Detail)
	e.partial = e.partial || e.explorer.Partial
}

func (e *examination) recordShell(d action, at span) {
	e.shellAllowance.Step(judgingSteps + len(e.actions)/4 + len(d.Subject)/4)
	d.span, d.followed = at, true
	if e.alike == nil {
		e.alike = map[[2]string]int{}
	}
	limit, kind := maxAlike, [2]string{string(d.Kind), d.intent()}
	if isContact(d.Kind) || d.Kind == effect.Download {
		limit = maxAlikeContacts
	}
	switch {
	case d.isNoise():
	case e.alike[kind] == limit:
		e.partial = true
	case e.record(d):
		e.alike[kind]++
	}
}

// unpackScript makes a layer of what a command hands to an interpreter, and has it run there.
func (e *examination) unpackScript(script shell.Script, at span, run func()) {
	kind, program, via := "shell", "sh", slices.Clone(script.Via)
	if script.Python {
		kind, program = "python", "python"
	}
	if script.File != "" {
		via = append(e.decodersOfFile(script.File), via...)
	}
	if len(via) > 0 {
		e.note(taxonomy.EncodedPayload, at)
	}
	if script.File != "" {
		via = append(via, "file")
	}
	defer func(outer int) { e.current = outer }(e.current)
	src, ok := e.unpack(kind, printable(script.Text), at, append(via, program)...)
	if ok {
		e.current, src.text = src.layer, script.Text
	}
	if !script.Python {
		command := effect.Effect{Kind: effect.Command, Subject: withoutShebang(printable(script.Text))}
		e.recordShell(action{Effect: command, script: true}, at)
		run()
	} else if ok {
		e.shellAllowance.Step(interpreterSteps + len(script.Text))
		e.shellAllowance.Alloc(interpreterSize)
		e.runPython(src)
	}
}

// decodersOfFile returns those that Python used for what it wrote to a file.
func (e *examination) decodersOfFile(path string) []string {
	for _, d := range e.actions {
		if d.via != nil && e.host.Abs(d.Subject) == e.host.Abs(path) {
			return slices.Clone(d.via)
		}
	}
	return nil
}

// runPython examines a program in an interpreter of its own, since the payload's may be in the middle of a call.
func (e *examination) runPython(src source) {
	if e.interpreters == maxLayers || !e.withinBudget(src.text) {
		e.partial = true
		return
	}
	e.interpreters++
	defer func() { e.interpreters-- }()
	inner := e.examination(e.findings)
	defer inner.close()
	inner.budget = e.budget
	tree, _ := py.Parse(src.text)
	inner.evaluateAndRead(piece{src, tree})
	e.budget = inner.budget
}

var (
	// accessFiles grant access, and hold nothing to run.
	accessFiles = strings.Fields("authorized_keys /etc/passwd /etc/shadow sudoers ld.so.preload sshd_config /pam.d/")
	// schedule is what stands before the command in a line of a cron table or a service.
	schedule = lazyregexp.New(`(?m)^[ \t]*(?:(?:@\w+|[*\d]\S*(?:[ \t]+\S+){4})[ \t]+(?:root[ \t]+)?|Exec\w*=[-@+!]*)`)
)

// runStartupFiles makes a layer of each file that would run later, and reports whether any was new.
func (e *examination) runStartupFiles() (found bool) {
	for i, d := range e.actions {
		if d.content == "" || d.started || !hostpath.IsStartup(d.Subject) ||
			lists.ContainsAny(d.Subject, accessFiles...) {
			continue
		}
		e.actions[i].started, e.current, found = true, d.layer, true
		kind, via := "shell", e.decodersOfFile(d.Subject)
		if line, _, _ := strings.Cut(d.content, "\n"); strings.HasSuffix(d.Subject, ".py") ||
			strings.HasSuffix(d.Subject, ".pth") || strings.HasPrefix(line, "#!") && strings.Contains(line, "python") {
			kind = "python"
		}
		if len(via) > 0 {
			e.note(taxonomy.EncodedPayload, d.span)
		}
		switch src, ok := e.unpack(kind, printable(d.content), d.span, append(via, "start-up file")...); {
		case ok && kind == "python":
			e.runPython(src)
		case ok:
			d.Effect, d.layer = effect.Effect{Subject: schedule.ReplaceAllString(d.content, "")}, src.layer
			e.runShell(d)
		}
	}
	return found
}

// readWritten gives the first action that writes each file the file's whole content.
func (f *findings) readWritten(written func(path string) string) {
	read := set{}
	for i, d := range f.actions {
		if d.Kind == effect.WriteFile && !read[d.Subject] {
			content := written(d.Subject)
			if read[d.Subject] = true; !whollyUnknown(content) {
				f.actions[i].content = content
			}
		}
	}
}
