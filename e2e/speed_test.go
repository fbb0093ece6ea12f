package e2e

import (
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"antlion/internal/testkit/benchdata"
	"antlion/storage"
)

var (
	turns = flag.Int("turns", 5, "turns that each server gets in BenchmarkSpeed")
	turn  = flag.Duration("turn", 2*time.Second, "whole seconds of a turn in BenchmarkSpeed")
	grown = flag.Bool("grown", false, "in BenchmarkSpeed, also compare ingest with -events stored and ten times as many")
)

// BenchmarkSpeed measures the figures of docs/speed.md.
func BenchmarkSpeed(b *testing.B) {
	b.Run("idle", func(b *testing.B) {
		s := startTimedSensor(b, b.TempDir())
		time.Sleep(5 * time.Second) // the garbage of starting up has been returned by then
		b.ReportMetric(s.memoryMiB(), "PSS-MiB")
		b.ReportMetric(float64(s.sum("smaps_rollup", anonymousKiB))/1024, "anonymous-MiB")
		b.ReportMetric(0, "ns/op")
	})
	for _, w := range workloads {
		b.Run(w.name, func(b *testing.B) { againstBareGin(b, w) })
	}
	if *grown {
		b.Run("grown", smallAgainstLarge)
	}
}

func againstBareGin(b *testing.B, w workload) {
	data := b.TempDir()
	startTimedSensor(b, data).stop()
	empty := folderSize(b, data)

	s := startTimedSensor(b, data)
	ours, bare := newLoad(b, s, w, w.proof), newLoad(b, startBareGin(b), w, bareGinProof)
	takeTurns(ours, bare)
	s.stop()
	ours.checkStored(data, 0)

	ours.report("sensor")
	bare.report("gin")
	b.ReportMetric(ours.rate()/bare.rate(), "ratio")
	b.ReportMetric(float64(folderSize(b, data)-empty)/float64(ours.answered), "disk-B/req")
}

func smallAgainstLarge(b *testing.B) {
	small, _ := benchdata.Folder(b)
	large, _ := benchdata.LargerFolder(b, 10)
	for _, w := range workloads[:2] {
		b.Run(w.name, func(b *testing.B) {
			var loads []*load
			var before []int64
			for _, data := range []string{small, large} {
				before = append(before, lastSeq(b, data))
				s := startTimedSensor(b, data, "--max-disk", "100GiB")
				s.awaitRest() // the feeds first read all that is stored
				loads = append(loads, newLoad(b, s, w, w.proof))
			}
			takeTurns(loads...)
			loads[0].checkStored(small, before[0])
			loads[1].checkStored(large, before[1])
			loads[0].report("small")
			loads[1].report("large")
			b.ReportMetric(loads[1].rate()/loads[0].rate(), "ratio")
		})
	}
}

// takeTurns loads one server at a time, so that whatever else the machine does falls on all alike.
func takeTurns(loads ...*load) {
	for _, l := range loads {
		l.send(time.Second) // warms up
		l.server.awaitRest()
	}
	for range *turns {
		for _, l := range loads {
			l.measure(*turn)
		}
	}
}

func (l *load) checkStored(data string, before int64) {
	if stored := lastSeq(l.b, data) - before; stored < l.answered || stored > l.answered+l.cutOff {
		l.b.Fatalf("%d requests were answered and %d stored", l.answered, stored)
	}
}

func (l *load) report(name string) {
	l.b.ReportMetric(0, "ns/op")
	l.b.ReportMetric(l.rate(), name+"-req/s")
	l.b.ReportMetric(float64(l.cpu.Microseconds())/float64(l.timed), fmt.Sprintf("%s-cpu-µs/req", name))
}

func lastSeq(b *testing.B, data string) int64 {
	store, err := storage.OpenReadOnly(b.Context(), data)
	check(b, err)
	defer store.Close()
	seq, err := store.LastSeq(b.Context())
	check(b, err)
	return seq
}

func folderSize(b *testing.B, dir string) (size int64) {
	check(b, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		info, err := os.Stat(path)
		if err == nil && !info.IsDir() {
			size += info.Size()
		}
		return err
	}))
	return size
}

func check(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}
