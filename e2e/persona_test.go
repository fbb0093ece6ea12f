package e2e

import (
	"crypto/tls"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"antlion/internal/redact"
	"antlion/internal/testkit/natstest"
)

// buildWithToy follows docs/extending.md: a package under emulators, and its place in the list.
func buildWithToy(t *testing.T) (program string) {
	root, err := filepath.Abs("..")
	noErrors(t, err)
	listFile := filepath.Join(root, "internal/personas/personas.go")
	list, err := os.ReadFile(listFile)
	noErrors(t, err)
	longer := strings.NewReplacer("import (\n", "import (\n\t\"antlion/emulators/toy\"\n", ",\n}", ",\n\ttoy.Persona,\n}")

	dir := t.TempDir()
	files := map[string]string{listFile: filepath.Join(dir, "personas.go")}
	for _, name := range []string{"toy.go", "internal/jobs/jobs.go"} {
		files[filepath.Join(root, "emulators/toy", name)] = filepath.Join(root, "e2e/testdata/toy", name)
	}
	overlay, err := json.Marshal(struct{ Replace map[string]string }{files})
	overlayFile, program := filepath.Join(dir, "overlay.json"), filepath.Join(dir, "antlion")
	noErrors(t, err, os.WriteFile(overlayFile, overlay, 0o600),
		os.WriteFile(files[listFile], []byte(longer.Replace(string(list))), 0o600))

	args := slices.Concat([]string{"build", "-overlay", overlayFile, "-o", program}, buildFlags)
	if out, err := exec.Command("go", append(args, "antlion/cmd/antlion")...).CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	return program
}

func TestAPersonaIsOnePackageAndOneLine(t *testing.T) {
	t.Parallel()
	program := buildWithToy(t)

	if url, on := startProgram(t, program, t.TempDir(), nil).urls["toy"]; on {
		t.Errorf("it listens at %s without being given a port", url)
	}
	clash := command([]string{"ANTLION_TOY_PORT=7860"}, "serve", "--data", t.TempDir())
	clash.Path = program
	if said, _ := clash.CombinedOutput(); !strings.Contains(string(said), "smolagents-port and toy-port are both 7860") {
		t.Errorf("a clash of ports gave: %s", said)
	}

	nats := natstest.Start(t, natstest.Options{Sensors: []string{"fra"}})
	collector := &sensor{t: t, data: t.TempDir()}
	collector.cmd = command(nil, collectFlags(nats, collector.data)...)
	collector.cmd.Path = program
	collector.start()
	eventually(t, "the collector", func() bool { return strings.Contains(collector.stderr.String(), "is collecting") })
	flags := strings.Fields("--litellm-port off --agenta-port off --smolagents-port off --toy-port 0 --tls-port 0")
	s := startProgram(t, program, t.TempDir(), nil, append(flags, nats.Flags("fra")...)...)
	s.urls["plain"] = strings.Replace(s.urls["toy"], "https:", "http:", 1)
	s.client.Transport = &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}

	v := s.visitor("203.0.113.7")
	version := v.send("GET", "toy", "/version", "").body
	instance, ok := strings.CutPrefix(version, "toy 1.0 ")
	if !ok || !strings.HasPrefix(s.urls["toy"], "https:") || v.send("GET", "plain", "/version", "").body != version {
		t.Fatalf("%s answered %q, or differently without TLS", s.urls["toy"], version)
	}
	loot := strings.Fields(v.send("POST", "toy", "/run", "hostname; cat toy.conf").body)
	if len(loot) != 3 || !strings.HasPrefix(loot[2], "toy_") {
		t.Fatalf("its container gave %q", loot)
	}
	hostName, key := loot[0], loot[2]
	s.visitor("192.0.2.33").send("POST", "toy", "/run", "echo marker "+hostName+" "+instance+" "+key)

	if said := stdoutOf(t, program, "doctor", "--data", s.data); !strings.Contains(said, "(TLS) answers as a toy") {
		t.Errorf("the doctor said:\n%s", said)
	}

	held := expectSameEvents(t, collector, s)
	if last := held[len(held)-1]; last.Endpoint != "toy-run" || !slices.Equal(last.TokensUsed, []string{key}) {
		t.Errorf("the key came back at %q as %q", last.Endpoint, last.TokensUsed)
	}
	want := "echo marker" + strings.Repeat(" "+redact.Placeholder, 3)
	for name, data := range map[string]string{"sensor": s.data, "collector": collector.data} {
		corpus := stdoutOf(t, program, "export", "corpus", "persona:toy", "--include-private", "--data", data)
		if !strings.Contains(corpus, want) {
			t.Errorf("the %s's corpus lacks %q:\n%s", name, want, corpus)
		}
	}
}
