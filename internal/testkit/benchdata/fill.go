// Package benchdata makes large data folders for benchmarks. One round of
// made-up traffic goes through the real writer, and SQL repeats it at later times.
package benchdata

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"antlion/storage"
)

var (
	eventsFlag   = flag.Int("events", 1_000_000, "events in a benchmark's data folder")
	payloadsFlag = flag.Int("payloads", 100_000, "payloads in a benchmark's data folder, at most half the events")
	keepFlag     = flag.String("keep", "", "absolute `folder` in which benchmarks keep their data for the next run")
)

// writers are many, so that many events share each commit.
const writers = 1024

// Folder returns a filled data folder of the size that -events and -payloads ask for.
// With -keep, a folder of that size is reused, along with whatever earlier runs wrote to it.
func Folder(tb testing.TB) (string, *Traffic) {
	tb.Helper()
	return LargerFolder(tb, 1)
}

// LargerFolder is [Folder] with a multiple of the events.
func LargerFolder(tb testing.TB, times int) (string, *Traffic) {
	tb.Helper()
	t, parent := NewTraffic(times**eventsFlag, *payloadsFlag), *keepFlag
	if parent == "" {
		parent = tb.TempDir()
	}
	dir := filepath.Join(parent, fmt.Sprintf("%d-events-%d-payloads", t.Len(), t.round/2))
	if _, err := os.Stat(dir); err == nil {
		return dir, t
	}
	// An interrupted fill must not pass for a whole one.
	unfinished := dir + ".unfinished"
	err := os.RemoveAll(unfinished)
	if err == nil {
		err = t.Fill(tb.Context(), unfinished)
	}
	if err == nil {
		err = os.Rename(unfinished, dir)
	}
	if err != nil {
		tb.Fatalf("fill %s: %v", dir, err)
	}
	return dir, t
}

// Fill stores all the traffic in a new data folder.
func (t *Traffic) Fill(ctx context.Context, dir string) error {
	if err := t.write(ctx, dir, t.round, writers); err != nil {
		return err
	}
	if err := t.repeat(ctx, dir); err != nil {
		return err
	}
	return t.write(ctx, dir, 0, 0) // closing a store brings its roll-ups up to date
}

// write saves the first events through the store.
func (t *Traffic) write(ctx context.Context, dir string, events, writers int) error {
	store, err := storage.Open(ctx, dir)
	if err != nil {
		return err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var taken atomic.Int64
	var group sync.WaitGroup
	for range writers {
		group.Go(func() {
			for n := int(taken.Add(1)); n <= events && ctx.Err() == nil; n = int(taken.Add(1)) {
				if err := store.SaveEvent(ctx, t.Event(n-1)); err != nil {
					fail(err)
				}
			}
		})
	}
	group.Wait()
	return errors.Join(context.Cause(ctx), store.Close())
}
