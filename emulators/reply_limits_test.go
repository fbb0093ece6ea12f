package emulators_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"antlion/capture"
	"antlion/emulators"
	"antlion/emulators/agenta"
	"antlion/emulators/litellm"
	"antlion/internal/text/pyjson"
)

func TestAComputedReplyIsBoundedAfterEscaping(t *testing.T) {
	s := start(t, litellm.New, t.TempDir())
	returning(s, "", `{"a": ["\0" * 100000] * 6}`).want(t, 200, strings.Repeat(`\u0000`, 100000))
	returning(s, "", `{"a": ["\0" * 100000] * 7}`).want(t, 500, "Internal Server Error")
}

func TestALarge422LeavesOutItsInput(t *testing.T) {
	s := start(t, agenta.New, t.TempDir())
	session := signUp(s, "ann@example.com")
	const fault = `{"type":"missing","loc":["body","app_id"],"msg":"Field required"`
	s.post(agentaConfigs, `{"a":"b"}`, session).want(t, 422, fault+`,"input":{"a":"b"}}`)
	r := s.post(agentaConfigs, object(t, "a", strings.Repeat("b", pyjson.MaxCompact/4)), session)
	r.want(t, 422, fault+`},`)
	if n := strings.Count(r.body, "Field required"); n != 4 || strings.Contains(r.body, "input") {
		t.Errorf("%d faults in %.600s", n, r.body)
	}
}

func TestABodyWithTooManyValuesIsRefused(t *testing.T) {
	s := start(t, litellm.New, t.TempDir())
	body := object(t, "padding", make([]any, pyjson.MaxValues), "custom_code", "x = 1")
	s.post(testCode, body, masterKey).want(t, 400, `{"detail":"There was an error parsing the body"}`)
}

func TestAgentaListsAllThatIsStored(t *testing.T) {
	const count = 40
	for name, c := range map[string]struct {
		path string
		body func(app, text string) string
	}{
		"apps": {"/api/apps", func(_, text string) string { return object(t, "app_name", text) }},
		"configs": {agentaConfigs, func(app, text string) string {
			return object(t, "app_id", app, "name", "a", "evaluator_key", "b", "settings_values", pyjson.Obj("c", text))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, agenta.New, t.TempDir())
			session := signUp(s, "ann@example.com")
			app := agentaField(t, s.get("/api/apps", session), "app_id")
			list := func() reply { return s.get(c.path+"?app_id="+app, session) }
			installed := len(decode(t, list().body).([]any))
			var last reply
			for i := range count {
				last = s.post(c.path, c.body(app, fmt.Sprint(i, strings.Repeat("1", 125_000))), session)
			}
			r := list()
			r.want(t, 200, strings.TrimSuffix(last.body, "}"))
			if n := len(decode(t, r.body).([]any)); n != installed+count || len(r.body) <= pyjson.MaxCompact {
				t.Errorf("%d entries in %d bytes", n, len(r.body))
			}
		})
	}
}

// oldConfigs gives every caller a config as earlier releases stored it.
type oldConfigs struct{ emulators.State }

func (s oldConfigs) List(ctx context.Context, kind, prefix string) ([][]byte, error) {
	if kind != "evaluator-config" {
		return s.State.List(ctx, kind, prefix)
	}
	return [][]byte{[]byte(`{"id":"01900000-0000-7000-8000-000000000000","name":"old","type":"auto_regex_test",` +
		`"settings":"{\"a\":\"\u003c\\n\"}","created":"2026-01-01T00:00:00Z","updated":"2026-01-01T00:00:00Z"}`)}, nil
}

func TestAgentaShowsAConfigOfAnEarlierRelease(t *testing.T) {
	s := start(t, func(env emulators.Env) capture.Decoy {
		env.State = oldConfigs{env.State}
		return agenta.New(env)
	}, t.TempDir())
	s.get(agentaConfigs+"/01900000-0000-7000-8000-000000000000", signUp(s, "ann@example.com")).
		want(t, 200, `"evaluator_key":"auto_regex_test","settings_values":{"a":"<\n"},"created_at":"2026-01-01`)
}
