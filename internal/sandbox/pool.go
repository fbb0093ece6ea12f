package sandbox

import "sync"

// A Pool bounds how many evaluations run at once. A visitor has at most one
// running or in line, so one who sends only worst-case payloads holds one
// worker, and everyone else waits behind one of theirs at most.
type Pool struct {
	workers chan struct{}

	mu    sync.Mutex
	turns map[string]*turn
}

type turn struct {
	taken  chan struct{} // unlike a mutex, it serves those waiting in order
	wanted int
}

// NewPool returns a pool of this many workers.
func NewPool(workers int) *Pool {
	return &Pool{workers: make(chan struct{}, workers), turns: map[string]*turn{}}
}

// Do runs fn when it is visitor's turn and a worker is free.
func (p *Pool) Do(visitor string, fn func()) {
	t := p.want(visitor, 1)
	defer p.want(visitor, -1)
	t.taken <- struct{}{}
	defer func() { <-t.taken }()
	p.workers <- struct{}{}
	defer func() { <-p.workers }()
	fn()
}

func (p *Pool) want(visitor string, change int) *turn {
	p.mu.Lock()
	defer p.mu.Unlock()
	t := p.turns[visitor]
	if t == nil {
		t = &turn{taken: make(chan struct{}, 1)}
		p.turns[visitor] = t
	}
	if t.wanted += change; t.wanted == 0 {
		delete(p.turns, visitor)
	}
	return t
}
