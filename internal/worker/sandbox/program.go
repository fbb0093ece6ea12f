package sandbox

import (
	"errors"
	"maps"
	"slices"
	"time"

	"antlion/capture"
	"antlion/internal/sim"
	"antlion/internal/sim/host"
	"antlion/internal/text/inert"
	"antlion/internal/worker"
)

// A Program is a job that is given its visitor's machine. Pass it to [Offer].
type Program[In, Out any] struct {
	worker.Offering
	job *worker.Job[order[In], report[Out]]
}

// NewProgram is [worker.NewJob] for such a job. run must not keep the machine.
func NewProgram[In, Out any](name string, run func(*sim.Machine, In) Out, check func(In, *Out) error) Program[In, Out] {
	job := worker.NewJob(name, func(o order[In]) (r report[Out]) {
		r.Outcome = o.Setting.use(func(m *sim.Machine) { r.Output = run(m, o.Input) })
		return r
	}, func(o order[In], r *report[Out]) error {
		if err := r.Outcome.check(o.Setting); err != nil || check == nil {
			return err
		}
		return check(o.Input, &r.Output)
	})
	return Program[In, Out]{job, job}
}

type order[In any] struct {
	Setting setting
	Input   In
}

// Essence leaves out the time and who is asking.
func (o order[In]) Essence() any {
	return []any{o.Setting.Persona, o.Setting.Disk, worker.EssenceOf(o.Input)}
}

type report[Out any] struct {
	Outcome outcome
	Output  Out
}

// A setting is all that a worker needs to make one visitor's machine. Its only secrets are the ones meant to be stolen.
type setting struct {
	Persona     string
	Draws, Disk []byte
	Now         time.Time
	Tokens      map[string]string
	Planted     []string
}

// An outcome is what a run did, besides giving its output.
type outcome struct {
	Delay time.Duration
	Trace capture.Trace
	Disk  []byte
	// Repeatable says that it would be the same for any visitor who has changed no file.
	Repeatable bool
	Bug        string
}

// Run runs the program for the visitor of x, to which whatever it evaluates must have been submitted.
// The error is that of [worker.Job.Run], and is noted on the event. The machine is then as it was.
func (p Program[In, Out]) Run(s *Sandbox, x *capture.Exchange, in In) (Out, error) {
	r, err := p.run(s, x, in)
	return r.Output, err
}

func (p Program[In, Out]) run(s *Sandbox, x *capture.Exchange, in In) (r report[Out], err error) {
	here := setting{
		Persona: s.persona, Draws: s.draws, Now: x.ReplyTime(),
		Tokens: s.Tokens.Tokens(s.owner(x)), Planted: s.Tokens.Planted(),
	}
	if r, err = p.runOnDisk(s.disks, x, order[In]{here, in}); err != nil {
		return r, err
	}
	if r.Outcome.Bug != "" {
		s.log.Error("bug in the simulation", "persona", s.persona, "error", inert.Clip(r.Outcome.Bug, maxBug))
	}
	r.Outcome.leaveOn(x)
	return r, nil
}

// runOnDisk runs with what the visitor has left, and keeps the changes. Runs that change or
// read such a disk take turns, or one would lose the other's changes. The rest may overlap.
func (p Program[In, Out]) runOnDisk(d *disks, x *capture.Exchange, o order[In]) (r report[Out], err error) {
	client, visitor, now := worker.ForRequest(x), x.Visitor(), o.Setting.Now
	clean := d.get(visitor, now) == nil
	if clean {
		if r, err = p.job.Run(client, o); err != nil || len(r.Outcome.Disk) == 0 {
			return r, err
		}
	}
	unlock, err := client.Lock()
	if err != nil {
		return report[Out]{}, err
	}
	defer unlock()
	// The first run counts, unless another has left a disk meanwhile.
	if o.Setting.Disk = d.get(visitor, now); !clean || o.Setting.Disk != nil {
		if r, err = p.job.Run(client, o); err != nil {
			return r, err
		}
	}
	d.put(visitor, r.Outcome.Disk, now)
	return r, nil
}

func (o outcome) leaveOn(x *capture.Exchange) {
	x.Delay(o.Delay)
	x.Leave(o.Trace)
}

// check refuses what no run could have done. It works the files' hashes out itself.
func (o *outcome) check(s setting) error {
	size, given := 0, slices.Collect(maps.Values(s.Tokens))
	for i, f := range o.Trace.Files {
		o.Trace.Files[i].Hash, size = capture.HashOf(string(f.Data)), size+len(f.Data)
		if len(f.Path) > host.MaxPath {
			return errors.New("a file's path is too long")
		}
	}
	switch {
	case o.Delay < 0 || o.Delay > maxDelay:
		return errors.New("the delay is out of range")
	case len(o.Trace.Files) > maxFiles || size > maxFileBytes || len(o.Disk) > maxDisk:
		return errors.New("the files are too many or too large")
	case len(o.Trace.Gaps) > maxGaps || slices.ContainsFunc(o.Trace.Gaps, func(g capture.Gap) bool {
		return g.Kind != "python" && g.Kind != "shell" || len(g.Name) > maxGapName
	}):
		return errors.New("the gaps are too many, or one is malformed")
	case slices.ContainsFunc(o.Trace.Tokens, func(token string) bool { return !slices.Contains(given, token) }):
		return errors.New("a honeytoken is not the visitor's")
	}
	return checkRun(o.Trace.Run)
}
