package emulators_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"antlion/capture"
	"antlion/emulators/agenta"
	"antlion/internal/text/pyjson"
)

const (
	runCode  = "/api/evaluators/auto_custom_code_run/run"
	password = "Passw0rd123"
)

func form(t testing.TB, email, password string) string {
	return object(t, "formFields", []any{pyjson.Obj("id", "email", "value", email), pyjson.Obj("id", "password", "value", password)})
}

// signUp returns the field that carries the new session.
func signUp(s *sensor, email string) string {
	return "Authorization: Bearer " + s.post("/api/auth/signup", form(s.t, email, password)).header.Get("St-Access-Token")
}

func newKey(s *sensor, session string) string {
	return decode(s.t, s.post("/api/keys", "", session).body).(string)
}

func evaluation(t testing.TB, code string) string {
	return object(t, "inputs", pyjson.Obj("app_config", nil, "prediction", "a", "ground_truth", "a"), "settings", pyjson.Obj("code", code))
}

func TestAgentaCredentialsLastAndTravel(t *testing.T) {
	dir := t.TempDir()
	s := start(t, agenta.New, dir)
	session := signUp(s, "Ann@Example.com")
	if offered := s.lastEvent().Credentials; !slices.Contains(offered, capture.Credential{Kind: "password", Username: "Ann@Example.com", Secret: password}) {
		t.Errorf("credentials %v lack the form's", offered)
	}
	key := newKey(s, session)
	if !regexp.MustCompile(`^[A-Za-z0-9]{8}\.[0-9a-f]{64}$`).MatchString(key) {
		t.Errorf("key %q", key)
	}
	cookie, _, _ := strings.Cut(s.post("/api/auth/signin", form(t, "ann@example.com", password), "st-auth-mode: cookie").header.Get("Set-Cookie"), ";")
	s.stop()

	s, other := start(t, agenta.New, dir), start(t, agenta.New, t.TempDir())
	signUp(other, "ann@example.com")
	for _, field := range []string{session, "Cookie: a=b; " + cookie, "Authorization: ApiKey " + key, "Authorization: " + key} {
		s.get("/api/api/profile/", field, "X-Forwarded-For: 203.0.113.9").want(t, 200, `"email":"ann@example.com","username":"ann"`)
		s.get("/api/profile", field[:len(field)-2]).want(t, 401, "Unauthorized")
		other.get("/api/profile", field).want(t, 401, "Unauthorized")
	}
	for _, field := range []string{"Authorization: Bearer " + key, "Authorization: apikey " + key, "Authorization: ApiKey " + key[:9]} {
		s.get("/api/profile", field).want(t, 401, "Unauthorized")
	}
	s.get("/api/keys", session).want(t, 200, `[{"prefix":"`+key[:8])
	s.get("/api/keys", signUp(s, "bob@example.com")).want(t, 200, "[]")
}

func TestAgentaForms(t *testing.T) {
	s := start(t, agenta.New, t.TempDir())
	signUp(s, "ann@example.com")
	for _, test := range []struct{ route, email, password, want string }{
		{"signup", "ann@example.com", "Different1", "WRONG_CREDENTIALS_ERROR"},
		{"signin", "ann@example.com", "x", "WRONG_CREDENTIALS_ERROR"},
		{"signup", "ab", password, "at least 3 characters"},
		{"signup", "a b@c", password, "only alphanumeric"},
		{"signup", "b@example.com", "12345678", "one alphabet"},
		{"signup", "b@example.com", "abcdefgh", "one number"},
		{"signup", "b@example.com", strings.Repeat("a1", 50), "lesser than 100"},
	} {
		s.post("/api/auth/"+test.route, form(t, test.email, test.password)).want(t, 200, test.want)
	}
	s.post("/api/auth/signup", form(t, "admin", password)).want(t, 500, "Internal Server Error")
	s.post("/api/auth/signup", `{"formFields":{}}`).want(t, 400, "must be an array")
	s.post("/api/auth/signup", "email=a").want(t, 200, "Field is not optional")
	s.get("/api/auth/signup").want(t, 404, "Not Found")
	s.get("/api/auth/emailpassword/email/exists?email=ann%40example.com").want(t, 200, `"exists":true`)
	s.get("/api/auth/emailpassword/email/exists?email=b@example.com").want(t, 200, `"exists":false`)
}

func TestAgentaRefreshAndSignOut(t *testing.T) {
	s := start(t, agenta.New, t.TempDir())
	bearer := "Authorization: Bearer " + s.post("/api/auth/signup", form(t, "a@example.com", password)).header.Get("St-Refresh-Token")
	var cookie string
	for _, f := range s.post("/api/auth/signin", form(t, "a@example.com", password), "st-auth-mode: cookie").header {
		if strings.HasPrefix(f.Value, "sRefreshToken=") {
			cookie, _, _ = strings.Cut(f.Value, ";")
		}
	}
	for _, field := range []string{bearer, "Cookie: " + cookie} {
		session := "Authorization: Bearer " + s.post("/api/auth/session/refresh", "", field).header.Get("St-Access-Token")
		s.get("/api/profile", session).want(t, 200, "a@example.com")
		s.post("/api/auth/signout", "", session).wantField(t, "Front-Token", "remove")
	}
	s.get("/api/profile", bearer).want(t, 401, "Unauthorized")
	s.post("/api/auth/signout", "").want(t, 401, "unauthorised")
}

func TestAgentaEvaluator(t *testing.T) {
	s := start(t, agenta.New, t.TempDir())
	s.post("/api"+runCode+"/", evaluation(t, "x = 1")).want(t, 401, "Unauthorized")
	s.wantSubmitted(capture.EndpointEvaluator, "body.settings.code", "x = 1")

	session := signUp(s, "ann@example.com")
	const works = "import math\ndef evaluate(a, _, c, d):\n    return 1\n"
	s.post(runCode, evaluation(t, works), session).want(t, 200, `{"outputs":{"score":1.0}}`)
	for _, code := range []string{"", "x = 1", works + "_x = 1", works + "x: int = 1", works + "eval('1')", works + "g.gi_frame", works + "break"} {
		s.post(runCode, evaluation(t, code), session).want(t, 500, "Internal Server Error")
	}
}

func TestAgentaWebFront(t *testing.T) {
	s := start(t, agenta.New, t.TempDir())
	s.get("/").wantField(t, "Location", "/apps")
	page := s.get("/apps/1/playground")
	page.want(t, 200, "<title>Agenta: The LLMOps platform.</title>")
	page.wantField(t, "X-Powered-By", "Next.js")
	page.wantField(t, "Server", "")
	s.get("/api").want(t, 404, "This page could not be found.")
	s.get("/__env.js", "Host: a.example").want(t, 200, `"NEXT_PUBLIC_AGENTA_API_URL":"http://a.example/api"`)
}
