package worker

import (
	"encoding/binary"
	"errors"
	"log/slog"
	"os"
	"strings"
	"testing"
	"time"
)

var (
	echo  = NewJob("echo", func(text string) string { return text }, nil)
	ownID = NewJob("own id", func(struct{}) int { return os.Getpid() }, nil)
	// misbehave does what its input's first word says, and refuses the answer "refused".
	misbehave = NewJob("misbehave", func(order string) any {
		name, _, _ := strings.Cut(order, " ")
		return misdeeds[name]()
	}, func(_ string, answer *any) error {
		if *answer == "refused" {
			return errors.New("no job answers that")
		}
		return nil
	})
	timed = NewJob("timed", func(timedOrder) int { panic("at any time") }, nil)
)

func init() { Offer(echo, ownID, misbehave, timed, trespass) }

type timedOrder struct {
	Text string
	Time int
}

func (o timedOrder) Essence() any { return o.Text }

var hoard [][]byte

func descend(levels int) int {
	if levels == 0 {
		return 0
	}
	return descend(levels-1) + 1
}

func sendRaw(data []byte) any {
	_, _ = os.Stdin.Write(data)
	time.Sleep(time.Hour)
	return nil
}

var misdeeds = map[string]func() any{
	"panic":   func() any { panic("\x1b[2J" + strings.Repeat("long ", 1000)) },
	"exit":    func() any { os.Exit(0); return nil },
	"recurse": func() any { return descend(maxStack) },
	"gulp":    func() any { return len(append(hoard, make([]byte, 4*maxMemory*shadowFactor))) },
	"hoard": func() any {
		for {
			hoard = append(hoard, make([]byte, maxMemory/64))
		}
	},
	"wear": func() any {
		hoard = append(hoard, make([]byte, wornMemory))
		return nil
	},
	"loop": func() any {
		for n := 0; ; n++ {
		}
	},
	"sleep":   func() any { return sendRaw(nil) },
	"refused": func() any { return "refused" },
	"large":   func() any { return make([]byte, maxAnswer) },
	"long":    func() any { return make([]bool, maxAnswerItems+1) },
	"promise": func() any { return sendRaw(binary.BigEndian.AppendUint32(nil, 1<<31)) },
	"garbage": func() any { return sendRaw([]byte("\x00\x00\x00\x01\xff" + "\x00\x00\x00\x01\xf4")) },
	"mumble":  func() any { return sendRaw([]byte("\x00\x00\x00\x01\x00" + "\x00\x00\x00\x01\xff")) },
}

// startPool replaces the process's pool for one test.
func startPool(t testing.TB, size int) *Pool {
	t.Helper()
	p, err := Start(Config{Size: size, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Stop)
	eventually(t, "every worker", func() bool { return p.Status().Running == size })
	return p
}

func eventually(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still waiting for %s", what)
		}
	}
}

// workerID returns the process id of the worker that does the next job.
func workerID(t *testing.T) int {
	t.Helper()
	pid, err := ownID.Run(For(t.Context(), "test"), struct{}{})
	if err != nil {
		t.Fatal(err)
	}
	return pid
}

// begin starts a job that never ends by itself, and returns once a worker has it.
func begin(t *testing.T, p *Pool, source string) <-chan error {
	t.Helper()
	before, ended := p.Status(), make(chan error, 1)
	go func() {
		_, err := misbehave.Run(For(t.Context(), source), "sleep")
		ended <- err
	}()
	eventually(t, "the job", func() bool { s := p.Status(); return s.Busy+s.Waiting > before.Busy+before.Waiting })
	return ended
}

func wantLoss(t *testing.T, err error, cause Cause) {
	t.Helper()
	if loss, lost := errors.AsType[*Loss](err); !lost || loss.Cause != cause {
		t.Fatalf("got %v, want a loss to %s", err, cause)
	}
}

func losses(p *Pool) (n uint64) {
	for _, count := range p.Status().Losses {
		n += count
	}
	return n
}
