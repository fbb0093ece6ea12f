package inert

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestLine(t *testing.T) {
	for in, want := range map[string]string{
		"plain Linköping 東京":   "plain Linköping 東京",
		"a\x1b[2Jb":            `a\x1b[2Jb`,
		"a\r\n\tb":             `a\r\n\tb`,
		"\xff\x00\u009b":       `\xff\x00\u009b`,
		"x\u202eb\u200b\u3164": `x\u202eb\u200b\u3164`,
		"\U000e0041":           `\U000e0041`,
	} {
		if got := Line(in); got != want {
			t.Errorf("Line(%q) = %s, want %s", in, got, want)
		}
	}
}

func TestTextNeverHoldsControls(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		in := rapid.String().Draw(t, "text") + string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"))
		got := Text(in)
		hostile := func(r rune) bool { return r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Cf) }
		if !utf8.ValidString(got) || strings.ContainsFunc(got, hostile) {
			t.Fatalf("Text(%q) = %q", in, got)
		}
		if strings.Count(got, "\n") != strings.Count(in, "\n") {
			t.Fatalf("Text(%q) changed the number of lines", in)
		}
	})
}

func TestClip(t *testing.T) {
	for in, want := range map[string]string{"": "", "abcd": "abcd", "abcde": "abc…", "ééééé": "ééé…"} {
		if got := Clip(in, 4); got != want {
			t.Errorf("Clip(%q, 4) = %q, want %q", in, got, want)
		}
	}
}

func TestDefang(t *testing.T) {
	for in, want := range map[string]string{
		"curl http://203.0.113.7/x":        "curl hxxp://203[.]0[.]113[.]7/x",
		"HTTPS://Evil.Example.COM:8/a":     "HxxPS://Evil[.]Example[.]COM:8/a",
		"ftp://cdn.example/a":              "ftp[://]cdn[.]example/a",
		"mail bob@example.org":             "mail bob@example[.]org",
		"example。com":                      "example[.]com",
		"subprocess.run(os.environ, 3.14)": "subprocess.run(os.environ, 3.14)",
	} {
		if got := Defang(in); got != want {
			t.Errorf("Defang(%q) = %q, want %q", in, got, want)
		}
	}
}
