package redact

import (
	"encoding/binary"
	"encoding/hex"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"antlion/internal/classify/indicator"
)

const (
	// A name shorter than minName would match everywhere and tell nothing.
	minName = 3
	// From minDistinct bytes, a name needs no boundary in decoded text, where its
	// neighbours may be noise. From minUnique, a key needs none anywhere.
	minDistinct = 6
	minUnique   = 12
	// Past manyLiterals, as in a fleet, one pass over a text is quicker than a search for each.
	manyLiterals = 128
)

// secrets is a set of things to find. The zero value is empty.
type secrets struct {
	// literals are in lower case. One that maps to true may stand inside a word.
	literals  map[string]bool
	byStart   map[[minName]byte][]string
	addresses map[netip.Addr]bool
	networks  []netip.Prefix
}

func (s *secrets) add(text string, anywhere bool) {
	text = lowerASCII(text)
	if len(text) < minName || text == "redacted" {
		return
	}
	if s.literals == nil {
		s.literals, s.byStart = map[string]bool{}, map[[minName]byte][]string{}
	}
	if _, known := s.literals[text]; !known {
		s.byStart[startOf(text)] = append(s.byStart[startOf(text)], text)
	}
	s.literals[text] = s.literals[text] || anywhere
}

func (s *secrets) addKey(key string) { s.add(key, len(key) >= minUnique) }

func (s *secrets) addSensor(name string) {
	if addr, err := netip.ParseAddr(name); err == nil {
		s.addAddress(addr)
	} else if name = strings.TrimSuffix(name, "."); !strings.EqualFold(name, "localhost") {
		s.add(name, false)
	}
}

// addHost takes a name or an address, alone or in a URL or with a port.
func (s *secrets) addHost(host string) { s.addSensor(indicator.Hostname(host)) }

func (s *secrets) addNetwork(network netip.Prefix) {
	if network.IsSingleIP() {
		s.addAddress(network.Addr())
	} else if network.IsValid() {
		s.networks = append(s.networks, network)
	}
}

func (s *secrets) addAddress(addr netip.Addr) {
	addr = addr.Unmap().WithZone("")
	if !addr.IsValid() || addr.IsLoopback() || addr.IsUnspecified() {
		return
	}
	if s.addresses == nil {
		s.addresses = map[netip.Addr]bool{}
	}
	s.addresses[addr] = true
	digits := hex.EncodeToString(addr.AsSlice())
	s.add(digits, false)
	s.add("0x"+digits, false)
	if addr.Is4() {
		s.add(strconv.FormatUint(uint64(binary.BigEndian.Uint32(addr.AsSlice())), 10), false)
	} else {
		s.add(strings.ReplaceAll(addr.String(), ":", "-"), false)
	}
}

func (s *secrets) holds(addr netip.Addr) bool {
	return s.addresses[addr] || !addr.IsLoopback() && slices.ContainsFunc(s.networks, func(n netip.Prefix) bool { return n.Contains(addr) })
}

func (s *secrets) find(lower string, decoded bool) (found []span) {
	for literal, anywhere := range s.candidates(lower) {
		anywhere = anywhere || decoded && len(literal) >= minDistinct
		for from := 0; ; {
			i := strings.Index(lower[from:], literal)
			if i < 0 {
				break
			}
			at := span{from + i, from + i + len(literal)}
			if from = at.start + 1; anywhere || standsAlone(lower, at) {
				found, from = append(found, at), at.end
			}
		}
	}
	if len(s.addresses)+len(s.networks) > 0 {
		found = slices.Concat(found, s.findIPv4(lower), s.findIPv6(lower))
	}
	return found
}

func startOf(text string) [minName]byte { return [minName]byte{text[0], text[1], text[2]} }

// candidates returns at least the literals that are in a text.
func (s *secrets) candidates(lower string) map[string]bool {
	if len(s.literals) <= manyLiterals {
		return s.literals
	}
	present := map[string]bool{}
	for at := 0; at+minName <= len(lower); at++ {
		for _, literal := range s.byStart[startOf(lower[at:])] {
			if strings.HasPrefix(lower[at:], literal) {
				present[literal] = s.literals[literal]
			}
		}
	}
	return present
}

func standsAlone(text string, at span) bool {
	joined := func(i int) bool {
		return i > 0 && i < len(text) && isAlphanumeric(text[i-1]) && isAlphanumeric(text[i])
	}
	return (!joined(at.start) || endsInEscape(text[:at.start])) && !joined(at.end)
}

// endsInEscape tells the n of \n and the 0 of %20 from the start of a word.
func endsInEscape(text string) bool {
	n := len(text)
	return n >= 2 && text[n-2] == '\\' && strings.IndexByte("nrt", text[n-1]) >= 0 ||
		n >= 3 && text[n-3] == '%' && isHex(text[n-2]) && isHex(text[n-1])
}

// findIPv4 also reads the dashed and reversed addresses of host names.
func (s *secrets) findIPv4(text string) (found []span) {
	for start := range len(text) {
		if !isDigit(text[start]) || start > 0 && isDigit(text[start-1]) && !endsInEscape(text[:start]) {
			continue
		}
		b, size := readOctets(text[start:])
		if size > 0 && (s.holds(netip.AddrFrom4(b)) || s.addresses[netip.AddrFrom4([4]byte{b[3], b[2], b[1], b[0]})]) {
			found = append(found, span{start, start + size})
		}
	}
	return found
}

// readOctets returns a size of zero unless text starts with four of them.
func readOctets(text string) (octets [4]byte, size int) {
	for i := range octets {
		if i > 0 {
			if size == len(text) || strings.IndexByte(".-_", text[size]) < 0 {
				return octets, 0
			}
			size++
		}
		value, start := 0, size
		for ; size < len(text) && isDigit(text[size]) && size-start < 4; size++ {
			value = value*10 + int(text[size]-'0')
		}
		if size == start || size-start > 3 || value > 255 {
			return octets, 0
		}
		octets[i] = byte(value)
	}
	return octets, size
}

func (s *secrets) findIPv6(text string) (found []span) {
	const longestWithLabelAndPort = 64
	for at := range runs(text, 3, func(b byte) bool { return isHex(b) || b == ':' }) {
		run := text[at.start:at.end]
		if len(run) > longestWithLabelAndPort || strings.Count(run, ":") < 2 {
			continue
		}
		// The run may have taken in the end of a label before it, or a port after it.
		for _, start := range []int{0, strings.IndexByte(run, ':') + 1} {
			for _, end := range []int{len(run), max(start, strings.LastIndexByte(run, ':'))} {
				if addr, err := netip.ParseAddr(run[start:end]); err == nil && s.holds(addr.Unmap()) {
					found = append(found, span{at.start + start, at.start + end})
				}
			}
		}
	}
	return found
}
