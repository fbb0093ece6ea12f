package emulators_test

import (
	"fmt"
	"strings"
	"testing"

	"antlion/emulators/agenta"
	"antlion/emulators/litellm"
)

func TestRouting(t *testing.T) {
	s := start(t, litellm.New, t.TempDir())
	for target, location := range map[string]string{
		"/v1/models///?a=b%20c&d":  "http://localhost/v1/models?a=b%20c&d",
		"/models/caf%C3%A9%0D%0A/": "http://localhost/models/caf%C3%A9%0D%0A",
	} {
		r := s.get(target)
		r.want(t, 307, "")
		r.wantField(t, "location", location)
	}
	for _, target := range []string{"/health/../health/liveness", "/HEALTH", "/v1/models/a/b", "*", "/%zz"} {
		s.get(target).want(t, 404, `{"detail":"Not Found"}`)
	}
	s.get("/health/%6Civeness?x=1").want(t, 200, "I'm alive!")
	s.post("/guardrails/list", "").wantField(t, "allow", "GET")
}

func TestBodyErrors(t *testing.T) {
	s := start(t, litellm.New, t.TempDir())
	for _, test := range []struct {
		body   string
		status int
		part   string
	}{
		{`{"é": 1,}`, 422, `"loc":["body",7],"msg":"JSON decode error","input":{},"ctx":{"error":"Illegal trailing comma before end of object"}`},
		{`null`, 422, `{"type":"missing","loc":["body"]`},
		{`{"n": [1E5, 123456789012345678901234567890]}`, 422, `"input":{"n":[100000.0,123456789012345678901234567890]}`},
		{"\xEF\xBB\xBF{}", 422, `["body","custom_code"]`},
		{"{\x00}\x00", 422, `["body","custom_code"]`},
		{"{\"a\": \"\xFF\"}", 400, "There was an error parsing the body"},
		{strings.Repeat("[", 5000), 400, "There was an error parsing the body"},
		// Starlette cannot encode the input that pydantic echoes.
		{`{"n": NaN}`, 500, "Internal Server Error"},
		{`{"s": "\ud800"}`, 500, "Internal Server Error"},
	} {
		s.post(testCode, test.body, masterKey).want(t, test.status, test.part)
	}
	r := s.post(testCode, "{", "Content-Type: Application/Problem+JSON; charset=utf-8")
	if r.want(t, 422, "json_invalid"); r.reason != "Unprocessable Content" {
		t.Errorf("reason %q", r.reason)
	}
}

func TestCORS(t *testing.T) {
	s := start(t, litellm.New, t.TempDir())
	s.get("/nope", "Origin: https://a.example").wantField(t, "access-control-allow-origin", "*")
	s.post(testCode, "[]", "Origin: https://a.example").wantField(t, "access-control-allow-origin", "")

	s = start(t, agenta.New, t.TempDir())
	s.get("/api/apps", "Origin: https://a.vercel.app").wantField(t, "Access-Control-Allow-Origin", "https://a.vercel.app")
	s.get("/api/apps", "Origin: https://a.example").wantField(t, "Access-Control-Allow-Origin", "")
	preflight := func(method, fields string) reply {
		return s.send(wire("OPTIONS", "/api/keys", "", "Origin: http://localhost:3000",
			"Access-Control-Request-Method: "+method, "Access-Control-Request-Headers: "+fields))
	}
	preflight("POST", "content-type, RID").want(t, 200, "OK")
	preflight("TRACE", "x-other").want(t, 400, "Disallowed CORS method, headers")
}

func TestRefusals(t *testing.T) {
	tooLong := "POST /api/health HTTP/1.1\r\nHost: x\r\nContent-Length: 99999999\r\n\r\n"
	for s, fields := range map[*sensor]string{
		start(t, litellm.New, t.TempDir()): "[date server content-length content-type Connection]",
		start(t, agenta.New, t.TempDir()):  "[Content-Length Content-Type Date Server Connection]",
	} {
		s.get("/", "X: "+strings.Repeat("a", 70<<10)).want(t, 400, "Invalid HTTP request received.")
		r := s.send(tooLong)
		r.want(t, 413, "Too Large")
		var names []string
		for _, f := range r.header {
			names = append(names, f.Name)
		}
		if fmt.Sprint(names) != fields {
			t.Errorf("fields %v, want %s", names, fields)
		}
	}
}
