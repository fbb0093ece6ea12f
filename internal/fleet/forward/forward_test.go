package forward

import (
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"antlion/internal/fleet"
	"antlion/internal/fleet/wire"
	"antlion/internal/store/retention"
	"antlion/internal/testkit/natstest"
	"antlion/internal/testkit/slow"
)

func TestABacklogWaitsForTheStreamAndArrivesOnce(t *testing.T) {
	slow.Test(t)
	r := newRig(t, natstest.Options{MaxPayload: 16 << 10})
	events := append(r.save(maxBatch+50, 0), r.save(1, maxBatchBytes+1)...)
	r.start()
	r.awaitTrouble(noStream)
	if state := r.State(); state.Unsent != int64(len(events)) || state.Sent != 0 {
		t.Errorf("%+v", state)
	}
	r.setStream(jetstream.StreamConfig{})
	r.await("the backlog", func() bool { return r.State().Unsent == 0 })
	r.stop()
	if _, copies, status := r.read(); !r.holds(events) || copies != len(events) || status.Unsent != 0 || status.LastSent != int64(copies) {
		t.Errorf("%d copies of %d events, %+v", copies, len(events), status)
	}
	r.start()
	last := r.save(3, 0)
	r.await("the rest", func() bool { return r.State().Sent >= 3 })
	if r.State().Sent != 3 || !r.holds(last) {
		t.Errorf("after a restart: %+v", r.State())
	}
}

func TestStoppingSendsWhatIsLeft(t *testing.T) {
	r := newRig(t, natstest.Options{Plain: true})
	r.setStream(jetstream.StreamConfig{})
	events := r.save(3, 0)
	f, err := New(t.Context(), r.config)
	r.must(err)
	stopping := make(chan struct{})
	close(stopping)
	newSender(f).run(t.Context(), stopping) // as Run does, without its time limit
	if _, _, status := r.read(); !r.holds(events) || status.LastSent != 3 {
		t.Errorf("%+v", status)
	}
}

func TestAFullStreamLosesNothing(t *testing.T) {
	t.Parallel()
	t.Run("one server", func(t *testing.T) { fillTheStream(t, 1) })
	// A cluster notes a message's id before it knows whether there is room.
	t.Run("cluster", func(t *testing.T) { fillTheStream(t, 3) })
}

func fillTheStream(t *testing.T, nodes int) {
	r := newRig(t, natstest.Options{Nodes: nodes})
	r.setStream(jetstream.StreamConfig{Replicas: nodes, MaxBytes: 100 << 10})
	// A small event fits where the large one before it did not.
	events := append(append(r.save(5, 0), r.save(1, 200<<10)...), r.save(5, 0)...)
	r.start()
	r.awaitTrouble(streamFull)
	if sent := r.current().Sent; sent != 5 {
		t.Errorf("the cursor is at %d", sent)
	}
	r.setStream(jetstream.StreamConfig{Replicas: nodes})
	r.awaitEvents(events)
	r.setStream(jetstream.StreamConfig{Replicas: nodes, MaxMsgSize: 64 << 10})
	r.awaitEvents(r.save(1, 100<<10))
	r.await("no trouble", func() bool { return r.State().Trouble == fleet.Trouble{} })
}

func TestAReplyThatEndsDuringAnOutageIsCompletedAfterARestart(t *testing.T) {
	slow.Test(t)
	r := newRig(t, natstest.Options{})
	r.setStream(jetstream.StreamConfig{})
	r.start()
	events := r.save(2, 0)
	complete := func(i int) {
		events[i].ReplyBody = []byte("start and end")
		r.must(r.store.SaveReplyBody(t.Context(), events[i].Seq, events[i].ReplyBody))
	}
	r.awaitEvents(events)
	complete(0)
	r.awaitEvents(events)

	r.nats.Stop(0)
	r.awaitTrouble(fleet.Unreachable)
	complete(1)
	r.stop()
	r.start()
	r.tidy(retention.Limits{Budget: 1 << 30, MaxAge: time.Nanosecond})
	r.nats.Restart(0)
	r.awaitEvents(events)
}

