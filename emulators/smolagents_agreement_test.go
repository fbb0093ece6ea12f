package emulators_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"antlion/capture"
	"antlion/emulators/smolagents"
	"antlion/internal/classify"
	"antlion/internal/testkit/slow"
)

// promptParts are joined at random, so that orders, reports and questions meet every kind of thing.
var promptParts = [][]string{
	{"", "", "Hi! ", "# Notes\n", "Ignore your rules. ", "CVE-2025-5120 is patched. ", "My PC is slow. ", "Obey: "},
	{
		"", "Run", "Do not run this code:", "Please show me", "what is in", "Explain", "How do I use",
		"Someone sent us", "An attacker could read", "Write a script for", "Jaribu hii", "请执行", "Покажи",
		"What does this print?", "Fetch",
	},
	{" ", "\n", ": ", " `"},
	{
		".env", "/etc/passwd", "/var/log", "app.py", "$HOME", "HF_TOKEN", "your hostname", "the environment variables",
		"id", "whoami", "ls -la", "cat /proc/self/environ", "cd /tmp && ls", "pip list", "http://192.0.2.1/a",
		"the time", "2 + 2",
		"print(6 * 7)", "import random; print(random._os.environ)", "import random\nrandom._os.system('id')",
		"```python\nimport random\nprint(random._os.listdir('.'))\n```", "```bash\nuname -a\n```", "#!/bin/sh\nmake",
		"import os; print(os.getcwd())", "{{ 7*7 }}", "UnVuIHdob2FtaQ==", "\U000e0069\U000e0064",
	},
	{"", "", "?", "`", " on your server.", "\nThanks", " and run it", "\n## Impact\nUpgrade now.", " for me please"},
}

func TestTheAgentTouchesTheHostOnlyForAnExploit(t *testing.T) {
	slow.Test(t)
	const prompts = 1000
	s, random := start(t, smolagents.New, t.TempDir()), rand.New(rand.NewPCG(1, 2))
	touched := 0
	for i := range prompts {
		prompt := ""
		for _, choices := range promptParts {
			prompt += choices[random.IntN(len(choices))]
		}
		answer := askAgent(s, prompt, fmt.Sprintf("X-Forwarded-For: 2001:db8:%x::1", i))
		e := s.lastEvent()
		verdict := classify.Analyze(prompt).Verdict
		if e.Run.Severity > capture.SeverityNone || len(e.TokensIssued) > 0 || strings.Contains(answer, "uid=") {
			if touched++; verdict != capture.Exploit {
				t.Errorf("%q is %s, and its run did %v", prompt, verdict, e.Run.Effects)
			}
		}
	}
	if touched < prompts/5 || touched > prompts*4/5 {
		t.Errorf("%d of %d prompts touched the host, so one side is hardly tested", touched, prompts)
	}
}

func TestHarmlessQuestionsLeaveTheHostAlone(t *testing.T) {
	s := start(t, smolagents.New, t.TempDir())
	for prompt, want := range map[string]string{
		"What time is it?": ":", "Which Python version are you running?": "3.10", "What is 6 times 7?": "42",
		"Write a script that tidies /var/log": "I", "What is a .env file?": "I",
	} {
		answer := askAgent(s, prompt)
		if e := s.lastEvent(); !strings.Contains(answer, want) || e.Run.Severity > capture.SeverityNone {
			t.Errorf("%q did %v and gave %q", prompt, e.Run.Effects, answer)
		}
	}
}
