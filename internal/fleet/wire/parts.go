package wire

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"

	"antlion/capture"
)

const (
	// MinPayload is the least max_payload of a server that can carry every event.
	MinPayload = 4 << 10
	// MaxParts bounds the parts of one event.
	MaxParts = 1 << 15

	// A server counts a message's headers towards max_payload.
	headerRoom = 512
	// Larger messages would gain nothing, and hold up a server's other clients.
	largestMessage = 1 << 20

	headerSet   = "Antlion-Set"
	headerIndex = "Antlion-Index"
	headerCount = "Antlion-Count"
)

// ErrSmallPayload says that a server's max_payload is below [MinPayload].
var ErrSmallPayload = fmt.Errorf("the NATS server's max_payload is below the %d bytes that a fleet needs", MinPayload)

// A Part is a piece of an event that is too large for one message.
type Part struct {
	// ID is shared by the parts that belong together. It is not the event's own id:
	// an event that is sent again with a longer reply, or cut at other places, has another.
	ID uuid.UUID
	// Index counts from 0.
	Index, Count int
	Data         []byte
}

// Encode returns an event as one message, or as parts of at most maxPayload bytes with their headers.
func Encode(sensor string, e *capture.Event, maxPayload int) ([]*nats.Msg, error) {
	if err := CheckName(sensor); err != nil {
		return nil, err
	}
	if maxPayload < MinPayload {
		return nil, ErrSmallPayload
	}
	w := eventOf(e)
	if err := w.check(); err != nil {
		return nil, fmt.Errorf("event %s: %w", e.ID, err)
	}
	data, err := marshal(w)
	if err != nil {
		return nil, fmt.Errorf("event %s: %w", e.ID, err)
	}
	size := min(maxPayload, largestMessage) - headerRoom
	if len(data) <= size {
		header := nats.Header{nats.MsgIdHdr: {digest(sensor, 0, data).String()}}
		return []*nats.Msg{{Subject: subject(sensor, kindEvent), Header: header, Data: data}}, nil
	}
	set, count := digest(sensor, size, data).String(), strconv.Itoa((len(data)+size-1)/size)
	var parts []*nats.Msg
	for piece := range slices.Chunk(data, size) {
		index := strconv.Itoa(len(parts))
		header := nats.Header{nats.MsgIdHdr: {set + "." + index}, headerSet: {set}, headerIndex: {index}, headerCount: {count}}
		parts = append(parts, &nats.Msg{Subject: subject(sensor, kindPart), Header: header, Data: piece})
	}
	return parts, nil
}

// digest names one sending of an event. The stream drops a message whose id it has seen from
// anyone, so another sensor must not guess it, and cannot: data holds the event's random id.
func digest(sensor string, partSize int, data []byte) uuid.UUID {
	h := sha256.New()
	h.Write(fmt.Appendf(nil, "%s %d ", sensor, partSize))
	h.Write(data)
	return uuid.UUID(h.Sum(nil))
}

func decodePart(header nats.Header, data []byte) (*Part, error) {
	id, badID := uuid.Parse(header.Get(headerSet))
	index, badIndex := strconv.Atoi(header.Get(headerIndex))
	count, badCount := strconv.Atoi(header.Get(headerCount))
	switch {
	case badID != nil:
		return nil, errors.New("part: want a UUID in " + headerSet)
	case badCount != nil || count < 2 || count > MaxParts:
		return nil, fmt.Errorf("part: want 2 to %d in %s", MaxParts, headerCount)
	case badIndex != nil || index < 0 || index >= count:
		return nil, fmt.Errorf("part: want 0 to %d in %s", count-1, headerIndex)
	case len(data) == 0 || len(data) > largestMessage:
		return nil, fmt.Errorf("part: want 1 to %d bytes, not %d", largestMessage, len(data))
	case index < count-1 && int64(len(data))*int64(count-1) >= MaxEventSize:
		return nil, fmt.Errorf("part: %d of this size are past the limit of %d bytes", count, MaxEventSize)
	}
	return &Part{ID: id, Index: index, Count: count, Data: data}, nil
}

// Join reads an event from the data of all its parts, in order.
func Join(sensor string, parts [][]byte, endpoints []capture.Endpoint) (*capture.Event, error) {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	if err := errors.Join(CheckName(sensor), atMost("parts together", size, MaxEventSize)); err != nil {
		return nil, err
	}
	return decodeEvent(sensor, bytes.Join(parts, nil), endpoints)
}
