package wire

import (
	"bytes"
	"errors"
	"fmt"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/nats-io/nats.go"
	"pgregory.net/rapid"

	"antlion/capture"
	"antlion/capture/geo"
	"antlion/internal/testkit/slow"
)

func plainEvent() *capture.Event {
	source := netip.MustParseAddrPort("192.0.2.7:40000")
	return &capture.Event{
		ID: uuid.Must(uuid.NewV7()), Time: time.Date(2026, 5, 1, 12, 0, 0, 0, time.UTC), Sensor: "fra-1", Persona: "litellm",
		Source: source, Peer: source, Method: "POST", Target: "/", Head: []byte("POST / HTTP/1.1\r\n\r\n"), Status: 200,
		Submissions: []capture.Submission{submission("body", "print(1)")},
	}
}

func submission(field, code string) capture.Submission {
	return capture.Submission{Field: field, Payload: &capture.Payload{Hash: capture.HashOf(code), Text: code}}
}

func fileOf(path, data string) capture.File {
	return capture.File{Path: path, Hash: capture.HashOf(data), Data: []byte(data)}
}

// carry does what a server and a collector do.
func carry(e *capture.Event, maxPayload int) (*capture.Event, error) {
	messages, err := Encode(e.Sensor, e, maxPayload)
	if err != nil {
		return nil, err
	}
	var parts [][]byte
	for i, sent := range messages {
		if size := sent.Size() - len(sent.Subject); size > maxPayload {
			return nil, fmt.Errorf("message %d has %d bytes", i, size)
		}
		m, err := Parse(sent.Subject, sent.Header, sent.Data, endpoints)
		if err != nil || m.Event != nil {
			return m.Event, err
		}
		if m.Part.Index != i || m.Part.Count != len(messages) {
			return nil, errors.New("parts are misnumbered")
		}
		parts = append(parts, m.Part.Data)
	}
	return Join(e.Sensor, parts, endpoints)
}

// listOf is nil when it is empty, as in a recorded event.
func listOf[T any](t *rapid.T, limit int, draw func(i int) T) (list []T) {
	for i := range rapid.SampledFrom([]int{0, 1, 2, limit}).Draw(t, "items") {
		list = append(list, draw(i))
	}
	return list
}

func drawEvent(t *rapid.T) *capture.Event {
	pieces := rapid.OneOf(rapid.StringN(0, 8, 32), rapid.Map(rapid.SliceOfN(rapid.Byte(), 0, 8), func(b []byte) string { return string(b) }),
		rapid.SampledFrom([]string{"\x00", "\xff", "\xed\xa0\x80", "\ufffd", "\u2028", `\`, `",`, `\u0041`, "<&>", `{"base64":"QQ=="}`, "null"}))
	hostile := func(limit int) string {
		s := strings.Repeat(pieces.Draw(t, "piece")+pieces.Draw(t, "piece"), rapid.SampledFrom([]int{0, 1, 1, 300}).Draw(t, "times"))
		return s[:min(len(s), limit)]
	}
	raw := func() []byte { return append([]byte(nil), hostile(capture.MaxHead)...) }
	address := func() netip.AddrPort {
		addr, _ := netip.AddrFromSlice(rapid.OneOf(rapid.SliceOfN(rapid.Byte(), 4, 4), rapid.SliceOfN(rapid.Byte(), 16, 16)).Draw(t, "address"))
		return netip.AddrPortFrom(addr.Unmap(), rapid.Uint16().Draw(t, "port"))
	}
	e := plainEvent()
	e.Time = time.UnixMicro(rapid.Int64Range(0, latest.UnixMicro()-1).Draw(t, "time")).UTC()
	e.Method, e.Target, e.UserAgent = hostile(capture.MaxHead), hostile(capture.MaxHead), hostile(capture.MaxHead)
	e.Head, e.Body, e.ReplyHead, e.ReplyBody = raw(), raw(), raw(), raw()
	e.Status = rapid.SampledFrom([]int{0, 101, 200, 599}).Draw(t, "status")
	e.Fault, e.Endpoint = rapid.SampledFrom(faults).Draw(t, "fault"), rapid.SampledFrom(append(endpoints, "")).Draw(t, "endpoint")
	e.Truncated, e.Unrouted = rapid.Bool().Draw(t, "truncated"), rapid.Bool().Draw(t, "unrouted")
	if e.Source, e.Peer = address(), address(); rapid.Bool().Draw(t, "more") {
		e.Local, e.Claimed, e.JA4 = address(), address().Addr(), "t13d1516h2_8daaf6152771_02713d6af862"
		e.Geo = geo.Location{Country: "SE", City: "Linköping", Latitude: rapid.Float64Range(-90, 90).Draw(t, "latitude"), ASN: 64496, Org: "A & B"}
		e.Findings = []capture.Finding{{Name: "my_bait.2", CVE: "CVE-2026-1234", Severity: capture.SeverityHigh}}
	}
	e.Submissions = listOf(t, 32, func(i int) capture.Submission { return submission(hostile(128), fmt.Sprint(i, ":", hostile(1000))) })
	e.Credentials = listOf(t, 16, func(int) capture.Credential {
		return capture.Credential{Kind: hostile(4096), Username: hostile(4096), Secret: hostile(4096)}
	})
	e.Files = listOf(t, 48, func(int) capture.File { return fileOf(hostile(4096), hostile(1000)) })
	e.Gaps = listOf(t, 32, func(int) capture.Gap { return capture.Gap{Kind: "shell", Name: hostile(100)} })
	e.TokensIssued = listOf(t, 64, func(i int) string { return fmt.Sprint(`sk-"\<`, i) })
	e.TokensUsed = listOf(t, 64, func(i int) string { return fmt.Sprint("sk-used", i) })
	valid := func() string { return strings.ToValidUTF8(hostile(60), "?") }
	if e.Run.Effects = listOf(t, maxRunItems, func(int) capture.Effect {
		return capture.Effect{Kind: "command", Subject: valid(), Detail: valid()}
	}); e.Run.Effects != nil {
		e.Run.Severity, e.Run.Intents = capture.SeverityCritical, []string{"download", "mining"}
		e.Run.Commands, e.Run.Indicators = []string{valid()}, []string{valid()}
	}
	return e
}

func TestARunPastItsBoundsKeepsItsSeverity(t *testing.T) {
	e := plainEvent()
	e.Run = capture.Run{
		Severity: capture.SeverityHigh, Intents: []string{"made-up", "probe"},
		Commands: []string{strings.Repeat("a", maxRunBytes+1)},
	}
	want := capture.Run{Severity: capture.SeverityHigh, Intents: []string{"probe"}}
	if got, err := carry(e, MinPayload); err != nil || !got.Truncated || !reflect.DeepEqual(got.Run, want) {
		t.Errorf("%.200v, %v", got, err)
	}
}

func TestWhateverASensorRecordsArrivesExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		e := drawEvent(t)
		got, err := carry(e, rapid.IntRange(MinPayload, 100_000).Draw(t, "max_payload"))
		if err != nil || !reflect.DeepEqual(got, e) {
			t.Fatalf("%v\n got %+v\nwant %+v", err, got, e)
		}
	})
}

