package litellm

import (
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

// A visitor gets quotaCalls model calls in each quotaWindow. The latest quotaVisitors are remembered.
const (
	quotaCalls    = 100
	quotaWindow   = time.Hour
	quotaVisitors = 10_000
)

// A quota counts model calls in fixed windows, as LiteLLM's limiter does. It is safe for concurrent use.
type quota struct {
	mu      sync.Mutex
	windows *simplelru.LRU[string, callWindow]
}

type callWindow struct {
	ends  time.Time
	calls int
}

func newQuota() *quota {
	windows, _ := simplelru.NewLRU[string, callWindow](quotaVisitors, nil) // it fails only for a size below 1
	return &quota{windows: windows}
}

// take counts a call, and says when the window ends and whether the call fits in it.
func (q *quota) take(visitor string, now time.Time) (reset time.Time, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	w, _ := q.windows.Get(visitor)
	if !now.Before(w.ends) {
		w = callWindow{ends: now.Add(quotaWindow)}
	}
	w.calls++
	q.windows.Add(visitor, w)
	return w.ends, w.calls <= quotaCalls
}
