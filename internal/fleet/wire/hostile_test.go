package wire

import (
	"encoding/base64"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"

	"antlion/capture"
)

// Of two values for a key the later holds, so a case need only add its own.
const (
	goodEvent  = `{"version":1,"id":"019b0000-0000-7000-8000-000000000001","time":"2026-05-01T12:00:00Z","persona":"litellm","source":"192.0.2.7:1"`
	goodStatus = `{"version":1,"sent":"2026-05-01T12:00:00Z"`
)

func many(item string, n int) string { return "[" + strings.Repeat(item+",", n-1) + item + "]" }
func long(n int) string              { return `"` + strings.Repeat("a", n) + `"` }
func zeros(n int) string             { return `"` + base64.StdEncoding.EncodeToString(make([]byte, n)) + `"` }

var payloadX = fmt.Sprintf(`{"sha256":"%s","text":"x"}`, capture.HashOf("x"))

// badFields gives what the error must say.
var badFields = [][2]string{
	{`"version":2,"id":7`, "version 2"}, {`"version":0`, "version 0"},
	{`"id":"00000000-0000-0000-0000-000000000000"`, "id: missing"}, {`"id":` + long(5000), "bad JSON"},
	{`"time":"1969-12-31T23:59:59Z"`, "time"}, {`"time":"9999-01-01T00:00:00Z"`, "time"},
	{`"persona":"\u001b[2J"`, "persona"}, {`"persona":""`, "persona"}, {`"ja4":"<b>"`, "ja4"},
	{`"source":""`, "source: missing"}, {`"source":"host.example:1"`, "bad JSON"}, {`"source":"[::ffff:192.0.2.1]:1"`, "source"},
	{`"peer":"[fe80::1%x]:1"`, "peer"}, {`"local":"[fe80::1%x]:1"`, "local"}, {`"claimed":"fe80::1%x"`, "claimed"},
	{`"geo":{"latitude":91}`, "geo"}, {`"geo":{"country":"usa"}`, "geo.country"}, {`"geo":{"org":` + long(257) + `}`, "geo.org"},
	{`"geo":{"city":"\u001b[2J"}`, "printable"}, {`"geo":{"org":"a\u202eb"}`, "printable"},
	{`"status":99`, "status"}, {`"status":1000`, "status"}, {`"fault":"x"`, "fault"}, {`"endpoint":"x"`, "endpoint"},
	{`"method":{}`, "base64"}, {`"method":"` + "\xff" + `"`, "UTF-8"}, {`"method":7`, "bad JSON"},
	{`"findings":[{"name":"a b"}]`, "name"}, {`"findings":[{"name":"a","cve":"x"}]`, "cve"}, {`"findings":[{"name":"a","severity":"dire"}]`, "severity"},
	{`"findings":` + many(`{"name":"a"}`, 65), "findings: 65"},
	{`"payloads":[{"text":"x"}]`, "sha256"}, {`"payloads":[null]`, "blank"}, {`"payloads":` + many(payloadX, 2), "earlier"},
	{`"payloads":` + many(payloadX, 33), "payloads: 33"}, {`"payloads":[{"text":"x","field":` + long(257) + `}]`, "field"},
	{`"files":[{"data":"eA=="}]`, "sha256"}, {`"files":` + many("{}", 1025), "files: 1025"},
	{`"credentials":` + many("{}", 17), "credentials: 17"}, {`"credentials":[{"secret":` + long(4097) + `}]`, "secret"},
	{`"tokens_used":[""]`, "tokens_used[0]"}, {`"tokens_issued":` + many(`"a"`, 65), "tokens_issued: 65"},
	{`"run":{"severity":"dire"}`, "severity"}, {`"run":{"effects":[{"kind":"<b>"}]}`, "run.effects[0]: kind"},
	{`"run":{"effects":[{"kind":"a","layer":9}]}`, "layer"}, {`"run":{"commands":` + many(`""`, 257) + `}`, "257"},
	{`"gaps":[{"kind":"perl"}]`, "kind"}, {`"gaps":[{"kind":"shell","name":` + long(101) + `}]`, "name"},
}

