package honeytoken

import (
	"iter"
	"slices"
	"strings"
)

const (
	installPrefixLength = 8
	// minDistinct is the fewest different characters in a token.
	minDistinct = 8
)

// emptyDigests are the MD5 and SHA-256 of nothing, which many clients send.
var emptyDigests = []string{"d41d8cd98f00b204e9800998ecf8427e", "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"}

// Candidates returns up to limit values in the texts that some install could have made,
// in these formats or the common ones, or that could be a key made with such a token.
// It takes no secret, so it goes by form alone.
func Candidates(texts iter.Seq[string], formats []Format, limit int) (found []string) {
	formats = slices.Concat(formats, common)
	for text := range texts {
		found = appendCandidates(found, text, formats, limit)
		// A key that a visitor made may have any form after this prefix.
		key := strings.TrimPrefix(text, "Bearer ")
		if strings.HasPrefix(key, "sk-") && len(found) < limit && !slices.Contains(found, key) && Distinctive(key) {
			found = append(found, strings.Clone(key))
		}
	}
	return found
}

func appendCandidates(found []string, text string, formats []Format, limit int) []string {
	for end, run := 0, 0; end <= len(text) && len(found) < limit; end++ {
		if end < len(text) && isAlphanumeric(text[end]) {
			run++
			continue
		}
		for i := 0; run >= ShortestRun && i < len(formats) && len(found) < limit; i++ {
			if value := formats[i].candidate(text[:end], run); value != "" && !slices.Contains(found, value) {
				found = append(found, strings.Clone(value))
			}
		}
		run = 0
	}
	return found
}

// candidate returns the token that text may end with. Its last run bytes are letters and digits.
func (f Format) candidate(text string, run int) string {
	start := len(text) - f.size()
	// With no prefix to mark its start, the end of any long word would do.
	if start < 0 || run < f.Length || f.Prefix == "" && run != f.Length ||
		!strings.HasPrefix(text[start:], f.Prefix) || !strings.HasSuffix(text, f.Suffix) ||
		!f.looksRandom(text[start+len(f.Prefix):len(text)-len(f.Suffix)]) {
		return ""
	}
	if f.InstallPrefix {
		start -= installPrefixLength + 1
		if start < 0 || strings.TrimLeft(text[start:start+installPrefixLength+1], Alphanumeric) != "." {
			return ""
		}
	}
	return text[start:]
}

// looksRandom tells the body of a token from a word, a filler or a well-known
// example. A mint makes only tokens that pass.
func (f Format) looksRandom(body string) bool {
	var seen [256]bool
	var distinct, upper, lower, digits int
	for _, b := range []byte(body) {
		if !seen[b] {
			if strings.IndexByte(f.Alphabet, b) < 0 {
				return false
			}
			seen[b], distinct = true, distinct+1
		}
		switch {
		case b <= '9':
			digits++
		case b <= 'Z':
			upper++
		default:
			lower++
		}
	}
	mixed := min(upper, lower) >= len(body)/5
	switch f.Alphabet {
	case Alphanumeric:
		mixed = mixed && digits > 0
	case Hexadecimal:
		mixed = lower > 0 && digits > 0 && !slices.Contains(emptyDigests, body)
	case Base32:
		mixed = true
	}
	return mixed && distinct >= minDistinct && !strings.Contains(body, "EXAMPLE")
}
