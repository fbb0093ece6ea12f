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
const policyVersion = 3

// A policy judges values and their evidence.
type policy struct {
	rules
	redactor *redact.Redactor
	saved    string // the text that the rules were read from
}

// The reasons that exclude a value, whatever its evidence.
const (
	excludedAllowed = "it is on the allow list"
	excludedProxy   = "it is a trusted proxy"
	excludedSecret  = "it would give away the sensor, or a key"
	excludedLocal   = "it means a different machine wherever it is used"
	excludedShared  = "its host is shared by many, so only a full URL with a path is listed there"
	excludedRelay   = "it is in a shared network, such as a CDN's or a search crawler's, " +
		"which makes requests for others"
	excludedHarmless = "it is marked harmless, or is on a labelled address list"
)

// exclusion returns why a value is never listed, or "".
func (p *policy) exclusion(i Indicator) string {
	if i.Role == Payload {
		return ""
	}
	host := hostOf(i)
	switch {
	case p.secret(i):
		return excludedSecret
	case matchesHost(p.Allow, host):
		return excludedAllowed
	case p.isProxy(host):
		return excludedProxy
	case i.Role == Source && p.shared(host):
		return excludedRelay
	case i.Role == Source:
		return ""
	case isLocal(host):
		return excludedLocal
	case p.shared(host) && (i.Type != indicator.URL || !hasPath(i.Value)):
		return excludedShared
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
	if matchesHost(p.Public, host) {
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

func matchesHost(hosts []config.Host, host string) bool {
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

// Exempts reports whether a name or address is on the allow list, a trusted proxy or the sensor's own.
func (f *Feed) Exempts(host string) bool {
	return matchesHost(f.view.Allow, host) || matchesHost(f.view.Public, host) || f.view.isProxy(host)
}

// Allows reports whether a source is on the allow list, so that nothing it sends counts.
func (f *Feed) Allows(source netip.Addr) bool {
	return matchesHost(f.view.Allow, source.Unmap().WithZone("").String())
}

// Fetchable reports whether a URL may be handed to a program that will fetch it.
// A lab's private hosts pass if they are included, but loopback never does.
func (f *Feed) Fetchable(url string) bool {
	i := Indicator{Type: indicator.URL, Role: Named, Value: publishableURL(url)}
	host := hostOf(i)
	if addr, _ := netip.ParseAddr(host); host == "" || innerAddress(addr).IsLoopback() {
		return false
	}
	return (f.view.IncludePrivate || !isPrivate(host)) && f.view.exclusion(i) == ""
}
