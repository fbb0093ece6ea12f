package personas

import (
	"fmt"
	"regexp"
	"slices"
	"testing"

	"antlion/emulators"
	"antlion/internal/text/honeytoken"
)

func TestDescriptorsAreWholeAndShareNothing(t *testing.T) {
	taken := map[string]bool{}
	claim := func(kind string, name any) {
		if key := fmt.Sprint(kind, " ", name); taken[key] {
			t.Errorf("the %s is there twice", key)
		} else {
			taken[key] = true
		}
	}
	install := emulators.NewInstall([]byte("secret"), nil, nil, All...)
	for _, p := range All {
		if !regexp.MustCompile(`^[a-z][a-z0-9]*$`).MatchString(p.Name) || p.New(install.Env(p.Name, nil)).Name != p.Name {
			t.Errorf("%q cannot name a setting, or is not its decoy's name", p.Name)
		}
		if slices.Contains([]string{p.Title, p.Probe.Product, p.Probe.Path, p.Probe.Reply}, "") {
			t.Errorf("%s lacks its title, or a part of its probe", p.Name)
		}
		claim("persona", p.Name)
		for _, e := range p.Endpoints {
			claim("endpoint", e)
		}
		for _, f := range p.Tokens {
			claim("honeytoken", f.Name)
		}
	}
}

// A collector has no sensor's secret, so it must know a token by its form.
func TestEveryTokenIsKnownWithAndWithoutItsSecret(t *testing.T) {
	for i := range 300 {
		mint := honeytoken.NewMint(fmt.Append(nil, "secret", i), nil, Tokens())
		for name, token := range mint.Tokens("192.0.2.1") {
			for _, text := range []string{token, "KEY=" + token + "\n"} {
				candidates := honeytoken.Candidates(slices.Values([]string{text}), Tokens(), 8)
				if !slices.Contains(candidates, token) || !slices.Contains(mint.Find(text), token) || mint.Name(token) != name {
					t.Fatalf("%s: found %q and %q in %q", name, candidates, mint.Find(text), text)
				}
			}
		}
	}
}
