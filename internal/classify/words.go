package classify

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A word is an identifier, folded to ASCII where Python folds it.
type word struct {
	name string
	span
}

func isWordRune(r rune) bool {
	if r < utf8.RuneSelf {
		return r == '_' || 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9'
	}
	return unicode.In(r, unicode.Latin, unicode.Pc, unicode.Nl) || unicode.Is(unicode.Common, r) && unicode.IsLetter(r)
}

func words(text string) iter.Seq[word] {
	return func(yield func(word) bool) {
		start := -1
		for i, r := range text {
			switch inside := isWordRune(r); {
			case inside && start < 0:
				start = i
			case !inside && start >= 0:
				if !yield(word{foldToASCII(text[start:i]), span{Start: start, End: i}}) {
					return
				}
				start = -1
			}
		}
		if start >= 0 {
			yield(word{foldToASCII(text[start:]), span{Start: start, End: len(text)}})
		}
	}
}

// foldToASCII is NFKC for the characters that it makes ASCII, such as full-width and mathematical
// letters. No rule looks for any other, and one of those can grow elevenfold.
func foldToASCII(text string) string {
	var folded strings.Builder
	copied := 0
	for i, r := range text {
		if r < utf8.RuneSelf {
			continue
		}
		plain := norm.NFKC.PropertiesString(text[i:]).Decomposition()
		if len(plain) == 0 || slices.Max(plain) >= utf8.RuneSelf {
			continue
		}
		folded.WriteString(text[copied:i])
		folded.Write(plain)
		copied = i + utf8.RuneLen(r)
	}
	if copied == 0 {
		return text
	}
	folded.WriteString(text[copied:])
	return folded.String()
}
