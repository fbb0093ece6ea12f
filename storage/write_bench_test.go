package storage_test

import (
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/google/uuid"

	"antlion/internal/testkit/benchdata"
	"antlion/storage"
)

// BenchmarkWrite measures the store's share of a request, with 64 requests waiting at a time.
func BenchmarkWrite(b *testing.B) {
	traffic := benchdata.NewTraffic(1<<30, 1<<29)
	for name, distinct := range map[string]bool{"repeated": false, "distinct": true} {
		b.Run(name, func(b *testing.B) {
			store, err := storage.Open(b.Context(), b.TempDir())
			if err != nil {
				b.Fatal(err)
			}
			defer store.Close()
			first := traffic.Event(10) // has a payload and a credential
			save := func(n int64) error {
				e := *first
				if distinct {
					e = *traffic.Event(2 * int(n))
				}
				e.ID, e.Time = uuid.Must(uuid.NewV7()), time.Now()
				if distinct {
					if err := store.SavePayload(b.Context(), e.Submissions[0].Payload, e.Time); err != nil {
						return err
					}
				}
				return store.SaveEvent(b.Context(), &e)
			}
			b.ReportAllocs()
			b.ResetTimer()
			before := cpuTime(b)
			var taken atomic.Int64
			var requests sync.WaitGroup
			for range 64 {
				requests.Go(func() {
					for n := taken.Add(1); n <= int64(b.N); n = taken.Add(1) {
						if err := save(n); err != nil {
							b.Error(err)
							return
						}
					}
				})
			}
			requests.Wait()
			b.ReportMetric(float64((cpuTime(b)-before).Microseconds())/float64(b.N), "cpu-µs/op")
		})
	}
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
