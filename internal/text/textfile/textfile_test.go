package textfile

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestDecode(t *testing.T) {
	const want = "a=é\n😀\n"
	for name, saved := range map[string]string{
		"clean":              want,
		"mark":               "\xef\xbb\xbf" + want,
		"CRLF":               "a=é\r\n😀\r\n",
		"CR":                 "a=é\r😀\r",
		"UTF-16LE":           "\xff\xfea\x00=\x00\xe9\x00\r\x00\n\x00\x3d\xd8\x00\xde\n\x00",
		"UTF-16BE":           "\xfe\xff\x00a\x00=\x00\xe9\x00\n\xd8\x3d\xde\x00\x00\n",
		"UTF-16LE, unmarked": "a\x00=\x00\xe9\x00\n\x00\x3d\xd8\x00\xde\n\x00",
		"UTF-16BE, unmarked": "\x00a\x00=\x00\xe9\x00\n\xd8\x3d\xde\x00\x00\n",
		"UTF-32LE":           "\xff\xfe\x00\x00a\x00\x00\x00=\x00\x00\x00\xe9\x00\x00\x00\n\x00\x00\x00\x00\xf6\x01\x00\n\x00\x00\x00",
	} {
		if got, err := Decode([]byte(saved)); got != want || err != nil {
			t.Errorf("%s: Decode = %q, %v", name, got, err)
		}
		r, err := NewReader(iotest.OneByteReader(strings.NewReader(saved)))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := io.ReadAll(r); lineEnds.Replace(string(got)) != want || err != nil {
			t.Errorf("%s: NewReader gave %q, %v", name, got, err)
		}
	}
}

func TestDecodeKeepsOtherBytes(t *testing.T) {
	for _, text := range []string{"", "a", "caf\xe9", "a\x00", "print(1)\x00\x00"} {
		if got, err := Decode([]byte(text)); got != text || err != nil {
			t.Errorf("Decode(%q) = %q, %v", text, got, err)
		}
	}
}

func TestDecodeRefusesHalfACharacter(t *testing.T) {
	if _, err := Decode([]byte("\xff\xfea\x00b")); err == nil || !strings.Contains(err.Error(), "UTF-16") {
		t.Errorf("error = %v, want one that names UTF-16", err)
	}
}

func TestUTF32ThatLacksHalfACharacterIsRefused(t *testing.T) {
	if text, err := Decode([]byte("\xff\xfe\x00\x00a\x00\x00\x00b\x00")); err == nil {
		t.Errorf("got %q", text)
	}
}
