package indicator

import (
	"strings"

	"golang.org/x/net/publicsuffix"

	"antlion/internal/text/lazyregexp"
)

// unresolved finds the first part of an address that stands for something else: a ‹mark› of the evaluator's,
// a shell's expansion, or a template's {field} or %s.
// A $ before a small letter is left alone, as OData's $filter has one.
var unresolved = lazyregexp.New("[‹›`]|\\$[({A-Z]|\\{\\w*\\}|%s")

// lastUnresolved finds the end of the last such part.
var lastUnresolved = lazyregexp.New("^.*(?:[‹›`)}]|\\$\\w+|%s)")

// OfAddress returns the indicator for what a program would connect to: the URL, or else the host without its
// port, or "". Of an address with an unresolved part it gives only the host, or the domain above that part.
func OfAddress(address string) string {
	address = strings.TrimSpace(address)
	if scheme, after, ok := strings.Cut(address, "›://"); ok && !strings.Contains(scheme, "/") {
		return bareHost(after)
	}
	if Kind(address) == URL && !unresolved.MatchString(address) {
		return address
	}
	return bareHost(address)
}

func bareHost(address string) string {
	host := Hostname(address)
	if at := unresolved.FindStringIndex(host); at != nil {
		tail := lastUnresolved.ReplaceAllString(host, "")
		if head := host[:at[0]]; tail == "" && strings.Count(host, "‹") <= 1 && Host(head) != "" {
			host = head // an unknown path straight after the host
		} else if _, host, _ = strings.Cut(tail, "."); Kind(host) != Domain || isPublicSuffix(host) {
			return ""
		}
	}
	if kind := Kind(host); kind != Domain && kind != IPv4 && kind != IPv6 {
		return ""
	}
	return strings.TrimSuffix(host, ".")
}

// isPublicSuffix spots a name such as co.uk, which is nobody's own.
func isPublicSuffix(domain string) bool {
	suffix, official := publicsuffix.PublicSuffix(asciiName(domain))
	return official && suffix == asciiName(domain)
}
