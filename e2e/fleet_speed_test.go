package e2e

import (
	"fmt"
	"net/netip"
	"syscall"
	"testing"
	"time"

	natsgo "github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/sync/errgroup"

	"antlion/capture"
	"antlion/internal/fleet/wire"
	"antlion/internal/testkit/natstest"
	"antlion/storage"
)

const (
	simulatedSensors = 20
	// publishWindow is how many messages a simulated sensor has unacknowledged.
	publishWindow = 64
)

// BenchmarkFleet measures the fleet's figures in docs/speed.md.
func BenchmarkFleet(b *testing.B) {
	b.Run("live", func(b *testing.B) { fleetAgainstOneSensor(b, natstest.Options{}, false) })
	b.Run("unsynced", func(b *testing.B) { fleetAgainstOneSensor(b, natstest.Options{Unsynced: true}, false) })
	b.Run("backlog", func(b *testing.B) { fleetAgainstOneSensor(b, natstest.Options{}, true) })
}

// In each turn a lone sensor captures distinct payloads, and then the simulated sensors send those very events.
// For a backlog, the collector is paused until NATS has them all.
func fleetAgainstOneSensor(b *testing.B, server natstest.Options, backlog bool) {
	fleet := newSimulatedFleet(b, server)
	sensorData, data := b.TempDir(), b.TempDir()
	lone := newLoad(b, startTimedSensor(b, sensorData), workloads[1], workloads[1].proof)
	collector := startTimedServer(b, command(nil, collectFlags(fleet.nats, data)...), "is collecting")
	fleet.nats.Leader(fleetStream)
	empty := folderSize(b, data)

	lone.send(time.Second) // warms up
	lone.server.awaitRest()
	sent := lastSeq(b, sensorData)
	first := sent
	var publishing, elapsed, cpu time.Duration
	for range *turns {
		lone.measure(*turn)
		shares := fleet.deal(wholeEventsAfter(b, sensorData, sent))
		sent = lastSeq(b, sensorData)

		if backlog {
			check(b, collector.cmd.Process.Signal(syscall.SIGSTOP))
		}
		cpuBefore, start := collector.cpuTime(), time.Now()
		err := fleet.publish(shares)
		publishing += time.Since(start)
		if backlog {
			start = time.Now()
			check(b, collector.cmd.Process.Signal(syscall.SIGCONT))
		}
		check(b, err)
		awaitStored(b, data, sent-first)
		elapsed += time.Since(start)
		collector.awaitRest()
		cpu += collector.cpuTime() - cpuBefore
	}
	b.ReportMetric(collector.memoryMiB(), "collector-PSS-MiB")
	collector.stop()
	if stored := lastSeq(b, data); stored != sent-first {
		b.Fatalf("%d events were sent and %d stored", sent-first, stored)
	}

	events := float64(sent - first)
	lone.report("sensor")
	b.ReportMetric(events/elapsed.Seconds(), "collector-events/s")
	b.ReportMetric(events/elapsed.Seconds()/lone.rate(), "ratio")
	b.ReportMetric(events/publishing.Seconds(), "nats-events/s")
	b.ReportMetric(float64(cpu.Microseconds())/events, "collector-cpu-µs/event")
	b.ReportMetric(float64(fleet.bytes)/events, "message-B/event")
	b.ReportMetric(float64(folderSize(b, data)-empty)/events, "disk-B/event")
}

func awaitStored(b *testing.B, data string, n int64) {
	store, err := storage.OpenReadOnly(b.Context(), data)
	check(b, err)
	defer store.Close()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(clockTick) {
		stored, err := store.LastSeq(b.Context())
		check(b, err)
		if stored >= n {
			return
		}
	}
	b.Fatalf("the collector has not stored %d events", n)
}

// A simulatedFleet has a connection and a credential for each sensor.
type simulatedFleet struct {
	b       *testing.B
	nats    *natstest.Cluster
	names   []string
	clients []jetstream.JetStream
	bytes   int
}

func newSimulatedFleet(b *testing.B, server natstest.Options) *simulatedFleet {
	f := &simulatedFleet{b: b}
	for i := range simulatedSensors {
		f.names = append(f.names, fmt.Sprint("sensor-", i))
	}
	server.Sensors = f.names
	f.nats = natstest.Start(b, server)
	for _, name := range f.names {
		js, err := jetstream.New(f.nats.Connect(name),
			jetstream.WithPublishAsyncMaxPending(publishWindow), jetstream.WithPublishAsyncTimeout(patience))
		check(b, err)
		f.clients = append(f.clients, js)
	}
	return f
}

// deal shares the events out, as messages. Each sensor has a visitor of its own.
func (f *simulatedFleet) deal(events []capture.Event) (shares [simulatedSensors][]*natsgo.Msg) {
	for n, e := range events {
		i := n % simulatedSensors
		e.Source = netip.AddrPortFrom(netip.AddrFrom4([4]byte{203, 0, 113, byte(1 + i)}), e.Source.Port())
		e.Peer = e.Source
		messages, err := wire.Encode(f.names[i], &e, int(f.clients[i].Conn().MaxPayload()))
		check(f.b, err)
		for _, m := range messages {
			f.bytes += m.Size()
		}
		shares[i] = append(shares[i], messages...)
	}
	return shares
}

// publish returns once NATS has acknowledged every message.
func (f *simulatedFleet) publish(shares [simulatedSensors][]*natsgo.Msg) error {
	var sensors errgroup.Group
	for i, share := range shares {
		sensors.Go(func() error {
			var acks []jetstream.PubAckFuture
			for _, m := range share {
				ack, err := f.clients[i].PublishMsgAsync(m, jetstream.WithStallWait(patience))
				if err != nil {
					return err
				}
				acks = append(acks, ack)
			}
			for _, ack := range acks {
				select {
				case <-ack.Ok():
				case err := <-ack.Err():
					return err
				}
			}
			return nil
		})
	}
	return sensors.Wait()
}
