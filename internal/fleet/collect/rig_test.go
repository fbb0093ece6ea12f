package collect

import (
	"context"
	"log/slog"
	"net/netip"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"antlion/capture"
	"antlion/internal/config"
	"antlion/internal/fleet"
	"antlion/internal/fleet/intake"
	"antlion/internal/fleet/wire"
	"antlion/internal/store/inbox"
	"antlion/internal/testkit/natstest"
	"antlion/storage"
)

// A rig is a real server and a real store, with a collector that comes and goes.
type rig struct {
	*testing.T
	nats     *natstest.Cluster
	js       jetstream.JetStream
	store    *storage.Store
	settings config.Stream
	// before, if set, sees each event on its way to the store.
	before   func(*capture.Event) error
	failures atomic.Int64

	collector *Collector
	cancel    func()
	ended     chan struct{}
}

func newRig(t *testing.T, nodes int) *rig {
	t.Parallel()
	r := &rig{T: t, nats: natstest.Start(t, natstest.Options{Nodes: nodes, Plain: nodes == 1}), settings: config.Stream{MaxBytes: 16 << 20}}
	var err error
	r.js, err = jetstream.New(r.connect(), jetstream.WithDefaultTimeout(requestTimeout))
	r.must(err)
	r.open(t.TempDir())
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) connect() *nats.Conn {
	conn, err := fleet.Connect(r.nats.Fleet(natstest.Collector), natstest.Collector, slog.New(slog.DiscardHandler))
	r.must(err)
	r.Cleanup(conn.Close)
	return conn
}

func (r *rig) open(dir string) {
	store, err := storage.Open(r.Context(), dir)
	r.must(err)
	r.store = store
	r.Cleanup(func() { _ = store.Close() })
}

func (r *rig) start() {
	in := intake.New(intake.Config{Store: r.store})
	c, err := New(r.Context(), Config{
		Conn: r.connect(), Stream: r.settings, Store: r.store, Logger: slog.New(slog.NewTextHandler(r.Output(), nil)),
		StoreFailed: func(error) { r.failures.Add(1) },
		Add: func(ctx context.Context, events []*capture.Event) (int, error) {
			for i := 0; i < len(events) && r.before != nil; i++ {
				if err := r.before(events[i]); err != nil {
					return 0, err
				}
			}
			return in.Add(ctx, events)
		},
	})
	r.must(err)
	ctx, cancel := context.WithCancel(r.Context())
	ended := make(chan struct{})
	r.collector, r.cancel, r.ended = c, cancel, ended
	go func() {
		defer close(ended)
		c.Run(ctx)
	}()
	r.Cleanup(func() { <-ended })
}

func (r *rig) stop() {
	r.cancel()
	<-r.ended
}

// createStream leaves no collector running.
func (r *rig) createStream() {
	r.start()
	r.catchUp()
	r.stop()
}

func (r *rig) await(what string, done func() bool) {
	r.Helper()
	for deadline := time.Now().Add(90 * time.Second); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatal("timed out waiting for", what)
		}
	}
}

func (r *rig) stream() (stream jetstream.Stream) {
	r.await("the stream", func() bool {
		var err error
		stream, err = r.js.Stream(r.Context(), wire.Stream)
		return err == nil
	})
	return stream
}

func (r *rig) caughtUp() bool {
	place, info := r.collector.reading.Load(), r.stream().CachedInfo()
	return place != nil && place.Seq == info.State.LastSeq && place.Created.Equal(info.Created)
}

func (r *rig) catchUp() {
	r.Helper()
	r.await("the collector", r.caughtUp)
}

func (r *rig) encode(sensor, target string, bodySize, maxPayload int) []*nats.Msg {
	messages, err := wire.Encode(sensor, &capture.Event{
		ID: uuid.New(), Time: time.Now(), Persona: "litellm", Source: netip.MustParseAddrPort("192.0.2.1:1"),
		Method: "POST", Target: target, Head: []byte("POST " + target + " HTTP/1.1\r\n\r\n"), Body: make([]byte, bodySize),
	}, maxPayload)
	r.must(err)
	return messages
}

// publish tries until the stream has each message, as a sensor does.
func (r *rig) publish(messages ...*nats.Msg) {
	for _, m := range messages {
		r.await("room in the stream", func() bool {
			_, err := r.js.PublishMsg(r.Context(), m)
			return err == nil
		})
	}
}

func (r *rig) send(target string, n int) {
	for range n {
		r.publish(r.encode("fra", target, 10, 1<<20)...)
	}
}

func (r *rig) want(events, rejected int) []inbox.Rejection {
	r.Helper()
	r.catchUp()
	stored, err := r.store.LastSeq(r.Context())
	r.must(err)
	all, err := r.store.Parts().Inbox.Rejections(r.Context())
	r.must(err)
	if int(stored) != events || len(all) != rejected {
		r.Fatalf("%d events and %d set aside, want %d and %d: %+v", stored, len(all), events, rejected, all)
	}
	return all
}
