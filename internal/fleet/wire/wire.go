// Package wire is the format of a fleet's messages, as docs/fleet-format.md describes it.
//
// A sensor calls [Encode] and [EncodeStatus]. A collector calls [Parse] and [Join],
// which take the sensor to be hostile: what they return is within every bound,
// and has none but the endpoints that they are given.
package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/nats-io/nats.go"

	"antlion/capture"
)

const (
	// Version is that of the format. It changes only when an older reader would misread a message.
	Version = 1
	// Stream holds the Subjects, which are antlion.v1.SENSOR.KIND.
	Stream   = "ANTLION"
	Subjects = prefix + ">"

	prefix = "antlion.v1."

	kindEvent  = "event"
	kindPart   = "part"
	kindStatus = "status"
)

// A Message has exactly one of Event, Part and Status.
type Message struct {
	// Sensor comes from the subject, which is all that the server vouches for.
	Sensor string
	Event  *capture.Event
	Part   *Part
	Status *Status
}

var sensorName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

// CheckName says why a name cannot be a sensor's in a fleet.
func CheckName(name string) error {
	if !sensorName.MatchString(name) {
		return fmt.Errorf("the name %.80q cannot be used in a fleet: want 1 to 64 letters, digits, hyphens and underscores", name)
	}
	return nil
}

func subject(sensor, kind string) string { return prefix + sensor + "." + kind }

// Parse reads one message. After an error, Sensor is still set if the subject names one.
func Parse(subject string, header nats.Header, data []byte, endpoints []capture.Endpoint) (m Message, err error) {
	tokens := strings.SplitN(subject, ".", 4)
	if len(tokens) != 4 || tokens[0] != "antlion" {
		return m, fmt.Errorf("the subject %.80q is not %sSENSOR.KIND", subject, prefix)
	}
	if err := CheckName(tokens[2]); err != nil {
		return m, err
	}
	m.Sensor = strings.Clone(tokens[2])
	switch kind := tokens[3]; {
	case !strings.HasPrefix(subject, prefix):
		err = fmt.Errorf("unknown format version %.20q: this release reads version %d", tokens[1], Version)
	case kind == kindEvent:
		m.Event, err = decodeEvent(m.Sensor, data, endpoints)
	case kind == kindPart:
		m.Part, err = decodePart(header, data)
	case kind == kindStatus:
		m.Status, err = decodeStatus(data)
	default:
		err = fmt.Errorf("unknown kind of message %.40q", kind)
	}
	return m, err
}

func marshal(document any) ([]byte, error) {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(document)
	return bytes.TrimSuffix(b.Bytes(), []byte("\n")), err
}

// unmarshal reads data into document, whose version field is given too.
func unmarshal(data []byte, limit int, document any, version *int) error {
	switch {
	case len(data) > limit:
		return fmt.Errorf("%d bytes is past the limit of %d", len(data), limit)
	case !utf8.Valid(data):
		return errors.New("not UTF-8")
	case countCommas(data) > maxValues:
		return fmt.Errorf("more than the limit of %d JSON values", maxValues)
	}
	err := json.Unmarshal(data, document)
	// Another version may have other types, so it is the better explanation.
	if *version != Version && (err == nil || *version != 0) {
		return fmt.Errorf("unknown format version %d: this release reads version %d", *version, Version)
	}
	if err != nil {
		return fmt.Errorf("bad JSON: %.200q", err.Error()) // it may quote any amount of the input
	}
	return nil
}

// countCommas counts those outside strings. Decoding first would let each
// three bytes of "{}," allocate a whole struct.
func countCommas(data []byte) (n int) {
	inString := false
	for i := 0; i < len(data); i++ {
		switch b := data[i]; {
		case b == '"':
			inString = !inString
		case b == '\\':
			i++
		case b == ',' && !inString:
			n++
		}
	}
	return n
}
