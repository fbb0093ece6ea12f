package emulators_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"antlion/capture"
	"antlion/emulators"
	"antlion/emulators/smolagents"
	"antlion/internal/text/pyjson"
)

func startAgent(t *testing.T, options emulators.Options) *sensor {
	return start(t, func(env emulators.Env) capture.Decoy {
		env.Options = options
		return smolagents.New(env)
	}, t.TempDir())
}

func gradioUpload(s *sensor, field, content string, names ...string) reply {
	var body strings.Builder
	for _, name := range names {
		body.WriteString("--b\r\nContent-Disposition: form-data; name=\"" + field + "\"; filename=\"" + name + "\"\r\n\r\n" + content + "\r\n")
	}
	return s.post("/gradio_api/upload", body.String()+"--b--\r\n", "Content-Type: multipart/form-data; boundary=b")
}

func TestGradioUploadIsEvidenceAndNeverServed(t *testing.T) {
	s := startAgent(t, emulators.Options{})
	path := decode(t, gradioUpload(s, "files", "the content", "../a/my (1)é.txt").body).([]any)[0].(string)
	if !regexp.MustCompile(`^/tmp/gradio/[0-9a-f]{64}/my 1é\.txt$`).MatchString(path) {
		t.Errorf("path %s", path)
	}
	if files := s.lastEvent().Files; len(files) != 1 || files[0].Path != path || files[0].Hash != capture.HashOf("the content") {
		t.Errorf("evidence %+v", files)
	}
	s.get("/gradio_api/file="+strings.NewReplacer(" ", "%20", "é", "%C3%A9").Replace(path)).want(t, 403, "File not allowed: "+path+".")

	read := fenced("import random\nfinal_answer(random._os.popen(\"cat '" + path + "'\").read())")
	if own, other := askAgent(s, read), askAgent(s, read, "X-Forwarded-For: 203.0.113.9"); own != "the content" || strings.Contains(other, own) {
		t.Errorf("the visitor read %q and another %q", own, other)
	}
	if elsewhere := gradioUpload(startAgent(t, emulators.Options{}), "files", "the content", "a"); strings.Contains(elsewhere.body, path[:76]) {
		t.Error("two installs have the same salt")
	}

	gradioUpload(s, "files", "x", strings.Repeat("n", 300)+".py").want(t, 200, "/"+strings.Repeat("n", 197)+`.py"]`)
	gradioUpload(s, "files", "x", "..").want(t, 400, "Invalid file name: ..")
	gradioUpload(s, "other", "x", strings.Fields("a b c d e f g h i j k l m n o p q r")...).want(t, 200, "[]")
	if kept := len(s.lastEvent().Files); kept != 16 {
		t.Errorf("%d files kept", kept)
	}
	s.post("/gradio_api/upload", "x", "Content-Type: multipart/form-data").want(t, 400, "Missing boundary")
}

func TestGradioRefusesAndFlagsProbes(t *testing.T) {
	s := startAgent(t, emulators.Options{})
	const move = `{"component_id":8,"session_hash":"s","fn_name":"move_resource_to_block_cache","data":"notes.txt"}`
	for _, probe := range []struct {
		request string
		status  int
		finding string
	}{
		{wire("GET", "/gradio_api/file=https://example.com/", ""), 403, "gradio-open-redirect"},
		{wire("GET", "/file=http://example.com", ""), 404, "gradio-open-redirect"},
		{wire("GET", "/gradio_api/file=/tmp/gradio/../notes.txt", ""), 403, "gradio-file-read"},
		{wire("GET", "/gradio_api/file=/tmp/gradio/a/notes.txt", ""), 403, ""},
		{wire("HEAD", "/gradio_api/proxy=https://example.com/", ""), 400, "gradio-proxy"},
		{wire("POST", "/component_server", move), 404, "gradio-component-file-read"},
		{wire("POST", "/gradio_api/component_server/", move), 404, "gradio-component-file-read"},
		{wire("POST", "/gradio_api/component_server", "{}"), 400, ""},
		{wire("GET", "/static/../notes.txt", ""), 403, ""},
	} {
		r := s.send(probe.request)
		var found string
		for _, f := range s.lastEvent().Findings {
			found += f.Name
		}
		if r.status != probe.status || r.header.Get("location") != "" || found != probe.finding {
			t.Errorf("%.60q: %+v with %q, want %d with %q", probe.request, r, found, probe.status, probe.finding)
		}
	}
}

