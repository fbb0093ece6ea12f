package honeytoken

import (
	"strings"
	"testing"
)

func TestOnlyAnUnusualChoiceIsDistinctive(t *testing.T) {
	for _, c := range []struct {
		distinctive func(string) bool
		want        bool
		texts       string
	}{
		{Distinctive, false, `sk-1234 sk-12345678 sk-1234567890abcdef sk-litellm-master-key sk-no-key-required
			sk-xxxxxxxxxxxxxxxxxxxxxxxx sk-your-api-key-here sk-qwertyuiop123456 sk-abc123abc123abc123abc123 sk-backdoor
			sk-anything sk-my-secret-key-2026 sk-7f3a9c1e5b-ü sk-7f3a9c1e5b` + strings.Repeat("-", maxChosen)},
		{Distinctive, true, `sk-7f3a9c1e5b sk-attacker-chosen-key-42 sk-my-own-backdoor-key-123
			sk-Zq3_vN8xLw0pTb5KmYc2Rg`},
		{DistinctiveAccount, false, `admin@example.com:admin test@test.com:password123 root@localhost:12345678
			admin@gmail.com:Passw0rd!`},
		{DistinctiveAccount, true, `mallory@evil.example:admin admin@example.com:Tr0ub4dor&3 ops@example.com:hunter2!`},
	} {
		for text := range strings.FieldsSeq(c.texts) {
			if c.distinctive(text) != c.want {
				t.Errorf("%s: want %v", text, c.want)
			}
		}
	}
}
