package feeds

import "net/netip"

// Exempts reports whether a name or address is on the allow list, a trusted proxy or the sensor's own.
func (f *Feed) Exempts(host string) bool {
	return matchesHost(f.view.Allow, host) || matchesHost(f.view.Public, host) || f.view.isProxy(host)
}

// Allows reports whether a source is on the allow list, so that nothing it sends counts.
func (f *Feed) Allows(source netip.Addr) bool {
	return matchesHost(f.view.Allow, source.Unmap().WithZone("").String())
}
