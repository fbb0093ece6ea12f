package stix

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"antlion/internal/classify/indicator"
)

// observables has each type's path in a pattern, and OpenCTI's name for it.
var observables = map[indicator.Type]struct{ path, openCTI string }{
	indicator.IPv4:   {"ipv4-addr:value", "IPv4-Addr"},
	indicator.IPv6:   {"ipv6-addr:value", "IPv6-Addr"},
	indicator.URL:    {"url:value", "Url"},
	indicator.Domain: {"domain-name:value", "Domain-Name"},
	indicator.SHA256: {"file:hashes.'SHA-256'", "StixFile"},
}

func pattern(kind indicator.Type, value string) string {
	return "[" + observables[kind].path + " = " + quote(value) + "]"
}

// quote writes a pattern's string, whose only escapes are \\ and \'. Control
// characters and invalid UTF-8 are percent-encoded, as in a URL that is requested.
func quote(value string) string {
	var out strings.Builder
	out.WriteByte('\'')
	for value != "" {
		r, size := utf8.DecodeRuneInString(value)
		switch {
		case r == '\\' || r == '\'':
			out.WriteString(`\` + value[:size])
		case unicode.IsControl(r) || r == utf8.RuneError && size == 1:
			for i := range size {
				fmt.Fprintf(&out, "%%%02X", value[i])
			}
		default:
			out.WriteString(value[:size])
		}
		value = value[size:]
	}
	out.WriteByte('\'')
	return out.String()
}
