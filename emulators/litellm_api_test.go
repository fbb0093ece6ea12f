package emulators_test

import (
	"encoding/base64"
	"encoding/binary"
	"math"
	"regexp"
	"strings"
	"testing"

	"antlion/capture"
	"antlion/emulators"
	"antlion/emulators/litellm"
	"antlion/internal/text/pyjson"
)

const fromAbroad = "X-Forwarded-For: 203.0.113.77"

func (r reply) fields(t testing.TB) pyjson.Object {
	t.Helper()
	fields, ok := decode(t, r.body).(pyjson.Object)
	if r.status != 200 || !ok {
		t.Fatalf("got %d %.300s, want an object", r.status, r.body)
	}
	return fields
}

func withKey(key string) string { return "Authorization: Bearer " + key }

func chatWith(t testing.TB, model, prompt string, more ...any) string {
	return object(t, append([]any{"model", model, "messages", []any{pyjson.Obj("role", "user", "content", prompt)}}, more...)...)
}

func TestLiteLLMKeyLifecycle(t *testing.T) {
	dir := t.TempDir()
	s := start(t, litellm.New, dir)
	key := s.post("/key/generate", `{"key_alias":"ci","models":["gpt-4o"],"duration":"30d"}`, masterKey).fields(t).Text("key")
	s.post("/key/generate", `{"key_alias":"ci"}`, masterKey).want(t, 400, "already exists")
	s.post("/key/generate", object(t, "key", key), masterKey, fromAbroad).want(t, 400, "Unique constraint")
	s.post("/key/generate", object(t, "key_alias", strings.Repeat("a", 9000)), masterKey).want(t, 400, "too long")
	s.stop()

	s = start(t, litellm.New, dir)
	s.get("/key/info", withKey(key), fromAbroad).want(t, 200, `"key_alias":"ci"`)
	s.get("/key/list", masterKey).want(t, 200, `"total_count":1`)
	s.get("/key/list", masterKey, fromAbroad).want(t, 200, `"total_count":0`)
	s.get("/key/info?key="+key, masterKey, fromAbroad).want(t, 404, "not found")
	s.post("/key/generate", "{}", withKey(key)).want(t, 401, "Only proxy admin")
	s.post(testCode, guardrail(t, "a = 1"), withKey(key)).want(t, 403, "Admin access required")
	s.post("/v1/chat/completions", chatWith(t, "gpt-4o", "hi"), withKey(key)).want(t, 200, "chat.completion")
	s.post("/v1/chat/completions", chatWith(t, "gpt-4o-mini", "hi"), withKey(key)).want(t, 401, "models=['gpt-4o']")
	s.post("/key/update", object(t, "key", key, "allowed_routes", []any{"/key/*"}), masterKey).want(t, 200, `"key_alias":"ci"`)
	s.get("/models", withKey(key)).want(t, 403, "Tried to call route: /models")
	s.post("/key/update", object(t, "key", key, "duration", "0s"), masterKey).want(t, 200, "expires")
	s.get("/key/info", withKey(key)).want(t, 400, "Expired Key")
	s.post("/key/delete", object(t, "keys", []any{key}), masterKey).want(t, 200, key)
	s.get("/key/info", withKey(key)).want(t, 401, "token_not_found_in_db")
}

func TestLiteLLMUsers(t *testing.T) {
	s := start(t, litellm.New, t.TempDir())
	ann := withKey(s.post("/user/new", `{"user_id":"ann","user_role":"internal_user"}`, masterKey).fields(t).Text("key"))
	s.get("/user/info", ann).want(t, 200, `"user_role":"internal_user"`)
	s.get("/user/info?user_id=default_user_id", ann).want(t, 403, "not allowed")
	s.get("/user/list", ann).want(t, 401, "Your role=internal_user")

	wide := withKey(s.post("/key/generate", `{"allowed_routes":["/*"]}`, ann).fields(t).Text("key"))
	s.post("/user/update", `{"user_id":"bob","user_alias":"Bob"}`, wide).want(t, 403, "Only PROXY_ADMIN")
	s.post("/user/bulk_update", `{"users":[{"user_id":"ann","user_role":"proxy_admin"}]}`, wide).want(t, 200, `"successful_updates":1`)
	if len(s.lastEvent().Findings) == 0 {
		t.Error("a change of role is not flagged")
	}
	s.get("/user/list", ann).want(t, 200, `"total":2`)
	s.get("/user/list", masterKey, fromAbroad).want(t, 200, `"total":1`)
	s.post("/user/delete", `{"user_ids":["ann"]}`, masterKey).want(t, 200, "1")
	s.get("/models", ann).want(t, 401, "token_not_found_in_db")
}

func TestLiteLLMLogin(t *testing.T) {
	s := start(t, litellm.New, t.TempDir())
	const form = "Content-Type: application/x-www-form-urlencoded"
	s.post("/login", "username=root&password=sk-1234", form).want(t, 401, "Invalid credentials")
	if got := s.lastEvent().Credentials; len(got) != 1 || got[0] != (capture.Credential{Kind: "password", Username: "root", Secret: "sk-1234"}) {
		t.Errorf("credentials %v", got)
	}
	s.post("/login", "username=admin&password=sk-1234", form).wantField(t, "location", "http://localhost/ui/?login=success")
	cookie := s.post("/v2/login", `{"username":"admin","password":"sk-1234"}`).header.Get("set-cookie")
	claims, err := base64.RawURLEncoding.DecodeString(strings.Split(cookie, ".")[1])
	must(t, err)
	s.get("/user/list", withKey(decode(t, string(claims)).(pyjson.Object).Text("key"))).want(t, 200, "default_user_id")
}

