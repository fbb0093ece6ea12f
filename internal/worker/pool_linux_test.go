package worker

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"antlion/internal/testkit/slow"
	"antlion/internal/worker/spawn"
)

func signal(t *testing.T, pid int, s syscall.Signal) {
	t.Helper()
	if err := syscall.Kill(pid, s); err != nil {
		t.Fatal(err)
	}
}

func waitForEnd(t *testing.T, pid int) {
	t.Helper()
	eventually(t, "the end of a process", func() bool { return syscall.Kill(pid, 0) != nil })
}

func TestAnyBytesSurvive(t *testing.T) {
	startPool(t, 1)
	for _, text := range []string{"", "a\xff\x00\xc3\xed\xa0\x80", strings.Repeat("\x80", 4<<20)} {
		if got, err := echo.Run(For(t.Context(), "test"), text); got != text || err != nil {
			t.Errorf("%.20q came back as %.20q, %v", text, got, err)
		}
	}
}

func TestEverySourceGetsItsOwnAnswers(t *testing.T) {
	p := startPool(t, 3)
	var sources sync.WaitGroup
	for source := range 8 {
		sources.Go(func() {
			client := For(t.Context(), fmt.Sprint(source))
			for i := range 20 {
				text := fmt.Sprint(source, i)
				if i == source {
					_, _ = misbehave.Run(client, "panic "+text)
				}
				if got, err := echo.Run(client, text); got != text || err != nil {
					t.Errorf("%q came back as %q, %v", text, got, err)
				}
			}
		})
	}
	sources.Wait()
	if s := p.Status(); s.Jobs != 8*21 || losses(p) != 8 || s.Busy != 0 || s.Waiting != 0 {
		t.Errorf("the pool stands at %+v", s)
	}
}

func TestAJobThatMisbehavesCostsOnlyItsWorker(t *testing.T) {
	slow.Test(t)
	for misdeed, cause := range map[string]Cause{
		"panic": CauseCrash, "exit": CauseCrash, "recurse": CauseStack, "gulp": CauseMemory, "hoard": CauseMemory,
		"loop": CauseTime, "refused": CauseAnswer, "large": CauseAnswer, "long": CauseAnswer, "promise": CauseAnswer,
		"garbage": CauseAnswer,
	} {
		t.Run(misdeed, func(t *testing.T) {
			p := startPool(t, 1)
			first, told := workerID(t), 0
			p.OnLoss(func(*Loss) { told++ })
			if cause == CauseTime {
				// Without a head start, on a busy machine it would meet the limit on the clock first.
				p.update(func() { p.idle[0].used -= maxCPU * 9 / 10 })
			}
			answer, err := misbehave.Run(For(t.Context(), "test"), misdeed)
			if raceFactor > 1 && cause == CauseMemory && !strings.Contains(fmt.Sprint(err), "(memory)") {
				cause = CauseCrash // the race detector ran out first, and has words of its own
			}
			wantLoss(t, err, cause)
			loss, _ := errors.AsType[*Loss](err)
			if answer != nil || !Blamed(err) || Crashed(err) == (cause == CauseTime) {
				t.Errorf("the answer is %v, blamed %v, crashed %v", answer, Blamed(err), Crashed(err))
			}
			if len(loss.Detail) > 2*maxDetail || strings.Contains(loss.Detail, "\x1b") {
				t.Errorf("the detail is not safe to show: %q", loss.Detail)
			}
			waitForEnd(t, first)
			if workerID(t) == first || p.Status().Losses[cause] != 1 || losses(p) != 1 || told != 1 {
				t.Errorf("want a fresh worker and one loss, got %+v, of which %d were told", p.Status(), told)
			}
		})
	}
}

func TestAWornWorkerIsReplacedWithoutALoss(t *testing.T) {
	p := startPool(t, 1)
	for _, misdeed := range []string{"wear", "mumble"} {
		first := workerID(t)
		if _, err := misbehave.Run(For(t.Context(), "test"), misdeed); err != nil {
			t.Fatal(err)
		}
		if workerID(t) == first || losses(p) != 0 {
			t.Errorf("after %s, want a fresh worker and no loss, got %+v", misdeed, p.Status())
		}
	}
}

func TestAnIdleWorkerThatIsKilledIsReplacedAndNoTextBlamed(t *testing.T) {
	p := startPool(t, 1)
	told := make(chan *Loss, 1)
	p.OnLoss(func(l *Loss) { told <- l })
	for _, s := range []syscall.Signal{syscall.SIGKILL, syscall.SIGQUIT} {
		first := workerID(t)
		signal(t, first, s)
		if wantLoss(t, <-told, CauseKilled); workerID(t) == first {
			t.Errorf("the worker outlived %v", s)
		}
	}
}

