package indicator

import (
	"slices"
	"strings"
	"testing"
)

// The wallets are the published examples of their formats' own documents.
const (
	monero   = "44AFFq5kSiGBoZ4NMDwYtN18obc8AemS33DBLWs3H7otXft3XjrpDtQGv7SqSsaBYBb98uNbr2VBBEt7f2wfn3RVGQBEP3A"
	legacy   = "1A1zP1eP5QGefi2DMPTfTL5SLmv7DivfNa"
	segwit   = "bc1qw508d6qejxtdg4y5r3zarvary0c5xw7kv8f3t4"
	ethereum = "0x5aAeb6053F3E94C9b9A09f33669435E7Ef1BeAed"
	sshKey   = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
)

func TestKindHostAndKey(t *testing.T) {
	for _, c := range []struct {
		value     string
		kind      Type
		host, key string
	}{
		{"https://u:p@CDN.Example.com:8443/a?b", URL, "cdn.example.com", "cdn.example.com"},
		{"http://[2001:DB8::1]:80/", URL, "2001:db8::1", "2001:db8::1"},
		{"http://3221225985/", URL, "192.0.2.1", "192.0.2.1"},
		{"0xc0.0.02.1", IPv4, "192.0.2.1", "192.0.2.1"},
		{"2001:db8::1", IPv6, "2001:db8::1", "2001:db8::1"},
		{"bücher.example", Domain, "xn--bcher-kva.example", "xn--bcher-kva.example"},
		{"a.b.oast.fun", Domain, "a.b.oast.fun", "oast.fun"},
		{"root.k3j9x2m1.cb.example.com", Domain, "root.k3j9x2m1.cb.example.com", "cb.example.com"},
		{"web01-staging.example.com", Domain, "web01-staging.example.com", "web01-staging.example.com"},
		{"k3j9x2m1.example", Domain, "k3j9x2m1.example", "k3j9x2m1.example"},
		{monero, Monero, "", monero},
		{legacy, Bitcoin, "", legacy},
		{strings.ToUpper(segwit), Bitcoin, "", segwit},
		{ethereum, Ethereum, "", strings.ToLower(ethereum)},
		{sshKey + " me@host", SSHKey, "", sshKey},
	} {
		if kind, host, key := Kind(c.value), Host(c.value), Key(c.value); kind != c.kind || host != c.host || key != c.key {
			t.Errorf("%s: got %q, %q, %q", c.value, kind, host, key)
		}
	}
}

func TestNotIndicators(t *testing.T) {
	for _, value := range []string{
		"", "4444", "192.0.2.256", "localhost", "a..example", "a.example‹x", "file:///etc/passwd", "http://", "ssh-rsa AAAA",
		monero[:94] + "B", legacy[:33] + "b", segwit[:41] + "5", ethereum[:41] + "D",
	} {
		if kind := Kind(value); kind != None {
			t.Errorf("%q is a %s", value, kind)
		}
	}
}

const prose = "See [this](https://a.example/x_(1)), run.sh, os.path.join, notes.txt, v1.2.3 at 12:30:45 or b.example. " +
	"Then 192.0.2.1:80, 2001:db8::2, -u " + monero + ".rig and '" + sshKey + " me'. 请看http://c.example/y。"

func TestFind(t *testing.T) {
	want := []string{"https://a.example/x_(1)", "b.example", "192.0.2.1", "2001:db8::2", monero, sshKey, "http://c.example/y"}
	if got := Find(prose); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if got := FindCredentials(prose); !slices.Equal(got, []string{monero, sshKey}) {
		t.Errorf("got %q", got)
	}
}

func BenchmarkFind(b *testing.B) {
	for _, unit := range []string{"a.bc ", "é.éé ", "x://", strings.Repeat("4", 95) + " "} {
		b.Run(unit[:4], func(b *testing.B) {
			text := strings.Repeat(unit, 256<<10/len(unit))
			for b.Loop() {
				Find(text)
			}
		})
	}
}

func FuzzFind(f *testing.F) {
	f.Add(prose)
	f.Fuzz(func(t *testing.T, text string) {
		for _, value := range Find(text) {
			if Kind(value) == None || Key(value) == "" {
				t.Errorf("%q gave %q", text, value)
			}
		}
	})
}
