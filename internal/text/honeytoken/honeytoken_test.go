package honeytoken

import (
	"regexp"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

var own = []Format{{Name: "OWN_KEY", Alphabet: Hexadecimal, Length: 64, InstallPrefix: true}}

var mint, otherMint = NewMint([]byte("one install"), nil, own), NewMint([]byte("another install"), nil, own)

func TestTokensHaveTheRealFormats(t *testing.T) {
	for name, pattern := range map[string]string{
		"OPENAI_API_KEY":        `^sk-proj-[\w-]{156}$`,
		"ANTHROPIC_API_KEY":     `^sk-ant-api03-[\w-]{93}AA$`,
		"GEMINI_API_KEY":        `^AIza[\w-]{35}$`,
		"AWS_ACCESS_KEY_ID":     `^AKIA[A-Z2-7]{16}$`,
		"AWS_SECRET_ACCESS_KEY": `^[A-Za-z0-9/+]{40}$`,
		"HF_TOKEN":              `^hf_[A-Za-z]{34}$`,
		"OWN_KEY":               `^[A-Za-z0-9]{8}\.[0-9a-f]{64}$`,
	} {
		if token := mint.Token(name, "a"); !regexp.MustCompile(pattern).MatchString(token) {
			t.Errorf("%s is %q", name, token)
		}
	}
}

func TestATokenIsOneVisitorsAndOneInstalls(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name, owner := rapid.SampledFrom(mint.formats).Draw(t, "format").Name, rapid.String().Draw(t, "owner")
		token := mint.Token(name, owner)
		if token != NewMint([]byte("one install"), nil, own).Token(name, owner) || token == mint.Token(name, owner+"x") || token == otherMint.Token(name, owner) {
			t.Fatalf("%s is not stable, or not unique", token)
		}
		text := rapid.String().Draw(t, "before") + token + rapid.SampledFrom([]string{"", "\n", `"}`, "@db:5432", "&a=b"}).Draw(t, "after")
		if mint.Name(token) != name || !slices.Equal(mint.Find(text), []string{token}) {
			t.Fatalf("%s was not recognised in %q", token, text)
		}
		changed := []byte(token)
		changed[rapid.IntRange(0, len(token)-1).Draw(t, "position")] ^= 1
		if otherMint.Find(text) != nil || mint.Name(string(changed)) != "" {
			t.Fatalf("%s or %s was wrongly recognised", token, changed)
		}
	})
}

func TestPlantedTokensReplaceOurs(t *testing.T) {
	const canary = "AKIAIOSFODNN7EXAMPLE"
	m := NewMint([]byte("one install"), map[string]string{"AWS_ACCESS_KEY_ID": canary}, own)
	if got := m.Token("AWS_ACCESS_KEY_ID", "a"); got != canary || !slices.Equal(m.Find("Credential="+canary+"/2026"), []string{canary}) {
		t.Errorf("got %q", got)
	}
}
