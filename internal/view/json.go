// Package view presents what a sensor caught: as JSON for scripts, and as tables
// and reports for a terminal. Visitors' text is inert in all of them.
// It only converts the values that it is given, and reads nothing.
package view

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf16"
	"unicode/utf8"

	"antlion/internal/text/inert"
)

// WriteJSON writes v on one line. Characters that could steer a terminal or
// hide are written as \u escapes, which decode to the same text.
func WriteJSON(w io.Writer, v any) error {
	var plain bytes.Buffer
	encoder := json.NewEncoder(&plain)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return err
	}
	safe := make([]byte, 0, plain.Len())
	for _, r := range plain.String() {
		// The encoder has already escaped the controls below DEL.
		if r < '\x7f' || inert.Line(string(r)) == string(r) {
			safe = utf8.AppendRune(safe, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			safe = fmt.Appendf(safe, `\u%04x`, unit)
		}
	}
	_, err := w.Write(safe)
	return err
}

// exact returns the bytes of s if a JSON string cannot hold them, and else nil.
func exact(s string) []byte {
	if utf8.ValidString(s) {
		return nil
	}
	return []byte(s)
}

// list keeps a nil slice from becoming null.
func list[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}
