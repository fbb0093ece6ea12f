package emulators_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"antlion/capture"
	"antlion/emulators"
	"antlion/emulators/agenta"
	"antlion/internal/text/pyjson"
)

const (
	agentaElsewhere = "X-Forwarded-For: 203.0.113.9"
	agentaConfigs   = "/api/evaluators/configs"
)

func startAgenta(t *testing.T, options emulators.Options) *sensor {
	return start(t, func(env emulators.Env) capture.Decoy {
		env.Options = options
		return agenta.New(env)
	}, t.TempDir())
}

// agentaField returns the first text under this name in a reply.
func agentaField(t *testing.T, r reply, name string) string {
	t.Helper()
	match := regexp.MustCompile(`"` + name + `":"([^"]*)"`).FindStringSubmatch(r.body)
	if match == nil {
		t.Fatalf("no %s in %d %.300s", name, r.status, r.body)
	}
	return match[1]
}

func agentaLacks(t *testing.T, r reply, part string) {
	t.Helper()
	if r.status != 200 || strings.Contains(r.body, part) {
		t.Errorf("got %d %.300s, want 200 without %s", r.status, r.body, part)
	}
}

func TestAgentaKeepsVisitorsApart(t *testing.T) {
	dir := t.TempDir()
	s := start(t, agenta.New, dir)
	key := "Authorization: " + newKey(s, signUp(s, "test@example.com"))
	mine := agentaField(t, s.post("/api/apps", `{"app_name":"mine"}`, key), "app_id")
	s.post("/api/apps", `{"app_name":"mine"}`, key).want(t, 400, "same name already exists")
	s.send(wire("DELETE", "/api/apps/"+agentaField(t, s.get("/api/apps", key), "app_id"), "", key)).want(t, 200, "null")
	s.stop()

	s = start(t, agenta.New, dir)
	s.get("/api/apps", key, agentaElsewhere).want(t, 200, `[{"app_id":"`+mine+`","app_name":"mine","app_type":"custom"`)
	s.get("/api/auth/emailpassword/email/exists?email=test@example.com", agentaElsewhere).want(t, 200, `"exists":false`)
	for i, other := range []struct{ route, password string }{{"signup", "Different1"}, {"signup", password}, {"signin", password}} {
		admitted := s.post("/api/auth/"+other.route, form(t, "test@example.com", other.password), fmt.Sprintf("X-Forwarded-For: 192.0.2.%d", i+1))
		session := "Authorization: Bearer " + admitted.header.Get("St-Access-Token")
		s.get("/api/apps", session).want(t, 200, "support-bot")
		agentaLacks(t, s.get("/api/apps", session), "mine")
		s.send(wire("PATCH", "/api/apps/"+mine, `{"app_name":"taken"}`, session)).want(t, 404, "No application with ID")
	}
	s.post("/api/auth/signin", form(t, "test@example.com", "Guessed123"), agentaElsewhere).want(t, 200, "WRONG_CREDENTIALS_ERROR")
}

func TestAgentaOptions(t *testing.T) {
	s := startAgenta(t, emulators.Options{Apps: []string{"billing", "triage"}, Keys: []string{"shared.key"}})
	const shared = "Authorization: ApiKey shared.key"
	s.get("/api/apps?app_name=triage", shared).want(t, 200, `"app_name":"triage"`)
	s.get("/api/apps", "Authorization: ApiKey other.key").want(t, 401, "Unauthorized")
	s.get("/api/permissions/verify", "Authorization: shared.key").want(t, 200, `{"effect":"allow","credentials":"ApiKey shared.key"}`)

	s.post("/api/apps", `{"app_name":"mine"}`, shared).want(t, 200, "mine")
	key := newKey(s, shared)
	agentaLacks(t, s.get("/api/apps", shared, agentaElsewhere), "mine")
	agentaLacks(t, s.get("/api/keys", shared, agentaElsewhere), key[:8])
	s.get("/api/apps", "Authorization: "+key, agentaElsewhere).want(t, 200, "mine")
	s.get("/api/profile", "Authorization: "+key, agentaElsewhere).want(t, 200, `"username":"admin"`)

	for _, prefix := range []string{key[:8], agentaField(t, s.get("/api/keys", shared), "prefix")} {
		s.send(wire("DELETE", "/api/keys/"+prefix, "", shared)).want(t, 200, "deleted successfully")
		s.send(wire("DELETE", "/api/keys/"+prefix, "", shared)).want(t, 404, "API key not found")
	}
	s.get("/api/keys", shared).want(t, 200, "[]")
	s.get("/api/apps", "Authorization: "+key).want(t, 401, "Unauthorized")

	s = startAgenta(t, emulators.Options{AnyKey: true})
	s.get("/api/projects", "Authorization: anything").want(t, 200, "Default Project")
	s.get("/api/projects").want(t, 401, "Unauthorized")
}

