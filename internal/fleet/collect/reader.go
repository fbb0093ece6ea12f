package collect

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

const (
	// A batch ends at either size, or when nothing more comes within batchLinger.
	maxBatch      = 1024
	maxBatchBytes = 8 << 20
	batchLinger   = 2 * time.Millisecond
	// envelope allows for a message's subjects, which count against a pull's bytes.
	envelope = 64 << 10
	// idleCheck is how long a silence lasts before the consumer is asked about it. A pull has expired by then.
	idleCheck  = 2 * time.Second
	pullExpiry = idleCheck * 3 / 4
)

// A delivery is a message with its place in the stream.
type delivery struct {
	*nats.Msg
	seq  uint64
	time time.Time
}

// A reader takes batches from a consumer, and fails rather than skip a message.
//
// It makes its own pulls, because the library takes any empty message with a Status
// header for one from the server. A sensor could send one and stop the stream there.
type reader struct {
	conn     *nats.Conn
	consumer jetstream.Consumer
	inbox    *nats.Subscription
	arrivals chan *nats.Msg // not NextMsg, which makes the same mistake
	// pulls numbers the latest pull, and left is how many more messages that may bring.
	pulls, left int
	delivered   uint64 // the consumer's number for its last delivery
	// owed says that the consumer had messages for us at the end of the last silence.
	owed bool
}

func newReader(conn *nats.Conn, consumer jetstream.Consumer) (*reader, error) {
	arrivals := make(chan *nats.Msg, 4*maxBatch) // an overflow would show as a gap
	inbox, err := conn.ChanSubscribe(conn.NewInbox()+".*", arrivals)
	if err != nil {
		return nil, err
	}
	return &reader{conn: conn, consumer: consumer, inbox: inbox, arrivals: arrivals, delivered: consumer.CachedInfo().Delivered.Consumer}, nil
}

func (r *reader) close() { _ = r.inbox.Unsubscribe() }

func (r *reader) replyTo() string {
	return strings.TrimSuffix(r.inbox.Subject, "*") + strconv.Itoa(r.pulls)
}

// pull asks for a batch, unless one is on its way.
func (r *reader) pull() error {
	if r.left > 0 {
		return nil
	}
	r.pulls, r.left = r.pulls+1, maxBatch
	info := r.consumer.CachedInfo()
	return r.conn.PublishRequest(jetstream.DefaultAPIPrefix+"CONSUMER.MSG.NEXT."+info.Stream+"."+info.Name, r.replyTo(),
		fmt.Appendf(nil, `{"batch":%d,"max_bytes":%d,"expires":%d}`, maxBatch, max(maxBatchBytes, r.conn.MaxPayload())+envelope, pullExpiry))
}

// next returns messages that follow seq. They are good even beside an error.
func (r *reader) next(ctx context.Context, seq uint64) (batch []delivery, err error) {
	for size := 0; len(batch) < maxBatch && size < maxBatchBytes; {
		if err := r.pull(); err != nil {
			return batch, err
		}
		wait := batchLinger
		if len(batch) == 0 {
			wait = idleCheck
		}
		msg, err := r.receive(ctx, wait)
		switch {
		case err != nil:
			return batch, err
		case msg == nil && len(batch) == 0:
			return nil, r.checkSilence(ctx)
		case msg == nil:
			return batch, r.pull()
		}
		meta, err := msg.Metadata()
		if err != nil {
			return batch, err
		}
		if meta.Sequence.Consumer != r.delivered+1 {
			return batch, fmt.Errorf("delivery %d came after %d", meta.Sequence.Consumer, r.delivered)
		}
		r.delivered, r.left, r.owed = r.delivered+1, r.left-1, false
		if meta.Sequence.Stream > seq {
			seq, size = meta.Sequence.Stream, size+msg.Size()
			batch = append(batch, delivery{msg, seq, meta.Timestamp})
		} else if len(batch) == 0 {
			_ = msg.Ack() // a repeat of one that is committed; if this is lost too, it comes again
		}
	}
	return batch, r.pull() // the next one travels while this one is stored
}

// receive returns nil if no delivery comes in time.
func (r *reader) receive(ctx context.Context, wait time.Duration) (*nats.Msg, error) {
	for {
		var msg *nats.Msg
		select {
		case msg = <-r.arrivals:
		case <-time.After(wait):
			return nil, nil
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		// Only a delivery has a subject for its answer.
		if msg.Reply != "" {
			return msg, nil
		}
		if msg.Subject != r.replyTo() {
			continue // the end of an earlier pull
		}
		r.left = 0
		switch status, why := msg.Header.Get("Status"), msg.Header.Get("Description"); {
		case status == "408":
			return nil, nil
		case why != "Message Size Exceeds MaxBytes" && why != "Batch Completed":
			return nil, fmt.Errorf("the server ended a pull: %s %s", status, why)
		}
		if err := r.pull(); err != nil {
			return nil, err
		}
	}
}

// checkSilence tells an empty stream from a lost pull or a lost delivery.
func (r *reader) checkSilence(ctx context.Context) error {
	if !r.conn.IsConnected() {
		return nats.ErrDisconnected
	}
	info, err := r.consumer.Info(ctx)
	if err != nil {
		return fmt.Errorf("ask the consumer: %w", err)
	}
	owed := info.NumPending > 0 || info.Delivered.Consumer != r.delivered
	if owed && r.owed {
		return errors.New("the consumer has messages that do not arrive")
	}
	r.owed, r.left = owed, 0
	return nil
}
