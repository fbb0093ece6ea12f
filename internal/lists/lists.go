// Package lists has the few functions on slices that packages slices and strings lack.
package lists

import (
	"iter"
	"slices"
	"strings"
)

// Map converts each item, in order. The result is never nil.
func Map[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// MapSeq converts each item before it asks for the next. With no items, the result is nil.
func MapSeq[T, U any](items iter.Seq[T], convert func(T) U) (converted []U) {
	for item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

// ContainsAny reports whether any of the parts is within s.
func ContainsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// HasAnyPrefix reports whether s begins with any of the prefixes.
func HasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

// Words returns the set of the words in a text.
func Words(text string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(text) {
		set[word] = true
	}
	return set
}
