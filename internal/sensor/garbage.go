package sensor

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	garbageInterval = 250 * time.Millisecond
	// busyAllocation is what a flood allocates in one interval, at the least.
	busyAllocation = 4 << 20
	// busyHeadroom is the garbage that may gather between collections in a flood.
	// Go's memory limit still comes first.
	busyHeadroom = 32 << 20
	// quietIntervals must pass before memory goes back to the system.
	quietIntervals = 4
	usualGCPercent = 100
	// smallestHeap caps the percentage, since the heap may grow fast between two looks.
	smallestHeap = 8 << 20
)

// paceGarbage collects less often in a flood, when a heap this small would be
// collected a hundred times a second, and returns the memory afterwards, as it
// does that of starting up. An operator's GOGC is left alone.
func paceGarbage(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	defer debug.SetGCPercent(usualGCPercent)
	tick := time.NewTicker(garbageInterval)
	defer tick.Stop()
	heap := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}, {Name: "/gc/heap/live:bytes"}}
	for before, quiet := uint64(0), 0; ; {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		metrics.Read(heap)
		allocated, live := heap[0].Value.Uint64(), heap[1].Value.Uint64()
		if quiet++; allocated-before >= busyAllocation {
			quiet = 0
			debug.SetGCPercent(max(usualGCPercent, int(100*busyHeadroom/max(live, smallestHeap))))
		} else if quiet == quietIntervals {
			debug.SetGCPercent(usualGCPercent)
			debug.FreeOSMemory()
		}
		before = allocated
	}
}
