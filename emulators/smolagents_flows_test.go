package emulators_test

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"antlion/emulators/smolagents"
)

var (
	gradioEventID = regexp.MustCompile(`\b[0-9a-f]{32}\b`)
	streamEnding  = regexp.MustCompile(`(?m)^\[(last chunk|closed without last chunk|still open)\]$`)
	// gradioVariance is what differs between two runs: ids, times, the order of a set, and the model's own words.
	gradioVariance = []struct {
		pattern *regexp.Regexp
		mask    string
	}{
		{regexp.MustCompile(`\b[0-9a-f]{64}\b`), "HASH"},
		{gradioEventID, "ID"},
		{regexp.MustCompile(`(eta|duration)":(?:null|[\d.e-]+)`), `$1":0`},
		{regexp.MustCompile(`Input tokens:\d,\d{3} \| Output tokens: \d+ \| Duration: \d+\.\d\d?<`), "USAGE<"},
		{regexp.MustCompile(`imports are: \[(?:'\w+'(?:, )?){11}\]`), "imports are: IMPORTS"},
		{regexp.MustCompile(`Thought: [^\\]+`), "Thought"},
		{regexp.MustCompile(`final_answer\(\\".*?\\"\)`), "final_answer(TEXT)"},
		{regexp.MustCompile(`(snippet:|answer:\*\*)\\n[A-Za-z](?:[^"\\]|\\.)*`), "$1 TEXT"},
		// The model is never that slow here. The package's own test covers heartbeats.
		{regexp.MustCompile(`data: \{"msg":"heartbeat","event_id":null\}\n\n`), ""},
	}
)

func maskVariance(text string) string {
	for _, v := range gradioVariance {
		text = v.pattern.ReplaceAllString(text, v.mask)
	}
	return strings.TrimSpace(text)
}

func gradioFlows(t *testing.T) []string {
	return strings.Split(readFile(t, "testdata/smolagents-flows.md"), "\n## ")[1:]
}

func TestGradioFlows(t *testing.T) {
	s := start(t, smolagents.New, t.TempDir())
	// The recording of the slow model leaves out the event that stores its prompt.
	s.post(queueJoin, `{"data":["Answer slowly",null],"fn_index":0,"session_hash":"a8slow00008"}`)
	s.get("/gradio_api/queue/data?session_hash=a8slow00008")

	exchanges := 0
	for _, flow := range gradioFlows(t) {
		title, _, _ := strings.Cut(flow, "\n")
		ids := map[string]string{}
		for _, recorded := range strings.Split(strings.ReplaceAll(flow, "\n~~~~\n> ", "\n\n> "), "\n\n> ")[1:] {
			exchanges++
			recorded, _, _ = strings.Cut(recorded, "\n~~~~")
			if got, want := replayFlowExchange(s, recorded, ids); got != want {
				t.Errorf("%s\n%.80s\n got %s\nwant %s", title, recorded, got, want)
			}
		}
	}
	if want := strings.Count(readFile(t, "testdata/smolagents-flows.md"), "\n< HTTP/1.1 "); exchanges != want {
		t.Errorf("replayed %d exchanges of %d", exchanges, want)
	}
}

// replayFlowExchange returns the decoy's reply and the recorded one in the same form.
// ids maps the recorded event ids to the decoy's.
func replayFlowExchange(s *sensor, recorded string, ids map[string]string) (got, want string) {
	request, response, _ := strings.Cut(recorded, "\n< HTTP/1.1 ")
	head, body, _ := strings.Cut(request, "\n>\n")
	lines := strings.Split(head, "\n> ")
	line := strings.Fields(lines[0])
	target := gradioEventID.ReplaceAllStringFunc(line[1], func(id string) string { return ids[id] })
	if body = strings.TrimPrefix(body, "> "); strings.HasPrefix(body, "--") {
		body = strings.ReplaceAll(body, "\n> ", "\r\n") + "\r\n"
	}
	r, readBody := s.open(wire(line[0], target, body, lines[1:min(2, len(lines))]...))
	if path, download := strings.CutPrefix(target, "/gradio_api/file="); download {
		// Unlike Gradio, the decoy never serves an upload back.
		return readBody(r).body, `{"detail":"File not allowed: ` + path + `."}`
	}

	wantHead, wantBody, _ := strings.Cut(response, "\n<\n")
	got = strconv.Itoa(r.status) + " " + r.reason
	for _, f := range r.header {
		got += "\n< " + f.Name + ": " + f.Value
	}
	changing := regexp.MustCompile(`(date|content-length): .*`)
	got, want = changing.ReplaceAllString(got, "$1"), changing.ReplaceAllString(wantHead, "$1")
	if strings.TrimSpace(wantBody) == "[still open]" {
		return got, want
	}
	if r = readBody(r); r.cut {
		r.body = strings.TrimSuffix(r.body, "\n") + "[closed without last chunk]"
	} else if streamEnding.MatchString(wantBody) {
		r.body = strings.TrimSuffix(r.body, "\n") + "[last chunk]"
	}
	ids[gradioEventID.FindString(wantBody)] = gradioEventID.FindString(r.body)
	return got + "\n" + maskVariance(r.body), want + "\n" + maskVariance(wantBody)
}

func TestGradioTracebacksHaveTheRecordedFrames(t *testing.T) {
	s := start(t, smolagents.New, t.TempDir())
	flows := gradioFlows(t)
	blocks := strings.Split(flows[len(flows)-1], "~~~~\n")
	source := regexp.MustCompile(`(?m)^    .*\n`)
	for i, r := range []reply{s.post("/gradio_api/call/predict", `{"data":[]}`), s.post("/chat", "{bad")} {
		if got, want := source.ReplaceAllString(r.body, ""), "Traceback (most recent call last):\n"+blocks[1+2*i]; got != want {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
	// Of an unknown index, only the length was recorded.
	join(s, 99).wantField(t, "content-length", "2456")
}
