package emulators_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"antlion/capture"
	"antlion/emulators/agenta"
	"antlion/emulators/litellm"
	"antlion/internal/text/pyjson"
)

func TestAHugeTemplateIsJudgedByItsTags(t *testing.T) {
	const escape = "{{ cycler.__init__.__globals__.os.popen('id').read() }}"
	var distinct strings.Builder
	for i := range 300_000 {
		fmt.Fprintf(&distinct, "{{a%d}}", i)
	}
	table := strings.Repeat("| {{ a }} | {{ b }} |\n", 150_000)
	proxy, platform := start(t, litellm.New, t.TempDir()), start(t, agenta.New, t.TempDir())
	senders := map[string]func(template string) capture.Event{
		"litellm": func(template string) capture.Event {
			proxy.post("/prompts/test", object(t, "dotprompt_content", "---\nmodel: gpt-4o\n---\n"+template), masterKey)
			return proxy.lastEvent()
		},
		"agenta": func(template string) capture.Event {
			settings := pyjson.Obj("prompt_template", template)
			platform.post("/api/evaluators/auto_ai_critique/run", object(t, "settings", settings))
			return platform.lastEvent()
		},
	}
	for name, c := range map[string]struct {
		template string
		attack   bool
	}{
		"a table":                  {table, false},
		"a stray opener":           {"{{ " + strings.Repeat("word ", 600_000), false},
		"an escape behind a table": {table + escape, true},
		"endless distinct tags":    {distinct.String(), true},
	} {
		for persona, send := range senders {
			if e := send(c.template); e.Fault != "" || len(e.Findings) > 0 != c.attack {
				t.Errorf("%s on %s: fault %q, findings %v", name, persona, e.Fault, e.Findings)
			}
		}
	}
}

func TestQuotingDoesNotMultiplyAnMCPCommand(t *testing.T) {
	s := start(t, litellm.New, t.TempDir())
	args := slices.Repeat([]any{strings.Repeat("'", 28)}, 100_000)
	s.post("/mcp-rest/test/connection", object(t, "transport", "stdio", "command", "sh", "args", args), masterKey)
	if e := s.lastEvent(); len(e.Submissions[0].Payload.Text) > 2<<20 || e.Verdict != capture.Exploit {
		t.Errorf("%s, with a payload of %d bytes", e.Verdict, len(e.Submissions[0].Payload.Text))
	}
}
