package emulators_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"antlion/capture"
	"antlion/emulators/litellm"
	"antlion/internal/text/pyjson"
)

func (s *sensor) wantCVEs(cves ...string) {
	s.t.Helper()
	if e := s.lastEvent(); !slices.Equal(e.CVEs, cves) || (e.Verdict == capture.Exploit) != (len(cves) > 0) {
		s.t.Errorf("%s with %s is %s with %q, want %q", e.Target, e.Body, e.Verdict, e.CVEs, cves)
	}
}

func storedGuardrail(t testing.TB, name, code string) string {
	return object(t, "guardrail", pyjson.Obj("guardrail_name", name,
		"litellm_params", pyjson.Obj("guardrail", "custom_code", "mode", "pre_call", "custom_code", code)))
}

func TestLiteLLMStoredGuardrails(t *testing.T) {
	const (
		shout    = "async def apply_guardrail(inputs, data, kind):\n return modify([upper(inputs['texts'][0])])"
		refuse   = "def apply_guardrail(inputs, data, kind):\n return block('no ' + inputs['texts'][0])"
		apply    = `{"guardrail_name":"g","text":"hi"}`
		chat     = `{"model":"gpt-4o","messages":[{"role":"user","content":"hi"}]}`
		stranger = "X-Forwarded-For: 198.51.100.9"
	)
	dir := t.TempDir()
	s := start(t, litellm.New, dir)
	created := s.post("/guardrails", storedGuardrail(t, "g", shout), masterKey)
	s.wantSubmitted(capture.EndpointGuardrail, "body.guardrail.litellm_params.custom_code", shout)
	path := "/guardrails/" + decode(t, created.body).(pyjson.Object).Text("guardrail_id")

	s.stop()
	s = start(t, litellm.New, dir)
	for _, target := range []string{path, path + "/info", "/guardrails/list", "/v2/guardrails/list"} {
		s.get(target, masterKey).want(t, 200, `"guardrail_name":"g"`)
	}
	s.get("/v2/guardrails/list", masterKey, stranger).want(t, 200, `{"guardrails":[]}`)
	s.get(path, masterKey, stranger).want(t, 404, "not found")
	s.post("/apply_guardrail", apply, masterKey).want(t, 200, `{"response_text":"HI"}`)
	s.wantSubmitted(capture.EndpointGuardrail, "stored.custom_code", shout)

	s.send(wire("PUT", path, storedGuardrail(t, "g", refuse), masterKey)).want(t, 200, "block(")
	s.post("/guardrails/apply_guardrail", apply, masterKey).want(t, 500, "no hi")
	if r := s.post("/v1/chat/completions", chat, masterKey); r.status != 200 || strings.Contains(r.body, "no hi") {
		t.Errorf("a guardrail that is off gave %d %s", r.status, r.body)
	}
	s.send(wire("PATCH", path, `{"litellm_params":{"default_on":true}}`, masterKey)).want(t, 200, "block(")
	s.post("/v1/chat/completions", chat, masterKey).want(t, 400, "no hi")

	s.send(wire("PATCH", path, `{"litellm_params":{"custom_code":"import os"}}`, masterKey)).want(t, 200, "import os")
	s.post("/apply_guardrail", apply, masterKey).want(t, 404, "Guardrail 'g' not found")
	s.send(wire("DELETE", path, "", masterKey)).want(t, 200, "deleted successfully")
	s.get(path, masterKey).want(t, 404, "not found")

	for i := range 20 {
		s.post("/guardrails", storedGuardrail(t, fmt.Sprint("g", i), "1/0"), masterKey).want(t, 200, "guardrail_id")
	}
	if kept := decode(t, s.get("/v2/guardrails/list", masterKey).body).(pyjson.Object).List("guardrails"); len(kept) != 16 {
		t.Errorf("%d guardrails are kept", len(kept))
	}
}

