package collect

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"antlion/capture"
	"antlion/internal/fleet/intake"
	"antlion/internal/fleet/wire"
	"antlion/internal/testkit/slow"
)

func TestBadMessagesAreSetAside(t *testing.T) {
	r := newRig(t, 1)
	r.before = func(e *capture.Event) error {
		switch e.Target {
		case "/panics":
			panic("a bug")
		case "/fails":
			return errors.New("the store will not have it")
		}
		return nil
	}
	r.createStream()
	r.send("/", 5)
	r.publish(&nats.Msg{Subject: "antlion.v1.fra.event", Data: []byte("{")}, &nats.Msg{Subject: "antlion.v1.a+b.event"})
	r.send("/panics", 1)
	r.send("/", 5)
	r.send("/fails", 1)
	r.start()
	all := r.want(10, 4)
	for i, want := range []string{"fra 14 the store will not", "fra 8 it made the collector panic", " 7 the name", "fra 6 event: bad JSON"} {
		if got := fmt.Sprint(all[i].Sensor, " ", all[i].StreamSeq, " ", all[i].Reason); !strings.HasPrefix(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	r.await("every answer", func() bool {
		consumer, err := r.stream().Consumer(t.Context(), r.collector.Consumer())
		return err == nil && consumer.CachedInfo().AckFloor.Stream == 14
	})

	for range 150 {
		r.publish(&nats.Msg{Subject: "antlion.v1.taken.junk", Data: make([]byte, 2000)})
	}
	status, _, err := wire.EncodeStatus("taken", wire.Status{Sent: time.Now(), Version: "v9"}, 1<<20)
	r.must(err)
	r.publish(status)
	if latest := r.want(10, 104)[0]; latest.Size != 2000 || len(latest.Start) != 512 {
		t.Errorf("kept %d of %d bytes", len(latest.Start), latest.Size)
	}
	sensors, err := r.store.Parts().Sensors.All(t.Context())
	r.must(err)
	if len(sensors) != 2 || sensors[0].Rejected != 3 || sensors[1].Rejected != 150 || sensors[1].Version != "v9" || r.failures.Load() > 0 {
		t.Errorf("%+v, with %d failures of the store", sensors, r.failures.Load())
	}
}

func TestHeadersCannotStall(t *testing.T) {
	slow.Test(t)
	r := newRig(t, 1)
	r.start()
	r.catchUp()
	for _, status := range []string{"100", "408", "409", "503"} {
		r.publish(&nats.Msg{Subject: "antlion.v1.fra.event", Header: nats.Header{"Status": {status}, "Description": {"Consumer Deleted"}}})
	}
	r.send("/", 1)
	r.want(1, 4)

	// A header that cannot be read, on the message that a restart looks up.
	raw, err := new(net.Dialer).DialContext(t.Context(), "tcp", r.js.Conn().ConnectedAddr())
	r.must(err)
	defer raw.Close()
	_, err = raw.Write([]byte("CONNECT {\"headers\":true}\r\nHPUB antlion.v1.fra.event 8 8\r\njunk\r\n\r\n\r\n"))
	r.must(err)
	r.await("the fifth", func() bool { return r.stream().CachedInfo().State.Msgs == 6 })
	r.want(1, 5)
	r.stop()
	r.start()
	r.send("/", 1)
	r.want(2, 5)
}

func TestAMessageThatKillsIsSetAside(t *testing.T) {
	slow.Test(t)
	r := newRig(t, 1)
	r.createStream()
	r.send("/", 20)
	r.send("/kills", 1)
	r.send("/", 20)
	r.before = func(e *capture.Event) error {
		if e.Target == "/kills" {
			r.cancel()
			runtime.Goexit() // as with a death, nothing more is written
		}
		return nil
	}
	for range deathsToDoubt + deathsToReject {
		r.start()
		<-r.ended
	}
	r.start()
	if bad := r.want(40, 1)[0]; bad.StreamSeq != 21 || !strings.Contains(bad.Reason, "died") {
		t.Errorf("%+v", bad)
	}
}

func TestAFailingStoreCostsNothing(t *testing.T) {
	slow.Test(t)
	r := newRig(t, 1)
	r.before = func(*capture.Event) error {
		if r.failures.Load() <= max(failuresToReject, deathsToReject) {
			return syscall.ENOSPC
		}
		return nil
	}
	r.start()
	r.send("/", 3)
	r.want(3, 0)
}

func TestAWantOfWorkersCostsNothing(t *testing.T) {
	slow.Test(t)
	r, tries := newRig(t, 1), 0
	r.before = func(*capture.Event) error {
		if tries++; tries <= failuresToReject {
			return intake.ErrNoWorker
		}
		return nil
	}
	r.start()
	r.send("/", 1)
	r.want(1, 0)
}

func TestPartsInAnyOrderAcrossRestarts(t *testing.T) {
	slow.Test(t)
	r := newRig(t, 1)
	parts := slices.Concat(r.encode("fra", "/a", 30_000, wire.MinPayload), r.encode("fra", "/b", 20_000, wire.MinPayload))
	for _, p := range parts {
		p.Header.Del(nats.MsgIdHdr)
	}
	stray, parts := parts[0], slices.Concat(parts, parts)
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
	for some := range slices.Chunk(parts, 7) {
		r.start()
		r.publish(some...)
		r.catchUp()
		r.stop()
	}
	r.start()
	r.publish(stray)
	r.want(2, 0)

	// One sensor's unfinished events push out only its own, and a stray copy is no loss.
	waiting := r.encode("ams", "/c", 5000, wire.MinPayload)
	r.publish(waiting[0])
	for range 256 + 3 {
		r.publish(r.encode("fra", "/never", 5000, wire.MinPayload)[0])
	}
	r.publish(waiting[1:]...)
	if lost := r.want(3, 3)[0]; lost.Sensor != "fra" || !strings.Contains(lost.Reason, "never came") {
		t.Errorf("%+v", lost)
	}
}

func TestAFreshOrRestoredFolderCatchesUp(t *testing.T) {
	slow.Test(t)
	r, dir, backup := newRig(t, 1), t.TempDir(), filepath.Join(t.TempDir(), "backup")
	r.open(dir)
	r.start()
	r.send("/", 5)
	r.want(5, 0)
	r.stop()
	r.must(os.CopyFS(backup, os.DirFS(dir)))
	r.start()
	r.send("/", 5)
	r.want(10, 0)
	for _, folder := range []string{backup, t.TempDir()} {
		r.stop()
		r.open(folder)
		r.start()
		r.want(10, 0)
	}
	r.must(r.js.DeleteStream(t.Context(), wire.Stream))
	r.send("/", 3)
	r.want(13, 0)
}

func TestAFullStreamRefusesUntilItIsCollected(t *testing.T) {
	slow.Test(t)
	r := newRig(t, 1)
	r.createStream()
	large := func() *nats.Msg { return r.encode("fra", "/", 600<<10, 1<<20)[0] }
	taken := 0
	for ; ; taken++ {
		if _, err := r.js.PublishMsg(t.Context(), large()); codeOf(err) != 0 {
			break
		} else if err != nil || taken > 30 {
			t.Fatal(taken, err)
		}
	}
	if _, err := r.js.PublishMsg(t.Context(), &nats.Msg{Subject: "antlion.v1.fra.event", Header: nats.Header{"Nats-Rollup": {"all"}}}); err == nil {
		t.Error("the stream took a roll-up")
	}
	r.start()
	for range 20 {
		r.publish(large())
	}
	r.want(taken+20, 0)
}

func TestAnOperatorsStreamIsLeftAlone(t *testing.T) {
	r := newRig(t, 1)
	_, err := r.js.CreateStream(t.Context(), jetstream.StreamConfig{Name: wire.Stream, Subjects: []string{wire.Subjects}, MaxAge: time.Hour})
	r.must(err)
	r.send("/", 3)
	r.start()
	r.want(3, 0)
	if c := r.stream().CachedInfo().Config; c.MaxAge != time.Hour || c.MaxBytes != -1 {
		t.Errorf("%+v", c)
	}
}

func TestMessagesMissingWithinABatchAreCounted(t *testing.T) {
	r := newRig(t, 1)
	stream, err := r.js.CreateStream(t.Context(), jetstream.StreamConfig{Name: wire.Stream, Subjects: []string{wire.Subjects}})
	r.must(err)
	r.send("/", 1)
	r.createStream()
	r.send("/", 4)
	r.must(stream.DeleteMsg(t.Context(), 3))
	r.start()
	if r.want(4, 0); r.collector.Stats().Missed != 1 {
		t.Errorf("%+v", r.collector.Stats())
	}
}

func TestOutages(t *testing.T) {
	slow.Test(t)
	r := newRig(t, 1)
	for round := 1; round <= 2; round++ {
		r.nats.Stop(0)
		if round == 1 {
			r.start()
		}
		r.await("the outage to show", func() bool { return !r.collector.Stats().Reachable })
		r.nats.Restart(0)
		r.send("/", 5)
		r.want(5*round, 0)
		r.await("its end to show", func() bool { return r.collector.Stats().Reachable })
	}
	if n := r.collector.Stats().Messages; n != 10 {
		t.Errorf("read %d messages, want each once", n)
	}
}

func TestTwoServersGetOneReplica(t *testing.T) {
	slow.Test(t)
	r := newRig(t, 2)
	r.start()
	if n := r.stream().CachedInfo().Config.Replicas; n != 1 {
		t.Errorf("%d replicas", n)
	}
}

func TestLeaderChanges(t *testing.T) {
	slow.Test(t)
	r := newRig(t, 3)
	r.start()
	if n := r.stream().CachedInfo().Config.Replicas; n != 3 {
		t.Errorf("%d replicas", n)
	}
	for round := 1; round <= 2; round++ {
		r.send("/", 20)
		leader := r.nats.Leader(wire.Stream)
		r.nats.Stop(leader)
		r.send("/", 20)
		r.want(40*round, 0)
		since := time.Now()
		r.await("a good status", func() bool { s := r.collector.Stats(); return s.Reachable && s.Checked.After(since) })
		r.nats.Restart(leader)
	}
}
