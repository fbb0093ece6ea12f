package feeds

import (
	_ "embed"
	"net/netip"
	"strings"

	"golang.org/x/net/publicsuffix"

	"antlion/internal/classify/indicator"
)

//go:embed shared_hosts.txt
var sharedHostsFile string

var sharedDomains, sharedNetworks = readSharedHosts(sharedHostsFile)

func readSharedHosts(file string) (domains []string, ranges []netip.Prefix) {
	for line := range strings.Lines(file) {
		line, _, _ = strings.Cut(line, "#")
		for word := range strings.FieldsSeq(line) {
			if strings.Contains(word, "/") {
				ranges = append(ranges, netip.MustParsePrefix(word))
			} else {
				domains = append(domains, word)
			}
		}
	}
	return domains, ranges
}

// shared reports whether blocking a host would hit others than the visitor who named it.
func (r rules) shared(host string) bool {
	if addr, err := netip.ParseAddr(host); err == nil {
		return within(sharedNetworks, innerAddress(addr))
	}
	bare := strings.TrimPrefix(host, "www.")
	suffix, _ := publicsuffix.PublicSuffix(bare)
	// A callback service gives each of its users a subdomain.
	return bare == suffix || bare == indicator.CallbackService(host) || underAny(sharedDomains, host) || underAny(r.SharedHosts, host)
}