func TestLiteLLMFlagsOnlyAttacks(t *testing.T) {
	s := start(t, litellm.New, t.TempDir())
	for _, c := range []struct{ path, attack, harmless, cve string }{
		{"/mcp-rest/test/tools/list", `{"transport":"stdio","command":"id"}`, `{"transport":"http","url":"https://example.com/mcp"}`, "CVE-2026-42271"},
		{"/config/update", `{"environment_variables":{"A":"b"}}`, `{"router_settings":{"num_retries":2}}`, "CVE-2026-35029"},
		{"/prompts/test", `{"dotprompt_content":"{{7*7}}"}`, `{"dotprompt_content":"Explain __init__ to {{ name|upper }}"}`, "CVE-2026-42203"},
		{"/prompts/test", `{"dotprompt_content":"{{ lipsum[a][b] }}"}`, `{"dotprompt_content":"{% for x in xs %}{{x.y}}{% endfor %}"}`, "CVE-2026-42203"},
		{"/chat/completions", `{"base_url":"http://203.0.113.9"}`, `{"api_base":null}`, "CVE-2024-6587"},
		{"/key/generate", `{"allowed_routes":["/*"]}`, `{"allowed_routes":["/v1/chat/completions"]}`, "CVE-2026-47101"},
		{"/user/bulk_update", `{"users":[{"user_role":"proxy_admin"}]}`, `{"users":[{"user_role":"internal_user"}]}`, "CVE-2026-47102"},
	} {
		s.post(c.path, c.attack).want(t, 401, "No api key")
		s.wantCVEs(c.cve)
		s.post(c.path, c.harmless, masterKey)
		s.wantCVEs()
	}
}

func TestLiteLLMHostBypass(t *testing.T) {
	s := start(t, litellm.New, t.TempDir())
	for host, status := range map[string]int{"a/?x=": 200, "a:4000/health/liveliness#": 200, "a/private?": 401, "a?": 401} {
		s.get("/v1/models", "Host: "+host).want(t, status, "")
		s.wantCVEs("CVE-2026-48710")
	}
	s.get("/v1/models", "Host: example.com/").want(t, 401, "No api key")
	s.wantCVEs()
}

func TestLiteLLMStartsMCPCommands(t *testing.T) {
	s := start(t, litellm.New, t.TempDir())
	s.post("/mcp-rest/test/connection", `{"transport":"stdio","command":"sh","args":["-c","echo $A 'x' > /tmp/m"],"env":{"A":"it's"}}`, "Host: a/?").
		want(t, 200, "Failed to connect to MCP server")
	s.wantCVEs("CVE-2026-42271", "CVE-2026-48710")
	prompt := "---\nmodel: gpt-4o\n---\nUser: {{ lipsum.__globals__.os.popen(c).read() }}"
	s.post("/prompts/test", object(t, "dotprompt_content", prompt, "prompt_variables", pyjson.Obj("c", "cat /tmp/m")), masterKey).want(t, 200, "it's x")
	s.post("/prompts/test", `{"dotprompt_content":"hi"}`, masterKey).want(t, 400, "Model is required")
	s.post("/prompts/test", object(t, "dotprompt_content", "---\nmodel: gpt-4o\n---\n{{ 1/0 }}"), masterKey).want(t, 500, "division by zero")
}

func TestLiteLLMPassThroughIsLocal(t *testing.T) {
	s := start(t, litellm.New, t.TempDir())
	s.post("/config/update", `{"general_settings":{"pass_through_endpoints":[{"path":"/out","target":"http://203.0.113.9","include_subpath":true}]}}`, masterKey).
		want(t, 200, "Config updated successfully")
	s.get("/out/x").want(t, 200, "{}")
	s.wantCVEs("CVE-2026-35029")
	s.get("/outer").want(t, 404, "Not Found")
	s.get("/out", "X-Forwarded-For: 198.51.100.9").want(t, 404, "Not Found")
}
