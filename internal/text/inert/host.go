package inert

import (
	"strings"

	"golang.org/x/net/publicsuffix"
)

// Reserved names have no entry in the public suffix list.
var reservedSuffixes = map[string]bool{
	"example": true, "test": true, "invalid": true, "localhost": true, "local": true, "internal": true,
}

// looksLikeHost tells 203.0.113.7 and evil.example from 3.14 and os.environ.
func looksLikeHost(name string) bool {
	labels := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune(".。．｡", r) })
	numbers := 0
	for i, label := range labels {
		if strings.Trim(label, "0123456789(") != "" {
			numbers = 0
		} else if numbers++; numbers == 4 {
			return true
		}
		// A label that ends in "(" is a call, such as subprocess.run(, and matches nothing.
		if i > 0 && (reservedSuffixes[label] || isTopLevelDomain(label)) {
			return true
		}
	}
	return labels[0] == "www"
}

func isTopLevelDomain(label string) bool {
	_, icann := publicsuffix.PublicSuffix("x." + label)
	return icann
}
