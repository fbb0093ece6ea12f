// Package aliases lets a row of a table have several names.
package aliases

import "strings"

// Expand returns a table with a row for each of the space-separated names in a key. It panics if a name has two rows.
func Expand[T any](table map[string]T) map[string]T {
	expanded := make(map[string]T, len(table))
	for names, row := range table {
		for name := range strings.FieldsSeq(names) {
			if _, taken := expanded[name]; taken {
				panic(name + " is in a table twice")
			}
			expanded[name] = row
		}
	}
	return expanded
}
