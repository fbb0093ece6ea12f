package feeds

import (
	"net/netip"
	"slices"
	"strings"

	"antlion/internal/classify/indicator"
	"antlion/internal/config"
	"antlion/internal/redact"
)

// policyVersion rises with any change to the code that makes the same evidence give another ledger.
const policyVersion = 2

// A policy judges values and their evidence.
type policy struct {
	rules
	redactor *redact.Redactor
	saved    string // the text that the rules were read from
}

// The reasons that bar a value, whatever its evidence.
const (
	barAllowed  = "it is on the allow list"
	barProxy    = "it is a trusted proxy"
	barSecret   = "it would give away the sensor, or a key"
	barLocal    = "it means a different machine wherever it is used"
	barShared   = "its host is shared by many, so only a full URL with a path is listed there"
	barRelay    = "it is in a shared network, such as a CDN's or a search crawler's, which makes requests for others"
	barHarmless = "it is marked harmless, or is on a labelled address list"
)

// bar returns why a value is never listed, or "".
func (p *policy) bar(i Indicator) string {
	if i.Role == Payload {
		return ""
	}
	host := hostOf(i)
	switch {
	case p.secret(i):
		return barSecret
	case holds(p.Allow, host):
		return barAllowed
	case p.isProxy(host):
		return barProxy
	case i.Role == Source && p.shared(host):
		return barRelay
	case i.Role == Source:
		return ""
	case isLocal(host):
		return barLocal
	case p.shared(host) && (i.Type != indicator.URL || !hasPath(i.Value)):
		return barShared
	}
	return ""
}

func (p *policy) isProxy(host string) bool {
	holdsHost := func(n netip.Prefix) bool { return inNetwork(n, host) }
	return slices.ContainsFunc(p.Proxies, holdsHost) || p.redactor.AnyProxy(holdsHost)
}

// secret reports whether even a revocation of the value must not be published.
func (p *policy) secret(i Indicator) bool {
	if i.Role == Payload {
		return false
	}
	host := hostOf(i)
	if holds(p.Public, host) {
		return true
	}
	// Loopback is every machine's address, and the source of every trial.
	if addr, _ := netip.ParseAddr(i.Value); addr.IsLoopback() && i.Role == Source {
		return false
	}
	return p.redactor.Reveals(i.Value) || host != i.Value && p.redactor.Reveals(host)
}

func hostOf(i Indicator) string {
	if i.Type == indicator.URL {
		return indicator.Host(i.Value)
	}
	return i.Value
}

func holds(hosts []config.Host, host string) bool {
	return slices.ContainsFunc(hosts, func(h config.Host) bool {
		if h.Name != "" {
			return under(host, h.Name)
		}
		return inNetwork(h.Network, host)
	})
}

func inNetwork(network netip.Prefix, host string) bool {
	addr, err := netip.ParseAddr(host)
	return err == nil && (network.Contains(addr) || network.Contains(innerAddress(addr)))
}

func under(host, domain string) bool { return host == domain || strings.HasSuffix(host, "."+domain) }