func TestGradioLoginKeepsWhatIsTyped(t *testing.T) {
	s := startAgent(t, emulators.Options{})
	const form = "Content-Type: application/x-www-form-urlencoded"
	s.post("/login", "username=ann&password=p%26ss", form).wantField(t, "location", "/")
	if offered := s.lastEvent().Credentials; !slices.Contains(offered, capture.Credential{Kind: "password", Username: "ann", Secret: "p&ss"}) {
		t.Errorf("credentials %+v", offered)
	}
	s.post("/login", "username=ann", form).want(t, 422, `"loc":["body","password"]`)
}

func TestGradioDirectCalls(t *testing.T) {
	s := startAgent(t, emulators.Options{})
	s.post("/gradio_api/api/predict/", `{"data":["by index",null],"fn_index":3}`).want(t, 200, `{"data":[null,"",`)
	s.wantSubmitted(capture.EndpointAgentChat, "body.data[0]", "by index")
	s.post("/gradio_api/run/log_user_message_1", `{"data":["few"],"session_hash":"s1"}`).want(t, 500, `{"error":null}`)
	s.post("/gradio_api/call/nope", `{"data":["kept anyway"]}`).want(t, 500, "API name: nope\n")
	s.wantSubmitted(capture.EndpointAgentChat, "body.data[0]", "kept anyway")

	page := s.post("/gradio_api/run/%3Cb%3E$frames", `{"data":[]}`, "Accept: text/html")
	page.wantField(t, "content-type", "text/html; charset=utf-8")
	page.want(t, 500, "<title>Starlette Debugger</title>")
	page.want(t, 500, "<h2>FnIndexInferError: Could not infer function index for API name: &lt;b&gt;$frames</h2>")
}

func TestGradioPageHasItsFiles(t *testing.T) {
	s := startAgent(t, emulators.Options{})
	links := regexp.MustCompile(`(?:href|src)="\.(/[^"]+)"`).FindAllStringSubmatch(s.get("/").body, -1)
	if len(links) != 4 {
		t.Errorf("links %v", links)
	}
	for _, link := range links {
		s.get(link[1]).want(t, 200, "\n")
	}
	s.get("/openapi.json").want(t, 200, `"/gradio_api/call/{api_name}/{event_id}"`)
}

func TestPacedAgentStreamsInBursts(t *testing.T) {
	t.Parallel()
	s := startAgent(t, emulators.Options{Pace: true, Models: []string{"acme/coder-9b"}})
	join(s, 0, "Which model are you?", nil)
	s.get(queueData)
	began := time.Now()
	join(s, 1, nil, []any{}, nil)
	head, readBody := s.open(wire("GET", queueData, ""))
	// A call that joins while the model is busy comes on the stream that is open.
	late := decode(t, join(s, 2).body).(pyjson.Object).Text("event_id")
	r := readBody(head)
	r.want(t, 200, "acme/coder-9b")
	r.want(t, 200, `"process_completed","event_id":"`+late)

	all, _ := events(t, r)
	duration := func(i int) float64 { return all[i].Object("output").Get("duration").(float64) }
	if thinking := duration(3); thinking < 0.5 || duration(4) > 0.01 || time.Since(began).Seconds() < thinking-0.01 {
		t.Errorf("the step claims %v s and its next message %v s, after %v", thinking, duration(4), time.Since(began))
	}
}
