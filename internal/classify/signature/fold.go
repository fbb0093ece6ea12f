package signature

import (
	"bytes"
	"strconv"
	"strings"

	"antlion/internal/text/percent"
)

const (
	// maxDecodings is how many layers of percent-encoding are taken off.
	maxDecodings = 3
	// maxLookup bounds the length of a Log4j lookup that stands for other text.
	maxLookup = 96
)

// disguises are other spellings that some server takes: overlong UTF-8, and a comment for a space in SQL.
var disguises = strings.NewReplacer("\xc0\xae", ".", "\xc0\xaf", "/", "\xc1\x9c", "/", "/**/", " ")

// fold gives one spelling to the many that scanners use. Requests and patterns both go through it.
//
// It decodes escapes, lowers the case, turns backslashes into slashes and runs of them into one, and resolves
// Log4j's disguises. Blank space and plus signs become one space between two words, and otherwise nothing.
func fold(s string) string {
	for range maxDecodings {
		s = percent.Decode(s)
	}
	if strings.IndexByte(s, 0xc0) >= 0 || strings.IndexByte(s, 0xc1) >= 0 || strings.Contains(s, "/**/") {
		s = disguises.Replace(s)
	}
	out := make([]byte, 0, len(s))
	var last byte
	spaced := false
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c == '\\' || c == '%' {
			var size int
			c, size = unescape(s[i:])
			i += size - 1
		}
		switch c = folded[c]; {
		case c == ' ':
			spaced = true
			continue
		case c == '/' && last == '/':
			continue
		case spaced && isWord(last) && isWord(c):
			out = append(out, ' ')
		}
		out, last, spaced = append(out, c), c, false
	}
	return ResolveLookups(string(out))
}

var folded = func() (table [256]byte) {
	for i := range table {
		switch c := byte(i); {
		case 'A' <= c && c <= 'Z':
			table[i] = c - 'A' + 'a'
		case c == '+' || '\t' <= c && c <= '\r':
			table[i] = ' '
		case c == '\\':
			table[i] = '/'
		default:
			table[i] = c
		}
	}
	return table
}()

func isWord(c byte) bool { return 'a' <= c && c <= 'z' || '0' <= c && c <= '9' || c == '_' }

// unescape reads JSON's \" and \u0041, and IIS's %u0041.
func unescape(s string) (c byte, size int) {
	if strings.HasPrefix(s, `\"`) {
		return '"', len(`\"`)
	}
	if size = len(`\u0041`); len(s) >= size && s[1:4] == "u00" {
		if n, err := strconv.ParseUint(s[4:size], 16, 8); err == nil {
			return byte(n), size
		}
	}
	return s[0], 1
}

// ResolveLookups replaces, from the inside out, each Log4j lookup such as ${lower:j} or ${env:x:-j} by its text.
func ResolveLookups(text string) string {
	if !strings.Contains(text, "${") {
		return text
	}
	out := make([]byte, 0, len(text))
	var open []int
	for _, c := range []byte(text) {
		switch out = append(out, c); {
		case bytes.HasSuffix(out, []byte("${")):
			open = append(open, len(out)-len("${"))
		case c == '}' && len(open) > 0:
			start := open[len(open)-1]
			open = open[:len(open)-1]
			if value, ok := lookUp(out[start+len("${") : len(out)-1]); ok {
				out = append(out[:start], value...)
			}
		}
	}
	return string(out)
}

func lookUp(lookup []byte) (value []byte, ok bool) {
	if len(lookup) > maxLookup {
		return nil, false
	}
	switch kind, rest, _ := bytes.Cut(lookup, []byte(":")); strings.ToLower(string(kind)) {
	case "jndi":
		return nil, false
	case "lower", "upper", "date":
		// Java's upper case of a dotless i is I.
		return bytes.ReplaceAll(bytes.Trim(rest, "'"), []byte("ı"), []byte("i")), true
	}
	_, value, ok = bytes.Cut(lookup, []byte(":-"))
	return value, ok
}

func withoutDotFolders(path string) string {
	for strings.Contains(path, "/./") {
		path = strings.ReplaceAll(path, "/./", "/")
	}
	return path
}
