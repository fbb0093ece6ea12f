package console

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"antlion/capture"
	"antlion/internal/store/access"
	"antlion/internal/testkit/benchdata"
	"antlion/storage"
)

// benchWritePause is between the events written while pages are timed.
const benchWritePause = 5 * time.Millisecond

// BenchmarkPages times every page, and some searches, over HTTP while events are being written:
//
//	go test ./internal/console -run '^$' -bench Pages -benchtime 5x -timeout 1h -events 1000000 -keep /tmp/antlion-bench
func BenchmarkPages(b *testing.B) {
	dir, traffic := benchdata.Folder(b)
	store, err := storage.Open(b.Context(), dir)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = store.Close() })
	s := newSite(b, func(c *Config) { c.Store = store })
	s.store = store
	s.admin, s.read = s.token(rand.Text(), access.RoleAdmin), s.token(rand.Text(), access.RoleRead)

	// The sample comes from the flooding source, and its visit is a flood.
	sample := traffic.Event(0)
	flood, err := store.Parts().Search.LatestVisit(b.Context(), sample.Source.Addr())
	s.check(err)
	sample.Visit = flood.ID
	for e, err := range store.EventsBetween(b.Context(), nil, 0, 1) {
		s.check(err)
		sample.ID = e.ID // a kept folder's differ from today's
	}

	ctx, stop := context.WithCancel(b.Context())
	var writer sync.WaitGroup
	defer writer.Wait()
	defer stop()
	writer.Go(func() {
		for i := traffic.Len() - 1; ctx.Err() == nil; i = (i + traffic.Len() - 1) % traffic.Len() {
			if err := store.SaveEvent(b.Context(), traffic.Live(i)); err != nil {
				b.Error(err)
				return
			}
			time.Sleep(benchWritePause)
		}
	})
	for _, path := range benchPaths(sample) {
		name, _ := url.QueryUnescape(path[1:])
		b.Run(":"+name, func(b *testing.B) {
			timed := *s
			timed.t = b
			before := cpuTime(b)
			for b.Loop() {
				timed.page(path)
			}
			b.ReportMetric(float64((cpuTime(b)-before).Milliseconds())/float64(b.N), "cpu-ms/op")
		})
	}
}

// cpuTime is what the process has used, the writer included. A busy machine disturbs it less than the clock.
func cpuTime(b *testing.B) time.Duration {
	var used syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &used); err != nil {
		b.Fatal(err)
	}
	return time.Duration(used.Utime.Nano() + used.Stime.Nano())
}

// benchPaths returns each page that is registered, about the sample where it needs a subject, and the searches.
func benchPaths(sample *capture.Event) (paths []string) {
	hash := sample.Submissions[0].Payload.Hash.String()
	subjects := strings.NewReplacer(
		"/files/{hash}", "/files/"+sample.Files[0].Hash.String(), "/visits/{id}", fmt.Sprint("/visits/", sample.Visit),
		"{hash}", hash, "{id}", sample.ID.String(), "{ip}", sample.Source.Addr().String())
	for _, r := range routes() {
		if r.method == http.MethodGet && !r.APIOnly && r.Template != "" && r.Path != "/login" {
			paths = append(paths, subjects.Replace(r.Path))
		}
	}
	paths = append(paths, "/payloads?sort=count", "/payloads?group=none", "/payloads?group=none&sort=severity",
		"/payloads?group=none&q=nowhere", "/payloads?group=none&q=import")
	for _, q := range []string{"nowhere", "import", "host77.example", "is:benign", "hash:" + hash[:12], "technique:direct-import", "country:SE", "since:24h"} {
		paths = append(paths, searchURL("/payloads", q), searchURL("/events", q))
	}
	for _, q := range []string{"nowhere", "import", "is:benign", "hash:" + hash[:12], "path:/scan/7777", "country:SE", "status:500"} {
		paths = append(paths, searchURL("/sources", q))
	}
	return append(paths, searchURL("/events", "body:nowhere"), searchURL("/events", "header:nowhere"),
		searchURL("/events", "path:/scan/77 until:7d"))
}
