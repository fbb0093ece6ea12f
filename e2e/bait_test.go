package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const langflowBait = "../deploy/baits/langflow.toml"

func TestBaitDroppedIntoARunningSensor(t *testing.T) {
	t.Parallel()
	s := startSensor(t, t.TempDir(), nil)
	v := s.visitor("203.0.113.9")
	const attack = "@exec(\"raise Exception(__import__('subprocess').check_output('id'))\")\ndef f(): pass"
	validate := func(persona, code string) reply {
		return v.send("POST", persona, "/api/v1/validate/code", `{"code": `+quote(code)+`}`)
	}
	example, err := os.ReadFile(langflowBait)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(s.data, "baits", "langflow.toml")
	save := func(name, text string) {
		t.Helper()
		// The sensor must not see it half written.
		staged := filepath.Join(s.data, "staged")
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(staged, []byte(text), 0o600), os.Rename(staged, name)); err != nil {
			t.Fatal(err)
		}
	}
	logged := func(text string) {
		t.Helper()
		eventually(t, text, func() bool { return strings.Contains(s.stderr.String(), text) })
	}

	if r := validate("smolagents", attack); r.status != 404 {
		t.Errorf("without the bait: %+v", r)
	}
	stdout, stderr, status := run(t, "bait", "test", langflowBait, "--data", s.data)
	if status != 0 || !strings.Contains(stdout, "body.code") || !strings.Contains(stdout, "uid=") || !strings.Contains(stderr, "1 of 1") {
		t.Errorf("bait test gave %d:\n%s%s", status, stdout, stderr)
	}

	save(path, string(example))
	eventually(t, "the bait", func() bool { return validate("smolagents", "def f(): pass").status == 200 })
	for _, persona := range []string{"litellm", "agenta", "smolagents"} {
		if r := validate(persona, attack); !strings.Contains(r.body, `"function":{"errors":["b'uid=`) || r.header.Get("Server") != "uvicorn" {
			t.Errorf("%s: %+v", persona, r)
		}
	}
	// The attack before the bait has its CVE from a signature.
	flagged := s.events("cve:CVE-2025-3248")
	if len(flagged) != 4 || !slices.Contains(flagged[0].Payloads, hash(attack)) {
		t.Errorf("want the four attacks flagged, and not the harmless code: %+v", flagged)
	}

	save(path, "colour = 'red'\n"+string(example))
	logged("langflow.toml:1: unknown key")
	if r := validate("litellm", attack); r.status != 200 {
		t.Errorf("the last good version is gone: %+v", r)
	}
	save(filepath.Join(s.data, "baits", "later.toml"), "name = 'later'\nmatch.path = '/later'\nreply.body = '1'")
	logged("name=later")
	if n := strings.Count(s.stderr.String(), "unknown key"); n != 1 {
		t.Errorf("the bad file was reported %d times", n)
	}
	save(path, strings.Replace(string(example), "[reply]", "[reply]\nstatus = 201", 1))
	eventually(t, "the change", func() bool { return validate("litellm", attack).status == 201 })
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the removal", func() bool { return validate("smolagents", attack).status == 404 })
}

func TestOnePersonaOnTwoPorts(t *testing.T) {
	t.Parallel()
	s := startSensor(t, t.TempDir(), nil, "--litellm-port", "off", "--agenta-port", "off", "--smolagents-port", "0,0", "--console", "off")
	var ids []string
	for _, line := range listenLines.FindAllStringSubmatch(s.stderr.String(), -1) {
		s.urls[line[1]] = line[2]
		ids = append(ids, s.visitor("203.0.113.9").send("GET", line[1], "/gradio_api/app_id", "").body)
	}
	if len(ids) != 2 || ids[0] != ids[1] || !strings.Contains(ids[0], "app_id") || !strings.Contains(s.stderr.String(), "/chat") {
		t.Errorf("want one smolagents decoy on two ports, and a sample request for it: %q", ids)
	}
}
