package intake

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"antlion/capture"
	"antlion/internal/testkit/slow"
)

func TestATokenIsLinkedWhereverItHidesAndWhicheverComesFirst(t *testing.T) {
	slow.Test(t)
	token := mint("a").Token("LITELLM_MASTER_KEY", "thief")
	encoded := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	var zipped bytes.Buffer
	w := gzip.NewWriter(&zipped)
	fmt.Fprintf(w, `{"key": "\u0073%s"}`, token[1:])
	_ = w.Close()
	for place, hide := range map[string]func(*capture.Event){
		"header": func(e *capture.Event) { e.Head = bearing("b", "::1", 0, token).Head },
		"query":  func(e *capture.Event) { e.Head = []byte("GET /?k=sk%2D" + token[3:] + " HTTP/1.1\r\n\r\n") },
		"basic": func(e *capture.Event) {
			e.Head = []byte("GET / HTTP/1.1\r\nAuthorization: Basic " + encoded("admin:"+token) + "\r\n\r\n")
		},
		"compressed JSON": func(e *capture.Event) { e.Body = zipped.Bytes() },
		"credential":      func(e *capture.Event) { e.Credentials = []capture.Credential{{Kind: "password", Secret: token}} },
		"layer": func(e *capture.Event) {
			e.Submissions = event("b", "::1", 0, "import base64\nexec(base64.b64decode('"+encoded("print('"+token+"')")+"'))").Submissions
		},
		"slow clock": func(e *capture.Event) { e.Head, e.Time = bearing("b", "::1", 0, token).Head, noon.Add(-time.Minute) },
	} {
		given, use := leak("a", "192.0.2.1", 0, token), event("b", "198.51.100.7", time.Hour)
		hide(use)
		for i, batches := range [][][]*capture.Event{{{given}, {use}}, {{use}, {given}}, {{use, given}}} {
			r := newRig(t)
			for _, batch := range batches {
				r.add(len(batch), batch...)
			}
			e := r.stored(use)
			uses, err := r.store.Parts().Search.TokenUses(t.Context(), r.stored(given), 5)
			if e.Severity != capture.SeverityCritical || len(e.Findings) != 1 || !slices.Equal(e.TokensUsed, []string{token}) ||
				len(e.Leaks) != 1 || e.Leaks[0].Event != given.ID || e.Leaks[0].Sensor != "a" || len(uses) != 1 || err != nil {
				t.Errorf("%s, order %d: %+v, uses %v, %v", place, i, e, uses, err)
			}
		}
	}
}

func TestTheOrderOfArrivalLeavesNoTrace(t *testing.T) {
	slow.Test(t)
	var events []*capture.Event
	for i, name := range []string{"AGENTA_API_KEY", "UI_PASSWORD", "AWS_ACCESS_KEY_ID"} {
		token, at := mint("a").Token(name, "thief"), time.Duration(i)*time.Hour
		own := bearing("a", "192.0.2.1", at+time.Minute, token)
		own.MarkTokenUse(token)
		events = append(events, leak("a", "192.0.2.1", at, token), leak("a", "192.0.2.1", at+time.Second, token), own,
			leak("a", "192.0.2.2", at+10*time.Minute, token), event("b", "198.51.100.7", at), event("c", "192.0.2.1", at+25*time.Minute, escape),
			bearing("b", "198.51.100.7", at+5*time.Minute, token), bearing("b", "198.51.100.7", at+20*time.Minute, token))
	}
	var want string
	for seed := range uint64(6) {
		r := newRig(t)
		if seed == 0 {
			slices.SortFunc(events, func(a, b *capture.Event) int { return a.Time.Compare(b.Time) })
		} else {
			rand.New(rand.NewPCG(seed, 1)).Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
		}
		for batch := range slices.Chunk(events, int(seed)+1) {
			r.add(len(batch), batch...)
			r.must(r.store.Parts().Ledger.Gather(t.Context(), func(_, _ []string) []string {
				return nil
			}, func(int, int) {}))
		}
		got := r.rows(`SELECT * FROM rollup_activity`, `SELECT * FROM rollup_techniques`,
			`SELECT hour, ip, stage, events FROM rollup_sources JOIN sources ON id = source WHERE events != 0`,
			`SELECT visitor, first_seen, last_seen, events FROM visits WHERE merged_into IS NULL`,
			`SELECT ip, f.premises, sensor, count, verdict FROM feed_evidence f JOIN outcomes o ON o.id = outcome`,
			`SELECT used, visitor, time FROM honeytoken_holders`,
			`SELECT e.time, used, recipients, (SELECT time FROM events WHERE seq = leak) FROM event_honeytokens JOIN events e ON seq = event`)
		if seed == 0 {
			want = got
		} else if got != want {
			t.Fatalf("seed %d:\n%s\nin order:\n%s", seed, got, want)
		}
	}
}

func TestASensorCannotMakeThievesOfEveryone(t *testing.T) {
	r := newRig(t)
	thieves := func() string { return r.rows(`SELECT count(DISTINCT visitor) FROM honeytoken_holders WHERE used`) }
	crowd := func(value string) (events []*capture.Event) {
		for i := range 100 {
			events = append(events, bearing("b", fmt.Sprint("198.51.100.", i), time.Hour, value))
		}
		return events
	}
	for _, common := range []string{
		"sk-1234", "Mozilla", "ApplicationContext", "AKIAIOSFODNN7EXAMPLE", "d41d8cd98f00b204e9800998ecf8427e", "sk-xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx",
	} {
		r.add(2, bearing("b", "192.0.2.5", time.Hour, common), leak("taken", "192.0.2.1", 0, common))
		r.add(1, bearing("b", "192.0.2.6", time.Hour, common))
	}
	popular, old := mint("scanner").Token("AZURE_API_KEY", "1"), mint("scanner").Token("AZURE_API_KEY", "2")
	r.add(100, crowd(popular)...)
	r.add(2, bearing("b", "192.0.2.7", -48*time.Hour, old), leak("taken", "192.0.2.1", 0, popular, old))
	r.add(100, crowd(popular)...)
	if got := thieves(); got != "[0]" {
		t.Errorf("thieves: %s", got)
	}
	r.add(100, crowd(old)...)
	if got := thieves(); got != "[64]" {
		t.Errorf("thieves: %s", got)
	}
}

func TestAnEchoedConversationIsNoUse(t *testing.T) {
	r := newRig(t)
	token := mint("a").Token("HF_TOKEN", "thief")
	echo := event("a", "192.0.2.1", time.Minute)
	echo.Endpoint, echo.Body = capture.EndpointAgentChat, []byte(`{"data": [null, [{"content": "`+token+`"}]]}`)
	if r.add(2, leak("a", "192.0.2.1", 0, token), echo); len(r.stored(echo).TokensUsed) > 0 {
		t.Error("marked")
	}
}