func TestAgentaSignOutEndsTheWholeSession(t *testing.T) {
	s := start(t, agenta.New, t.TempDir())
	first := "Authorization: Bearer " + s.post("/api/auth/signup", form(t, "a@example.com", password)).header.Get("St-Refresh-Token")
	renewed := s.post("/api/auth/session/refresh", "", first).header
	s.post("/api/auth/signout", "", "Authorization: Bearer "+renewed.Get("St-Access-Token")).want(t, 200, "OK")
	for _, field := range []string{first, "Authorization: Bearer " + renewed.Get("St-Refresh-Token")} {
		s.post("/api/auth/session/refresh", "", field).want(t, 401, "unauthorised")
	}
}

func TestAgentaConfigs(t *testing.T) {
	s := start(t, agenta.New, t.TempDir())
	session := signUp(s, "ann@example.com")
	app := agentaField(t, s.get("/api/apps", session), "app_id")
	config := func(name, code string) string {
		return object(t, "app_id", app, "name", name, "evaluator_key", "auto_custom_code_run", "settings_values", pyjson.Obj("code", code))
	}
	s.post(agentaConfigs, config("a", "x = 0")).want(t, 401, "Unauthorized")
	s.wantSubmitted(capture.EndpointEvaluator, "body.settings_values.code", "x = 0")
	created := s.post(agentaConfigs, config("a", "x = 1"), session)
	created.want(t, 200, `"name":"a (support-bot)"`)
	path := agentaConfigs + "/" + agentaField(t, created, "id")
	s.send(wire("PUT", path, config("b", "x = 2"), session)).want(t, 200, `"name":"b"`)
	s.wantSubmitted(capture.EndpointEvaluator, "body.settings_values.code", "x = 2")

	s.post(agentaConfigs, config("big", strings.Repeat("#", 129<<10)), session).want(t, 500, "Internal Server Error")
	s.post(agentaConfigs, `{}`, session).want(t, 422, `["body","settings_values"]`)
	s.get(agentaConfigs+"?app_id=nope", session).want(t, 500, "Internal Server Error")
	for _, part := range []string{"Exact Match", "Contains JSON", `"settings_values":{"code":"x = 2"}`} {
		s.get(agentaConfigs+"?app_id="+app, session).want(t, 200, part)
	}
	s.get(path, signUp(s, "bob@example.com")).want(t, 500, "Internal Server Error")
	s.send(wire("DELETE", path, "", session)).want(t, 200, "true")
	s.get(path, session).want(t, 500, "Internal Server Error")
}

func TestAgentaSimpleEvaluators(t *testing.T) {
	s := start(t, agenta.New, t.TempDir())
	session := signUp(s, "ann@example.com")
	const passes, fails = `{"success":true}`, `{"success":false}`
	for _, test := range []struct{ key, prediction, truth, settings, want string }{
		{"auto_exact_match", `{"a":1,"b":2}`, `{"b":2.0,"a":1}`, `null`, passes},
		{"auto_exact_match", `"a"`, `"A"`, `null`, fails},
		{"auto_regex_test", `"Order 66"`, `0`, `{"regex_pattern":"^order \\d+","regex_should_match":true}`, passes},
		{"auto_regex_test", `"a"`, `0`, `{"regex_pattern":"a","regex_should_match":false}`, fails},
		{"auto_regex_test", `"a"`, `0`, `{"regex_pattern":"(","regex_should_match":true}`, ""},
		{"field_match_test", `"{\"a\":\"b\"}"`, `"b"`, `{"json_field":"a"}`, passes},
		{"field_match_test", `"prose"`, `"b"`, `{"json_field":"a"}`, fails},
		{"field_match_test", `"{}"`, `"b"`, `{"json_field":"a"}`, ""},
		{"auto_starts_with", `"Paris"`, `0`, `{"prefix":"pa","case_sensitive":false}`, passes},
		{"auto_starts_with", `"Paris"`, `0`, `{}`, passes},
		{"auto_starts_with", `"Paris"`, `0`, `null`, ""},
		{"auto_ends_with", `"Paris"`, `0`, `{"suffix":"IS"}`, fails},
		{"auto_contains", `[true]`, `0`, `{"substring":"True"}`, passes},
		{"auto_contains_any", `"a b"`, `0`, `{"substrings":"x, b"}`, passes},
		{"auto_contains_all", `"a b"`, `0`, `{"substrings":"x, b"}`, fails},
		{"auto_contains_json", `"see {\"a\":1}."`, `0`, `null`, passes},
		{"auto_contains_json", `"} {"`, `0`, `null`, fails},
		{"auto_json_diff", `"{\"a\":[1,3],\"c\":1}"`, `{"a":[1,2]}`, `{}`, `{"score":0.5}`},
		{"auto_json_diff", `"{\"a\":[1,3],\"c\":1}"`, `{"a":[1,2]}`, `{"predict_keys":true,"compare_schema_only":true}`, `{"score":0.6666666666666666}`},
		{"auto_levenshtein_distance", `"kitten"`, `"sitting"`, `{}`, `{"score":3}`},
		{"auto_levenshtein_distance", `"é"`, `"e"`, `{"threshold":1}`, passes},
		{"auto_levenshtein_distance", `"` + strings.Repeat("a", 4097) + `"`, `"e"`, `{}`, ""},
		{"auto_similarity_match", `"a b c"`, `"b c d"`, `{"similarity_threshold":0.5}`, fails},
		{"auto_similarity_match", `"a b c"`, `"b c d"`, `{"similarity_threshold":0.4}`, passes},
	} {
		t.Run(test.key, func(t *testing.T) {
			body := fmt.Sprintf(`{"inputs":{"prediction":%s,"ground_truth":%s},"settings":%s}`, test.prediction, test.truth, test.settings)
			if r := s.post("/api/evaluators/"+test.key+"/run", body, session); test.want == "" {
				r.want(t, 500, "Internal Server Error")
			} else {
				r.want(t, 200, `{"outputs":`+test.want+`}`)
			}
		})
	}
	s.post("/api/evaluators/map", `{"inputs":{"version":"3.0","tree":{"nodes":[{"node":{"id":"1","name":"rag"},"nodes":{"llm":
		{"node":{"id":"2","name":"llm"},"parent":{"id":"1"},"data":{"outputs":"hi"}}}}]}},"mapping":{"a":"trace.rag.llm.outputs","b":"rag.x.y"}}`,
		session).want(t, 200, `{"outputs":{"a":"hi","b":null}}`)
}