func TestAJobWhoseWorkerIsKilledIsNotBlamed(t *testing.T) {
	startPool(t, 1)
	for _, s := range []syscall.Signal{syscall.SIGKILL, syscall.SIGQUIT} {
		ended := make(chan error)
		pid := workerID(t)
		before, _ := spawn.CPUTime(pid)
		go func() {
			_, err := misbehave.Run(For(t.Context(), "test"), "loop")
			ended <- err
		}()
		eventually(t, "the loop", func() bool { used, _ := spawn.CPUTime(pid); return used > before+maxCPU/100 })
		signal(t, pid, s)
		wantLoss(t, <-ended, CauseKilled)
	}
}

func TestAWorkerThatStandsStillIsKilled(t *testing.T) {
	w, err := startPool(t, 1).take()
	if err != nil {
		t.Fatal(err)
	}
	signal(t, w.PID, syscall.SIGSTOP)
	synctest.Test(t, func(t *testing.T) {
		stop := w.watch(time.Now(), timeLimit{maxCPU, maxWall})
		if time.Sleep(maxWall - time.Second); stop() != "" {
			t.Error("it was killed within the limit")
		}
		stop = w.watch(time.Now(), timeLimit{maxCPU, maxWall})
		if time.Sleep(maxWall + time.Second); stop() != CauseStall {
			t.Errorf("past the limit the cause is %q", stop())
		}
	})
	waitForEnd(t, w.PID)
}

func TestWorkersOutlastTheSignalsThatStopTheirOwner(t *testing.T) {
	startPool(t, 1)
	pid := workerID(t)
	for _, s := range []syscall.Signal{syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP} {
		signal(t, -spawnerOf(t, pid), s)
	}
	if workerID(t) != pid {
		t.Error("the worker was replaced")
	}
}

// spawnerOf relies on a spawner leading its process group.
func spawnerOf(t *testing.T, worker int) int {
	t.Helper()
	group, err := syscall.Getpgid(worker)
	if err != nil || group == syscall.Getpgrp() {
		t.Fatalf("the worker's group is %d, %v", group, err)
	}
	return group
}

func TestOneSourceCannotTakeEveryWorker(t *testing.T) {
	p := startPool(t, 2)
	begin(t, p, "greedy")
	begin(t, p, "greedy")
	if workerID(t); p.Status().Waiting != 1 {
		t.Errorf("the pool stands at %+v", p.Status())
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := echo.Run(For(ctx, "greedy"), ""); !errors.Is(err, context.Canceled) {
		t.Errorf("a wait that was given up ended in %v", err)
	}
}

func TestOnlyItsOwnSourceWaitsForALock(t *testing.T) {
	startPool(t, 1)
	impatient, cancel := context.WithCancel(t.Context())
	cancel()
	unlock, first := For(impatient, "a").Lock()
	_, second := For(impatient, "a").Lock()
	if _, other := For(impatient, "b").Lock(); first != nil || second == nil || other != nil {
		t.Fatalf("the first: %v, the second: %v, another source's: %v", first, second, other)
	}
	unlock()
	if _, err := For(impatient, "a").Lock(); err != nil {
		t.Errorf("once it is free: %v", err)
	}
}

func TestStopFailsEveryJobAndEndsEveryProcess(t *testing.T) {
	p := startPool(t, 1)
	pid := workerID(t)
	spawner, running, waiting := spawnerOf(t, pid), begin(t, p, "a"), begin(t, p, "b")
	signal(t, pid, syscall.SIGSTOP)
	p.Stop()
	_, later := echo.Run(For(t.Context(), "c"), "")
	for _, err := range []error{<-running, <-waiting, later} {
		if !errors.Is(err, errStopped) {
			t.Errorf("a job ended in %v", err)
		}
	}
	waitForEnd(t, pid)
	if waitForEnd(t, spawner); losses(p) != 0 {
		t.Errorf("a stop counts as a loss: %+v", p.Status())
	}
}

func TestTheSpawnersDeathEndsThePool(t *testing.T) {
	p := startPool(t, 1)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if err := p.Wait(ended); err != nil {
		t.Errorf("a sound pool says %v", err)
	}
	spawner, running := spawnerOf(t, workerID(t)), begin(t, p, "test")
	signal(t, spawner, syscall.SIGKILL)
	if err := p.Wait(t.Context()); !errors.Is(err, errSpawnerGone) {
		t.Errorf("Wait returned %v", err)
	}
	if err := <-running; err == nil || Blamed(err) {
		t.Errorf("the job ended in %v", err)
	}
}

func TestALentWorkerIsTakenBackFromALongJobWithoutBlame(t *testing.T) {
	slow.Test(t)
	p := startPool(t, 1)
	job, _ := frames(misbehave.name, "sleep")
	if _, err := p.do(job, true, nil); !errors.Is(err, errRecalled) || losses(p) != 0 {
		t.Errorf("got %v, and %d losses", err, losses(p))
	}
	if got, err := echo.Run(For(t.Context(), "test"), "next"); got != "next" {
		t.Errorf("the next job gave %q, %v", got, err)
	}
}
