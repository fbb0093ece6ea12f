package redact_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"pgregory.net/rapid"

	"antlion/capture"
	"antlion/emulators/agenta"
	"antlion/internal/classify"
	"antlion/internal/config"
	"antlion/internal/personas"
	"antlion/internal/redact"
	"antlion/internal/sim/host"
	"antlion/internal/testkit/hosttest"
	"antlion/internal/text/honeytoken"
	"antlion/storage"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newRedactor reads beside a sensor, and returns every kind of secret too.
func newRedactor(t testing.TB) (*redact.Redactor, []string) {
	dir := t.TempDir()
	owner, err := storage.Open(t.Context(), dir)
	check(t, err)
	t.Cleanup(func() { _ = owner.Close() })
	reader, err := storage.OpenReadOnly(t.Context(), dir)
	check(t, err)
	t.Cleanup(func() { _ = reader.Close() })
	parts := reader.Parts()
	r, err := redact.New(t.Context(), reader.Secret(), parts.Search, parts.Sensors, config.Settings{
		Name: "a", Bind: "127.0.0.1", Honeytokens: map[string]string{"KEY": "planted-canary-1"},
		Console: config.Console{Hosts: []string{"console.example.org:8443", "localhost"}},
		Feeds: config.Feeds{Public: []config.Host{
			{Name: "llm.example.com"}, {Network: netip.MustParsePrefix("198.51.100.8/29")}, {Network: netip.MustParsePrefix("2001:db8::5/128")},
		}},
	}, personas.Redaction())
	check(t, err)
	mint := honeytoken.NewMint(owner.Secret(), nil, personas.Tokens())
	issued, source := mint.Token("HF_TOKEN", "x"), netip.MustParseAddrPort("203.0.113.7:1")
	check(t, owner.SaveEvent(t.Context(), &capture.Event{
		ID: uuid.New(), Time: time.Now(), Sensor: "pit-seven", Persona: "litellm", Source: source, Peer: source, Head: []byte("GET /"),
		Local: netip.MustParseAddrPort("10.0.0.1:4000"), TokensIssued: []string{issued, "formerly-planted"},
	}))
	check(t, r.Reload(t.Context()))
	hostName := hosttest.Profile("agenta", owner.Secret()).Boot(&host.Overlay{}, time.Now(), func(string) string { return "" }).Name
	return r, []string{
		"pit-seven", "PIT-Seven", "10.0.0.1", "10-0-0-1", "167772161", "198.51.100.9", "2001:db8::5", "2001:0DB8:0:0:0:0:0:5",
		"llm.example.com", "console.example.org", "planted-canary-1", "formerly-planted", hostName, agenta.Identifiers(owner.Secret(), nil)[0],
		issued, strings.ToLower(issued), mint.Token("OPENAI_API_KEY", "y"), mint.Token("AGENTA_API_KEY", "y"),
	}
}

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func b64(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func escaped(format string) func(string) string {
	return func(text string) (out string) {
		for _, b := range []byte(text) {
			out += fmt.Sprintf(format, b)
		}
		return out
	}
}

func TestSecretsAreReplacedAndFoundInEncodings(t *testing.T) {
	r, secrets := newRedactor(t)
	encodings := []func(string) string{
		b64, escaped("%%%02X"), escaped(`\u%04x`), escaped(`\x%02x`), escaped(`\%03o`), escaped("&#%d;"),
		func(s string) string { return hex.EncodeToString([]byte(s)) },
		func(s string) string {
			return "http://example.net/p/" + base64.RawURLEncoding.EncodeToString([]byte(s)) + "/x"
		},
		func(s string) string { return b64(zipped(s)) },
	}
	rapid.Check(t, func(t *rapid.T) {
		before, after := rapid.StringMatching(`([g-zé ]{0,9}[ /"=])?`).Draw(t, "before"), rapid.StringMatching(`([ /"][g-z ]{0,9})?`).Draw(t, "after")
		text := before + rapid.SampledFrom(secrets).Draw(t, "secret") + after
		if got := r.Text(text); got != before+redact.Placeholder+after || r.Reveals(got) {
			t.Fatalf("%q became %q", text, got)
		}
		for _, i := range rapid.SliceOfN(rapid.IntRange(0, len(encodings)-1), 0, 2).Draw(t, "encodings") {
			text = encodings[i](text)
		}
		if !r.Reveals(text) {
			t.Fatalf("missed %q", text)
		}
	})
}

func TestOtherTextIsLeftAlone(t *testing.T) {
	r, _ := newRedactor(t)
	for _, text := range []string{
		"", "a cat", "10.0.0.12 110.0.0.1", "127.0.0.1 localhost ::1", "198.51.100.16", "2001:db8::55", "pit-seventy", "example.com",
		b64("connect 10.0.0.12"), "\xff\\", honeytoken.NewMint([]byte("another install"), nil, personas.Tokens()).Token("HF_TOKEN", "x"),
	} {
		if r.Text(text) != text || r.Reveals(text) {
			t.Errorf("%q was taken for a secret", text)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		if text := string(rapid.SliceOf(rapid.Byte()).Draw(t, "text")); r.Safe(text) != text {
			t.Fatalf("%q was changed", text)
		}
	})
	if !r.Reveals(b64(zipped(strings.Repeat(" ", redact.MaxInflated+1)))) {
		t.Error("a text too large to search was passed")
	}
}

func payload(text string) capture.Payload {
	return capture.Payload{Hash: capture.HashOf(text), Text: text, Analysis: classify.Analyze(text)}
}

func TestPayloads(t *testing.T) {
	r, _ := newRedactor(t)
	for code, want := range map[string]redact.State{
		`os.system("curl http://203.0.113.9/a")`:                           redact.Intact,
		`os.system("curl http://203.0.113.9/a http://10.0.0.1/pit-seven")`: redact.Redacted,
		`os.system("echo ` + b64("echo 10.0.0.1") + ` | base64 -d | sh")`:  redact.Withheld,
		`os.system("echo " + "neves-tip"[::-1])`:                           redact.Withheld,
		`os.system("echo pit-seven " + "neves-tip"[::-1])`:                 redact.Withheld,
		`x = "pit-" + "seven"`:                                             redact.Withheld,
	} {
		p, state, err := r.Payload(t.Context(), payload("import os\n"+code))
		check(t, err)
		if state != want || r.Reveals(fmt.Sprint(p.Text, p.Analysis)) || (p.Text == "") != (want == redact.Withheld) {
			t.Errorf("%s is %s, want %s: %+v", code, state, want, p)
		}
		if want != redact.Withheld && fmt.Sprint(p.Analysis.Indicators) != "[http://203.0.113.9/a]" {
			t.Errorf("%s has indicators %q", code, p.Analysis.Indicators)
		}
	}
	for _, a := range []capture.Analysis{{}, {Version: 1, Partial: true}, {Version: 1, Layers: []capture.Layer{{Text: "long…"}}}} {
		if _, state, _ := r.Payload(t.Context(), capture.Payload{Text: "x", Analysis: a}); state != redact.Withheld {
			t.Errorf("with %+v it is %s", a, state)
		}
	}
}

func TestRequests(t *testing.T) {
	r, _ := newRedactor(t)
	got, err := r.Request(t.Context(), &capture.Event{
		Head: []byte("POST /x?key=k1&q=2 HTTP/1.1\r\nHost: front.example:80\r\nAuthorization: Basic " + b64("ann:hunter22") +
			"\r\nCookie: s=c1\r\nX-Api-Key: k2\r\nX-Forwarded-Proto: https\r\n\r\n"),
		Body: []byte(`{"password": "p", "code": "https://FRONT.example/ hunter22"}`),
	})
	check(t, err)
	want := strings.ReplaceAll("POST /x?key=#&q=2 HTTP/1.1\r\nHost: #\r\nAuthorization: #\r\nCookie: #\r\nX-Api-Key: #\r\nX-Forwarded-Proto: https\r\n\r\n"+
		`{"password": "#", "code": "https://#/ #"}`, "#", redact.Placeholder)
	if got.Head+got.Body != want {
		t.Errorf("got %q", got.Head+got.Body)
	}
	if r.Reveals("front.example") {
		t.Error("a visitor's Host became a secret everywhere")
	}
	for _, c := range []struct {
		header, body string
		want         redact.State
	}{
		{"Content-Encoding: gzip", zipped("hello"), redact.Intact},
		{"Content-Encoding: gzip", zipped("pit-seven"), redact.Withheld},
		{"Content-Encoding: gzip", zipped(`{"token":"t"}`), redact.Withheld},
		{"Content-Encoding: br", "unreadable", redact.Withheld},
		{"Transfer-Encoding: chunked", "4\r\npit-\r\n5\r\nseven\r\n0\r\n\r\n", redact.Withheld},
		{"Transfer-Encoding: chunked", "4\r\npit-\r\n0\r\n\r\n", redact.Intact},
	} {
		head := "POST / HTTP/1.1\r\nHost: h\r\n" + c.header + "\r\n\r\n"
		got, err := r.Request(t.Context(), &capture.Event{Head: []byte(head), Body: []byte(c.body)})
		check(t, err)
		if got.BodyState != c.want || (got.Body == c.body) != (c.want == redact.Intact) {
			t.Errorf("%s, %q: got %+v", c.header, c.body, got)
		}
	}
}
