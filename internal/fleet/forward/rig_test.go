package forward

import (
	"context"
	"fmt"
	"log/slog"
	"net/netip"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go/jetstream"

	"antlion/capture"
	"antlion/internal/fleet"
	"antlion/internal/fleet/wire"
	"antlion/internal/personas"
	"antlion/internal/testkit/natstest"
	"antlion/storage"
)

// A rig is a real store and a real server, with no stream yet.
type rig struct {
	store *storage.Store
	*testing.T
	*Forwarder
	nats   *natstest.Cluster
	js     jetstream.JetStream
	stream jetstream.Stream
	config Config
	stop   func()

	logMu sync.Mutex
	log   strings.Builder
}

func newRig(t *testing.T, options natstest.Options) *rig {
	t.Parallel()
	options.Sensors = []string{"fra-1"}
	r := &rig{T: t, nats: natstest.Start(t, options)}
	store, err := storage.Open(t.Context(), t.TempDir())
	r.must(err)
	t.Cleanup(func() { _ = store.Close() })
	r.store = store
	r.config = Config{Records: store.Parts().Records, Spool: store.Parts().Spool, Fleet: r.nats.Fleet("fra-1"),
		Name: "fra-1", Version: "v1", Logger: slog.New(slog.NewTextHandler(r, nil))}
	r.js, err = jetstream.New(r.nats.Connect(natstest.Collector))
	r.must(err)
	return r
}

func (r *rig) Write(p []byte) (int, error) {
	r.logMu.Lock()
	defer r.logMu.Unlock()
	return r.log.Write(p)
}

func (r *rig) logged() string {
	r.logMu.Lock()
	defer r.logMu.Unlock()
	return r.log.String()
}

func (r *rig) must(err error) {
	if r.Helper(); err != nil {
		r.Fatal(err)
	}
}

func (r *rig) start() {
	f, err := New(r.Context(), r.config)
	r.must(err)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { f.Run(ctx) })
	r.Forwarder, r.stop = f, func() { cancel(); running.Wait() }
	r.Cleanup(r.stop)
}

func (r *rig) setStream(c jetstream.StreamConfig) {
	c.Name, c.Subjects, c.Discard = wire.Stream, []string{wire.Subjects}, jetstream.DiscardNew
	// A new cluster may not know all its servers yet.
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		var err error
		if r.stream, err = r.js.CreateOrUpdateStream(r.Context(), c); err == nil || time.Now().After(deadline) {
			r.must(err)
			return
		}
	}
}

func (r *rig) save(n, size int) (events []*capture.Event) {
	var saving sync.WaitGroup
	for range n {
		id := uuid.Must(uuid.NewV7())
		code := fmt.Sprintf("print('\xff%s')", id)
		e := &capture.Event{
			ID: id, Time: time.Now(), Sensor: "fra-1", Persona: "litellm", Source: netip.MustParseAddrPort("192.0.2.7:1"), Verdict: capture.Benign,
			Head: []byte("POST / HTTP/1.1\r\n\r\n"), Body: append(make([]byte, size), code...), Status: 200, ReplyBody: []byte("start"),
			Submissions: []capture.Submission{{Field: "body", Payload: &capture.Payload{Hash: capture.HashOf(code), Text: code}}},
			Files:       []capture.File{{Path: "/tmp/empty", Data: []byte{}}, {Path: "/tmp/a", Data: []byte(code)}},
		}
		events = append(events, e)
		saving.Go(func() {
			if err := r.store.SaveEvent(r.Context(), e); err != nil {
				r.Error(err)
			}
		})
	}
	saving.Wait()
	return events
}

func (r *rig) await(what string, happened func() bool) {
	r.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("waited in vain for %s: %+v\n%s", what, r.State(), r.logged())
		}
	}
}

func (r *rig) awaitTrouble(t fleet.Trouble) {
	r.Helper()
	r.await(t.Kind, func() bool {
		return r.State().Trouble == t && strings.Contains(r.logged(), strings.Split(t.Advice, ":")[0])
	})
}

// read returns the latest copy of each event in the stream, the number of copies, and the latest status.
func (r *rig) read() (events map[uuid.UUID]*capture.Event, copies int, status wire.Status) {
	events = map[uuid.UUID]*capture.Event{}
	parts := map[uuid.UUID][][]byte{}
	for seq := uint64(1); ; seq++ {
		raw, err := r.stream.GetMsg(r.Context(), seq)
		if err != nil {
			return events, copies, status
		}
		m, err := wire.Parse(raw.Subject, raw.Header, raw.Data, personas.Endpoints())
		r.must(err)
		if p := m.Part; p != nil && p.Index == len(parts[p.ID]) {
			if parts[p.ID] = append(parts[p.ID], p.Data); p.Index == p.Count-1 {
				m.Event, err = wire.Join(m.Sensor, parts[p.ID], personas.Endpoints())
				r.must(err)
			}
		}
		if m.Event != nil {
			events[m.Event.ID], copies = m.Event, copies+1
		} else if m.Status != nil {
			status = *m.Status
		}
	}
}

func (r *rig) holds(want []*capture.Event) bool {
	got, _, _ := r.read()
	for _, e := range want {
		g := got[e.ID]
		if g == nil || string(g.Body) != string(e.Body) || string(g.ReplyBody) != string(e.ReplyBody) ||
			g.Submissions[0].Payload.Text != e.Submissions[0].Payload.Text || string(g.Files[1].Data) != string(e.Files[1].Data) {
			return false
		}
	}
	return true
}

func (r *rig) awaitEvents(want []*capture.Event) {
	r.Helper()
	r.await("every event", func() bool { return r.holds(want) })
}
