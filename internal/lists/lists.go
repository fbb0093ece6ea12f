// Package lists has the few functions on slices that package slices lacks.
package lists

import "iter"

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
