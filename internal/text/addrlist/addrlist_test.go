package addrlist

import (
	"fmt"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"\ufeff# ours\r\n\r\n 203.0.113.7 # lab\r\n192.0.2.9/24 ; SBL1\r\n": "[203.0.113.7/32 192.0.2.0/24]",
		"\"192.0.2.1\",\u00a0[2001:db8::1]\r::ffff:192.0.2.2 // old":        "[192.0.2.1/32 2001:db8::1/128 192.0.2.2/32]",
		"192.0.2.1;192.0.2.2;\n; 192.0.2.3":                                 "[192.0.2.1/32 192.0.2.2/32]",
		"192.0.2.1\r\n\r\n192.0.2.300":                                      `line 3: "192.0.2.300" is not an address`,
		"192.0.2.1 - 192.0.2.9":                                             `line 1: "-" is not an address`,
		"192.0.2.1; 192.0.2.2 2001:db8::2 ; 12:00:00":                       "[192.0.2.1/32 192.0.2.2/32 2001:db8::2/128]",
		"192.0.2.1 ; 192.0.2.2 was the old one":                             "[192.0.2.1/32]",
		"192.0.2.1;192.0.2.300;192.0.2.9":                                   `line 1: "192.0.2.300" is not an address`,
		"\"IP address\"\r\n192.0.2.1":                                       "[192.0.2.1/32]",
		"192.0.2.1\nip":                                                     `line 2: "ip" is not an address`,
		"\xff\xfe:\x00:\x001\x00\r\x00\n\x00":                               "[::1/128]",
		"0.0.0.0/0":                                                         "is every address",
		"# nothing":                                                         "no addresses",
		strings.Repeat("192.0.2.1\n", MaxEntries+1):                         "line 100001: a list can have",
	} {
		if got := fmt.Sprint(Parse(text)); !strings.Contains(got, want) {
			t.Errorf("%.60q gives %.200s, want %s", text, got, want)
		}
	}
}
