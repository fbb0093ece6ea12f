package redact

import (
	"iter"
	"strings"
)

// runs yields each longest stretch of member bytes that has at least shortest of them.
func runs(text string, shortest int, member func(byte) bool) iter.Seq[span] {
	return func(yield func(span) bool) {
		start := 0
		for end := 0; end <= len(text); end++ {
			if end < len(text) && member(text[end]) {
				continue
			}
			if end-start >= shortest && !yield(span{start, end}) {
				return
			}
			start = end + 1
		}
	}
}

// lowerASCII keeps every byte in its place, which strings.ToLower does not.
func lowerASCII(text string) string {
	var lower strings.Builder
	lower.Grow(len(text))
	for i := range len(text) {
		b := text[i]
		if 'A' <= b && b <= 'Z' {
			b |= 0x20
		}
		lower.WriteByte(b)
	}
	return lower.String()
}

func isDigit(b byte) bool        { return '0' <= b && b <= '9' }
func isHex(b byte) bool          { return isDigit(b) || 'a' <= b|0x20 && b|0x20 <= 'f' }
func isAlphanumeric(b byte) bool { return isDigit(b) || 'a' <= b|0x20 && b|0x20 <= 'z' }
