package capture_test

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"compress/zlib"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"antlion/capture"
	"antlion/internal/testkit/slow"
	"antlion/storage"
)

func compressed[W io.WriteCloser](newWriter func(io.Writer) W, text string) string {
	var b bytes.Buffer
	w := newWriter(&b)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return b.String()
}

func rawDeflate(w io.Writer) *flate.Writer {
	out, _ := flate.NewWriter(w, flate.DefaultCompression)
	return out
}

func TestCodeIsFoundWhereverItArrives(t *testing.T) {
	slow.Test(t)
	const (
		form     = "Content-Type: application/x-www-form-urlencoded\r\n"
		document = `{"code": "print(1)"}`
	)
	get := func(target string) string { return "GET " + target + " HTTP/1.1\r\nHost: h\r\n\r\n" }
	s := startSensor(t, options{})
	for _, c := range []struct{ name, wire, field, text string }{
		{"nested JSON", post("", `{"a": [{"b": "x=\"é\"\nprint(\ud83d\ude00)"}], "c": 1}`), "body.a.b", "x=\"é\"\nprint(😀)"},
		{"JSON that curl calls a form", post(form, document), "body.code", "print(1)"},
		{"JSON within JSON", post("", `{"a": "{\"b\": \"print(1)\"}"}`), "body.a.b", "print(1)"},
		{"JSON cut short", post("", `{"code": "a = 1\nprint(a`), "body.code", "a = 1\nprint(a"},
		{"JSON with a raw line break", post("", "{\"code\": \"a\nprint(1)\",}"), "body.code", "a\nprint(1)"},
		{"JSON with inner quotes", post("", `{"code": "print(d["a"], "b")", "n": 1}`), "body.code", `print(d["a"], "b")`},
		{"JSON with single quotes", post("", `{'code': 'print("a")'}`), "body.code", `print("a")`},
		{"JSON with a mark", post("", "\ufeff"+document), "body.code", "print(1)"},
		{"JSON in UTF-16", post("", strings.Join(strings.Split(document, ""), "\x00")+"\x00"), "body.code", "print(1)"},
		{"form", post(form, "a=1&code=x+%3D+1%3Bprint%28x%29"), "body.code", "x = 1;print(x)"},
		{"form, not encoded", post(form, `code=print("a" + "b")`), "body.code", `print("a" + "b")`},
		{"bare code that curl calls a form", post(form, "x=1&2\nprint(x + 1)"), "body", "x=1&2\nprint(x + 1)"},
		{"bare code in brackets", post("", `[print(c) for c in "ab"]`), "body", `[print(c) for c in "ab"]`},
		{"bare code after a docstring", post("", "\"doc\"\nprint(1)"), "body", "\"doc\"\nprint(1)"},
		{"multipart", post("Content-Type: multipart/form-data; boundary=b\r\n",
			"--b\r\nContent-Disposition: form-data; name=\"f\"; filename=\"a.py\"\r\n\r\nprint(1)\r\n--b--\r\n"), "body.f", "print(1)"},
		{"gzip", post("Content-Encoding: gzip\r\n", compressed(gzip.NewWriter, document)), "body.code", "print(1)"},
		{"deflate", post("Content-Encoding: deflate\r\n", compressed(zlib.NewWriter, document)), "body.code", "print(1)"},
		{"raw deflate", post("Content-Encoding: Deflate\r\n", compressed(rawDeflate, document)), "body.code", "print(1)"},
		{"gzip in name only", post("Content-Encoding: gzip\r\n", document), "body.code", "print(1)"},
		{"query", get("/?a=b&q=print(%22x%22)"), "query.q", `print("x")`},
		{"query with no name", get("/?print(a=1)"), "query", "print(a=1)"},
		{"query with spaces", get("/?q=print(1 + 1)"), "query.q", "print(1 + 1)"},
		{"path", get("/print%281%29"), "path", "print(1)"},
		{"header", post("X-Note: print('%41' % 1)\r\n", ""), "header.X-Note", "print('%41' % 1)"},
		{"header, encoded", post("Referer: print%281%29\r\n", ""), "header.Referer", "print(1)"},
		{"cookie", post("Cookie: a=1; b=x; print(1); c=2\r\n", ""), "cookie.b", "x; print(1)"},
		{"malformed request", post("no colon\r\n", document), "body.code", "print(1)"},
		{"line that is no header", post("X Code: print(1)\r\n", ""), "raw", "X Code: print(1)\r\n"},
		{"folded header", post("X: a;\r\n\t print(1)\r\n", ""), "header.X", "a; print(1)"},
		{"Python dict", post("", `{"c": "{'a': print('b')}"}`), "body.c", "{'a': print('b')}"},
		{"long name", post(form, strings.Repeat("n", 999)+"=print(1)"), "body." + strings.Repeat("n", 123), "print(1)"},
		{"second JSON document", post("", "{}\n"+document), "body.code", "print(1)"},
		{"JSON key", post("", `{"a\nprint(\"b\")": 1}`), "body", "a\nprint(\"b\")"},
		{"query encoded twice", get("/?q=print%25281%2529"), "query.q", "print(1)"},
		{"Basic password", post("Authorization: Basic YTpwcmludCgxKQ==\r\n", ""), "basic", "print(1)"},
		{"not HTTP", "import this\nprint(1)\n", "raw", "import this\nprint(1)\n"},
	} {
		s.exchange(c.wire)
		found := s.nextEvent().Submissions
		if len(found) != 1 {
			t.Errorf("%s: %d payloads", c.name, len(found))
		} else if f := found[0]; f.Field != c.field || f.Payload.Text != c.text || f.Payload.Hash != capture.HashOf(c.text) {
			t.Errorf("%s: found %q in %s", c.name, f.Payload.Text, f.Field)
		}
	}
}

