package sandbox

import (
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"antlion/internal/sim/host"
)

// The limits on what visitors have left on one persona's host. Past them,
// the visitor who has been away longest finds the container replaced.
const (
	maxDisks     = 2048
	maxDiskBytes = 12 << 20
	diskLifetime = 24 * time.Hour
	// maxDisk has room for a full overlay, its files' attributes and the application's memory.
	maxDisk = host.MaxOverlaySize + 256<<10
)

// disks holds each visitor's packed [disk] between requests. Only workers read one.
type disks struct {
	mu    sync.Mutex
	kept  *simplelru.LRU[string, keptDisk]
	bytes int
}

type keptDisk struct {
	packed []byte
	used   time.Time
}

func newDisks() *disks {
	d := &disks{}
	// It fails only for a size below 1.
	d.kept, _ = simplelru.NewLRU(maxDisks, func(_ string, gone keptDisk) { d.bytes -= len(gone.packed) })
	return d
}

// get returns nil if the visitor has left nothing.
func (d *disks) get(visitor string, now time.Time) []byte {
	d.mu.Lock()
	defer d.mu.Unlock()
	if kept, ok := d.kept.Peek(visitor); ok && now.Sub(kept.used) <= diskLifetime {
		return kept.packed
	}
	return nil
}

func (d *disks) put(visitor string, packed []byte, now time.Time) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.kept.Remove(visitor); len(packed) == 0 {
		return
	}
	d.kept.Add(visitor, keptDisk{packed, now})
	d.bytes += len(packed)
	for {
		_, oldest, _ := d.kept.GetOldest()
		if d.bytes <= maxDiskBytes && now.Sub(oldest.used) <= diskLifetime {
			return
		}
		d.kept.RemoveOldest()
	}
}
