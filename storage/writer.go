package storage

import (
	"context"
	"database/sql"
	"errors"
	"runtime"
	"sync"

	"antlion/internal/store/db"
	"antlion/internal/store/record"
)

// maxBatch bounds how many writes wait on one commit.
const maxBatch = 512

var errClosed = errors.New("the store is closed")

// A writer is the [db.Writer]. One goroutine commits whatever is waiting as one transaction.
type writer struct {
	pool    *sql.DB
	tx      *db.Tx
	records *record.Store
	jobs    chan job
	chores  chan job // each runs alone, outside a transaction
	stop    func()
	stopped chan struct{}
}

// A job is an event to save, or else a function to run.
type job struct {
	event *record.Event
	run   func(*db.Tx) error
	done  chan error
}

func (s *Store) startWriter(ctx context.Context) error {
	pool, err := openDatabase(s.db.Path, writerOptions+"&_mutex=no", 1) // one goroutine uses it
	if err != nil {
		return err
	}
	conn, err := pool.Conn(ctx)
	if err != nil {
		return errors.Join(err, pool.Close())
	}
	// A statement with a trigger journals the pages that it changes. Once one such journal
	// outgrew 64 KiB, SQLite would use a file for all the rest of the transaction.
	if _, err := conn.ExecContext(ctx, `PRAGMA temp_store = MEMORY`); err != nil {
		return errors.Join(err, conn.Close(), pool.Close())
	}
	stop := make(chan struct{})
	s.writer = &writer{
		pool:    pool,
		tx:      db.NewTx(conn),
		records: s.parts.Records,
		jobs:    make(chan job, maxBatch), // buffered, so that a write sleeps only once
		chores:  make(chan job),
		stop:    sync.OnceFunc(func() { close(stop) }),
		stopped: make(chan struct{}),
	}
	s.db.Writer = s.writer
	go s.writer.loop(stop)
	return nil
}

func (w *writer) Write(ctx context.Context, fn func(*db.Tx) error) error {
	return w.submit(ctx, w.jobs, job{run: fn})
}

func (w *writer) Alone(ctx context.Context, fn func(*db.Tx) error) error {
	return w.submit(ctx, w.chores, job{run: fn})
}

func (w *writer) submit(ctx context.Context, queue chan<- job, j job) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	j.done = make(chan error, 1)
	select {
	case queue <- j:
	case <-w.stopped:
		return errClosed
	case <-ctx.Done():
		return ctx.Err()
	}
	select {
	case err := <-j.done:
		return err
	case <-w.stopped:
		if len(j.done) > 0 {
			return <-j.done
		}
		return errClosed
	}
}

func (w *writer) loop(stop <-chan struct{}) {
	defer close(w.stopped)
	for {
		select {
		case first := <-w.jobs:
			w.commit(first, maxBatch)
		case chore := <-w.chores:
			chore.done <- chore.run(w.tx)
		case <-stop:
			return
		}
	}
}

// commit runs first and whatever else arrives meanwhile, up to limit jobs. There is
// no timer: a lone write commits at once, and a batch forms while the last one syncs.
func (w *writer) commit(first job, limit int) {
	jobs := []job{first}
	takeAnother := func() bool {
		if len(w.jobs) == 0 {
			runtime.Gosched() // requests that are ready to run then join this commit, and spare one of their own
		}
		if len(jobs) == limit || len(w.jobs) == 0 {
			return false
		}
		jobs = append(jobs, <-w.jobs)
		return true
	}
	err := w.tx.Begin()
	if err != nil {
		// The others would each wait as long for the same answer.
		for takeAnother() {
		}
	} else {
		events := w.records.NewBatch(w.tx)
		for err = w.do(first, events); err == nil && takeAnother(); {
			err = w.do(jobs[len(jobs)-1], events)
		}
		if err == nil {
			err = events.Flush()
		}
		// One bad write must not take its neighbours with it.
		if err = w.tx.End(err); err != nil && len(jobs) > 1 {
			for _, j := range jobs {
				w.commit(j, 1)
			}
			return
		}
	}
	for _, j := range jobs {
		j.done <- err
	}
}

func (w *writer) do(j job, events *record.Batch) error {
	if j.event != nil {
		return events.Add(j.event)
	}
	if err := events.Flush(); err != nil {
		return err
	}
	return j.run(w.tx)
}

func (w *writer) close() error {
	w.stop()
	<-w.stopped
	w.tx.Close()
	return w.pool.Close()
}