func TestWellFormedValuesAreFoundExactly(t *testing.T) {
	s := startSensor(t, options{})
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{`"`, `\`, `":`, `",`, "'", "&", "=", "+", "%41", "}"}))
	rapid.Check(t, func(t *rapid.T) {
		text := "print( " + strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), "")
		document, _ := json.Marshal([]map[string]any{{"before": []any{"a", 1}, "code": text, "later": "b"}})
		for _, body := range []string{string(document), url.Values{"a": {"1"}, "code": {text}}.Encode()} {
			s.exchange(post("", body))
			if found := s.nextEvent().Submissions; len(found) != 1 || found[0].Payload.Text != text || found[0].Field != "body.code" {
				t.Fatalf("%s gave %+v", body, found)
			}
		}
	})
}

func TestDecompressionIsCapped(t *testing.T) {
	slow.Test(t)
	bomb := compressed(gzip.NewWriter, strings.Repeat("a", 2*capture.MaxBody))
	if got := capture.Content([]byte(post("Content-Encoding: gzip\r\n", "")), []byte(bomb)); len(got) != capture.MaxBody {
		t.Errorf("decoded %d bytes", len(got))
	}
	s := startSensor(t, options{})
	if s.exchange(post("Content-Encoding: gzip\r\n", bomb)); !s.nextEvent().Truncated {
		t.Error("the event does not say that part of it went unread")
	}
}

func TestCredentials(t *testing.T) {
	s := startSensor(t, options{})
	for wire, want := range map[string][]capture.Credential{
		post("Authorization: Bearer sk-1\r\nx-api-key: k\r\n", ""): {{Kind: "bearer", Secret: "sk-1"}, {Kind: "x-api-key", Secret: "k"}},
		post("Authorization: Basic YWRtaW46YTpi\r\n", ""):          {{Kind: "basic", Username: "admin", Secret: "a:b"}},
		post("Authorization: bare\r\n", ""):                        {{Kind: "authorization", Secret: "bare"}},
		post("Cookie: theme=dark; sAccessToken=t\r\n", ""):         {{Kind: "saccesstoken", Secret: "t"}},
		post("", "password=p%21&username=admin"):                   {{Kind: "password", Username: "admin", Secret: "p!"}},
		post("", `{"email": "a@example.com", "password": "p"}`):    {{Kind: "password", Username: "a@example.com", Secret: "p"}},
		post("", `{"user": "a", "max_tokens": "5"}`):               nil,
	} {
		s.exchange(wire)
		if got := s.nextEvent().Credentials; !slices.Equal(got, want) {
			t.Errorf("%q gave %+v", wire, got)
		}
	}
}

func TestPayloadIsCommittedBeforeItIsParsed(t *testing.T) {
	var pending []string
	s := startSensor(t, options{recorder: func(c *capture.RecorderConfig) {
		store := c.Store.(*storage.Store)
		c.Analyze = func(string) capture.Analysis {
			// This is what a restart would find if the analysis killed the process.
			err := store.AnalysePending(context.Background(), func(text string) capture.Analysis {
				pending = append(pending, text)
				return capture.Analysis{Version: 1}
			})
			if err != nil {
				t.Error(err)
			}
			return capture.Analysis{Version: 1}
		}
	}})
	s.exchange(post("", "print(1)"))
	if err := s.server.Shutdown(t.Context()); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(pending, []string{"print(1)"}) {
		t.Errorf("stored at the time of parsing: %q", pending)
	}
}

func TestConclude(t *testing.T) {
	with := func(verdict capture.Verdict, severity capture.Severity) capture.Submission {
		return capture.Submission{Payload: &capture.Payload{Analysis: capture.Analysis{Verdict: verdict, Severity: severity}}}
	}
	attribute := func(_ capture.Analysis, e capture.Endpoint) []string { return []string{"CVE-" + string(e)} }

	e := capture.Event{Endpoint: "2", Submissions: []capture.Submission{with(capture.Mention, 0), with(capture.Benign, 0)}}
	if e.Conclude(attribute); e.Verdict != capture.Mention || e.CVEs != nil {
		t.Errorf("a mention gave %s %v", e.Verdict, e.CVEs)
	}
	e.Submissions = slices.Insert(e.Submissions, 0, with(capture.Exploit, capture.SeverityHigh), with(capture.Exploit, capture.SeverityLow))
	e.Findings = []capture.Finding{{CVE: "CVE-1", Severity: capture.SeverityMedium}}
	if e.Conclude(attribute); e.Verdict != capture.Exploit || e.Severity != capture.SeverityHigh || !slices.Equal(e.CVEs, []string{"CVE-1", "CVE-2"}) {
		t.Errorf("exploits gave %s %s %v", e.Verdict, e.Severity, e.CVEs)
	}
}

func TestHarmlessCodeCannotCrowdOutTheRest(t *testing.T) {
	s := startSensor(t, options{})
	var body string
	for i := range 50 {
		body += fmt.Sprintf("a=print(%d)&", i)
	}
	s.exchange(post("X: print('last')\r\n", body))
	found := s.nextEvent().Submissions
	if last := found[len(found)-1].Payload.Text; len(found) != 32 || !strings.HasSuffix(last, "print(49)\nprint('last')\n") {
		t.Errorf("%d payloads, the last %q", len(found), last)
	}
}

func TestABugInEnrichmentKeepsTheEvent(t *testing.T) {
	s := startSensor(t, options{recorder: func(c *capture.RecorderConfig) {
		c.LooksLikeCode = func(string) bool { panic("bug") }
	}})
	if s.exchange(post("", "kept")); string(s.nextEvent().Body) != "kept" {
		t.Error("the body was lost")
	}
}

func TestWhatFollowsTheLastReplyIsKept(t *testing.T) {
	s := startSensor(t, options{})
	s.exchange("POST / HTTP/1.0\r\n\r\nprint(1)\n")
	if err := s.server.Shutdown(t.Context()); err != nil {
		t.Fatal(err)
	}
	s.nextEvent()
	if e := s.nextEvent(); e.Fault != capture.FaultAfterClose || e.Status != 0 || len(e.Submissions) != 1 {
		t.Errorf("got %+v", e)
	}
}
