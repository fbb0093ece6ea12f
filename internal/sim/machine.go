package sim

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"time"

	"antlion/internal/sim/budget"
	"antlion/internal/sim/effect"
	"antlion/internal/sim/host"
	"antlion/internal/sim/python"
	"antlion/internal/sim/python/world"
	"antlion/internal/sim/shell"
	"antlion/internal/sim/varying"
)

const (
	maxEffects = 1024
	// maxSleep keeps the sum of sleeps within what a Duration can hold.
	maxSleep = 24 * time.Hour
	// What starting a process is charged.
	processSteps, processSize = 4000, 96 << 10
)

// A Machine runs one request's Python and shell on one host, under one budget.
// It is not safe for concurrent use, and must be closed.
type Machine struct {
	Host   *host.Host
	Budget *budget.Budget
	// Minor is the version of Python 3, and Seed decides all that would be random.
	Minor int
	Seed  uint64
	// Gap, if set, is told of each "python" or "shell" name that the simulation lacks, at the latest by Close.
	Gap func(kind, name string)

	// Memory is what the application keeps for its visitor from one request to the next.
	Memory []byte

	// Effects are what has been done, in order, and Slept is how long it would have taken.
	Effects []effect.Effect
	Slept   time.Duration
	// Touched says that some effect is more than what harmless code does in a sandbox.
	Touched bool
	// Tokens are the honeytokens that the application has handed to the code.
	Tokens []string
	// Bug is set when the machine is closed.
	Bug *python.Bug

	interpreters []*python.Interp
	// guessing says that the running command has a part that the simulation could not compute.
	guessing  bool
	lateReads map[effect.Effect]bool
}

// A Library supplies modules, as [python.Config.Library] does.
type Library func(in *python.Interp, name string) *python.Module

// Python starts the application's own interpreter. own, which may be nil, is
// asked first for each module.
func (m *Machine) Python(own Library) *python.Interp { return m.python(m.Host, own) }

func (m *Machine) python(h *host.Host, own Library) *python.Interp {
	var in *python.Interp
	standard := world.Library(world.Machine{Host: h, Shell: func(command string, stdin []byte) ([]byte, []byte, int) {
		before := m.Slept
		h.Now = in.Now
		result := m.shell(h, command, stdin)
		in.Now = in.Now.Add(m.Slept - before)
		return result.Stdout, result.Stderr, result.Status
	}})
	in = python.New(python.Config{
		Budget: m.Budget, Minor: m.Minor, Layout: python.Layout(h.System.Python),
		Now: h.Now, Seed: varying.Of(h.Witness, m.Seed+uint64(len(m.interpreters))), Unmarked: true,
		Library: func(in *python.Interp, name string) *python.Module {
			if own != nil {
				if module := own(in, name); module != nil {
					return module
				}
			}
			return standard(in, name)
		},
		Observe: func(o python.Observation) {
			if o.Action == python.CauseEffect {
				m.observe(o)
			}
		},
	})
	m.interpreters = append(m.interpreters, in)
	return in
}

// Shell runs a command line as the application's user. finished is false if a limit stopped it.
func (m *Machine) Shell(command string) (result shell.Result, finished bool) {
	m.guessing = false
	m.cause(effect.Effect{Kind: effect.Command, Subject: command})
	// Interp.Do is used only to recover the panic of an exhausted budget.
	_, finished = m.Python(nil).Do(func() { result = m.shell(m.Host, command, nil) })
	return result, finished
}

func (m *Machine) shell(h *host.Host, command string, stdin []byte) shell.Result {
	defer m.Budget.Leave(m.Budget.Enter())
	return shell.Run(shell.Config{
		Host: h, Budget: m.Budget, Cause: m.cause, Python: m.runPython,
		Gap: func(command string) { m.noteGap("shell", command) },
	}, command, stdin)
}

// observe takes an effect of Python's.
func (m *Machine) observe(o python.Observation) {
	if o.Effect.Kind == effect.Request && o.Site.Unit != nil && o.Site.Unit.Product {
		// The product's own HTTP helper is there to be used.
		defer func(before bool) { m.Touched = before }(m.Touched)
	}
	m.guessing = o.Origin.Unknown
	m.cause(o.Effect)
}

func (m *Machine) cause(e effect.Effect) {
	m.Touched = m.Touched || e.Kind != effect.Sleep && !m.missesOwnFile(e)
	if m.guessing && (e.Kind == effect.Request || e.Kind == effect.Download) {
		// What could not be computed was left out, so the URL must not pass for a whole one.
		e.Subject += "‹›"
	}
	if len(m.Effects) < maxEffects {
		m.Effects = append(m.Effects, e)
	} else if e.Kind == effect.ReadEnv || e.Kind == effect.ReadFile {
		m.noteLateRead(e)
	}
	if seconds, err := strconv.ParseFloat(e.Subject, 64); e.Kind == effect.Sleep && err == nil && seconds > 0 {
		m.Slept = min(maxSleep, m.Slept+time.Duration(min(seconds, maxSleep.Seconds())*float64(time.Second)))
	}
}

// missesOwnFile spots harmless code that looks for its data in the working folder, and finds nothing.
func (m *Machine) missesOwnFile(e effect.Effect) bool {
	return e.Kind == effect.ReadFile && path.Dir(e.Subject) == m.Host.Abs(".") && m.Host.Access(e.Subject, 0) != nil
}

// noteLateRead records a read even past the limit on effects, since reads tell which honeytokens leaked.
func (m *Machine) noteLateRead(e effect.Effect) {
	if m.lateReads == nil {
		m.lateReads = map[effect.Effect]bool{}
	}
	if len(m.lateReads) < maxEffects && !m.lateReads[e] {
		m.lateReads[e] = true
		m.Effects = append(m.Effects, e)
	}
}

// Token returns the visitor's honeytoken of a name, or "". It counts as issued at once, since it may leave encoded.
func (m *Machine) Token(name string) string {
	token := m.Host.Token(name)
	if token != "" && !slices.Contains(m.Tokens, token) {
		m.Tokens = append(m.Tokens, token)
		m.cause(effect.Effect{Kind: effect.ReadEnv, Subject: name})
	}
	return token
}

// Repeatable reports, once the machine is closed, that the same work on the same
// files would go the same way for any visitor at any time, and changed nothing.
func (m *Machine) Repeatable() bool {
	return !m.Host.Witness.Seen() && !m.Budget.Spent() && m.Bug == nil
}

func (m *Machine) noteGap(kind, name string) {
	if m.Gap != nil {
		m.Gap(kind, name)
	}
}

// Close ends the interpreters and collects what they lacked.
func (m *Machine) Close() {
	for _, in := range m.interpreters {
		in.Close()
		for _, name := range in.Gaps {
			m.noteGap("python", name)
		}
		m.Bug = cmp.Or(m.Bug, in.Bug)
	}
	m.interpreters = nil
}
