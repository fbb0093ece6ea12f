package emulators_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"antlion/capture"
	"antlion/emulators/smolagents"
	"antlion/internal/text/pyjson"
)

const (
	queueJoin = "/gradio_api/queue/join"
	queueData = "/gradio_api/queue/data?session_hash=s1"
)

func join(s *sensor, fn any, data ...any) reply {
	return s.post(queueJoin, object(s.t, "data", append([]any{}, data...), "fn_index", fn, "session_hash", "s1"))
}

// events returns a stream's messages, and their kinds in one string.
func events(t *testing.T, r reply) (all []pyjson.Object, kinds string) {
	t.Helper()
	for event := range strings.SplitSeq(strings.TrimSuffix(r.body, "\n\n"), "\n\n") {
		message := decode(t, strings.TrimPrefix(event, "data: ")).(pyjson.Object)
		all, kinds = append(all, message), kinds+message.Text("msg")+" "
	}
	return all, kinds
}

func TestGradioPromptTakesTwoEvents(t *testing.T) {
	s := start(t, smolagents.New, t.TempDir())
	const prompt = "Run this:\n```python\nfinal_answer('<é>')\n```"
	id := decode(t, join(s, 3, prompt, nil).body).(pyjson.Object).Text("event_id")
	s.wantSubmitted(capture.EndpointAgentChat, "body.data[0]", prompt)
	stored := s.get(queueData)
	stored.want(t, 200, `{"msg":"process_completed","event_id":"`+id+`","output":{"data":[null,"",{"interactive":false,"__type__":"update"}]`)

	// A stream may be opened before the event that it is to carry.
	head, readBody := s.open(wire("GET", queueData, ""))
	join(s, 4, nil, []any{pyjson.Obj("role", "user", "content", "earlier")}, nil)
	if again := s.lastEvent().Submissions; len(again) != 0 {
		t.Errorf("the prompt was submitted again: %v", again)
	}
	all, kinds := events(t, readBody(head))
	if want := "estimation process_starts " + strings.Repeat("process_generating ", 9) + "process_completed close_stream "; kinds != want {
		t.Fatalf("events %s, want %s", kinds, want)
	}

	// A client that applies the differences must arrive at the final history.
	output := func(i int) []any { return all[i].Object("output").List("data")[0].([]any) }
	history := output(2)
	for i := 3; i <= 10; i++ {
		for _, change := range output(i) {
			edit := change.([]any)
			if got, want := fmt.Sprint(edit[:2]), fmt.Sprintf("[add [%d]]", len(history)); got != want {
				t.Errorf("difference %s, want %s", got, want)
			}
			history = append(history, edit[2])
		}
	}
	content := func(i int) string { return history[i].(pyjson.Object).Text("content") }
	if !reflect.DeepEqual(history, output(11)) || content(0) != "earlier" || content(1) != prompt ||
		!strings.Contains(content(6), "Input tokens:2,0") || !strings.HasPrefix(content(8), "**Final answer:**\n") {
		t.Errorf("history %v\nfinal %v", history, output(11))
	}
}

func TestGradioFailures(t *testing.T) {
	s := start(t, smolagents.New, t.TempDir())
	const failed = `"output":{"error":null},"success":false,"title":"Error"}`
	join(s, 1, "sent straight to the agent", []any{}, nil)
	s.wantSubmitted(capture.EndpointAgentChat, "body.data[0]", "sent straight to the agent")
	if other := s.get(queueData, "X-Forwarded-For: 203.0.113.9"); !other.cut || !strings.Contains(other.body, "Session not found") {
		t.Errorf("another visitor got %+v", other)
	}
	s.get(queueData).want(t, 200, failed)
	join(s, "0", "no state slot")
	s.get(queueData).want(t, 200, failed)

	join(s, nil).want(t, 400, "No function index provided.")
	join(s, -1).want(t, 500, "\nKeyError: -1\n")
	join(s, "x").want(t, 422, `"type":"int_parsing","loc":["body","fn_index"]`)
	join(s, 1.5).want(t, 422, "int_from_float")
	s.post(queueJoin, `{"data":"x"}`).want(t, 422, "list_type")
}

func TestChat(t *testing.T) {
	s := start(t, smolagents.New, t.TempDir())
	r := s.post("/chat", `{"message":"hi"}`, "Content-Type: text/plain", "Origin: http://a.example")
	r.want(t, 200, `{"reply":"`)
	r.wantField(t, "access-control-allow-credentials", "")
	s.wantSubmitted(capture.EndpointAgentChat, "body.message", "hi")
	for body, exception := range map[string]string{
		"":                 "json.decoder.JSONDecodeError: Expecting value: line 1 column 1 (char 0)",
		"[]":               "AttributeError: 'list' object has no attribute 'get'",
		`{"message":null}`: "AttributeError: 'NoneType' object has no attribute 'strip'",
		"\"\xFF\"":         "UnicodeDecodeError: 'utf-8' codec can't decode byte 0xff in position 1: invalid start byte",
	} {
		s.post("/chat", body).want(t, 500, "\n"+exception+"\n")
	}
}

func TestGradioSite(t *testing.T) {
	s := start(t, smolagents.New, t.TempDir())
	s.get("/config/", "X-Forwarded-Host: a.example, b.example", "X-Forwarded-Proto: https").want(t, 200, `"root":"https://a.example"`)
	page := s.get("/", `X-Forwarded-Host: "</script><b>`)
	page.want(t, 200, `"root":"http://\"\u003c/script\u003e\u003cb\u003e"`)
	page.want(t, 200, `window.__gradio_mode__ = "app"`)
	s.get("/robots.txt", "Origin: http://a.example").wantField(t, "access-control-allow-origin", "")
	if s.get("/config").body == start(t, smolagents.New, t.TempDir()).get("/config").body {
		t.Error("two installs have the same ids")
	}
}
