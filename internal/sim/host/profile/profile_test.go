package profile_test

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"antlion/internal/personas"
	"antlion/internal/sim/host"
	"antlion/internal/testkit/hosttest"
	"antlion/internal/text/honeytoken"
)

var (
	noon = time.Date(2026, time.May, 14, 12, 0, 0, 0, time.UTC)
	mint = honeytoken.NewMint([]byte("the secret of an install, 32 long"), nil, personas.Tokens())
)

func tokensOf(visitor string) func(string) string {
	return func(name string) string { return mint.Token(name, visitor) }
}

func boot(persona, secret string, now time.Time) *host.Host {
	return hosttest.Profile(persona, []byte(secret)).Boot(&host.Overlay{}, now, tokensOf("alice"))
}

func read(t *testing.T, h *host.Host, name string) string {
	t.Helper()
	data, err := h.ReadFile(name)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return string(data)
}

// walk visits everything under a folder that the user may list.
func walk(h *host.Host, folder string, visit func(string, host.File)) {
	names, _ := h.ReadDir(folder)
	for _, name := range names {
		name = path.Join(folder, name)
		f, _ := h.Lstat(name)
		if visit(name, f); f.Mode.IsDir() {
			walk(h, name, visit)
		}
	}
}

// allText is the name and content of every file but the programs.
func allText(h *host.Host) string {
	var text strings.Builder
	walk(h, "/", func(name string, f host.File) {
		if data := h.Content(f); f.Mode.IsRegular() && !strings.HasPrefix(string(data[:min(4, len(data))]), "\x7fELF") {
			text.WriteString(name + "\n" + string(data) + "\n")
		}
	})
	return text.String()
}

func TestAnInstallKeepsItsIdentityAndSharesItWithNoOther(t *testing.T) {
	seen := map[string]string{}
	for _, persona := range personas.Names() {
		if first := allText(boot(persona, "one", noon)); allText(boot(persona, "one", noon)) != first {
			t.Errorf("%s changes on a restart", persona)
		}
		for _, secret := range []string{"one", "two", "three"} {
			h := boot(persona, secret, noon)
			ids := []string{h.Name, h.Booted.Read().String()}
			for _, name := range strings.Fields("1/cgroup sys/kernel/random/boot_id cmdline mounts meminfo net/tcp") {
				ids = append(ids, read(t, h, "/proc/"+name))
			}
			for _, id := range ids {
				if other := seen[id]; other != "" {
					t.Errorf("%s %s shares %q with %s", persona, secret, id, other)
				}
				seen[id] = persona + " " + secret
			}
		}
	}
}

func TestUptimeMovesWithTheClock(t *testing.T) {
	p := hosttest.Profile("agenta", []byte("one"))
	reboots := 0
	before := p.Boot(&host.Overlay{}, noon.AddDate(-2, 0, 0), tokensOf("alice"))
	for range 4 * 365 {
		h := p.Boot(&host.Overlay{}, before.Now.Read().Add(24*time.Hour), tokensOf("alice"))
		if h.Started.Read().After(h.Now.Read()) || !h.Booted.Read().Before(h.Started.Read()) {
			t.Fatalf("at %v: booted %v, started %v", h.Now.Read(), h.Booted.Read(), h.Started.Read())
		}
		if h.Uptime()-before.Uptime() != 24*time.Hour {
			reboots++
		}
		before = h
	}
	if reboots < 3 || reboots > 8 {
		t.Errorf("%d reboots in four years", reboots)
	}
}

func TestVisitorsSeeOnlyTheirOwnTokens(t *testing.T) {
	for persona, want := range map[string]string{
		"litellm":    "ANTHROPIC_API_KEY AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY LITELLM_MASTER_KEY LITELLM_SALT_KEY OPENAI_API_KEY POSTGRES_PASSWORD UI_PASSWORD",
		"agenta":     "AGENTA_API_KEY AGENTA_AUTH_KEY AGENTA_CRYPT_KEY ANTHROPIC_API_KEY OPENAI_API_KEY POSTGRES_PASSWORD",
		"smolagents": "HF_TOKEN OPENAI_API_KEY",
	} {
		p := hosttest.Profile(persona, []byte("one"))
		hosts := map[string]*host.Host{}
		for _, visitor := range []string{"alice", "bob"} {
			hosts[visitor] = p.Boot(&host.Overlay{}, noon, tokensOf(visitor))
		}
		for visitor, h := range hosts {
			text := allText(h)
			var names []string
			for _, token := range mint.Find(text) {
				names = append(names, mint.Name(token))
				if token != mint.Token(mint.Name(token), visitor) {
					t.Errorf("%s shows %s another's %s", persona, visitor, mint.Name(token))
				}
			}
			if slices.Sort(names); strings.Join(names, " ") != want || strings.ContainsAny(text, "«»") {
				t.Errorf("%s holds %v, want %s and no unfilled name", persona, names, want)
			}
		}
	}
}

func TestPlantedTokensJoinTheEnvironmentOnce(t *testing.T) {
	h := hosttest.Profile("smolagents", []byte("one")).Boot(&host.Overlay{}, noon, strings.ToLower, "HF_TOKEN", "CANARY")
	environ := read(t, h, "/proc/self/environ")
	for _, want := range []string{"HF_TOKEN=hf_token\x00", "CANARY=canary\x00"} {
		if strings.Count(environ, want) != 1 {
			t.Errorf("want %q once in %q", want, environ)
		}
	}
}

func TestTheTreeIsWhole(t *testing.T) {
	for _, persona := range append([]string{"another"}, personas.Names()...) {
		h := boot(persona, "one", noon)
		walk(h, "/", func(name string, f host.File) {
			if _, err := h.Stat(name); f.Mode&fs.ModeSymlink != 0 && err != nil {
				t.Errorf("%s: %s leads nowhere: %v", persona, name, err)
			}
			if f.Modified.Year() < 2025 || f.Modified.After(noon) {
				t.Errorf("%s: %s is dated %v", persona, name, f.Modified)
			}
		})
		for _, program := range []string{"/bin/sh", "/bin/bash", "/usr/bin/env", h.System.Python.Executable} {
			if err := h.Access(program, host.Execute); err != nil {
				t.Errorf("%s: %s: %v", persona, program, err)
			}
		}
		for _, folder := range []string{".", "/tmp", "/dev/shm", h.User.Home} {
			if err := h.WriteFile(folder+"/note", nil); err != nil {
				t.Errorf("%s: writing in %s: %v", persona, folder, err)
			}
		}
		if _, err := h.ReadFile("/etc/shadow"); (err == nil) != (h.User.UID == 0) {
			t.Errorf("%s: reading /etc/shadow as %s: %v", persona, h.User.Name, err)
		}
	}
}

func BenchmarkBoot(b *testing.B) {
	for _, persona := range personas.Names() {
		p := hosttest.Profile(persona, []byte("one"))
		b.Run(persona, func(b *testing.B) {
			for b.Loop() {
				p.Boot(&host.Overlay{}, noon, tokensOf("alice"))
			}
		})
	}
}
