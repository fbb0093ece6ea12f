package format

import (
	"bufio"
	"fmt"
	"io"
	"net/netip"
	"os"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"antlion/internal/config"
	"antlion/internal/feeds"
	"antlion/internal/personas"
	"antlion/internal/query"
	"antlion/internal/testkit/benchdata"
	"antlion/storage"
)

// BenchmarkExport builds the ledger and then writes every format. It needs Linux.
func BenchmarkExport(b *testing.B) {
	kept, traffic := benchdata.Folder(b)
	dir := b.TempDir() // a copy, so that the kept folder gets no ledger
	if err := os.CopyFS(dir, os.DirFS(kept)); err != nil {
		b.Fatal(err)
	}
	store, err := storage.Open(b.Context(), dir)
	if err != nil {
		b.Fatal(err)
	}
	defer store.Close()
	// The made-up sources are reserved addresses, and none of the month's may have expired.
	settings := config.Settings{Feeds: config.Feeds{IncludePrivate: true, Expiry: 365 * 24 * time.Hour}}
	feed, err := feeds.Own(b.Context(), store, settings, personas.Redaction())
	if err != nil {
		b.Fatal(err)
	}
	resetPeakMemory(b)
	start := time.Now()
	if _, err := feed.Refresh(b.Context(), func(int, int) {}); err != nil {
		b.Fatal(err)
	}
	fmt.Printf("ledger of %d events: %.1f s, %.0f peak-MiB\n", traffic.Len(), time.Since(start).Seconds(), peakMemory(b))
	for _, f := range All() {
		e := Export{Feed: feed}
		if f.Name == "report" { // it needs a subject
			addr := ordinarySource(traffic)
			e.Query, e.Search = query.Term{Field: query.IP, Network: netip.PrefixFrom(addr, addr.BitLen())}, "ip:"+addr.String()
		}
		b.Run(f.Name, func(b *testing.B) { benchmarkFormat(b, f, e) })
	}
}

// ordinarySource sends exploits, but is not the one that floods.
func ordinarySource(traffic *benchdata.Traffic) netip.Addr {
	flooder := traffic.Event(0).Source.Addr()
	for n := 1; ; n++ {
		if e := traffic.Event(n); len(e.Submissions) > 0 && e.Source.Addr() != flooder {
			return e.Source.Addr()
		}
	}
}

func benchmarkFormat(b *testing.B, f Format, e Export) {
	var records, size byteCount
	e.Progress = func() { records++ }
	resetPeakMemory(b)
	for b.Loop() {
		records, size = 0, 0
		w := bufio.NewWriter(&size)
		var err error
		if f.Write != nil {
			err = f.Write(b.Context(), e, w)
		} else {
			err = f.Files(b.Context(), e, func(string) (io.Writer, error) { return w, nil })
		}
		if err != nil || w.Flush() != nil || records == 0 {
			b.Fatalf("wrote %d records: %v", records, err)
		}
	}
	b.ReportMetric(peakMemory(b), "peak-MiB")
	b.ReportMetric(float64(records), "records")
	b.ReportMetric(float64(size)/(1<<20), "output-MiB")
}

type byteCount int64

func (c *byteCount) Write(p []byte) (int, error) {
	*c += byteCount(len(p))
	return len(p), nil
}

// resetPeakMemory sets the process's high-water mark to what it holds now; see proc(5).
func resetPeakMemory(b *testing.B) {
	debug.FreeOSMemory()
	if err := os.WriteFile("/proc/self/clear_refs", []byte("5"), 0); err != nil {
		b.Fatal(err)
	}
}

// peakMemory is the resident set's, in MiB, so that SQLite's memory counts.
func peakMemory(b *testing.B) float64 {
	status, err := os.ReadFile("/proc/self/status")
	if err != nil {
		b.Fatal(err)
	}
	var kib float64
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	if _, err := fmt.Sscan(peak, &kib); err != nil {
		b.Fatal(err)
	}
	return kib / 1024
}
