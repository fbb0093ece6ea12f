package honeytoken

import (
	"slices"
	"strings"
)

const (
	// agentaPrefixLength is that of the install's own part of an Agenta key, before the dot.
	agentaPrefixLength = 8
	// minDistinct is the fewest different characters in a token.
	minDistinct = 8
)

// emptyDigests are the MD5 and SHA-256 of nothing, which many clients send.
var emptyDigests = []string{"d41d8cd98f00b204e9800998ecf8427e", "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"}

// AppendCandidates adds the values in text that some install could have made,
// until found holds limit. It takes no secret, so it goes by form alone.
func AppendCandidates(found []string, text string, limit int) []string {
	for end, run := 0, 0; end <= len(text) && len(found) < limit; end++ {
		if end < len(text) && isAlphanumeric(text[end]) {
			run++
			continue
		}
		for i := 0; run >= shortestRun && i < len(formats) && len(found) < limit; i++ {
			if value := formats[i].candidate(text[:end], run); value != "" && !slices.Contains(found, value) {
				found = append(found, strings.Clone(value))
			}
		}
		run = 0
	}
	return found
}

// candidate returns the token that text may end with. Its last run bytes are letters and digits.
func (f format) candidate(text string, run int) string {
	start := len(text) - f.size()
	// With no prefix to mark its start, the end of any long word would do.
	if start < 0 || run < f.length || f.prefix == "" && run != f.length ||
		!strings.HasPrefix(text[start:], f.prefix) || !strings.HasSuffix(text, f.suffix) ||
		!f.looksRandom(text[start+len(f.prefix):len(text)-len(f.suffix)]) {
		return ""
	}
	if f.name == AgentaAPIKey {
		if start -= agentaPrefixLength + 1; start < 0 || strings.TrimLeft(text[start:start+agentaPrefixLength+1], alphanumeric) != "." {
			return ""
		}
	}
	return text[start:]
}

// looksRandom tells the body of a token from a word, a filler or a well-known
// example. A mint makes only tokens that pass.
func (f format) looksRandom(body string) bool {
	var seen [256]bool
	var distinct, upper, lower, digits int
	for _, b := range []byte(body) {
		if !seen[b] {
			if strings.IndexByte(f.alphabet, b) < 0 {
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
	switch f.alphabet {
	case alphanumeric:
		mixed = mixed && digits > 0
	case hexadecimal:
		mixed = lower > 0 && digits > 0 && !slices.Contains(emptyDigests, body)
	case base32:
		mixed = true
	}
	return mixed && distinct >= minDistinct && !strings.Contains(body, "EXAMPLE")
}
