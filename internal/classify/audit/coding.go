package audit

import (
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"antlion/internal/text/textfile"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"
)

var (
	// codingLine is PEP 263's: a comment on the first line, or on the second if the first has no code.
	codingLine = regexp.MustCompile(
		`\A(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)`)
	// heading is a coding line only by chance, as in "# Encoding: an overview", unless it names one of hidingCodings.
	heading       = regexp.MustCompile(`(?:[A-Z][a-z]*|[A-Z][a-z]+ [a-z ]*)coding: [A-Za-z]+$`)
	hidingCodings = []string{"idna", "punycode", "hz"}

	errUnknownCoding = errors.New("cannot be read, and could hide code: save the file as UTF-8")

	// pythonCodings has Python's names that the registries lack, without punctuation.
	pythonCodings = map[string]string{
		"latin": "latin1", "cp932": "shift_jis", "cp936": "gbk", "cp949": "euc-kr", "cp950": "big5",
		"cp874": "windows-874", "macroman": "macintosh",
	}
	punctuation = strings.NewReplacer("-", "", "_", "")
)

// decodeSource is [textfile.Decode] for Python source, which may name its encoding in a
// comment. A byte order mark, or UTF-16 without one, outranks the comment.
func decodeSource(data []byte) (string, error) {
	line := codingLine.FindSubmatch(data)
	if line == nil {
		return textfile.Decode(data)
	}
	text, ok := decodeAs(strings.ToLower(string(line[1])), string(data))
	// An encoding that garbles its own name cannot be the one that the file is in.
	if !ok || !strings.Contains(text, string(line[1])) {
		if heading.Match(line[0]) && !slices.Contains(hidingCodings, strings.ToLower(string(line[1]))) {
			return textfile.Decode(data)
		}
		return textfile.Tidy(string(data)), fmt.Errorf("its coding line names %q, which %w", line[1], errUnknownCoding)
	}
	return textfile.Tidy(text), nil
}

func decodeAs(name, data string) (text string, ok bool) {
	bare := punctuation.Replace(name)
	switch {
	case strings.HasPrefix(bare, "utf8"), bare == "u8", bare == "ascii", bare == "usascii":
		return data, true
	case bare == "utf7", bare == "u7":
		return utf7Run.ReplaceAllStringFunc(data, decodeUTF7Run), true
	case bare == "unicodeescape":
		return unescape(data)
	}
	for _, spelling := range []string{name, strings.ReplaceAll(name, "_", "-"), bare, pythonCodings[bare]} {
		if e := findEncoding(spelling); e != nil {
			text, err := e.NewDecoder().String(data)
			return text, err == nil
		}
	}
	return "", false
}

func findEncoding(name string) encoding.Encoding {
	e, _ := ianaindex.IANA.Encoding(name) // nil if it is unknown or not implemented
	if e == nil {
		e, _ = htmlindex.Get(name)
	}
	return e
}

var utf7Run = regexp.MustCompile(`\+[A-Za-z0-9+/]*-?`)

func decodeUTF7Run(run string) string {
	if run == "+-" {
		return "+"
	}
	// Bits that are left over are padding, so what decodes before an error is the text.
	units, _ := base64.RawStdEncoding.DecodeString(strings.TrimSuffix(run[1:], "-"))
	text, _ := unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewDecoder().Bytes(units[:len(units)&^1])
	return string(text)
}

var escape = regexp.MustCompile(`\\(?:[0-7]{1,3}|x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|U[[:xdigit:]]{8}|[abfnrtvN\\'"\n])`)

// unescape reads unicode_escape, and gives up on a character that is spelt by name.
func unescape(data string) (text string, ok bool) {
	latin1, err := charmap.ISO8859_1.NewDecoder().String(textfile.Tidy(data))
	ok = err == nil
	text = escape.ReplaceAllStringFunc(latin1, func(sequence string) string {
		if sequence == "\\\n" {
			return ""
		}
		if code, err := strconv.ParseInt(sequence[1:], 8, 32); err == nil {
			return string(rune(code))
		}
		r, _, _, err := strconv.UnquoteChar(sequence, sequence[1])
		ok = ok && err == nil
		return string(r)
	})
	return text, ok
}

// toUTF8 takes text that is not UTF-8 for Windows-1252, for parsers that need valid text.
func toUTF8(text string) string {
	if !utf8.ValidString(text) {
		text, _ = charmap.Windows1252.NewDecoder().String(text) // every byte has a character
	}
	return text
}
