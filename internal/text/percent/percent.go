// Package percent decodes percent escapes as Python does. net/url refuses a text
// with a broken one, and visitors send many.
package percent

import (
	"encoding/hex"
	"strings"
)

// Decode leaves broken escapes as they are. The result may not be valid UTF-8.
func Decode(s string) string {
	if !strings.Contains(s, "%") {
		return s
	}
	text := make([]byte, 0, len(s))
	for i := 0; i < len(s); i++ {
		if s[i] == '%' && i+2 < len(s) {
			if decoded, err := hex.AppendDecode(text, []byte(s[i+1:i+3])); err == nil {
				text, i = decoded, i+2
				continue
			}
		}
		text = append(text, s[i])
	}
	return string(text)
}
