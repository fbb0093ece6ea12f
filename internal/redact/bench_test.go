package redact_test

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func BenchmarkReveals(b *testing.B) {
	r, _ := newRedactor(b)
	noise := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for name, text := range map[string]string{
		"address": "203.0.113.7",
		"code":    strings.Repeat("import os\nprint(os.popen('curl http://example.net/a%20b').read())\n", 10),
		"source":  strings.Repeat("import os\nprint(os.popen('curl http://example.net/a%20b').read())\n", 15000),
		"base64":  b64(string(noise)),
		"padding": strings.Repeat("A", 1<<20),
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if r.Reveals(text) {
					b.Fatal("taken for a secret")
				}
			}
		})
	}
}
