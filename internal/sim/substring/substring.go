// Package substring searches in linear time, whatever is looked for. Use it in place of
// package strings when a visitor chooses the needle: there, one that almost matches in
// many places, or whose fixed hash does, costs the two lengths multiplied.
package substring

import (
	"hash/maphash"
	"math/bits"
	"strings"
)

const (
	// maxShort is the longest needle that is cheap to compare at every offset.
	maxShort = 64
	modulus  = 1<<61 - 1
)

// base is secret, so that no text can be made to collide. No result depends on it.
var base = maphash.String(maphash.MakeSeed(), "") % modulus

// Index is [strings.Index].
func Index(text, sub string) int {
	if len(sub) <= maxShort {
		return strings.Index(text, sub)
	}
	return search(text, sub, false)
}

// LastIndex is [strings.LastIndex].
func LastIndex(text, sub string) int {
	if len(sub) <= maxShort {
		return strings.LastIndex(text, sub)
	}
	return search(text, sub, true)
}

// Contains is [strings.Contains].
func Contains(text, sub string) bool { return Index(text, sub) >= 0 }

// Count is [strings.Count].
func Count(text, sub string) (count int) {
	if len(sub) <= maxShort {
		return strings.Count(text, sub)
	}
	for at := Index(text, sub); at >= 0; at = Index(text, sub) {
		text, count = text[at+len(sub):], count+1
	}
	return count
}

// Replace is [strings.Replace].
func Replace(text, old, replacement string, limit int) string {
	if len(old) <= maxShort {
		return strings.Replace(text, old, replacement, limit)
	}
	var out strings.Builder
	for ; limit != 0; limit-- {
		at := Index(text, old)
		if at < 0 {
			break
		}
		out.WriteString(text[:at])
		out.WriteString(replacement)
		text = text[at+len(old):]
	}
	out.WriteString(text)
	return out.String()
}

// search is the algorithm of Rabin and Karp, from either end.
func search(text, sub string, backward bool) int {
	if len(sub) > len(text) {
		return -1
	}
	nth := func(s string, i int) uint64 {
		if backward {
			i = len(s) - 1 - i
		}
		return uint64(s[i])
	}
	want, window, power := uint64(0), uint64(0), uint64(1)
	for i := range len(sub) {
		want, window = multiplyAdd(want, base, nth(sub, i)), multiplyAdd(window, base, nth(text, i))
		power = multiplyAdd(power, base, 0)
	}
	for i, last := 0, len(text)-len(sub); ; i++ {
		at := i
		if backward {
			at = last - i
		}
		if window == want && text[at:at+len(sub)] == sub {
			return at
		} else if i == last {
			return -1
		}
		window = multiplyAdd(window, base, multiplyAdd(modulus-power, nth(text, i), nth(text, i+len(sub))))
	}
}

// multiplyAdd is a*b + c, by the modulus.
func multiplyAdd(a, b, c uint64) uint64 {
	high, low := bits.Mul64(a, b)
	sum := (high<<3 | low>>61) + low&modulus + c
	if sum = sum>>61 + sum&modulus; sum >= modulus {
		sum -= modulus
	}
	return sum
}