func TestTheLargestRequestArrivesThroughTheSmallestServer(t *testing.T) {
	slow.Test(t)
	e := plainEvent()
	e.Head, e.Body = bytes.Repeat([]byte{0xfe}, capture.MaxHead), make([]byte, capture.MaxBody+1<<20+4096)
	e.Target, e.ReplyBody = string(e.Head), make([]byte, 512<<10)
	e.Submissions = []capture.Submission{submission("body", strings.Repeat("\x01", capture.MaxBody))}
	if got, err := carry(e, MinPayload); err != nil || !reflect.DeepEqual(got, e) {
		t.Fatalf("it did not arrive as it was: %v", err)
	}
	if parts := MaxEventSize/(MinPayload-headerRoom) + 1; parts > MaxParts {
		t.Errorf("the largest event would need %d parts", parts)
	}
}

func TestWhatCaptureDoesNotBoundIsCutAndSaysSo(t *testing.T) {
	e := plainEvent()
	e.Geo.Country = "Nowhere"
	for i := range maxFiles + 1 {
		e.Files = append(e.Files, fileOf(fmt.Sprint("/tmp/", i), "x"))
	}
	got, err := carry(e, 1<<20)
	if err != nil || len(got.Files) != maxFiles || !got.Truncated || got.Geo != (geo.Location{}) {
		t.Fatalf("%+v, %v", got, err)
	}
}

func TestMessageIDsRepeatOnlyForTheSameSending(t *testing.T) {
	for _, size := range []int{10, 20_000} {
		e := plainEvent()
		e.Body = make([]byte, size)
		id := func(sensor string, maxPayload int) string {
			messages, err := Encode(sensor, e, maxPayload)
			if err != nil {
				t.Fatal(err)
			}
			return messages[0].Header.Get(nats.MsgIdHdr)
		}
		first := id("a", MinPayload)
		if first == "" || id("a", MinPayload) != first || id("b", MinPayload) == first || size > MinPayload && id("a", 2*MinPayload) == first {
			t.Errorf("%d bytes: the id %q does not follow the sensor and the cut", size, first)
		}
		if e.ReplyBody = []byte("more"); id("a", MinPayload) == first {
			t.Errorf("%d bytes: a completed reply would be dropped as a duplicate", size)
		}
	}
}

func TestAStatusArrivesOrSaysWhatItLeftOut(t *testing.T) {
	s := Status{Sent: time.Unix(5, 0).UTC(), Version: "v1.2", LastStored: 9, LastSent: 7, Unsent: 2, Dropped: 1, Hosts: []string{"pit.example"}}
	for i := range 200 {
		s.Keys = append(s.Keys, fmt.Sprintf("%040d", i))
	}
	for _, maxPayload := range []int{MinPayload, 64 << 10} {
		sent, leftOut, err := EncodeStatus("fra-1", s, maxPayload)
		if err != nil {
			t.Fatal(err)
		}
		want := s
		want.Keys = s.Keys[:len(s.Keys)-leftOut]
		m, err := Parse(sent.Subject, sent.Header, sent.Data, endpoints)
		if err != nil || !reflect.DeepEqual(m.Status, &want) || len(sent.Data) > maxPayload || (leftOut > 0) != (maxPayload == MinPayload) {
			t.Errorf("at %d: %+v, %d left out, %v", maxPayload, m.Status, leftOut, err)
		}
	}
}

var endpoints = []capture.Endpoint{capture.EndpointGuardrail, capture.EndpointEvaluator, capture.EndpointAgentChat}
