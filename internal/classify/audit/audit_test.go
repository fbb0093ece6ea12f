package audit

import (
	"fmt"
	"strings"
	"testing"
)

func aliasBomb() string {
	text := "a0: &a0 [x, x]\n"
	for i := range 60 {
		text += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	return text
}

func TestItems(t *testing.T) {
	const guardrail = "guardrails:\n- guardrail_name: g\n  litellm_params:\n    custom_code: |\n      one\n      two\n"
	for _, c := range []struct{ path, text, want string }{
		{"c.yaml", guardrail, `c.yaml:5: g (guardrails[0].litellm_params.custom_code) "one\ntwo\n"`},
		{"-", guardrail, `stdin:5: g (guardrails[0]`},
		{"c.py", guardrail, `c.py "guardrails:`},
		{"c.yml.bak", "b: &b {custom_code: x}\n---\nid: 7\nlitellm_params: {<<: *b}\n", `:1: 7 (litellm_params.custom_code) "x"`},
		{"c.yaml", "custom_code: !!binary b25l", `custom_code "one"`},
		{"c.yaml", "custom_code: caf\xe9", `"café"`},
		{"c.yaml", "custom_code: x\n---\n[", `"x"; not valid YAML: line 3`},
		{"c.yaml", "model_list: []\nlitellm_params: {custom_code: null}", ErrNoCode.Error()},
		{"e.json", "\n", ErrNoCode.Error()},
		{"c.yaml", "code: x", `c.yaml "code: x"`},
		{"c.yaml", aliasBomb(), "aliases expand"},
		{"c.yaml", "a: &a [*a]", "aliases expand"},
		{"c.yaml", strings.Repeat("#", maxYAML+1), "limit of 2 MiB"},
		{"e.json", "[\n{\"name\":\"e\",\n\"settings_values\":{\"code\":\"\\ud83d\\ude00\\r\\n\"}}]", `e.json:3: e ([0].settings_values.code) "😀\n"`},
		{"-", `{"settings_values":{"prompt_template":[{"role":"user","content":"{{x}}"}]}}`, `stdin:1: settings_values.prompt_template[0].content "{{x}}"`},
		{"d.jsonl", "{}\n" + `{"guardrail_name":"g","litellm_params":"{\"custom_code\":\"x\"}"}`, `d.jsonl:2: g (litellm_params.custom_code) "x"`},
		{"e.json", "{\n\"a\": [1,", "not usable as JSON: line 2"},
		{"e.json", "{}]", "not usable as JSON"},
		{"e.json", strings.Repeat("[", maxJSONDepth+2), "levels"},
	} {
		items, err := itemsOf(Item{Path: c.path, Text: c.text})
		got := ""
		for _, item := range items {
			got += fmt.Sprintf("%s %q; ", item.Name(), item.Text)
		}
		if got += fmt.Sprint(err); !strings.Contains(got, c.want) {
			t.Errorf("%s %.60q:\n got %s\nwant %s", c.path, c.text, got, c.want)
		}
	}
}
