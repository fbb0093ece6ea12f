package collect

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"golang.org/x/time/rate"

	"antlion/internal/fleet/wire"
	"antlion/internal/store/inbox"
)

const (
	// ackWait is long, since a lost delivery shows as a gap or a silence first.
	ackWait = 5 * time.Minute
	// abandonedAfter removes the consumer of a collector that is gone. One that returns loses nothing.
	abandonedAfter = time.Hour
)

// consume reads until ctx ends or the consumer can be trusted no longer.
func (c *Collector) consume(ctx context.Context) error {
	stream, err := c.openStream(ctx)
	if err != nil {
		return err
	}
	if err := c.checkPlace(ctx, stream); err != nil {
		return fmt.Errorf("find the last collected message: %w", err)
	}
	consumer, err := c.openConsumer(ctx, stream)
	if err != nil {
		return fmt.Errorf("open consumer %s: %w", c.consumer, err)
	}
	r, err := newReader(c.config.Conn, consumer)
	if err != nil {
		return err
	}
	defer r.close()
	c.reading.Store(new(c.place))
	c.config.Logger.Info("collecting", "stream", wire.Stream, "consumer", c.consumer, "waiting", consumer.CachedInfo().NumPending)

	for err == nil {
		var batch []delivery
		batch, err = r.next(ctx, c.place.Seq)
		if len(batch) == 0 {
			continue
		}
		if missed := batch[len(batch)-1].seq - c.place.Seq - uint64(len(batch)); missed > 0 && c.place.Seq > 0 {
			c.count(func(s *Stats) { s.Missed += int64(missed) })
			c.config.Logger.Warn("messages left the stream before this data folder had them", "messages", missed)
		}
		if err := c.deal(ctx, batch); err != nil {
			return err
		}
		c.troubles = &rate.Sometimes{Interval: logInterval}
	}
	return err
}

// checkPlace goes back to the start of a stream that is not the one last read:
// one made anew, or one that lost its end and has used those numbers again.
func (c *Collector) checkPlace(ctx context.Context, stream jetstream.Stream) error {
	info := stream.CachedInfo()
	same := info.Created.Equal(c.place.Created) && info.State.LastSeq >= c.place.Seq
	if same && c.place.Seq >= max(info.State.FirstSeq, 1) {
		last, err := stream.GetMsg(ctx, c.place.Seq)
		if err != nil && !errors.Is(err, jetstream.ErrMsgNotFound) && !errors.Is(err, nats.ErrBadHeaderMsg) {
			return err
		}
		same = err != nil || last.Time.Equal(c.place.Time)
	}
	if same {
		return nil
	}
	if c.place.Seq > 0 {
		c.config.Logger.Warn("the stream was replaced or restored, so it is read from its start")
	}
	c.place = inbox.StreamPlace{Created: info.Created}
	return nil
}

// openConsumer returns one whose next message is the first after the place.
func (c *Collector) openConsumer(ctx context.Context, stream jetstream.Stream) (jetstream.Consumer, error) {
	consumer, err := stream.Consumer(ctx, c.consumer)
	if err == nil {
		if info := consumer.CachedInfo(); info.Delivered.Stream == c.place.Seq && info.NumAckPending == 0 && info.NumPending == 0 {
			return consumer, nil
		}
	}
	// Also one that does not answer.
	if !errors.Is(err, jetstream.ErrConsumerNotFound) {
		if err := stream.DeleteConsumer(ctx, c.consumer); err != nil && !errors.Is(err, jetstream.ErrConsumerNotFound) {
			return nil, err
		}
	}
	return stream.CreateConsumer(ctx, jetstream.ConsumerConfig{
		Durable: c.consumer, Description: "An Antlion collector",
		DeliverPolicy: jetstream.DeliverByStartSequencePolicy, OptStartSeq: c.place.Seq + 1,
		AckPolicy: jetstream.AckAllPolicy, AckWait: ackWait, MaxAckPending: 8 * maxBatch, InactiveThreshold: abandonedAfter,
	})
}
