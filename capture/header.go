package capture

import (
	"slices"
	"strings"
)

// A Field is one header line.
type Field struct{ Name, Value string }

// A Header keeps the order, letter case and duplicates that http.Header loses.
// Its methods match names in any case.
type Header []Field

// Get returns the first value of the named field, or "".
func (h Header) Get(name string) string {
	value, _ := h.Lookup(name)
	return value
}

// Lookup returns the first value of the named field and whether there is one.
func (h Header) Lookup(name string) (string, bool) {
	for _, f := range h {
		if strings.EqualFold(f.Name, name) {
			return f.Value, true
		}
	}
	return "", false
}

// Add appends a field.
func (h *Header) Add(name, value string) { *h = append(*h, Field{name, value}) }

// list returns the comma-separated items of every field with this name.
func (h Header) list(name string) []string {
	var items []string
	for _, f := range h {
		if !strings.EqualFold(f.Name, name) {
			continue
		}
		for item := range strings.SplitSeq(f.Value, ",") {
			if item = strings.TrimSpace(item); item != "" {
				items = append(items, item)
			}
		}
	}
	return items
}

func (h Header) hasToken(name, token string) bool {
	return slices.ContainsFunc(h.list(name), func(item string) bool { return strings.EqualFold(item, token) })
}
