// Package addrlist reads lists of addresses and CIDR networks as people save them.
package addrlist

import (
	"errors"
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"antlion/internal/text/textfile"
)

// MaxEntries bounds a list, and so the time for which loading it holds up a sensor.
const MaxEntries = 100_000

var (
	addressLike = regexp.MustCompile(`(?i)^\[?(\d+(\.\d+){3}|[\da-f:]*(::|(:[\da-f]+){3}))[\da-f:./\]]*$`)
	// columnTitle is what a spreadsheet's export has above the addresses.
	columnTitle = regexp.MustCompile(`(?i)^((source|src)[ _-]?)?(ips?|(ip[ _-]?)?(address(es)?|ranges?)|cidrs?|networks?|prefix(es)?)$`)
)

// Parse returns the networks in a text, or names its first bad line. Spaces or
// commas part the entries, and a comment runs from #, ; or // to the line's end.
func Parse(text string) ([]netip.Prefix, error) {
	text, err := textfile.Decode([]byte(text))
	if err != nil {
		return nil, err
	}
	var networks []netip.Prefix
	number := 0
	for line := range strings.Lines(text) {
		number++
		words := entries(line)
		if len(networks) == 0 && columnTitle.MatchString(strings.Join(words, " ")) {
			continue
		}
		for _, word := range words {
			network, err := parseEntry(word)
			if err != nil {
				return nil, fmt.Errorf("line %d: %w", number, err)
			}
			if networks = append(networks, network); len(networks) > MaxEntries {
				return nil, fmt.Errorf("line %d: a list can have %d entries", number, MaxEntries)
			}
		}
	}
	if len(networks) == 0 {
		return nil, errors.New("the list has no addresses")
	}
	return networks, nil
}

func entries(line string) []string {
	line, _, _ = strings.Cut(line, "#")
	line, _, _ = strings.Cut(line, "//")
	parts := strings.Split(line, ";")
	words := strings.FieldsFunc(parts[0], isSeparator)
	// A spreadsheet may part addresses by semicolons, and those are no comment.
	for _, part := range parts[1:] {
		more := strings.FieldsFunc(part, isSeparator)
		if len(words) == 0 || slices.ContainsFunc(more, isProse) {
			break
		}
		words = append(words, more...)
	}
	return words
}

// isProse is false for a mistyped address too, so that it is named and not dropped as a comment.
func isProse(word string) bool { return !addressLike.MatchString(word) }

func isSeparator(r rune) bool {
	return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) || strings.ContainsRune(",\"'\x1a", r)
}

func parseEntry(word string) (netip.Prefix, error) {
	network, ok := Network(word)
	if !ok {
		return network, fmt.Errorf("%.50q is not an address or a network such as 203.0.113.0/24; a comment starts with #", word)
	}
	if network.Bits() == 0 {
		return network, fmt.Errorf("%q is every address, and would silence all alerts", word)
	}
	return network, nil
}

// Network reads a network, or an address with or without brackets. IPv4 comes out
// in its plain form, the only one that contains the addresses of events.
func Network(text string) (network netip.Prefix, ok bool) {
	network, err := netip.ParsePrefix(text)
	if addr, addrErr := netip.ParseAddr(strings.Trim(text, "[]")); addrErr == nil {
		network, err = addr.Prefix(addr.BitLen())
	}
	if network = network.Masked(); network.Addr().Is4In6() {
		network = netip.PrefixFrom(network.Addr().Unmap(), network.Bits()-96)
	}
	return network, err == nil
}
