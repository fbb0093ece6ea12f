package capture

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"antlion/internal/text/pyjson"
)

// maxPathDepth bounds how many keys name a string's place.
const maxPathDepth = 8

// jsonStart leaves out Python that opens with a bracket or a quote, such as a
// comprehension, a docstring or a Jinja expression.
var jsonStart = regexp.MustCompile(`^\s*(?:(?:[\[,]\s*|\{\s*\}\s*|\]\s*)*\{\s*(?:"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|\w+)\s*:|(?:\[\s*)+"(?:[^"\\]|\\.)*"\s*(?:,|\]\s*$|$)|"(?:[^"\\]|\\.)+"\s*$)`)

func looksLikeJSON(text string) bool {
	trimmed := strings.TrimLeft(text, " \t\r\n")
	return trimmed != "" && strings.Contains(`{["`, trimmed[:1]) && (opensWithKey(trimmed) || jsonStart.MatchString(text))
}

// opensWithKey spares the usual body the regular expression.
func opensWithKey(text string) bool {
	rest, isObject := strings.CutPrefix(text, `{"`)
	end := strings.IndexAny(rest, "\"\\\n")
	return isObject && end >= 0 && strings.HasPrefix(rest[end:], `":`)
}

// walkJSON visits each string in text, keys included, with the dotted keys that
// lead to it from root. No library reads what hand-typed requests hold: raw line
// breaks, single quotes, unescaped inner quotes and a missing end. It returns
// false at a call outside any string, which makes text a Python dict or list.
func walkJSON(text, root string, visit func(path, text string) bool) (isJSON bool) {
	paths := []string{root} // root, and the current path within each open bracket
	depth := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; c {
		case '(':
			return false
		case '{', '[':
			if depth++; depth <= maxPathDepth {
				paths = append(paths, paths[len(paths)-1])
			}
		case '}', ']':
			depth = max(0, depth-1)
			paths = paths[:min(len(paths), depth+1)]
		case '"', '\'':
			isValue := strings.HasSuffix(strings.TrimRight(text[:i], " \t\r\n"), ":")
			raw, rest := cutString(text[i+1:], c, isValue, depth)
			i = len(text) - len(rest) - 1
			s, path := unescapeJSON(raw), paths[len(paths)-1]
			if depth > 0 && depth <= maxPathDepth && strings.HasPrefix(strings.TrimLeft(rest, " \t\r\n"), ":") {
				paths[depth], path = clipName(strings.TrimPrefix(paths[depth-1]+"."+clipName(s), ".")), root
			}
			if !visit(path, s) {
				return true
			}
		}
	}
	return true
}

// cutString splits s at the quote that ends a string. A quote that JSON could
// not go on from was meant as part of the text.
func cutString(s string, quote byte, isValue bool, depth int) (raw, rest string) {
	inner := false // between two unescaped quotes
	for i := 0; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case quote:
			if !inner && endsString(s[i+1:], isValue, depth) {
				return s[:i], s[i+1:]
			}
			inner = !inner
		}
	}
	return s, ""
}

func endsString(rest string, isValue bool, depth int) bool {
	if rest = strings.TrimLeft(rest, " \t\r\n"); rest == "" {
		return true
	}
	switch rest[0] {
	case ':':
		return !isValue
	case ',', '}', ']':
		return depth > 0
	}
	return false
}

func unescapeJSON(raw string) string {
	if !strings.Contains(raw, `\`) {
		return raw
	}
	out := make([]byte, 0, len(raw))
	for i := 0; i < len(raw); i++ {
		if raw[i] != '\\' || i+1 == len(raw) {
			out = append(out, raw[i])
		} else if at := strings.IndexByte(`"\/bfnrt'`, raw[i+1]); at >= 0 {
			out = append(out, "\"\\/\b\f\n\r\t'"[at])
			i++
		} else if r, size := unescapeRune(raw[i:]); size > 0 {
			out = pyjson.AppendRune(out, r) // as the personas do, so that the same string is the same payload
			i += size - 1
		} else {
			out = append(out, '\\')
		}
	}
	return string(out)
}

// unescapeRune reads \uXXXX, or a surrogate pair of them.
func unescapeRune(s string) (r rune, size int) {
	unit := func(s string) (rune, bool) {
		if len(s) < 6 || !strings.HasPrefix(s, `\u`) {
			return 0, false
		}
		n, err := strconv.ParseUint(s[2:6], 16, 16)
		return rune(n), err == nil
	}
	first, ok := unit(s)
	if !ok {
		return 0, 0
	}
	if second, ok := unit(s[6:]); ok {
		if pair := utf16.DecodeRune(first, second); pair != utf8.RuneError {
			return pair, 12
		}
	}
	return first, 6
}