func TestABadEventIsRefusedByName(t *testing.T) {
	large := [][2]string{
		{`"target":` + long(capture.MaxHead+1), "target"}, {`"head":` + zeros(maxHead+1), "head"}, {`"body":` + zeros(maxBody+1), "body"},
		{`"reply_head":` + zeros(maxReplyHead+1), "reply_head"}, {`"reply_body":` + zeros(maxReplyBody+1), "reply_body"},
		{`"files":` + many("{}", maxValues), "JSON values"},
	}
	for _, c := range append(large, badFields...) {
		m, err := Parse("antlion.v1.a.event", nil, []byte(goodEvent+","+c[0]+"}"), endpoints)
		if err == nil || !strings.Contains(err.Error(), c[1]) || len(err.Error()) > 400 || m.Event != nil || m.Sensor != "a" {
			t.Errorf("%.60q: got %.500v, want %q", c[0], err, c[1])
		}
	}
}

func TestOnlyTheSubjectNamesTheSensorAndNoConclusionIsTaken(t *testing.T) {
	m, err := Parse("antlion.v1.a.event", nil, []byte(goodEvent+`,"sensor":"b","verdict":"exploit","seq":4,"later":{"x":[1]}}`), endpoints)
	if err != nil || m.Event.Sensor != "a" || m.Event.Verdict != "" || m.Event.Seq != 0 {
		t.Fatalf("%+v, %v", m.Event, err)
	}
}

func TestBadSubjectsPartsAndStatusesAreRefused(t *testing.T) {
	part := func(index, count string) nats.Header {
		return nats.Header{headerSet: {"019b0000-0000-7000-8000-000000000001"}, headerIndex: {index}, headerCount: {count}}
	}
	for _, c := range []struct {
		subject    string
		header     nats.Header
		data, want string
	}{
		{"v2.a.event", nil, goodEvent + "}", "version"},
		{"v1.a.event.more", nil, goodEvent + "}", "kind"},
		{"v1.é.event", nil, goodEvent + "}", "name"},
		{"v1.a", nil, "", "subject"},
		{"v1.a.part", nil, "x", headerSet},
		{"v1.a.part", part("2", "2"), "x", headerIndex},
		{"v1.a.part", part("-1", "2"), "x", headerIndex},
		{"v1.a.part", part("0", "32769"), "x", headerCount},
		{"v1.a.part", part("0", "2"), "", "bytes"},
		{"v1.a.part", part("0", "32768"), long(4096), "limit"},
		{"v1.a.status", nil, `{"version":1}`, "sent"},
		{"v1.a.status", nil, goodStatus + `,"unsent":-1}`, "count"},
		{"v1.a.status", nil, goodStatus + `,"release":"\u001b"}`, "release"},
		{"v1.a.status", nil, goodStatus + `,"oldest_unsent":"0002-01-01T00:00:00Z"}`, "oldest_unsent"},
		{"v1.a.status", nil, goodStatus + `,"keys":` + many(`"a"`, 513) + "}", "keys"},
		{"v1.a.status", nil, goodStatus + `,"hosts":[""]}`, "hosts"},
	} {
		if _, err := Parse("antlion."+c.subject, c.header, []byte(c.data), endpoints); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %v %.80q: got %v, want %q", c.subject, c.header, c.data, err, c.want)
		}
	}
}

func TestTheManualsExamplesAreValid(t *testing.T) {
	manual, err := os.ReadFile("../../../docs/fleet-format.md")
	examples := regexp.MustCompile("(?s)```json\n(.*?)```").FindAllSubmatch(manual, -1)
	if err != nil || len(examples) != 2 {
		t.Fatalf("%d examples, %v", len(examples), err)
	}
	for i, kind := range []string{kindEvent, kindStatus} {
		if _, err := Parse(subject("a", kind), nil, examples[i][1], endpoints); err != nil {
			t.Error(err)
		}
	}
}

// Whatever is accepted is an event that a sensor could have sent.
func FuzzParse(f *testing.F) {
	f.Add(goodEvent + `,"method":{"base64":"/w=="},"head":"eA==","payloads":[` + payloadX + "]}")
	f.Add(goodStatus + `,"keys":["a"]}`)
	for _, c := range badFields {
		f.Add(goodEvent + "," + c[0] + "}")
	}
	f.Fuzz(func(t *testing.T, data string) {
		_, _ = Parse("antlion.v1.a.status", nil, []byte(data), endpoints)
		m, err := Parse("antlion.v1.a.event", nil, []byte(data), endpoints)
		if err != nil {
			return
		}
		// Compared as sent, where an empty list is no list.
		again, err := carry(m.Event, MinPayload)
		if err != nil {
			t.Fatal(err)
		}
		first, _ := Encode("a", m.Event, MinPayload)
		if second, _ := Encode("a", again, MinPayload); !reflect.DeepEqual(first, second) {
			t.Fatalf("%+v became %+v", m.Event, again)
		}
	})
}
