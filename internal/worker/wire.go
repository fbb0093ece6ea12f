package worker

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/fxamacker/cbor/v2"

	"antlion/internal/ops/confine"
)

// A worker first sends a hello. Then it is sent a job's name and its input, and
// sends the answer and whether it is worn out. Each is a frame: a length and a CBOR value.

// The limits on a worker's answer.
const (
	maxAnswer      = 12 << 20
	maxAnswerItems = 16 << 10 // in one list
)

// A hello is sent before the worker has seen any job, so it can be trusted.
type hello struct {
	PID         int
	Confinement confine.Status
}

// CBOR, unlike JSON, keeps text that is not valid UTF-8. Its library, unlike gob, is made for hostile input.
// The options are constant, so making the modes cannot fail.
var (
	encoding, _ = cbor.EncOptions{Sort: cbor.SortBytewiseLexical, Time: cbor.TimeRFC3339Nano}.UserBufferEncMode()
	decoding, _ = cbor.DecOptions{
		UTF8: cbor.UTF8DecodeInvalid, MaxArrayElements: maxAnswerItems, MaxMapPairs: maxAnswerItems,
	}.DecMode()
	trustingDecoding, _ = cbor.DecOptions{UTF8: cbor.UTF8DecodeInvalid, MaxArrayElements: 1 << 30}.DecMode()
)

const frameHeader = 4

var errOversized = errors.New("a frame is too large")

// frames encodes values, to be sent in one write.
func frames(values ...any) ([]byte, error) {
	out := bytes.NewBuffer(make([]byte, 0, 4<<10))
	for _, v := range values {
		start := out.Len()
		out.Write(make([]byte, frameHeader))
		if err := encoding.MarshalToBuffer(v, out); err != nil {
			return nil, err
		}
		binary.BigEndian.PutUint32(out.Bytes()[start:], uint32(out.Len()-start-frameHeader))
	}
	return out.Bytes(), nil
}

func readFrame(from io.Reader, limit uint32) ([]byte, error) {
	var header [frameHeader]byte
	if _, err := io.ReadFull(from, header[:]); err != nil {
		return nil, err
	}
	size := binary.BigEndian.Uint32(header[:])
	if size > limit {
		return nil, fmt.Errorf("%w: %d bytes", errOversized, size)
	}
	frame := make([]byte, size)
	_, err := io.ReadFull(from, frame)
	return frame, err
}

// readSmall reads a frame that holds no visitor's text.
func readSmall(from io.Reader, into any) error {
	frame, err := readFrame(from, 4<<10)
	if err != nil {
		return err
	}
	return decoding.Unmarshal(frame, into)
}

// Pack encodes a value that only jobs need to read, so that the sensor can keep it as mere bytes.
func Pack(v any) []byte {
	packed, err := encoding.Marshal(v)
	if err != nil {
		panic(err) // only a type can be at fault
	}
	return packed
}

// Unpack is the reverse of [Pack]. What cannot be read gives the zero value.
func Unpack[T any](packed []byte) (v T) {
	if trustingDecoding.Unmarshal(packed, &v) != nil {
		return *new(T)
	}
	return v
}
