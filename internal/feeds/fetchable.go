package feeds

import (
	"net/netip"

	"antlion/internal/classify/indicator"
)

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