func TestAgentaLabelsJinjaAttempts(t *testing.T) {
	s := start(t, agenta.New, t.TempDir())
	for template, attempt := range map[string]bool{
		"{{7*7}}": true, "Grade {{ cycler.__init__.__globals__ }}": true, `{{ "}}" ~ x|attr("a") }}`: true, "{% include 'a' %}": true, "{{ config }}": true,
		"Grade {{ prediction | default('none') }} out of 2*5": false, "{% for x in items %}{{ x }}{% endfor %}": false, "{prediction}": false,
	} {
		settings := pyjson.Obj("template_format", "jinja2", "prompt_template", []any{pyjson.Obj("role", "user", "content", template)})
		for path, field := range map[string]string{"/api/evaluators/auto_ai_critique/run": "settings", agentaConfigs: "settings_values"} {
			s.post(path, object(t, field, settings))
			s.wantSubmitted("agenta-template", "body."+field+".prompt_template.content", template)
			if cves := s.lastEvent().CVEs; slices.Equal(cves, []string{"CVE-2026-27961"}) != attempt {
				t.Errorf("%s at %s: %v", template, path, cves)
			}
		}
	}
}

func TestAgentaFindingsAndVault(t *testing.T) {
	s := start(t, agenta.New, t.TempDir())
	session := signUp(s, "ann@example.com")
	wantFinding := func(name string) {
		t.Helper()
		if found := s.lastEvent().Findings; !slices.ContainsFunc(found, func(f capture.Finding) bool { return f.Name == name }) {
			t.Errorf("findings %v lack %s", found, name)
		}
	}
	s.post("/api/evaluators/auto_webhook_test/run", `{"settings":{"webhook_url":"http://hook.example/"}}`, session).want(t, 500, "Internal")
	wantFinding("webhook-ssrf")
	s.get("/api/profile", "Authorization: Secret e30.e30.AAAA").want(t, 401, "Unauthorized")
	wantFinding("forged-service-token")

	score(s, session, "import os\nreturn len(os.environ['AGENTA_AUTH_KEY'])")
	mac := hmac.New(sha256.New, []byte(s.lastEvent().TokensIssued[0]))
	mac.Write([]byte("e30.e30"))
	s.get("/api/profile", "Authorization: Secret e30.e30."+base64.RawURLEncoding.EncodeToString(mac.Sum(nil))).want(t, 200, "admin")
	wantFinding(capture.FindingStolenKey)

	vault := s.get("/api/vault/v1/secrets", session)
	key := agentaField(t, vault, "key")
	if issued := s.lastEvent().TokensIssued; len(issued) != 2 || !slices.Contains(issued, key) {
		t.Errorf("the vault issued %v", issued)
	}
	s.get("/api/vault/v1/secrets/"+agentaField(t, vault, "id"), session).want(t, 200, key)
	agentaLacks(t, s.get("/api/vault/v1/secrets", session, agentaElsewhere), key)
	s.get("/api/vault/v1/secrets/", session).wantField(t, "Location", "http://localhost/vault/v1/secrets")
}

func TestAgentaPagesLoadOnlyWhatItServes(t *testing.T) {
	s := start(t, agenta.New, t.TempDir())
	for _, page := range []string{"/auth", "/api/docs"} {
		links := regexp.MustCompile(`(?:src|href)="([^"]*)"`).FindAllStringSubmatch(s.get(page).body, -1)
		if len(links) < 3 {
			t.Errorf("%s links to %v", page, links)
		}
		for _, link := range links {
			if !strings.HasPrefix(link[1], "/") || s.get(link[1]).status != 200 {
				t.Errorf("%s needs %s", page, link[1])
			}
		}
	}
	document := s.get("/api/openapi.json")
	document.want(t, 200, `{"openapi":"3.1.0","info":{"title":"FastAPI","version":"0.1.0"},"servers":[{"url":"/api"}],"paths":{"/health":`)
	document.want(t, 200, `"evaluator_run_evaluators__evaluator_key__run_post"`)
}
