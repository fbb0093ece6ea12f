package worker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"antlion/capture"
	"antlion/internal/ops/confine"
	"antlion/internal/worker/fair"
	"antlion/internal/worker/spawn"
)

// restartPause keeps a worker that cannot start from being tried in a tight loop.
const restartPause = time.Second

var (
	errStopped     = errors.New("the workers have been stopped")
	errRecalled    = errors.New("the worker was only lent")
	errSpawnerGone = errors.New("the process that starts workers has ended, and only a restart can replace it")
)

// Config is what a pool is started with. The zero value will do.
type Config struct {
	// Size is the number of workers. It defaults to three.
	Size int
	// Unconfined leaves out seccomp and Landlock. The limits still apply.
	Unconfined bool
	Logger     *slog.Logger
}

// A Pool keeps its workers running. It is safe for concurrent use.
type Pool struct {
	config  Config
	spawner *spawn.Spawner
	// turns are for a worker, and locks for [Client.Lock].
	turns, locks *fair.Semaphore
	killers      *killers
	logLoss      rate.Sometimes
	// open ends, with the reason, when the pool can do no more jobs.
	open  context.Context
	close context.CancelCauseFunc

	mu      sync.Mutex
	changed sync.Cond
	idle    []*process // the one that worked last is last, and goes first: its memory is warm
	busy    int
	// trouble says why the latest worker did not start.
	trouble     error
	confinement confine.Status
	jobs        uint64
	losses      map[Cause]uint64
	onLoss      func(*Loss)
}

var current struct {
	sync.Mutex
	pool *Pool
}

// Start makes the process's pool, in place of any other, and waits for a worker.
// A process that confines itself must call it first.
func Start(c Config) (*Pool, error) {
	current.Lock()
	defer current.Unlock()
	return startLocked(c)
}

// currentPool starts what a command needs that does one job at a time.
func currentPool() (*Pool, error) {
	current.Lock()
	defer current.Unlock()
	if current.pool != nil {
		return current.pool, nil
	}
	return startLocked(Config{Size: 1, Logger: slog.New(slog.DiscardHandler)})
}

func startLocked(c Config) (*Pool, error) {
	c.Logger = cmp.Or(c.Logger, slog.Default())
	c.Size = cmp.Or(c.Size, defaultSize)
	spawner, err := spawn.Start(childEnvironment(!c.Unconfined)...)
	if err != nil {
		return nil, fmt.Errorf("start the workers: %w", err)
	}
	size := int64(c.Size)
	p := &Pool{
		config: c, spawner: spawner, killers: newKillers(), losses: map[Cause]uint64{},
		turns:   fair.NewSemaphore(fair.Limits{Capacity: size, Share: 1, Loan: 1, Reserve: min(1, size-1)}),
		locks:   fair.NewSemaphore(fair.Limits{Capacity: math.MaxInt64, Share: 1}),
		logLoss: rate.Sometimes{First: 10, Interval: time.Minute},
	}
	p.changed.L = &p.mu
	p.open, p.close = context.WithCancelCause(context.Background())
	context.AfterFunc(p.open, func() { p.update(spawner.Close) })
	go func() {
		<-spawner.Gone()
		p.close(errSpawnerGone)
	}()
	for range c.Size {
		go p.supervise()
	}
	first, err := p.take()
	if err != nil {
		p.Stop()
		return nil, fmt.Errorf("start the workers: %w", err)
	}
	p.giveBack(first)
	if current.pool != nil {
		current.pool.Stop()
	}
	current.pool = p
	return p, nil
}

// Stop kills the workers. Jobs in progress and all later ones fail.
func (p *Pool) Stop() { p.close(errStopped) }

// Wait returns nil when ctx ends, or an error as soon as no worker can be started any more.
func (p *Pool) Wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return nil
	case <-p.open.Done():
		return context.Cause(p.open)
	}
}

// Spare reports whether a job that can wait would leave a worker free for others.
func (p *Pool) Spare() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.busy == 0 || p.busy+1 < p.config.Size
}

// Crowded reports whether more jobs wait than there are workers.
func (p *Pool) Crowded() bool { return p.waiting() > p.config.Size }

func (p *Pool) waiting() int { return p.turns.Waiting() + p.locks.Waiting() }

// OnLoss has tell called for each later loss that is not a [Finding] on an event. It must not block.
func (p *Pool) OnLoss(tell func(*Loss)) { p.update(func() { p.onLoss = tell }) }