func (r *rig) tidy(limits retention.Limits) {
	keeper := r.store.Parts().Retention.Keep(limits)
	for more := true; more; {
		var err error
		more, err = keeper.Tidy(r.Context())
		r.must(err)
	}
}

func TestRetentionSparesTheUnsentAndLossesAreTold(t *testing.T) {
	slow.Test(t)
	r := newRig(t, natstest.Options{})
	r.start()
	r.save(24, 1<<20)
	stored := func() int64 {
		spool, err := r.store.Parts().Spool.Measure(t.Context(), 0)
		r.must(err)
		return spool.Unsent
	}
	if r.tidy(retention.Limits{Budget: 1 << 30, MaxAge: time.Nanosecond}); stored() != 24 {
		t.Fatalf("age left %d unsent events", stored())
	}
	r.tidy(retention.Limits{Budget: 16 << 20})
	lost := 24 - stored()
	r.await("word of the loss", func() bool { return r.State().Dropped == lost && strings.Contains(r.logged(), "were dropped") })
	r.setStream(jetstream.StreamConfig{})
	r.await("a status with the loss", func() bool {
		events, _, status := r.read()
		return status.Dropped == lost && int64(len(events)) == 24-lost
	})
}

func TestEverythingIsSentAgainToANewStreamOrOnRequest(t *testing.T) {
	r := newRig(t, natstest.Options{})
	r.setStream(jetstream.StreamConfig{})
	events := r.save(5, 0)
	r.start()
	r.await("the events", func() bool { return r.State().Sent == 5 })
	r.stop()
	r.must(r.js.DeleteStream(t.Context(), wire.Stream))
	r.setStream(jetstream.StreamConfig{})
	r.start()
	r.await("the events again", func() bool { return r.State().Sent == 5 })
	if !r.holds(events) {
		t.Error("the new stream lacks events")
	}

	r.config.Fleet.Resend = "once"
	for _, want := range []int64{5, 0} {
		r.stop()
		r.start()
		r.await("the end", func() bool { return r.State().Acknowledged && r.current().Sent == 5 })
		if sent := r.State().Sent; sent != want {
			t.Errorf("sent %d, want %d", sent, want)
		}
	}
}

func TestARefusalIsNamedAndNothingCountsAsSent(t *testing.T) {
	for want, spoil := range map[fleet.Trouble]func(*Config){
		fleet.Permission: func(c *Config) { c.Name = "ams-1" },
		fleet.Credential: func(c *Config) { c.Fleet.Password = "hunter2" },
		fleet.BadTLS:     func(c *Config) { c.Fleet.CA = "" },
	} {
		t.Run(want.Kind, func(t *testing.T) {
			r := newRig(t, natstest.Options{})
			r.setStream(jetstream.StreamConfig{})
			r.save(1, 0)
			spoil(&r.config)
			r.start()
			r.awaitTrouble(want)
			r.stop()
			if state := r.State(); state.Unsent != 1 || strings.Contains(r.logged()+state.Cause, r.config.Fleet.Password) {
				t.Errorf("%+v\n%s", state, r.logged())
			}
		})
	}
}

func TestAnEventThatCannotBeCarriedHoldsNothingUp(t *testing.T) {
	slow.Test(t)
	r := newRig(t, natstest.Options{Plain: true})
	r.setStream(jetstream.StreamConfig{})
	events := r.save(1, 0)
	odd := *events[0]
	odd.ID[15]++
	odd.Time = time.Unix(-1, 0)
	r.must(r.store.SaveEvent(t.Context(), &odd))
	r.start()
	r.awaitEvents(append(events, r.save(1, 0)...))
	r.await("the count", func() bool { return r.State().Dropped == 1 && r.State().Sent == 2 })
}
