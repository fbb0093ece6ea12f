package worker

import (
	"context"
	"strings"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
)

const (
	// maxKillers is how many of the inputs that ended a worker are remembered.
	maxKillers = 4096
	killerKind = "killer"
)

// A Shelf keeps small values across restarts, as a persona's state does.
type Shelf interface {
	Put(ctx context.Context, kind, key, visitor string, value []byte) error
	List(ctx context.Context, kind, prefix string) ([][]byte, error)
}

// killers remembers the inputs that ended a worker, so that none does it twice.
type killers struct {
	causes *lru.Cache[string, Cause] // by fingerprint
	shelf  atomic.Pointer[Shelf]
}

func newKillers() *killers {
	causes, _ := lru.New[string, Cause](maxKillers) // fails only for a size below 1
	return &killers{causes: causes}
}

// Remember takes the inputs that ended a worker from shelf, and keeps new ones there.
func (p *Pool) Remember(ctx context.Context, shelf Shelf) error {
	kept, err := shelf.List(ctx, killerKind, "")
	for _, value := range kept {
		key, cause, _ := strings.Cut(string(value), " ")
		p.killers.causes.Add(key, Cause(cause))
	}
	p.killers.shelf.Store(&shelf)
	return err
}

func (k *killers) recall(job string, in any) *Loss {
	if k.causes.Len() == 0 {
		return nil
	}
	if cause, ok := k.causes.Get(fingerprint(job, in)); ok {
		return &Loss{Cause: cause, Detail: "this input has ended one before"}
	}
	return nil
}

// add files the input under its source, so that one who sends many pushes out only their own.
// The name differs from the one under which that source stores things on a decoy, which has a share of its own.
func (k *killers) add(source, job string, in any, cause Cause) {
	key := fingerprint(job, in)
	k.causes.Add(key, cause)
	if shelf := k.shelf.Load(); shelf != nil {
		// A failure costs one more worker after the next start.
		_ = (*shelf).Put(context.Background(), killerKind, key, killerKind+" "+source, []byte(key+" "+string(cause)))
	}
}