func (p *Pool) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	p.changed.Broadcast()
}

// supervise keeps one worker alive.
func (p *Pool) supervise() {
	for p.open.Err() == nil {
		w, err := startProcess(p.spawner)
		if err != nil {
			p.update(func() { p.trouble = err })
			time.Sleep(restartPause)
			continue
		}
		p.update(func() { p.idle, p.trouble, p.confinement = slices.Insert(p.idle, 0, w), nil, w.Confinement })
		select {
		case <-w.Gone():
		case <-p.open.Done():
			w.Kill()
			return
		}
		wasIdle := false
		p.update(func() {
			if i := slices.Index(p.idle, w); i >= 0 {
				p.idle, wasIdle = slices.Delete(p.idle, i, i+1), true
			}
		})
		if wasIdle {
			p.noteLoss("", "", &Loss{CauseKilled, lossOf(w.Report()).Detail}, false)
		}
	}
}

// take waits only for a worker that is starting, since there are no more turns than workers.
func (p *Pool) take() (*process, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for {
		switch n := len(p.idle); {
		case p.open.Err() != nil:
			return nil, context.Cause(p.open)
		case n > 0:
			w := p.idle[n-1]
			p.idle, p.busy = p.idle[:n-1], p.busy+1
			return w, nil
		case p.trouble != nil && p.busy == 0:
			return nil, p.trouble
		}
		p.changed.Wait()
	}
}

func (p *Pool) giveBack(w *process) {
	p.update(func() {
		p.busy--
		select {
		case <-w.Gone():
		default:
			p.idle = append(p.idle, w)
		}
	})
}

// do has a worker do an encoded job, and returns its cost. One that is lent is killed as soon
// as the job makes its source a slow one, to whom none is lent. The job must then queue again.
func (p *Pool) do(job []byte, lent bool, accept func(answer []byte) error) (time.Duration, error) {
	scale := max(1, len(job)/capture.MaxBody) // a file can be larger than any request
	limit := timeLimit{cpu: time.Duration(scale) * maxCPU, wall: time.Duration(scale) * maxWall}
	if lent {
		limit.wall = fair.SlowHold
	}
	for {
		w, err := p.take()
		if err != nil {
			return 0, err
		}
		took, err := w.do(job, limit, accept)
		if err != nil || w.worn {
			w.Kill()
			p.update(func() { p.busy-- })
		} else {
			p.giveBack(w)
		}
		switch loss, lost := errors.AsType[*Loss](err); {
		case err != nil && p.open.Err() != nil:
			return took, context.Cause(p.open)
		case lent && lost && loss.Cause == CauseStall:
			return 0, errRecalled
		case errors.Is(err, errUnsent):
			p.noteLoss("", "", &Loss{Cause: CauseKilled}, false)
		default:
			p.update(func() { p.jobs++ })
			return took, err
		}
	}
}

func (p *Pool) noteLoss(job, source string, l *Loss, flagged bool) {
	var tell func(*Loss)
	p.update(func() { p.losses[l.Cause], tell = p.losses[l.Cause]+1, p.onLoss })
	p.logLoss.Do(func() {
		p.config.Logger.Warn("a worker was lost, and is replaced", "job", job, "source", source, "error", l)
	})
	if tell != nil && !flagged {
		tell(l)
	}
}

// Status is how a pool stands, and what it has done since it started.
type Status struct {
	// Size is the number of workers that there should be, and Running the number that there are.
	Size, Running, Busy int
	// Waiting counts the jobs that wait for their turn.
	Waiting int
	Jobs    uint64
	// Losses has every cause, even at zero.
	Losses      map[Cause]uint64
	Confinement confine.Status
	// Trouble says why a worker cannot start, while it cannot.
	Trouble string
}

// Status is safe to call at any time.
func (p *Pool) Status() Status {
	s := Status{Size: p.config.Size, Waiting: p.waiting(), Losses: map[Cause]uint64{}}
	for _, cause := range causes {
		s.Losses[cause] = 0
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	s.Running, s.Busy, s.Jobs, s.Confinement = len(p.idle)+p.busy, p.busy, p.jobs, p.confinement
	maps.Copy(s.Losses, p.losses)
	if p.trouble != nil {
		s.Trouble = p.trouble.Error()
	}
	return s
}
