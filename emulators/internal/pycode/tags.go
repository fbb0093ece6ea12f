package pycode

import "iter"

// MaxTagBytes bounds the distinct tags of one template that are matched, which takes a slow regular expression.
const MaxTagBytes = 256 << 10

// AnyTag reports whether one of a template's tags is hostile. No real prompt
// passes [MaxTagBytes], so one that does counts too, and padding hides nothing.
func AnyTag(tags iter.Seq[string], hostile func(tag string) bool) bool {
	seen, size := map[string]bool{}, 0
	for tag := range tags {
		if seen[tag] {
			continue
		}
		if seen[tag], size = true, size+len(tag); size > MaxTagBytes || hostile(tag) {
			return true
		}
	}
	return false
}
