// Package indicator finds and types the things in a payload that are worth
// sharing or blocking: URLs, domains, addresses, wallets and SSH public keys.
// Use Find on free text, Kind and Host on a value, and Key to decide whether
// two values are the same news. Nothing here resolves or contacts a name.
package indicator

import (
	"net/netip"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
)

// A Type says what an indicator is.
type Type string

// The types of indicator. None is for a value that is not one.
const (
	None     Type = ""
	URL      Type = "url"
	Domain   Type = "domain"
	IPv4     Type = "ipv4"
	IPv6     Type = "ipv6"
	Monero   Type = "monero"
	Bitcoin  Type = "bitcoin"
	Ethereum Type = "ethereum"
	SSHKey   Type = "ssh-key"
	// SHA256 is a payload's own hash, as the feeds list it. No text is searched for one.
	SHA256 Type = "sha256"
)

// MaxLength is the size in bytes of the longest indicator.
const MaxLength = 4096

const (
	maxDomain = 253
	maxLabel  = 63
)

// IsWallet reports whether t is a kind of cryptocurrency address.
func (t Type) IsWallet() bool { return t == Monero || t == Bitcoin || t == Ethereum }

// Kind types a whole value. It judges by form, so a file name such as
// "run.sh" is a Domain: the caller must know that the value names a host.
func Kind(value string) Type {
	switch {
	case len(value) > MaxLength:
		return None
	case isURL(value):
		return URL
	case isSSHKey(value):
		return SSHKey
	case isDomain(value):
		return Domain
	}
	if addr, ok := parseAddress(value); ok {
		if addr.Is4() {
			return IPv4
		}
		return IPv6
	}
	return walletType(value)
}

// Host returns the host of a URL, domain or address in one spelling: lower
// case, no port or brackets, punycode, IPv4 as four decimal numbers. It
// returns "" for anything else.
func Host(value string) string {
	if len(value) > MaxLength {
		return ""
	}
	host := Hostname(value)
	if addr, ok := parseAddress(host); ok {
		return addr.String()
	}
	if isDomain(host) || isURL(value) {
		return asciiName(host)
	}
	return ""
}

// Hostname cuts the scheme, user, port and path from an address and returns
// the rest as written, whether or not it is a valid host.
func Hostname(address string) string {
	address = address[schemeLength(address):]
	if end := strings.IndexAny(address, "/?#"); end >= 0 {
		address = address[:end]
	}
	address = address[strings.LastIndexByte(address, '@')+1:]
	if inner, ok := strings.CutPrefix(address, "["); ok {
		inner, _, _ = strings.Cut(inner, "]")
		return inner
	}
	if _, err := netip.ParseAddr(address); err == nil {
		return address
	}
	host, _, _ := strings.Cut(address, ":")
	return host
}

// schemeLength is the length of a leading "scheme://", or 0.
func schemeLength(s string) int {
	scheme, _, ok := strings.Cut(s, "://")
	if !ok || scheme == "" || !isLetter(rune(scheme[0])) || !only(scheme, isSchemeRune) {
		return 0
	}
	return len(scheme) + len("://")
}

func isURL(s string) bool {
	if schemeLength(s) == 0 || strings.HasPrefix(strings.ToLower(s), "file:") || strings.ContainsAny(s, "\r\n\x00") {
		return false
	}
	host := Hostname(s)
	_, isAddress := parseAddress(host)
	return isAddress || labelCount(host) > 0
}

func isDomain(s string) bool {
	if labelCount(s) < 2 {
		return false
	}
	name := asciiName(s)
	top := name[strings.LastIndexByte(name, '.')+1:]
	return len(top) > 1 && only(top, isLetter) || strings.HasPrefix(top, "xn--")
}

// labelCount is 0 for what is not a host name.
func labelCount(s string) (count int) {
	if len(s) > maxDomain+1 {
		return 0
	}
	for label := range strings.SplitSeq(asciiName(s), ".") {
		if label == "" || len(label) > maxLabel || label[0] == '-' || !only(label, isLabelRune) {
			return 0
		}
		count++
	}
	return count
}

func asciiName(name string) string {
	if !only(name, isASCII) && only(name, isNameRune) {
		if ascii, err := idna.Lookup.ToASCII(name); err == nil {
			name = ascii
		}
	}
	return strings.ToLower(strings.TrimSuffix(name, "."))
}

// isNameRune leaves out the symbols and punctuation that IDNA mapping would let through.
func isNameRune(r rune) bool {
	return isASCII(r) || r == '。' || unicode.In(r, unicode.L, unicode.M, unicode.N)
}

// hasKnownSuffix reports whether a domain ends in a delegated or reserved top-level name.
func hasKnownSuffix(domain string) bool {
	name := asciiName(domain)
	top := name[strings.LastIndexByte(name, '.')+1:]
	_, delegated := publicsuffix.PublicSuffix("x." + top)
	return delegated || top == "example" || top == "test" || top == "invalid"
}

// parseAddress also reads the IPv4 spellings of inet_aton: fewer than four
// parts, each decimal, octal or hexadecimal.
func parseAddress(s string) (netip.Addr, bool) {
	if addr, err := netip.ParseAddr(s); err == nil {
		return addr.Unmap().WithZone(""), true
	}
	parts := strings.SplitN(s, ".", 5)
	if len(parts) > 4 || strings.ContainsAny(s, "_oO") {
		return netip.Addr{}, false
	}
	var total uint64
	for i, part := range parts {
		bits, shift := 8, 24-8*i
		if i == len(parts)-1 {
			bits, shift = 32-8*i, 0
		}
		n, err := strconv.ParseUint(part, 0, bits)
		if err != nil {
			return netip.Addr{}, false
		}
		total |= n << shift
	}
	addr := netip.AddrFrom4([4]byte{byte(total >> 24 & 0xff), byte(total >> 16 & 0xff), byte(total >> 8 & 0xff), byte(total & 0xff)})
	// Below 1.0.0.0 a number is a port or a count.
	return addr, total >= 1<<24
}

func only(s string, allowed func(rune) bool) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return !allowed(r) })
}

func isASCII(r rune) bool      { return r < 0x80 }
func isLetter(r rune) bool     { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }
func isDigit(r rune) bool      { return '0' <= r && r <= '9' }
func isAlnum(r rune) bool      { return isLetter(r) || isDigit(r) }
func isHex(r rune) bool        { return isDigit(r) || 'a' <= r && r <= 'f' || 'A' <= r && r <= 'F' }
func isLabelRune(r rune) bool  { return isAlnum(r) || r == '-' || r == '_' }
func isSchemeRune(r rune) bool { return isAlnum(r) || r == '+' }
