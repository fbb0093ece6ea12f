// Package workertest gives the tests of a worker's callers a pool that fails as they need.
package workertest

import (
	"crypto/sha256"
	"fmt"
	"log/slog"
	"testing"

	"antlion/internal/classify"
	"antlion/internal/worker"
)

// Condemn notes on shelf that analysing each text has ended a worker by a stack overflow.
// A text that really does is a bug, and so would not last as test data.
func Condemn(tb testing.TB, shelf worker.Shelf, texts ...string) {
	tb.Helper()
	for _, text := range texts {
		key := fmt.Sprintf("%x", sha256.Sum256(worker.Pack([]any{classify.Version, "analyze", text})))
		value := []byte(key + " " + string(worker.CauseStack))
		if err := shelf.Put(tb.Context(), "killer", key, "test", value); err != nil {
			tb.Fatal(err)
		}
	}
}

// Start gives the test a pool of its own, which remembers what is on shelf, and later
// tests a working one. The pool is the process's, so the test must not be parallel.
func Start(tb testing.TB, shelf worker.Shelf) *worker.Pool {
	tb.Helper()
	start := func() *worker.Pool {
		pool, err := worker.Start(worker.Config{Size: 2, Logger: slog.New(slog.DiscardHandler)})
		if err != nil {
			tb.Fatal(err)
		}
		return pool
	}
	pool := start()
	tb.Cleanup(func() { start() })
	if err := pool.Remember(tb.Context(), shelf); err != nil {
		tb.Fatal(err)
	}
	return pool
}
