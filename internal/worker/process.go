package worker

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"antlion/internal/text/inert"
	"antlion/internal/worker/spawn"
)

// errUnsent says that a worker was gone before it had a whole job, which so cannot be the cause.
var errUnsent = errors.New("the worker had ended")

// notWorn is the only end of an answer after which a worker gets another job.
var notWorn = Pack(false)

// A process is one worker, as its pool sees it. One goroutine uses it at a time.
type process struct {
	*spawn.Child
	hello
	in *bufio.Reader
	// used is its CPU time at the end of its last job.
	used time.Duration
	worn bool
}

type timeLimit struct{ cpu, wall time.Duration }

func startProcess(spawner *spawn.Spawner) (*process, error) {
	child, err := spawner.Spawn()
	if err != nil {
		return nil, err
	}
	p := &process{Child: child, in: bufio.NewReader(child.Work)}
	defer time.AfterFunc(maxWall, child.Kill).Stop()
	if err := readSmall(p.in, &p.hello); err != nil {
		said, status := child.Report()
		return nil, fmt.Errorf("a worker did not start: %s", inert.Line(cmp.Or(said, status, err.Error())))
	}
	p.used, _ = spawn.CPUTime(p.PID)
	return p, nil
}

// do sends a job and gives the answer to accept. After an error the process is gone.
func (p *process) do(job []byte, limit timeLimit, accept func(answer []byte) error) (took time.Duration, err error) {
	start := time.Now()
	stopWatching := p.watch(start, limit)
	answer, err := p.exchange(job)
	if err != nil && !errors.Is(err, errOversized) {
		<-p.Gone() // it is dying, or the watch will see to it
	}
	overrun := stopWatching()
	if err == nil {
		err = accept(answer)
	} else if overrun == "" && !errors.Is(err, errUnsent) && !errors.Is(err, errOversized) {
		return time.Since(start), lossOf(p.Report())
	}
	switch {
	case overrun != "":
		err = &Loss{Cause: overrun}
	case err == nil:
		return p.charge(start), nil
	case !errors.Is(err, errUnsent):
		err = &Loss{Cause: CauseAnswer, Detail: inert.Line(inert.Clip(err.Error(), maxDetail))}
	}
	p.Kill()
	return time.Since(start), err
}

func (p *process) exchange(job []byte) (answer []byte, err error) {
	if n, err := p.Work.Write(job); n == 0 {
		return nil, errUnsent
	} else if err != nil {
		return nil, err
	}
	if answer, err = readFrame(p.in, maxAnswer); err != nil {
		return nil, err
	}
	worn, err := readFrame(p.in, uint32(len(notWorn)))
	p.worn = !bytes.Equal(worn, notWorn)
	return answer, err
}

// watch kills the process once it is past a limit on time. stop says which, if any.
// CPU time comes first, so that a busy machine does not make a job look hostile.
func (p *process) watch(start time.Time, limit timeLimit) (stop func() Cause) {
	var ended atomic.Pointer[Cause] // set once, by stop or by a limit
	var look func()
	before := p.used
	look = func() {
		used, _ := spawn.CPUTime(p.PID)
		cause, cpuLeft, wallLeft := CauseTime, limit.cpu-max(0, used-before), limit.wall-time.Since(start)
		if cpuLeft > 0 {
			cause = CauseStall
		}
		if left := min(cpuLeft, wallLeft); left > 0 && ended.Load() == nil {
			time.AfterFunc(left+10*time.Millisecond, look)
		} else if ended.CompareAndSwap(nil, &cause) {
			p.Kill()
		}
	}
	first := time.AfterFunc(min(limit.cpu, limit.wall), look)
	return func() Cause {
		first.Stop()
		ended.CompareAndSwap(nil, new(Cause))
		return *ended.Load()
	}
}

// charge returns the cost of the job that has just been done.
func (p *process) charge(start time.Time) time.Duration {
	used, known := spawn.CPUTime(p.PID)
	if !known {
		return time.Since(start)
	}
	took := used - p.used
	p.used = used
	return took
}
