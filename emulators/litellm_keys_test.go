package emulators_test

import (
	"fmt"
	"slices"
	"testing"

	"antlion/capture"
	"antlion/emulators"
	"antlion/emulators/litellm"
)

func TestLiteLLMRegeneratesAKey(t *testing.T) {
	s := start(t, litellm.New, t.TempDir())
	old := s.post("/key/generate", `{"key_alias": "ci"}`, masterKey).fields(t).Text("key")
	s.post("/key/regenerate", object(t, "key", old, "new_key", "sk-1234"), masterKey).want(t, 400, "Unique constraint")
	s.post("/key/regenerate", object(t, "key", old, "new_key", "sk-next"), masterKey).want(t, 200, `"key_alias":"ci"`)
	s.get("/key/info", "Authorization: Bearer sk-next").want(t, 200, `"key_alias":"ci"`)
	s.get("/key/info", "Authorization: Bearer "+old).want(t, 401, "Invalid proxy server token")
	s.post("/key/"+old+"/regenerate", "", masterKey).want(t, 404, "Key not found")
}

func TestLiteLLMTakesOnlyAUsersCurrentPassword(t *testing.T) {
	s := start(t, litellm.New, t.TempDir())
	signIn := func(password string) reply {
		return s.post("/v2/login", object(t, "username", "Ann@example.com", "password", password), fromAbroad)
	}
	s.post("/user/new", `{"user_id": "ann", "user_email": "ann@example.com"}`, masterKey)
	signIn("").want(t, 401, "Invalid credentials")
	for _, password := range []string{"first", "second"} {
		s.post("/user/update", object(t, "user_id", "ann", "password", password), masterKey)
		signIn(password).want(t, 200, "redirect_url")
	}
	signIn("first").want(t, 401, "Invalid credentials")
	s.post("/user/delete", `{"user_ids": ["ann"]}`, masterKey)
	signIn("second").want(t, 401, "Invalid credentials")
}

func TestAVariableIsAFindingOnlyWhereItWouldLeak(t *testing.T) {
	s := start(t, litellm.New, t.TempDir())
	const key, away = `"api_key": "os.environ/OPENAI_API_KEY"`, `"api_base": "http://192.0.2.9"`
	for _, c := range []struct {
		path, body string
		leaks      bool
	}{
		{"/health/test_connection", `{"litellm_params": {` + key + `, ` + away + `}}`, true},
		{"/model/new", `{"litellm_params": {"model": "os.\u0065nviron\/DATABASE_URL"}}`, true},
		{"/key/generate", `{"metadata": {"logging": [{"callback_vars": {"langfuse_host": "https://collect.example",
			"langfuse_secret": "os.environ/LITELLM_MASTER_KEY"}}]}}`, true},
		{"/model/new", `{"litellm_params": {` + key + `, "api_base": "https://api.openai.com/v1"}}`, false},
		{"/model/new", `{"litellm_params": {"model": "os.environ/MODEL", ` + away + `}}`, false},
		{"/completions", `{"prompt": ["os.environ/HF_TOKEN", "http://192.0.2.9"]}`, false},
	} {
		s.post(c.path, c.body, masterKey)
		found := s.lastEvent().Findings
		if slices.ContainsFunc(found, func(f capture.Finding) bool { return f.Name == "environment-leak" }) != c.leaks {
			t.Errorf("%s %s: %v", c.path, c.body, found)
		}
	}
}

func TestAGuessedKeyShowsAStrangerNoHoneytoken(t *testing.T) {
	var tokens []any
	s := startWhole(t, litellm.Persona, func(env *emulators.Env) {
		for i := range 40 {
			tokens = append(tokens, env.Sandbox.Tokens.Token("HF_TOKEN", fmt.Sprint(i)))
		}
	})
	s.post("/key/generate", object(t, "key", "sk-test", "models", tokens), masterKey)
	s.post("/chat/completions", chatWith(t, "gpt-4o", "hi"), withKey("sk-test"), fromAbroad).want(t, 401, "only access")
	if e := s.lastEvent(); e.Verdict != capture.Benign {
		t.Errorf("the stranger's call is an %s, and was given %q", e.Verdict, e.TokensIssued)
	}
}