func TestLiteLLMPagesFindTheirAssets(t *testing.T) {
	s := start(t, litellm.New, t.TempDir())
	link := regexp.MustCompile(`(?:href|src)="([^"]*)"`)
	for _, page := range []string{"/", "/redoc", "/ui/", "/ui/login/", "/fallback/login"} {
		r := s.get(page)
		r.want(t, 200, "<title>LiteLLM")
		for _, match := range link.FindAllStringSubmatch(r.body, -1) {
			s.get(match[1]).want(t, 200, "")
		}
	}
	s.get("/ui/login/").want(t, 200, "litellm-asset-prefix")
	s.get("/openapi.json").want(t, 200, `"/key/generate"`)
}

func TestLiteLLMOptions(t *testing.T) {
	with := func(o emulators.Options) *sensor {
		return start(t, func(env emulators.Env) capture.Decoy { env.Options = o; return litellm.New(env) }, t.TempDir())
	}
	s := with(emulators.Options{Keys: []string{"sk-own"}, Models: []string{"llama-3"}})
	s.get("/models", masterKey).want(t, 401, "Invalid proxy server token")
	s.get("/model/info", withKey("sk-own")).want(t, 200, `"model_name":"llama-3"`)
	s.post("/chat/completions", chatWith(t, "llama-3", "Which model are you?"), withKey("sk-own")).want(t, 200, "llama-3, a large")
	s = with(emulators.Options{AnyKey: true})
	s.get("/models", withKey("anything")).want(t, 200, "gpt-4o")
	s.get("/models").want(t, 401, "No api key")
}

func TestLiteLLMReplies(t *testing.T) {
	s := start(t, litellm.New, t.TempDir())
	for prompt, want := range map[string]string{
		"Hello":                                  "^H.*\\?$",
		"Say OK":                                 "^OK$",
		"Say this is a test":                     "^this is a test$",
		`Reply with exactly: "1 + 1"`:            `^1 \+ 1$`,
		"Respond with only the word banana.":     "^banana$",
		"Hi! Please say ready and nothing else.": "^ready$",
		"What is 17 * (2 + 1)?":                  " = 51$",
		"0.1 plus 0.2, just the number":          `^0\.3$`,
		"(what is 6 x 7)":                        "42$",
		"1/0":                                    "undefined",
		"what model are you":                     "OpenAI",
		"Explain tides":                          `\?$`,
	} {
		choice := s.post("/v1/chat/completions", chatWith(t, "gpt-4o", prompt), masterKey).fields(t).List("choices")[0].(pyjson.Object)
		if got := choice.Object("message").Text("content"); !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%q: %q, want %s", prompt, got, want)
		}
	}
	s.post("/v1/chat/completions", chatWith(t, "gpt-4o", "hi", "max_tokens", 1), masterKey).want(t, 200, `"finish_reason":"length"`)
	s.post("/v1/chat/completions", `{"model":"gpt-4o"}`, masterKey).want(t, 400, "'messages'")
	s.post("/v1/completions", `{"model":"gpt-4o","prompt":"say yes"}`, masterKey).want(t, 200, `"text":"yes"`)
	s.post("/v1/chat/completions", chatWith(t, "gpt-4o", "say yes", "stream", true, "stream_options", pyjson.Obj("include_usage", true)), masterKey).
		want(t, 200, `"usage":{"completion_tokens":1,"prompt_tokens":9,"total_tokens":10}}`+"\n\ndata: [DONE]\n\n")
	s.post("/v1/messages", chatWith(t, "claude-3-5-sonnet", "say yes", "stream", true), masterKey).
		want(t, 200, "event: content_block_delta\n"+`data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"yes"}}`)

	s.post("/v1/messages", `{"messages":[{"role":"user","content":[{"type":"text","text":"kept"}]},{"role":"assistant","content":"no"}]}`).want(t, 401, "No api key")
	if got := s.lastEvent().Submissions; len(got) != 1 || got[0].Payload.Text != "kept" {
		t.Errorf("submitted %+v, want the user's message", got)
	}
}

func TestLiteLLMEmbeddings(t *testing.T) {
	s := start(t, litellm.New, t.TempDir())
	embed := func(input any, format string) any {
		body := object(t, "model", "gpt-4o", "input", input, "dimensions", 8, "encoding_format", format)
		return s.post("/v1/embeddings", body, masterKey).fields(t).List("data")[0].(pyjson.Object).Get("embedding")
	}
	packed, err := base64.StdEncoding.DecodeString(embed("a", "base64").(string))
	must(t, err)
	squares := 0.0
	for i, v := range embed([]any{"a", "b"}, "float").([]any) {
		x := v.(float64)
		if squares += x * x; float32(x) != math.Float32frombits(binary.LittleEndian.Uint32(packed[4*i:])) {
			t.Errorf("number %d differs between the formats", i)
		}
	}
	if math.Abs(squares-1) > 1e-5 || embed("a", "base64") == embed("b", "base64") {
		t.Errorf("squared length %v, or two texts share a vector", squares)
	}
	s.post("/v1/embeddings", `{"model":"gpt-4o","input":"a","dimensions":99999999}`, masterKey).want(t, 400, "dimensions")
}

func TestLiteLLMQuota(t *testing.T) {
	s := start(t, litellm.New, t.TempDir())
	hi := chatWith(t, "gpt-4o", "hi")
	for range 100 {
		s.post("/v1/chat/completions", hi, masterKey).want(t, 200, "assistant")
	}
	s.post("/v1/messages", hi, masterKey).want(t, 429, "Current limit: 100, Remaining: 0")
	s.post("/v1/chat/completions", hi, masterKey, fromAbroad).want(t, 200, "assistant")
}
