package redact

import (
	"math"
	"net/netip"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"antlion/internal/store/sensors"
	"antlion/internal/text/lazyregexp"
)

// A sensor may be compromised, so these bound how much it can have the collector hide.
const (
	// Its networks together may cover as much as one network of this size, a thousandth of IPv4.
	widestClaimIPv4, widestClaimIPv6 = 10, 26
	// A claimed key has minClaimedKey bytes, of minVariety kinds.
	minClaimedKey, minVariety = 8, 4
	minClaimedURL             = 32
)

// commonText holds what ordinary exploits say, and would pass for a key or a host.
const commonText = `__import__ __builtins__ __subclasses__ __globals__ __getattribute__ subprocess.run subprocess.call subprocess.popen
	subprocess.check_output base64.b64decode urllib.request.urlopen python3.10 python3.11 python3.12 python3.13 /etc/passwd /proc/self/environ
	/bin/bash /dev/tcp/ /dev/null application/json content-type content-length authorization user-agent mozilla/5.0 http/1.1
	/v1/chat/completions 127.0.0.1 0123456789 abcdefghijklmnopqrstuvwxyz`

var (
	hostName       = lazyregexp.New(`^[a-z0-9_-]+(\.[a-z0-9_-]+)*$`)
	privateDomains = strings.Fields(`internal local lan localdomain corp home example test`)
)

// Claims are the secrets of one sensor that are believed.
type Claims struct {
	names, keys       []string
	networks, proxies []netip.Prefix
	// Refused counts the rest.
	Refused int

	// ipv4 and ipv6 are the shares of the widest claim that are used.
	ipv4, ipv6 float64
}

// Vet keeps the secrets that cannot hide much besides the sensor. Narrow networks come first.
func Vet(asked sensors.SensorSecrets) (c Claims) {
	type claim struct {
		network netip.Prefix
		list    *[]netip.Prefix
	}
	var networks []claim
	for _, host := range asked.Hosts {
		name := strings.TrimSuffix(lowerASCII(host), ".")
		if network, ok := parseNetwork(host); ok {
			networks = append(networks, claim{network, &c.networks})
		} else if name != "localhost" {
			c.keepIf(isDomain(name) || isKey(name), &c.names, name)
		}
	}
	for _, key := range asked.Keys {
		c.keepIf(isDomain(lowerASCII(key)) || isKey(key), &c.keys, key)
	}
	for _, proxy := range asked.Proxies {
		network, _ := parseNetwork(proxy)
		networks = append(networks, claim{network, &c.proxies})
	}
	slices.SortStableFunc(networks, func(a, b claim) int { return b.network.Bits() - a.network.Bits() })
	for _, n := range networks {
		switch addr := n.network.Addr(); {
		case n.network.IsSingleIP() && (addr.IsLoopback() || addr.IsUnspecified()): // every machine's
		case c.afford(n.network):
			*n.list = append(*n.list, n.network)
		default:
			c.Refused++
		}
	}
	return c
}

func (c *Claims) keepIf(ok bool, list *[]string, value string) {
	if ok {
		*list = append(*list, value)
	} else {
		c.Refused++
	}
}

func parseNetwork(text string) (netip.Prefix, bool) {
	if addr, err := netip.ParseAddr(text); err == nil {
		addr = addr.Unmap().WithZone("")
		return netip.PrefixFrom(addr, addr.BitLen()), true
	}
	network, err := netip.ParsePrefix(text)
	return network.Masked(), err == nil
}

// Wide private networks cost nothing, since the feeds do not list what is in them.
var freeNetworks = []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8"), netip.MustParsePrefix("127.0.0.0/8"), netip.MustParsePrefix("fc00::/7")}

func (c *Claims) afford(network netip.Prefix) bool {
	addr := network.Addr()
	if !isMachineAddress(addr) {
		return false
	}
	if slices.ContainsFunc(freeNetworks, func(free netip.Prefix) bool { return free.Contains(addr) && free.Bits() <= network.Bits() }) {
		return true
	}
	used, widest := &c.ipv6, widestClaimIPv6
	if addr.Is4() {
		used, widest = &c.ipv4, widestClaimIPv4
	}
	share := math.Ldexp(1, widest-network.Bits())
	if *used+share > 1 {
		return false
	}
	*used += share
	return true
}

// isMachineAddress leaves out those that start with zero. As numbers, they are short and common.
func isMachineAddress(addr netip.Addr) bool { return addr.IsValid() && addr.AsSlice()[0] != 0 }

func isDomain(name string) bool {
	if !hostName.MatchString(name) || !strings.Contains(name, ".") || strings.Contains(commonText, name) {
		return false
	}
	top := name[strings.LastIndexByte(name, '.')+1:]
	_, delegated := publicsuffix.PublicSuffix("x." + top)
	_, err := publicsuffix.EffectiveTLDPlusOne(name)
	return err == nil && (delegated || slices.Contains(privateDomains, top))
}

func isKey(key string) bool {
	key = lowerASCII(key)
	kinds := []byte(key)
	slices.Sort(kinds)
	switch {
	case len(key) < minClaimedKey, len(slices.Compact(kinds)) < minVariety, strings.Contains(commonText, key), strings.ContainsAny(key, " \t\r\n"):
		return false
	case strings.Contains(key, "/"): // the start of many URLs is no key
		return len(key) >= minClaimedURL
	}
	return strings.Trim(key, "0123456789.:") != "" && (len(key) >= minUnique || strings.ContainsAny(key, "0123456789-")) ||
		len(key) >= minUnique && !strings.ContainsAny(key, ".:")
}

func (c Claims) addTo(s *secrets) {
	for _, name := range c.names {
		s.add(name, false)
	}
	for _, key := range c.keys {
		s.addKey(key)
	}
	for _, network := range c.networks {
		s.addNetwork(network)
	}
}
