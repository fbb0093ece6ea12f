package honeytoken

import (
	"fmt"
	"slices"
	"testing"
)

func TestEveryTokenIsACandidateWithoutItsSecret(t *testing.T) {
	for i := range 300 {
		m := NewMint(fmt.Append(nil, "secret", i), nil)
		for _, f := range formats {
			token := m.Token(f.name, "192.0.2.1")
			for _, text := range []string{token, "KEY=" + token + "\n"} {
				if found := AppendCandidates(nil, text, 8); !slices.Contains(found, token) || m.Name(token) == "" {
					t.Fatalf("%s: found %q in %q", f.name, found, text)
				}
			}
		}
	}
}
